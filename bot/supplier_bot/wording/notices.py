"""Notices, each as a sentence and its detail. Every door shows them, so they hold no markup."""

from datetime import timedelta

from supplier_agent.domain.approval import events as e
from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.supplier_questions import Forward
from supplier_agent.service.changes import Change
from supplier_bot.wording.labels import NOTICES, spend_in_words, still_needed


def noticed(about: str, event: e.Noticed) -> tuple[str, str]:
    return f"{NOTICES[event.kind]}: {about}", event.text


def approved(case: Case, event: e.Notified, owner: str) -> tuple[str, str]:
    line = f"✅ For your information: {case.id} was approved"
    if case.confidential:
        return line, "It is confidential, so its details are left out."
    return line, f"{case.supplier_name}, {spend_in_words(case)}, for {owner}.\n{event.text}".strip()


def suspension(event: e.Suspended | e.Reinstated) -> tuple[str, str]:
    line = "⛔ A supplier was suspended" if isinstance(event, e.Suspended) else "✅ A supplier was reinstated"
    return line, f"{event.name}. Reason: {event.reason}"


def days_away(event: e.Delegated) -> str:
    return f"from {event.starts.date()} to {event.ends.date() - timedelta(1)}"


def delegated(principal: str, event: e.Delegated) -> tuple[str, str]:
    detail = f"{principal} is away {days_away(event)}, and named you to decide in their place."
    return "🧳 You were named as a delegate", detail


def change_proposed(change: Change, proposer: str, link: str) -> tuple[str, str]:
    detail = f"{proposer} proposes: {change.summary}\nReason: {change.reason}\nSee what it would do, and decide: {link}"
    return f"📝 A change of {change.kind}, {change.id}, waits for your approval", detail


def change_decided(change: Change, decider: str, link: str) -> tuple[str, str]:
    mark, verb = ("✅", "Approved") if change.status == "published" else ("↩️", "Declined")
    detail = f"{verb} by {decider}. {change.comment}".strip()
    return f"{mark} Your change of {change.kind}, {change.id}, was {change.status}", f"{detail}\n{link}"


def asked_for(case: Case, requester: str) -> tuple[str, str]:
    detail = f"{requester} asked for {case.supplier_name} in your name. If you did not want that, withdraw it."
    return f"👤 {case.id} was requested for you", detail


def stalled(case: Case) -> tuple[str, str]:
    steps = " and ".join(still_needed(case, step) for step in case.open_steps if step.key in case.turn.stalled)
    remedy = "Ask whoever runs this bot to add someone to the group."
    return f"⚠️ {case.id} waits, because nobody is eligible to decide it", f"It needs {steps}. {remedy}"


def agreement(case: Case, sent: Forward) -> tuple[str, str]:
    where = "Press Agree to send on the request's page of the dashboard, or in its thread."
    detail = f"To {sent.event.address}, outside the allowed domains: {sent.event.text}\n{where}"
    return f"✉️ A mail about {case.id} waits for an approver to agree", detail


def halted(case: Case) -> tuple[str, str]:
    return (
        f"🛑 {case.id} is halted. Its ledger failed verification, so nothing more will be recorded for it.",
        f"Cause: {case.halted}. An admin should restore the database from a backup.",
    )


def failing(kind: str, request_id: str | None) -> str:
    job = f"A “{kind}” job for {request_id}" if request_id else f"A “{kind}” job"
    comfort = "Nothing is lost: it goes through once the fault is mended."
    return f"⚠️ {job} keeps failing. {comfort} The command “supplier-bot doctor” lists all that waits."
