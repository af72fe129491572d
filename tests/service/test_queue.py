"""Delegates, reminders, escalation and the App Home."""

from supplier_agent.domain.approval.people import Caller
from tests.harness import SMALL, a_request, in_days

IMPATIENT = """
[reminders]
after_hours = 0.0003
escalate_after_hours = 0.0005
escalate_to = "admins"
working_hours = [0, 24]
working_days = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
[[rule]]
when = "true"
then = "approve"
by = "directors"
"""


def go_away(bot, person, delegate, **days):
    person.command("away")
    person.modal()
    person.submit({"delegate": delegate.id, "last": in_days(5)} | days)
    bot.told(person, "stands in for you")


def test_a_delegate_is_told_of_what_already_waits_and_the_ledger_names_both(bot):
    card, own = bot.ask(), bot.ask(SMALL, by=bot.omar)
    go_away(bot, bot.dana, bot.omar)
    bot.omar.click(own, "Approve")
    bot.told(bot.omar, "cannot decide your own")
    copy = bot.told(bot.omar, "your turn")
    assert "Northstar" in copy.text
    bot.omar.click(copy, "Approve")
    bot.shows(card, "by <@UOMAR> for <@UDANA>")
    (approval,) = bot.run.service.queries.case(bot.records()[0]["request_id"]).approvals
    assert (approval.by, approval.decision.on_behalf_of, approval.decision.group) == ("UOMAR", "UDANA", "directors")


def test_a_delegation_holds_only_within_its_days_and_bars_the_requesters_delegate(bot):
    card = bot.ask()
    go_away(bot, bot.dana, bot.omar, first=in_days(2))
    go_away(bot, bot.rita, bot.dev)
    bot.omar.click(card, "Approve")
    bot.told(bot.omar, "You may not decide")
    bot.dev.click(card, "Approve")
    bot.told(bot.dev, "whose delegate you are")
    bot.rita.command("back")
    bot.told(bot.rita, "no longer stands in")
    bot.dev.click(card, "Approve")
    assert bot.shows(card, "and recorded")


def test_reminders_and_escalation_survive_a_restart(office, either_store):
    office.env |= either_store
    office.rules(IMPATIENT)
    run = office.open()
    run.finish(run.service.submit(a_request(), Caller("URITA", "terminal")).case.id)
    office.stop()
    bot = office.start()
    bot.told(bot.dana, "A reminder")
    bot.ada.click(bot.slack.wait(lambda: [dm for dm in bot.ada.dms() if dm.buttons])[0], "Approve")
    bot.told(bot.rita, "approved by <@UADA>")
    assert any("Escalated" in reply.text for reply in bot.slack.replies(bot.slack.messages()[0]))


def test_the_home_tab_lists_what_waits_oldest_first_and_its_buttons_work(bot):
    def home(person, words):
        return bot.slack.wait(lambda: person.home and words in person.home.text and person.home)

    first, _ = bot.ask(), bot.ask(SMALL)
    bot.dana.open_home()
    text = home(bot.dana, "Pellucid").text
    assert text.index("Northstar") < text.index("Pellucid")
    bot.dana.click(bot.dana.home, "Approve")
    bot.shows(first, "and recorded")
    bot.slack.wait(lambda: "Northstar" not in bot.dana.home.text)

    bot.rita.open_home()
    assert "Nothing waits for you" in home(bot.rita, "Approved and recorded").text
    bot.rita.click(bot.rita.home, "New request")
    assert bot.rita.modal().title == "Request a supplier"
