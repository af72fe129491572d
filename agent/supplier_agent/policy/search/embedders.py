"""Turn text into vectors, with Gemini or on this machine."""

import logging
import threading
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from supplier_agent.model.gemini import EMBEDDING_DIMENSIONS, EMBEDDING_MODEL, Gemini
from supplier_agent.model.tracing import span
from supplier_agent.policy.search.minilm import TOKENS, WEIGHTS, MiniLM
from supplier_agent.text.errors import Unavailable

_NAME = "Xenova/all-MiniLM-L6-v2"
_DIMENSIONS = 384
_WAIT_SECONDS = 20.0
_RETRY_SECONDS = 600.0

_log = logging.getLogger(__name__)


class Document(NamedTuple):
    title: str
    text: str


class Embedder(Protocol):
    """Both methods raise Unavailable, with a message that holds none of the text."""

    name: str  # Vectors are compared only with others made under the same name.
    dimensions: int
    piece_chars: int  # Passages are also embedded in pieces of this length. 0 for none.

    def embed_documents(self, documents: Sequence[Document]) -> list[list[float]]: ...

    def embed_query(self, query: str) -> list[float]: ...


class LocalEmbedder:
    """Fetches and runs MiniLM. No search waits long for the download."""

    name = _NAME
    dimensions = _DIMENSIONS
    piece_chars = 300  # A small model blurs a long passage, and loses the one sentence that answers.

    def __init__(self, cache_dir: Path) -> None:
        self._cache_dir = cache_dir
        self._model: MiniLM | None = None
        self._download: threading.Thread | None = None
        self._retry_at = 0.0
        self._lock = threading.Lock()

    def embed_documents(self, documents: Sequence[Document]) -> list[list[float]]:
        with span("embedding", "embedding", {"model": self.name, "documents": len(documents)}):
            return self._ready().embed([f"{title}\n{text}" for title, text in documents])

    def embed_query(self, query: str) -> list[float]:
        with span("embedding", "embedding", {"model": self.name, "query": query}):
            return self._ready().embed([query])[0]

    def _ready(self) -> MiniLM:
        with self._lock:
            if self._download is not None and self._download.is_alive():
                raise Unavailable("The local search model is still downloading.")
            self._model = self._model or self._load()
            if self._model is None and time.monotonic() >= self._retry_at:
                self._retry_at = time.monotonic() + _RETRY_SECONDS
                # A slow download carries on behind the search, and a hanging one cannot block exit.
                self._download = threading.Thread(target=self._fetch, name="model-download", daemon=True)
                self._download.start()
                self._download.join(_WAIT_SECONDS)
                self._model = self._load()
            if self._model is None:
                raise Unavailable("The local search model could not be downloaded from Hugging Face.")
            return self._model

    def _load(self) -> MiniLM | None:
        """Load the cached model, or None if its files are missing or damaged. This never uses the network."""
        from huggingface_hub import try_to_load_from_cache

        tokens = try_to_load_from_cache(_NAME, TOKENS, cache_dir=self._cache_dir)
        if not isinstance(tokens, str):
            return None
        try:
            return MiniLM(Path(tokens).parent)
        except Exception as exc:  # ONNX Runtime and the tokenizer raise direct subclasses of Exception.
            _log.info("Cannot load %s from %s: %s", _NAME, self._cache_dir, exc)
            return None

    def _fetch(self) -> None:
        from huggingface_hub import hf_hub_download

        try:
            for file in (WEIGHTS, TOKENS):
                # Forced, because the hub takes any file that exists for a sound one.
                hf_hub_download(_NAME, file, cache_dir=self._cache_dir, force_download=True)
        except Exception as exc:
            _log.info("Cannot download %s: %s", _NAME, exc)


class GeminiEmbedder:
    """This model takes its task as a prefix of the text, not as an option."""

    name = EMBEDDING_MODEL
    dimensions = EMBEDDING_DIMENSIONS
    piece_chars = 0

    def __init__(self, gemini: Gemini) -> None:
        self._gemini = gemini

    def embed_documents(self, documents: Sequence[Document]) -> list[list[float]]:
        with span("embedding", "embedding", {"model": self.name, "documents": len(documents)}):
            return self._gemini.embed([f"title: {title} | text: {text}" for title, text in documents])

    def embed_query(self, query: str) -> list[float]:
        with span("embedding", "embedding", {"model": self.name, "query": query}):
            return self._gemini.embed([f"task: search result | query: {query}"])[0]
