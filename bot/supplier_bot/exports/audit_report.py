"""The audit report as a workbook and as a printable page."""

from collections.abc import Callable
from datetime import datetime, timedelta
from decimal import Decimal
from pathlib import Path
from typing import IO

from jinja2 import Environment, PackageLoader, StrictUndefined

from supplier_agent.audit.report.contents import DIFFS, FAULTS, Report
from supplier_agent.audit.report.summary import Summary, duration
from supplier_agent.text.errors import InputError
from supplier_bot.exports.spreadsheets import Sheet, write_workbook

_WIDE = {"Supplier": 32, "Decided by": 36, "Line": 110, "Status": 24}
_WIDE |= dict.fromkeys(("What failed", "Departure", "Reason", "Comment", "Why", "Files", "Members"), 60)


def _basis(report: Report, summary: Summary) -> dict[str, str]:
    return {
        "Wording": f"The summary was worded by {summary.worded_by}. Code inserted every figure from the ledger.",
        "Source": f"Made on {shown(report.made_at)} from events that verify against the key {report.key_id}. "
        "Times are in UTC. To find events that were deleted, run supplier-bot verify as well.",
        "Withheld": "A confidential request is listed without its supplier, amount and comments, and is in no sum.",
    }


def shown(value: object) -> str:
    match value:
        case datetime():
            return f"{value:%Y-%m-%d %H:%M}"
        case timedelta():
            return duration(value)
        case Decimal():
            return f"{value:,.2f}"
        case int():
            return f"{value:,}"
    return str(value or "")


def _workbook(report: Report, summary: Summary, out: IO[bytes]) -> None:
    front: list[tuple[str, object]] = [("Period", str(report.period)), ("Summary", summary.text)]
    front += [(figure.label, figure.value) for figure in summary.figures.values()]
    front += [*_basis(report, summary).items(), *((f"Sheet: {table.title}", table.note) for table in report.tables)]
    tables = [
        Sheet(t.title, report.columns(t), report.rows.of(t), [_WIDE.get(c, 20) for c in t.columns])
        for t in report.tables
    ]
    write_workbook([Sheet("Summary", ("Audit report", "Supplier approvals"), front, (30, 110)), *tables], out)


def _page(report: Report, summary: Summary, out: IO[bytes]) -> None:
    pages = Environment(loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined)
    pages.filters |= {"shown": shown, "kind": lambda value: type(value).__name__}
    parts = pages.get_template("audit_report.html").generate(
        report=report, summary=summary, basis=_basis(report, summary), tables=report.tables, diffs=DIFFS, faults=FAULTS
    )
    out.writelines(part.encode(errors="replace") for part in parts)


def writer_for(file: Path) -> Callable[[Report, Summary, IO[bytes]], None]:
    if writer := {".xlsx": _workbook, ".html": _page, ".htm": _page}.get(file.suffix.lower()):
        return writer
    raise InputError(
        f"Cannot tell what to write to {file}. End its name with .xlsx, or with .html for a page to print."
    )
