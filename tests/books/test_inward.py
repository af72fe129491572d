"""Suppliers and bills that come in from the books."""

from datetime import UTC, datetime, timedelta

import pytest

from supplier_agent.domain.approval.actions import Approve
from supplier_agent.domain.approval.people import OPERATOR, Caller
from supplier_agent.domain.books.events import BooksConnected
from supplier_agent.files.tables.table import TableFile
from supplier_agent.payables.books.company import note_connection
from supplier_agent.register.imports.books.bills import take_bills
from supplier_agent.register.imports.books.held import STREAM
from supplier_agent.service.imports import Sent
from supplier_agent.text.errors import InputError, Unavailable
from supplier_bot.settings import parse_settings
from supplier_bot.slack.views import replies
from supplier_bot.wiring import Runtime
from supplier_bot.wording.brief import brief
from tests.harness import a_request, copy_pack, in_days
from tests.web.visitor import Visitor

ADA, DANA, RITA, PAT, OLLY = (Caller(f"{n}@example.com", "terminal") for n in ("ada", "dana", "rita", "pat", "olly"))
NORTHSTAR = a_request()["supplier_name"]


@pytest.fixture
def env(tmp_path, xero):
    groups = {"GROUP_DIRECTORS": DANA.id, "GROUP_ADMINS": ADA.id, "GROUP_PAYABLES": PAT.id}
    places = {"DATA_DIR": str(tmp_path / "data"), "POLICY_DIR": str(copy_pack(tmp_path / "pack"))}
    return groups | places | xero.settings() | {"EMBEDDINGS": "off"}


@pytest.fixture
def run(env, xero):
    with Runtime(parse_settings(env)) as run:
        xero.connect(run)
        yield run


def take(run, links=()):
    vendors = list(run.books.vendors())
    links = run.inward.take_vendors(run.books, vendors, dict(links)) | dict(links)
    return run.inward.take_bills(run.books, vendors, links)


def ask(run, request_id, approved=True, **answers):
    run.service.submit(a_request(request_id=request_id, **answers), RITA)
    run.finish(request_id)
    if approved:
        run.service.execute(request_id, Approve(None, ""), DANA)
        run.finish(request_id)
        assert run.cases.get(request_id).record
    return run.cases.get(request_id)


def upload(run, *rows):
    text = "\n".join(["Date,Supplier,Amount,Currency,Invoice number", *rows])
    return run.imports.spend(Sent(TableFile(text.encode(), "paid.csv")), None).report


def names(run):
    return [each.name for each in run.register.browse("", 50)[0]]


def paid(run, name=NORTHSTAR, caller=ADA):
    return "".join(run.service.suppliers.paid(run.service.suppliers.find(name, caller), caller).values())


def events(run):
    with run.database.read() as connection:
        return len(run.cases.ledger.whole(connection, STREAM))


def test_suppliers_fill_the_register_once_and_their_accounts_wait(run, xero):
    ask(run, "R-1")
    ask(run, "R-2", supplier_name="Hush Advisers", confidential=True)
    run.imports.suppliers(Sent(TableFile(b"Name,Annual spend\nLarkspur Ltd,900", "old.csv")), None)
    alder = xero.add_contact("Alder Print", IsSupplier=True, BankAccountDetails="GB29 NWBK 6016 1331 9268 19")
    larkspur = xero.add_contact("LARKSPUR LIMITED", IsSupplier=True, BankAccountDetails="ask Sam")
    doubted = xero.add_contact("Northstar A.", IsSupplier=True)
    for name in (NORTHSTAR.upper(), "Hush Advisers"):
        xero.add_contact(name, IsSupplier=True)
    xero.add_contact("Gone Couriers", IsSupplier=True, ContactStatus="ARCHIVED")
    xero.add_contact("A Customer", IsCustomer=True)
    assert run.inward.at_connection() is None

    links = run.inward.take_vendors(run.books, list(run.books.vendors()), [doubted])
    assert names(run) == ["Alder Print", "Larkspur Ltd", NORTHSTAR]
    assert links == {alder: run.register.one("Alder Print").id, larkspur: run.register.one("Larkspur").id}
    (batch,) = run.imports.details.waiting(PAT)
    assert not run.service.showing.show("Alder Print", PAT).payable
    assert run.imports.details.accept(batch, PAT).accounts == 1
    assert run.service.showing.show("Alder Print", PAT).account_last4 == "6819"

    late = xero.add_contact("Latecomer", IsSupplier=True)
    take(run)
    assert "Latecomer" not in names(run)
    assert late not in run.inward.at_connection()
    run.imports.take_back(run.imports.standing(ADA)[0], "", ADA)
    take(run)
    assert names(run) == ["Larkspur Ltd", NORTHSTAR]

    with run.database.write() as connection:
        note_connection(
            run.cases, connection, BooksConnected(system="Xero", company_id="2", company="B"), True, OPERATOR
        )
    assert run.inward.at_connection() is None
    take(run)
    assert "Latecomer" in names(run)


def test_the_latest_state_of_each_bill_counts_once_also_beside_a_file(run, env, xero):
    case = ask(run, "R-1")
    vendor = xero.add_contact("NS Trading", IsSupplier=True)
    links = {vendor: case.context.supplier_id}
    first = xero.add_bill(vendor, 1200, SubTotal=1000, InvoiceNumber="INV-1")
    second = xero.add_bill(vendor, 500, InvoiceNumber="INV-2")
    xero.add_bill(vendor, 70)
    xero.add_bill(vendor, 9, Status="DRAFT")
    xero.add_credit_note(vendor, 100)
    assert take(run, links) == 4
    assert paid(run).startswith("Paid USD 1,470 since ")
    assert paid(run).endswith(", against USD 75,000 approved.")
    before = events(run)
    assert (take(run, links), events(run)) == (0, before)

    day = in_days(20)
    rows = [f"{day},NS Trading,1200,USD,inv 1", f"{day},{NORTHSTAR},500,USD,INV-2", f"{day},NS Trading,70,USD,"]
    report = upload(run, *rows, f"{day},NS Trading,5,USD,")
    assert (report.seen_before, report.findings.unapproved) == (3, [])
    assert paid(run).startswith("Paid USD 1,475 ")
    xero.edit_bill(first, Total=2000)
    xero.edit_bill(second, Status="VOIDED")
    assert take(run, links) == 2
    with Runtime(parse_settings(env)) as other:
        assert paid(other) == paid(run)
    assert paid(run).startswith("Paid USD 1,975 ")

    bills, _ = run.imports.standing(ADA)
    assert "Bills in Xero" in (page := Visitor(run, ADA.id).open("/month")).words
    assert page.follow("Spend check of Bills in Xero").status == 200
    with pytest.raises(InputError, match="follow the books"):
        run.imports.take_back(bills, "", ADA)


def test_the_cursor_overlaps_and_stays_when_a_read_fails(run, xero):
    vendor = xero.add_contact("Alder Print", IsSupplier=True)
    take(run)
    xero.now = lambda: datetime.now(UTC) - timedelta(minutes=10)
    xero.add_bill(vendor, 40)
    vendors = list(run.books.vendors())
    xero.throttle(600)
    with pytest.raises(Unavailable):
        take_bills(run.cases, run.books, vendors, {}, datetime.now(UTC) + timedelta(days=1))
    assert take(run) == 1


def test_findings_keep_their_keys_as_bills_arrive(run, xero):
    ask(run, "R-1")
    vendor = xero.add_contact(NORTHSTAR, IsSupplier=True)
    xero.add_bill(vendor, 99_000, in_days(-30))
    xero.add_bill(vendor, 75_000)
    take(run)
    assert run.inward.findings() == []

    run.service.suppliers.suspend(NORTHSTAR, "A dispute.", ADA)
    stranger, keys = xero.add_contact("Stranger", IsSupplier=True), []
    for _ in range(2):
        for who, day in ((vendor, 0), (vendor, 900), (stranger, 0)):
            xero.add_bill(who, 10, in_days(day))
        take(run)
        found = {each.kind: each for each in run.inward.findings()}
        keys.append({each.key for each in found.values()})
    assert keys[0] == keys[1]
    assert found.keys() == {"over_approved", "outside_approval", "while_suspended", "unapproved"}
    assert "billed USD 75,020 " in found["over_approved"].text


def test_paid_against_approved_shows_only_to_those_who_may_read_every_amount(run, xero):
    ask(run, "R-1")
    assert paid(run) == ""
    xero.add_bill(xero.add_contact(NORTHSTAR, IsSupplier=True), 1234)
    take(run)
    line, found = paid(run), run.service.suppliers.find(NORTHSTAR, RITA)
    assert (paid(run, caller=RITA), paid(run, caller=OLLY)) == (line, "")
    assert line in str(replies.suppliers(found, "", run.service.suppliers.paid(found, RITA)).blocks)
    assert line in Visitor(run, RITA.id).open("/suppliers").words
    assert line in Visitor(run, PAT.id).open(f"/payables/suppliers/{NORTHSTAR}").words
    assert line in brief(ask(run, "R-2", approved=False, supersedes="R-1")).terms

    run.service.submit(a_request(request_id="R-3", confidential=True), OLLY)
    run.finish("R-3")
    assert (paid(run, caller=RITA), paid(run, caller=PAT), paid(run)) == ("", "", line)
    assert "Paid" not in brief(ask(run, "R-4", approved=False)).terms
