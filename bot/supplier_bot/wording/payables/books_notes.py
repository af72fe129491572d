"""What a request's history says of the books."""

from supplier_agent.domain.books.events import BooksNoted

_NOTED = {
    "created": "The supplier was created in {}.",
    "linked": "The supplier was linked to its vendor in {}.",
    "account": "{} holds this account.",
    "suspended": "The supplier was deactivated in {}.",
    "reinstated": "The supplier was reactivated in {}.",
}


def noted(event: BooksNoted) -> str:
    return _NOTED[event.what].format(event.system)
