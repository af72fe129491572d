"""Exceptions and delegations end, and their forms say what is wrong while they are open."""

from tests.harness import SMALL, in_days

EXCEPTION = """
[[rule]]
name = "Long term"
when = "term_months > 36"
then = "exception"
by = "directors"
repeat = true
valid_months = 6
"""


def test_an_exception_that_runs_out_before_the_approval_must_be_accepted_again(office):
    bot = office.rules(EXCEPTION).start()
    card = bot.ask(f"{SMALL} term=48")
    too_long = bot.fill(bot.dana, card, "Accept exception", reason="Sole source.", until=in_days(400))
    assert "at most" in too_long.body["errors"]["until"]
    bot.dana.submit({"until": in_days(2)})
    accepted = bot.shows(card, "exception accepted")
    bot.days_later = 4
    bot.dana.click(accepted, "Approve")
    bot.slack.wait(lambda: "Accept exception" in bot.slack.current(card).buttons)
    assert bot.records() == []

    bot.fill(bot.dev, bot.slack.current(card), "Accept exception", reason="Still so.", until=in_days(30))
    bot.dev.click(bot.shows(card, "exception accepted"), "Approve")
    bot.told(bot.rita, f"Exception until {in_days(30)}")


def test_a_delegate_decides_only_until_the_delegation_runs_out(bot):
    bot.slack.add_user("UGUEST", "Guest", guest=True)
    first, second = bot.ask(), bot.ask(SMALL)
    bot.dana.command("away")
    bot.dana.modal()
    for delegate, days, faults in (
        ("UDANA", -2, ["delegate", "last"]),
        ("UGUEST", 1, ["delegate"]),
        ("UOMAR", 400, ["last"]),
    ):
        assert list(bot.dana.submit({"delegate": delegate, "last": in_days(days)}).body["errors"]) == faults
    bot.dana.submit({"last": in_days(1)})
    bot.told(bot.dana, "stands in for you")
    bot.omar.click(first, "Approve")
    bot.shows(first, "and recorded")
    bot.days_later = 3
    bot.omar.click(second, "Approve")
    bot.told(bot.omar, "You may not decide")
    assert [record["supplier_name"] for record in bot.records()] == ["Northstar Analytics"]
