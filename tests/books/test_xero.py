import json
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import httpx
import pytest

from supplier_agent.domain.books.system import Busy, Disconnected, NameTaken, NewVendor, NotSaved
from supplier_agent.domain.details.account import Account
from supplier_agent.text.errors import Unavailable
from supplier_bot.settings import parse_settings
from supplier_bot.wiring import Runtime
from tests.standins.loopback import Raw
from tests.standins.xero import API, TENANT
from tests.standins.xero_spec import SPEC

IBAN = "DE89370400440532013000"


@pytest.fixture
def books(xero, tmp_path):
    settings = {"DATA_DIR": str(tmp_path), "EMBEDDINGS": "off", "GROUP_DIRECTORS": "UDANA"} | xero.settings()
    with Runtime(parse_settings(settings)) as run:
        yield xero.connect(run)


def test_the_stand_in_refuses_what_breaks_the_description_and_what_the_description_lets_through(xero):
    signed = {"Authorization": f"Bearer {xero.grant()['access_token']}"}
    right = signed | {"Accept": "application/json", "xero-tenant-id": TENANT}

    def faults(contact=None, method="PUT", path="/Contacts", without=None, **headers):
        sent = {name: value for name, value in (right | headers).items() if name != without}
        client.request(method, path, headers=sent, json={"Contacts": [contact or {"Name": "Quill"}]})
        found, xero.faults = xero.faults, []
        return found

    with httpx.Client(base_url=xero.url + API) as client:
        assert faults() == []
        for field in ({"Nmae": "x"}, {"IsSupplier": True}, {"Website": "x"}):
            assert faults({"Name": "Quill"} | field) == ["$.Contacts[0]: additionalProperties"]
        assert faults({"Name": "x" * 256}) == ["$.Contacts[0].Name: maxLength"]
        assert faults({"Name": "x", "ContactStatus": "GONE"}) == ["$.Contacts[0].ContactStatus: enum"]
        assert faults({"ContactNumber": "1"}) == ["no Name"]
        assert faults(without="Authorization") == ["no Authorization"]
        assert faults(without="xero-tenant-id") == ["no xero-tenant-id"]
        assert faults(**{"Idempotency-Key": "k" * 129}) == ["Idempotency-Key is too long"]
        assert faults(method="GET", path="/Suppliers") == ["no operation GET /Suppliers"]
        assert faults(method="GET", path="/Contacts?page=x") == ["bad page"]
        assert faults(method="GET", path="/CreditNotes?Statuses=PAID") == ["unknown query Statuses"]


def test_xeros_own_example_replies_are_read(xero, books):
    examples = json.loads(SPEC.with_name("example-replies.json").read_text(encoding="utf-8"))
    contacts, invoices = (examples[f"GET /{table} 200"] | {"pagination": None} for table in ("Contacts", "Invoices"))
    xero.reply_next(Raw(200, contacts), Raw(200, {"Contacts": []}), Raw(200, invoices), Raw(200, {"Invoices": []}))
    assert [each.name for each in books.vendors()] == [row["Name"] for row in contacts["Contacts"]]
    assert [(str(bill.day), float(bill.amount)) for bill in books.bills()] == [
        (row["DateString"][:10], row["Total"]) for row in invoices["Invoices"]
    ]
    xero.reply_next(Raw(200, {"Contacts": [examples["PUT /Contacts 400"]["Elements"][0] | {"ContactNumber": "k"}]}))
    with pytest.raises(NameTaken):
        books.create("k", "Quill", "1")


def test_a_name_with_quotes_stays_text(xero, books):
    xero.add_contact("Other")
    for key, name in enumerate(('Q" OR Name!="', "Back\\", "O'Quill & Søn + 100%")):
        made = books.create(str(key), name, "1")
        assert books.find("none", name) == books.find(str(key), "none") == [made]


def test_a_batch_says_what_became_of_each_and_is_safe_to_repeat(xero, books):
    xero.add_contact("Taken", IsCustomer=True)
    wanted = [NewVendor("a", "Quill", Account(iban=IBAN)), NewVendor("b", "TAKEN"), NewVendor("c", "x" * 256)]
    xero.lose_reply()
    with pytest.raises(Unavailable):
        books.create_many(wanted, "1")
    made, taken, long = books.create_many(wanted, "1")
    assert (made.key, made.accounts, made.is_supplier) == ("a", (IBAN,), False)
    assert (type(taken), type(long), len(xero.contacts)) == (NameTaken, NotSaved, 2)


def test_an_account_that_was_not_kept_is_an_error_that_does_not_quote_it(xero, books):
    quill = xero.add_contact("Quill", ContactNumber="CRM-7")
    for trap in (xero.refuse_inside_200, lambda: xero.drop_silently("BankAccountDetails")):
        trap()
        with pytest.raises(NotSaved, match="Key it in") as error:
            books.set_account(quill, Account(iban=IBAN), "Quill")
        assert IBAN not in str(error.value)
    assert (books.vendor(quill).key, books.vendor("../Invoices"), books.vendor(TENANT)) == ("CRM-7", None, None)


def test_an_edit_between_pages_hides_no_bill(xero, books):
    xero.largest_page, quill = 2, xero.add_contact("Quill")
    entered = [xero.add_bill(quill, 10) for _ in range(5)]
    reading = books.bills()
    first = next(reading)
    xero.elapsed += timedelta(minutes=1)
    xero.edit_bill(first.id, Total=11)
    assert [first.id, *(bill.id for bill in reading)] == entered


def test_changed_bills_and_credit_notes_are_read_and_sales_are_not(xero, books):
    quill = xero.add_contact("Quill")
    xero.add_bill(quill, 1)
    xero.elapsed += timedelta(minutes=10)
    xero.add_bill(quill, 2, Type="ACCREC")
    xero.add_bill(quill, "120.10", "2026-03-01", SubTotal=100.1)
    del xero.bills[xero.add_bill(quill, 3, Status="DRAFT")]["Date"]
    xero.add_credit_note(quill, 4)
    bill, draft, credit = books.bills(datetime.now(UTC) + timedelta(minutes=5))
    assert (bill.day, bill.amount, bill.net) == (date(2026, 3, 1), Decimal("120.1"), Decimal("100.1"))
    assert (draft.counts, credit.counts, credit.amount) == (False, True, -4)


@pytest.mark.parametrize("body", ["<Response/>", {"Contacts": [{"ContactID": IBAN, "Name": "x"}]}, {"Contacts": [1]}])
def test_a_strange_reply_is_an_outage_and_is_not_quoted(xero, books, body):
    xero.reply_next(Raw(200, body))
    with pytest.raises(Unavailable, match="not what its description promises"):
        list(books.vendors())


def test_pauses_are_kept_and_each_rotated_token_is_stored(xero, books):
    xero.throttle(0)
    assert books.company() == "Example Trading Ltd"
    xero.throttle(3600)
    with pytest.raises(Busy) as busy:
        books.company()
    assert busy.value.seconds == 3600
    for _ in range(3):
        xero.elapsed += timedelta(hours=1)
        books.company()
    assert xero.refreshes == 3
    xero.elapsed += timedelta(days=61)
    with pytest.raises(Disconnected, match="books connect"):
        books.company()
