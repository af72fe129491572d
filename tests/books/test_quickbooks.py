from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import pytest

from supplier_agent.domain.books.spelling import is_same
from supplier_agent.domain.books.system import Bill, Busy, ChangesLost, NameTaken, NotSaved
from supplier_agent.domain.details.account import Account
from supplier_agent.text.errors import SetupError, Unavailable
from tests.books.connecting import books_settings, connect
from tests.harness import Office
from tests.standins.loopback import Raw
from tests.standins.quickbooks import BANK, REALM, QuickBooksStandIn, fault

ACCOUNT = Account(account_number="012345678", bank_code="062000", bic="CTBAAU2S")
LONG_NAME = "Wombat Freight and Cold Storage Holdings Pty Ltd"


@pytest.fixture(scope="module")
def connected(tmp_path_factory):
    with QuickBooksStandIn() as intuit:
        office = Office(tmp_path_factory.mktemp("quickbooks"), **books_settings("quickbooks", intuit.url))
        with office.open() as run:
            yield intuit, connect(run, REALM, "access-0", "refresh-0")
        office.close()


@pytest.fixture
def intuit(connected):
    connected[0].__init__("AU")
    return connected[0]


@pytest.fixture
def books(connected, intuit):
    return connected[1]


def ago(**span):
    return datetime.now(UTC) - timedelta(**span)


@pytest.mark.parametrize(
    "name",
    ["O'Hara & Sons", "Re:Source Ltd", "Back\\slash\\", "L’Étoile – “Nord”", "x' and Id = '1", "50% (deleted) Co"],
)
def test_a_name_comes_back_as_it_was_given_and_is_found_even_when_inactive(intuit, books, name):
    intuit.add_vendor("Someone Else")
    made = books.create("key", name, "attempt")
    assert made.name == name
    assert books.find("key", name.upper()) == [made]
    books.set_active(made.id, False)
    assert intuit.names()[1].endswith(" (deleted)")
    assert [(found.name, found.active) for found in books.find("key", name)] == [(name, False)]
    books.set_active(made.id, True)
    assert books.vendor(made.id) == made


def test_a_repeat_after_a_lost_reply_gets_the_first_answer(intuit, books):
    intuit.lose_reply("POST vendor")
    with pytest.raises(Unavailable):
        books.create("key", "Acme", "attempt")
    assert books.create("key", "Acme", "attempt").id == "1"
    assert intuit.names() == ["Acme"]


def test_a_name_that_was_freed_is_not_refused_by_a_replayed_reply(intuit, books):
    intuit.customers_and_employees.add("ACME")
    with pytest.raises(NameTaken):
        books.create("key", "Acme", "attempt")
    intuit.customers_and_employees.clear()
    assert books.create("key", "Acme", "attempt").name == "Acme"


@pytest.mark.parametrize(
    ("reply", "error"),
    [
        (fault("6000", "012345678", 200), NotSaved),
        (Raw(200, {"Fault": {"Error": [{"code": "012345678"}]}}), NotSaved),
        (fault("10000", "012345678", 200), Unavailable),
        (fault("6190", "012345678"), SetupError),
        (fault("003001", "012345678", 429), Busy),
        (Raw(200, "<html>012345678</html>"), Unavailable),
        (Raw(200, {"Vendor": {"Id": "012345678"}}), Unavailable),
    ],
)
def test_a_failure_is_noticed_whatever_its_status_and_is_never_quoted(intuit, books, reply, error):
    intuit.refuse("POST vendor", reply)
    with pytest.raises(error) as caught:
        books.set_account(intuit.add_vendor("Acme"), ACCOUNT, "Acme")
    assert "12345678" not in str(caught.value)


def test_an_account_is_written_past_a_stale_version_and_clears_nothing(intuit, books):
    vendor = intuit.add_vendor(LONG_NAME, TaxIdentifier="51824753556")
    intuit.before("POST vendor", lambda: intuit.edit(vendor, PrintOnCheckName="Wombat"))
    books.set_account(vendor, ACCOUNT, LONG_NAME)
    assert books.vendor(vendor).accounts == ("062-000 012345678",)
    assert is_same("062-000 012345678", ACCOUNT)
    assert (intuit.row(vendor)["TaxIdentifier"], intuit.row(vendor)["PrintOnCheckName"]) == ("51824753556", "Wombat")
    assert books.vendor(vendor).tax_id == ""


def test_an_account_that_someone_keys_in_meanwhile_is_not_overwritten(intuit, books):
    vendor = intuit.add_vendor("Acme")
    theirs = {BANK: {"BankBranchIdentifier": "033-000", "BankAccountNumber": "999999"}}
    intuit.before("POST vendor", lambda: intuit.edit(vendor, **theirs))
    with pytest.raises(Unavailable, match="Someone is editing"):
        books.set_account(vendor, ACCOUNT, "Acme")
    assert books.vendor(vendor).accounts == ("033-000 999999",)


def test_only_an_australian_company_holds_accounts_and_only_australian_ones(intuit, books):
    vendor = intuit.add_vendor("Acme")
    assert books.abilities().holds_accounts
    with pytest.raises(NotSaved, match="only an Australian account"):
        books.set_account(vendor, Account(iban="DE89370400440532013000"), "Acme")
    intuit.country, intuit.drops_bank_details = "US", True
    assert not books.abilities().holds_accounts
    with pytest.raises(NotSaved, match="did not keep the account"):
        books.set_account(vendor, ACCOUNT, "Acme")


def test_bills_credits_voids_and_deletions_are_read(intuit, books):
    intuit.add_bill("7", 110.10, DocNumber="A-1", TxnTaxDetail={"TotalTax": 10.01})
    intuit.add_bill("7", 20, kind="VendorCredit", CurrencyRef={})
    intuit.void(intuit.add_bill("7", 30))
    intuit.delete(intuit.add_bill("7", 40))
    changed = {bill.id: bill for bill in books.bills(ago(days=1))}
    day = date(2026, 11, 2)
    assert changed["Bill/1"] == Bill("Bill/1", "7", "A-1", day, Decimal("110.10"), "AUD", net=Decimal("100.09"))
    assert changed["VendorCredit/2"] == Bill("VendorCredit/2", "7", "", day, Decimal(-20), "AUD")
    assert (changed["Bill/3"].counts, changed["Bill/4"].counts) == (False, False)
    assert [bill.id for bill in books.bills()] == ["Bill/1", "Bill/3", "VendorCredit/2"]


def test_a_list_of_changes_that_may_be_incomplete_is_not_used(intuit, books):
    with pytest.raises(ChangesLost):
        next(books.bills(ago(days=31)))
    for _ in range(2000):
        intuit.add_bill("7", 1)
    with pytest.raises(ChangesLost):
        next(books.bills(ago(days=1)))
    assert [bill.id for bill in books.bills()] == [f"Bill/{number}" for number in range(1, 2001)]


def test_a_deletion_between_two_pages_cannot_hide_another_bill(intuit, books):
    for _ in range(1001):
        intuit.add_bill("7", 1)
    intuit.before("startposition 1000", lambda: intuit.delete("5"))
    with pytest.raises(Unavailable, match="changed while it was being read"):
        list(books.bills())


def test_vendors_are_read_with_the_inactive_and_since_a_time(intuit, books):
    intuit.add_vendor("Old", MetaData={"LastUpdatedTime": ago(days=9).isoformat()})
    intuit.deactivate(intuit.add_vendor("Gone"))
    assert [vendor.name for vendor in books.vendors()] == ["Old", "Gone"]
    assert [vendor.name for vendor in books.vendors(ago(days=1))] == ["Gone"]
    assert books.vendor("99") is None
    assert books.vendor("../query") is None
