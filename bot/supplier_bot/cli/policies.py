"""Commands on the policy pack."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from supplier_agent.text.errors import InputError
from supplier_bot.cli import evaluation
from supplier_bot.cli.common import AsJson, emit, emit_check, read_file, require_folder, runtime, say

if TYPE_CHECKING:
    from supplier_agent.domain.rules.passage import Passage
    from supplier_agent.policy.live_pack import LivePack
    from supplier_agent.policy.questions import Answer

app = typer.Typer()
policies = typer.Typer(help="Work with the policy pack.", no_args_is_help=True)
app.add_typer(policies, name="policies")
QueryFile = Annotated[Path | None, typer.Option("--file", help="A file with one query a line.")]
MAX_QUERY_FILE_BYTES = 1_000_000


@policies.command()
def check(
    folder: Annotated[Path | None, typer.Argument(metavar="[DIR]", help="The pack. Default: the one in force.")] = None,
    as_json: AsJson = False,
) -> None:
    """Find faults in the rules, and rules that no longer match their policies."""
    from supplier_agent.policy.check import check_pack
    from supplier_agent.policy.pack_files import as_folder

    require_folder(folder)
    with runtime() as run:
        adopted = None if folder else run.live_pack.adopted()
        if adopted:
            say(run.live_pack.source, err=True)
        with as_folder(adopted.files) if adopted else nullcontext(folder or run.settings.policy_dir) as checked:
            findings = check_pack(checked, run.settings.groups)
    ok = all(finding.level != "error" for finding in findings)
    text = "\n".join(f"{f.file}:{f.line}: {f.level}: {f.message}" for f in findings)
    emit_check(ok, {"findings": [f._asdict() for f in findings]}, text or "The policy pack has no faults.", as_json)


@policies.command()
def explain(
    folder: Annotated[Path | None, typer.Argument(metavar="[DIR]", help="The pack. Default: the one in force.")] = None,
    as_json: AsJson = False,
) -> None:
    """Say each rule in a plain sentence, and who approves what."""
    from supplier_agent.policy.pack import load_pack
    from supplier_bot.wording.rules import sentences, who_approves

    require_folder(folder)
    if folder:
        book = load_pack(folder).gate.book
    else:
        with runtime() as run:
            book = run.live_pack.pack.gate.book
    said = sentences(book)
    lines = [f"{policy}: {words}" if policy else words for policy, words in said]
    text = "\n".join([*lines, "", "Who approves what", *who_approves(book)])
    emit([{"policy": policy, "sentence": words} for policy, words in said], text, as_json)


policies.command()(evaluation.backtest)
policies.command()(evaluation.drift)


def _queries(query: str, file: Path | None) -> list[str]:
    """Reads the queries. All are checked first, so that a bad one wastes no paid answers."""
    from supplier_agent.files.decoding import decode
    from supplier_agent.policy.questions import checked_question

    if file is None and query.strip():
        return [checked_question(query)]
    if file is None or query:
        raise InputError("Give either a query in quotes, or --file with one query a line.")
    data = read_file(file, MAX_QUERY_FILE_BYTES)
    if len(data) > MAX_QUERY_FILE_BYTES:
        raise InputError(f"{file} is larger than the limit of {MAX_QUERY_FILE_BYTES:,} bytes. Split it.")
    queries = [line.strip() for line in decode(data, str(file)).splitlines() if line.strip()]
    for number, each in enumerate(queries, 1):
        try:
            checked_question(each)
        except InputError as error:
            raise InputError(f"Question {number} in {file}: {error}") from None
    return queries


@policies.command()
def search(
    words: Annotated[list[str] | None, typer.Argument(metavar="QUERY")] = None,
    limit: Annotated[int, typer.Option(min=1, max=1000, help="How many passages to show.")] = 5,
    rebuild: Annotated[bool, typer.Option("--rebuild", help="Build the index afresh first.")] = False,
    file: QueryFile = None,
    as_json: AsJson = False,
) -> None:
    """Find the passages closest to a query."""
    query = " ".join(words or [])
    queries = [] if rebuild and not (query or file) else _queries(query, file)
    with runtime() as run:
        noted = _index(run.live_pack, rebuild=rebuild)
        results = [run.live_pack.search(each, limit) for each in queries]
    for note in dict.fromkeys(found.note for found in results):
        if note and note != noted:
            say(note, err=True)
    if not (queries or file):
        emit([], "The index is rebuilt.", as_json)
        return
    rows = [[asdict(passage) for passage in found.passages] for found in results]
    texts = [_passages_text(found.passages) or "No passage matches." for found in results]
    _emit_each(queries, rows, texts, batch=file is not None, as_json=as_json)


@policies.command()
def ask(
    words: Annotated[list[str] | None, typer.Argument(metavar="QUESTION")] = None,
    file: QueryFile = None,
    as_json: AsJson = False,
) -> None:
    """Answer a question from the policies, with quotes. Without a model, show the closest passages."""
    questions = _queries(" ".join(words or []), file)
    with runtime() as run:
        _index(run.live_pack)
        answers = [run.asker.ask(question) for question in questions]
    rows = [answer.model_dump(mode="json") for answer in answers]
    _emit_each(questions, rows, [_answer_text(each) for each in answers], batch=file is not None, as_json=as_json)


def _index(live_pack: LivePack, *, rebuild: bool = False) -> str:
    """Brings the index up to date, and says on standard error what it lacks. Returns the index's note."""
    for fault in live_pack.prose.skipped:
        say(f"Skipped: {fault}", err=True)
    note = live_pack.index.sync(live_pack.prose.passages, rebuild=rebuild, progress=_show_indexing)
    if rebuild and live_pack.index.retry_after:
        say("Waiting for Gemini's rate limit, which can take a minute for each 100 passages.", err=True)
        note = live_pack.finish_index(note, _show_indexing)
    if note:
        say(note, err=True)
    return note


def _show_indexing(done: int, total: int) -> None:
    """Counts up on one line in a terminal, and on a line for each batch in a log."""
    line = f"Indexing: {done:,} of {total:,} passages"
    if sys.stderr.isatty():
        typer.echo(f"{line}\r", err=True, nl=done == total)
    else:
        say(line, err=True)


def _emit_each(queries: list[str], rows: Sequence[object], texts: list[str], *, batch: bool, as_json: bool) -> None:
    if batch:
        emit(rows, "\n\n".join(f"? {query}\n\n{text}" for query, text in zip(queries, texts, strict=True)), as_json)
    else:
        emit(rows[0], texts[0], as_json)


def _passages_text(passages: Sequence[Passage]) -> str:
    return "\n\n".join(f"{p.policy_id}: {p.title}\n{p.text}" for p in passages)


def _answer_text(answer: Answer) -> str:
    from supplier_bot.wording.answers import reply_to

    said, basis, sources = reply_to(answer)
    return "\n\n".join([f"{said}\n{basis}", *(f'{name}: {title}\n  "{words}"' for name, title, words in sources)])
