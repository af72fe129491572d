"""Each of Xero's traps, through the real sync."""

import logging
import traceback
from datetime import timedelta
from types import SimpleNamespace

import httpx
import pytest

from supplier_agent.domain.approval.actions import Approve
from supplier_agent.domain.approval.people import Caller
from supplier_agent.domain.books.system import Busy, Disconnected
from supplier_agent.text.errors import Unavailable
from supplier_bot.settings import parse_settings
from supplier_bot.wiring import Runtime
from tests.harness import a_request
from tests.payment_files import IBAN, add_account
from tests.standins.loopback import Raw

QUILL, FERN, MOSS = 'Quill "Inks" Ltd', "Fernhollow Freight", "Mossgate Tiles"
OTHER_IBAN = "GB33BUKB20201555555555"
GROUPS = {"GROUP_DIRECTORS": "UDANA", "GROUP_PAYABLES": "UPAT,UPIA", "GROUP_ADMINS": "UADA"}


@pytest.fixture
def run(xero, tmp_path, caplog):
    """Afterwards, no account and no token may be in the log or lie readable in the store."""
    caplog.set_level(logging.DEBUG)
    settings = parse_settings({"DATA_DIR": str(tmp_path), "EMBEDDINGS": "off"} | GROUPS | xero.settings())
    with Runtime(settings, xero.now) as run:
        xero.connect(run)
        run.books_sync.preview(None)
        yield run
    kept = [path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()]
    kept += [caplog.handler.format(record).encode() for record in caplog.get_records("call")]
    for secret in (IBAN, OTHER_IBAN, "xero-access", "xero-refresh"):
        assert not any(secret.encode() in each for each in kept)


def approve(run, *names):
    for name in names:
        request = a_request(supplier_name=name, annual_spend_usd=900, handles_customer_data=False)
        request_id = run.service.submit(request, Caller("URITA", "terminal")).case.id
        run.workflow.drive(request_id)
        run.service.execute(request_id, Approve(None), Caller("UDANA", "terminal"))
        run.workflow.drive(request_id)
        with run.database.write() as connection:
            add_account(run, connection, name, IBAN)


def sync(run):
    return sorted((change.supplier.name, change.action) for change in run.books_sync.run().changes)


def held(xero):
    return sorted((contact["Name"], contact.get("BankAccountDetails")) for contact in xero.contacts.values())


def doubts(run):
    return {each.name: each.link.doubt.why for each in run.books_sync.suppliers.everyone() if each.link.doubt}


def alarms(run):
    return [alarm.difference.kind for alarm in run.alarms.board().open]


def test_a_lost_reply_makes_no_duplicate_though_the_contact_is_not_yet_a_supplier(xero, run):
    approve(run, QUILL)
    xero.lose_reply()
    assert sync(run) == [(QUILL, "account"), (QUILL, "create")]
    assert sync(run) == []
    assert (held(xero), xero.named(QUILL)[0]["IsSupplier"], alarms(run)) == ([(QUILL, IBAN)], False, [])


def test_a_batch_whose_reply_is_lost_in_an_outage_is_found_again(xero, run):
    approve(run, FERN, MOSS)
    xero.lose_reply()
    xero.reply_next(None, None, Raw(503, {"Detail": IBAN}))
    with pytest.raises(Unavailable) as outage:
        sync(run)
    assert IBAN not in "".join(traceback.format_exception(outage.value))
    sync(run)
    assert (held(xero), doubts(run), alarms(run)) == ([(FERN, IBAN), (MOSS, IBAN)], {}, [])
    assert xero.calls.count("PUT /Contacts") == 1


def test_a_failure_inside_a_200_goes_to_payables_and_is_never_reported_as_written(xero, run):
    approve(run, FERN, MOSS)
    xero.refuse_inside_200()
    assert sync(run) == [(FERN, "doubt"), (MOSS, "doubt")]
    assert (held(xero), doubts(run)) == ([], {FERN: "refused", MOSS: "refused"})
    run.linking.create(FERN, Caller("UPAT", "terminal"))
    xero.drop_silently("BankAccountDetails")
    assert {(FERN, "create"), (FERN, "account_by_hand")} <= set(sync(run))
    assert held(xero) == [(FERN, None)]


def test_a_customer_or_an_archived_contact_of_the_name_is_put_to_payables(xero, run):
    xero.add_bill(xero.add_contact(FERN), 5, Type="ACCREC")
    xero.add_contact(MOSS, IsSupplier=True, ContactStatus="ARCHIVED")
    approve(run, FERN, MOSS)
    sync(run)
    assert doubts(run) == {FERN: "not_supplier", MOSS: "inactive"}
    run.linking.create(FERN, Caller("UPAT", "terminal"), f"{FERN} (haulage)")
    xero.add_contact(f"{FERN} (haulage)", IsCustomer=True)  # Someone is quicker than the sync.
    sync(run)
    assert held(xero) == [(FERN, None), (f"{FERN} (haulage)", None), (MOSS, None)]
    assert doubts(run)[FERN] == "name_taken"


def test_a_linked_contact_keeps_another_integrations_number_and_is_followed_through_a_merge(xero, run):
    first = xero.add_contact(FERN, ContactNumber="CRM-7")
    xero.add_bill(first, 500)
    approve(run, FERN)
    assert sync(run) == [(FERN, "account"), (FERN, "link")]
    assert xero.contacts[first]["ContactNumber"] == "CRM-7"
    kept = xero.add_contact(f"{FERN} Services", BankAccountDetails=OTHER_IBAN)
    xero.merge(first, into=kept)
    xero.add_bill(kept, 600)
    sync(run)
    [fern] = run.books_sync.suppliers.everyone()
    assert (fern.link.vendor_id, xero.contacts[kept]["BankAccountDetails"]) == (kept, OTHER_IBAN)
    assert alarms(run) == ["wrong_account", "over_approved"]


def test_an_edited_account_on_a_late_page_raises_one_alarm_though_no_date_moved(xero, run):
    xero.largest_page = 2
    for number in range(4):
        xero.add_contact(f"Customer {number}", IsCustomer=True)
    approve(run, FERN)
    sync(run)
    xero.edit_contact(xero.named(FERN)[0]["ContactID"], BankAccountDetails=OTHER_IBAN)
    for _ in range(2):
        xero.elapsed += timedelta(days=1)
        run.books_sync.catch_up()
        assert alarms(run) == ["wrong_account"]
    assert (xero.named(FERN)[0]["BankAccountDetails"], xero.refreshes) == (OTHER_IBAN, 2)


def test_a_pause_in_mid_write_is_kept_and_the_sync_goes_on(xero, run):
    approve(run, FERN, MOSS)
    xero.reply_next(None)
    xero.throttle(3600)
    with pytest.raises(Busy):
        sync(run)
    xero.reply_next(None, None)
    xero.throttle(42)
    pauses = []
    run.books_sync.run(pause=pauses.append)
    assert (pauses, held(xero), doubts(run)) == ([42], [(FERN, IBAN), (MOSS, IBAN)], {})


def test_a_suspension_is_handed_to_payables_and_archives_nothing(xero, run):
    approve(run, FERN)
    sync(run)
    run.service.suppliers.suspend(FERN, "Under review.", Caller("UADA", "terminal"))
    assert (sync(run), xero.named(FERN)[0]["ContactStatus"]) == ([(FERN, "suspend_by_hand")], "ACTIVE")
    xero.organisations.clear()
    with pytest.raises(Disconnected, match="books connect"):
        sync(run)


@pytest.mark.parametrize("custom", [(), ("--custom",)])
def test_a_connection_from_the_terminal_has_the_scopes_that_a_sync_needs(xero, cli, monkeypatch, capsys, custom):
    def browser():
        address = next(word for word in capsys.readouterr().err.split() if word.startswith(xero.url))
        return httpx.get(address).headers["Location"] + "\n"

    monkeypatch.setattr("sys.stdin", SimpleNamespace(readline=browser, isatty=lambda: False))
    quill = xero.add_contact(QUILL)
    xero.add_bill(quill, 50)
    xero.add_credit_note(quill, 5)
    assert "Example Trading Ltd" in cli("books", "connect", *custom, **xero.settings()).out
    assert cli("books", "sync", "--dry-run", **xero.settings()).code == 0
    report = cli("books", "sync", "--json", **xero.settings()).json
    assert (report["imported"], report["bills"]) == (1, 2)
