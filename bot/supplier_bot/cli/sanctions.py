"""Commands on the sanctions lists."""

from __future__ import annotations

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from supplier_agent.text.errors import InputError, SetupError
from supplier_bot.cli.common import AsJson, emit, read_file, runtime, say, working
from supplier_bot.cli.tables import Choices, Encoding, layout_text, table_file

if TYPE_CHECKING:
    from supplier_agent.diligence.sanctions.lists import Loaded
    from supplier_agent.domain.rules.findings import Screening
    from supplier_agent.files.tables.table import TableFile
    from supplier_bot.wiring import Runtime

app = typer.Typer()
sanctions = typer.Typer(help="Keep the sanctions lists, and screen names against them.", no_args_is_help=True)
app.add_typer(sanctions, name="sanctions")
Force = Annotated[
    bool, typer.Option("--force", help="Accept a list that is much smaller or older than the stored one.")
]


@sanctions.command()
def load(
    files: Annotated[list[Path], typer.Argument(metavar="FILE…")], force: Force = False, as_json: AsJson = False
) -> None:
    """Load OFAC, UN, US CSL, EU or UK files as published. If one is faulty, none is loaded."""
    from supplier_agent.diligence.sanctions.files import MAX_FILE_BYTES

    contents = {str(file): read_file(file, MAX_FILE_BYTES) for file in files}
    with runtime() as run:
        with working("Loading the lists"):
            results = run.sanctions.load(contents, force)
        _conclude(run, results, as_json)


@sanctions.command()
def update(force: Force = False, as_json: AsJson = False) -> None:
    """Download the lists named in SANCTIONS_LISTS. One that fails stays as it was."""
    with runtime() as run:
        with working("Downloading the lists"):
            results = run.sanctions.update(run.settings.sanctions_addresses, force)
        _conclude(run, results, as_json)


@sanctions.command()
def screen(
    words: Annotated[list[str] | None, typer.Argument(metavar="NAME")] = None,
    file: Annotated[Path | None, typer.Option("--file", help="A CSV or XLSX file with the column `name`.")] = None,
    encoding: Encoding = "",
    choices: Choices = None,
    as_json: AsJson = False,
) -> None:
    """Look for a name on the loaded lists. Exits with 1 if a list is stale."""
    from supplier_agent.diligence.sanctions.index import MAX_NAME_CHARACTERS

    name = " ".join(words or []).strip()
    if bool(name) == bool(file):
        raise InputError("Give either a name, or --file with a CSV file that has the column `name`.")
    names, how = _names_in(table_file(file, encoding, choices)) if file else ([name], "")
    if long := next((each for each in names if len(each) > MAX_NAME_CHARACTERS), ""):
        raise InputError(f"“{long[:40]}…” has over {MAX_NAME_CHARACTERS:,} characters. Give one name at a time.")
    with runtime() as run:
        if not (states := run.sanctions.states()):
            raise SetupError(
                "No sanctions list is loaded, so nothing was screened. "
                "Run `supplier-bot sanctions update`, or `supplier-bot sanctions load FILE…`."
            )
        results = [(each, run.sanctions.screen(each)) for each in names]
    lists = ", ".join(state.edition for state in states)
    text = "\n".join([*(_text(*result) for result in results), f"Lists: {lists}."])
    emit([_row(*result) for result in results], text, as_json)
    if how:
        say(f"\n{how}", err=as_json)
    if stale := [state.source for state in states if state.stale]:
        say(
            f"Out of date: {', '.join(stale)}. No name is clear until you run `supplier-bot sanctions update`.",
            err=True,
        )
        raise typer.Exit(1)


def _conclude(run: Runtime, results: list[Loaded], as_json: bool) -> None:
    """Reports on the lists, then screens the known suppliers against them."""
    from supplier_agent.diligence.rescreen import rescreen

    text = "\n".join(map(_loaded_text, results)) or "Nothing was loaded: address files hold no names."
    emit([asdict(result) for result in results], text, as_json)
    if run.sanctions.states():
        details = run.details_rescreen.everyone()
        found = rescreen(run.cases, run.sanctions, run.directory) + details.matches
        if details.fault:
            say(details.fault, err=True)
        say(f"New matches among open requests and approved suppliers: {len(found)}.", err=as_json)
        for request_id, match in found:
            say(f"  {request_id}: {match}", err=as_json)
        run.finish_all()
    if any(result.fault for result in results):
        raise typer.Exit(1)


def _loaded_text(result: Loaded) -> str:
    if result.fault:
        return f"{result.source}: not updated. {result.fault}"
    state = f"{result.entries:,} entries, list of {result.list_date}{'' if result.changed else ', unchanged'}."
    return " ".join(filter(None, (f"{result.source}:", state if result.entries else "", result.note)))


def _names_in(file: TableFile) -> tuple[list[str], str]:
    """Read the names in a file, and say how it was read."""
    from supplier_agent.files.tables.table import Column, read_table

    usual = ("name", "supplier name", "supplier", "vendor name", "vendor", "company name", "company")
    rivals = (("name", "company name", "company"), ("name", "supplier name"), ("name", "supplier", "vendor"))
    headers = (*usual, "counterparty", "payee", "legal name")
    table = read_table(file, [Column("name", headers, rivals=rivals)])
    if table.problems:
        raise InputError(f"Nothing in {file.name} was screened. {table.problems[0]}")
    return [row["name"] for row in table.rows], "\n".join(layout_text(table.layout))


def _row(name: str, screening: Screening) -> dict[str, object]:
    matches = [match.model_dump(mode="json") | {"score": float(match.score)} for match in screening.matches]
    return {"name": name, "hit": bool(matches), "matches": matches}


def _text(name: str, screening: Screening) -> str:
    if not name.strip():
        return "A row has no name, so it was not screened."
    if not screening.matches:
        return f"{name}: no name match{'' if screening.conclusive else ', but a list is out of date'}"
    return "\n".join([f"{name}: possible match", *(f"  {match.score}  {match}" for match in screening.matches)])
