"""What people can ask of a request. A digest of None means whatever is under review; only the terminal may send it."""

from dataclasses import dataclass, field

from supplier_agent.domain.form.currency import Conversion
from supplier_agent.domain.rules.assessment import StepKind
from supplier_agent.domain.rules.findings import Attachment, Reading
from supplier_agent.text.values import Value

MAX_COMMENT_CHARS = 2000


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


@dataclass(frozen=True)
class AttachSigned(Command):
    attachment: Attachment
    reading: Reading
    overseers: tuple[str, ...]  # Who else hears of a difference.


@dataclass(frozen=True)
class DeclineRenewal(Command):
    pass


@dataclass(frozen=True)
class Withdraw(Command):
    comment: str = ""


@dataclass(frozen=True)
class Answer(Command):
    comment: str
    question: str | None = None  # The key of the one that the caller saw. None: whichever is open.


@dataclass(frozen=True)
class SendOn(Command):
    address: str
    allowed: bool  # It is in one of the pack's domains.
    question: str | None = None  # The key of the one that the sender saw. None: whichever is open.
    wording: str = ""  # In place of the question's own.


@dataclass(frozen=True)
class AgreeToSend(Command):
    forward: int


@dataclass(frozen=True)
class AnswerAsSupplier(Command):
    forward: int
    text: str
    attachments: tuple[Attachment, ...] = ()


@dataclass(frozen=True)
class Verdict(Command):
    """A command that needs a seat at an open step."""

    digest: str | None
    comment: str = ""
    step: str | None = field(default=None, kw_only=True)  # The only one at which it may act.


@dataclass(frozen=True)
class Approve(Verdict):
    until: str | None = None
    kind: StepKind | None = None  # None: whichever step is this person's.


class Reject(Verdict):
    pass


class Ask(Verdict):
    pass


class Return(Verdict):
    pass


class Distinguish(Verdict):
    pass


VERDICTS: dict[str, type[Verdict]] = {kind.__name__.lower(): kind for kind in Verdict.__subclasses__()}
