"""What a request's history says of the books, and what they leave to people."""

from supplier_agent.domain.books.events import BooksNoted
from supplier_agent.domain.books.system import Abilities

_NOTED = {
    "created": "The supplier was created in {}.",
    "linked": "The supplier was linked to its vendor in {}.",
    "account": "{} holds this account.",
    "suspended": "The supplier was deactivated in {}.",
    "reinstated": "The supplier was reactivated in {}.",
}


def noted(event: BooksNoted) -> str:
    return _NOTED[event.what].format(event.system)


def limits(name: str, abilities: Abilities) -> list[str]:
    """Says what people must do by hand."""
    said = []
    if not abilities.holds_accounts:
        said.append(
            f"The bot can neither set nor watch bank accounts in {name}. Key them in, and check each payment run."
        )
    if not abilities.can_suspend:
        said.append(f"The bot cannot safely suspend a supplier in {name}, so it asks a person to.")
    return said
