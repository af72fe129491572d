"""The Home tab and direct messages say only what is still so."""

import pytest

from supplier_agent.domain.approval.actions import Ask
from supplier_agent.domain.approval.people import Caller
from supplier_agent.text.errors import NotFound
from supplier_bot.slack.views.home import home
from tests.harness import a_request, in_days
from tests.jobs.test_notifier import TWO_DIRECTORS

RITA, DANA, OMAR = (Caller(person, "terminal") for person in ("URITA", "UDANA", "UOMAR"))
SIDE_BY_SIDE = """
[[rule]]
when = "true"
then = "approve"
by = "directors"
[[rule]]
when = "true"
then = "approve"
by = "admins"
"""


def home_shows(bot, person, words):
    return bot.slack.wait(lambda: person.home and words in person.home.text and person.home)


def test_an_open_home_follows_changes_lists_a_question_and_shows_a_refusal(office):
    bot = office.rules(TWO_DIRECTORS).start()
    for person in (bot.dana, bot.rita):
        person.open_home()
        home_shows(bot, person, "Nothing waits for you")
    bot.run.service.submit(a_request(request_id="R1"), RITA)
    before = home_shows(bot, bot.dana, "Northstar")
    pending = bot.run.service.queries.case("R1")

    bot.run.service.execute("R1", Ask(None, "Which team uses it?"), DANA)
    assert "Nothing waits" not in home_shows(bot, bot.rita, "Which team uses it?").text
    asked = bot.run.service.queries.case("R1")
    bot.run.service.amend("R1", {"purpose": "Charts"}, RITA)
    bot.run.finish("R1")
    bot.dana.click(before, "Approve")
    home_shows(bot, bot.dana, "That was not done")

    others = [bot.run.service.submit(a_request(request_id="R2"), RITA).case] * 10
    blocks = home([pending] * 9, others, [asked] * 10, "No.")["blocks"]
    assert len(blocks) <= 100
    assert "Next page" in str(blocks)


def test_a_turn_ends_with_signing_and_a_former_delegate_loses_a_confidential_card(office):
    bot = office.rules(TWO_DIRECTORS).start()
    service = bot.run.service
    service.delegations.begin(DANA, "UOMAR", None, in_days(5))
    service.submit(a_request(request_id="R1", confidential=True), RITA)
    copies = {person.id: bot.told(person, "your turn") for person in (bot.dana, bot.dev, bot.omar)}

    service.delegations.end(DANA)
    assert "Northstar" not in bot.shows(copies["UOMAR"], "An earlier notice").text
    with pytest.raises(NotFound):
        service.queries.read("R1", OMAR)

    bot.dev.click(copies["UDEV"], "Approve")
    assert "your turn" not in bot.shows(copies["UDEV"], "signed by").text
    assert "your turn" in bot.shows(copies["UDANA"], "signed by").text


def test_a_turn_ends_when_another_fills_the_step_though_the_stage_is_open(office):
    bot = office.rules(SIDE_BY_SIDE).start()
    bot.run.service.submit(a_request(request_id="R1", confidential=True), RITA)
    dana, dev, ada = (bot.told(person, "your turn") for person in (bot.dana, bot.dev, bot.ada))
    bot.dev.click(dev, "Approve")
    assert "your turn" not in bot.shows(dana, "<@UDEV>").text
    assert "your turn" in bot.shows(ada, "<@UDEV>").text

    before = len(bot.dev.dms())
    bot.dev.click(dev, "Approve")
    bot.settle()
    assert (len(bot.dev.dms()), bot.dev.private()) == (before + 1, [])  # The refusal shows once.


def test_home_counts_and_pages_with_the_soonest_needed_first(office):
    bot = office.rules(TWO_DIRECTORS).start()
    for number in range(1, 10):
        needed = {"needed_by": in_days(3)} if number == 5 else {}
        bot.run.service.submit(a_request(request_id=f"R{number}", supplier_name=f"Firm {number}", **needed), RITA)
    bot.settle()
    bot.dana.open_home()
    first = home_shows(bot, bot.dana, "Waiting for you (9)")
    assert first.text.partition("Firm ")[2][0] == "5"
    bot.dana.click(first, "Next page")
    bot.dana.click(home_shows(bot, bot.dana, "to 9 of 9"), "First page")
    assert "Firm 5" in home_shows(bot, bot.dana, "1 to 8 of 9").text
