"""The whole ledger: seals, keys, derived tables, and seeded changes to its rows."""

import random
import shutil

import pytest
from sqlalchemy import JSON, text
from sqlalchemy.exc import DataError, IntegrityError

from supplier_agent.audit.verify.seals import HEADS_IN_A_PAGE, make_seal
from supplier_agent.audit.verify.whole_store import verify
from supplier_agent.domain.approval.actions import Approve, Reject
from supplier_agent.domain.approval.events import Withdrawn
from supplier_agent.domain.approval.people import OPERATOR, Caller
from supplier_agent.service.uploads import Upload
from supplier_agent.store.ledger.keys import SigningKey, new_secret
from supplier_agent.store.ledger.streams import Ledger
from supplier_agent.store.schema import DERIVED, TRUTH, events
from supplier_agent.text.errors import SetupError
from supplier_bot.jobs.sealing import seal_soon
from tests.flow.test_ledger import sql
from tests.harness import a_request

RITA, DANA = Caller("URITA", "terminal"), Caller("UDANA", "terminal")
TABLES = (events, events, *TRUTH, *DERIVED)


def history(run, first=1):
    """An approved request, a rejected one, and one that waits."""
    for number, verdict in enumerate([Approve(None), Reject(None, "No."), None], first):
        name, files = f"R-{number}", [Upload("note.txt", f"Note {number}".encode())]
        run.service.submit(a_request(request_id=name, supplier_name=f"Quillon {number}"), RITA, files=files)
        run.finish(name)
        if verdict:
            run.service.execute(name, verdict, DANA)
            run.finish(name)
    return run


def test_a_seal_exposes_what_was_removed_and_a_later_seal_does_not_hide_it(office, either_store):
    run = history(office.open(**either_store))
    make_seal(run.cases)
    assert verify(run.cases).faults == []
    sql(run, "DELETE FROM events WHERE stream = 'request/R-1' OR (stream = 'request/R-2' AND seq = 6)")
    for table in ("requests", "records", "register"):
        sql(run, f"DELETE FROM {table} WHERE request_id = 'R-1'")
    sql(run, "UPDATE register SET spend_cents = 1 WHERE request_id = 'R-3'")
    make_seal(run.cases)
    assert {str(fault) for fault in verify(run.cases).faults} >= {
        "request/R-1: event 7, which seal 1 covers, was removed or replaced.",
        "request/R-2: event 6, which seal 1 covers, was removed or replaced.",
        "request/R-3: the table register differs from the ledger in spend_cents.",
    }
    assert run.service.execute("R-2", Approve(None), DANA).refusal == "halted"


def test_the_seal_in_slack_exposes_an_older_database(office, cli):
    history(office.open())
    office.stop()
    shutil.copytree(office.folder / "data", office.folder / "older")
    bot = office.start()
    seal = cli("seal", "--json", **bot.env).json["seal"]
    assert seal in bot.slack.wait(lambda: [m.text for m in bot.slack.messages() if "Ledger seal 1" in m.text])[0]
    assert cli("verify", "--json", **bot.env).json["ok"]
    bot.stop()

    older = bot.env | {"DATA_DIR": str(bot.folder / "older")}
    failed = cli("verify", **older)
    assert (failed.code, f"the seal {seal[:16]} is not in this ledger" in failed.out) == (1, True)
    seal_soon(bot.start(**older).run.cases)
    bot.told(bot.ada, "older or another database")
    bot.slack.wait(lambda: sum("Ledger seal" in message.text for message in bot.slack.messages()) == 2)
    assert "was found to be an older copy" in cli("verify", **older).out
    assert cli("verify", "--seal", seal, **older).code == 1


def test_a_running_bot_follows_a_new_key_and_the_old_one_signs_nothing_more(office, cli):
    run = history(office.open())
    old = run.cases.ledger.key
    for _ in range(2):
        fingerprint = cli("rotate-key", "--json", **office.env).json["fingerprint"]
    run.service.execute("R-3", Approve(None), DANA)
    run.finish("R-3")
    assert [record["request_id"] for record in office.records()] == ["R-1", "R-3"]
    assert cli("verify", "--json", **office.env).json.items() >= {"ok": True, "fingerprint": fingerprint}.items()
    with pytest.raises(SetupError, match="was rotated"), run.database.write() as connection:
        Ledger(old).append(connection, "request/R-3", [Withdrawn()], OPERATOR)

    sql(run, "UPDATE events SET stream = 'aside' WHERE stream = 'system'")
    with run.database.write() as connection:
        Ledger(old).append(connection, "request/R-3", [Withdrawn()], OPERATOR)
    sql(run, "UPDATE events SET stream = 'system' WHERE stream = 'aside'")
    assert run.service.queries.case("R-3").halted == "event 8 is signed with a key that was retired"
    assert [record["request_id"] for record in office.records()] == ["R-1"]


def test_a_key_from_the_settings_is_rotated_into_a_file(cli, tmp_path):
    old = {"LEDGER_SIGNING_KEY": new_secret()}
    assert cli("rotate-key", **old).code == 2
    fingerprint = cli("rotate-key", "--out", "new.key", "--json", **old).json["fingerprint"]
    assert SigningKey(secret := (tmp_path / "new.key").read_text()).fingerprint == fingerprint
    assert (cli("verify", LEDGER_SIGNING_KEY=secret).code, cli("verify", **old).code) == (0, 2)


def changed(value, chance):
    if value is None or isinstance(value, int):
        return "1" if value is None else value + 1 if value > 1 else type(value)(1 - value)
    at = chance.randrange(len(value) + 1)
    new = chance.choice('0189afAZ"{}, é')
    new = new.encode() if isinstance(value, bytes) else new
    return value[:at] + chance.choice([new, new[:0]]) + value[at + chance.randrange(2) :]


def rows_in(run, table):
    columns = [f"cast({c.name} AS text) AS {c.name}" if isinstance(c.type, JSON) else c.name for c in table.c]
    return [row._asdict() for row in sql(run, f"SELECT {', '.join(columns)} FROM {table} ORDER BY 1, 2")]


def replace_row(run, table, old, new):
    """Either row may be None."""
    with run.database.write() as connection:
        if old:
            key = " AND ".join(f"{column.name} = :{column.name}" for column in table.primary_key)
            connection.execute(text(f"DELETE FROM {table} WHERE {key}"), old)
        if new:
            connection.execute(text(f"INSERT INTO {table} ({', '.join(new)}) VALUES (:{', :'.join(new)})"), new)


def test_every_single_change_to_a_row_is_caught(office, either_store, request):
    run = history(office.open(**either_store))
    make_seal(run.cases)
    with run.database.write() as connection:
        run.cases.ledger.rotate(connection, SigningKey(secret := new_secret()), OPERATOR)
    run = history(office.open(**either_store | {"LEDGER_SIGNING_KEY": secret}), 4)
    seal, chance, missed, count = make_seal(run.cases).hash, random.Random(7), [], 0
    rows = {table: rows_in(run, table) for table in TABLES}
    while count < (10_000 if request.config.getoption("--long") else 50):
        table = chance.choice(TABLES)
        row = chance.choice(rows[table])
        column = chance.choice(list(row))
        value = changed(row[column], chance)
        # The last digit of a signature has bits that carry nothing.
        if value == row[column] or (column == "signature" and value[:85] == row[column][:85]):
            continue
        edit = row | {column: value} if count % 10 else None
        try:
            replace_row(run, table, row, edit)
        except (DataError, IntegrityError):  # The database itself refused the change.
            continue
        if not verify(run.cases, seal, halt=False).failed:
            missed.append((table.name, column, value))
        replace_row(run, table, edit, row)
        count += 1
    assert (missed, verify(run.cases, seal).faults) == ([], [])


@pytest.mark.parametrize("sealed", [False, True])
def test_a_rejection_that_was_removed_cannot_become_an_approval(office, cli, sealed):
    run = history(office.open())
    if sealed:
        with run.database.write() as connection:
            for number in range(HEADS_IN_A_PAGE):
                run.cases.ledger.append(connection, f"aside/{number}", [Withdrawn()], OPERATOR)
        assert len(make_seal(run.cases).event.pages) == 2
        run.service.execute("R-3", Approve(None), DANA)
        run.finish("R-3")  # From now on, only the page that can hold a request is read for it.
        sql(run, "UPDATE requests SET status = 'PENDING' WHERE request_id = 'R-2'")
    sql(run, "DELETE FROM events WHERE stream = 'request/R-2' AND seq = 6")
    assert cli("replay", "R-2", **office.env).code == 1
    run.service.execute("R-2", Approve(None), DANA)
    run.finish("R-2")
    assert run.service.queries.case("R-2").status == "HALTED"


def test_neither_an_absent_store_nor_a_lost_system_chain_passes(office, cli, tmp_path):
    assert (cli("verify", DATA_DIR="typo").code, (tmp_path / "typo").exists()) == (2, False)
    run = history(office.open())
    sql(run, "UPDATE events SET body = cast(x'ff80' AS text) WHERE stream = 'request/R-1' AND seq = 3")
    sql(run, "DELETE FROM events WHERE stream = 'system'")
    assert [cli(*words, **office.env).code for words in (["seal"], ["export", "records"])] == [1, 1]
    assert [fault["stream"] for fault in cli("verify", "--json", **office.env).json["faults"]] == [
        "system",
        "request/R-1",
    ]
