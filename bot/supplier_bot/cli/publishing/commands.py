"""Commands that download the pack, propose a folder, and decide a change, for an installation with no dashboard."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from supplier_agent.domain.approval.people import Caller
from supplier_agent.text.errors import InputError
from supplier_agent.text.figures import counted
from supplier_bot.cli.common import As, AsJson, emit, emit_check, require_folder, require_store, runtime
from supplier_bot.cli.policies import policies

if TYPE_CHECKING:
    from supplier_agent.policy.drafts import Draft
    from supplier_agent.service.changes import Change
    from supplier_agent.service.drafts import Preview
    from supplier_bot.wiring import Runtime

app = typer.Typer()
changes = typer.Typer(help="See and decide changes of rules, people and budgets.", no_args_is_help=True)
app.add_typer(changes, name="changes")
ChangeId = Annotated[str, typer.Argument(metavar="ID", help="Such as C-1.")]
Reason = Annotated[str, typer.Option(metavar="TEXT", help="Why. The ledger keeps it.")]


@policies.command()
def download(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")], as_json: AsJson = False
) -> None:
    """Write the pack in force, with its cases, to a folder."""
    from supplier_agent.policy.pack_files import without_cases, write_folder

    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} already exists, and is not an empty folder. Name a new one.")
    with runtime() as run:
        files = run.live_pack.files()
    write_folder(files, folder)
    version = without_cases(files).version
    text = f"Wrote {counted(len(files), 'file')} of version {version[:12]} to {folder}."
    emit({"version": version, "files": sorted(files)}, text, as_json)


@policies.command()
def propose(
    user: As,
    folder: Annotated[Path | None, typer.Argument(metavar="[DIR]", help="The pack. Default: POLICY_DIR.")] = None,
    reason: Reason = "",
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show what it would do.")] = False,
    as_json: AsJson = False,
) -> None:
    """Propose a folder as the pack in force, for a second person to approve (admins only)."""
    require_folder(folder)
    caller = Caller(user, "terminal")
    with runtime() as run:
        draft = run.drafts.from_folder(caller, folder)
        preview = run.drafts.preview(caller, draft.id)
        lines, details = [*_edit_lines(draft), *_preview_lines(preview)], _preview_json(preview)
        if preview.ok and not dry_run:
            change = run.drafts.propose(caller, draft.id, reason)
            approvers = " or ".join(sorted(map(run.directory.name, run.changes.approvers(change.proposed_by))))
            lines.append(f"\n{change.id} waits for {approvers}: supplier-bot changes approve {change.id} --as USER")
            details |= _json(change)
    emit_check(preview.ok, details, "\n".join(lines), as_json)


@changes.command("list")
def list_changes(user: As, as_json: AsJson = False) -> None:
    """List every change, newest first."""
    with runtime() as run:
        require_store(run)
        found = run.changes.all(Caller(user, "terminal"))
        text = "\n".join(_headline(run, change) for change in found)
    emit([_json(change) for change in found], text or "No change has been proposed.", as_json)


@changes.command()
def show(change_id: ChangeId, user: As, as_json: AsJson = False) -> None:
    """Show a change, and what it would do."""
    from supplier_agent.service.changes import RULES

    caller = Caller(user, "terminal")
    with runtime() as run:
        require_store(run)
        change = run.changes.get(caller, change_id)
        lines, details = [_headline(run, change), f"Reason: {change.reason or 'none was needed'}"], _json(change)
        if change.decided_by:
            lines.append(f"Decided by {run.directory.name(change.decided_by)}. {change.comment}".strip())
        if change.kind == RULES:
            lines += _edit_lines(run.drafts.get(caller, change.content))
        if change.kind == RULES and change.status == "waiting":
            preview = run.drafts.preview(caller, change.content)
            lines += _preview_lines(preview)
            details |= _preview_json(preview)
        elif rerouted := run.changes.rerouted(caller, change):
            lines.append(f"Waiting requests that it reroutes: {', '.join(rerouted)}")
            details["requests"] = rerouted
    emit(details, "\n".join(lines), as_json)


@changes.command()
def approve(
    change_id: ChangeId,
    user: As,
    comment: Annotated[str, typer.Option(metavar="TEXT", help="The ledger keeps it.")] = "",
    as_json: AsJson = False,
) -> None:
    """Publish a change that someone else proposed."""
    from supplier_agent.service.changes import RULES

    with runtime() as run:
        require_store(run)
        change = run.changes.approve(Caller(user, "terminal"), change_id, comment)
        for request_id in change.requests:
            run.finish(request_id)
    text = f"{change.id} is published."
    if change.kind == RULES and change.requests:
        text += f" Still under the old rules: {', '.join(change.requests)}. `supplier-bot reassess` applies the new."
    emit(_json(change), text, as_json)


@changes.command()
def decline(change_id: ChangeId, user: As, reason: Reason, as_json: AsJson = False) -> None:
    """Turn down a change that someone else proposed."""
    with runtime() as run:
        require_store(run)
        change = run.changes.decline(Caller(user, "terminal"), change_id, reason)
    emit(_json(change), f"{change.id} is declined.", as_json)


@changes.command()
def withdraw(change_id: ChangeId, user: As, as_json: AsJson = False) -> None:
    """Take back a change that you proposed."""
    with runtime() as run:
        require_store(run)
        change = run.changes.withdraw(Caller(user, "terminal"), change_id)
    emit(_json(change), f"{change.id} is withdrawn.", as_json)


def _json(change: Change) -> dict[str, object]:
    decided_at = change.decided_at.isoformat() if change.decided_at else None
    return asdict(change) | {"proposed_at": change.proposed_at.isoformat(), "decided_at": decided_at}


def _headline(run: Runtime, change: Change) -> str:
    proposed = f"by {run.directory.name(change.proposed_by)} on {change.proposed_at.date()}"
    return f"{change.id}  {change.status}  {change.kind}, {proposed}: {change.summary}"


def _edit_lines(draft: Draft) -> Iterator[str]:
    for name, fate in draft.edits:
        yield f"{name} ({fate})"
        yield from (f"  {line}" for line in draft.diff(name))


def _preview_lines(preview: Preview) -> Iterator[str]:
    yield from (f"{f.file}:{f.line}: {f.level}: {f.message}" for f in preview.findings)
    if preview.past is None:
        return
    if preview.cases:
        yield f"\n{sum(case.passed for case in preview.cases):,} of {counted(len(preview.cases), 'case')} pass."
        yield from (f"  {case.name}: {'; '.join(case.faults)}" for case in preview.cases if not case.passed)
    past = preview.past
    yield f"\nOf the last year's {counted(past.requests)}, {past.changed:,} would have gone another way."
    yield from (f"  {each.request_id}: {each.before} → {each.after}" for each in past.changes)
    if unjudged := past.undecided + past.damaged:
        yield f"  {unjudged:,} could not be judged."
    yield f"Waiting requests that would go another way: {len(preview.waiting):,}."
    yield from (f"  {each.request_id}: {each.before} → {each.after}" for each in preview.waiting)


def _preview_json(preview: Preview) -> dict[str, object]:
    return {
        "findings": [finding._asdict() for finding in preview.findings],
        "cases": [case._asdict() for case in preview.cases],
        "past": preview.past.as_json() if preview.past else None,
        "waiting": [each.as_json() for each in preview.waiting],
    }
