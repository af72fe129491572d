"""Commands on people, on suppliers and on what runs out, and an admin's corrections."""

from dataclasses import asdict
from typing import Annotated

import typer

from supplier_agent.domain.approval.people import Caller
from supplier_bot.cli.common import As, AsJson, RequestId, emit, require_store, runtime, say
from supplier_bot.cli.requests import act

app = typer.Typer()
Name = Annotated[str, typer.Argument(metavar="NAME", help="The supplier's name.")]
Reason = Annotated[str, typer.Option(help="Any employee can see it.")]
correct = typer.Typer(help="Correct a request or an approval, as an admin.", no_args_is_help=True)
app.add_typer(correct, name="correct")
Why = Annotated[str, typer.Option("--reason", help="Why. The ledger keeps it.")]
To = Annotated[str, typer.Argument(metavar="PERSON", help="A Slack user id or a mail address.")]


@app.command()
def dashboard(user: As, as_json: AsJson = False) -> None:
    """Print a link that signs one person in to the dashboard, once. `serve` must be running."""
    from supplier_bot.wording.labels import LINK_TERMS

    with runtime() as run:
        require_store(run)
        url = run.dashboard_entry.link(user)
    emit({"url": url}, url, as_json)
    say(f"{LINK_TERMS} Its address comes from PUBLIC_URL, or else from where `serve` listens.", err=True)


@app.command()
def supplier(name: Name, as_json: AsJson = False) -> None:
    """Say whether a supplier is approved, for what, until when, and who owns it."""
    from supplier_bot.wording.json import supplier_json
    from supplier_bot.wording.plain_text import supplier_text

    with runtime() as run:
        found = run.service.suppliers.find(name, None)
        paid = run.service.suppliers.paid(found, None)
    lines = [supplier_text(each, paid.get(each.id, "")) for each in found]
    text = "\n".join(lines) or "The register has no such supplier, so it is not approved."
    emit([supplier_json(each) for each in found], text, as_json)


@app.command()
def suspend(name: Name, reason: Reason, user: As, as_json: AsJson = False) -> None:
    """Block every request for a supplier (admins only)."""
    _set_suspended(name, reason, user, True, as_json)


@app.command()
def reinstate(name: Name, reason: Reason, user: As, as_json: AsJson = False) -> None:
    """Lift a suspension (admins only)."""
    _set_suspended(name, reason, user, False, as_json)


def _set_suspended(name: str, reason: str, user: str, suspended: bool, as_json: bool) -> None:
    from supplier_bot.wording.json import supplier_json
    from supplier_bot.wording.plain_text import supplier_text

    with runtime() as run:
        found = run.service.suppliers.suspend(name, reason, Caller(user, "terminal"), suspended=suspended)
        run.finish_all()
    emit(supplier_json(found), supplier_text(found), as_json)


@app.command()
def away(
    user: As,
    to: Annotated[str, typer.Option(metavar="USER", help="The delegate.")],
    until: Annotated[str, typer.Option(metavar="DATE", help="The last day away.")],
    first: Annotated[str | None, typer.Option("--from", metavar="DATE", help="Default: today.")] = None,
    as_json: AsJson = False,
) -> None:
    """Name someone to decide in your place."""
    with runtime() as run:
        event = run.service.delegations.begin(Caller(user, "terminal"), to, first, until)
    text = f"{event.delegate} stands in for {event.principal} from {event.starts:%F %R} to {event.ends:%F %R %Z}."
    emit(event.model_dump(mode="json"), text, as_json)


@app.command()
def back(user: As, as_json: AsJson = False) -> None:
    """End your delegation."""
    with runtime() as run:
        ended = run.service.delegations.end(Caller(user, "terminal"))
    emit({"ended": bool(ended)}, "The delegation has ended." if ended else "There was no delegation.", as_json)


@app.command()
def renewals(days: Annotated[int, typer.Option(help="How far to look ahead.")] = 90, as_json: AsJson = False) -> None:
    """List the notice windows, certificates, confirmations and exceptions that run out soon."""
    with runtime() as run:
        found = run.service.suppliers.falling_due(days, None)
    lines = [
        f"{each.due_on}  {each.id}  {each.supplier_name}, owner {each.owner or 'none'}. {each.text}"
        + (" Warned." if each.warned else "")
        for each in found
    ]
    emit([asdict(each) for each in found], "\n".join(lines) or f"Nothing falls due in the next {days} days.", as_json)


@correct.command()
def recode(
    request_id: RequestId,
    department: Annotated[str, typer.Argument(metavar="DEPARTMENT", help="The one that it belongs to.")],
    reason: Why,
    user: As,
    as_json: AsJson = False,
) -> None:
    """Move it to another department."""
    act("recode", request_id, user, as_json, department=department, comment=reason)


@correct.command()
def reassign(
    request_id: RequestId,
    to: To,
    reason: Why,
    user: As,
    step: Annotated[str, typer.Option(help="The step's group, such as manager. Default: the open step.")] = "",
    as_json: AsJson = False,
) -> None:
    """Give a step to a named person."""
    act("reassign", request_id, user, as_json, to=to, step=step, comment=reason)


@correct.command()
def change_owner(request_id: RequestId, to: To, reason: Why, user: As, as_json: AsJson = False) -> None:
    """Give it another owner."""
    act("change_owner", request_id, user, as_json, to=to, comment=reason)


@correct.command()
def cancel(request_id: RequestId, reason: Why, user: As, as_json: AsJson = False) -> None:
    """Cancel an approval against which no spend was imported."""
    act("cancel", request_id, user, as_json, comment=reason)


@correct.command()
def hand_over(
    leaver: Annotated[str, typer.Argument(metavar="LEAVER", help="Who is leaving.")],
    to: To,
    reason: Why,
    user: As,
    as_json: AsJson = False,
) -> None:
    """Give a person all that a leaver owns, and the steps that wait for them."""
    from supplier_bot.wording.desk import hand_over_in_words, hand_over_json, handed_in_words

    with runtime() as run:
        handed = run.service.desk.hand_over(leaver, to, reason, Caller(user, "terminal"))
        for request_id in dict.fromkeys(each.id for each in handed if each.what in ("request", "step")):
            run.finish(request_id)
    words = "\n".join([*map(handed_in_words, handed), hand_over_in_words(handed)])
    emit(hand_over_json(handed), words, as_json)
    raise typer.Exit(int(any(each.refusal for each in handed)))
