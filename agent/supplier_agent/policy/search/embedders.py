"""Turn text into vectors, with Gemini or on this machine."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from supplier_agent.model.gemini import EMBEDDING_DIMENSIONS, EMBEDDING_MODEL, Gemini
from supplier_agent.model.tracing import span
from supplier_agent.policy.search import minilm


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
    name = minilm.NAME
    dimensions = minilm.DIMENSIONS
    piece_chars = 300  # A small model blurs a long passage, and loses the one sentence that answers.

    def __init__(self, cache_dir: Path) -> None:
        self._model = minilm.MiniLM(cache_dir)

    def embed_documents(self, documents: Sequence[Document]) -> list[list[float]]:
        with span("embedding", "embedding", {"model": self.name, "documents": len(documents)}):
            return self._model.embed([f"{title}\n{text}" for title, text in documents])

    def embed_query(self, query: str) -> list[float]:
        with span("embedding", "embedding", {"model": self.name, "query": query}):
            return self._model.embed([query])[0]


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
