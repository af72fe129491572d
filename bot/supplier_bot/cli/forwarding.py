"""Commands that send a request's question on to the supplier."""

from typing import Annotated

import typer

from supplier_bot.cli.common import As, AsJson, RequestId
from supplier_bot.cli.requests import act

app = typer.Typer()
mail = typer.Typer(help="Mail a request's open question to the supplier. `serve` sends it.", no_args_is_help=True)
app.add_typer(mail, name="mail")
Address = Annotated[str, typer.Argument(metavar="ADDRESS", help="The supplier's mail address.")]
Number = Annotated[int, typer.Argument(metavar="NUMBER", help="The mail's number, as `show` gives it.")]


@mail.command()
def ask(
    request_id: RequestId,
    address: Address,
    user: As,
    wording: Annotated[str, typer.Option(help="The question in other words. The supplier sees only this.")] = "",
    as_json: AsJson = False,
) -> None:
    """Send the open question on, as the requester or an approver."""
    act("send_on", request_id, user, as_json, address=address, wording=wording)


@mail.command()
def agree(request_id: RequestId, number: Number, user: As, as_json: AsJson = False) -> None:
    """Agree, as an approver, to one mail outside the allowed domains."""
    act("agree_to_send", request_id, user, as_json, forward=number)


@mail.command()
def take_over(request_id: RequestId, number: Number, user: As, as_json: AsJson = False) -> None:
    """Give the supplier's answer as your own, as the requester."""
    act("take_over", request_id, user, as_json, forward=number)
