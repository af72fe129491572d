"""Alarms about the books, in words and as JSON."""

from collections.abc import Callable, Sequence

from supplier_agent.domain.approval.events import stamp
from supplier_agent.domain.books.alarms import TITLES, Alarm
from supplier_agent.service.books.alarms import Checked
from supplier_agent.text.figures import counted

MOST_IN_A_NOTICE = 10


def title(alarm: Alarm) -> str:
    return TITLES[alarm.difference.kind]


def advice(alarm: Alarm) -> str:
    if alarm.gone_at:
        gone = f"Since {alarm.gone_at.date()} the books no longer show this."
        return f"{gone} Check what was paid meanwhile, then close it."
    if alarm.difference.kind == "wrong_account":
        return "Do not pay it. Correct the books, or have the account called back and approved."
    if alarm.difference.kind == "unapproved_supplier":
        return "Find out who added it, and have it requested or archived."
    return "Hold its bills, and ask the supplier's owner."


def line(alarm: Alarm) -> str:
    return f"{alarm.id} {alarm.difference.supplier_name}: {alarm.difference.text} {advice(alarm)}"


def notice(alarms: Sequence[Alarm], link: str) -> tuple[str, str]:
    """Words new alarms. A notice may travel by mail, so it gives a confidential supplier's alarm by its id alone."""
    lines = [
        f"{alarm.id} is about a confidential supplier." if alarm.difference.confidential else line(alarm)
        for alarm in alarms[:MOST_IN_A_NOTICE]
    ]
    if len(alarms) > MOST_IN_A_NOTICE:
        lines.append(f"And {len(alarms) - MOST_IN_A_NOTICE:,} more.")
    headline = f"🚨 The books differ from what was approved: {counted(len(alarms), 'new alarm')}"
    return headline, "\n".join([*lines, f"Look into each, and close it with a reason: {link}"])


def closed(alarm: Alarm) -> str:
    done = f"{alarm.id} is closed."
    if alarm.gone_at:
        return done
    return f"{done} That approves nothing, and when they were last read the books still showed it."


def unwatched(system: str, has_payables: bool) -> str:
    if has_payables:
        return f"{system} gives no access to bank accounts here. Payables key them in, and a change there goes unseen."
    return "Bank accounts are neither written nor watched, because GROUP_PAYABLES is not set."


def report(checked: Checked, system: str, has_payables: bool, name: Callable[[str], str]) -> str:
    waiting = checked.board.open
    read = f"Read {counted(checked.vendors, 'record')} in {system}."
    lines = [f"{read} {counted(len(waiting), 'open alarm')}." if waiting else f"{read} No alarm is open."]
    for kind, heading in TITLES.items():
        if section := [f"  {line(alarm)}" for alarm in waiting if alarm.difference.kind == kind]:
            lines += [f"\n{heading} ({len(section):,}):", *section]
    if waiting:
        lines.append("\nClose each with: supplier-bot books close ID --reason TEXT --as USER")
    if remaining := still_there(checked):
        lines.append(f"\nClosed, and still in the books ({len(remaining):,}):")
        for alarm in remaining:
            about = f"{alarm.id} {alarm.difference.supplier_name}: {title(alarm)}."
            lines.append(f"  {about} {name(alarm.closed_by)} said: {alarm.reason}")
    if not checked.watches_accounts:
        lines.append(f"\n{unwatched(system, has_payables)}")
    if not checked.has_bills:
        lines.append("\nBills were not checked. They are read from the first `supplier-bot books sync` on.")
    return "\n".join(lines)


def still_there(checked: Checked) -> list[Alarm]:
    latest = {alarm.difference.key: alarm for alarm in checked.board.alarms.values()}
    return [alarm for alarm in latest.values() if alarm.closed_at and not alarm.gone_at]


def as_json(alarm: Alarm) -> dict[str, object]:
    return {
        "id": alarm.id,
        "supplier_name": alarm.difference.supplier_name,
        "kind": alarm.difference.kind,
        "text": alarm.difference.text,
        "raised_at": stamp(alarm.raised_at),
        "gone": alarm.gone_at is not None,
        "closed_by": alarm.closed_by or None,
        "reason": alarm.reason or None,
    }
