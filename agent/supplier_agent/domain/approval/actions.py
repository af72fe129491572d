"""What people can do to a request: a command for each thing, and the table from which every door offers it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any, Literal

from supplier_agent.text.errors import InputError

if TYPE_CHECKING:  # The terminal's help reads the table, and must not wait for pydantic.
    from supplier_agent.domain.approval.events import DetailsGiven
    from supplier_agent.domain.approval.people import Actor
    from supplier_agent.domain.form.currency import Conversion
    from supplier_agent.domain.rules.assessment import StepKind
    from supplier_agent.domain.rules.findings import Attachment, Reading
    from supplier_agent.text.values import Value

MAX_COMMENT_CHARS = 2000
MAX_REFERENCE_CHARS = 200


@dataclass(frozen=True)
class Command:
    pass


@dataclass(frozen=True)
class Submit(Command):
    answers: dict[str, Value]
    conversions: dict[str, Conversion] = field(default_factory=dict)
    supersedes: str | None = None
    attachments: tuple[Attachment, ...] = ()


@dataclass(frozen=True)
class Amend(Command):
    revision: int  # The one that was edited.
    answers: dict[str, Value]
    conversions: dict[str, Conversion] = field(default_factory=dict)
    comment: str = ""
    attachments: tuple[Attachment, ...] = ()
    supersedes: str | None = None  # As in the event.


@dataclass(frozen=True)
class GiveDetails(Command):
    """Begins a request for a supplier's account, or edits the open one."""

    supplier_name: str
    given: DetailsGiven


@dataclass(frozen=True)
class StopDetails(Command):
    comment: str = ""


@dataclass(frozen=True)
class AttachSigned(Command):
    attachment: Attachment
    reading: Reading
    overseers: tuple[str, ...]  # Who else hears of a difference.


@dataclass(frozen=True)
class DeclineRenewal(Command):
    pass


@dataclass(frozen=True)
class Done(Command):
    """Closes a task."""

    reference: str = ""
    task: int | None = None  # Its number. None: the only one that is this person's.


@dataclass(frozen=True)
class Withdraw(Command):
    comment: str = ""


@dataclass(frozen=True)
class Answer(Command):
    comment: str = ""
    question: str | None = None  # The key of the one that the caller saw. None: whichever is open.


@dataclass(frozen=True)
class SendOn(Command):
    address: str = ""
    question: str | None = None  # The key of the one that the sender saw. None: whichever is open.
    wording: str = ""  # In place of the question's own.
    allowed: bool = False  # The service found the address in one of the pack's domains.


@dataclass(frozen=True)
class AgreeToSend(Command):
    forward: int = 0  # The mail's number.


@dataclass(frozen=True)
class TakeOver(Command):
    """The requester gives the supplier's answer as their own."""

    forward: int = 0


@dataclass(frozen=True)
class AnswerAsSupplier(Command):
    forward: int
    text: str
    attachments: tuple[Attachment, ...] = ()
    fits: bool = True  # The service found that the request could take it.


@dataclass(frozen=True)
class Verdict(Command):
    """A command that needs a seat at an open step."""

    digest: str | None  # None: whatever is under review, for a door that shows no card.
    comment: str = ""
    step: str | None = field(default=None, kw_only=True)  # The only one at which it may act.


@dataclass(frozen=True)
class Approve(Verdict):
    until: str | None = None
    kind: StepKind | None = None  # None: whichever step is this person's.
    called: str = field(default="", repr=False)  # In a call-back, the number as it was typed.
    called_commitment: str = ""  # What the service found that number to be. It never comes from a person.
    found_at: str = ""  # Where else the caller found it.
    trial: bool = False  # It only asks whether this person may approve.


@dataclass(frozen=True)
class Reject(Verdict):
    needs_reason: bool = True


class Ask(Verdict):
    pass


class Return(Verdict):
    pass


class Distinguish(Verdict):
    pass


@dataclass(frozen=True)
class Correct(Verdict):
    term: str = ""
    value: str = ""  # As it was typed.
    trial: bool = False  # It only asks whether this person may correct anything.


@dataclass(frozen=True)
class Mend(Command):
    """An admin's correction. The comment is its reason."""

    comment: str = ""
    trial: bool = False  # It only asks whether this person may make one.


@dataclass(frozen=True)
class Recode(Mend):
    department: str = ""


@dataclass(frozen=True)
class Pick(Mend):
    to: str = ""  # As it was typed.
    person: Actor | None = None  # Whom the service found by that name.


class ChangeOwner(Pick):
    pass


@dataclass(frozen=True)
class Reassign(Pick):
    step: str = ""  # Its key, or one of its groups. Empty: the one that is open.


@dataclass(frozen=True)
class Cancel(Mend):
    in_use: bool = False  # The service found imported spend against it.


@dataclass(frozen=True)
class Action:
    name: str  # Stored in Slack's buttons and in jobs, so never renamed.
    command: type[Command]
    inputs: tuple[str, ...] = ("comment",)  # The command's fields that a door fills.
    kind: StepKind | None = None  # Of the step that it signs.
    about: Literal["request", "mail", "task", "renewal", "desk"] = "request"  # Beside what a door shows it.

    @property
    def is_verdict(self) -> bool:
        return issubclass(self.command, Verdict)

    def build(self, given: Mapping[str, Any], **of_the_door: object) -> Command:
        """Makes the command from what a person gave. A door's own terms count where the command has such a field."""
        known = {each.name for each in fields(self.command)}
        values = {name: given[name] for name in self.inputs if given.get(name) is not None}
        values |= {"digest": given.get("digest") or "", "kind": self.kind} | of_the_door
        return self.command(**{name: value for name, value in values.items() if name in known})


# In the order in which doors show them.
_ROWS = (
    Action("approve", Approve, ("comment", "until", "called", "found_at"), "approve"),
    Action("confirm", Approve, ("comment", "until", "called", "found_at"), "confirm"),
    Action("exception", Approve, ("comment", "until"), "exception"),
    Action("reject", Reject),
    Action("ask", Ask),
    Action("return", Return),
    Action("distinguish", Distinguish),
    Action("correct", Correct, ("comment", "term", "value")),
    Action("answer", Answer, ("comment", "question")),
    Action("amend", Amend, ("answers", "attachments")),
    Action("signed", AttachSigned, ("attachment",)),
    Action("withdraw", Withdraw),
    Action("send_on", SendOn, ("address", "wording", "question"), about="mail"),
    Action("agree_to_send", AgreeToSend, ("forward",), about="mail"),
    Action("take_over", TakeOver, ("forward",), about="mail"),
    Action("done", Done, ("reference", "task"), about="task"),
    Action("decline_renewal", DeclineRenewal, (), about="renewal"),
    Action("recode", Recode, ("comment", "department"), about="desk"),
    Action("reassign", Reassign, ("comment", "step", "to"), about="desk"),
    Action("change_owner", ChangeOwner, ("comment", "to"), about="desk"),
    Action("cancel", Cancel, about="desk"),
)
ACTIONS = {action.name: action for action in _ROWS}
# What `decide` takes, in REST and in the terminal. There `approve` signs whichever step is the person's.
VERDICTS = [action.name for action in _ROWS if action.is_verdict and action.kind in (None, "approve")]


def plain_action(name: str) -> Action:
    """Finds an action that needs no form of answers, no file and no look at the register."""
    if name not in ACTIONS or ACTIONS[name].command in (Amend, AttachSigned, DeclineRenewal):
        raise InputError("That form names no action. Open the page again, and use one of its buttons.")
    return ACTIONS[name]
