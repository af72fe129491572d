"""One account goes in by every way there is, and must be in no byte that is kept or sent."""

import base64
import io
import logging
import re
import zipfile
from contextlib import suppress
from zlib import decompressobj
from zlib import error as NotPacked

import httpx
import psycopg
import pytest

from supplier_agent.domain.approval.people import Caller
from supplier_agent.store.ledger.keys import new_secret
from tests.harness import honest_draft
from tests.standins.langsmith import LangSmithStandIn
from tests.standins.loopback import Raw, StandIn
from tests.web.rest import client, token_for

NAME, PHONE = "Northstar Analytics", "+44 20 7946 0731"
IBAN, SPACED, MISTYPED = "GB33BUKB20201555555555", "GB33 BUKB 2020 1555 5555 55", "GB34BUKB20201555555555"
MARKS = re.compile(rb"2020[ +-]?15[ :-]?55[ +]?5555[ +]?55|GB33[ +]?BUKB|7946[ +]?0731", re.IGNORECASE)
DETAILS = {"account_holder": NAME, "country": "GB", "iban": SPACED, "legal_name": NAME, "address": "1 Quay Row"}


class Receiver(StandIn):
    raw = b""

    def respond(self, path, headers, body):
        self.raw += body
        return Raw(200)


def unpacked(data):
    """The bytes themselves, and all that they hold as an archive or in base64."""
    yield data
    if data.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            for name in archive.namelist():
                yield from unpacked(archive.read(name))
    with suppress(NotPacked):
        yield from unpacked(inner) if (inner := decompressobj(47).decompress(data)) else ()
    for run in re.findall(rb"[A-Za-z0-9+/]{28,}", data):
        yield base64.b64decode(run[: len(run) // 4 * 4])


def leaks(places):
    return [name for name, data in places.items() if any(map(MARKS.search, unpacked(data)))]


def every_table(url):
    with psycopg.connect(url) as database:
        tables = database.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'public'").fetchall()
        return {name: repr(database.execute(f'SELECT * FROM "{name}"').fetchall()).encode() for (name,) in tables}


@pytest.fixture
def store(either_store):
    return either_store | ({"VAULT_KEY": new_secret()} if either_store else {})


def test_the_search_finds_a_marker_however_it_is_kept():
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as packed:
        packed.writestr("sheet", SPACED * 9)
    places = {"plain": IBAN.lower().encode(), "zip": archive.getvalue(), "base64": base64.b64encode(SPACED.encode())}

    assert leaks(places | {"last four": b"ending 5555"}) == ["plain", "zip", "base64"]


def test_an_account_in_a_list_of_suppliers_is_not_kept_without_payables(cli, tmp_path, store):
    rows = [f"Birch Print,Pay to {SPACED},30,{IBAN}", f"Alder Ink,Ink, toner,{IBAN},", f"Elm Post,,,{MISTYPED}"]
    (tmp_path.parent / "books.csv").write_text("\n".join(["Supplier,Description,Notice days,IBAN", *rows]))

    done = cli("import", "suppliers", tmp_path.parent / "books.csv", "--json")

    kept = {str(path): path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    kept |= every_table(store["DATABASE_URL"]) if store else {}
    assert (done.json["added"], "iban" in done.json["columns"]) == (3, False)
    assert leaks(kept | {"output": (done.out + done.err).encode()}) == []


def test_a_marker_account_is_in_no_byte_that_is_kept_or_sent(office, mailbox, gemini, cli, store, caplog, tmp_path):
    caplog.set_level(logging.INFO)
    pam, pat, pia = (office.slack.add_user(f"U{n.upper()}", n, email=f"{n}@example.com") for n in ("pam", "pat", "pia"))
    gemini.answer, said, given = honest_draft, [], tmp_path.parent / f"{tmp_path.name}.csv"

    def terminal(*words, code=0):
        done = cli(*words, **office.env)
        assert done.code == code, done.err
        said.append(done.out + done.err)
        return done

    def kept():
        files = {str(path): path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
        return files | (every_table(store["DATABASE_URL"]) if store else {})

    with LangSmithStandIn() as langsmith, Receiver() as webhook:
        outside = mailbox.env() | gemini.env() | langsmith.env() | {"LANGSMITH_SHOW_TEXT": "true"}
        secret = "whsec_" + "ZmljdGlvbmFs" * 3
        office.start(GROUP_PAYABLES="UPAM,UPAT,UPIA", WEBHOOK_URL=webhook.url, WEBHOOK_SECRET=secret, **outside)
        office.dana.click(office.ask(), "Approve")
        office.told(office.rita, "was approved")

        office.run.contacts.give(NAME, PHONE, "accounts@northstar.example", Caller("URITA", "dashboard"))
        (invitation,) = office.slack.wait(lambda: mailbox.to("accounts@northstar.example"))
        form = office.url + re.search(r"/supplier/form/\S+", invitation.text)[0]
        typed, tax_form = DETAILS | {"layout": "GB/GB"}, {"tax_form": ("form.pdf", f"%PDF-1.4 {IBAN}".encode())}
        typed |= {"sort_code": "20-20-15", "account_number": "55555555"}
        assert httpx.post(form, data=typed | {"iban": MISTYPED, "sort_code": "2"}, verify=False).status_code == 400
        assert "Thank you" in httpx.post(form, data=typed, files=tax_form, verify=False).text

        card = office.slack.wait(lambda: next((dm for dm in pat.dms() if dm.buttons), None))
        request_id, read_out = re.search(r"PAY-\d+-\d+", card.text)[0], f"They read out {SPACED}, or {IBAN}."
        office.fill(pat, card, card.buttons[0], called=PHONE, found_at=f"Their site has {PHONE}", reason=read_out)
        office.slack.wait(lambda: office.run.cases.get(request_id).call_back)
        terminal("decide", request_id, "approve", "--as", "Pat@example.com", code=1)  # The caller, by another door.
        terminal("decide", request_id, "approve", "--comment", read_out, "--as", pia.id)
        assert cli("details", "show", NAME, "--reveal", "--as", pam.id, "--json", **office.env).out.count("55555555")

        with client(office, token_for(office, pam.id)) as rest:
            for iban, status in ((MISTYPED, 422), (IBAN, 201)):
                answer = rest.post("/details", params={"supplier": NAME}, json=DETAILS | {"iban": iban})
                assert answer.status_code == status, answer.text
                said.append(answer.text)
        terminal("details", "stop", answer.json()["request_id"], "--reason", read_out, "--as", pat.id)

        given.write_text(f"Supplier,IBAN,Phone\nBirch Print,{SPACED},{PHONE}\nElm Post,{MISTYPED},\n{NAME},{IBAN},\n")
        terminal("import", "suppliers", given, "--as", pam.id)
        office.told(pat, "wait for you to accept")
        terminal("import", "accept", given, "--as", pat.id)
        given.write_text(f"Payee,IBAN,Amount,Currency\n{NAME},{SPACED},10,GBP\nNobody Ltd,{IBAN},5,GBP\n")
        assert [line["result"] for line in terminal("payments", "check", given, "--json", code=1).json["lines"]] == [
            "ok",
            "unknown_supplier",
        ]

        terminal("evidence", request_id, "--out", "bundle.json", "--with-files")
        terminal("export", "records", "--out", "records.csv")
        terminal("export", "requests", "--out", "requests.xlsx")
        terminal("audit", "--out", "audit.xlsx")
        if not store:
            terminal("backup", "backup.zip")
        office.settle()
        assert leaks(kept()) == []

        terminal("details", "erase", NAME, "--reason", read_out, "--as", pam.id)
        terminal("details", "show", NAME, "--reveal", "--as", pam.id, code=1)
        terminal("verify")
        terminal("verify", "bundle.json")
        office.settle()
        office.stop()

    sent = {
        "Slack": repr([call.args for call in office.slack.calls]).encode(),
        "mail": repr([(mail.items(), mail.text) for mail in mailbox.mails]).encode(),
        "Gemini": repr(gemini.requests).encode(),
        "LangSmith": langsmith.raw,
        "the webhook": webhook.raw,
        "the terminal and the API": "".join(said).encode(),
    }
    assert [name for name, data in sent.items() if NAME.encode() not in data] == []  # Each took part.
    assert leaks(sent | kept() | {"the log": caplog.text.encode()}) == []
