"""A request's history in plain words, for the card's thread and for the terminal."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from supplier_agent.domain.approval import events as e
from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.corrections import corrections, repeated
from supplier_agent.domain.books.events import BooksNoted
from supplier_agent.domain.form.fields import BUILT_IN, CONTRACT, DERIVED
from supplier_agent.domain.form.price import PRICE, SPEND, Price
from supplier_agent.domain.rules.assessment import StepKind
from supplier_agent.domain.rules.contracts import FACT_NAMES
from supplier_agent.domain.rules.findings import Reading
from supplier_agent.domain.rules.required_documents import KINDS
from supplier_agent.text.errors import InputError
from supplier_agent.text.values import Value, shorten
from supplier_bot.wording import labels
from supplier_bot.wording.actions import VERDICT_LINES
from supplier_bot.wording.desk import tell_correction
from supplier_bot.wording.findings import facts_to_show
from supplier_bot.wording.payables import requests as accounts
from supplier_bot.wording.payables.books_notes import noted
from supplier_bot.wording.tasks import deadline, done_in_words

_TERMS = {field.name: field for field in BUILT_IN + CONTRACT + DERIVED}
_TERMS |= {term: _TERMS[fact] for term, fact in FACT_NAMES.items()}
_SOUGHT = ("annual_value_usd", "term_months", *(field.name for field in CONTRACT))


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
        then.apply(entry)
    return lines


def evidence_in_words(case: Case) -> list[str]:
    """Lists all that the bot found out by itself, each with where it came from."""
    lines = [f"{f.label}: {f.shown}, against {f.quote}." for f in case.facts if f.source == "screened"]
    for reading in case.readings:
        lines.append(
            reading.fault or f"{reading.name}: {KINDS[reading.kind]}, by {reading.reader}. {reading.note}".strip()
        )
        lines += [
            f"• {_label(name)}: {_value_in_words(name, term.value)}. “{shorten(term.quote, 400)}”"
            + (f" (page {term.page})" if term.page else "")
            + ("" if term.checked else " (unchecked)")
            for name, term in reading.terms.items()
            if f"{name}_usd" not in reading.terms
        ]
        absent = [_TERMS[name].label for name in _SOUGHT if not _is_read(name, reading)]
        if reading.kind == "contract" and absent:
            lines.append(f"• Not found: {', '.join(absent)}.")
    if research := case.context.research:
        pages = f"{len(research.pages)} pages weighed by {research.model}. {research.note}".strip()
        lines.append(
            f"The public web: {pages}" if research.checked else f"The public web: not checked. {research.note}"
        )
        lines += [f"• {flag.text} {flag.url}" for flag in research.red_flags]
    return lines


def _price_conversions(case: Case) -> list[str]:
    """Says at what rate the price came into the currency that the rules compare."""
    yearly = (f for f in facts_to_show(case) if f.name in (SPEND, "annual_spend") and f.source == "declared")
    return list(dict.fromkeys(f"Converted from {fact.quote}." for fact in yearly if fact.quote))


def _is_read(name: str, reading: Reading) -> bool:
    return name in reading.terms or name.removesuffix("_usd") in reading.terms


def _label(name: str) -> str:
    return _TERMS[name].label if name in _TERMS else name.removesuffix("_usd").replace("_", " ").capitalize()


def _value_in_words(name: str, value: object) -> str:
    with suppress(KeyError, InputError):
        return _TERMS[name].show(_TERMS[name].parse(value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    return str(value)


def what_changed(case: Case, revision: int) -> list[str]:
    """Lists what differs from the revision before this one."""
    revisions = [entry.event for entry in case.entries if isinstance(entry.event, e.Submitted | e.Amended)]
    old, new = revisions[revision - 2 : revision]
    before, after = dict(old.answers), dict(new.answers)
    files = [f"Attached: {file.name}" for file in new.attachments if file not in old.attachments]
    files += [f"Removed: {file.name}" for file in old.attachments if file.name not in {f.name for f in new.attachments}]
    facts = [fact for entry in case.entries if isinstance(entry.event, e.Assessed) for fact in entry.event.facts]

    label_of = {PRICE: "Price"} | {fact.name: fact.label for fact in facts}
    if PRICE in before | after:  # The price as it was given says more than its yearly figure in dollars.
        for answers, event in ((before, old), (after, new)):
            answers[PRICE] = Price.of(event.answers, event.conversions).shown
            answers.pop(SPEND, None)

    def shown(name: str, value: Value | None) -> str:
        if value is None:
            return "not given"
        known = (fact.shown for fact in facts if (fact.name, fact.value) == (name, value))
        return shorten(next(known, None) or _value_in_words(name, value), 120)

    return files + [
        f"{label_of.get(name) or _label(name)}: {shown(name, before.get(name))} → {shown(name, after.get(name))}"
        for name in before | after
        if before.get(name) != after.get(name)
    ]


def last_act(case: Case, lines: list[HistoryLine], person: str) -> str:
    own = {entry.seq for entry in case.entries if entry.actor == person}
    return next((line.words for line in reversed(lines) if line.seq in own), "")


def _tell(case: Case, then: Case, entry: e.Entry, name: labels.Names) -> tuple[str, str] | None:
    """Words one entry. `then` is the request as it stood before it."""
    door = labels.DOORS.get(entry.door, "")
    who = name(entry.actor) + door
    if case.is_details:
        by = labels.signer(entry.actor, entry.event, name) + door if isinstance(entry.event, e.Act) else who
        if told := accounts.tell(then, entry, by):
            return told
    match event := entry.event:
        case e.Noticed(kind="signature"):
            return None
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
            return f"Amended by {who}: revision {then.revision + 1}.{void}", "\n".join(
                [*changes, event.comment]
            ).strip()
        case e.Recounted():
            return "The 12-month total fell.", "; ".join(f"It is now {total.shown}." for total in event.totals)
        case e.Barred() if event.change:
            return (
                f"The change {event.change} affects its route.",
                "Those who made it decide no step that it gives them.",
            )
        case e.Reopened():
            return "It is being assessed again.", event.reason
        case e.ReviewRequested() if then.assessed:
            assessment = then.assessed.assessment
            cites = f"Deciding policies: {', '.join(assessment.policy_ids)}. " if assessment.policy_ids else ""
            asks = "".join(f"\nQuestion: {check.message}" for check in then.asks)
            version = f"Policy version {then.assessed.policy_version[:12]}."
            return f"Assessed: {labels.GATE_WORDS[assessment.gate_status]}.", "\n".join(
                [cites + version + asks, *_price_conversions(then), *evidence_in_words(then)]
            )
        case e.Act():
            role = labels.member_in_words(event.group)
            return _tell_act(then, entry, event, f"{labels.signer(entry.actor, event, name)}{door}, as {role}")
        case e.Answered():
            return f"Answered by {who}.", event.text
        case e.Forwarded():
            held = " The address is outside the allowed domains." if event.needs_agreement else ""
            return f"The question is to go to the supplier, at the wish of {who}.{held}", (
                f"To {event.address}: {event.text}"
            )
        case e.ForwardAgreed():
            return f"That one mail was agreed to by {who}.", f"To {event.address}."
        case e.Mailed() if event.refused:
            return "The mail server refused an address, so a mail was not sent.", f"To {event.address}."
        case e.Mailed() if event.forward:
            return "The question was mailed to the supplier.", f"To {event.address}."
        case e.SupplierAnswered():
            return "The supplier answered. It is their word alone, unless the requester takes it over.", (
                labels.reply_in_words(event)
            )
        case e.Withdrawn():
            return f"Withdrawn by {who}.", event.comment
        case e.RoleMoved():
            now = ", ".join(map(name, event.people)) or "nobody"
            return f"The {labels.group_in_words(event.role)} is now {now}.", "Approvals that were given stand."
        case e.Rerouted():
            step, groups = _groups_of(then, event.step), " or ".join(map(labels.group_in_words, event.groups))
            if event.reason == "nobody_eligible":
                return "Nobody is eligible for a step, so it goes to the fallback group.", f"From {step} to {groups}."
            return "Escalated, because it has waited too long.", f"It waits for {step}." + (
                f" Now {groups} may decide too." if groups else ""
            )
        case e.Stalled() if event.steps:
            steps = " and ".join(_groups_of(then, key) for key in event.steps)
            return "Nobody is eligible for a step, so it waits.", f"It needs {steps}."
        case e.ContractSigned():
            same = "" if event.differences else " No term was found that differs."
            return f"The signed contract was attached by {who}.{same}", event.attachment.name
        case e.Notified():
            return (
                "Others are to be told of the approval.",
                f"To {', '.join(map(labels.group_in_words, event.groups))}.",
            )
        case e.TaskGiven():
            doers = " or ".join(map(labels.group_in_words, event.groups))
            return "A task was given.", f"{event.what.rstrip('.')}: for {doers}. {deadline(event.due, False)}".strip()
        case e.TaskClosed():
            principal = f" for {name(event.on_behalf_of)}" if event.on_behalf_of else ""
            return f"A task was done by {who}{principal}.", done_in_words(case.tasks[event.task - 1])
        case e.DeadlineMissed() if event.task:
            return "A task is overdue.", case.tasks[event.task - 1].what
        case e.DeadlineMissed():
            return "A step is overdue.", f"It waits for {_groups_of(then, event.step)}."
        case e.Noticed():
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


def _tell_act(then: Case, entry: e.Entry, event: e.Act, who: str) -> tuple[str, str]:
    match event:
        case e.Approved():
            kind: StepKind = next((step.kind for step in then.steps if step.key == event.step), "approve")
            lines = [f"{c.name}: {c.finding(then.facts)}" for c in then.checks_of(event.step) if kind != "approve"]
            if event.comment:
                lines.append(f"{'Reason' if kind == 'exception' else 'Comment'}: {event.comment}")
            return f"{labels.SIGNED_WORDS[kind]} by {who}{f', until {event.until}' if event.until else ''}.", "\n".join(
                lines
            )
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
