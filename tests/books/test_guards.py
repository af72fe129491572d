"""What neither one member of payables nor a sync may do unseen."""

from datetime import timedelta

import pytest

from supplier_agent.text.errors import Denied, Unavailable
from tests.books.test_sync import THIEFS, did, held
from tests.payables.desk import FIRST, NAME, OTHER, Desk, who
from tests.standins.loopback import Raw


@pytest.fixture
def desk(tmp_path, xero):
    desk = Desk(tmp_path, **{name.lower(): value for name, value in xero.settings().items()})
    with desk.run:
        xero.connect(desk.run)
        desk.sync = desk.run.books_sync
        desk.give_phone(desk.approve_supplier())
        desk.record()
        desk.sync.preview(None)
        yield desk


def kinds(desk):
    return [alarm.difference.kind for alarm in desk.run.alarms.board().open if not alarm.gone_at]


def test_it_takes_two_to_send_an_account_to_another_vendor(desk, xero):
    linking = desk.run.linking
    with pytest.raises(Denied, match="is unlike"):
        linking.create(NAME, who("UPAM"), "Northgate Power")
    did(desk)
    xero.add_contact("Northgate Power", IsSupplier=True)
    for _ in range(2):
        with pytest.raises(Denied, match="another member of payables"):
            linking.link(NAME, "Northgate Power", who("UPAM"))
    assert (did(desk), held(xero)["Northgate Power"], kinds(desk)) == ([], None, ["unapproved_supplier"])
    linking.link(NAME, "Northgate Power", who("UPAT"))
    assert (did(desk), held(xero)["Northgate Power"]) == (["account"], FIRST["iban"])


def test_an_old_account_that_was_put_back_is_an_alarm_and_is_not_overwritten(desk, xero):
    desk.record(OTHER)
    desk.ahead = timedelta(hours=49)
    did(desk)
    desk.record(OTHER | {"iban": "GB33BUKB20201555555555"})
    desk.ahead = timedelta(hours=98)
    xero.edit_contact(*xero.contacts, BankAccountDetails=FIRST["iban"])
    assert (did(desk), held(xero), kinds(desk)) == (["account_withheld"], {NAME: FIRST["iban"]}, ["wrong_account"])


def test_a_write_that_fails_hides_no_changed_account(desk, xero):
    did(desk)
    xero.edit_contact(*xero.contacts, BankAccountDetails=THIEFS)
    desk.approve_supplier("Alder Freight")
    xero.reply_next(None, Raw(500, ""))
    with pytest.raises(Unavailable):
        did(desk)
    assert kinds(desk) == ["wrong_account"]


def test_a_batch_reports_the_accounts_that_the_dry_run_promised(desk):
    desk.approve_supplier("Alder Freight")
    promised = sorted(change.action for change in desk.sync.preview(None).changes)
    assert sorted(did(desk)) == promised == ["account", "create", "create"]
