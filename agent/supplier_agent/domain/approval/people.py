"""Who is acting, and what the directory said of them at that moment."""

from dataclasses import dataclass
from typing import Literal

Door = Literal["slack", "terminal", "rest", "mail", "dashboard", "system"]
# How each door knows who is there. A token outlives its holder's account, and a typed name proves nothing.
Proof = Literal["account", "token", "typed"]
_PROOFS: dict[Door, Proof] = {"slack": "account", "rest": "token", "mail": "token", "dashboard": "token"}


@dataclass(frozen=True)
class Caller:
    """A person as a door names them, not yet looked up."""

    id: str
    door: Door

    @property
    def proof(self) -> Proof:
        return _PROOFS.get(self.door, "typed")


@dataclass(frozen=True)
class Actor:
    id: str
    door: Door
    email: str | None = None
    groups: frozenset[str] = frozenset()
    outsider: bool = False  # A guest, a bot, a deactivated account or a member of another workspace.
    unchecked: bool = False  # A look-up failed, so the person may hold more groups than are listed here.
    principals: tuple["Actor", ...] = ()  # Those who are away, and named this person as their delegate.

    def is_(self, person_id: str | None) -> bool:
        return bool(person_id) and str(person_id).casefold() in (self.id.casefold(), (self.email or "").casefold())


def assignee_group(person_id: str) -> str:
    """Names the group of one that stands for the person to whom an admin gave a step."""
    return ASSIGNEE + person_id


ASSIGNEE = "assignee:"
SYSTEM = Actor("supplier-bot", "system")
OPERATOR = Actor("operator", "terminal")
READERS = ("admins", "auditors")  # Groups that may read every request for a purchase.
PAYABLES = "payables"
SUPPLIER = Actor("the supplier", "mail")  # Whoever holds a mailed link. No person can have this name.
