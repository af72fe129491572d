"""LangSmith traces that keep supplier text on the machine and never hold up a request."""

import os
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from supplier_agent.text.redaction import scrub

if TYPE_CHECKING:
    from langsmith import Client

RunType = Literal["chain", "llm", "tool", "retriever", "embedding"]

_FLUSH_SECONDS = 2.0
_tracing: ContextVar[bool] = ContextVar("tracing", default=False)


@dataclass(eq=False)
class Tracer:
    enabled: bool = False
    api_key: str | None = field(default=None, repr=False)
    endpoint: str | None = field(default=None, repr=False)
    project: str = "supplier-bot"
    show_text: bool = False

    def __post_init__(self) -> None:
        self._client: Client | None = None
        self._lock = threading.Lock()

    @contextmanager
    def run(self, *, private: bool = False) -> Iterator[None]:
        """Wrap every graph run, traced or not: left alone, LangGraph obeys the environment and hides nothing."""
        from langsmith import tracing_context

        enabled = self.enabled and not private
        client = self._connect() if enabled else None
        token = _tracing.set(enabled)
        try:
            with tracing_context(enabled=enabled, client=client, project_name=self.project):
                yield
        finally:
            _tracing.reset(token)

    def close(self) -> None:
        """Send what is queued, and drop whatever LangSmith does not take in time."""
        with self._lock:
            client, self._client = self._client, None
        if client is not None:
            client.close(timeout=_FLUSH_SECONDS)

    def _connect(self) -> "Client":
        # The client has no arguments for these. Without either, exit waits for a hanging upload.
        os.environ["LANGSMITH_USE_DAEMON"] = "true"
        os.environ["LANGSMITH_DISABLE_RUN_COMPRESSION"] = "true"
        from langsmith import Client

        with self._lock:
            if self._client is None:
                self._client = Client(
                    api_url=self.endpoint,
                    api_key=self.api_key,
                    info={},
                    # Unlike hide_inputs and hide_outputs, an anonymizer also covers errors and interrupts.
                    anonymizer=scrub if self.show_text else _hide,
                    hide_metadata=scrub if self.show_text else True,
                )
            return self._client


@contextmanager
def span(name: str, run_type: RunType, inputs: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    """Open a step of the current trace. What the caller puts in the yielded dict becomes the step's outputs."""
    outputs: dict[str, Any] = {}
    if not _tracing.get():
        yield outputs
        return
    from langsmith import trace

    with trace(name, run_type, inputs=dict(inputs)) as run:
        yield outputs
        run.end(outputs=outputs)


def _hide(values: dict[str, Any]) -> dict[str, Any]:
    return dict.fromkeys(values, "[hidden]")
