"""Words and short phrases that every door uses for the same thing."""

from collections.abc import Callable
from datetime import datetime

from supplier_agent.domain.approval import events as e
from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.corrections import corrections, latest
from supplier_agent.domain.approval.people import ASSIGNEE, Door
from supplier_agent.domain.approval.period import period_of
from supplier_agent.domain.approval.supplier_questions import Forward
from supplier_agent.domain.rules.assessment import GateStatus, Risk, Step, StepKind
from supplier_agent.domain.rules.required_documents import KINDS
from supplier_agent.domain.rules.rulebook import ROLES, is_role
from supplier_agent.text.figures import counted
from supplier_agent.text.money import show_amount

Names = Callable[[str], str]  # How a door writes a person's id.
LINK_MINUTES = 10
LINK_TERMS = f"It signs in whoever opens it, so keep it private. It works once, within {LINK_MINUTES} minutes."
GATE_WORDS: dict[GateStatus, str] = {
    "BLOCKED": "blocked by the rules",
    "NEEDS_INFO": "the requester must answer a question",
    "DIRECTOR_REVIEW_REQUIRED": "a director must decide",
    "HUMAN_REVIEW_REQUIRED": "it needs an ordinary review",
    "AUTO_CLEARED": "the rules clear it with no review",
}
SOURCES = {
    "declared": "declared by the requester",
    "derived": "worked out",
    "screened": "screened by name",
    "document": "read from a document",
    "scan": "read from a scan, unchecked",
    "corrected": "corrected by an approver",
}
NOTICES: dict[e.NoticeKind, str] = {
    "sanctions": "🚨 A new possible sanctions match",
    "sanctions_lifted": "✅ A sanctions match no longer applies",
    "uptime": "📉 Uptime was below the promise",
    "uptime_retracted": "↩️ An uptime figure was taken back",
    "renewal": "🔁 Time to decide on a renewal",
    "certificate": "⌛ A certificate is running out",
    "confirmation": "⌛ A confirmation is running out",
    "exception": "⌛ An exception is running out",
    "books": "📒 The books need someone",
    "signature": "🔏 Signed in your name",
    "contract": "⚠️ The signed contract differs from what was approved",
}
DOORS: dict[Door, str] = {
    "terminal": " from a terminal",
    "rest": " through the API",
    "mail": " by a link in a mail",
    "dashboard": " on the dashboard",
}
SIGNED_WORDS: dict[StepKind, str] = {"approve": "Approved", "confirm": "Confirmed", "exception": "Exception accepted"}


def by_id(name: str) -> str:
    """Names a person or a group by its id, for a door that has no better way."""
    return name


def spend_in_words(case: Case) -> str:
    """Says how the price was read, with the figures that follow from it. An account has none, so it is named."""
    if case.is_details:
        return _account_in_words(case)
    price, currency, months = case.price, case.currency, case.answers.get("term_months")
    stated = price.shown
    yearly, total = show_amount(case.annual_spend, currency), case.total_contract_value
    if any(fact.place and fact.value == case.annual_spend for fact in case.facts) and not _agrees(case):
        return f"{yearly} a year by the contract; the form says {stated.removesuffix(' a year')}"
    over = f" over {counted(int(months), 'month')}" if months else ""
    if price.basis in ("once", "term"):
        parts = [stated + (over if price.basis == "term" else "")]
        if price.currency != currency or total != case.annual_spend:
            parts.append(yearly if price.basis == "once" else f"{yearly} a year")
        return ", ".join(parts)
    parts = [] if price.basis == "year" else [stated]
    if price.basis == "year" or total != case.annual_spend:
        parts.append(f"{yearly} a year")
    if total and months:
        parts.append(f"{show_amount(total, currency)} in total{over}")
    return ", ".join(parts)


def _account_in_words(case: Case) -> str:
    if case.checked is None:
        return "bank account"
    return "first bank account" if case.checked.first else "changed bank account"


def _agrees(case: Case) -> bool:
    return any(fact.source == "declared" and fact.value == case.annual_spend for fact in case.facts)


def dates_in_words(case: Case) -> str:
    """Says by when an open request needs its answer, or when an approval runs."""
    if not case.finished and "needed_by" in case.answers:
        return f"An answer is needed by {case.answers['needed_by']}."
    period = period_of(case)
    if not (period.starts_on or period.renews_months):
        return ""
    start = f" from {period.starts_on}" if period.starts_on else ""
    return f"It runs{start} until {period.ends_on}.{renewal_in_words(period.renews_months)}"


def renewal_in_words(months: int) -> str:
    every = "month" if months == 1 else f"{months} months"
    return f" It renews itself every {every}." if months else ""


def notice_in_words(event: e.RenewalDeclined, at: datetime) -> str:
    if event.notice_by is None:
        task = (
            "No notice period is known, so check the contract now for the day by which the supplier must have notice."
        )
    elif event.notice_by < at.date().isoformat():
        task = f"The last day to give the supplier notice was {event.notice_by}, so talk to them now."
    else:
        task = f"You must give the supplier notice by {event.notice_by}."
    return f"It ends on {event.ends_on}. {task} The bot does not give notice."


def forward_in_words(sent: Forward) -> str:
    state = "is closed with its question"
    if sent.reply:
        state = "is answered"
    elif sent.refused:
        state = "was refused by the mail server"
    elif sent.awaits_agreement:
        state = "waits for an approver to agree"
    elif sent.current:
        state = "waits for the supplier's answer" if sent.mailed else "waits to be sent"
    return f"Mail {sent.number}, to {sent.event.address}, {state}."


def reply_in_words(reply: e.SupplierAnswered) -> str:
    files = [f"Attached: {file.name}" for file in reply.attachments]
    return "\n".join([f"From {reply.address}: {reply.text}".strip(), *files])


def risk_in_words(risk: Risk) -> str:
    return f"Risk: {risk.level} ({', '.join(risk.reasons) or 'nothing raises it'})."


def files_in_words(case: Case) -> list[str]:
    read = [f"{reading.name} ({KINDS[reading.kind]})" for reading in case.readings if not reading.fault]
    return [f"Read: {', '.join(read)}."] if read else []


def group_in_words(group: str) -> str:
    if group.startswith(ASSIGNEE):
        return "the assignee"
    name = group if "@" in group else group.replace("_", " ")
    return f"the {name}" if group in ROLES else name


def member_in_words(group: str) -> str:
    """Names the capacity in which somebody acted."""
    if group.startswith(ASSIGNEE):
        return group_in_words(group)
    if group in ("directors", "admins"):
        return f"one of the {group}"
    return group_in_words(group) if is_role(group) else f"a member of {group_in_words(group)}"


def step_in_words(step: Step, group: Callable[[str], str] = group_in_words, signed: int = 0) -> str:
    """Says who is still needed for a step that `signed` people have signed."""
    task = {"approve": "", "confirm": " to confirm", "exception": " for an exception"}[step.kind]
    who = "more" if signed else "people"
    count = f"{step.count - signed} {who} from " if step.count > 1 else ""
    return f"{count}{' or '.join(map(group, step.groups))}{task}"


def still_needed(case: Case, step: Step) -> str:
    words = step_in_words(step, signed=len(case.signed(step.key)))
    fallback = [each.groups for each in case.reroutes if (each.step, each.reason) == (step.key, "nobody_eligible")]
    return f"{words} or {' or '.join(map(group_in_words, fallback[0]))} as the fallback" if fallback else words


def signer(by: str, act: e.Act, name: Names) -> str:
    return f"{name(by)} for {name(act.on_behalf_of)}" if act.on_behalf_of else name(by)


def corrections_in_words(case: Case, name: Names, escape: Callable[[str], str] | None = None) -> list[str]:
    """Names who corrected each term. `escape` makes the words that came from people or files safe for a door."""
    lines = []
    for correction in latest(corrections(case)).values():
        by, *agreed = (signer(each.by, each.decision, name) for each in (correction.first, *correction.agreed))
        also = f", agreed by {' and '.join(agreed)}" if agreed else ""
        change = escape(correction.change) if escape else correction.change
        lines.append(f"✏️ {change}, corrected by {by}{also}.")
    return lines


def reassessed(request_ids: list[str]) -> str:
    return f"Being assessed again: {', '.join(request_ids)}." if request_ids else "No waiting request would differ."
