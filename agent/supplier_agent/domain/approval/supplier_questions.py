"""A request's open question, and the times that it was sent on to the supplier."""

from dataclasses import dataclass

from supplier_agent.domain.approval import events as e
from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.rules.required_documents import ATTACHMENTS

MAX_FORWARDS = 10


@dataclass(frozen=True)
class Question:
    key: str  # No other question of any request has it.
    text: str
    wants_files: bool = False
    internal: bool = False  # It must not reach the supplier.


@dataclass
class Forward:
    number: int  # The place of its event in the chain.
    by: str
    event: e.Forwarded
    current: bool  # Its question is still open.
    takes_files: bool  # A rule's question about a fact takes only words.
    agreed: bool = False
    mailed: bool = False  # The mail server took it.
    refused: bool = False
    reply: e.SupplierAnswered | None = None

    @property
    def awaits_agreement(self) -> bool:
        return self.current and self.event.needs_agreement and not self.agreed

    @property
    def awaits_reply(self) -> bool:
        return self.current and not self.awaits_agreement and self.reply is None

    @property
    def usable(self) -> bool:
        """Says whether the supplier's answer could be taken as the requester's. Words are no document."""
        if not (self.current and self.reply and self.reply.fits):
            return False
        return bool(self.reply.attachments) or not self.event.wants_files


def open_question(case: Case) -> Question | None:
    """Finds an approver's question, or else the rules': all that ask for a document, or the first for a fact."""
    if case.status != "NEEDS_INFO":
        return None
    if asked := case.question:
        return Question(asked.entry.hash, asked.decision.comment) if isinstance(asked.decision, e.Asked) else None
    papers = [check for check in case.asks if check.asks == ATTACHMENTS]
    checks = papers or case.asks[:1]
    text = "\n".join(dict.fromkeys(check.message for check in checks))
    return Question(case.content_digest, text, bool(papers), any(check.internal for check in checks))


def question_for_supplier(case: Case) -> Question | None:
    question = open_question(case)
    return None if question is None or question.internal or case.confidential else question


def forwards(case: Case) -> dict[int, Forward]:
    question, found = open_question(case), {}
    for entry in case.entries:
        match event := entry.event:
            case e.Forwarded():
                current = question is not None and question.key == event.question
                takes_files = event.wants_files or case.question is not None
                found[entry.seq] = Forward(entry.seq, entry.actor, event, current, takes_files)
            case e.ForwardAgreed():
                found[event.forward].agreed = True
            case e.Mailed() if event.forward:
                found[event.forward].refused = event.refused
                found[event.forward].mailed = not event.refused
            case e.SupplierAnswered():
                found[event.forward].reply = event
    return found
