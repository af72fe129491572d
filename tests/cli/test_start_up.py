import json
import os
import subprocess
import sys

from supplier_agent.domain.approval.events import EVENT_TYPES
from tests.harness import a_request

SCRIPT = """
import contextlib, sys
from supplier_bot.cli import main
with contextlib.redirect_stdout(sys.stderr), contextlib.suppress(SystemExit):
    main()
print(*sys.modules, *sys.modules["supplier_agent.domain.approval.events"].EVENT_TYPES)
if "lancedb" in sys.modules:  # Its remote client was put off, but must still come when it is asked for.
    from lance_namespace_urllib3_client import Configuration
"""
NEVER = {
    "fastapi",
    "google.genai",
    "lance_namespace_urllib3_client.api",
    "rapidfuzz",
    "slack_sdk",
    "supplier_bot.cli.running",
    "supplier_agent.diligence.documents.reader",
    "supplier_agent.diligence.quotes.reader",
    "supplier_agent.evals.upload",
}


def test_commands_load_only_what_they_need_but_know_every_event(tmp_path):
    (tmp_path / "request.json").write_text(json.dumps(a_request(request_id="SUP-1")))
    env = os.environ | {"GROUP_DIRECTORS": "UDANA", "EMBEDDINGS": "off"}

    def loaded(*words, status):
        command = [sys.executable, "-c", SCRIPT, *words]
        ended = subprocess.run(command, env=env, cwd=tmp_path, capture_output=True, text=True)
        assert f"SUP-1: {status}" in ended.stderr
        assert "Traceback" not in ended.stderr
        assert "search index" not in ended.stderr, "An upgrade of LanceDB may have broken policy/search/loading.py."
        return set(ended.stdout.split())

    submit = loaded("submit", "request.json", "--as", "URITA", status="PENDING")
    decide = loaded("decide", "SUP-1", "approve", "--as", "UDANA", status="APPROVED")
    show = loaded("show", "SUP-1", status="APPROVED")
    assert submit & {*NEVER, "lancedb"} == {"lancedb"}
    assert decide & {*NEVER, "lancedb", "sqlalchemy.dialects.postgresql"} == set()
    assert show & {*NEVER, "lancedb", "langgraph", "langsmith", "supplier_agent.service.requests"} == set()
    assert show.isdisjoint({"alembic", "supplier_agent.model.gemini", "supplier_agent.register.suppliers"})
    assert EVENT_TYPES.keys() <= show
