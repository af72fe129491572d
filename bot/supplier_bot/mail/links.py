"""What a link in a mail is bound to, and whether it still holds."""

from dataclasses import asdict, dataclass, field

from supplier_agent.domain.approval.authority import tasks_of
from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.people import Caller
from supplier_agent.domain.approval.supplier_questions import forwards, open_question
from supplier_agent.people.directory import UNCHECKED
from supplier_agent.service.requests import Once
from supplier_agent.text.errors import Unavailable
from supplier_bot.jobs.doors import Parts
from supplier_bot.mail.letters import Letter, Purpose

LINK_PATH = "/link"
LIFE_DAYS = 14
_KIND = "link"


@dataclass(frozen=True)
class Terms:
    purpose: Purpose
    request_id: str
    digest: str | None
    step: str | None = None
    question: str | None = None
    forward: int = 0
    task: int = 0


@dataclass(frozen=True)
class Link:
    id: str
    caller: Caller
    terms: Terms
    secret: str = field(repr=False)  # The end of its address.

    @property
    def once(self) -> Once:
        """Names the link's one use. It is stored with the effect, so of two racing uses only one has any."""
        return Once(f"{_KIND}:{self.id}", outlives_refusal=True)


class Links:
    def __init__(self, parts: Parts) -> None:
        self._tokens, self._service, self._directory = parts.tokens, parts.service, parts.directory
        self._url = parts.public_url + LINK_PATH

    def terms_for(self, case: Case, letter: Letter) -> Terms | None:
        """Returns what the letter's link is bound to, or None if it has none or its reader has no step left."""
        if letter.link == "decide":
            steps = self._service.queries.steps_of(case, Caller(letter.address, "mail"))
            return Terms("decide", case.id, case.digest, steps[0].key) if steps else None
        if letter.link == "task":
            is_theirs = self._has_task(case, letter.task, Caller(letter.address, "mail"))
            return Terms("task", case.id, case.digest, task=letter.task) if is_theirs else None
        if letter.link and (question := open_question(case)):
            return Terms(letter.link, case.id, case.digest, question=question.key, forward=letter.forward or 0)
        return None

    def _has_task(self, case: Case, number: int, caller: Caller) -> bool:
        actor = self._service.queries.actor(caller, case.task_groups)
        if actor.unchecked:
            raise Unavailable(UNCHECKED)
        return not actor.outsider and any(task.number == number for task in tasks_of(case, actor))

    def issue(self, address: str, terms: Terms) -> str:
        return f"{self._url}/{self._tokens.issue(_KIND, address, asdict(terms), LIFE_DAYS * 86400)[0]}"

    def find(self, secret: str) -> Link | None:
        token = self._tokens.find(_KIND, secret)
        return Link(token.id, Caller(token.person, "mail"), Terms(**token.terms), secret) if token else None

    def case_of(self, link: Link) -> Case | None:
        """Loads the link's request, or gives None if its purpose is over or its holder may no longer act."""
        terms = link.terms
        if terms.purpose == "supply":
            case = self._service.queries.case(terms.request_id)
            sent = forwards(case).get(terms.forward)
            return case if sent and sent.awaits_reply else None
        if not self._directory.can_mail(link.caller.id):
            return None
        case = self._service.queries.read(terms.request_id, link.caller)
        if terms.purpose == "task":
            return case if self._has_task(case, terms.task, link.caller) else None
        if terms.purpose == "answer":
            return case if (question := open_question(case)) and question.key == terms.question else None
        if case.finished or case.digest != terms.digest:
            return None
        steps = self._service.queries.steps_of(case, link.caller)
        return case if any(step.key == terms.step for step in steps) else None

    def spend(self, link: Link) -> None:
        self._tokens.revoke(_KIND, link.id)
