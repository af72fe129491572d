"""Where a request stands: who has signed, whose turn it is, and their buttons."""

from typing import Any

from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.corrections import keeps_a_block
from supplier_agent.domain.approval.offers import open_to_requester, open_verdicts
from supplier_agent.domain.approval.tasks import Task
from supplier_agent.domain.rules.assessment import Step
from supplier_agent.domain.rules.rulebook import is_role
from supplier_agent.text.clock import today
from supplier_agent.text.values import shorten
from supplier_bot.slack.views import blocks as b
from supplier_bot.wording.actions import FINAL, LABELS, Label, label_for
from supplier_bot.wording.desk import reassigned
from supplier_bot.wording.findings import awaited, each_once
from supplier_bot.wording.labels import SIGNED_WORDS, group_in_words, signer, spend_in_words, step_in_words
from supplier_bot.wording.payables.requests import next_step
from supplier_bot.wording.standing import LAPSES
from supplier_bot.wording.tasks import done_in_words, step_deadline, task_in_words

FEW_SIGNERS = 3  # More are named only in the list of steps.


def headline(case: Case) -> str:
    if case.is_details:
        return next_step(case, b.mention)
    if case.standing and case.standing.state in LAPSES:
        return f"🚫 *{LAPSES[case.standing.state]}.* It was approved by {signers(case) or 'the rules'}."
    if case.rejection:
        who = signer(case.rejection.by, case.rejection.decision, b.mention)
        return f"❌ *Rejected* by {who}, {b.when(case.rejection.entry.at)}"
    if case.withdrawal:
        return f"↩️ *Withdrawn* by {b.mention(case.withdrawal.by)}, {b.when(case.withdrawal.entry.at)}"
    if case.record and not case.approvals:
        return "✅ *Cleared by the rules and recorded*, with no review"
    if case.record:
        how = "Approved with an exception" if case.record.exceptions else "Approved"
        people = len({approval.by for approval in case.approvals})
        who = signers(case) if people <= FEW_SIGNERS else f"{people} people"
        return f"✅ *{how} and recorded*, by {who}, {b.when(case.approvals[-1].entry.at)}"
    if case.fully_approved:
        return "⏳ *Decided.* The last checks are running."
    if case.status == "BLOCKED" and keeps_a_block(case):
        return "⛔ *Blocked.* It waits for a director to agree to the correction, in Details."
    if case.status == "BLOCKED":
        return f"⛔ *Blocked.* It is {b.mention(case.requester)}'s move: amend it, or withdraw it."
    if case.status == "NEEDS_INFO":
        return "💬 *Waiting for the requester*"
    return f"⏳ *Waiting for {b.escape(awaited(case))}*" if case.digest else "⏳ *Being assessed*"


def signers(case: Case) -> str:
    return ", ".join(dict.fromkeys(signer(approval.by, approval.decision, b.mention) for approval in case.approvals))


def progress(case: Case) -> list[b.Block]:
    """Lists who has signed, unless there is one step for one person, and the tasks."""
    lines = [
        f"✅ {b.escape(check.name)}: confirmed by {b.mention(earlier.by[0])} "
        f"on {earlier.request_id}, until {earlier.until}"
        for check in case.checks
        if (earlier := check.confirmation)
    ]
    if sum(step.count for step in case.steps) > 1 or lines:
        lines += [_step(case, step) for step in case.steps if case.signed(step.key)]
    lines += map(_task, case.tasks)
    return [b.context(b.mrkdwn("\n".join(lines)))] if lines else []


def _task(task: Task) -> str:
    if task.closed_by:
        return f"☑️ {b.escape(done_in_words(task))}"
    return f"📌 {b.escape(task_in_words(task))}"


def all_steps(case: Case) -> str:
    return "\n".join(_step(case, step) for step in case.steps)


def _step(case: Case, step: Step) -> str:
    signed = case.signed(step.key)
    subject = b.escape(shorten(", ".join(check.name for check in case.checks_of(step.key)) or "Review", 90))
    names = ", ".join(signer(approval.by, approval.decision, b.mention) for approval in signed)
    if len(signed) >= step.count:
        until = f", until {signed[0].decision.until}" if signed[0].decision.until else ""
        act = "" if step.kind == "approve" else f"{SIGNED_WORDS[step.kind].lower()} by "
        return f"✅ {subject}: {act}{names}{until}"
    mark = "⏳" if step in case.open_steps and case.status == "PENDING" else "▫️"
    return f"{mark} {subject}: {f'signed by {names}' if signed else b.escape(step_in_words(step))}"


def turn(case: Case, groups: b.Groups) -> str:
    """Says whose move it is. Later steps mention nobody, since that notifies."""

    def members(group: str) -> str:
        if "@" in group:
            return ", ".join(map(b.mention, case.context.people.get(group, (group,))))
        if not is_role(group):
            return groups(group)
        whose = f" of {b.mention(case.context.manager_of)}" if group == "manager" and case.context.manager_of else ""
        holders = ", ".join(map(b.mention, case.context.people.get(group, ()))) or "none"
        return f"{group_in_words(group)}{whose} ({holders})"

    def unmentioned(group: str) -> str:
        return b.escape(group_in_words(group))

    def who(step: Step) -> str:
        holders = members if set(step.groups) <= set(case.groups_for(step)) else unmentioned
        needed = step_in_words(step.model_copy(update={"kind": "approve"}), holders, len(case.signed(step.key)))
        names = [needed + reassigned(case, step, b.mention)]
        for reroute in (each for each in case.reroutes if each.step == step.key and each.groups):
            why = "by escalation" if reroute.reason == "escalated" else "as the fallback"
            names.append(f"{' or '.join(map(members, reroute.groups))} {why}")
        return " or ".join(names)

    if case.status != "PENDING" or not case.open_steps:
        return headline(case)
    later = [step for step in case.steps if step.stage > case.open_steps[0].stage]
    then = each_once(group_in_words(group) for step in later for group in step.groups)
    line = f"⏳ Waiting for {each_once(map(who, case.open_steps))}" + (f", then {b.escape(then)}." if later else ".")
    line = f"{line} {step_deadline(case)}".rstrip()
    return f"{line}\n⚠️ Nobody is eligible for a step, so it waits for an admin." if case.turn.stalled else line


def action_button(name: str, value: str, label: Label | None = None, **more: Any) -> b.Block:
    label = label or LABELS[name]
    return b.button(label.button, name, value, **({"style": label.tone} if label.tone else {}), **more)


def decision_buttons(case: Case) -> list[b.Block]:
    title = f"{shorten(case.supplier_name, 80)}: {spend_in_words(case)}"
    question = "Approve this account?" if case.is_details else "Approve this supplier?"
    confirm = b.confirmation(question, b.plain(f"{title}. {FINAL}", 300), "Approve")
    return [
        action_button(
            action.name,
            f"{case.id}|{case.digest}",
            label_for(action.name, case),
            **({"confirm": confirm} if action.name == "approve" else {}),
        )
        for action in open_verdicts(case, today())
        if action.name not in ("return", "correct")  # The modals of Ask and Details offer them.
    ]


def requester_buttons(case: Case, block_id: str = "requester") -> list[b.Block]:
    buttons = {action.name: action_button(action.name, case.id) for action in open_to_requester(case, today())}
    if "answer" in buttons:
        del buttons["amend"]
    elif case.status in ("BLOCKED", "NEEDS_INFO") and not case.is_details:
        buttons["amend"] = b.button("Amend and resubmit", "amend", case.id, style="primary")
    if case.finished and not (case.halted or case.is_details):
        buttons["resubmit"] = b.button("Request a change" if case.record else "Resubmit", "resubmit", case.id)
    return [b.actions(*buttons.values(), block_id=block_id)] if buttons else []
