"""Who is called, reminded or brought in, and when."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from supplier_agent.domain.approval.actions import Amend, Answer, Approve, Ask
from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.decide import decide
from supplier_agent.domain.approval.events import Called, Refused, Rerouted, RoleMoved, Stalled, Submitted
from supplier_agent.domain.approval.people import Actor
from supplier_agent.domain.approval.reminders import Plan, next_working_time
from supplier_agent.domain.rules.assessment import Context
from supplier_agent.domain.rules.gate import Gate
from supplier_agent.domain.rules.rulebook import Reminders, Rulebook
from supplier_bot.wording.history import history
from tests.domain.cases import ANSWERS, Staff, append, put_up_for_review

MONDAY = datetime(2026, 1, 5, 10, tzinfo=UTC)
STEP = "1:approve:directors"
ESCALATING = {"after_hours": 0, "escalate_after_hours": 48, "escalate_to": "executives"}
STALLED = [Stalled(steps=(STEP,)), Called(people=("adam",), why="stalled")]


def call(person, why, step=STEP):
    return Called(people=(person,), why=why, steps={person: (step,)})


def after(hours):
    return MONDAY + timedelta(hours=hours)


class Waiting:
    """A request that Rita filed on Monday morning. Each rule overrides the keys of one that asks a director."""

    def __init__(self, *rules, answers=None, people=None, **book):
        usual = {"policy": "POL-1", "when": "annual_spend_usd > 0", "then": "approve", "by": "directors"}
        self.gate = Gate(Rulebook.model_validate({"rule": [usual | rule for rule in rules or [{}]], **book}))
        self.staff = Staff({"directors": {"di"}, "legal": {"lee"}, "executives": {"eve"}, "admins": {"adam"}})
        self.case = Case("R-1")
        append(self.case, [Submitted(answers=ANSWERS | (answers or {}))], MONDAY, Actor("rita", "slack"))
        put_up_for_review(self.case, self.gate, Context(people=people or {}), MONDAY)

    def look(self, hours=0):
        plan = Plan(self.case, self.gate.book, self.staff, after(hours)).make()
        append(self.case, plan.events, plan.now)
        self.wake_at = plan.wake_at
        return plan.events

    def send(self, name, command, hours=0):
        actor = Actor(name, "terminal", groups=frozenset(g for g, names in self.staff.groups.items() if name in names))
        events = decide(self.case, command, actor, MONDAY.date())
        assert not isinstance(events[0], Refused)
        append(self.case, events, after(hours), actor)


@pytest.mark.parametrize(
    ("zone", "terms", "now", "expected"),
    [
        pytest.param("UTC", {}, "01-05 08:59", "01-05 09:00", id="before opening"),
        pytest.param("UTC", {}, "01-05 09:00", "01-05 09:00", id="at opening"),
        pytest.param("UTC", {}, "01-05 16:59", "01-05 16:59", id="the last minute"),
        pytest.param("UTC", {}, "01-05 17:00", "01-06 09:00", id="at closing"),
        pytest.param("UTC", {}, "01-09 17:00", "01-12 09:00", id="Friday evening"),
        pytest.param("UTC", {}, "01-10 12:00", "01-12 09:00", id="Saturday noon"),
        pytest.param("Asia/Kolkata", {}, "01-05 11:30", "01-06 03:30", id="a half-hour offset"),
        pytest.param("Pacific/Auckland", {}, "01-04 21:00", "01-04 21:00", id="already Monday there"),
        pytest.param("America/Los_Angeles", {}, "01-10 00:30", "01-10 00:30", id="still Friday there"),
        pytest.param("America/New_York", {}, "03-06 22:00", "03-09 13:00", id="clocks go forward"),
        pytest.param("Europe/London", {}, "10-23 16:00", "10-26 09:00", id="clocks go back"),
        pytest.param(
            "America/New_York",
            {"working_days": ["sun"], "working_hours": (2, 10)},
            "03-08 05:00",
            "03-08 07:00",
            id="opening falls in the skipped hour",
        ),
        pytest.param("Asia/Riyadh", {"working_days": ["Sunday"]}, "01-09 08:00", "01-11 06:00", id="another week"),
        pytest.param("UTC", {"working_days": ["mon"]}, "01-05 17:00", "01-12 09:00", id="one day a week"),
        pytest.param("UTC", {"working_hours": (0, 24)}, "01-05 23:59", "01-05 23:59", id="all day"),
    ],
)
def test_the_next_working_time_follows_the_local_clock(zone, terms, now, expected):
    found = next_working_time(datetime.fromisoformat(f"2026-{now}Z"), ZoneInfo(zone), Reminders(**terms))
    assert found.astimezone(UTC) == datetime.fromisoformat(f"2026-{expected}Z")


def test_those_whom_the_new_card_mentions_get_no_direct_message():
    request = Waiting()
    assert (request.look(), request.wake_at) == ([], after(24))


def test_a_confidential_request_goes_to_its_approvers_once():
    request = Waiting(answers={"confidential": True})
    assert request.look() == [call("di", "turn")]
    assert request.look(1) == []


def test_a_later_stage_is_called_and_timed_only_from_its_turn():
    request = Waiting({}, {"by": "legal", "stage": 2})
    assert request.look() == []
    request.send("di", Approve(None), hours=5)
    assert (request.look(5), request.wake_at) == ([call("lee", "turn", "2:approve:legal")], after(29))


def test_an_amendment_calls_the_first_stage_again():
    request = Waiting({}, {"by": "legal", "stage": 2})
    request.send("di", Approve(None))
    request.send("rita", Amend(1, ANSWERS | {"purpose": "Reports"}))
    put_up_for_review(request.case, request.gate, Context(), after(1))
    assert request.look(1) == [call("di", "turn")]


def test_a_reminder_waits_for_each_persons_working_hours():
    request = Waiting()
    request.staff.groups["directors"].add("sam")
    request.staff.zones["sam"] = "America/Los_Angeles"
    assert request.look(23.9) == []
    assert (request.look(24), request.wake_at) == ([call("di", "reminder")], after(31))
    assert request.look(31) == [call("sam", "reminder")]


def test_reminders_skip_the_weekend_and_stop_after_five():
    request, sent = Waiting(), []
    request.look()
    for _ in range(20):
        if (now := request.wake_at) and request.look((now - MONDAY) / timedelta(hours=1)):
            sent.append(f"{now:%a %H}")
    assert (sent, request.wake_at) == (["Tue 10", "Wed 10", "Thu 10", "Fri 10", "Mon 09"], None)


def test_a_long_outage_ends_in_one_reminder():
    request = Waiting()
    assert request.look(24 * 14) == [call("di", "reminder")]
    assert request.look(24 * 14) == []


def test_reminders_can_be_turned_off():
    request = Waiting(reminders={"after_hours": 0})
    assert (request.look(48), request.wake_at) == ([], None)


def test_whoever_has_signed_is_not_reminded():
    request = Waiting({"count": 2})
    request.staff.groups["directors"].add("sam")
    request.send("di", Approve(None))
    assert request.look(24) == [call("sam", "reminder")]


def test_a_delegate_is_called_and_reminded_in_place_of_someone_away():
    request = Waiting()
    request.staff.away["di"] = "dee"
    assert request.look() == [call("dee", "turn")]
    assert request.look(24) == [call("dee", "reminder")]


@pytest.mark.parametrize("delegate", ["rita", "ben", "gone"])
def test_a_delegate_who_may_not_decide_is_not_called(delegate):
    request = Waiting(answers={"on_behalf_of": "ben"})
    request.staff.away["di"], request.staff.left = delegate, {"gone"}
    assert request.look() == []


@pytest.mark.parametrize("rule", [{"then": "block"}, {"then": "ask", "fact": "purpose"}])
def test_approvers_are_left_alone_while_a_rule_holds_the_request(rule):
    request = Waiting({}, rule, reminders=ESCALATING | {"after_hours": 24})
    assert (request.look(72), request.wake_at) == ([], None)


def test_a_question_stops_the_clock_and_its_answer_restarts_it():
    request = Waiting(reminders=ESCALATING)
    request.send("di", Ask(None, "Why them?"))
    assert (request.look(72), request.wake_at) == ([], None)
    request.send("rita", Answer("Price."), hours=72)
    assert (request.look(72), request.wake_at) == ([call("di", "turn")], after(120))


def test_an_overdue_step_is_escalated_once():
    request = Waiting(reminders=ESCALATING)
    assert (request.look(47), request.wake_at) == ([], after(48))
    assert request.look(48) == [
        Rerouted(step=STEP, groups=("executives",), reason="escalated"),
        call("eve", "escalated"),
    ]
    assert (request.look(96), request.wake_at) == ([], None)
    request.send("eve", Approve(None))
    assert request.case.fully_approved


def test_an_overdue_confirmation_is_reported_but_not_handed_over():
    request = Waiting({"then": "confirm", "by": "legal"}, {"stage": 2}, reminders=ESCALATING)
    assert request.look(48) == [
        Rerouted(step="1:confirm:legal", groups=(), reason="escalated"),
        call("eve", "escalated", "1:confirm:legal"),
    ]


@pytest.mark.parametrize("directors", [set(), {"rita"}, {"ben"}, {"ritas-delegate"}, {"bens-delegate"}])
def test_a_step_with_nobody_eligible_goes_to_the_fallback_at_once(directors):
    request = Waiting(answers={"on_behalf_of": "ben"}, fallback="executives")
    request.staff.groups["directors"] = directors
    request.staff.away = {"rita": "ritas-delegate", "ben": "bens-delegate"}
    assert request.look() == [
        Rerouted(step=STEP, groups=("executives",), reason="nobody_eligible"),
        call("eve", "turn"),
    ]
    assert request.look(1) == []


def test_a_step_that_runs_out_of_different_people_goes_to_the_fallback():
    request = Waiting({"count": 2}, fallback="executives")
    request.send("di", Approve(None))
    assert request.look()[0] == Rerouted(step=STEP, groups=("executives",), reason="nobody_eligible")


@pytest.mark.parametrize(("left", "called"), [(set(), "mo"), ({"mo"}, "eve")])
def test_a_manager_is_called_unless_they_have_left(left, called):
    request = Waiting({"by": "manager"}, people={"manager": ("mo",)}, fallback="executives")
    request.staff.left = left
    assert request.look()[-1] == call(called, "turn", "1:approve:manager")


@pytest.mark.parametrize("fallback", [(), "executives"])
def test_with_no_usable_fallback_a_step_waits_and_the_admins_are_told_once(fallback):
    request = Waiting(fallback=fallback)
    request.staff.left = {"di", "eve"}
    assert (request.look(), request.wake_at) == (STALLED, MONDAY + timedelta(minutes=10))
    assert request.look(1000) == []
    assert (request.case.status, request.case.fully_approved) == ("PENDING", False)


def test_a_stall_ends_when_someone_joins_the_group():
    request = Waiting()
    request.staff.groups["directors"] = set()
    assert request.look() == STALLED
    request.staff.groups["directors"] = {"sam"}
    assert request.look(1) == [Stalled(steps=()), call("sam", "turn")]


def test_the_history_names_a_role_that_moved():
    case = Case("SUP-1")
    append(case, [RoleMoved(role="budget_owner", people=("U2",))], MONDAY)
    assert [line.words for line in history(case)] == ["The budget owner is now U2."]
