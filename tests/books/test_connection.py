"""Consent and tokens, against the stand-in for Xero."""

import base64
import hashlib
import logging
import re
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from urllib.parse import parse_qsl

import httpx
import pytest
from sqlalchemy import select

from supplier_agent.domain.approval.people import OPERATOR
from supplier_agent.domain.books.system import Busy, Disconnected, Vendor
from supplier_agent.payables.books.links import Links
from supplier_agent.store.schema import jobs
from supplier_agent.store.upkeep import probe
from supplier_agent.text.errors import Unavailable
from supplier_bot.books.connection import SECRET
from supplier_bot.books.oauth import Consent
from supplier_bot.books.systems import system_named
from supplier_bot.jobs.books_sync import books_door
from supplier_bot.monitoring.logs import JsonLines
from supplier_bot.settings import parse_settings
from supplier_bot.wiring import Runtime
from tests.books.connecting import books_settings, connect
from tests.standins.loopback import Raw
from tests.standins.quickbooks import REALM, QuickBooksStandIn
from tests.standins.xero import CLIENT_ID, CLIENT_SECRET, TENANT, XeroStandIn

COMPANY, OTHER = "Example Trading Ltd", "00000000-0000-0000-0000-000000000bad"


class Xero(XeroStandIn):
    """Also demands PKCE, and can hold back its reply to a call for tokens."""

    challenge = None

    def __init__(self):
        super().__init__()
        self.granted, self.may_answer = threading.Event(), threading.Event()
        self.may_answer.set()

    def serve(self, method, target, headers, body):
        if "/authorize" in target:
            self.challenge = dict(parse_qsl(target.partition("?")[2])).get("code_challenge")
        if target != "/connect/token":
            return super().serve(method, target, headers, body)
        form = dict(parse_qsl(body.decode()))
        proof = base64.urlsafe_b64encode(hashlib.sha256(form.get("code_verifier", "").encode()).digest())
        if "code" in form and self.challenge != proof.decode().rstrip("="):
            return Raw(400, {"error": "invalid_grant"})
        reply = super().serve(method, target, headers, body)
        self.granted.set()
        self.may_answer.wait(20)
        return reply


@pytest.fixture
def xero():
    with Xero() as stand_in:
        yield stand_in


@pytest.fixture
def env(xero, tmp_path):
    app = {"BOOKS_CLIENT_ID": CLIENT_ID, "BOOKS_CLIENT_SECRET": CLIENT_SECRET, "GROUP_ADMINS": "UADA"}
    return {"BOOKS": "Xero", "BOOKS_URL": xero.url, "DATA_DIR": str(tmp_path / "data"), **app}


@pytest.fixture
def run(env, xero):
    with Runtime(parse_settings(env), xero.now) as runtime:
        yield runtime


def connected(run, xero):
    tokens = xero.grant()
    return connect(run, TENANT, tokens["access_token"], tokens["refresh_token"], 1800, COMPANY)


def organisation(run):
    headers = {"xero-tenant-id": TENANT}
    return run.books_connection.caller.call("GET", "/api.xro/2.0/Organisation", headers=headers).status


def alerts(run):
    with run.database.read() as connection:
        return connection.execute(select(jobs.c.payload).where(jobs.c.kind == "alert")).scalars().all()


@pytest.fixture
def admin(cli, env, monkeypatch, capsys):
    """Runs `books connect` and types the answers. In them, {} is where the link that was shown leads."""

    class Keyboard:
        def __init__(self, answers):
            self.answers, self.landed, self.shown = list(answers), "", ""

        def isatty(self):
            return False

        def readline(self):
            self.shown += capsys.readouterr().err
            if not self.landed:
                self.landed = httpx.get(re.search(r"http://127\.0\.0\.1:\S+", self.shown)[0]).headers["Location"]
            return self.answers.pop(0).format(self.landed) + "\n" if self.answers else ""

    def type_in(*answers, flags=(), **changes):
        monkeypatch.setattr(sys, "stdin", keyboard := Keyboard(answers))
        result = cli("books", "connect", *flags, **env | changes)
        result.err = keyboard.shown + result.err
        return result

    return type_in


def test_an_admin_pastes_an_address_and_chooses_a_company(admin, cli, env, xero, tmp_path):
    xero.organisations = {OTHER: "Example Holdings", **xero.organisations}
    assert "Xero is not connected yet. Run `supplier-bot books connect`." in cli("doctor", **env).out

    result = admin("", "http://localhost:8765/connected?code=1&state=old", " <{}> ", "7", "2")

    assert result.code == 0
    assert f"Connected to {COMPANY} in Xero." in result.out
    assert "lacks code=" in result.err
    assert "from another attempt" in result.err
    report = cli("doctor", **env).out
    assert f"connected to {COMPANY} in Xero." in report
    assert "cannot safely suspend" in report
    stored = b"".join(file.read_bytes() for file in (tmp_path / "data").glob("ledger.db*"))
    assert not re.search(rb"xero-(access|refresh)", stored + (result.out + result.err + report).encode())
    assert cli("verify", **env).code == 0


@pytest.mark.parametrize(
    ("answer", "changes", "words"),
    [
        ("{}", {"BOOKS": ""}, "BOOKS is not set"),
        ("{}", {"BOOKS_CLIENT_ID": ""}, "Set BOOKS_CLIENT_ID"),
        ("{}", {"BOOKS_CLIENT_SECRET": "wrong"}, "Check BOOKS_CLIENT_ID and BOOKS_CLIENT_SECRET"),
        ("http://localhost/?error=access_denied", {}, "Access was not allowed"),
    ],
)
def test_a_failed_consent_names_its_cause(admin, answer, changes, words):
    result = admin(answer, **changes)

    assert result.code == 2
    assert words in result.err


def test_a_pasted_address_may_be_wrapped_quoted_or_escaped(run):
    consent = Consent(run.books_connection.app, "http://localhost/", state="s")
    pasted = ("“http://localhost/?code=a%2Fb&state=s”", "localhost/?code=a%2\r\n Fb&amp;state=s#_", "code=a/b&state=s")

    assert [consent.read(each) for each in pasted] == [{"code": "a/b", "state": "s"}] * 3


def test_links_hold_the_company_until_it_is_switched_on_purpose(admin, run, xero):
    admin("{}")
    links = Links(run.cases)
    with run.database.write() as connection:
        links.add(connection, "birch", Vendor("1", "Birch"), COMPANY, OPERATOR)
        run.vault.put_secret(connection, SECRET, None)  # The guard outlives the vault.
    xero.organisations = {OTHER: COMPANY, TENANT: "Renamed Ltd"}

    refused = admin("{}", "1")
    assert (refused.code, run.books_connection.saved()) == (1, None)
    assert "--switch" in refused.err
    assert admin("{}", "renamed ltd", flags=["--json"]).json["links_ended"] == 0
    assert admin("{}", "1", flags=["--switch", "--json"]).json["links_ended"] == 1
    with run.database.read() as connection:
        assert links.everyone(connection) == {}
    assert run.books_connection.company_id == OTHER


def test_quickbooks_names_its_company_in_the_address(admin, run):
    with QuickBooksStandIn() as intuit:
        result = admin("{}", **books_settings("quickbooks-sandbox", intuit.url))

    assert "Connected to Fictional Works in QuickBooks." in result.out
    assert "neither set nor watch bank accounts" in result.out
    assert run.books_connection.saved().company_id == REALM


def test_company_1_of_another_database_is_another_company():
    live, trial = (system_named("tryton", f"http://127.0.0.1/{name}") for name in ("live", "trial"))

    assert live.lasting_id("1") != trial.lasting_id("1")


def test_the_hourly_job_keeps_an_unused_connection_alive(run, xero):
    connected(run, xero)
    hourly = books_door(run.books_sync, run.parts.queue, run.books_connection.keep_alive).handlers["books"]
    for days in (0.5, 45, 0.5, 45):
        xero.elapsed += timedelta(days=days)
        hourly(None)

    assert (xero.refreshes, xero.calls) == (2, [])
    assert organisation(run) == 200


def test_a_custom_connection_needs_no_browser_and_renews_itself(admin, run, xero):
    assert admin(flags=["--custom"]).code == 0
    xero.elapsed += timedelta(days=90)

    assert organisation(run) == 200


def test_two_replicas_renew_once_and_the_store_stays_writable(env, xero, either_store):
    settings = parse_settings(env | either_store | {"VAULT_KEY": "ab" * 32})
    with Runtime(settings, xero.now) as one, Runtime(settings, xero.now) as two, ThreadPoolExecutor(6) as pool:
        connected(one, xero)
        assert two.books
        for _ in range(2):  # The second round works only with the token that the first one stored.
            xero.elapsed += timedelta(days=40)
            xero.granted.clear()
            xero.may_answer.clear()
            calls = [pool.submit(organisation, run) for run in (one, two) * 3]
            assert xero.granted.wait(10)
            probe(two.database)
            xero.may_answer.set()
            assert [call.result() for call in calls] == [200] * 6

    assert xero.refreshes == 2


def test_a_death_before_the_new_token_is_stored_loses_nothing(run, env, xero):
    connected(run, xero)
    xero.may_answer.clear()
    script = (
        "from supplier_bot.cli.common import runtime; c = runtime().books_connection; c.token(refused=c.saved().access)"
    )
    env = env | {"PYTHONPATH": ":".join(sys.path)}
    with subprocess.Popen([sys.executable, "-c", script], env=env, cwd=env["DATA_DIR"]) as process:
        granted = xero.granted.wait(60)
        process.kill()
    xero.may_answer.set()
    xero.expire_access()
    xero.elapsed += timedelta(minutes=1)

    assert granted
    assert organisation(run) == 200
    xero.elapsed += timedelta(days=1)
    assert organisation(run) == 200


def test_a_token_is_stored_before_its_first_use(run, xero):
    connected(run, xero)
    xero.expire_access()
    xero.reply_next(None, Raw(503))
    with pytest.raises(Unavailable):
        organisation(run)
    xero.elapsed += timedelta(hours=1)  # The replaced token is dead by now.

    assert organisation(run) == 200


def test_a_new_connection_wins_over_a_renewal_under_way(run, xero):
    connected(run, xero)
    xero.elapsed += timedelta(hours=1)
    xero.may_answer.clear()
    with ThreadPoolExecutor() as pool:
        token = pool.submit(run.books_connection.token)
        assert xero.granted.wait(10)
        connect(run, OTHER, "newer")
        xero.may_answer.set()

        assert (token.result(), run.books_connection.company_id) == ("newer", OTHER)


def test_the_admins_hear_once_that_access_has_ended(run, xero):
    connected(run, xero)
    xero.revoke()
    for _ in range(3):
        with pytest.raises(Disconnected, match="books connect"):
            organisation(run)

    (alert,) = alerts(run)
    assert "Run `supplier-bot books connect`" in alert["detail"]
    assert run.books_connection.saved().told


def test_a_mended_secret_brings_the_connection_back(run, env, xero):
    connected(run, xero)
    xero.expire_access()
    mistyped = parse_settings(env | {"BOOKS_CLIENT_SECRET": "wrong"})
    with Runtime(mistyped, xero.now) as other, pytest.raises(Disconnected, match="BOOKS_CLIENT_SECRET"):
        organisation(other)

    assert organisation(run) == 200
    assert not run.books_connection.saved().told  # So the next fault is reported too.


def test_tokens_go_only_to_the_address_that_gave_them(run, env, xero):
    connected(run, xero)
    with Runtime(parse_settings(env | {"BOOKS_URL": f"{xero.url}/moved"})) as moved:
        with pytest.raises(Disconnected, match="BOOKS_URL has changed"):
            organisation(moved)
        assert moved.books_connection.line.calls == 0


def test_short_pauses_are_waited_out_and_faults_quote_nothing(run, xero, caplog):
    caplog.set_level(logging.DEBUG)
    connected(run, xero)
    xero.throttle(0)
    assert (organisation(run), run.books_connection.line.calls) == (200, 2)

    xero.throttle(600)
    with pytest.raises(Busy) as busy:
        organisation(run)
    assert busy.value.seconds == 600

    for reply in (Raw(500, "GB29NWBK"), Raw(302, "", {"Location": f"{xero.url}/GB29NWBK"})):
        xero.reply_next(reply)
        with pytest.raises(Unavailable) as fault:
            organisation(run)
        assert "GB29" not in str(fault.value)
    assert not re.search(r"GB29|xero-access|127\.0", "".join(map(JsonLines().format, caplog.records)))
    assert alerts(run) == []
