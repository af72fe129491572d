"""Commands for other programs: the REST API's tokens and description, and MCP."""

from __future__ import annotations

from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated, Any

import typer

from supplier_agent.domain.approval.people import Caller
from supplier_agent.text.errors import Denied, InputError
from supplier_bot.cli.common import As, AsJson, emit, runtime, say

if TYPE_CHECKING:
    from supplier_agent.store.tokens import Token

SCOPES = ("read", "submit", "decide")
app = typer.Typer()
tokens = typer.Typer(help="Make, list and revoke tokens for the REST API.", no_args_is_help=True)
app.add_typer(tokens, name="tokens")


@tokens.command()
def create(
    user: As,
    scope: Annotated[list[str], typer.Option(help="read, submit or decide. Repeat it, or use commas.")],
    days: Annotated[int, typer.Option(min=1, max=730, help="How long it lasts.")] = 90,
    as_json: AsJson = False,
) -> None:
    """Make a token that acts as one person. It is shown only now."""
    from supplier_agent.store.tokens import API

    asked = set(" ".join(scope).lower().replace(",", " ").split())
    if not asked or not asked <= set(SCOPES):
        raise InputError(f"Give --scope one or more of: {', '.join(SCOPES)}.")
    with runtime() as run:
        person = run.service.queries.member(Caller(user, "rest")).id
        secret, token = run.tokens.issue(API, person, {"scopes": [s for s in SCOPES if s in asked]}, days * 86400)
    emit({"token": secret, **_json(token)}, secret, as_json)
    say(f"Keep it now; it cannot be shown again.\n{_line(token)}", err=True)


@tokens.command("list")
def list_tokens(as_json: AsJson = False) -> None:
    """List the tokens that are in force."""
    from supplier_agent.store.tokens import API

    with runtime() as run:
        found = run.tokens.all(API)
    emit([_json(token) for token in found], "\n".join(map(_line, found)) or "There are no tokens.", as_json)


@tokens.command()
def revoke(token_id: Annotated[str, typer.Argument(metavar="ID")], as_json: AsJson = False) -> None:
    """End a token at once."""
    from supplier_agent.store.tokens import API

    token_id = token_id.strip().lower()
    with runtime() as run:
        if not run.tokens.revoke(API, token_id):
            raise Denied("There is no token with that id. `supplier-bot tokens list` shows the ids.")
    emit({"id": token_id, "revoked": True}, f"The token {token_id} is revoked.", as_json)


@app.command()
def openapi() -> None:
    """Print the REST API's OpenAPI document, with your pack's own fields."""
    from supplier_bot.web.api.app import api_routes
    from supplier_bot.web.api.document import describe

    with runtime() as run:
        fields = run.form.fields
        emit(describe(api_routes(run.directory.has_payables), fields, run.public_url), "", as_json=True)


@app.command()
def mcp() -> None:
    """Serve read-only policy tools to an MCP client, over standard input and output."""
    from supplier_bot.cli.mcp_server import build_server
    from supplier_bot.monitoring.logs import start_logging

    start_logging()
    with runtime() as run:
        build_server(run).run()


def _json(token: Token) -> dict[str, Any]:
    ends = f"{datetime.fromtimestamp(token.expires_at, UTC):%Y-%m-%dT%H:%M:%SZ}"
    return {"id": token.id, "person": token.person, "scopes": token.terms["scopes"], "expires_at": ends}


def _line(token: Token) -> str:
    return f"{token.id}  until {_json(token)['expires_at'][:10]}  {','.join(token.terms['scopes']):<18}  {token.person}"
