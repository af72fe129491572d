import pytest

from supplier_agent.domain.books.events import VendorBegun, VendorDoubted
from supplier_agent.domain.books.links import Link
from supplier_agent.domain.books.plan import Pairing, Payable, Supplier, upkeep
from supplier_agent.domain.books.system import Abilities, Vendor
from supplier_agent.domain.details.account import Account

OLD, NEW, THIEFS = "GB29NWBK60161331926819", "GB82WEST12345698765432", "DE89370400440532013000"
PAYABLE = Payable("new", Account(iban=NEW), "Birch", "PAY-1", (Account(iban=OLD),))


def supplier(name="Birch Print Ltd", key="a1", link=None, **more):
    return Supplier(key, name, link or Link(), **{"request_id": "SUP-1"} | more)


def linked(vendor_id="1", **more):
    return Link(vendor_id, company="Books", **more)


def paired(suppliers, *vendors):
    changes = Pairing(suppliers, vendors, "Books").changes()
    return [(c.why if c.action == "doubt" else c.action, *(vendor.id for vendor in c.vendors)) for c in changes]


@pytest.mark.parametrize(
    ("vendors", "expected"),
    [
        ([Vendor("1", "Alder Freight")], ("create",)),
        ([Vendor("1", "BIRCH  PRINT, Limited.")], ("link", "1")),
        ([Vendor("1", "Renamed there", key="SB-a1", is_supplier=False)], ("link", "1")),
        ([Vendor("1", "Birch Print Ltd", tax_id="XXXXX6789")], ("link", "1")),
        ([Vendor("1", "Birch Print", tax_id="123 456 789")], ("link", "1")),
        ([Vendor("1", "Birch Print Ltd", active=False), Vendor("2", "Birch Print Ltd")], ("link", "2")),
        ([Vendor("1", "Birch Print Ltd", tax_id="GB987654321")], ("like_name", "1")),
        ([Vendor("1", "Other Name", tax_id="GB123456789")], ("like_name", "1")),
        ([Vendor("1", "Birch Print GmbH")], ("like_name", "1")),
        ([Vendor("1", "Birch Prnt Ltd")], ("like_name", "1")),
        ([Vendor("1", "Birch Print Services")], ("like_name", "1")),
        ([Vendor("1", "Birch Print Ltd"), Vendor("2", "Birch Print")], ("several", "1", "2")),
        ([Vendor("1", "Birch Print Ltd", is_supplier=False)], ("not_supplier", "1")),
        ([Vendor("1", "Birch Print Ltd", active=False)], ("inactive", "1")),
    ],
)
def test_only_a_certain_match_is_linked(vendors, expected):
    assert paired([supplier(tax_id="GB123456789")], *vendors) == [expected]


def test_no_vendor_goes_to_two_suppliers():
    twins = [supplier(), supplier(key="b2")]
    assert paired(twins) == [("create",), ("taken",)]
    assert paired(twins, Vendor("1", "Birch Print Ltd")) == [("like_name", "1")] * 2
    assert paired([supplier(link=linked()), twins[1]], Vendor("1", "Birch Print Ltd")) == [("taken", "1")]


def test_a_renewal_under_a_new_name_is_put_to_payables():
    renamed = supplier("Quill Works", "b2", formerly=("a1",))
    assert paired([supplier(link=linked()), renamed], Vendor("1", "Birch Print Ltd")) == [("renamed", "1")]


def test_a_merge_is_followed_and_a_lost_vendor_is_never_made_again():
    own = [supplier(link=linked())]
    assert paired(own, Vendor("1", "Birch", merged_into="2"), Vendor("2", "Birch Printing")) == [("link", "2")]
    stranger = Vendor("1", "Birch", key="SB-a1", merged_into="2"), Vendor("2", "Alder")
    assert paired(own, *stranger) == [("unlink",), ("gone",)]
    assert paired([supplier(link=Link(doubt=VendorDoubted(name="Birch", why="gone")))], *stranger) == [("gone",)]
    assert paired(own) == [("unlink",), ("gone",)]
    assert paired([supplier(link=Link(doubt=VendorDoubted(name="Birch", why="gone")))]) == [("gone",)]


def test_a_create_that_may_have_landed_is_found_by_name_where_there_is_no_key():
    begun = supplier(link=Link(begun=VendorBegun(name="Birch (Leeds)", attempt="x"), wanted="Birch (Leeds)"))
    assert paired([begun], Vendor("1", "Birch Print Ltd"), Vendor("2", "Birch (Leeds)")) == [("link", "2")]


@pytest.mark.parametrize("why_not", [{"request_id": ""}, {"stands": False}, {"suspended": True}])
def test_an_imported_ended_or_suspended_supplier_is_not_created(why_not):
    assert paired([supplier(**why_not)]) == []


@pytest.mark.parametrize(
    ("held", "written", "expected"),
    [
        ((), "", ["account"]),
        ((OLD,), "old", ["account"]),
        (("12-34-56 98765432",), "", ["account_found"]),
        ((NEW,), "new", []),
        ((THIEFS,), "old", ["account_withheld"]),
        ((OLD, THIEFS), "old", ["account_withheld"]),
        ((OLD,), "new", ["account_withheld"]),
    ],
)
def test_an_account_replaces_only_nothing_or_the_one_approved_before(held, written, expected):
    own = supplier(link=linked(written=written), payable=PAYABLE)
    changes = upkeep(own, Vendor("1", "Birch", accounts=held), Abilities(True, True))
    assert [change.action for change in changes] == expected


@pytest.mark.parametrize(
    ("suspended", "link", "active", "can_suspend", "expected"),
    [
        (True, {}, True, True, "suspend"),
        (True, {}, True, False, "suspend_by_hand"),
        (True, {}, False, True, "suspend_found"),
        (False, {"suspended": True}, False, True, "reinstate"),
        (False, {"suspended": True, "by_hand": True}, False, True, "reinstate_by_hand"),
    ],
)
def test_the_bot_reactivates_only_what_it_deactivated(suspended, link, active, can_suspend, expected):
    own = supplier(link=linked(**link), suspended=suspended)
    [change] = upkeep(own, Vendor("1", "Birch", active=active), Abilities(True, can_suspend))
    assert change.action == expected
