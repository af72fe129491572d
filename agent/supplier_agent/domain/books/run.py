"""What one sync has read, for the steps that follow its writes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from supplier_agent.domain.approval.people import Actor
from supplier_agent.domain.books.system import Abilities, Books, Vendor


@dataclass
class Run:
    books: Books
    company: str  # With its system, as in "Xero: Acme Ltd".
    abilities: Abilities
    vendors: dict[str, Vendor]  # All of them, by id, as they stand after our writes.
    actor: Actor
    dry_run: bool
    spoken_for: set[str] = field(default_factory=set)  # Vendors that are, or may be, a supplier of the register.
    found: dict[str, object] = field(default_factory=dict)  # What the steps add to the report, as JSON.


Step = Callable[[Run], Sequence[str]]  # It returns lines for the report, and in a dry run it changes nothing.
