"""The LanceDB tables behind the index. Rows are keyed by content, so an edit touches only its own.

An open table stays at the version it was opened or last written at. That lets a process go on searching its own
passages while another brings the same folder in line with a different pack. Callers hold a lock to open one.
"""

import math
import re
from collections.abc import Callable, Iterable, Mapping
from datetime import timedelta
from pathlib import Path
from typing import Any

from supplier_agent.domain.rules.passage import Passage
from supplier_agent.policy.search.embedders import Document, Embedder
from supplier_agent.policy.search.loading import defer_remote_client

# Each text counts against a free Gemini key's 100 a minute, so a batch must leave room for queries.
SAVE_EVERY = 50
_KEEP_OLD_VERSIONS = timedelta(days=1)

Progress = Callable[[int, int], None]  # Passages embedded so far, and the total to embed.


class Words:
    """Full-text search, which needs no model."""

    def __init__(self, folder: Path, passages: Mapping[str, Passage]) -> None:
        import pyarrow as pa

        self._table = _open(folder, "words", pa.field("text", pa.string()))
        missing, dropped = _drop_others(self._table, passages)
        if missing:
            self._table.add([{"key": key, "text": wording(passage)} for key, passage in missing.items()])
        if missing or dropped or not self._table.list_indices():
            from lancedb.index import FTS

            self._table.create_index("text", config=FTS(), replace=True)
            self._table.optimize(cleanup_older_than=_KEEP_OLD_VERSIONS)

    def search(self, query: str, limit: int) -> dict[str, float]:
        """Return BM25 scores by key."""
        from lancedb.query import MatchQuery

        # A bare string would be parsed for operators. The type checker misses this class's defaults.
        search = self._table.search(MatchQuery(query, "text"))  # type: ignore[call-arg]
        return {row["key"]: row["_score"] for row in search.select(["key", "_score"]).limit(limit).to_list()}


class Vectors:
    """Search by meaning. Each embedder has its own table, so going back to an earlier one costs nothing."""

    def __init__(
        self, folder: Path, passages: Mapping[str, Passage], embedder: Embedder, progress: Progress | None
    ) -> None:
        import pyarrow as pa

        name = re.sub(r"\W", "-", f"vectors-{embedder.name}-{embedder.dimensions}-{embedder.piece_chars}")
        vector = pa.field("vector", pa.list_(pa.float32(), embedder.dimensions))
        self._table = _open(folder, name, pa.field("whole", pa.bool_()), vector)
        missing, dropped = _drop_others(self._table, passages)
        todo = list(missing.items())
        if progress and todo:
            progress(0, len(todo))
        for start in range(0, len(todo), SAVE_EVERY):
            batch = todo[start : start + SAVE_EVERY]
            self._table.add(_rows(batch, embedder))
            if progress:
                progress(start + len(batch), len(todo))
        if missing or dropped:
            self._table.optimize(cleanup_older_than=_KEEP_OLD_VERSIONS)

    def search(self, vector: list[float], limit: int) -> dict[str, float]:
        """Return, by key, the mean of two cosine similarities: the whole passage's and its best piece's."""
        search = self._table.search(vector).distance_type("cosine").where("whole", prefilter=True)
        wholes = {
            row["key"]: 1 - row["_distance"] for row in search.select(["key", "_distance"]).limit(limit).to_list()
        }
        best = self._best_pieces(vector, wholes) if wholes else {}
        return {key: (score + best.get(key, score)) / 2 for key, score in wholes.items()}

    def _best_pieces(self, vector: list[float], keys: Iterable[str]) -> dict[str, float]:
        """Score each passage's best piece. Fetching these few rows takes a third of the time of a vector search."""
        rows = self._table.search().where(f"NOT whole AND {_among(keys)}").limit(None).to_arrow()
        pieces = rows["vector"].combine_chunks().flatten().to_numpy().reshape(-1, len(vector))
        cosines = pieces @ vector / ((pieces**2).sum(axis=1) ** 0.5 * math.hypot(*vector))
        return dict(sorted(zip(rows["key"].to_pylist(), cosines.tolist(), strict=True), key=lambda piece: piece[1]))


def _rows(passages: list[tuple[str, Passage]], embedder: Embedder) -> list[dict[str, Any]]:
    """Embed passages and their pieces. Pieces go without the title, which the whole passage's vector holds."""
    parts = [(key, True, Document(passage.title, passage.text)) for key, passage in passages]
    if embedder.piece_chars:
        from semantic_text_splitter import TextSplitter

        cut = TextSplitter(embedder.piece_chars).chunks
        parts += [(key, False, Document("", piece)) for key, passage in passages for piece in cut(passage.text)]
    vectors = embedder.embed_documents([document for _, _, document in parts])
    return [{"key": key, "whole": whole, "vector": v} for (key, whole, _), v in zip(parts, vectors, strict=True)]


def wording(passage: Passage) -> str:
    return f"{passage.policy_id}\n{passage.title}\n{passage.text}"


def _open(folder: Path, name: str, *columns: Any) -> Any:
    defer_remote_client()
    import lancedb
    import pyarrow as pa

    schema = pa.schema([pa.field("key", pa.string()), *columns])
    return lancedb.connect(folder).create_table(name, schema=schema, exist_ok=True)


def _drop_others(table: Any, passages: Mapping[str, Passage]) -> tuple[dict[str, Passage], bool]:
    """Returns the passages that the table lacks, and whether any row was dropped."""
    stored = set(table.search().select(["key"]).limit(None).to_arrow()["key"].to_pylist())
    if others := stored - passages.keys():
        table.delete(_among(others))
    return {key: passage for key, passage in passages.items() if key not in stored}, bool(others)


def _among(keys: Iterable[str]) -> str:
    return "key IN ({})".format(", ".join(f"'{key}'" for key in keys))
