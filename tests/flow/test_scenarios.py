"""Situations that break approval bots in use."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from langgraph.types import Command

from supplier_agent.domain.approval.actions import Approve
from supplier_agent.domain.approval.people import Caller
from tests.harness import NORTHSTAR, SMALL, a_request, honest_draft


def test_a_double_click_on_two_workers_decides_once(office):
    bot = office.start().start()
    card = bot.ask()
    bot.dana.click(card, "Approve")
    bot.shows(card, "and recorded")
    bot.dana.click(card, "Approve")
    bot.settle()
    assert ["already approved by <@UDANA>" in note.text for note in bot.dana.private()] == [True]
    assert len(bot.records()) == len(bot.slack.messages()) == 1
    assert sum("approved" in dm.text for dm in bot.rita.dms()) == 1
    assert len(bot.slack.replies(card)) == 3


@pytest.mark.parametrize("first", ["Approve", "Reject", "Ask"])
def test_of_two_racing_directors_one_wins_and_the_other_is_told(bot, first):
    card = bot.ask(f"{NORTHSTAR} id=R-1")
    bot.dev.click(card, "Reject")
    bot.dev.modal()
    moves = [lambda: bot.dev.submit({"reason": "No."}), lambda: bot.dana.click(card, "Approve")]
    if first == "Reject":
        bot.dana.click(card, "Reject")
        bot.dana.modal()
        moves[1] = lambda: bot.dana.submit({"reason": "Never."})
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda move: move(), moves))
    bot.settle()
    case = bot.run.service.queries.case("R-1")
    [winner] = [*case.approvals, *filter(None, [case.rejection])]
    loser = bot.dev if winner.by == "UDANA" else bot.dana
    assert ("Approved and recorded" if case.record else "Rejected*") in bot.slack.current(card).text
    assert len(bot.records()) == len(case.approvals)
    bot.told(loser, f"already {'approved' if case.record else 'rejected'} by <@{winner.by}>")


def test_a_card_from_before_a_kill_still_works(office):
    process = office.spawn()
    card = office.ask()
    office.settle()
    office.kill(process)
    office.start()
    office.dana.click(card, "Approve")
    office.shows(card, "and recorded")
    assert len(office.records()) == len(office.slack.messages()) == 1


def test_a_request_closed_in_a_terminal_closes_its_card(bot, cli):
    card = bot.ask(f"{NORTHSTAR} id=R-1")
    assert cli("decide", "R-1", "reject", "--as", "UDEV", "--comment", "No budget", **bot.env).code == 0
    assert bot.shows(card, "No budget").buttons == ["Evidence", "Details"]
    bot.dana.click(card, "Approve")
    bot.told(bot.dana, "already rejected by <@UDEV>")
    bot.settle()
    assert "from a terminal" in bot.slack.replies(card)[-2].text
    assert bot.records() == []


def test_resuming_an_approved_thread_again_changes_nothing(office):
    run = office.open()
    run.service.submit(a_request(request_id="R-1"), Caller("URITA", "terminal"))
    run.finish("R-1")
    graph, thread = run.workflow.graph, {"configurable": {"thread_id": "R-1"}}
    paused = graph.get_state(thread)
    assert paused.interrupts[0].value == {"request_id": "R-1", "digest": run.service.queries.case("R-1").digest}
    assert "Northstar" not in str(paused.values)

    graph.invoke(Command(resume="approve"), thread)
    assert run.service.queries.case("R-1").status == "PENDING"

    run.service.execute("R-1", Approve(None), Caller("UDANA", "terminal"))
    graph.invoke(Command(resume=True), thread)
    recorded = run.service.queries.case("R-1")
    graph.invoke(Command(resume="reject"), thread)
    graph.invoke(Command(resume="reject"), paused.config)
    assert recorded.status == "APPROVED_AND_RECORDED"
    assert run.service.queries.case("R-1").entries == recorded.entries
    assert len(office.records()) == 1


def test_a_director_cannot_approve_their_own_request_by_any_door(bot, cli):
    card = bot.ask(f"{NORTHSTAR} id=R-1", by=bot.dana)
    bot.dana.click(card, "Approve")
    bot.told(bot.dana, "You cannot decide your own request")
    for name in ("UDANA", "udana", "<@UDANA>", "DANA@example.com"):
        refused = cli("decide", "R-1", "approve", "--as", name, **bot.env | {"GROUP_DIRECTORS": "UDANA,UDEV"})
        assert (refused.code, "your own request" in refused.err) == (1, True)
    assert cli("submit", a_request(), "--as", "@dana.l", **bot.env).code == 2
    bot.dev.click(card, "Approve")
    assert "by <@UDEV>" in bot.shows(card, "and recorded").text


@pytest.mark.parametrize(
    ("mode", "either_store"), [("socket", "sqlite"), ("http", "postgres")], indirect=["either_store"]
)
def test_everything_is_acknowledged_while_slack_and_the_model_are_slow(office, gemini):
    """The sandbox raises when an acknowledgement takes over 3 s."""
    gemini.answer = honest_draft
    bot = office.start(**gemini.env())
    card = bot.ask()
    bot.omar.command(SMALL.replace("spend=900", ""))
    bot.omar.modal()
    bot.settle()
    bot.slack.latency = gemini.latency = 5
    for _ in range(8):
        bot.rita.command(SMALL)
    bot.omar.submit({"annual_spend_usd": "5k"})
    bot.dana.click(card, "Approve")
    bot.slack.latency = gemini.latency = 0
    bot.shows(card, "and recorded")
    bot.settle()
    assert len(bot.slack.messages()) == len(bot.run.service.queries.requests(100)) == 10


def test_a_click_from_outside_the_group_decides_nothing(bot):
    card = bot.ask()
    bot.omar.click(card, "Approve")
    assert "Only directors (<!subteam^SDIRECTORS>) can" in bot.told(bot.omar, "You may not decide").text
    bot.settle()
    assert bot.slack.current(card).blocks == card.blocks
    assert bot.records() == []


@pytest.mark.parametrize("kind", [{"guest": True}, {"team": "TELSEWHERE"}, {"bot": True}, {"deleted": True}])
def test_an_outsider_decides_nothing_and_learns_nothing_even_if_listed(office, kind):
    stranger = office.slack.add_user("UGUS", "Gus", **kind)
    bot = office.start(GROUP_DIRECTORS="UGUS,UDANA", GROUP_ADMINS="UGUS")
    card = bot.ask(f"{NORTHSTAR} id=R-1")
    for text in (SMALL, "status R-1", "status", "eval"):
        stranger.command(text)
    stranger.click(card, "Approve")
    stranger.command("")
    bot.slack.wait(lambda: len(stranger.private()) == 6)
    assert all("only for full members" in note.text for note in stranger.private())
    assert stranger.modal().title == "Not possible"
    assert [row["status"] for row in bot.run.service.queries.requests(10)] == ["PENDING"]
