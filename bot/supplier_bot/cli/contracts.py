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
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", readable=False, help="PDF, Word, HTML or text.")],
    as_json: AsJson = False,
) -> None:
    """Read the terms of contracts and certificates, each with its quote."""
    from concurrent.futures import ThreadPoolExecutor

    with working("Reading"), runtime() as run, ThreadPoolExecutor(_FILES_AT_ONCE) as pool:
        if gemini := run.gemini:
            _ = run.database  # The meter needs it. Opened here, so that the threads do not race to open it.
        readings = list(pool.map(lambda file: _read(file, gemini), files))
    rows = [
        {"file": each.name} | each.model_dump(mode="json", exclude={"name"}) | {"doubts": _doubts(each)}
        for each in readings
    ]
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
    names = dict.fromkeys([*TERMS[reading.kind], *reading.terms, *reading.unsettled])
    lines = [f"{name}: {_answer_text(reading, name)}" for name in names]
    lines = lines or ["This is not a contract or a known kind of certificate, so no terms were looked for."]
    head = f"{reading.name}: {reading.kind.replace('_', ' ')}, read by {reading.reader}"
    lines += [f"Warning: it {doubt}." for doubt in _other_doubts(reading)]
    return "\n  ".join(filter(None, [head, reading.note, *lines]))


def _doubts(reading: Reading) -> list[str]:
    unsettled = [f"{name}: {_answer_text(reading, name)}" for name in reading.unsettled]
    return [" ".join(line.split()) for line in unsettled] + _other_doubts(reading)


def _other_doubts(reading: Reading) -> list[str]:
    """Words the other doubts. With no request at hand, sums are compared with the file's own price."""
    from supplier_agent.domain.rules.unexplained import Ceiling, beyond

    strays = beyond(reading, Ceiling.stated_in(reading))
    return [*reading.doubts, *(f'also says, and no term accounts for it: "{each.quote}"' for each in strays)]


def _answer_text(reading: Reading, name: str) -> str:
    if name in reading.terms:
        return _term_text(reading.terms[name])
    if name not in reading.unsettled:
        return "not found"
    unsettled = reading.unsettled[name]
    if unsettled.why == "depends":
        return "depends: " + "\n    or ".join(map(_term_text, unsettled.mentions))
    return "mentioned, but not understood" + "".join(map(_term_text, unsettled.mentions))


def _term_text(term: Term) -> str:
    yes_or_no = "yes" if term.value else "no"
    value = yes_or_no if isinstance(term.value, bool) else term.value
    page = f" (page {term.page})" if term.page else ""
    return f'{value}{page}{"" if term.checked else ", unchecked: from a scan"}\n    "{term.quote}"'
