"""What the bot finds out about a supplier by itself. All of it is stored in events."""

from typing import Literal

from supplier_agent.text.prices import Basis
from supplier_agent.text.values import Frozen

Level = Literal["green", "yellow", "red"]
DocumentKind = Literal[
    "contract", "insurance_certificate", "tax_registration", "soc2_report", "iso27001_certificate", "dpa", "other"
]
MAX_ATTACHMENTS = 10
UNNAMED = "does not name the supplier"  # One of a reading's doubts.


class Match(Frozen):
    """A listed party whose name is like the supplier's."""

    source: str  # The list, such as "OFAC SDN".
    list_id: str  # The list's own id.
    name: str
    matched_name: str  # The name or alias that is alike.
    programs: tuple[str, ...]
    list_date: str
    score: str  # From 0.00 to 1.00.

    @property
    def key(self) -> str:
        return f"{self.source} {self.list_id}"

    def __str__(self) -> str:
        alias = f" (also “{self.matched_name}”)" if self.matched_name != self.name else ""
        programs = ", ".join(self.programs) or "not given"
        return f"{self.name}{alias}: {self.source} id {self.list_id}, programme {programs}, list of {self.list_date}"


class ListState(Frozen):
    source: str
    list_date: str  # As the file states it, or else the day on which it was loaded.
    stale: bool

    @property
    def edition(self) -> str:
        return f"{self.source} of {self.list_date}"


class Screening(Frozen):
    lists: tuple[ListState, ...] = ()
    matches: tuple[Match, ...] = ()

    @property
    def conclusive(self) -> bool:
        """Say whether the absence of a match means anything."""
        return bool(self.lists) and not any(state.stale for state in self.lists)


class Attachment(Frozen):
    name: str
    hash: str  # Of the stored bytes. Empty if the file was not taken.
    fault: str = ""  # Why not.


class Term(Frozen):
    value: bool | int | float | str
    quote: str
    page: int | None = None  # None: the format has no pages.
    checked: bool = True  # Code found the quote in the text. A scan has none.


class Unsettled(Frozen):
    """A term that a file mentions, and whose value is not known."""

    why: Literal["depends", "not_understood"]
    mentions: tuple[Term, ...]  # The rival values. A sentence that was not understood has the value "".


class Mention(Frozen):
    """A sentence or a sum that a file's terms do not account for."""

    about: str  # The term on which it may bear.
    quote: str
    page: int | None = None
    amount: str = ""  # Of a sum, times any count of seats. It matters only if it is above the request's price.
    currency: str = ""  # Empty if the file names none.
    basis: Basis = "once"


class Reading(Frozen):
    """What one file says. A term is in `terms` if it is stated, in `unsettled` if only mentioned, or in neither."""

    name: str
    hash: str = ""
    kind: DocumentKind = "other"
    terms: dict[str, Term] = {}
    unsettled: dict[str, Unsettled] = {}
    unexplained: tuple[Mention, ...] | None = None  # None: it was read by a release that did not look.
    reader: str = "the local reader"  # Or the model's name.
    note: str = ""  # Why the local reader stood in, or which pages were not read.
    fault: str = ""  # Why nothing could be read, with the remedy.
    doubts: tuple[str, ...] = ()  # Why a person should open it.

    def values(self) -> list[tuple[str, Term]]:
        """Lists each stated term, and every value of each term that depends."""
        rivals = [(name, each) for name, each in self.unsettled.items() if each.why == "depends"]
        return [*self.terms.items(), *((name, term) for name, each in rivals for term in each.mentions)]


class RedFlag(Frozen):
    text: str
    url: str  # Always a page that the search returned.
    level: Level


class Research(Frozen):
    checked: bool  # The search ran, and a model weighed what it returned.
    note: str = ""  # Why not.
    pages: tuple[str, ...] = ()
    red_flags: tuple[RedFlag, ...] = ()
    model: str | None = None
