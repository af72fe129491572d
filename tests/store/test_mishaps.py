"""What happens to a store in real use: a pooler, a restore under a running bot, a lost file, a full disk."""

import os
import resource
import subprocess
from pathlib import Path

import httpx
import psycopg

from supplier_agent.store.ledger.keys import new_secret
from tests.harness import PROGRAM, SMALL, a_request, honest_draft
from tests.postgres import Postgres
from tests.web.rest import callers


def test_requests_finish_behind_pgbouncer_and_leave_no_lock(office, postgres, postgres_server):
    with postgres_server.pooled(postgres["DATABASE_URL"]) as url:
        bot = office.start(**postgres | {"DATABASE_URL": url})
        for card in [bot.ask(SMALL.replace("Pellucid", name)) for name in ("Alder", "Birch", "Cedar")]:
            bot.dana.click(card, "Approve")
            bot.shows(card, "and recorded")
        bot.settle()
        assert (len(bot.records()), bot.run.jobs.stuck()) == (3, [])
        bot.stop()
        with psycopg.connect(postgres["DATABASE_URL"]) as direct:
            assert direct.execute("SELECT 1 FROM pg_locks WHERE locktype = 'advisory'").fetchall() == []


def test_a_running_bot_refuses_a_restore_and_misses_its_key(bot, cli):
    bot.ask()
    assert cli("backup", "saved", **bot.env).code == 0
    refused = cli("restore", "saved", "--force", **bot.env)
    assert (refused.code, "The bot is running" in refused.err) == (1, True)

    Path(bot.env["DATA_DIR"], "signing.key").unlink()
    health = httpx.get(f"{bot.url}/health", trust_env=False)
    assert (health.status_code, health.json()["status"], health.json()["signing_key"]) == (200, "degraded", "missing")
    bot.told(bot.ada, "signing key is gone")


def test_a_key_without_its_ledger_starts_no_new_one_and_a_restore_mends_it(cli):
    cli("submit", a_request(), "--as", "URITA")
    cli("backup", "saved")
    Path("data/ledger.db").unlink()
    refused = cli("submit", a_request(), "--as", "URITA")
    assert (refused.code, "supplier-bot restore" in refused.err, Path("data/ledger.db").exists()) == (2, True, False)
    assert cli("restore", "saved", "--json").json["requests"] == 1


def test_an_export_that_finds_no_room_leaves_the_earlier_file(cli, tmp_path):
    cli("list")
    Path("all.csv").write_text("earlier")
    failed = subprocess.run(
        [*PROGRAM, "export", "records", "--out", "all.csv"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50, 50)),
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},  # Or it would leave cut-off bytecode for other tests.
        capture_output=True,
        text=True,
    )
    assert (failed.returncode, "File too large" in failed.stderr, Path("all.csv").read_text()) == (2, True, "earlier")
    assert list(tmp_path.glob(".draft*")) == []


def test_a_request_that_was_stored_before_postgres_stopped_is_answered_as_stored(office, gemini):
    with Postgres() as server:
        gemini.answer = lambda body: server.stop() or honest_draft(body)
        office.start(**gemini.env(), DATABASE_URL=server.url("postgres"), LEDGER_SIGNING_KEY=new_secret())
        answer = callers(office, "rita")[0].post("/requests", json=a_request())
        assert (answer.status_code, answer.json()["status"]) == (201, "ASSESSING")
        gemini.answer = honest_draft
        server.start()
        office.stop()
