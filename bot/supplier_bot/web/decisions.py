"""The forms by which a person acts on a request, and the commands that they stand for."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date

from supplier_agent.domain.approval.actions import Action, Command, plain_action
from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.decide import latest_expiry
from supplier_agent.domain.approval.offers import Offer
from supplier_agent.domain.approval.supplier_questions import open_question
from supplier_agent.text.clock import today
from supplier_bot.wording.actions import Prompt, TermChoices, prompt_for, term_choices


@dataclass(frozen=True)
class Choice:
    action: Action
    prompt: Prompt
    latest: date | None  # The last day that may be chosen.
    question: str  # The key of the one that is open.
    terms: TermChoices | None  # For a correction.

    @property
    def leads(self) -> bool:
        return self.prompt.label.tone == "primary"


def choices(case: Case, offers: Iterable[Offer]) -> list[Choice]:
    """Gives a form to each action that needs only words. A rule's question is answered in the request's own form."""
    asked, found = open_question(case), []
    for offer in offers:
        worded = "comment" in offer.action.inputs and offer.action.about != "desk"
        if worded and not (offer.action.name == "answer" and case.asks):
            prompt = prompt_for(offer.action, case, [offer.step] if offer.step else [])
            latest = latest_expiry(case, offer.step, today()) if offer.step else None
            terms = term_choices(case) if "term" in offer.action.inputs else None
            found.append(Choice(offer.action, prompt, latest, asked.key if asked else "", terms))
    return found


def command_from(form: Mapping[str, str], **of_the_door: object) -> Command:
    numbers = {name: _number(form.get(name, "")) for name in ("forward", "task")}
    return plain_action(form.get("do", "")).build({"question": "", **form, **numbers}, **of_the_door)


def _number(typed: str) -> int:
    return int(typed) if typed.isdecimal() and len(typed) < 10 else 0
