"""How many of Xero's daily calls a first sync and a quiet day take, as its stand-in counts them."""

import tempfile
from contextlib import contextmanager
from datetime import timedelta

from supplier_agent.domain.approval.actions import Approve
from supplier_agent.domain.approval.people import Caller
from supplier_bot.jobs.books_sync import books_door
from supplier_bot.jobs.kinds import KINDS
from supplier_bot.settings import parse_settings
from supplier_bot.wiring import Runtime
from tests.bench.report import Figure, skipped
from tests.harness import a_request
from tests.payment_files import add_account
from tests.standins.xero import XeroStandIn
from tests.standins.xero_spec import SPEC

BILLS_EACH = 10


def measure(quick):
    if not SPEC.is_file():
        yield skipped("Calls to Xero", "needs ../shared/data/xero")
        return
    numbers = {f"Société {number} Trading Ltd": f"{number + 1:08}" for number in range(100 if quick else 2_000)}
    yield from _already_there(numbers)
    yield from _to_be_created(numbers)


def _already_there(numbers):
    with _connected() as (xero, run):
        for name, number in numbers.items():
            xero.add_contact(name, BankAccountDetails=f"021000021{number}")
        bills = _enter_bills(xero)
        run.books_sync.preview(None)
        report = run.books_sync.run()
        assert (report.imported, report.bills, len(xero.contacts)) == (len(numbers), bills, len(numbers))
        yield _calls(xero, f"First sync of {len(numbers):,} in the books", 1000, f"{bills:,} bills")
        yield _quiet_day(xero, run)


def _to_be_created(numbers):
    """Each is approved and has a payable account. Its bills come once Xero has it, on the same day."""
    with _connected() as (xero, run):
        for name, number in numbers.items():
            request = a_request(supplier_name=name, annual_spend_usd=900, handles_customer_data=False)
            request_id = run.service.submit(request, Caller("URITA", "terminal")).case.id
            run.workflow.drive(request_id)
            run.service.execute(request_id, Approve(None), Caller("UDANA", "terminal"))
            run.workflow.drive(request_id)
            with run.database.write() as connection:
                add_account(run, connection, name, f"US:021000021:{number}")
        run.books_sync.preview(None)
        run.books_sync.run()
        held = [(contact["Name"], contact["BankAccountDetails"][9:]) for contact in xero.contacts.values()]
        assert sorted(held) == sorted(numbers.items())
        bills = _enter_bills(xero)
        assert run.books_sync.run().bills == bills
        yield _calls(xero, f"First sync of {len(numbers):,} to create", 1000, f"then {bills:,} bills")
        yield _quiet_day(xero, run)


def _quiet_day(xero, run):
    """Runs the recurring job at its own period, for a day in which nothing changes."""
    door = books_door(run.books_sync, run.parts.queue, run.books_connection.keep_alive)
    job, period = door.handlers["books"], timedelta(seconds=KINDS["books"].period)
    began = xero.now()
    for _ in range(timedelta(days=1) // period):
        xero.elapsed += period
        job(None)
    assert run.books_sync.status().last_sync > began
    return _calls(xero, "The day after it", 99)


def _enter_bills(xero):
    """The bills are entered a moment before the sync, so the next day's overlap reads them all again."""
    for contact_id in xero.contacts:
        for _ in range(BILLS_EACH):
            xero.add_bill(contact_id, "12.50")
    return len(xero.bills)


def _calls(xero, measure, at_most, detail=""):
    calls, xero.calls = xero.calls, []
    return Figure(measure, len(calls), " calls", at_most=at_most, detail=detail)


@contextmanager
def _connected():
    with tempfile.TemporaryDirectory() as folder, XeroStandIn() as xero:
        groups = {"GROUP_PAYABLES": "UPAT,UPIA", "GROUP_DIRECTORS": "UDANA,UDEV"}
        settings = parse_settings({"DATA_DIR": folder, "EMBEDDINGS": "off"} | groups | xero.settings())
        with Runtime(settings, xero.now) as run:
            xero.connect(run)
            yield xero, run
