"""The command that reads contracts and certificates."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from supplier_bot.cli.common import AsJson, emit, read_file, runtime, working

if TYPE_CHECKING:
    from supplier_agent.domain.rules.findings import Reading, Term
    from supplier_agent.model.gemini import Gemini

app = typer.Typer()
_FILES_AT_ONCE = 4


@app.command()
def contract(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", readable=False, help="PDF, Word or text files.")],
    as_json: AsJson = False,
) -> None:
    """Read the terms of contracts and certificates, each with its quote."""
    from concurrent.futures import ThreadPoolExecutor

    with working("Reading"), runtime() as run, ThreadPoolExecutor(_FILES_AT_ONCE) as pool:
        if gemini := run.gemini:
            _ = run.database  # The meter needs it. Opened here, so that the threads do not race to open it.
        readings = list(pool.map(lambda file: _read(file, gemini), files))
    rows = [{"file": each.name} | each.model_dump(mode="json", exclude={"name"}) for each in readings]
    emit(rows, "\n\n".join(map(_reading_text, readings)), as_json)
    if any(each.fault for each in readings):
        raise typer.Exit(2)


def _read(file: Path, gemini: Gemini | None) -> Reading:
    from supplier_agent.diligence.documents.reader import read_document
    from supplier_agent.domain.rules.findings import Reading
    from supplier_agent.files.documents import MAX_FILE_BYTES

    try:
        data = read_file(file, MAX_FILE_BYTES)
    except OSError as error:
        return Reading(name=str(file), fault=f"Cannot open {file}: {error.strerror}. Check the path and its rights.")
    return read_document(str(file), data, "", gemini)


def _reading_text(reading: Reading) -> str:
    from supplier_agent.diligence.documents.terms import TERMS

    if reading.fault:
        return f"{reading.name}: not read\n  {reading.fault}"
    lines = [f"{name}: {_term_text(reading.terms.get(name))}" for name in TERMS[reading.kind]]
    lines = lines or ["This is not a contract or a known kind of certificate, so no terms were looked for."]
    head = f"{reading.name}: {reading.kind.replace('_', ' ')}, read by {reading.reader}"
    return "\n  ".join(filter(None, [head, reading.note, *lines]))


def _term_text(term: Term | None) -> str:
    if term is None:
        return "not found"
    yes_or_no = "yes" if term.value else "no"
    value = yes_or_no if isinstance(term.value, bool) else term.value
    page = f" (page {term.page})" if term.page else ""
    return f'{value}{page}{"" if term.checked else ", unchecked: from a scan"}\n    "{term.quote}"'
