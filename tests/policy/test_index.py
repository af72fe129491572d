import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from supplier_agent.domain.rules.passage import Passage
from supplier_agent.model.gemini import Gemini
from supplier_agent.policy.search.embedders import GeminiEmbedder, LocalEmbedder
from supplier_agent.policy.search.index import Found, PolicyIndex
from supplier_agent.text.errors import Unavailable
from tests.shared_data import MODEL_CACHE
from tests.standins.gemini import GeminiStandIn, Raw
from tests.standins.loopback import StandIn

SPEND = Passage("POL-FIN-002", "Spend", "A director approves large annual spend.", "p.json")
DATA = Passage("POL-SEC-001", "Security", "Customer data needs a finished security review.", "p.json")
GIFTS = Passage("gifts.md#top", "Gifts", "Never accept presents during a negotiation.", "gifts.md")
PACK = (SPEND, DATA, GIFTS)


@pytest.fixture
def server():
    with GeminiStandIn() as stand_in:
        yield stand_in


@pytest.fixture
def embedder(server):
    return GeminiEmbedder(Gemini(server.api_key, "gemini-3.8-flash", server.url))


@pytest.fixture
def index(tmp_path, embedder):
    return PolicyIndex(tmp_path / "index", embedder)


def embedded(server):
    """The texts sent for embedding since the last call."""
    texts = [request["content"]["parts"][0]["text"] for body in server.embeddings for request in body["requests"]]
    server.embeddings.clear()
    return texts


def test_search_builds_its_own_index(index, server):
    assert index.search(PACK, "customer data", 1) == Found([DATA], "hybrid", "")
    assert embedded(server)[:2] == [
        "task: search result | query: customer data",
        "title: Spend | text: A director approves large annual spend.",
    ]


def test_only_what_changed_is_embedded_even_after_a_restart(index, server, embedder, tmp_path):
    assert index.sync(PACK) == ""
    embedded(server)
    edited = (replace(SPEND, text="The board approves."), DATA)
    restarted = PolicyIndex(tmp_path / "index", embedder)
    assert restarted.sync(edited) == ""
    assert embedded(server) == ["title: Spend | text: The board approves."]
    assert set(restarted.search(edited, "director presents", 10).passages) == set(edited)
    embedded(server)
    restarted.sync(edited, rebuild=True)
    assert len(embedded(server)) == 2


def test_progress_counts_only_what_has_to_be_embedded(index):
    many = tuple(replace(SPEND, policy_id=f"POL-{number}") for number in range(120))
    calls = []
    for passages in (many, many, (*many, GIFTS)):
        index.sync(passages, progress=lambda done, total: calls.append((done, total)))
    assert calls == [(0, 120), (50, 120), (100, 120), (120, 120), (0, 1), (1, 1)]


def test_two_packs_can_share_a_folder(index, embedder, tmp_path):
    index.sync(PACK)
    assert PolicyIndex(tmp_path / "index", embedder).search((SPEND,), "presents", 5).passages == [SPEND]
    assert index.search(PACK, "presents", 1).passages == [GIFTS]


def test_a_repeated_query_is_remembered_until_the_passages_change(index, server):
    index.search(PACK, "presents", 1).passages.clear()
    embedded(server)
    assert index.search(PACK, "presents", 1).passages == [GIFTS]
    assert embedded(server) == []
    assert index.search((SPEND,), "presents", 1).passages == [SPEND]


def test_exact_wording_beats_the_same_words_in_another_order(index):
    exact = Passage("a", "Terms", "Whatever else the order form may say, notice precedes any renewal.", "a.md")
    jumbled = Passage("b", "Terms", "Any renewal precedes notice.", "b.md")
    assert index.search((jumbled, exact), "notice precedes any renewal", 2).passages == [exact, jumbled]


def test_a_policy_is_found_by_its_id(index):
    assert index.search(PACK, "pol-sec-001", 1).passages == [DATA]


def test_without_an_embedder_words_are_searched_and_the_note_says_so(tmp_path):
    note = "No embedding model is in use. Policies were searched by their words only."
    index = PolicyIndex(tmp_path, None)
    assert index.sync(PACK) == note
    assert index.search(PACK, "negotiations", 3) == Found([GIFTS], "full-text", note)


def test_search_outlasts_a_failing_embedder_and_recovers_with_it(index, server):
    note = "Gemini is unavailable (HTTP 503). Policies were searched by their words only."
    server.fail_embeddings = True
    assert index.sync(PACK) == note
    assert index.search(PACK, "presents", 1) == Found([GIFTS], "full-text", note)
    server.fail_embeddings = False
    assert index.search(PACK, "presents", 1) == Found([GIFTS], "hybrid", "")


def test_any_query_is_safe(index):
    for query in ['"director', '"a director"', "the of and", "' OR 1=1 --", "?!", "\0", "\ud83d", "spend " * 500]:
        found = index.search(PACK, query, 2)
        assert (len(found.passages), found.note) == (2, ""), repr(query)
    assert index.search(PACK, " ", 2).passages == index.search(PACK, "spend", 0).passages == []


def test_a_pack_may_have_no_prose(index):
    index.sync(PACK)
    assert index.sync(()) == ""
    assert index.search((), "spend", 3).passages == []


@pytest.mark.parametrize("restart", [False, True])
@pytest.mark.parametrize("damaged", [None, "**/*", "**/data/*", "**/_indices/**/*"])
def test_a_deleted_or_damaged_folder_is_rebuilt(index, embedder, tmp_path, damaged, restart):
    folder = tmp_path / "index"
    index.sync(PACK)
    if damaged is None:
        shutil.rmtree(folder)
    else:
        files = [path for path in folder.glob(damaged) if path.is_file()]
        assert files
        for path in files:
            path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    index = PolicyIndex(folder, embedder) if restart else index
    assert index.search(PACK, "presents", 1) == Found([GIFTS], "hybrid", "")


def test_a_folder_that_cannot_be_made_is_a_note_not_a_crash(index, tmp_path):
    (tmp_path / "index").write_text("in the way")
    found = index.search(PACK, "presents", 1)
    assert (found.passages, found.method) == ([], "none")
    assert "writable" in found.note


def test_indexes_that_start_together_embed_each_passage_once(server, embedder, tmp_path):
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: PolicyIndex(tmp_path, embedder).search(PACK, "presents", 1), range(4)))
    assert results == [Found([GIFTS], "hybrid", "")] * 4
    assert sum(text.startswith("title:") for text in embedded(server)) == 3


def test_the_local_model_finds_meaning_and_replaces_another_embedder(index, tmp_path):
    local = LocalEmbedder(MODEL_CACHE)
    try:
        local.embed_query("ready?")
    except Unavailable as exc:
        pytest.skip(str(exc))
    index.sync(PACK)
    found = PolicyIndex(tmp_path / "index", local).search(PACK, "vendor sent me champagne, can I keep it?", 1)
    assert found == Found([GIFTS], "hybrid", "")


class RefusingHub(StandIn):
    calls = 0

    def respond(self, path, headers, body):
        self.calls += 1
        return Raw(403)


def test_a_failed_download_is_not_tried_for_every_query(tmp_path):
    code = """
import sys, pathlib
from supplier_agent.text.errors import Unavailable
from supplier_agent.policy.search.embedders import LocalEmbedder
embedder = LocalEmbedder(pathlib.Path(sys.argv[1]))
for line in sys.stdin:
    try:
        embedder.embed_query(line)
    except Unavailable as exc:
        print(exc, flush=True)
"""
    with RefusingHub() as hub:
        env = {**os.environ, "HF_ENDPOINT": hub.url, "HF_HUB_OFFLINE": "0"}
        command = [sys.executable, "-c", code, tmp_path]
        with subprocess.Popen(command, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as child:
            calls = []
            for _ in range(3):
                print("query", file=child.stdin, flush=True)
                assert "could not be downloaded" in child.stdout.readline()
                calls.append(hub.calls)
    assert 0 < calls[0] == calls[2]
