"""Every store that an earlier version wrote must open, and its paused request must finish."""

import json
import math
import shutil
from contextlib import ExitStack
from datetime import UTC, datetime
from pathlib import Path

import pytest

from supplier_agent.audit.verify.evidence import check_bundle
from supplier_bot.jobs.kinds import KINDS
from supplier_bot.sandbox.files import File
from supplier_bot.sandbox.screens import Message
from supplier_bot.sandbox.workspace import ResponseUrl
from tests.books.connecting import books_settings, connect
from tests.payables.desk import FIRST, NAME, who
from tests.standins.mailbox import Mailbox
from tests.standins.quickbooks import REALM, QuickBooksStandIn
from tests.stores import finance
from tests.stores.write import CONTRACT, Receiver, sql

STORES = sorted(path.parent for path in Path(__file__).parent.glob("*/expected.json"))
WITH_JOBS = [store for store in STORES if store.name.endswith("queued-jobs")]
WITH_FINANCE = [store for store in STORES if (store / "pack").exists()]


def folder_name(folder):
    return folder.name


@pytest.fixture
def old(kept, office):
    """Puts a copy of the store in place, and returns what it holds."""
    shutil.copytree(kept / "data", office.env["DATA_DIR"])
    expected = json.loads((kept / "expected.json").read_text())
    with ExitStack() as stack:
        if kept in WITH_FINANCE:
            restore_finance(office, kept, expected, stack.enter_context(QuickBooksStandIn()))
        if "messages" in expected:
            restore_slack(office, expected)
        yield expected
        office.stop()


def restore_finance(office, kept, old, intuit):
    finance.hire_payables(office)
    intuit.currency = "GBP"
    intuit.restore(old["books"])
    office.env |= books_settings("quickbooks", intuit.url) | {"POLICY_DIR": str(kept / "pack")}


def go_back_to_its_day(office):
    """Sets the clock to just after the last event, while no approval or delegation has run out."""
    [(last,)] = sql(office, "SELECT max(json_extract(body, '$.at')) FROM events")
    office.days_later = (datetime.fromisoformat(last) - datetime.now(UTC)).total_seconds() / 86400


def restore_slack(office, old):
    """Makes this sandbox the Slack that the store knew: its address, its messages and what its jobs refer to."""
    sql(office, f"UPDATE jobs SET payload = replace(payload, '{old['slack_url']}', '{office.slack.url}')")
    workspace = office.slack._workspace
    for user in list(workspace.users):
        workspace.dm(user)
    for message in old["messages"]:
        workspace.add(Message(**message | {"shared": ()}))
    for (text,) in sql(office, "SELECT payload FROM jobs"):
        payload = json.loads(text)
        if url := payload.get("origin", {}).get("response_url"):
            address = ResponseUrl(payload["origin"]["user"], office.slack.channel, None, math.inf)
            workspace.response_urls[url.rpartition("/")[2]] = address
        for file in payload.get("files", ()):
            workspace.files[file["id"]] = File(file["name"], CONTRACT, file["user"], file["id"])


@pytest.mark.parametrize("kept", STORES, ids=folder_name)
def test_an_old_store_reads_the_same(office, old, cli):
    run = office.open()
    assert {name: run.service.queries.case(name).status for name in old["statuses"]} == old["statuses"]
    assert {row["request_id"]: row["status"] for row in run.service.queries.requests(10)} == old["statuses"]
    for before, now in zip(old["records"], office.records(), strict=True):
        assert now.items() >= before.items()
    assert [name for name in old["statuses"] if not run.replayer.replay(name).ok] == []
    paused = run.workflow.graph.get_state({"configurable": {"thread_id": old["paused"]}})
    assert paused.next == ("review",)
    if "evidence" in old:
        assert not check_bundle(old["evidence"].encode()).fault
    assert cli("verify", **office.env).code == 0


@pytest.mark.parametrize("kept", [store for store in STORES if store not in WITH_JOBS], ids=folder_name)
def test_the_button_of_an_old_card_finishes_its_request(office, old):
    bot = office.start()
    blocks = [
        {"type": "actions", "block_id": button.pop("block_id"), "elements": [button]} for button in old["buttons"]
    ]
    bot.dana.click(Message(bot.slack.channel, "1.000000", bot.slack.bot_user_id, blocks=blocks), "Approve")
    bot.told(bot.rita, "was approved by <@UDANA>")
    bot.settle()
    statuses = {name: bot.run.service.queries.case(name).status for name in old["statuses"]}
    assert statuses == old["statuses"] | {old["paused"]: "APPROVED_AND_RECORDED"}
    assert [record["request_id"] for record in bot.records()[len(old["records"]) :]] == [old["paused"]]


@pytest.mark.parametrize("kept", WITH_JOBS, ids=folder_name)
def test_old_jobs_finish_and_the_posted_card_still_works(office, old, kept):
    for kind, lane, text in sql(office, "SELECT kind, lane, payload FROM jobs"):
        payload = json.loads(text)
        assert lane == ("files" if "files" in payload else KINDS[kind].lane)
        assert all(isinstance(payload[key], wanted) for key, wanted in KINDS[kind].payload.items()), kind

    go_back_to_its_day(office)
    with Mailbox() as mailbox, Receiver() as receiver:
        bot = office.start(**mailbox.env(), **receiver.env())
        slack, rita, dana, ada = bot.slack, bot.rita, bot.dana, bot.ada
        slack.wait(lambda: not bot.run.jobs.backlog(), timeout=60)
        card = next(card for card in slack.messages() if "PAUSED-1" in card.text)
        dana.click(card, "Approve")
        bot.shows(card, "and recorded")
        bot.settle()
        assert bot.run.jobs.stuck() == []
        bot.stop()

    statuses = {row["request_id"]: row["status"] for row in bot.open().service.queries.requests(100)}
    assert statuses == old["statuses"] | {
        "PAUSED-1": "APPROVED_AND_RECORDED",
        "CLICKED-1": "APPROVED_AND_RECORDED",
        "UNASSESSED-1": "PENDING",
        "QUEUED-1": "PENDING",
        "BLOCKED-1": "PENDING",
        "BIRCH-1": "PENDING",
    }
    assert sorted((message["type"], message["data"]["request_id"]) for message in receiver.got) == [
        ("request.approved", "CLICKED-1"),
        ("request.approved", "PAUSED-1"),
        ("request.rejected", "REJECTED-1"),
    ]
    assert len(mailbox.to("kim@alder.example")) == 1
    assert "POSTED-1" in dana.home.text
    effects = {
        rita: [
            "Received as *POSTED-1*",
            "From the rules",
            "The signed contract is kept with *RECORDED-1*",
            "Your latest requests",
            "to sam@alder.example, waits for an approver",
            "Open the dashboard",
            "Dry run: it needs an ordinary review",
            "Pellucid Print: ✅ *Approved*",
            "You have no delegate",
            "*ENDING-1* is marked not to renew",
        ],
        dana: ["The evidence for *RECORDED-1* is in your direct messages"],
        ada: [
            "Suspended: do not buy",
            "<@UOMAR> stands in for you",
            "EVALUATION",
            "leave them out.\nscan.pdf is damaged",
        ],
    }
    for person, expected in effects.items():
        told = [message.text for message in person.private() + person.dms()]
        assert [words for words in expected if not any(words in text for text in told)] == []

    posts = [post for channel in slack._workspace.channels for post in slack.messages(channel)]
    shown = [message for post in posts for message in (post, *slack.replies(post))]
    marks = [json.dumps(message.metadata) for message in shown if message.metadata]
    assert len(marks) == len(set(marks))
    thread = [reply.text for reply in slack.replies(card)]
    steps = ("Submitted by", "Assessed:", "Recorded in the ledger", "Memo on")
    places = [[0], [1], [2], [3]] if kept.name == "0.1.0-queued-jobs" else [[0], [0], [1], [2]]
    assert [[place for place, text in enumerate(thread) if step in text] for step in steps] == places
    assert {message["ts"] for message in old["messages"]} < {message.ts for message in shown}


@pytest.mark.parametrize("kept", WITH_FINANCE, ids=folder_name)
def test_finance_finds_what_it_left_and_finishes_a_change_of_account(office, old):
    sql(office, "DELETE FROM jobs")
    run = office.start().run
    assert finance.seen_by_finance(run) == old["finance"]
    assert run.service.queries.attachment("RECORDED-1", "contract.txt", who("URITA")).data == CONTRACT
    assert run.books_connection.saved().company_id == REALM
    connect(run, REALM, "access-0", "refresh-0")  # The stand-in has a new address.
    assert run.books_sync.run().changes == []
    assert run.workflow.graph.get_state({"configurable": {"thread_id": old["details"]}}).next == ("review",)
    finance.call_back_and_approve(office, old["details"])
    office.days_later = 3
    assert run.service.showing.show(NAME, who("UPAM")).account_last4 == "5432"


@pytest.mark.parametrize("kept", WITH_FINANCE, ids=folder_name)
def test_an_old_backup_brings_back_the_ledger_and_the_vault(kept, cli):
    old = json.loads((kept / "expected.json").read_text())
    assert cli("restore", kept / "store.backup").code == 0
    assert {row["request_id"]: row["status"] for row in cli("list", "--json").json} == old["statuses"]
    shown = cli("details", "show", NAME, "--reveal", "--as", "UPAM", "--json", GROUP_PAYABLES="UPAM,UPAT")
    assert shown.json["iban"] == FIRST["iban"]
    assert cli("verify").code == 0
