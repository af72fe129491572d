"""One JSON object a line on standard error, with no secret and no supplier text."""

import json
import logging
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime
from pathlib import Path

OURS = ("supplier_agent", "supplier_bot")
_work: ContextVar[tuple[str | None, str | None]] = ContextVar("work", default=(None, None))


@contextmanager
def working_on(job: str, request_id: str | None) -> Iterator[None]:
    token = _work.set((job, request_id))
    try:
        yield
    finally:
        _work.reset(token)


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        job, request_id = _work.get()
        # A library's message, or any exception's, can quote a token or a payload: only their places are logged.
        ours = record.name.startswith(OURS)
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "message": record.getMessage()
            if ours
            else f"Logged at {record.filename}:{record.lineno} in {record.funcName}",
            "job": job,
            "request_id": getattr(record, "request_id", request_id),
        }
        if record.exc_info and (error := record.exc_info[1]):
            frames = traceback.extract_tb(error.__traceback__)[-8:]
            line |= {
                "error": type(error).__name__,
                "at": " > ".join(f"{Path(f.filename).name}:{f.lineno}" for f in frames),
            }
        return json.dumps({key: value for key, value in line.items() if value})


def start_logging() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonLines())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(True)
    for package in OURS:
        logging.getLogger(package).setLevel(logging.INFO)
