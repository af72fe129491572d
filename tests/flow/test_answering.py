"""Questions on a request, and their answers."""

import httpx

from supplier_agent.domain.approval.actions import Answer, Ask, SendOn
from supplier_agent.domain.approval.events import Answered
from supplier_agent.domain.approval.people import Caller
from supplier_agent.service.uploads import Upload
from tests.harness import NORTHSTAR, a_request

RITA, DANA = Caller("URITA", "terminal"), Caller("UDANA", "terminal")
RULES = """mail_domains = ["example.com"]
[[rule]]
when = "annual_spend_usd == 2000 && term_months > 36"
then = "block"
[[rule]]
when = "annual_spend_usd == 3000"
then = "ask"
document = "contract"
"""


def test_an_answer_typed_in_a_direct_message_is_offered_as_the_answer(bot):
    bot.rita.command(f"{NORTHSTAR} confidential=yes id=R-1")
    bot.fill(bot.dana, bot.told(bot.dana, "your turn"), "Ask", reason="Who else did you try?")
    asked = bot.told(bot.rita, "has a question")
    bot.rita.say("Two others & a friend.", channel=bot.rita.dm_channel, thread_ts=asked.ts)
    offer = bot.slack.wait(lambda: bot.slack.replies(asked)[1:])[0]
    bot.fill(bot.rita, offer, "Answer R-1 with this")
    bot.slack.wait(lambda: bot.run.service.queries.case("R-1").status == "PENDING")
    assert bot.run.service.queries.case("R-1").all_of(Answered)[0].text == "Two others & a friend."
    copy = bot.told(bot.dana, "Answered: Two others")
    assert ("Asked: Who else did you try?" in copy.text, "Approve" in copy.buttons) == (True, True)

    bot.rita.click(offer, "Answer R-1 with this")
    bot.told(bot.rita, "has no open question")
    assert bot.rita.modal().title == "Not possible"


def test_the_suppliers_answer_is_offered_only_where_it_can_be_taken(mailbox, office):
    bot = office.rules(RULES).start(**mailbox.env())
    service = bot.run.service

    def offered(request_id, text, files=()):
        number = service.execute(request_id, SendOn("kim@example.com"), RITA).case.entries[-1].seq
        case = service.answer_as_supplier(request_id, number, text, files).case
        listed = ("take_over", number) in [
            (each.action.name, each.forward) for each in service.queries.offers(case, RITA)
        ]
        assert ("Use as my answer" in bot.told(bot.rita, f"kim@example.com: {text}").buttons) == listed
        return listed

    for request_id, spend in (("ASKED", 1000), ("FACT", 2000), ("PAPER", 3000)):
        service.submit(a_request(request_id=request_id, supplier_name=request_id, annual_spend_usd=spend), RITA)
    bot.settle()
    assert (offered("FACT", "It depends."), offered("FACT", "24")) == (False, True)
    assert offered("PAPER", "Next week.") is False

    service.execute("ASKED", Ask(None, "Are they insured?"), DANA)
    assert offered("ASKED", "Yes, see this.", [Upload("cover.txt", b"Certificate of insurance")])
    bot.rita.click(bot.told(bot.rita, "kim@example.com: Yes, see this."), "Use as my answer")
    bot.slack.wait(lambda: service.queries.case("ASKED").revision == 2)
    assert [file.name for file in service.queries.case("ASKED").attachments] == ["cover.txt"]


def test_question_answer_and_the_suppliers_note_are_beside_the_buttons_at_every_door(mailbox, office):
    bot = office.rules(RULES).start(**mailbox.env(), GROUP_DIRECTORS="UDANA,chair@example.com")
    service, card = bot.run.service, bot.ask(f"{NORTHSTAR} id=R-1")
    bot.slack.wait(lambda: mailbox.to("chair@example.com", "your turn"))
    service.execute("R-1", Ask(None, "Where is the data kept? " + "Be exact. " * 190), DANA)
    number = service.execute("R-1", SendOn("kim@example.com", wording="Where?"), RITA).case.entries[-1].seq
    service.answer_as_supplier("R-1", number, "In Dublin. " + "Truly. " * 100)
    service.execute("R-1", Answer("Ireland only."), RITA)
    bot.dana.open_home()
    link = bot.slack.wait(lambda: mailbox.to("chair@example.com", "your turn")[1:])[-1].link
    with httpx.Client(trust_env=False) as web:
        web.post(bot.run.dashboard_entry.link("UDANA"))
        pages = [web.get(f"{bot.url}/dashboard/requests/R-1").text.partition("Timeline")[0], web.get(link).text]
    home = bot.slack.wait(lambda: bot.dana.home and "R-1" in bot.dana.home.text and bot.dana.home)
    for text in (bot.shows(card, "Answered:").text, home.text, *pages):
        for words in ("Asked: Where is the data kept?", "From kim@example.com: In Dublin.", "Answered: Ireland only."):
            assert words in text
