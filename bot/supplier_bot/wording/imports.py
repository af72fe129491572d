"""What the terminal and the dashboard say of an imported file."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from supplier_agent.domain.rules.rulebook import SpendCheck
from supplier_agent.payables.imported import Taken
from supplier_agent.register.imports.overspend import Excess, Paid
from supplier_agent.register.imports.payees import Payee
from supplier_agent.register.imports.sla import SlaReport
from supplier_agent.register.imports.spend import SpendReport
from supplier_agent.register.imports.suppliers import Result
from supplier_agent.service.imports import Read, Report
from supplier_agent.text.figures import counted
from supplier_agent.text.money import show_amount

_OUTCOMES = {
    "imported": "Imported {}.",
    "corrected": "Read {} again. This replaces the earlier import of these rows.",
    "unchanged": "Read {}. Nothing is new.",
}
_UNREADABLE = "Not imported, because they cannot be read"
DECLINED = "Declined. Its accounts and phones are deleted, and its suppliers stay in the register."
_NEEDS_PAYABLES = "Its accounts and phones are left out: only a member of payables may import them. Name one with --as."
# Readers name the terminal's flags as the remedy. A page has controls for them.
_FLAGS = {
    r"(?:If it has another header, give|Give) --column .*": "Choose the column below.",
    r"Or give --day-first or --month-first\.": "Or choose the order of day and month below.",
    r"name its encoding with --encoding": "choose its alphabet below",
    r" Name one with --as\.": "",
    r", or with `import accept \w+`": "",
    r"with --currency": "and name its currency",
}


@dataclass(frozen=True)
class Section:
    title: str
    lines: Sequence[object]
    payees: Sequence[str] = ()  # For each line, the name that an admin can match or ignore.
    alarming: bool = False


@dataclass(frozen=True)
class Told:
    """The first sentence says what was done. A section without lines is not shown."""

    lead: list[str]
    sections: list[Section] = field(default_factory=list)


def told(read: Read[Report], dry_run: bool, name: Callable[[str], str]) -> Told:
    match report := read.report:
        case SpendReport():
            return _spend(report, read, dry_run, name)
        case SlaReport():
            return _uptime(report, read)
        case Result():
            return _suppliers(report, read, dry_run)
        case _:
            return Told(report.lines, [Section("Remarks", report.problems, alarming=True)])


def _spend(report: SpendReport, read: Read[Report], dry_run: bool, name: Callable[[str], str]) -> Told:
    found = report.findings
    outcome = "Read {}." if dry_run and report.outcome != "unchanged" else _OUTCOMES[report.outcome]
    lead = [outcome.format(rows(report.rows)) + (f" Total: {total(report)}." if report.totals else "")]
    if report.refunds * 2 > report.rows:
        lead.append("WARNING: most rows are negative, and count as refunds. If they are payments, overspend is missed.")
    if report.seen_before:
        lead.append(f"Other imports also hold {rows(report.seen_before)} of these. Each counts once.")
    lead.append(_allowance(found.allowance))
    unapproved = [paid.supplier for paid in found.unapproved]
    not_compared = [f"{rows(n)}: {why}" for why, n in found.not_compared.items()]
    sections = [
        Section("Paid during a suspension", list(map(_paid, found.while_suspended)), alarming=True),
        Section(_UNREADABLE, read.problems, alarming=True),
        Section("Paid, but approved by nobody", list(map(_paid, found.unapproved)), unapproved, alarming=True),
        Section("Paid above the approved amount", list(map(_excess, found.over_approved)), alarming=True),
        Section("Paid when no approval was in force", list(map(_paid, found.outside_approval)), alarming=True),
        Section("Paid to imported suppliers, not approved here", list(map(_paid, found.not_approved_here))),
        Section("Not compared with an amount", not_compared, alarming=True),
        Section("Within the allowance", list(map(_excess, found.within_allowance))),
        Section("Paid to payees that are ignored", list(map(_paid, found.ignored))),
        Section("Remembered of these payees", [payee_in_words(payee, name) for payee in found.remembered]),
        Section("Left out", read.left_out),
    ]
    return Told(lead, sections)


def _allowance(allowed: SpendCheck) -> str:
    shares = {"VAT": allowed.vat_percent, "a tolerance": allowed.tolerance_percent}
    parts = [f"{what} of {percent.normalize():f}%" for what, percent in shares.items() if percent]
    if not parts:
        return "Nothing is allowed for VAT or as a tolerance."
    return f"Allowed on top of each approved amount: {', and then '.join(parts)}."


def _uptime(report: SlaReport, read: Read[Report]) -> Told:
    new = sum(breach.new for breach in report.breaches)
    breaches = sorted(report.breaches, key=lambda breach: not breach.new)
    lines = [f"{b.request_id}: {b}{'' if b.new else ' Reported before.'}" for b in breaches]
    sections = [
        Section(_UNREADABLE, read.problems, alarming=True),
        Section("Breaches", lines, alarming=True),
        Section("Not in the register", report.unknown_suppliers),
        Section("No approval was in force", report.outside_approval),
        Section("No uptime was promised", report.no_promise),
        Section("Not compared, because the request is halted", report.halted, alarming=True),
        Section("Left out", read.left_out),
    ]
    return Told([f"Read {rows(report.rows)}. New breaches: {new:,}."], sections)


def _suppliers(result: Result, read: Read[Report], dry_run: bool) -> Told:
    would = "would be " if dry_run else ""
    done = f"{result.added:,} {would}added and {result.updated:,} updated, as imported and not approved here."
    done = "This file was imported before, so nothing changed." if result.repeated else done
    if result.repeated and read.details:
        done = "They were imported before, and stay as they are."
    lacking = [f"Line {row.line}: {row.name} lacks: {', '.join(row.lacks)}." for row in result.incomplete]
    sections = [Section("Incomplete", lacking), Section("Remarks", result.problems, alarming=True)]
    lead = [f"Suppliers: {result.rows:,}. {done}"]
    if read.needs_payables:
        lead.append(_NEEDS_PAYABLES)
    if read.details:
        lead.append(_offered(read.details))
        sections.append(Section("Accounts and phones that are left out", read.details.skipped, alarming=True))
    return Told(lead, sections)


def _counts(taken: Taken) -> str:
    return f"Accounts: {taken.accounts:,}. Phones: {taken.phones:,}."


def _offered(taken: Taken) -> str:
    if not (taken.accounts or taken.phones):
        return "No account or phone is taken."
    how = f" on the dashboard's Payables tab, or with `import accept {taken.id}`" if taken.id else ""
    return f"{_counts(taken)} They count only once a second member of payables accepts them{how}."


def accepted(taken: Taken) -> str:
    return f"Accepted, as imported and not called back. {_counts(taken)}"


def to_accept(importer: str, file: str, suppliers: int, link: str) -> tuple[str, str]:
    detail = f"{importer} imported {rows(suppliers)} from {file}. Compare them with your books, and decide: {link}"
    return "🏦 Imported accounts or phones wait for you to accept them", detail


def payee_in_words(payee: Payee, name: Callable[[str], str]) -> str:
    what = f"counts as {payee.supplier}" if payee.supplier else "is ignored"
    why = f": {payee.reason}" if payee.reason else ""
    return f"{payee.name} {what} ({name(payee.by)}, {payee.at:%Y-%m-%d}){why}"


def on_a_page(words: object) -> str:
    text = str(words)
    for flag, control in _FLAGS.items():
        text = re.sub(flag, control, text)
    return text.replace("`", "")


def rows(count: int) -> str:
    return counted(count, "row")


def total(report: SpendReport) -> str:
    return " and ".join(_money(amount, code) for code, amount in report.totals.items())


def _paid(paid: Paid) -> str:
    return f"{paid.supplier}: {_money(paid.amount, paid.currency)} in {rows(paid.rows)}"


def _excess(excess: Excess) -> str:
    basis = f"approved in {excess.request_id}" if excess.approved_here else "imported, not approved here"
    paid, limit = show_amount(excess.paid, excess.currency), show_amount(excess.approved, excess.currency)
    return f"{excess.supplier}: {paid} in the year from {excess.year_from}, against {limit} {basis}"


def _money(amount: Decimal, currency: str) -> str:
    return show_amount(amount, currency).strip()
