import os
import subprocess
import sys
from typing import TypedDict

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from langgraph.types import Command, interrupt
from pydantic import BaseModel

from supplier_agent.domain.rules.passage import Passage
from supplier_agent.model.gemini import Gemini
from supplier_agent.model.tracing import Tracer, span
from supplier_agent.policy.search.embedders import GeminiEmbedder
from supplier_agent.policy.search.index import PolicyIndex
from tests.standins.gemini import GeminiStandIn

MARKERS = [b"M-input", b"M-span", b"M-result", b"M-output", b"M-interrupt", b"M-resume", b"M-error", b"M-config"]


class State(TypedDict):
    text: str


class Anything(BaseModel):
    pass


def graph_of(*nodes):
    builder = StateGraph(State).add_sequence(nodes).add_edge(START, nodes[0].__name__)
    return builder.compile(checkpointer=InMemorySaver())


def run_with_markers(tracer):
    def draft(state):
        with span("step", "chain", {"text": "M-span"}) as outputs:
            outputs["text"] = "M-result"
        return {"text": "M-output"}

    def review(state):
        interrupt("M-interrupt")
        with span("failing", "chain", {}):
            raise ValueError("M-error")

    graph, config = graph_of(draft, review), {"configurable": {"thread_id": "M-config"}}
    with tracer.run():
        graph.invoke({"text": "M-input"}, config)
    with pytest.raises(ValueError, match="M-error"), tracer.run():
        graph.invoke(Command(resume="M-resume"), config)
    tracer.close()


def run_python(code, env):
    return subprocess.run(
        [sys.executable, "-c", code], env={**os.environ, **env}, capture_output=True, text=True, timeout=120
    )


def test_search_and_model_calls_nest_under_their_nodes_in_one_trace(langsmith, tmp_path):
    def retrieve(state):
        index.search((Passage("POL-1", "Spend", "Directors approve spend.", "p.json"),), "spend", 1)

    def draft(state):
        gemini.generate(Anything, "", "Well?")

    tracer = Tracer(True, langsmith.api_key, langsmith.url, project="ours")
    with GeminiStandIn() as server, tracer.run():
        gemini = Gemini(server.api_key, "gemini-3.8-flash", server.url)
        index = PolicyIndex(tmp_path, GeminiEmbedder(gemini))
        graph_of(retrieve, draft).invoke({"text": ""}, {"configurable": {"thread_id": "1"}})
    tracer.close()

    names = {run["id"]: run["name"] for run in langsmith.runs}
    assert {(run["name"], names.get(run["parent_run_id"])) for run in langsmith.runs} == {
        ("LangGraph", None),
        ("retrieve", "LangGraph"),
        ("retrieval", "retrieve"),
        ("embedding", "retrieval"),
        ("draft", "LangGraph"),
        ("gemini", "draft"),
    }
    assert len({run["trace_id"] for run in langsmith.runs}) == 1
    assert {run["session_name"] for run in langsmith.runs} == {"ours"}


def test_supplier_text_is_hidden(langsmith):
    run_with_markers(Tracer(True, langsmith.api_key, langsmith.url))
    assert {"step", "failing"} <= {run["name"] for run in langsmith.runs}
    assert [marker for marker in MARKERS if marker in langsmith.raw] == []


def test_an_admin_can_opt_in_to_text(langsmith):
    run_with_markers(Tracer(True, langsmith.api_key, langsmith.url, show_text=True))
    assert [marker for marker in MARKERS if marker not in langsmith.raw] == []


def test_a_disabled_tracer_overrules_the_environment(langsmith):
    code = """
from langchain_core.runnables import RunnableLambda
from supplier_agent.model.tracing import Tracer, span
with span("outside", "chain", {}), Tracer().run(), span("inside", "chain", {}):
    RunnableLambda(print).invoke("done")
"""
    assert run_python(code, langsmith.env()).stdout == "done\n"
    assert langsmith.raw == b""


def test_a_hanging_langsmith_does_not_keep_the_process_alive(langsmith):
    langsmith.hang = True
    code = f"""
import threading
from supplier_agent.model.tracing import Tracer, span
tracer = Tracer(True, {langsmith.api_key!r}, {langsmith.url!r})
with tracer.run(), span("step", "chain", dict()):
    pass
tracer.close()
print([thread.name for thread in threading.enumerate() if not thread.daemon])
"""
    result = run_python(code, {})
    assert (result.returncode, result.stdout, result.stderr) == (0, "['MainThread']\n", "")


def test_heavy_libraries_load_only_on_first_use():
    code = """
import sys
import supplier_agent.policy.search.index, supplier_agent.policy.search.embedders, supplier_agent.policy.prose
from supplier_agent.model.tracing import span
with span("outside", "chain", {}):
    print({"lancedb", "pyarrow", "onnxruntime", "huggingface_hub", "google.genai", "langsmith"} & set(sys.modules))
"""
    assert run_python(code, {}).stdout == "set()\n"
