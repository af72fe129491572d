import pytest

from supplier_agent.domain.approval.actions import ACTIONS, Approve
from supplier_agent.domain.approval.people import Caller
from tests.harness import NORTHSTAR, SMALL, UNREVIEWED


@pytest.mark.parametrize("mode", ["socket", "http"])
def test_an_approval_is_recorded_and_its_thread_tells_the_story(bot):
    card = bot.ask(f"{NORTHSTAR} id=SUP-2026-001")
    bot.dana.click(card, "Approve")
    assert bot.shows(card, "and recorded").buttons == ["Evidence", "Details"]
    bot.settle()
    [record] = bot.records()
    assert {
        key: record[key]
        for key in ("request_id", "supplier_name", "status", "gate_status", "policy_ids", "approved_by")
    } == {
        "request_id": "SUP-2026-001",
        "supplier_name": "Northstar Analytics",
        "status": "APPROVED",
        "gate_status": "DIRECTOR_REVIEW_REQUIRED",
        "policy_ids": ["POL-FIN-002"],
        "approved_by": ["UDANA"],
    }
    *replies, memo = bot.slack.replies(card)
    assert "Decision: Approved by <@UDANA>" in memo.text
    texts = [[block["text"] for block in reply.blocks] for reply in replies]
    assert [[text["text"] for text in reply if text["type"] == "mrkdwn"] for reply in texts] == [
        ["Submitted by <@URITA>.", "Assessed: a director must decide."],
        ["Approved by <@UDANA>, as one of the directors.", "Recorded in the ledger."],
    ]
    assert record["ledger_hash"] in replies[-1].text
    assert "approved by <@UDANA>" in bot.rita.dms()[-1].text


def test_a_rejection_needs_a_reason_and_the_requester_gets_it(bot):
    card = bot.ask()
    assert list(bot.reject(bot.dana, card, "  ").errors) == ["reason"]
    bot.dana.submit({"reason": "We have a tool for this."})
    assert bot.shows(card, "Rejected*").buttons == ["Evidence", "Details"]
    assert "We have a tool for this." in bot.told(bot.rita, "was rejected by <@UDANA>").text
    assert bot.records() == []


def test_authority_is_judged_at_the_click(bot):
    card = bot.ask()
    bot.slack.set_group("SDIRECTORS", "directors", ["UOMAR"])
    bot.dana.click(card, "Approve")
    bot.told(bot.dana, "You may not decide")
    bot.omar.click(card, "Approve")
    assert "by <@UOMAR>" in bot.shows(card, "and recorded").text


@pytest.mark.parametrize(
    "directors", ["@Directors", "directors", "UADA, UDANA", "Dana@Example.com", "<@UDANA|dana>;UDEV"]
)
def test_a_group_may_be_written_in_several_ways(office, directors):
    card = office.start(GROUP_DIRECTORS=directors).ask()
    office.dana.click(card, "Approve")
    assert "by <@UDANA>" in office.shows(card, "and recorded").text


def test_reviewers_decide_ordinary_requests_but_not_large_ones(office):
    bot = office.start(GROUP_REVIEWERS="UOMAR")
    large, small = bot.ask(), bot.ask(SMALL)
    bot.omar.click(large, "Approve")
    bot.omar.click(small, "Approve")
    bot.told(bot.omar, "You may not decide")
    bot.settle()
    assert [record["supplier_name"] for record in bot.records()] == ["Pellucid Print"]


def test_a_stale_digest_and_a_blocked_request_are_refused(bot):
    bot.ask(f"{NORTHSTAR} id=A-1")
    bot.ask(f"{UNREVIEWED} id=A-2")
    dana, service = Caller("UDANA", "slack"), bot.run.service
    assert service.execute("A-1", Approve("0" * 64), dana).refusal == "stale"
    assert service.execute("A-1", ACTIONS["approve"].build({}), dana).refusal == "stale"
    assert service.execute("A-2", Approve(service.queries.case("A-2").digest), dana).refusal == "blocked"


def test_someone_who_may_not_reject_is_told_before_typing_a_reason(bot):
    bot.omar.click(bot.ask(), "Reject")
    bot.told(bot.omar, "You may not decide")
    assert bot.omar.modal().title == "Not possible"
