"""The 12-month total, as requests come and go."""

from supplier_agent.domain.approval.actions import Withdraw
from supplier_agent.domain.approval.people import Caller

RULES = """
fallback = "directors"
[auto_clear]
when = "supplier_total_usd < 1000"
[[rule]]
when = "supplier_total_usd >= 1000"
then = "approve"
by = "directors"
count = 2
"""


def ask_for(bot, name, spend, request_id):
    return bot.ask(f"supplier={name} spend={spend} data=no security=no sanctions=clear id={request_id}")


def withdraw(bot, request_id):
    assert bot.run.service.execute(request_id, Withdraw(), Caller("URITA", "terminal")).refusal is None


def test_two_requests_of_45000_reach_a_director_until_one_is_withdrawn(bot):
    assert "(POL-PRC-004)" in ask_for(bot, "Acme", "45k", "R-1").text
    second = ask_for(bot, "Acme", "45k", "R-2")
    assert "(POL-FIN-002)" in second.text
    withdraw(bot, "R-1")
    assert "90,000" not in bot.shows(second, "(POL-PRC-004)").text


def test_a_fallen_total_keeps_signatures_and_questions_and_clears_nothing(office):
    bot = office.rules(RULES).start()
    case = bot.run.service.queries.case
    ask_for(bot, "Acme", "5k", "A-1")
    signed = ask_for(bot, "Acme", "2k", "A-2")
    bot.dana.click(signed, "Approve")
    bot.slack.wait(lambda: case("A-2").approvals)
    withdraw(bot, "A-1")
    shown = bot.shows(signed, "2,000 now, USD 7,000 when assessed").text
    assert shown.count("7,000") == shown.count("7,000 when assessed")
    assert len(case("A-2").approvals) == 1

    rejected = ask_for(bot, "Birch", "5k", "B-1")
    questioned, small = ask_for(bot, "Birch", "300", "B-2"), ask_for(bot, "Birch", "200", "B-3")
    bot.fill(bot.dana, questioned, "Ask", reason="Why two orders?")
    bot.shows(questioned, "Waiting for the requester")
    bot.fill(bot.dana, rejected, "Reject", reason="Too dear.")
    assert "Waiting for the requester" in bot.shows(questioned, "500 now").text
    bot.shows(small, "total fell while this request waited")
    assert (case("B-3").status, case("B-3").gate_status) == ("PENDING", "HUMAN_REVIEW_REQUIRED")
