import asyncio
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest
from mcp import Client, StdioServerParameters

from supplier_bot.cli.mcp_server import build_server
from supplier_bot.settings import parse_settings
from supplier_bot.wiring import Runtime
from tests.harness import copy_pack

NORTHSTAR = {
    "supplier_name": "Northstar Analytics",
    "annual_spend_usd": 75000,
    "handles_customer_data": False,
    "security_review_complete": False,
    "sanctions_screening": "clear",
}


@pytest.fixture
def pack(tmp_path):
    return copy_pack(tmp_path / "pack")


@pytest.fixture
def env(tmp_path, pack):
    return {
        "DATA_DIR": str(tmp_path / "data"),
        "POLICY_DIR": str(pack),
        "EMBEDDINGS": "off",
        "GROUP_DIRECTORS": "UDANA",
    }


def talk(env, conversation):
    async def connected(server):
        async with Client(server) as client:
            return await conversation(client)

    with Runtime(parse_settings(env)) as run:
        return asyncio.run(connected(build_server(run)))


def call(env, tool, **arguments):
    return talk(env, lambda client: client.call_tool(tool, arguments))


def tools(env):
    return {tool.name: tool for tool in talk(env, lambda client: client.list_tools()).tools}


def test_every_tool_is_typed_and_read_only(env):
    listed = tools(env)
    assert sorted(listed) == ["check_request", "get_policy", "search_policies"]
    assert all(tool.annotations.read_only_hint and tool.output_schema["properties"] for tool in listed.values())
    schema = listed["check_request"].input_schema
    jsonschema.validate({"request": NORTHSTAR}, schema)
    with pytest.raises(jsonschema.ValidationError, match="'maybe' is not one of"):
        jsonschema.validate({"request": NORTHSTAR | {"sanctions_screening": "maybe"}}, schema)


def test_what_search_finds_can_be_fetched_by_id(env):
    [found] = call(env, "search_policies", query="sanctions lists", limit=1).structured_content["passages"]
    assert (found["policy_id"], found["file"]) == ("POL-CMP-003", "policies.json")
    assert call(env, "get_policy", policy_id="POL-CMP-003").structured_content == found


@pytest.mark.parametrize(
    ("spend", "gate_status", "policy"),
    [("50k", "DIRECTOR_REVIEW_REQUIRED", "POL-FIN-002"), (49999.99, "HUMAN_REVIEW_REQUIRED", "POL-PRC-004")],
)
def test_the_dry_run_says_who_decides_and_stores_nothing(env, spend, gate_status, policy):
    result = call(env, "check_request", request=NORTHSTAR | {"annual_spend_usd": spend}).structured_content
    assert (result["gate_status"], result["policy_ids"]) == (gate_status, [policy])
    assert "directors" in result["steps"][0]["groups"]
    assert not Path(env["DATA_DIR"]).exists()


@pytest.mark.parametrize(
    ("tool", "arguments", "remedy"),
    [
        ("get_policy", {"policy_id": "POL-FIN-02"}, "Did you mean POL-FIN-002?"),
        ("get_policy", {"policy_id": "rules.toml"}, "There is no passage rules.toml."),
        ("search_policies", {"query": "  "}, "at least 1 character"),
        ("search_policies", {"query": "spend", "limit": 500}, "less than or equal to 20"),
        ("check_request", {"request": NORTHSTAR | {"purpos": "x"}}, "Did you mean purpose?"),
        ("check_request", {"request": {}}, "supplier_name: This is required."),
    ],
)
def test_bad_arguments_get_a_remedy(env, tool, arguments, remedy):
    result = call(env, tool, **arguments)
    assert result.is_error
    assert remedy in result.content[0].text


def test_a_pack_of_prose_alone_offers_no_dry_run(env, pack):
    (pack / "rules.toml").unlink()
    (pack / "approvals.csv").unlink()
    assert sorted(tools(env)) == ["get_policy", "search_policies"]


def test_a_missing_pack_stops_the_command_before_it_serves(env, tmp_path):
    command = [Path(sys.executable).with_name("supplier-bot"), "mcp"]
    ended = subprocess.run(
        command, env=env | {"POLICY_DIR": "none"}, cwd=tmp_path, input="", capture_output=True, text=True
    )
    assert (ended.returncode, ended.stdout) == (2, "")
    assert "Correct POLICY_DIR" in ended.stderr


def test_the_command_serves_over_stdio(env, tmp_path):
    command = str(Path(sys.executable).with_name("supplier-bot"))

    async def conversation():
        async with Client(StdioServerParameters(command=command, args=["mcp"], env=env, cwd=tmp_path)) as client:
            found = await client.call_tool("search_policies", {"query": "director approval"})
            checked = await client.call_tool("check_request", {"request": NORTHSTAR})
            return found.structured_content["passages"][0]["policy_id"], checked.structured_content["gate_status"]

    assert asyncio.run(conversation()) == ("POL-FIN-002", "DIRECTOR_REVIEW_REQUIRED")
    assert [path.name for path in (tmp_path / "data").iterdir()] == ["index"]
