"""Search over a pack's passages. The folder is only a cache: no fault in it may stop a request."""

import hashlib
import logging
import shutil
import threading
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeVar

from cachetools import LRUCache

from supplier_agent.domain.rules.passage import Passage
from supplier_agent.model.faults import ModelError
from supplier_agent.model.tracing import span
from supplier_agent.policy.search.embedders import Embedder
from supplier_agent.policy.search.ranking import rank
from supplier_agent.policy.search.tables import Progress, Vectors, Words, wording
from supplier_agent.text.errors import Unavailable

HYBRID, FULL_TEXT, NO_SEARCH = "hybrid", "full-text", "none"

_CANDIDATES = 30
_REMEMBERED_QUERIES = 128
_LOCK_SECONDS = 300
_WORDS_ONLY = "Policies were searched by their words only."
_NO_EMBEDDER = f"No embedding model is in use. {_WORDS_ONLY}"
_UNUSABLE = "Policies could not be searched. Check that the search index's folder is writable and the disk has room."
_BUSY = "Policies could not be searched, because another process is still building the index."

_log = logging.getLogger(__name__)
T = TypeVar("T")


@dataclass(frozen=True)
class Found:
    passages: list[Passage]
    method: str  # HYBRID, FULL_TEXT or NO_SEARCH.
    note: str  # Why search did less than it could, or "".


@dataclass(frozen=True)
class _View:
    """The tables as they stood when they matched these passages."""

    passages: tuple[Passage, ...]
    by_key: dict[str, Passage]
    words: Words
    vectors: Vectors | None = None
    note: str = ""  # Why there are no vectors, if embedding failed.
    retry_after: float = 0
    answers: LRUCache[tuple[str, int], Found] = field(default_factory=lambda: LRUCache(_REMEMBERED_QUERIES))


class PolicyIndex:
    def __init__(self, folder: Path, embedder: Embedder | None) -> None:
        self._folder = folder
        self._tables = folder / "tables"
        self._embedder = embedder
        self._view: _View | None = None
        self._answers_lock = threading.Lock()

    @property
    def retry_after(self) -> float:
        """Returns the seconds that the embedder asked for when it cut the last indexing short, or 0."""
        view = self._view
        return view.retry_after if view else 0

    def sync(self, passages: tuple[Passage, ...], *, rebuild: bool = False, progress: Progress | None = None) -> str:
        """Index ahead of the first search. Returns what a search would note.

        `progress` is told how many passages are embedded and how many have to be, unless none has.
        """
        try:
            view = self._healing(
                lambda wipe: self._build(passages, embed=True, wipe=wipe or rebuild, progress=progress)
            )
        except Unavailable as exc:
            return str(exc)
        return view.note if self._embedder else _NO_EMBEDDER

    def search(self, passages: tuple[Passage, ...], query: str, limit: int) -> Found:
        query = " ".join(query.encode(errors="replace").decode().split())
        with span("retrieval", "retriever", {"query": query, "limit": limit}) as outputs:
            found = self._remembered(passages, query, limit) or self._search(passages, query, limit)
            outputs.update(policy_ids=[p.policy_id for p in found.passages], method=found.method, note=found.note)
            return replace(found, passages=list(found.passages))

    def _remembered(self, passages: tuple[Passage, ...], query: str, limit: int) -> Found | None:
        view = self._current(passages)
        with self._answers_lock:
            return view.answers.get((query, limit)) if view else None

    def _search(self, passages: tuple[Passage, ...], query: str, limit: int) -> Found:
        if not passages or not query or limit < 1:
            return Found([], NO_SEARCH, "")
        # The query goes first: while the embedder is down, nobody queues for the lock only to fail behind it.
        vector, note = self._embed(query)

        def attempt(wipe: bool) -> Found:
            view = self._current(passages)
            if view is None or wipe or (vector and not view.vectors):
                view = self._build(passages, embed=bool(vector), wipe=wipe)
            count = max(limit, _CANDIDATES)
            similarity = view.vectors.search(vector, count) if vector and view.vectors else {}
            keys = rank(query, similarity, view.words.search(query, count), lambda key: wording(view.by_key[key]))
            method = HYBRID if vector and view.vectors else FULL_TEXT
            found = Found([view.by_key[key] for key in keys[:limit]], method, note or view.note)
            if method == HYBRID or self._embedder is None:
                with self._answers_lock:
                    view.answers[query, limit] = found
            return found

        try:
            return self._healing(attempt)
        except Unavailable as exc:
            return Found([], NO_SEARCH, str(exc))

    def _embed(self, query: str) -> tuple[list[float], str]:
        if self._embedder is None:
            return [], _NO_EMBEDDER
        try:
            return self._embedder.embed_query(query), ""
        except Unavailable as exc:
            return [], f"{exc} {_WORDS_ONLY}"

    def _current(self, passages: tuple[Passage, ...]) -> _View | None:
        view = self._view
        return view if view and (view.passages is passages or view.passages == passages) else None

    def _build(
        self, passages: tuple[Passage, ...], *, embed: bool, wipe: bool, progress: Progress | None = None
    ) -> _View:
        from filelock import FileLock

        by_key = {hashlib.sha256(wording(p).encode()).hexdigest(): p for p in passages}
        self._folder.mkdir(parents=True, exist_ok=True)
        with FileLock(self._folder / "lock", timeout=_LOCK_SECONDS):  # A lock for each call also excludes threads.
            if wipe:
                shutil.rmtree(self._tables, ignore_errors=True)
            view = _View(passages, by_key, Words(self._tables, by_key))
            if embed and self._embedder:
                try:
                    view = replace(view, vectors=Vectors(self._tables, by_key, self._embedder, progress))
                except Unavailable as exc:
                    wait = exc.retry_after if isinstance(exc, ModelError) else 0
                    view = replace(view, note=f"{exc} {_WORDS_ONLY}", retry_after=wait)
            self._view = view
            return view

    def _healing(self, attempt: Callable[[bool], T]) -> T:
        """Reopen before wiping: the tables may only have been rebuilt by another process."""
        from filelock import Timeout

        for wipe in (False, False, True):
            try:
                return attempt(wipe)
            except Timeout:
                raise Unavailable(_BUSY) from None
            except Exception as exc:  # LanceDB reports damage as RuntimeError, ValueError, OSError and others.
                self._view = None
                level = logging.WARNING if wipe else logging.INFO
                _log.log(level, "The search index in %s failed with %s", self._folder, type(exc).__name__)
        raise Unavailable(_UNUSABLE)
