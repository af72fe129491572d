"""Commands on requests and records."""

from __future__ import annotations

import os
from collections.abc import Mapping
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from supplier_agent.domain.approval.actions import ACTIONS, VERDICTS
from supplier_agent.domain.approval.people import Caller
from supplier_agent.text.errors import FieldErrors, InputError, NotFound, Unavailable
from supplier_bot.cli.common import As, AsJson, RequestId, emit, read_file, runtime, say
from supplier_bot.cli.suggestions import sentence_in, show_reading

if TYPE_CHECKING:
    from supplier_agent.model.usage import Call
    from supplier_agent.service.requests import Outcome
    from supplier_agent.service.uploads import Upload
    from supplier_bot.wiring import Runtime

app = typer.Typer()
Attach = Annotated[list[Path] | None, typer.Option(metavar="FILE", help="A contract or certificate. Repeat for more.")]
Detach = Annotated[list[str] | None, typer.Option(metavar="NAME", help="An earlier attachment to leave out.")]
Answers = Annotated[
    list[str],
    typer.Argument(metavar="FILE | KEY=VALUE…", help="Words as in Slack, a request in JSON, or - for standard input."),
]


Verdict = StrEnum("Verdict", VERDICTS)  # type: ignore[misc]


def _uploads(paths: list[Path] | None) -> list[Upload]:
    from supplier_agent.files.documents import MAX_FILE_BYTES
    from supplier_agent.service.uploads import Upload

    return [Upload(path.name, read_file(path, MAX_FILE_BYTES)) for path in paths or ()]


def _request_in(run: Runtime, given: list[str], earlier: Mapping[str, object] | None = None) -> dict[str, Any]:
    """Reads a JSON file, or key=value words. `earlier` holds answers that stand unless the words change them."""
    from supplier_agent.domain.form.words import inline_facts
    from supplier_agent.files.json_files import MAX_JSON_BYTES, read_request

    first, *rest = given
    if not rest and ("=" not in first or os.path.exists(first)):  # noqa: PTH110  Path raises for a long name.
        return read_request(read_file(Path(first), MAX_JSON_BYTES), first)
    facts, faults = inline_facts(" ".join(given), run.form.fields)
    if faults:
        raise FieldErrors(faults)
    return run.form.spell_out({**(earlier or {}), **facts}, ask=False)


@app.command()
def check(given: Answers, as_json: AsJson = False) -> None:
    """Run the rules on a request. Nothing is stored."""
    from supplier_agent.service.suggestions import suggest
    from supplier_bot.wording.json import assessment_json
    from supplier_bot.wording.plain_text import NO_REGISTER, assessment_text

    with runtime() as run:
        if sentence := sentence_in(given):  # A model's call would have to be stored, so it is read without one.
            show_reading(suggest(sentence, (), run.form.fields, None), run.form, as_json)
        assessment = run.check(_request_in(run, given, {"supplier_name": "This supplier"}))
        note = "" if run.has_store else NO_REGISTER
    emit(assessment_json(assessment) | {"note": note}, f"{assessment_text(assessment)}\n{note}".strip(), as_json)


@app.command()
def submit(given: Answers, user: As, attach: Attach = None, detach: Detach = None, as_json: AsJson = False) -> None:
    """Submit a request, and assess it."""
    with runtime() as run:
        caller = Caller(user, "terminal")
        if sentence := sentence_in(given):
            show_reading(run.service.suggest(sentence, _uploads(attach), caller), run.form, as_json)
        request = _request_in(run, given)
        outcome = run.service.submit(request, caller, files=_uploads(attach), detach=detach or ())
        try:
            run.service.queries.read(outcome.case.id, caller)
        except (NotFound, Unavailable):
            _conclude_unread(outcome, as_json)
        else:
            conclude(run, outcome, as_json)
            if not as_json and (advice := run.service.kinds.advice(outcome.case)):
                say(f"\n{advice}")


def _conclude_unread(outcome: Outcome, as_json: bool) -> None:
    """Reports on an id that belongs to a request which the person may not read."""
    from supplier_bot.wording.refusals import refusal_in_words

    known = {"request_id": outcome.case.id}
    if not outcome.refusal:
        emit(known | {"status": outcome.status}, f"{outcome.case.id} was already submitted: {outcome.status}", as_json)
        return
    why = refusal_in_words(outcome.refusal, outcome.case)
    say(f"Refused: {why}", err=True)
    if as_json:
        emit(known | {"refused": outcome.refusal, "error": why}, "", as_json)
    raise typer.Exit(1)


@app.command()
def decide(
    request_id: RequestId,
    verdict: Annotated[Verdict, typer.Argument(case_sensitive=False)],
    user: As,
    comment: Annotated[str, typer.Option(help="The reason. The requester and the ledger get it.")] = "",
    until: Annotated[
        str | None, typer.Option(metavar="DATE", help="The last day of an exception or confirmation.")
    ] = None,
    term: Annotated[str, typer.Option(help="For `correct`: the contract's term that was misread.")] = "",
    value: Annotated[str, typer.Option(help="For `correct`: what the contract says.")] = "",
    called: Annotated[str, typer.Option(metavar="NUMBER", help="For a call-back: the number that you called.")] = "",
    found: Annotated[str, typer.Option(metavar="WHERE", help="For a call-back: where else you found it.")] = "",
    as_json: AsJson = False,
) -> None:
    """Decide your step of a request, under the same rules as in Slack. `approve` also confirms and accepts."""
    if (term or value) and "term" not in ACTIONS[verdict].inputs:
        raise InputError("Only `correct` takes --term and --value. Leave them out.")
    if (called or found) and not (called and "called" in ACTIONS[verdict].inputs):
        raise InputError("A call-back is `approve --called NUMBER`, with --found if you like. Nothing else takes them.")
    given = {"until": until, "term": term, "value": value, "called": called, "found_at": found}
    act(verdict, request_id, user, as_json, comment=comment, **given)


@app.command()
def amend(
    request_id: RequestId,
    user: As,
    given: Annotated[
        list[str] | None, typer.Argument(metavar="[FILE | KEY=VALUE…]", help="The answers that change.")
    ] = None,
    attach: Attach = None,
    detach: Detach = None,
    comment: str = "",
    as_json: AsJson = False,
) -> None:
    """Change an open request. It is assessed again, and earlier approvals are void."""
    caller = Caller(user, "terminal")
    with runtime() as run:
        changes = _request_in(run, given, _term_of(run, request_id, caller)) if given else {}
        files = _uploads(attach)
        outcome = run.service.amend(request_id, changes, caller, comment=comment, files=files, detach=detach or ())
        conclude(run, outcome, as_json)


def _term_of(run: Runtime, request_id: str, caller: Caller) -> dict[str, object]:
    """Gives the request's term, on which the meaning of a bare price depends."""
    try:
        given = run.service.queries.read(request_id, caller).given
    except (NotFound, Unavailable):
        return {}  # The amendment itself says why not.
    return {name: value for name, value in given.items() if name == "term_months"}


@app.command()
def signed(request_id: RequestId, file: Path, user: As, as_json: AsJson = False) -> None:
    """Attach the signed contract to an approved request, and report terms that differ."""
    with runtime() as run:
        conclude(run, run.service.attach_signed(request_id, _uploads([file])[0], Caller(user, "terminal")), as_json)


@app.command()
def answer(request_id: RequestId, text: str, user: As, as_json: AsJson = False) -> None:
    """Answer the question that a request waits for."""
    act("answer", request_id, user, as_json, comment=text)


@app.command()
def withdraw(request_id: RequestId, user: As, comment: str = "", as_json: AsJson = False) -> None:
    """Close an open request, as its requester or an admin."""
    act("withdraw", request_id, user, as_json, comment=comment)


@app.command()
def tasks(user: As, as_json: AsJson = False) -> None:
    """List your open tasks, the soonest due first."""
    from supplier_bot.wording.json import task_json
    from supplier_bot.wording.tasks import task_in_words

    with runtime() as run:
        found = run.service.queries.tasks(Caller(user, "terminal"), 10**9)
    lines = [f"{case.id}  task {task.number}  {case.supplier_name}  {task_in_words(task)}" for case, task in found]
    emit([task_json(case, task) for case, task in found], "\n".join(lines) or "You have no open task.", as_json)


@app.command()
def done(
    request_id: RequestId,
    reference: Annotated[str, typer.Argument(help="Such as the number of the purchase order.")],
    user: As,
    task: Annotated[int | None, typer.Option(min=1, help="Its number, if you have several on this request.")] = None,
    as_json: AsJson = False,
) -> None:
    """Close your task on an approved request."""
    act("done", request_id, user, as_json, reference=reference, task=task)


@app.command()
def reassess(
    user: As,
    request_id: Annotated[str | None, typer.Argument(metavar="[ID]", help="Default: all that would differ.")] = None,
    as_json: AsJson = False,
) -> None:
    """Apply the rules in force to waiting requests. Their approvals so far are void (admins only)."""
    from supplier_bot.wording.labels import reassessed

    with runtime() as run:
        ids = run.service.reassess(request_id, Caller(user, "terminal"))
        run.finish_all()
        now = {each: run.service.queries.case(each).status for each in ids}
    text = "\n".join(f"{each}: {status}" for each, status in now.items()) or reassessed([])
    emit([{"request_id": each, "status": status} for each, status in now.items()], text, as_json)


def act(name: str, request_id: str, user: str, as_json: bool, **given: object) -> None:
    """Takes an action. The terminal shows no card, so a verdict is on whatever is under review, at any step."""
    command = ACTIONS[name].build(given, digest=None, kind=None, needs_reason=False)
    with runtime() as run:
        conclude(run, run.service.execute(request_id, command, Caller(user, "terminal")), as_json)


def conclude(run: Runtime, outcome: Outcome, as_json: bool) -> None:
    """Finish the graph's work, then report where the request stands."""
    from dataclasses import replace

    from supplier_agent.audit.groups import observe_groups
    from supplier_bot.wording.json import case_json
    from supplier_bot.wording.plain_text import case_text
    from supplier_bot.wording.refusals import refusal_in_words

    run.finish(outcome.case.id)
    observe_groups(run.cases, run.directory, "terminal")
    case = run.service.queries.case(outcome.case.id)
    status = replace(outcome, case=case).status
    if outcome.refusal:
        why = refusal_in_words(outcome.refusal, outcome.case)
        say(f"Refused: {why}", err=True)
        if as_json:
            emit(case_json(case) | {"refused": outcome.refusal, "error": why}, "", as_json)
    else:
        emit(case_json(case) | {"status": status}, case_text(case, status), as_json)
    if outcome.refusal or case.halted:
        raise typer.Exit(1)


@app.command()
def show(request_id: RequestId, as_json: AsJson = False) -> None:
    """Show a request: its checks, citations, history and model calls."""
    from dataclasses import asdict

    from supplier_bot.wording.json import case_json
    from supplier_bot.wording.plain_text import case_text

    with runtime() as run:
        case = run.queries.case(request_id)
        calls = run.usage.of_request(case.id)
    text = f"{case_text(case, case.status, every_rule=True)}\n\n{_calls_text(calls)}".strip()
    emit(case_json(case) | {"model_calls": [asdict(call) for call in calls]}, text, as_json)
    if case.halted:
        raise typer.Exit(1)


def _calls_text(calls: list[Call]) -> str:
    lines = [
        f"  {call.purpose}: {call.model}, {call.input_tokens:,} tokens in, {call.output_tokens:,} out, "
        f"${call.cost_usd:.6f}{' (estimated)' if call.estimated else ''}"
        for call in calls
    ]
    return "\n".join([f"Model calls: ${sum(call.cost_usd for call in calls):.6f}", *lines]) if calls else ""


@app.command("list")
def list_requests(
    limit: Annotated[int, typer.Option(min=1, max=10**9, help="How many to show.")] = 100,
    status: Annotated[str | None, typer.Option(help="Only this status, such as PENDING.")] = None,
    as_json: AsJson = False,
) -> None:
    """List requests, newest first."""
    from supplier_bot.wording.plain_text import list_text

    with runtime() as run:
        rows = run.service.queries.requests(limit, status=status)
    emit(rows, list_text(rows), as_json)
