from datetime import date

import pytest

from supplier_agent.domain.books.alarms import BooksWatched
from supplier_agent.domain.books.differences import Approved, Comparison
from supplier_agent.domain.books.spelling import is_same
from supplier_agent.domain.books.system import Vendor
from supplier_agent.domain.details.account import Account
from supplier_agent.text.company_names import name_key

GOOD, BAD = "GB29NWBK60161331926819", "GB82WEST12345698765432"
UK, BY_SORT_CODE = Account(iban=GOOD), Account(sort_code="601613", account_number="31926819")
US = Account(routing_number="021000021", account_number="0012345")
AU = Account(bic="CTBAAU2S", bank_code="062000", account_number="12345678")


@pytest.mark.parametrize(
    ("text", "account", "same"),
    [
        ("iban: gb29 nwbk 6016 1331 9268 19\u00a0", UK, True),
        ("60161331926819", UK, True),
        ("NatWest, sort code 60-16-13, a/c 31926819", UK, True),
        ("Account 31926819, sort code 60-16-13", UK, True),
        (GOOD, BY_SORT_CODE, True),
        (f"{GOOD} NWBKGB2L", Account(iban=GOOD, bic="NWBKGB2L"), True),
        ("021000021 / 0012345", US, True),
        ("062-000 12345678", AU, True),
        ("CTBAAU2SXXX 06200012345678", AU, True),
        ("ANZBAUMM 06200012345678", AU, False),
        ("31926819601613", UK, False),
        ("31926819", UK, False),
        ("021000021 12345", US, False),
        (f"{BAD} (was {GOOD})", UK, False),
        (f"{GOOD}1", UK, False),
    ],
)
def test_an_account_is_known_however_it_is_spelt(text, account, same):
    assert is_same(text, account) is same


def birch(**more):
    return Approved("s1", "Birch Print", frozenset([name_key("Birch Print")]), **{"vendor_id": "v1"} | more)


def found(supplier, *vendors, old_vendors=(), old_accounts=()):
    before = BooksWatched(books="b", day=date(2026, 1, 1), vendors=old_vendors, accounts=old_accounts)
    return [each.text for each in Comparison([supplier], before, lambda text: text).differences(vendors)]


@pytest.mark.parametrize(
    ("supplier", "held", "words"),
    [
        (birch(account=UK), (GOOD,), None),
        (birch(account=UK), (" ",), None),
        (birch(account=UK), (BAD,), "is not the approved one"),
        (birch(account=UK), (GOOD, BAD), "beside the approved one"),
        (birch(), (BAD,), "none is approved"),
        (birch(lost=True), (GOOD,), "cannot be checked"),
        (birch(account=Account(iban=BAD), outgoing=(UK,)), (GOOD,), None),
        (birch(account=UK, cooling=Account(iban=BAD)), (BAD,), "still cooling off"),
    ],
)
def test_each_account_in_the_books_is_compared(supplier, held, words):
    texts = found(supplier, Vendor("v1", "Renamed", accounts=held))
    assert [words in text for text in texts] == ([True] if words else [])


def test_an_account_from_before_the_connection_passes_only_until_one_is_approved():
    vendor, old = Vendor("v1", "Birch Print", accounts=(BAD,)), {"old_accounts": (f"v1:{BAD}",)}
    assert found(birch(), vendor, **old) == []
    assert found(birch(account=UK), vendor, **old) == ["The account in the books is not the approved one."]


def test_only_a_new_supplier_in_use_is_unapproved():
    others = [Vendor("v2", "Old"), Vendor("v3", "Buyer", is_supplier=False), Vendor("v4", "Shut", active=False)]
    assert found(birch(), *others, old_vendors=("v2",)) == []
    assert found(birch(), Vendor("v5", "Newcomer")) == ["It appeared in the books with no approval."]


def test_an_approved_name_covers_one_vendor_only():
    twin = Vendor("v2", "Birch Print Ltd", accounts=(BAD,))
    assert found(birch(vendor_id=""), Vendor("v2", "Birch Print Ltd")) == []
    assert found(birch(account=UK), Vendor("v1", "Birch Print"), twin) == [
        "A second supplier of this name appeared in the books. Only the first is approved.",
        "The account in the books is not the approved one.",
    ]
