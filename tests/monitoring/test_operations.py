import json
import os
import signal
import subprocess
import urllib.error
import urllib.request

import pytest
from prometheus_client.parser import text_string_to_metric_families
from sqlalchemy.exc import DBAPIError

from supplier_agent.store.ledger.blobs import put_blob
from tests.harness import NORTHSTAR, PROGRAM, SMALL, honest_draft
from tests.standins.gemini import error


def health(bot):
    try:
        with urllib.request.urlopen(f"{bot.url}/health") as reply:
            return reply.status, json.load(reply)
    except urllib.error.HTTPError as reply:
        return reply.code, json.load(reply)


def test_health_fails_while_only_small_writes_fit(bot):
    bot.settle()
    assert health(bot)[0] == 200
    with pytest.raises(DBAPIError, match="full"), bot.run.database.write() as connection:
        connection.exec_driver_sql("PRAGMA max_page_count=1")  # No more than it has.
        put_blob(connection, os.urandom(1_000_000))
    bot.slack.wait(lambda: health(bot)[1]["database"] == "out of space")


@pytest.mark.parametrize("mode", ["socket"])
def test_health_follows_the_slack_connection(bot):
    assert health(bot) == (200, {"status": "ok", "database": "ok", "worker": "ok", "slack": "ok"})
    bot.slack.fail("apps.connections.open", times=None, error="internal_error")
    bot.slack.drop_sockets()
    bot.slack.wait(
        lambda: health(bot) == (503, {"status": "failing", "database": "ok", "worker": "ok", "slack": "disconnected"})
    )
    bot.slack.mend()
    bot.slack.wait(lambda: health(bot)[0] == 200)


def test_metrics_count_requests_and_jobs(bot):
    bot.ask()
    bot.settle()
    with urllib.request.urlopen(f"{bot.url}/metrics") as reply:
        families = text_string_to_metric_families(reply.read().decode())
    values = {(sample.name, *sample.labels.values()): sample.value for family in families for sample in family.samples}
    assert values["supplier_bot_requests", "PENDING"] == values["supplier_bot_job_seconds_count", "submit"] == 1
    assert values["supplier_bot_jobs_stuck",] == 0


def test_sigterm_finishes_what_was_acknowledged(office, gemini):
    gemini.answer, gemini.latency = honest_draft, 0.5
    office.env |= gemini.env()
    process = office.spawn()
    office.ask(SMALL)  # The first draft loads the SDK, which on a busy machine takes longer than the drain.
    office.rita.command(NORTHSTAR)
    process.send_signal(signal.SIGTERM)
    assert process.wait() == 0
    assert "Northstar" in office.slack.messages()[1].text


def test_logs_are_json_with_the_request_id_and_no_secret_or_supplier_text(office, gemini, capfd):
    gemini.answer = lambda _: error(400, "invalid_request", "Bad input near Northstar")
    office.env |= gemini.env()
    process = office.spawn()
    office.slack.fail("chat.postMessage", error="internal_error")
    office.reject(office.dana, office.ask(f"{NORTHSTAR} id=R-1 purpose=Zanzibar"), "Quixotic")
    office.settle()
    office.kill(process)
    logged = capfd.readouterr().err
    lines = [json.loads(line) for line in logged.splitlines()]
    assert {"Submitted", "Rejected"} <= {line["message"] for line in lines if line.get("request_id") == "R-1"}
    assert any(line["level"] == "WARNING" and line.get("request_id") == "R-1" for line in lines)
    secrets = [office.env[name] for name in ("SLACK_BOT_TOKEN", "SLACK_SIGNING_SECRET", "GEMINI_API_KEY")]
    assert [word for word in ("Northstar", "Zanzibar", "Quixotic", *secrets) if word in logged] == []


def test_postgres_without_a_shared_key_is_refused(office):
    env = os.environ | office.env | {"DATABASE_URL": office.slack.url.replace("http://", "postgres://bot:hunter2@")}
    ended = subprocess.run([*PROGRAM, "serve"], env=env, cwd=office.folder, capture_output=True, text=True)
    assert (ended.returncode, "LEDGER_SIGNING_KEY" in ended.stderr, "hunter2" in ended.stderr) == (2, True, False)


def test_one_persons_rate_does_not_limit_another(office):
    bot = office.start(RATE_LIMIT_PER_MINUTE="2")
    card = bot.ask(by=bot.omar)
    bot.dana.command("help")
    bot.dana.command("")
    bot.dana.modal()
    answers = {"supplier_name": "A", "annual_spend_usd": "1", "sanctions_screening": "clear"}
    ack = bot.dana.submit(answers | {"handles_customer_data": "no"})
    assert "over 2 actions in a minute" in ack.errors["supplier_name"]
    assert "over 2 actions" in bot.dana.command(SMALL).body["text"]
    bot.dana.click(card, "Approve")
    bot.dev.click(card, "Approve")
    assert "by <@UDEV>" in bot.shows(card, "and recorded").text
    assert len(bot.run.service.queries.requests(10)) == 1


def test_oversized_input_is_refused(bot):
    assert "limit of 8,000" in bot.rita.command("x" * 8001).body["text"]
    assert "Shorten it to 3,000" in bot.rita.command(f"{SMALL} purpose={'x' * 3001}").body["text"]
    oversized = urllib.request.Request(f"{bot.url}/slack/events", b"x", {"Content-Length": "1000001"})
    with pytest.raises(urllib.error.HTTPError, match="413"):
        urllib.request.urlopen(oversized)
