"""Changes to rules, groups and keys, for the audit report."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from difflib import unified_diff
from itertools import islice

from supplier_agent.audit.report.contents import CHANGES, DIFFS, FAULTS, GROUPS, KEYS, VERSIONS, Report
from supplier_agent.domain.approval import events as e
from supplier_agent.files.decoding import decode
from supplier_agent.policy.pack import Pack
from supplier_agent.policy.versions import PackVersions
from supplier_agent.store.ledger.chain import Chain
from supplier_agent.text.errors import InputError, LedgerError, SetupError

MAX_DIFF_LINES = 20_000
_SIGNS = {"+": "added", "-": "removed", " ": ""}


def add_system(report: Report, system: Chain, versions: PackVersions) -> None:
    if system.fault:
        add_fault(report, "Rules, groups and keys", f"Their {system.fault}. Later changes are not in this report.")
    version, in_force, members = "", "", dict[str, tuple[str, ...]]()
    for entry in system.entries:
        event, wanted = entry.event, entry.at in report.period
        match event:
            case e.PolicyPublished():
                if wanted:
                    _add_version(report, entry.at, versions, version, event.version)
                version = event.version
                in_force = version if entry.at.date() <= report.period.last else in_force
            case e.ChangeEvent() if wanted:
                report.rows.add(CHANGES, entry.at, event.change, *_change_cells(event, report.who(entry.actor)))
            case e.GroupObserved():
                if wanted:
                    _add_group(report, entry, event, members.get(event.group))
                members[event.group] = event.members
            case e.KeyAdded() | e.KeyRetired() if wanted:
                retired = isinstance(event, e.KeyRetired)
                by = report.who(entry.actor)
                report.rows.add(KEYS, entry.at, event.key_id, "Retired" if retired else "Added", by)
                report.tally["rotations"] += retired
            case e.SealLost():
                lost = f"On {entry.at.date()} this posted seal was not in the ledger, which is therefore an older copy."
                add_fault(report, f"Seal {event.hash[:12]}", lost)
                report.tally["lost_seals"] += 1
    if in_force:
        with suppress(LedgerError, SetupError):  # Amounts in any other currency than the heading's name their own.
            report.currency = versions.get(in_force).gate.book.currency


def add_fault(report: Report, subject: str, fault: str) -> None:
    report.rows.add(FAULTS, subject, "", fault)
    report.tally["other_faults"] += 1


def _change_cells(event: e.ChangeEvent, by: str) -> tuple[str, str, str, str]:
    match event:
        case e.ChangeProposed():
            step = "Published, rerouting nothing" if event.at_once else "Proposed"
            return step, by, f"{event.kind.capitalize()}: {event.summary}", event.reason
        case e.ChangeApproved():
            rerouted = f"Another route for {', '.join(event.requests)}" if event.requests else ""
            return "Approved", by, rerouted, event.comment
        case e.ChangeDeclined():
            return "Declined", by, "", event.comment
    return "Withdrawn", by, "", ""


def _add_group(report: Report, entry: e.Entry, event: e.GroupObserved, before: tuple[str, ...] | None) -> None:
    old, new = set(before or ()), set(event.members)
    joined = "(first seen)" if before is None else report.all_of(sorted(new - old))
    left, now = report.all_of(sorted(old - new)), report.all_of(event.members) or "(nobody)"
    seen_by = "the bot" if entry.door == "system" else entry.door
    report.rows.add(GROUPS, entry.at, event.group, joined, left, now, seen_by)
    report.tally["group_changes"] += before is not None


def _add_version(report: Report, at: datetime, versions: PackVersions, earlier: str, version: str) -> None:
    report.tally["rule_changes"] += bool(earlier)
    try:
        new = versions.get(version).files
        old = versions.get(earlier).files if earlier else {}
    except LedgerError as error:
        add_fault(report, f"Policy version {version[:12]}", f"It cannot be compared: {error}.")
        new = old = {}
    changed = [name for name in sorted({*old, *new}) if old.get(name) != new.get(name)]
    fates = dict.fromkeys(new.keys() - old.keys(), "added") | dict.fromkeys(old.keys() - new.keys(), "removed")
    notes = [f"{name} ({fates.get(name, 'changed')})" for name in changed]
    report.rows.add(VERSIONS, at, version[:12], earlier[:12] or "(the first)", ", ".join(notes))
    for name in changed if earlier else ():
        for change, line in _diff(_lines(name, old.get(name)), _lines(name, new.get(name))):
            report.rows.add(DIFFS, at, version[:12], name, change, line)


def _lines(name: str, data: bytes | None) -> list[str]:
    if not data:
        return []
    if name.lower().endswith((".pdf", ".docx")):
        return [line for passage in Pack({name: data}).passages for line in (passage.title, *passage.text.splitlines())]
    try:
        return decode(data, name).splitlines()
    except InputError:
        return []


def _diff(old: list[str], new: list[str]) -> Iterator[tuple[str, str]]:
    if old == new:
        yield "note", "The file changed, but no text that can be read did."
    elif max(len(old), len(new)) > MAX_DIFF_LINES:
        yield "note", f"The file has more than {MAX_DIFF_LINES:,} lines, so it is not compared."
    else:
        for line in islice(unified_diff(old, new, n=2, lineterm=""), 2, None):
            if line.startswith("@@"):
                yield "note", f"From line {line.split()[2].lstrip('+').partition(',')[0]}"
            else:
                yield _SIGNS[line[0]], line[1:]
