"""What every door says of a sync with the books."""

from typing import Any

from supplier_agent.domain.books.plan import Action, Change
from supplier_agent.payables.books.journal import DOUBTS
from supplier_agent.service.books.sync import Report

MAX_LISTED = 25  # Of links, which write nothing. Every write is listed.
_TITLES: dict[Action, tuple[str, str]] = {
    "create": ("Would create", "Created"),
    "account": ("Would write the account of", "Wrote the account of"),
    "suspend": ("Would deactivate", "Deactivated"),
    "reinstate": ("Would reactivate", "Reactivated"),
    "link": ("Would link", "Linked"),
    "unlink": ("Would end the link of", "Ended the link of"),
    "account_found": ("The approved account is there for", "The approved account is there for"),
    "account_withheld": (
        "Would leave alone, as the vendor is inactive or holds another account",
        "Left alone, as the vendor is inactive or holds another account",
    ),
    "account_by_hand": ("Would leave the account to payables", "Left the account to payables"),
    "suspend_by_hand": ("Would ask payables to stop paying", "Asked payables to stop paying"),
    "reinstate_by_hand": ("Would ask payables to allow payments again", "Asked payables to allow payments again"),
    "doubt": ("Would ask payables which vendor it is", "Payables must say which vendor it is, with `books link`"),
}


def awaits_preview(system: str) -> str:
    return f"📒 The first sync with {system} waits for you"


def failed(system: str) -> str:
    return f"⚠️ The sync with {system} failed. Approvals go on, and it is tried again each hour."


def lines(report: Report) -> list[str]:
    """Words a report. The lines hold names from elsewhere, so they are plain text."""
    said = []
    for action, (would, did) in _TITLES.items():
        if own := [change for change in report.changes if change.action == action]:
            shown = own[:MAX_LISTED] if action in ("link", "account_found") else own
            said += [f"{would if report.dry_run else did} ({len(own):,}):", *(f"  {_line(each)}" for each in shown)]
            said += [f"  and {len(own) - len(shown):,} more"] if own != shown else []
    said = said or [f"{report.system} lacks nothing." if not report.waiting else "Nothing was written."]
    counts = {
        "Confidential suppliers that wait for their owners": _kept_back(report),
        "Writes that wait for another day, to stay within the daily limit of calls": len(report.waiting),
        "Vendors that would come into the register, at most": report.to_import,
        "Vendors that came into the register": report.imported,
        "Bills that are new or changed": report.bills,
        "New alarms, which `books check` lists": report.alarms,
    }
    said += [f"{label}: {count:,}." for label, count in counts.items() if count]
    if report.went_ahead:
        return [*said, "Nothing was written. From now on, syncs write."]
    return [*said, "Nothing was written."] if report.dry_run else said


def as_json(report: Report) -> dict[str, Any]:
    return {
        "ok": True,
        "dry_run": report.dry_run,
        "system": report.system,
        "changes": [_change(each) for each in report.changes if not each.supplier.kept_back],
        "confidential": _kept_back(report),
        "waiting": len(report.waiting),
        **{name: getattr(report, name) for name in ("vendors", "to_import", "imported", "bills", "alarms")},
    }


def _change(change: Change) -> dict[str, Any]:
    return {
        "action": change.action,
        "supplier_name": change.supplier.name,
        "vendors": [{"id": vendor.id, "name": vendor.name} for vendor in change.vendors if vendor.id],
    }


def _kept_back(report: Report) -> int:
    return sum(change.action == "confidential" for change in report.changes)


def _line(change: Change) -> str:
    name = "A confidential supplier" if change.supplier.kept_back else change.supplier.name
    if change.action == "doubt":
        candidates = "; ".join(f"{vendor.name} ({vendor.id})" for vendor in change.vendors)
        return f"{name}. {DOUBTS[change.why]} {candidates}".strip()
    return next((f"{name}, as {vendor.name}" for vendor in change.vendors if vendor.name != name), name)
