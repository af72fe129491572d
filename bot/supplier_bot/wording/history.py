"""A request's history in plain words, for the card's thread and for the terminal."""

from dataclasses import dataclass
from datetime import datetime

from supplier_agent.domain.approval import events as e
from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.corrections import corrections, repeated
from supplier_agent.domain.approval.fold import apply
from supplier_agent.domain.books.events import BooksNoted
from supplier_agent.domain.form.price import SPEND
from supplier_agent.domain.rules.assessment import StepKind
from supplier_bot.wording import labels
from supplier_bot.wording.actions import VERDICT_LINES
from supplier_bot.wording.desk import tell_correction
from supplier_bot.wording.evidence import evidence_in_words, price_conversions, what_changed
from supplier_bot.wording.payables import requests as accounts
from supplier_bot.wording.payables.books_notes import noted
from supplier_bot.wording.tasks import deadline, done_in_words

Words = tuple[str, str]  # A line of our own, and its detail.


@dataclass(frozen=True)
class HistoryLine:
    seq: int
    at: datetime
    words: str  # Our own.
    detail: str = ""  # Words that came from people or files; a door must show them as plain text.
    is_link: bool = False  # The detail is an address that we made.


def history(case: Case, name: labels.Names = labels.by_id) -> list[HistoryLine]:
    then, lines = Case(case.id), []
    for entry in case.entries:
        if words := _tell(case, then, entry, name):
            lines.append(HistoryLine(entry.seq, entry.at, *words, is_link=isinstance(entry.event, BooksNoted)))
        apply(then, entry)
    return lines


def last_act(case: Case, lines: list[HistoryLine], person: str) -> str:
    own = {entry.seq for entry in case.entries if entry.actor == person}
    return next((line.words for line in reversed(lines) if line.seq in own), "")


def _tell(case: Case, then: Case, entry: e.Entry, name: labels.Names) -> Words | None:
    """Words one entry. `then` is the request as it stood before it."""
    event, door = entry.event, labels.DOORS.get(entry.door, "")
    who = (labels.signer(entry.actor, event, name) if isinstance(event, e.Act) else name(entry.actor)) + door
    if case.is_details and (told := accounts.tell(then, entry, who)):
        return told
    if isinstance(event, e.Act):
        return _tell_act(then, entry, event, f"{who}, as {labels.member_in_words(event.group)}")
    return (
        _tell_revision(case, then, entry, who, name)
        or _tell_route(then, event, name)
        or _tell_question(event, who)
        or _tell_outcome(case, entry, who, name)
    )


def _tell_revision(case: Case, then: Case, entry: e.Entry, who: str, name: labels.Names) -> Words | None:
    match event := entry.event:
        case e.Submitted():
            first = Case(case.id, answers=event.answers)
            owner = f" for {name(case.owners[0])}" if case.owners[0] != case.requester else ""
            lines = [f"{first.supplier_name}, {labels.spend_in_words(first)}."]
            lines += [f"Converted from {made}." for field, made in event.conversions.items() if field != SPEND]
            lines += [f"Purpose: {event.answers['purpose']}"] if "purpose" in event.answers else []
            return f"Submitted by {who}{owner}.", "\n".join(lines)
        case e.Mended():
            return tell_correction(then, event, who, name)
        case e.Carried():
            kept = (each.actor for each in then.entries if each.seq in event.approvals)
            return f"Only the price was cut, so the approval by {' and '.join(map(name, kept))} stands.", ""
        case e.Amended():
            void = " Earlier approvals are void." if then.approvals and not _kept_approvals(case, entry) else ""
            changes = what_changed(case, then.revision + 1) or ["Nothing was changed."]
            detail = "\n".join([*changes, event.comment]).strip()
            return f"Amended by {who}: revision {then.revision + 1}.{void}", detail
        case e.Recounted():
            return "The 12-month total fell.", "; ".join(f"It is now {total.shown}." for total in event.totals)
        case e.Reopened():
            return "It is being assessed again.", event.reason
        case e.ReviewRequested() if then.assessed:
            assessment = then.assessed.assessment
            cites = f"Deciding policies: {', '.join(assessment.policy_ids)}. " if assessment.policy_ids else ""
            asks = "".join(f"\nQuestion: {check.message}" for check in then.asks)
            version = f"Policy version {then.assessed.policy_version[:12]}."
            lines = [cites + version + asks, *price_conversions(then), *evidence_in_words(then)]
            return f"Assessed: {labels.GATE_WORDS[assessment.gate_status]}.", "\n".join(lines)
    return None


def _tell_route(then: Case, event: e.Event, name: labels.Names) -> Words | None:
    match event:
        case e.Barred() if event.change:
            detail = "Those who made it decide no step that it gives them."
            return f"The change {event.change} affects its route.", detail
        case e.RoleMoved():
            now = ", ".join(map(name, event.people)) or "nobody"
            return (
                f"The {labels.group_in_words(event.role).removeprefix('the ')} is now {now}.",
                "Approvals that were given stand.",
            )
        case e.Rerouted():
            step, groups = _groups_of(then, event.step), " or ".join(map(labels.group_in_words, event.groups))
            if event.reason == "nobody_eligible":
                return "Nobody is eligible for a step, so it goes to the fallback group.", f"From {step} to {groups}."
            also = f" Now {groups} may decide too." if groups else ""
            return "Escalated, because it has waited too long.", f"It waits for {step}.{also}"
        case e.Stalled() if event.steps:
            steps = " and ".join(_groups_of(then, key) for key in event.steps)
            return "Nobody is eligible for a step, so it waits.", f"It needs {steps}."
        case e.DeadlineMissed() if not event.task:
            return "A step is overdue.", f"It waits for {_groups_of(then, event.step)}."
    return None


def _tell_question(event: e.Event, who: str) -> Words | None:
    match event:
        case e.Answered():
            return f"Answered by {who}.", event.text
        case e.Forwarded():
            held = " The address is outside the allowed domains." if event.needs_agreement else ""
            detail = f"To {event.address}: {event.text}"
            return f"A mail to the supplier was asked for by {who}.{held}", detail
        case e.ForwardAgreed():
            return f"That one mail was agreed to by {who}.", f"To {event.address}."
        case e.Mailed() if event.refused:
            return "The mail server refused an address, so a mail was not sent.", f"To {event.address}."
        case e.Mailed() if event.forward:
            return "The question was mailed to the supplier.", f"To {event.address}."
        case e.SupplierAnswered():
            detail = labels.reply_in_words(event)
            return "The supplier answered. It is their word alone, unless the requester takes it over.", detail
    return None


def _tell_outcome(case: Case, entry: e.Entry, who: str, name: labels.Names) -> Words | None:
    """Words how a request ended, and what followed."""
    match event := entry.event:
        case e.Withdrawn():
            return f"Withdrawn by {who}.", event.comment
        case e.ContractSigned():
            same = "" if event.differences else " No term was found that differs."
            return f"The signed contract was attached by {who}.{same}", event.attachment.name
        case e.Notified():
            told = ", ".join(map(labels.group_in_words, event.groups))
            return "Others are to be told of the approval.", f"To {told}."
        case e.TaskGiven():
            doers = " or ".join(map(labels.group_in_words, event.groups))
            return "A task was given.", f"{event.what.rstrip('.')}: for {doers}. {deadline(event.due, False)}".strip()
        case e.TaskClosed():
            principal = f" for {name(event.on_behalf_of)}" if event.on_behalf_of else ""
            return f"A task was done by {who}{principal}.", done_in_words(case.tasks[event.task - 1])
        case e.DeadlineMissed() if event.task:
            return "A task is overdue.", case.tasks[event.task - 1].what
        case e.Noticed() if event.kind != "signature":
            return f"{labels.NOTICES[event.kind]}.", event.text
        case BooksNoted():
            return noted(event), event.link
        case e.RenewalDeclined():
            return f"Marked not to renew by {who}.", labels.notice_in_words(event, entry.at)
        case e.Recorded():
            return "Recorded in the ledger.", "\n".join([*event.changes, f"Ledger head: {entry.hash}"])
    return None


def _kept_approvals(case: Case, amendment: e.Entry) -> bool:
    later = (each.event for each in case.entries[amendment.seq :] if isinstance(each.event, e.Amended | e.Carried))
    return isinstance(next(later, None), e.Carried)


def _tell_act(then: Case, entry: e.Entry, event: e.Act, who: str) -> Words:
    match event:
        case e.Approved():
            kind: StepKind = next((step.kind for step in then.steps if step.key == event.step), "approve")
            lines = [f"{c.name}: {c.finding(then.facts)}" for c in then.checks_of(event.step) if kind != "approve"]
            if event.comment:
                lines.append(f"{'Reason' if kind == 'exception' else 'Comment'}: {event.comment}")
            until = f", until {event.until}" if event.until else ""
            return f"{labels.SIGNED_WORDS[kind]} by {who}{until}.", "\n".join(lines)
        case e.Rejected():
            why = f"Reason: {event.comment}" if event.comment else "No reason was given."
            return f"Rejected by {who}.", f"{why}\nLedger head: {entry.hash}"
        case e.Corrected():
            void = " Earlier approvals are void." if then.approvals else ""
            if same := repeated(corrections(then), event):
                return f"A correction was agreed to by {who}.{void}", f"{same.change}\nReason: {event.comment}"
            change = f"{event.label}: {event.was} → {event.now}"
            return f"A term was corrected by {who}.{void}", f"{change}\nReason: {event.comment}"
    return VERDICT_LINES[type(event)].format(who=who), event.comment


def _groups_of(case: Case, step_key: str) -> str:
    return " or ".join(labels.group_in_words(g) for step in case.steps if step.key == step_key for g in step.groups)
