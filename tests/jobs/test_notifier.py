"""Notices reach a person by Slack, else by mail, and always on the dashboard."""

import httpx

from supplier_agent.domain.approval.actions import Approve
from supplier_agent.domain.approval.people import Caller
from supplier_bot.jobs.alerts import Alert
from tests.harness import NORTHSTAR, a_request, in_days
from tests.register.test_renewals import HEADER, load
from tests.standins.mailbox import Mailbox

IDA, CHAIR, RITA = "ida@example.com", "chair@example.com", "rita@example.com"
TWO_DIRECTORS = """mail_domains = ["example.com"]
[[rule]]
when = "true"
then = "approve"
by = "directors"
count = 2
"""
MANAGERS = """mail_domains = ["example.com"]
[managers]
"rita@example.com" = "UDEV"
"ida@example.com" = "UOMAR"
[[rule]]
when = "true"
then = "approve"
by = "manager"
"""


def without_slack(office):
    office.env = {name: value for name, value in office.env.items() if not name.startswith(("SLACK", "APPROVAL"))}
    return office


def notices_page(bot, person):
    with httpx.Client(trust_env=False, timeout=30, follow_redirects=True) as web:
        web.post(bot.run.dashboard_entry.link(person))
        return web.get(f"{bot.url}/dashboard/notices").text


def test_a_suspension_and_its_end_reach_the_owner_and_other_admins_by_slack_else_by_mail(office):
    with Mailbox() as mailbox:
        bot = office.rules(TWO_DIRECTORS).start(**mailbox.env(), GROUP_ADMINS=f"UADA,{IDA}")
        load(bot.run, f"{HEADER}Acme Ltd,{RITA},30000,{in_days(300)},30\n")
        for reason, suspended in (("Late <again>.", True), ("Mended.", False)):
            bot.run.service.suppliers.suspend("Acme Ltd", reason, Caller("UADA", "terminal"), suspended=suspended)
            bot.settle()
    assert [message.text for message in bot.rita.dms()] == [
        "⛔ A supplier was suspended\nAcme Ltd. Reason: Late <again>.",
        "✅ A supplier was reinstated\nAcme Ltd. Reason: Mended.",
    ]
    assert (len(mailbox.to(IDA, "was suspended")), len(mailbox.to(IDA, "was reinstated"))) == (1, 1)
    assert (len(mailbox.mails), bot.ada.dms()) == (2, [])
    page = notices_page(bot, "URITA")
    assert "Late &lt;again&gt;." in page
    assert "Not sent" not in page
    assert "No notices yet" in notices_page(bot, "UOMAR")


def test_with_no_slack_and_no_mail_a_notice_is_on_the_dashboard_and_does_not_count_as_sent(office, caplog):
    without_slack(office.rules(TWO_DIRECTORS)).env |= {"GROUP_DIRECTORS": CHAIR, "GROUP_ADMINS": IDA}
    load(office.open(), f"{HEADER}Acme Ltd,{RITA},30000,{in_days(40)},30\n")
    bot = office.start()
    service = bot.run.service
    service.submit(a_request(request_id="R1"), Caller(RITA, "terminal"))
    bot.run.finish("R1")
    service.execute("R1", Approve(None), Caller(CHAIR, "terminal"))
    bot.run.parts.queue.alert(Alert("The disk is full."))
    bot.slack.wait(lambda: len(service.queries.notices(Caller(RITA, "terminal"), 9)) == 2)
    bot.settle()

    page = notices_page(bot, RITA)
    assert "R1 waits, because nobody is eligible to decide it" in page
    assert "Acme Ltd: It ends on" in page
    assert page.count("Not sent by Slack or mail") == 2
    assert "The disk is full." not in page
    assert "The disk is full." in notices_page(bot, IDA)
    assert caplog.messages.count("The disk is full.") == 1
    assert [each.warned for each in service.suppliers.falling_due(30, None)] == [False]


def test_a_request_for_someone_else_goes_to_their_manager_and_they_are_told(office):
    with Mailbox() as mailbox:
        bot = office.rules(MANAGERS).start(**mailbox.env())
        card = bot.ask(f"{NORTHSTAR} for={IDA}")
        assert f"the manager of {IDA} (<@UOMAR>)" in card.text
        bot.dev.click(card, "Approve")
        bot.told(bot.dev, "Only the manager can")
        bot.settle()
        assert len(mailbox.to(IDA, "was requested for you")) == 1
        assert "in your name" in notices_page(bot, IDA)
        bot.omar.click(card, "Approve")
        bot.shows(card, "and recorded")
