"""QuickBooks' traps, met through the whole sync."""

import io
import re
import shutil
import sys
from datetime import timedelta

import httpx
import pytest

from supplier_agent.domain.books.system import Busy, Disconnected
from supplier_agent.payables.books.links import Links
from supplier_agent.register.imports.books.held import held
from supplier_agent.text.errors import Denied, Unavailable
from tests.books.connecting import books_settings, connect
from tests.payables.desk import Desk, who
from tests.standins.quickbooks import BANK, REALM, QuickBooksStandIn, fault

NAME = "Pellucid Print"
AUSTRALIAN = {"account_holder": NAME, "country": "AU", "bic": "CTBAAU2S", "bank_code": "062-000"}
AUSTRALIAN |= {"account_number": "012345678", "account_number_again": "012345678"}
KEY_IN = f"Key the account of {NAME} into QuickBooks"


class Company(Desk):
    """Its sync is switched on. It has approved one supplier and its account."""

    def sync(self, **options):
        return self.run.books_sync.run(**options)

    def actions(self, **options):
        return [change.action for change in self.sync(**options).changes]

    def link(self):
        with self.run.database.read() as connection:
            [link] = Links(self.run.cases).with_doubts(connection).values()
        return link

    def tasks(self):
        [supplier] = self.run.books_sync.suppliers.everyone()
        return [(task.what, task.groups) for task in self.run.cases.get(supplier.request_id).tasks]

    def billed(self):
        with self.run.database.read() as connection:
            return sum(payment.amount for payment in held(self.run.cases, connection).payments)

    def alarms(self):
        return [alarm.difference.kind for alarm in self.run.alarms.board().open]


@pytest.fixture(scope="module")
def approved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("approved")
    desk = Desk(folder)
    with desk.run:
        desk.give_phone(desk.approve_supplier())
        desk.record(AUSTRALIAN)
    return folder / "data"


@pytest.fixture
def intuit():
    with QuickBooksStandIn("AU") as stand_in:
        yield stand_in


@pytest.fixture
def company(approved, tmp_path, intuit):
    shutil.copytree(approved, tmp_path / "data")
    settings = {name.lower(): value for name, value in books_settings("quickbooks", intuit.url).items()}
    company = Company(tmp_path, **settings)
    with company.run:
        connect(company.run, REALM, "access-0", "refresh-0")
        company.run.books_sync.preview(None)
        yield company


def test_an_account_is_written_past_a_stale_version_and_an_edit_raises_an_alarm(company, intuit):
    intuit.add_vendor(NAME)
    intuit.before("POST vendor", lambda: intuit.edit("1", PrintOnCheckName="Pellucid"))
    assert company.actions() == ["link", "account"]
    bank = intuit.row("1")[BANK]
    assert (bank["BankBranchIdentifier"], bank["BankAccountNumber"]) == ("062-000", "012345678")
    assert intuit.row("1")["PrintOnCheckName"] == "Pellucid"
    assert (company.actions(), company.alarms(), company.tasks()) == ([], [], [])

    intuit.edit("1", **{BANK: bank | {"BankAccountNumber": "999999"}})
    company.sync()
    assert company.alarms() == ["wrong_account"]
    assert intuit.row("1")[BANK]["BankAccountNumber"] == "999999"


@pytest.mark.parametrize("country", ["US", "AU"])
def test_payables_are_told_once_to_key_in_an_account_that_is_not_kept(company, intuit, country):
    intuit.country, intuit.drops_bank_details = country, True
    assert company.actions() == ["create", "account_by_hand"]
    assert company.actions() == []
    [(what, groups)] = company.tasks()
    assert what.startswith(KEY_IN)
    assert groups == ("payables",)
    assert intuit.calls.count("POST vendor") == {"US": 1, "AU": 2}[country]
    assert company.alarms() == []


def test_a_lost_reply_is_settled_by_the_name_after_the_request_id_has_run_out(company, intuit):
    intuit.lose_reply("POST vendor", forget_request_id=True)
    intuit.throttle("DisplayName")
    with pytest.raises(Busy):
        company.sync()
    company.sync()
    assert intuit.names() == [NAME]
    assert (company.link().vendor_id, company.link().how, company.alarms()) == ("1", "created", [])


def test_a_customers_name_is_put_to_payables_who_choose_another(company, intuit):
    intuit.customers_and_employees.add(NAME.upper())
    assert company.actions() == ["doubt"]
    assert company.link().doubt.why == "name_taken"
    with pytest.raises(Denied, match="is unlike"):
        company.run.linking.create(NAME, who("UPAT"), "Pellucid: O’Hara's \\ supplier")
    company.run.linking.create(NAME, who("UPAM"), "Pellucid: O’Hara's \\ supplier")
    intuit.lose_reply("POST vendor", forget_request_id=True)
    assert company.actions() == ["create", "account"]
    assert intuit.names() == ["Pellucid O’Hara's \\ supplier"]


def test_an_inactive_vendor_of_the_name_is_put_to_payables(company, intuit):
    intuit.deactivate(intuit.add_vendor(NAME))
    assert company.actions() == ["doubt"]
    assert (company.link().doubt.why, company.link().doubt.candidates) == ("inactive", (("1", NAME),))


def test_a_fault_inside_a_200_is_never_taken_for_an_empty_list_or_a_write(company, intuit):
    intuit.refuse("from Vendor", fault("4001", status=200))
    with pytest.raises(Unavailable):
        company.sync()
    intuit.refuse("POST vendor", fault("6000", status=200))
    assert company.actions() == ["doubt"]
    assert (company.link().doubt.why, intuit.names()) == ("refused", [])


def test_a_pause_is_waited_out_and_each_new_refresh_token_is_kept(company, intuit):
    pauses = []
    intuit.throttle("POST vendor")
    assert company.actions(pause=pauses.append) == ["create", "account"]
    assert pauses == [60]
    for _ in range(2):
        intuit.access_tokens.clear()
        company.sync()
    assert company.run.books_connection.saved().refresh == "refresh-2"
    intuit.access_tokens, intuit.refresh_token = set(), None
    with pytest.raises(Disconnected, match="books connect"):
        company.sync()


def test_deleted_bills_stop_counting_even_where_the_list_of_changes_omits_them(company, intuit):
    vendor = intuit.add_vendor(NAME)
    old, void, gone, _ = (intuit.add_bill(vendor, total) for total in (8000, 400, 200, 100))
    credit = intuit.add_bill(vendor, 50, kind="VendorCredit")
    company.ahead = timedelta(-40)
    company.sync()
    assert company.billed() == 8650

    company.ahead = timedelta()
    intuit.delete(old, days_ago=35)
    company.sync()
    assert company.billed() == 650

    intuit.void(void)
    intuit.delete(gone)
    intuit.calls.clear()
    company.sync()
    assert company.billed() == 50
    assert not any("from Bill" in call for call in intuit.calls)

    intuit.delete(credit)  # It comes after 1,000 bills in the list.
    for _ in range(1000):
        intuit.add_bill(vendor, 1)
    company.sync()
    assert company.billed() == 1100


def test_a_suspension_is_a_task_and_the_vendor_stays_as_it_is(company, intuit):
    company.sync()
    company.run.service.suppliers.suspend(NAME, "Under review", who("UADA"))
    assert company.actions() == ["suspend_by_hand"]
    assert company.tasks() == [(f"Stop payments to {NAME} in QuickBooks: it is suspended", ("payables",))]
    assert intuit.row("1")["Active"]


def test_an_admin_connects_through_an_https_address_and_hears_what_is_left_to_payables(
    cli, intuit, monkeypatch, capsys
):
    class Keyboard(io.StringIO):
        def readline(self):
            consent = re.search(r"http://127\.0\.0\.1:\S+", capsys.readouterr().err)[0]
            return httpx.get(consent).headers["Location"]

    intuit.country = "US"
    env = books_settings("quickbooks", intuit.url) | {"GROUP_PAYABLES": "UPAM,UPAT"}
    monkeypatch.setattr(sys, "stdin", Keyboard())
    connected = cli("books", "connect", "--redirect", "https://example.com/connected", **env)
    assert "Connected to Fictional Works in QuickBooks." in connected.out
    assert "can neither set nor watch bank accounts in QuickBooks. Key them in" in cli("doctor", **env).out
