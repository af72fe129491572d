"""The vault, and the commands that look after it."""

import hashlib
import hmac
import random
import shutil
import sqlite3
from contextlib import closing, contextmanager

import pytest
from sqlalchemy import select

from supplier_agent.payables.vault import Vault
from supplier_agent.payables.vault_keys import KeySource, VaultError, VaultKey
from supplier_agent.store import schema
from supplier_agent.store.database import Database
from supplier_agent.store.ledger.keys import new_secret
from supplier_agent.store.vault import all_rows
from supplier_bot.settings import parse_settings
from supplier_bot.wiring import Runtime
from tests.harness import a_request

IBAN = "DE89370400440532013000"


@pytest.fixture
def opened(tmp_path):
    """Opens the store that `cli` uses, or another, for one transaction."""

    @contextmanager
    def open_store(**env):
        with Runtime(parse_settings({"DATA_DIR": str(tmp_path / "data"), **env})) as run:
            assert run.cases.ledger
            with run.database.write() as connection:
                yield run.vault, connection

    return open_store


@pytest.fixture
def kept(opened):
    with opened() as (vault, connection):
        vault.put_secret(connection, "books", "token")
        return vault.put(connection, "acme", "account", IBAN, ["account:1"])


@pytest.fixture
def readable(opened, kept):
    def check(**env):
        with opened(**env) as (vault, connection):
            [found] = vault.find(connection, "account:1")
            return (found.commitment, found.value, vault.secret(connection, "books")) == (kept, IBAN, "token")

    return check


def findings(cli, payables="UPAT,UPIA"):
    return cli("doctor", GROUP_PAYABLES=payables).out


def test_a_commitment_is_the_documented_hmac_and_never_repeats(opened, kept):
    with opened() as (vault, connection):
        entry = vault.get(connection, kept)
        assert vault.put(connection, "acme", "account", IBAN) != kept
        form = vault.get(connection, vault.put(connection, "acme", "tax_form", b"\n%PDF\n"))
        assert vault.find(connection, "account:2") == []
    message = f'{{"field":"account","supplier":"acme","value":"{IBAN}","version":1}}'.encode()
    assert hmac.new(bytes.fromhex(entry.salt), message, "sha256").hexdigest() == kept
    assert (form.file, form.value) == (b"\n%PDF\n", "sha256:" + hashlib.sha256(b"\n%PDF\n").hexdigest())
    assert IBAN not in repr(entry)


def test_a_swapped_row_is_never_believed_even_from_the_holder_of_the_key(cli, opened, kept):
    with opened() as (vault, connection):
        other = vault.put(connection, "acme", "account", "GB29NWBK60161331926819")
        key, sealed = vault.key(connection), {row.id: row.sealed for row in all_rows(connection)}
        for swapped in (sealed[other], key.seal(key.open(sealed[other], other), kept), b""):
            connection.execute(schema.vault.update().where(schema.vault.c.id == kept).values(sealed=swapped))
            with pytest.raises(VaultError, match="changed or damaged"):
                vault.get(connection, kept)
    assert "1 of its 3 values are changed" in findings(cli)


@pytest.mark.parametrize("journal", ["WAL", "DELETE"])
def test_erasing_leaves_no_ciphertext_in_the_files(tmp_path, journal):
    vault, chance = Vault(KeySource(tmp_path, "1" * 64)), random.Random(1)
    with closing(Database(tmp_path / "ledger.db")) as database:
        with database.read() as connection:
            connection.exec_driver_sql(f"PRAGMA journal_mode={journal}")
            connection.exec_driver_sql("PRAGMA synchronous=OFF")
        with database.write() as connection:
            for number in range(400):
                vault.put(connection, f"s{chance.randrange(20)}", "address", "x" * chance.randrange(300), [str(number)])
            before = list(all_rows(connection))
        for supplier in (f"s{number}" for number in range(19)):
            theirs = [row for row in before if row.supplier == supplier]
            with database.write() as connection:
                assert vault.erase(connection, supplier) == len(theirs)
            stored = b"".join(path.read_bytes() for path in tmp_path.iterdir())
            assert not any(row.sealed[:24] in stored or row.sealed[-24:] in stored for row in theirs)
        with database.read() as connection:
            left = vault.get_many(connection, [row.id for row in before])
            assert set(left) == {row.id for row in before if row.supplier == "s19"}
            assert set(connection.scalars(select(schema.vault_terms.c.id))) == set(left)


def test_a_missing_or_wrong_key_is_named_and_stops_nothing_else(cli, opened, kept, readable, tmp_path):
    key = tmp_path / "data/vault.key"
    assert key.stat().st_mode & 0o777 == 0o600
    assert "can be read" in cli("rotate-key", "--vault", "--lost").err
    secret = key.read_text()
    key.unlink()
    for env, words in (({}, "is missing"), ({"VAULT_KEY": "2" * 64}, "not the key"), ({"VAULT_KEY": "x"}, "32 bytes")):
        with opened(**env) as (vault, connection), pytest.raises(VaultError, match=words):
            vault.put(connection, "other", "account", IBAN)
    assert "key is missing" in findings(cli)
    assert cli("submit", a_request(), "--as", "URITA").code == cli("verify").code == 0
    assert "key is missing" in cli("backup", "saved").out
    assert not key.exists()

    saved = cli("rotate-key", "--vault", "--lost", "--json").json["file"]
    with opened() as (vault, connection):
        assert vault.get(connection, kept) is None
        vault.put(connection, "acme", "account", IBAN)
    assert "not the key" in cli("restore", saved, "--force").out
    assert readable(VAULT_KEY=secret)


def test_a_backup_brings_its_vault_key_back_after_a_rotation(cli, readable, tmp_path):
    assert "can read suppliers' bank details" in cli("backup", "saved").out
    assert IBAN.encode() not in (tmp_path / "saved").read_bytes()
    old = (tmp_path / "data/vault.key").read_text()
    assert cli("rotate-key", "--vault", "--json").json["values"] == 2
    assert readable()
    with pytest.raises(VaultError):
        readable(VAULT_KEY=old)

    assert "earlier vault key is kept" in cli("restore", "saved").out
    assert readable()
    assert cli("restore", "saved", DATA_DIR=tmp_path / "fresh").code == 0
    assert readable(DATA_DIR=str(tmp_path / "fresh"))

    assert "but not its key" in cli("backup", "apart", VAULT_KEY=old).out
    with closing(sqlite3.connect(tmp_path / "apart")) as file:
        assert file.execute("SELECT vault_key FROM backup").fetchall() == [(None,)]


@pytest.mark.parametrize("committed", [False, True])
def test_a_rotation_that_stopped_midway_loses_nothing(cli, opened, readable, tmp_path, committed):
    secret = new_secret()
    (tmp_path / "data/vault.key.new").write_text(secret)
    if committed:
        with opened() as (vault, connection):
            vault.rewrite(connection, VaultKey(secret))
    assert readable()
    assert cli("backup", "saved").code == cli("restore", "saved", DATA_DIR=tmp_path / "fresh").code == 0
    assert readable(DATA_DIR=str(tmp_path / "fresh"))
    assert cli("rotate-key", "--vault").code == 0
    assert readable()
    assert not (tmp_path / "data/vault.key.new").exists()


def test_the_vault_moves_to_postgres_where_its_key_must_be_given(cli, postgres, readable, tmp_path):
    env = postgres | {"LEDGER_SIGNING_KEY": (tmp_path / "data/signing.key").read_text()}
    assert "set VAULT_KEY on every replica" in cli("move-to-postgres", **env).out
    with pytest.raises(VaultError, match="VAULT_KEY must be set"):
        readable(**env)
    env["VAULT_KEY"] = (tmp_path / "data/vault.key").read_text()
    assert "Give --out" in cli("rotate-key", "--vault", **env).err
    assert cli("rotate-key", "--vault", "--out", "new.key", **env).code == 0
    env["VAULT_KEY"] = (tmp_path / "new.key").read_text()
    assert readable(**env)
    assert cli("backup", "saved", **env).code == 0
    shutil.rmtree(tmp_path / "data")
    del env["DATABASE_URL"]
    assert cli("restore", "saved", **env).code == 0
    assert readable(**env)


def test_doctor_says_when_payables_are_too_few_and_is_silent_without_them(cli, tmp_path):
    assert "Vault" not in cli("doctor").out
    assert not (tmp_path / "data/vault.key").exists()
    assert "Too few" in findings(cli, "UPAT")
    assert "Add a third" in findings(cli)
