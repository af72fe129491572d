"""What follows an approval: notices, tasks and their deadlines."""

import json
from datetime import UTC, datetime

import httpx
import pytest

from supplier_agent.audit.replay.backtest import backtest
from supplier_agent.domain.approval import events as e
from supplier_agent.domain.approval.actions import Approve, Done
from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.decide import decide
from supplier_agent.domain.approval.people import Actor, Caller
from supplier_agent.domain.approval.record import follow_ups, make_record
from supplier_agent.domain.approval.reminders import Plan
from supplier_agent.domain.rules.assessment import Context
from supplier_agent.domain.rules.gate import Gate
from supplier_agent.domain.rules.rulebook import parse_rules
from supplier_agent.text.errors import SetupError
from supplier_bot.wording.tasks import next_steps, step_deadline
from tests.domain.cases import ANSWERS, Staff, append, put_up_for_review
from tests.harness import a_request
from tests.jobs.test_webhook import SECRET, receiver  # noqa: F401
from tests.web.rest import callers, failure
from tests.web.visitor import Visitor

SPEND = '[[rule]]\nwhen = "annual_spend_usd >= 50000"\nthen = "approve"\nby = "directors"\ndeadline_days = 2\n'
ORDER = '[[rule]]\nwhen = "true"\nthen = "task"\nby = "finance"\nmessage = "Raise the order."\ndeadline_days = 3\n'
SIGN = '[[rule]]\nwhen = "true"\nthen = "task"\nby = "legal"\nname = "Sign the contract"\n'
TELL = '[[rule]]\nwhen = "true"\nthen = "notify"\nby = "it"\nmessage = "Expect a new account."\n'
FRIDAY = datetime(2026, 1, 9, 12, tzinfo=UTC)
STAFF = Staff({"directors": {"dana"}, "finance": {"fay"}, "admins": {"ada"}}, zones={"fay": "America/Los_Angeles"})


def gate_of(rules):
    return Gate(parse_rules(rules.replace("[[rule]]", '[[rule]]\npolicy = "P-1"')))


def waiting(gate):
    case = Case("R-1")
    append(case, [e.Submitted(answers=ANSWERS)], FRIDAY, Actor("rita", "terminal"))
    put_up_for_review(case, gate, Context(), FRIDAY)
    return case


def approved(gate):
    case, dana = waiting(gate), Actor("dana", "terminal", groups=frozenset({"directors"}))
    append(case, decide(case, Approve(None), dana, FRIDAY.date()), FRIDAY, dana)
    append(case, [make_record(case, gate), *follow_ups(case, gate.book, FRIDAY.date())], FRIDAY)
    return case


def run_timers(case, gate, staff=STAFF):
    """Wakes the request whenever it asks to be, and returns what happened when."""
    now, happened = FRIDAY, []
    while now and now.month == 1:
        plan = Plan(case, gate.book, staff, now).make()
        append(case, plan.events, now)
        happened += [(f"{now:%a %d %H}", getattr(event, "why", type(event).__name__)) for event in plan.events]
        now = plan.wake_at and plan.wake_at.astimezone(UTC)
    return happened


def test_a_task_or_a_notice_makes_no_step_and_does_not_stop_clearing():
    gate = gate_of(f'[auto_clear]\nwhen = "true"\n{ORDER}{ORDER.replace("= 3", "= 1")}{TELL}')
    assessment = waiting(gate).assessed.assessment
    assert (assessment.gate_status, assessment.steps) == ("AUTO_CLEARED", ())
    assert [(each.kind, each.deadline_days) for each in assessment.follow_ups] == [("task", 1), ("notify", None)]


@pytest.mark.parametrize(
    ("rule", "fault"),
    [(SIGN.replace("name =", "fix ="), "what to do"), (f"{TELL}deadline_days = 2", "Remove the deadline")],
)
def test_a_task_with_no_words_or_a_notice_with_a_deadline_is_refused(rule, fault):
    with pytest.raises(SetupError, match=fault):
        gate_of(rule)


def test_a_step_is_due_after_its_working_days_and_is_then_overdue_once():
    gate = gate_of(f"[reminders]\nafter_hours = 0\n{SPEND}")
    case = waiting(gate)
    assert run_timers(case, gate) == [
        ("Fri 09 12", "DeadlineSet"),
        ("Wed 14 00", "DeadlineMissed"),
        ("Wed 14 09", "overdue"),
    ]
    assert step_deadline(case) == "Overdue: it was due by 2026-01-13."


def test_a_task_is_reminded_of_in_working_hours_and_is_overdue_by_its_holders_clock():
    gate = gate_of(f"[reminders]\nafter_hours = 72\n{SPEND}{ORDER}")
    case = approved(gate)
    assert run_timers(case, gate)[:4] == [
        ("Fri 09 12", "turn"),
        ("Mon 12 17", "reminder"),
        ("Thu 15 08", "DeadlineMissed"),
        ("Thu 15 17", "overdue"),
    ]
    assert next_steps(case) == ["Raise the order: for finance. Overdue: it was due by 2026-01-14."]


def test_a_task_that_nobody_holds_goes_to_the_admins_and_a_cancelled_one_to_nobody():
    gate, ada = gate_of(SPEND + SIGN), Actor("ada", "terminal", groups=frozenset({"admins"}))
    case = approved(gate)
    assert decide(case, Done("C-1"), ada, FRIDAY.date())[0].reason == "not_your_task"
    assert run_timers(case, gate)[0] == ("Fri 09 12", "stalled")
    assert decide(case, Done(" C-1\n"), ada, FRIDAY.date()) == [e.TaskClosed(task=1, reference="C-1", group="admins")]

    append(case, [e.Cancelled(reason="Never used.")], FRIDAY, ada)
    assert (case.tasks[0].state, run_timers(case, gate)) == ("void", [])
    assert decide(case, Done("C-1"), ada, FRIDAY.date())[0].reason == "no_task"


def test_a_backtest_shows_a_new_task():
    (change,) = backtest([("R-1", waiting(gate_of(SPEND)).assessed)], gate_of(SPEND + ORDER)).changes
    assert "then task “Raise the order.” for finance, due on working day 3" in str(change.after)


def test_tasks_are_closed_through_every_door_and_the_requester_gets_each_reference(mailbox, office, cli, receiver):  # noqa: F811
    rules = f'mail_domains = ["example.com"]\n{SPEND}{ORDER}{SIGN}{TELL}'
    fay = office.slack.add_user("UFAY", "Fay", email="fay@example.com")
    groups = {"GROUP_FINANCE": "UFAY", "GROUP_LEGAL": "counsel@example.com", "GROUP_IT": "UOMAR"}
    hook = {"WEBHOOK_URL": f"http://127.0.0.1:{receiver.server_port}/", "WEBHOOK_SECRET": SECRET}
    receiver.status = 204
    bot = office.rules(rules).start(**mailbox.env(), **groups, **hook)
    service, (api, ritas_api) = bot.run.service, callers(bot, "fay", "rita")

    card = bot.ask()
    assert "Due by 20" in card.text
    assert not fay.dms()
    bot.dana.click(card, "Approve")
    assert "Next step: Raise the order: for finance. Due by" in bot.told(bot.rita, "was approved").text
    notice = bot.told(bot.omar, "Expect a new account.")
    assert ("Northstar" in notice.text, notice.buttons) == (True, [])
    call = bot.told(fay, "You have a task")
    fay.open_home()
    assert "Raise the order" in bot.slack.wait(lambda: fay.home).text
    bot.fill(fay, call, "Mark as done", reference="PO <!here> 7")
    assert "Reference: PO <!here> 7" in bot.told(bot.rita, "has done a task").text
    assert not bot.shows(call, "has done a task").buttons

    link = bot.slack.wait(lambda: mailbox.to("counsel@example.com", "You have a task"))[0].link
    with httpx.Client(trust_env=False) as web:
        assert "Sign the contract" in web.get(link).text
        assert web.post(link, data={"reference": " "}).status_code == 400
        assert "A task was done" in web.post(link, data={"reference": "C-9"}).text
        assert web.get(link).status_code == 410
    (record,) = service.queries.records()
    assert [(task["reference"], task["closed_by"]) for task in record["tasks"]] == [
        ("PO <!here> 7", "UFAY"),
        ("C-9", "counsel@example.com"),
    ]
    assert b"C-9" in service.queries.evidence(record["request_id"], None)
    bot.slack.wait(lambda: len(receiver.got) == 3)
    assert sorted(json.loads(got[3])["type"] for got in receiver.got) == ["request.approved", "task.done", "task.done"]

    for request_id, name in (("A", "Alder Tools"), ("B", "Birch Print"), ("C", "Cedar Labs")):
        request = a_request(request_id=request_id, supplier_name=name, confidential=request_id == "A")
        service.submit(request, Caller("URITA", "terminal"))
        bot.settle()
        assert failure(api.get(f"/requests/{request_id}")) == (404, "not_found")
        service.execute(request_id, Approve(None), Caller("UDANA", "terminal"))
    bot.settle()
    assert "Alder" not in bot.told(bot.omar, "A was approved").text
    assert len(bot.omar.dms()) == 4
    assert not any("Alder" in sent.text for sent in mailbox.mails)

    assert [task["request_id"] for task in api.get("/tasks").json()["items"]] == ["A", "B", "C"]
    assert failure(ritas_api.post("/requests/A/done", json={"reference": "PO-1"})) == (403, "not_your_task")
    assert api.post("/requests/A/done", json={"reference": "PO-1"}).json()["record"]["tasks"][0]["state"] == "done"
    assert failure(api.post("/requests/A/done", json={"reference": "PO-2", "task": 1})) == (409, "no_task")

    page = Visitor(bot.run, "UFAY").open("/").follow("Raise the order., B").press("Mark as done", {"reference": "PO-2"})
    assert "Raise the order: done by Fay. Reference: PO-2" in page.words

    assert [task["request_id"] for task in cli("tasks", "--as", "UFAY", "--json", **bot.env).json] == ["C"]
    assert cli("done", "C", "PO-3", "--as", "UFAY", "--json", **bot.env).json["tasks"][0]["reference"] == "PO-3"
