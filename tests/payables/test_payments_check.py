"""`payments check` and its page, against a real store."""

from datetime import timedelta

import pytest

from supplier_agent.domain.approval.people import OPERATOR, Caller
from supplier_agent.files.tables.table import TableFile
from supplier_agent.text.company_names import supplier_id_for
from supplier_agent.text.errors import LedgerError
from supplier_bot.settings import parse_settings
from supplier_bot.wiring import Runtime
from tests.payables.desk import FIRST, NAME, OTHER, Desk
from tests.payment_files import IBAN, add_account, add_supplier, entry, nacha, pain, transfer
from tests.web.visitor import Visitor

PAT, ADA = "pat@example.com", "ada@example.com"
NEW = "GB33BUKB20201555555555"
RUN = f"""Payee,IBAN,Amount,Currency
Alder Factoring,{IBAN},1200.5,EUR
Birch Holdings Ltd,{IBAN},1,EUR
Birch Print,{NEW},2,EUR
Elm,{IBAN},3,EUR
Yew,{IBAN},4,EUR
<b>Rent</b>,{IBAN},5,EUR
BP Repro,{IBAN},6,EUR
"""


@pytest.fixture
def env(tmp_path, store):
    groups = {"GROUP_PAYABLES": PAT, "GROUP_ADMINS": ADA, "GROUP_DIRECTORS": ADA}
    return groups | {"DATA_DIR": str(tmp_path / "data"), "EMBEDDINGS": "off"} | store


@pytest.fixture
def run(env):
    with Runtime(parse_settings(env)) as run:
        with run.cases.database.write() as connection:
            names = {"account_holder": "Alder Factoring", "legal_name": "Birch Holdings Ltd"}
            add_supplier(run, connection, "Birch Print", IBAN, **names)
            add_account(run, connection, "Birch Print", NEW, in_hours=48)
            add_supplier(run, connection, "Elm")
            add_supplier(run, connection, "Yew", IBAN)
        run.register.set_suspended("Yew", True, "A dispute", OPERATOR)
        yield run


def test_each_result_and_nothing_stored(run, env, cli, tmp_path):
    run.imports.ignore("<b>Rent</b>", "It is rent", Caller(ADA, "terminal"))
    run.imports.match("BP Repro", "Birch Print", "", Caller(ADA, "terminal"))
    (tmp_path / "run.csv").write_text(RUN)
    done = cli("payments", "check", "run.csv", "--json", **env)
    assert (done.code, done.json["ok"]) == (1, False)
    assert [line["result"] for line in done.json["lines"]] == [
        "ok", "ok", "wrong_account", "not_payable", "suspended", "unknown_supplier", "unknown_supplier",
    ]  # fmt: skip
    first = {"payee": "Alder Factoring", "amount": "1200.50", "currency": "EUR", "supplier": "Birch Print"}
    assert first.items() <= done.json["lines"][0].items()
    text = cli("payments", "check", "run.csv", **env).out
    assert text.startswith("Do not send this run: 5 of 7 lines failed.\n\nWrong account (1):\n  Line 4: Birch Print")
    stored = b"".join(path.read_bytes() for path in (tmp_path / "data").rglob("*") if path.is_file())
    assert not [number for number in (IBAN, NEW) if number in done.out + text or number.encode() in stored]


def test_a_clean_run_passes_until_the_account_is_erased(run, env, cli, tmp_path):
    (tmp_path / "run").write_text(pain(transfer("BIRCH PRINT")))
    assert cli("payments", "check", "run", **env).code == 0
    with run.cases.database.write() as connection:
        run.vault.erase(connection, supplier_id_for("Birch Print"))
    assert cli("payments", "check", "run", "--json", **env).json["lines"][0]["result"] == "not_payable"


def test_debits_are_apart_and_the_check_is_off_without_payables(env, cli, tmp_path):
    (tmp_path / "run").write_text(nacha(entry("Stranger"), entry("Us", code=27)))
    found = cli("payments", "check", "run", "--json", **env).json
    assert ([line["payee"] for line in found["lines"]], found["debits"][0]["offset"]) == (["Stranger"], True)
    off = cli("payments", "check", "run", **env | {"GROUP_PAYABLES": ""})
    assert (off.code, "GROUP_PAYABLES" in off.err) == (2, True)


def test_payables_upload_a_run(run):
    assert Visitor(run, ADA).open("/payments").status == 403
    pat = Visitor(run, PAT).open("/payments")
    renamed = {"file": ("run.csv", RUN.replace("Payee", "Who").encode())}
    assert (pat.press("Check", files=renamed).status, "no column payee" in pat.words) == (400, True)
    assert "--column" not in pat.words
    pat.press("Check", {"column_payee": "Who"}, renamed)
    assert "5 of 7 lines failed" in pat.words
    assert "Line 7: <b>Rent</b>, 5.00 EUR" in pat.words
    assert IBAN not in pat.response.text


def test_results_follow_an_account_from_its_approval_through_a_change(tmp_path):
    desk = Desk(tmp_path)
    file = TableFile(pain(transfer(NAME, FIRST["iban"]), transfer(NAME, OTHER["iban"])).encode(), "run")

    def results():
        return [line.result for line in desk.run.payments.check(file, None).lines]

    with desk.run:
        assert results() == ["unknown_supplier"] * 2
        desk.give_phone(desk.approve_supplier())
        assert results() == ["not_payable"] * 2
        desk.record()
        desk.record(OTHER)
        assert results() == ["ok", "wrong_account"]
        desk.ahead = timedelta(hours=49)
        assert results() == ["wrong_account", "ok"]


@pytest.mark.parametrize("change", ["signature = 'AAAA' WHERE seq = 2", "body = body || ' ' WHERE seq = 1"])
def test_a_changed_ledger_passes_nothing(run, change):
    with run.database.write() as connection:
        if connection.dialect.name != "sqlite":
            pytest.skip("changes the SQLite file")
        for (trigger,) in connection.exec_driver_sql("SELECT name FROM sqlite_master WHERE type = 'trigger'").all():
            connection.exec_driver_sql(f"DROP TRIGGER {trigger}")
        connection.exec_driver_sql(f"UPDATE events SET {change} AND stream LIKE 'supplier/%'")
    with pytest.raises(LedgerError):
        run.payments.check(TableFile(RUN.encode(), "run"), None)
