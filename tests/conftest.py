import gc
import json
import os
import sys
from types import SimpleNamespace

import pytest
from hypothesis import settings

from supplier_agent.store.ledger.keys import new_secret
from supplier_bot.cli import main
from supplier_bot.settings import Settings
from tests.blockkit_check import check_blocks, check_view
from tests.harness import Office
from tests.postgres import Postgres
from tests.standins.gemini import GeminiStandIn
from tests.standins.langsmith import LangSmithStandIn
from tests.standins.mailbox import Mailbox
from tests.standins.xero import XeroStandIn
from tests.standins.xero_spec import SPEC as XERO_SPEC

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption(
        "--long", action="store_true", help="run the fault tests at full length, and every flow on both stores"
    )


def pytest_collection_finish():
    """Collects garbage as rarely as the program does, and never scans what is loaded by now."""
    gc.set_threshold(20_000)
    gc.freeze()


@pytest.fixture(autouse=True)
def no_ambient_settings(monkeypatch):
    """A developer's own keys and proxies must never reach a test."""
    for name in list(os.environ):
        if name.lower() in Settings.model_fields or name.upper().startswith(("GROUP_", "LANGSMITH_", "LANGCHAIN_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("no_proxy", "127.0.0.1,localhost")


@pytest.fixture
def mode():
    return "http"


@pytest.fixture
def store():
    """Settings that choose the database. The flow and fault tests run on both."""
    return {}


@pytest.fixture(scope="session")
def postgres_server():
    with Postgres() as server:
        yield server


@pytest.fixture
def postgres(postgres_server):
    """Settings for an empty PostgreSQL database."""
    with postgres_server.database() as url:
        yield {"DATABASE_URL": url, "LEDGER_SIGNING_KEY": new_secret()}


@pytest.fixture(params=["sqlite", "postgres"])
def either_store(request):
    return request.getfixturevalue("postgres") if request.param == "postgres" else {}


@pytest.fixture
def office(tmp_path, mode, store):
    """Not yet started. Afterwards, nothing that the bot sent may have broken a rule of Slack's."""
    office = Office(tmp_path, mode, **store)
    yield office
    office.close()
    assert office.slack.violations == []
    for call in office.slack.calls:
        if blocks := call.args.get("blocks"):
            check_blocks(blocks)
        if view := call.args.get("view"):
            check_view(view)


@pytest.fixture
def bot(office):
    return office.start()


@pytest.fixture
def mailbox():
    with Mailbox() as box:
        yield box


@pytest.fixture
def langsmith():
    with LangSmithStandIn() as stand_in:
        yield stand_in


@pytest.fixture
def gemini():
    with GeminiStandIn() as stand_in:
        yield stand_in


@pytest.fixture
def xero():
    if not XERO_SPEC.is_file():
        pytest.skip("needs Xero's description of its API in ../shared/data/xero")
    with XeroStandIn() as stand_in:
        yield stand_in


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys, store):
    """Runs `supplier-bot` in an empty folder. A dict among the arguments becomes a JSON file."""
    monkeypatch.chdir(tmp_path)
    defaults = {"GROUP_DIRECTORS": "UDANA,UDEV", "EMBEDDINGS": "off"} | store

    def run(*arguments, **env):
        for argument in arguments:
            if isinstance(argument, dict):
                (tmp_path / "request.json").write_text(json.dumps(argument))
        words = ["request.json" if isinstance(argument, dict) else str(argument) for argument in arguments]
        with monkeypatch.context() as scope, pytest.raises(SystemExit) as ending:
            for name, value in (defaults | env).items():
                scope.setenv(name, str(value))
            scope.setattr(sys, "argv", ["supplier-bot", *words])
            main()
        gc.set_threshold(20_000)  # A brief command all but turns the collector off.
        out, err = capsys.readouterr()
        return SimpleNamespace(
            code=ending.value.code, out=out, err=err, json=json.loads(out) if "--json" in words else None
        )

    return run
