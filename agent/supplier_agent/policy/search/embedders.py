"""Turn text into vectors, with Gemini or on this machine."""

import logging
import os
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol

from supplier_agent.model.gemini import EMBEDDING_DIMENSIONS, EMBEDDING_MODEL, Gemini
from supplier_agent.model.tracing import span
from supplier_agent.text.errors import Unavailable

if TYPE_CHECKING:
    from fastembed import TextEmbedding

_NAME = "Xenova/all-MiniLM-L6-v2"
_DIMENSIONS = 384
_WEIGHTS = "onnx/model_quantized.onnx"
_FILES = (_WEIGHTS, "tokenizer.json", "tokenizer_config.json", "special_tokens_map.json", "config.json")
_WAIT_SECONDS = 20.0
_RETRY_SECONDS = 600.0

_log = logging.getLogger(__name__)
_registering = threading.Lock()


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
    """Fetches and runs MiniLM. The download is ours: fastembed's has no deadline and sleeps between its retries."""

    name = _NAME
    dimensions = _DIMENSIONS
    piece_chars = 300  # A small model blurs a long passage, and loses the one sentence that answers.

    def __init__(self, cache_dir: Path) -> None:
        self._cache_dir = cache_dir
        self._model: TextEmbedding | None = None
        self._download: threading.Thread | None = None
        self._retry_at = 0.0
        self._lock = threading.Lock()

    def embed_documents(self, documents: Sequence[Document]) -> list[list[float]]:
        with span("embedding", "embedding", {"model": self.name, "documents": len(documents)}):
            return self._embed([f"{title}\n{text}" for title, text in documents])

    def embed_query(self, query: str) -> list[float]:
        with span("embedding", "embedding", {"model": self.name, "query": query}):
            return self._embed([query])[0]

    def _embed(self, texts: list[str]) -> list[list[float]]:
        # One at a time: in a batch, a quantised model's vector depends on its neighbours.
        return [vector.tolist() for vector in self._ready().embed(texts, batch_size=1)]

    def _ready(self) -> "TextEmbedding":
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

    def _load(self) -> "TextEmbedding | None":
        """Load the cached model, or None if its files are missing or damaged. This never uses the network."""
        from huggingface_hub import try_to_load_from_cache

        config = try_to_load_from_cache(_NAME, _FILES[-1], cache_dir=self._cache_dir)
        if not isinstance(config, str):
            return None
        try:
            return _open(Path(config).parent, self._cache_dir)
        except Exception as exc:  # ONNX Runtime and the tokenizer raise direct subclasses of Exception.
            _log.info("Cannot load %s from %s: %s", _NAME, self._cache_dir, exc)
            return None

    def _fetch(self) -> None:
        from huggingface_hub import hf_hub_download

        try:
            for file in _FILES:
                # Forced, because the hub takes any file that exists for a sound one.
                hf_hub_download(_NAME, file, cache_dir=self._cache_dir, force_download=True)
        except Exception as exc:
            _log.info("Cannot download %s: %s", _NAME, exc)


def _open(folder: Path, cache_dir: Path) -> "TextEmbedding":
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType

    with _registering, suppress(ValueError):  # Raised when this process has registered the model before.
        TextEmbedding.add_custom_model(
            _NAME,
            PoolingType.MEAN,
            normalization=True,
            sources=ModelSource(hf=_NAME),
            dim=_DIMENSIONS,
            model_file=_WEIGHTS,
        )
    return TextEmbedding(
        _NAME, cache_dir=str(cache_dir), threads=1, specific_model_path=str(folder), enable_cpu_mem_arena=False
    )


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
