import sqlite3
import threading
from contextlib import closing

import pytest
from sqlalchemy import select

from supplier_agent.domain.approval.people import Caller
from supplier_agent.store import schema
from supplier_agent.store.database import Database
from supplier_agent.store.ledger.keys import new_secret
from supplier_agent.store.queue.jobs import Jobs
from tests.harness import SMALL, a_request


@pytest.fixture
def store(either_store):
    return either_store


on_sqlite = pytest.mark.parametrize("store", [{}], ids=["sqlite"])


@pytest.fixture(params=["to-sqlite", "to-postgres"])
def elsewhere(request, tmp_path, store):
    """Settings for a second, empty store."""
    settings = {"DATA_DIR": str(tmp_path / "elsewhere"), "DATABASE_URL": ""}
    if request.param == "to-sqlite":
        yield settings
    else:
        with request.getfixturevalue("postgres_server").database() as url:
            yield settings | {"DATABASE_URL": url}


def submit(cli, request_id, **env):
    assert cli("submit", a_request(request_id=request_id), "--as", "URITA", **env).code == 0


def listed(cli, **env):
    return sorted(row["request_id"] for row in cli("list", "--json", **env).json)


def contents(location, tables=schema.metadata.sorted_tables):
    with closing(Database(location)) as database, database.read() as connection:
        return {table.name: sorted(map(repr, connection.execute(select(table)))) for table in tables}


def edit(file, statement):
    with closing(sqlite3.connect(file)) as connection, connection:
        connection.execute(statement)


def test_a_paused_request_is_finished_on_its_old_card_after_a_restore(bot, cli, store, elsewhere, tmp_path):
    card = bot.ask()
    bot.settle()
    saved = cli("backup", "saved", "--json").json
    assert (saved["requests"], saved["holds_key"]) == (1, not store)
    assert (tmp_path / "saved").stat().st_mode & 0o777 == 0o600
    bot.stop()

    restored = cli("restore", "saved", **elsewhere)
    assert restored.code == 0
    if elsewhere["DATABASE_URL"] and not store:
        assert "set LEDGER_SIGNING_KEY" in restored.out
        elsewhere["LEDGER_SIGNING_KEY"] = (tmp_path / "elsewhere/signing.key").read_text()
    bot.start(**elsewhere).dana.click(card, "Approve")
    bot.shows(card, "and recorded")
    assert len(bot.slack.messages()) == len(bot.records()) == 1


def test_a_backup_taken_while_the_bot_takes_requests_is_consistent(bot, cli, tmp_path):
    bot.ask(SMALL)
    stop, acknowledged = threading.Event(), []

    def keep_submitting():
        while not stop.wait(0.005):
            acknowledged.append(bot.run.service.submit(a_request(), Caller("URITA", "terminal")).case.id)

    thread = threading.Thread(target=keep_submitting)
    thread.start()
    try:
        bot.slack.wait(lambda: len(acknowledged) > 3)
        before = set(acknowledged)
        assert cli("backup", "saved").code == 0
    finally:
        stop.set()
        thread.join()
    bot.stop()

    fresh = {"DATA_DIR": tmp_path / "fresh", "DATABASE_URL": ""}
    assert cli("restore", "saved", **fresh).code == 0
    assert before <= set(listed(cli, **fresh))
    derived = contents(tmp_path / "fresh/ledger.db", schema.DERIVED)
    assert cli("rebuild", "--json", **fresh).json["requests"] == len(derived["requests"])
    assert contents(tmp_path / "fresh/ledger.db", schema.DERIVED) == derived


def test_a_restored_store_works_from_the_terminal_with_no_lease_left(cli, store, tmp_path):
    submit(cli, "A-1")
    with closing(Database(store.get("DATABASE_URL") or tmp_path / "data/ledger.db")) as database:
        assert Jobs(database).claim_key("publish:A-1")
    cli("backup", "saved")
    fresh = {"DATA_DIR": tmp_path / "fresh", "DATABASE_URL": ""}
    cli("restore", "saved", **fresh)
    with closing(Database(tmp_path / "fresh/ledger.db")) as database, database.read() as connection:
        assert set(connection.execute(select(schema.jobs.c.owner, schema.jobs.c.leased_until))) == {(None, 0)}
    assert cli("show", "A-1", "--json", **fresh).json["status"] == "PENDING"
    assert cli("decide", "A-1", "approve", "--as", "UDANA", "--json", **fresh).json["status"] == "APPROVED_AND_RECORDED"


def test_only_force_replaces_requests_and_it_saves_them_first(cli, tmp_path):
    submit(cli, "A-1")
    cli("backup", "saved")
    submit(cli, "A-2")
    refused = cli("restore", "saved")
    assert (refused.code, listed(cli)) == (1, ["A-1", "A-2"])
    assert "--force" in refused.err

    forced = cli("restore", "saved", "--force")
    [kept] = (tmp_path / "data").glob("before-restore-*")
    assert str(kept) in forced.out
    assert listed(cli) == ["A-1"]
    # The id is free again, and its old checkpoint must not let it skip the gate.
    assert cli("submit", a_request(request_id="A-2"), "--as", "URITA", "--json").json["status"] == "PENDING"
    assert cli("restore", kept, "--force", "--json").json["requests"] == 2


def test_a_card_that_is_ahead_of_the_restored_ledger_is_put_back(bot, cli):
    card = bot.ask()
    bot.settle()
    cli("backup", "saved")
    bot.dana.click(card, "Approve")
    bot.shows(card, "and recorded")
    bot.stop()
    assert cli("restore", "saved", "--force").code == 0
    bot.start().settle()
    assert bot.slack.current(card).text == card.text


@on_sqlite
def test_force_keeps_a_damaged_store_and_another_stores_key(cli, tmp_path):
    submit(cli, "A-1", DATA_DIR="other")
    cli("backup", "saved", DATA_DIR="other")
    submit(cli, "B-1")
    key = (tmp_path / "data/signing.key").read_text()
    (tmp_path / "data/ledger.db").write_text("ruined" * 1000)
    assert "--force" in cli("restore", "saved").err
    assert cli("restore", "saved", "--force").code == 0
    assert listed(cli) == ["A-1"]
    assert [path.read_text() for path in (tmp_path / "data").glob("ledger-unusable-*")] == ["ruined" * 1000]
    assert [path.read_text() for path in (tmp_path / "data").glob("signing-replaced-*")] == [key]


@on_sqlite
@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda file: file.write_text(""), "is not a backup"),
        (lambda file: file.write_text("supplier,spend\n" * 99), "is not a backup"),
        (lambda file: edit(file, "DROP TABLE backup"), "is not a backup"),
        (lambda file: file.write_bytes(file.read_bytes()[:50]), "cut short"),
        (lambda file: file.write_bytes(file.read_bytes()[:8192]), "cut short"),
        (lambda file: file.write_bytes(file.read_bytes()[:-1]), "cut short"),
        (lambda file: edit(file, "UPDATE alembic_version SET version_num = '9999'"), "newer supplier-bot"),
        (lambda file: edit(file, f"UPDATE backup SET signing_key = '{new_secret()}'"), "not signed with"),
    ],
)
def test_a_bad_file_is_refused_and_changes_nothing(cli, tmp_path, spoil, words):
    submit(cli, "A-1")
    cli("backup", "saved")
    spoil(file := tmp_path / "saved")
    before = file.read_bytes(), contents(tmp_path / "data/ledger.db"), set(tmp_path.rglob("*"))
    result = cli("restore", file, "--force")
    assert result.code == 2
    assert words in result.err
    assert (file.read_bytes(), contents(tmp_path / "data/ledger.db"), set(tmp_path.rglob("*"))) == before


@on_sqlite
def test_a_backup_that_needs_migrating_is_migrated_on_a_copy(cli, tmp_path):
    submit(cli, "A-1")
    cli("backup", "saved")
    edit(file := tmp_path / "saved", "DROP TABLE requests")
    before = file.read_bytes()
    assert cli("restore", file, DATA_DIR="fresh").code == 0
    assert (listed(cli, DATA_DIR="fresh"), file.read_bytes()) == (["A-1"], before)


@on_sqlite
def test_a_key_from_the_environment_stays_out_of_the_file_and_is_needed_to_restore(cli, tmp_path):
    key = new_secret()
    submit(cli, "A-1", LEDGER_SIGNING_KEY=key)
    assert "does not hold the signing key" in cli("backup", "saved", LEDGER_SIGNING_KEY=key).out
    assert key.encode() not in (tmp_path / "saved").read_bytes()
    assert "key is missing" in cli("restore", "saved", DATA_DIR="fresh").err
    assert "not signed with" in cli("restore", "saved", DATA_DIR="fresh", LEDGER_SIGNING_KEY=new_secret()).err
    assert cli("restore", "saved", DATA_DIR="fresh", LEDGER_SIGNING_KEY=key).code == 0
    assert not (tmp_path / "fresh/signing.key").exists()


def test_backup_refuses_no_store_a_taken_name_and_a_missing_folder(cli, tmp_path):
    assert "no store to back up" in cli("backup", "saved").err
    submit(cli, "A-1")
    (tmp_path / "saved").write_text("mine")
    assert "already exists" in cli("backup", "saved").err
    assert (tmp_path / "saved").read_text() == "mine"
    assert "folder exists" in cli("backup", "nowhere/saved").err


@on_sqlite
def test_the_move_keeps_every_row_and_the_old_card_still_works(bot, cli, postgres, tmp_path):
    card = bot.ask(r'supplier="Bücher \N & Söhne" spend=75k data=yes security=yes sanctions=clear')
    bot.settle()
    bot.stop()
    submit(cli, "A-1")  # Its card is a job that is still queued.
    url, before = postgres["DATABASE_URL"], contents(tmp_path / "data/ledger.db")
    assert before["jobs"] and before["messages"]

    assert "not signed with" in cli("move-to-postgres", **postgres).err
    moved = cli("move-to-postgres", "--json", DATABASE_URL=url).json
    assert moved["requests"] == 2
    assert "set LEDGER_SIGNING_KEY" in moved["notes"][-1]
    assert contents(url) == before
    assert not (tmp_path / "data/ledger.db").exists()

    bot.start(DATABASE_URL=url, LEDGER_SIGNING_KEY=(tmp_path / "data/signing.key").read_text())
    bot.dana.click(card, "Approve")
    bot.shows(card, "and recorded")
    bot.settle()
    assert len(bot.slack.messages()) == 2


@on_sqlite
def test_the_move_needs_a_store_and_an_empty_database(cli, postgres):
    assert "DATABASE_URL is not set" in cli("move-to-postgres").err
    assert "to move" in cli("move-to-postgres", **postgres).err
    submit(cli, "A-1")
    submit(cli, "B-1", **postgres)
    assert cli("move-to-postgres", DATABASE_URL=postgres["DATABASE_URL"]).code == 1
    assert (listed(cli), listed(cli, **postgres)) == (["A-1"], ["B-1"])
