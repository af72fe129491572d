"""Measure policy search on real handbook pages: uv run python -m tests.bench retrieval

The questions are model-labelled. A hit is a returned passage of the right page that holds every word of the quote,
in order.
"""

import json
import re
import statistics
import tempfile
import time
from array import array
from dataclasses import replace
from pathlib import Path

from supplier_agent.policy.prose import read_prose
from supplier_agent.policy.search.embedders import LocalEmbedder
from supplier_agent.policy.search.index import PolicyIndex
from tests.bench.report import Figure, row, skipped
from tests.shared_data import MODEL_CACHE, SHARED

RANKS = (3, 5, 10)


def handbook():
    folder = SHARED / "policies" / "handbook"
    return read_prose(
        {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*.md")}
    ).passages


def questions():
    lines = (SHARED / "policies" / "questions.jsonl").read_text(encoding="utf-8").splitlines()
    return [question for question in map(json.loads, lines) if question["quote"]]


def answers(passage, question):
    quote, text = (" ".join(re.findall(r"\w+", words)) for words in (question["quote"], passage.text))
    return passage.file == question["file"] and quote in text


def score(index, passages, field):
    hits, seconds = dict.fromkeys(RANKS, 0), []
    for question in questions():
        started = time.perf_counter()
        found = index.search(passages, question[field], max(RANKS))
        seconds.append(time.perf_counter() - started)
        for rank in RANKS:
            hits[rank] += any(answers(passage, question) for passage in found.passages[:rank])
    return hits, [each * 1000 for each in seconds]


class EmbedOnce(LocalEmbedder):
    """Copies of a page need no second embedding to fill the index."""

    def __init__(self, cache_dir):
        super().__init__(cache_dir)
        self.known = {}

    def embed_documents(self, documents):
        new = [document for document in documents if document not in self.known]
        self.known.update(zip(new, map(array, "f" * len(new), super().embed_documents(new)), strict=True))
        return [self.known[document].tolist() for document in documents]


def ranks(hits):
    return ", ".join(f"top {rank}: {count}" for rank, count in hits.items())


def speed(name, passages, times):
    detail = f"median of {len(times)} distinct queries, slowest {max(times):.0f} ms; {len(passages):,} passages"
    return Figure(name, statistics.median(times), " ms", at_most=100, detail=detail)


def measure(quick):
    if not (SHARED / "policies" / "handbook").is_dir():
        yield skipped("Retrieval", "the handbook pages are absent")
        return
    passages = handbook()
    with tempfile.TemporaryDirectory() as folder:
        words = PolicyIndex(Path(folder), None)
        for field in ("question", "quote"):
            yield row(f"Words only, the {field} as query", detail=ranks(score(words, passages, field)[0]))
        index = PolicyIndex(Path(folder), EmbedOnce(MODEL_CACHE))
        started = time.perf_counter()
        if note := index.sync(passages):
            yield skipped("Hybrid retrieval", note)
            return
        yield row("First indexing", f"{time.perf_counter() - started:.0f} s", detail=f"{len(passages):,} passages")
        hits, times = score(index, passages, "question")
        yield Figure(f"Questions answered in the top 5, of {len(times)}", hits[5], "", at_least=29, detail=ranks(hits))
        hits, _ = score(index, passages, "quote")
        yield Figure(f"Quotes found in the top 3, of {len(times)}", hits[3], "", at_least=38, detail=ranks(hits))
        yield speed("Search, warm", passages, times)
        if not quick:
            copies = tuple(replace(p, policy_id=f"{n}/{p.policy_id}") for n in range(10) for p in passages)
            index.sync(copies)
            yield speed("The same with ten copies of each page", copies, score(index, copies, "question")[1])
