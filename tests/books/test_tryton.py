"""The commands against a real Tryton server."""

import os
import signal
import subprocess
import threading

import httpx
import pytest

from tests.books.tryton_clerk import Clerk
from tests.books.tryton_server import TrytonServer
from tests.harness import PROGRAM, a_request
from tests.payables.desk import FIRST, NAME, OTHER, PHONE
from tests.standins.loopback import Raw, StandIn

pytestmark = pytest.mark.timeout(900)  # The first to run may have to build Tryton.


class Proxy(StandIn):
    """Passes calls on to Tryton. Once `holds` is set, a party is created but the reply never comes."""

    def __init__(self, clerk):
        self.clerk, self.holds, self.held = clerk, False, threading.Event()

    def serve(self, method, target, headers, body):
        kept = {name: value for name, value in headers.items() if name.lower() != "host"}
        reply = self.clerk.client.send(httpx.Request(method, self.clerk.url + target, headers=kept, content=body))
        if self.holds and method == "POST" and "/party.party" in target:
            self.holds = False
            self.held.set()
            self.stopping.wait()
            return None
        return Raw(reply.status_code, reply.content)


class Company:
    """Runs commands with Tryton as the books."""

    def __init__(self, cli, url):
        self._cli = cli
        self.env = {"BOOKS": "tryton", "BOOKS_URL": url, "GROUP_PAYABLES": "UPAM,UPAT,UPIA", "EMBEDDINGS": "off"}

    def run(self, *words, code=0):
        done = self._cli(*words, "--json", **self.env)
        assert done.code == code, done.out + done.err
        return done.json

    def spawn(self, *words):
        env = os.environ | self.env | {"GROUP_DIRECTORS": "UDANA,UDEV"}
        return subprocess.Popen([*PROGRAM, *words], env=env)

    def approve(self, spend=75000):
        asked = self.run("submit", a_request(supplier_name=NAME, annual_spend_usd=spend), "--as", "URAY")
        self.run("decide", asked["request_id"], "approve", "--as", "UDANA")

    def call_back(self):
        """Enters an account, which then lacks only its second signature."""
        self.run("details", "contact", NAME, "--phone", PHONE, "--as", "URAY")
        asked = self.run("details", "submit", NAME, FIRST, "--as", "UPAM")["request_id"]
        self.run("decide", asked, "approve", "--called", PHONE, "--found", "Their website", "--as", "UPAT")
        return asked

    def sync(self, *flags):
        return [change["action"] for change in self.run("books", "sync", *flags)["changes"]]


class Admin:
    """Stands at the keyboard for `books connect`: types the login, then allows the key in Tryton."""

    def __init__(self, clerk):
        self._lines = self._type(clerk)

    def readline(self):
        return next(self._lines)

    def _type(self, clerk):
        yield "admin\n"
        yield "\n"  # Too early, so the command must ask again.
        clerk.validate_key()
        yield "\n"


@pytest.fixture
def clerk(tmp_path):
    with TrytonServer(tmp_path / "tryton") as server:
        clerk = Clerk(server.url)
        yield clerk
        clerk.client.close()


@pytest.fixture
def connect(cli, clerk, monkeypatch):
    def connect(url=clerk.url):
        company = Company(cli, url)
        monkeypatch.setattr("sys.stdin", Admin(clerk))
        assert company.run("books", "connect")["company"] == "Example Works"
        return company

    return connect


def test_a_supplier_is_created_once_in_tryton_and_its_account_follows_when_payable(connect, clerk):
    company = connect()
    company.approve()
    waiting = company.call_back()
    assert company.sync("--dry-run") == ["create"]
    assert clerk.parties(NAME) == []

    assert company.sync() == ["create"]
    (party,) = clerk.parties(NAME)
    assert clerk.numbers(party["id"]) == {}

    company.run("decide", waiting, "approve", "--as", "UPIA")
    company.sync()
    assert company.sync() == []
    assert clerk.parties(NAME) == [party]
    assert list(clerk.numbers(party["id"])) == [FIRST["iban"]]


def test_a_sync_killed_in_mid_write_to_tryton_resumes_with_no_duplicate(connect, clerk):
    with Proxy(clerk) as proxy:
        company = connect(proxy.url)
        company.approve()
        company.run("decide", company.call_back(), "approve", "--as", "UPIA")
        company.sync("--dry-run")
        proxy.holds = True
        with company.spawn("books", "sync") as process:
            try:
                while not proxy.held.wait(0.1):
                    assert process.poll() is None
            finally:
                process.kill()
        assert process.returncode == -signal.SIGKILL
        (party,) = clerk.parties(NAME)
        assert clerk.numbers(party["id"]) == {}

        assert company.sync() == ["link", "account"]
        assert company.sync() == []
    assert clerk.parties(NAME) == [party]
    assert list(clerk.numbers(party["id"])) == [FIRST["iban"]]


def test_bills_in_tryton_count_once_less_credit_notes_and_without_drafts(connect, clerk, cli):
    clerk.add_invoice(clerk.add_party("Quillon Freight"), 400)
    clerk.add_invoice(clerk.add_party("Marram Retail"), 900, kind="out")
    company = connect()
    company.approve(spend=60000)
    company.sync("--dry-run")
    first = company.run("books", "sync")
    assert (first["imported"], first["bills"]) == (1, 1)
    assert [row["name"] for row in company.run("supplier", "Quillon Freight")] == ["Quillon Freight"]

    (party,) = clerk.parties(NAME)
    clerk.add_invoice(party["id"], 90000)
    clerk.add_invoice(party["id"], 5000, post=False)
    assert company.run("books", "sync")["bills"] == 1
    assert company.run("books", "sync")["bills"] == 0
    (alarm,) = company.run("books", "check", code=1)["differences"]
    assert (alarm["kind"], alarm["gone"]) == ("over_approved", False)
    assert "90,000" in alarm["text"]

    clerk.add_invoice(party["id"], -35000)
    assert company.run("books", "sync")["bills"] == 1
    (alarm,) = company.run("books", "check", code=1)["differences"]
    assert alarm["gone"]
    assert "Paid USD 55,000 since" in cli("supplier", NAME, **company.env).out


def test_an_iban_edited_in_tryton_is_an_alarm_and_is_not_overwritten(connect, clerk):
    company = connect()
    company.approve()
    company.run("decide", company.call_back(), "approve", "--as", "UPIA")
    company.sync("--dry-run")
    assert company.sync() == ["create", "account"]
    assert company.run("books", "check")["differences"] == []

    (party,) = clerk.parties(NAME)
    number = clerk.numbers(party["id"])[FIRST["iban"]]
    clerk.call("PUT", f"bank.account.number/{number}", {"number": OTHER["iban"]})
    (alarm,) = company.run("books", "check", code=1)["differences"]
    assert (alarm["kind"], alarm["supplier_name"]) == ("wrong_account", NAME)
    assert OTHER["iban"][4:-4] not in str(alarm).replace(" ", "")

    company.sync()
    assert list(clerk.numbers(party["id"])) == [OTHER["iban"]]
