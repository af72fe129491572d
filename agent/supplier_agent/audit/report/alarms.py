"""Alarms about the books, for the audit report."""

from supplier_agent.audit.report.contents import ALARMS, WITHHELD, Report
from supplier_agent.audit.report.system import add_fault
from supplier_agent.domain.books.alarms import TITLES, board_of
from supplier_agent.store.ledger.chain import Chain


def add_alarms(report: Report, chain: Chain) -> None:
    if chain.fault:
        add_fault(report, "Alarms", f"Their {chain.fault}. Later alarms are not in this report.")
    board = board_of(entry for entry in chain.entries if entry.at.date() <= report.period.last)
    report.has_books = bool(board.watched)
    for alarm in board.alarms.values():
        if alarm.closed_at is None or alarm.closed_at in report.period:
            found = alarm.difference
            name, text, reason = (
                WITHHELD if found.confidential and words else words
                for words in (found.supplier_name, found.text, alarm.reason)
            )
            closed = (alarm.closed_at, alarm.closed_by and report.who(alarm.closed_by), reason)
            what = f"{TITLES[found.kind]}. {text}"
            report.rows.add(ALARMS, alarm.raised_at, alarm.id, name, what, alarm.gone_at, *closed)
