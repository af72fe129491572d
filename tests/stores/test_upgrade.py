"""Every store that an earlier version wrote must open, and its paused request must finish."""

import json
import shutil
from pathlib import Path

import pytest

from supplier_agent.audit.verify.evidence import check_bundle
from supplier_bot.sandbox.screens import Message

STORES = sorted(path.parent for path in Path(__file__).parent.glob("*/expected.json"))


@pytest.fixture(params=STORES, ids=lambda folder: folder.name)
def old(request, office):
    """Puts a copy of the store in place, and returns what it holds."""
    shutil.copytree(request.param / "data", office.env["DATA_DIR"])
    return json.loads((request.param / "expected.json").read_text())


def test_an_old_store_reads_the_same(office, old):
    run = office.open()
    assert {name: run.service.queries.case(name).status for name in old["statuses"]} == old["statuses"]
    assert {row["request_id"]: row["status"] for row in run.service.queries.requests(10)} == old["statuses"]
    for before, now in zip(old["records"], office.records(), strict=True):
        assert now.items() >= before.items()
    paused = run.workflow.graph.get_state({"configurable": {"thread_id": old["paused"]}})
    assert paused.next == ("review",)
    if "evidence" in old:
        assert not check_bundle(old["evidence"].encode()).fault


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
