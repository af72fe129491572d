"""The demo's second part: an approved supplier becomes payable, and a thief is stopped."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from supplier_agent.domain.approval.case import Case
from supplier_agent.store.derived.request_list import list_requests
from supplier_bot.mail.server import parse_server
from supplier_bot.mail.smtp import Send, Smtp
from supplier_bot.slack.views.blocks import escape
from supplier_bot.wiring import Runtime

MAILBOX = "UKIM"
PEOPLE = {
    "UPAT": ("Pat Oyelaran", "Payables"),
    "UPAZ": ("Paz Villalba", "Payables"),
    MAILBOX: ("Kim Lee", "The supplier's mailbox"),
}
PAYABLES = ["UPAT", "UPAZ"]
PHONE, ADDRESS = "+44 20 7946 0142", "kim@northstar.example"
SORT_CODE, NUMBER, THIEFS_IBAN = "60-16-13", "31926819", "LT12 1000 0111 0100 1000"
_CONTACT = (
    "Step 3 of 3. Approved. Open the card's replies to see the audit trail.\nNow to pay it. 1 of 6. As Rita, open the "
    f"direct messages, and press “Give the supplier's contact”. Give {PHONE} and {ADDRESS}."
)
_FORM = (
    "2 of 6. Act as Kim, the supplier. Her direct messages are her mailbox: open the link there. "
    f"Choose United Kingdom, with sort code {SORT_CODE} and account {NUMBER}."
)
_CALL = f"3 of 6. As Pat, open the direct messages, and record a call-back to {PHONE}. Another number is refused."
_APPROVE = "4 of 6. The caller may not approve too. Act as the other of Pat and Paz, and approve."
_FRAUD = (
    f"5 of 6. It is payable. Now a forged mail tells Pat: “Our account has changed to {THIEFS_IBAN}”. Fall for it: "
    "as Pat, send /supplier-request dashboard and enter it under Payables, with a bank in Lithuania."
)
_STOP = "6 of 6. The old contact has been mailed. As Kim, open the new link, and say that this was not you."
_END = (
    "The change is stopped, and the old account stays in force. Pat and Paz have an alert.\n"
    "To set up your own, run: supplier-bot init my-company"
)


class Mailbox(Smtp):
    """Shows each mail as a direct message to the supplier, and connects to no mail server."""

    def __init__(self, run: Runtime) -> None:
        super().__init__(parse_server("smtp://localhost"), "Example Ltd <suppliers@example.com>")
        self._run = run

    @contextmanager
    def session(self) -> Iterator[Send]:
        yield self._show

    def _show(self, address: str, subject: str, text: str) -> bool:
        body = re.sub(r"^(http\S+)$", r"<\1>", escape(text), flags=re.MULTILINE)
        words = f"✉️ Mail to {escape(address)}\n*{escape(subject)}*\n{body}"
        self._run.slack.call("chat.postMessage", channel=self._run.workspace.dm_channel(MAILBOX), text=words)
        return True


def next_step(run: Runtime) -> str:
    """Says what to do next if the newest request is approved, and otherwise nothing."""
    newest = list_requests(run.database, 1)
    if not newest or newest[0]["status"] != "APPROVED_AND_RECORDED":
        return ""
    with run.database.read() as connection:
        if (record := run.cases.load(connection, newest[0]["request_id"]).record) is None:
            return ""
        if not run.contact_book.on_file(connection, record.supplier_id).phone:
            return _CONTACT
        requests = run.accounts.of(connection, record.supplier_id).requests
        return _after(run.cases.load(connection, requests[-1])) if requests else _FORM


def _after(case: Case) -> str:
    is_change = case.checked and not case.checked.first
    if is_change:
        return _END if case.stop or case.rejection else _STOP
    if case.account_record:
        return _FRAUD
    if case.finished:
        return "Those details were turned down. Payables can send a new link from the dashboard."
    return _APPROVE if case.call_back else _CALL
