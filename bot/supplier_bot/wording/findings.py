"""What an approver is told about a request as it stands, in words that the card and the pages share."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.events import Assessed, Drafted
from supplier_agent.domain.form.fields import IN_DOLLARS
from supplier_agent.domain.rules.assessment import Check, Draft, Effect, Fact
from supplier_agent.domain.rules.facts import SCREENING
from supplier_agent.text.figures import listed
from supplier_agent.text.injection import looks_like_injection
from supplier_agent.text.values import shorten
from supplier_bot.wording.labels import still_needed

RESULT_WORDS: dict[Effect, str] = {
    "block": "failed",
    "ask": "needs an answer",
    "approve": "needs approval",
    "confirm": "needs confirming",
    "exception": "departs from policy",
    "notify": "tells a group",
    "task": "gives a task",
}


def each_once(names: Iterable[str]) -> str:
    return listed(list(dict.fromkeys(names)))


def awaited(case: Case) -> str:
    approving = {step.groups for step in case.open_steps if step.kind == "approve"}
    return each_once(still_needed(case, s) for s in case.open_steps if s.kind == "approve" or s.groups not in approving)


def checks_to_show(case: Case, assessed: Assessed) -> list[Check]:
    """Lists the checks that an approver should see, the gravest first."""
    checks = sorted(assessed.assessment.checks, key=lambda check: (not check.fired, check.effect != "block"))
    shown = [check for check in checks if not check.confirmation and (check.fired or check.effect != "confirm")]
    if case.context.screening.matches:  # No rule on screening has really passed while there is a match.
        return [check for check in shown if check.fired or SCREENING not in check.facts]
    return shown


def facts_to_show(case: Case) -> list[Fact]:
    """Leaves out each figure that only repeats another in dollars, unless a rule compares it."""
    compared = {name for check in case.assessed.assessment.checks for name in check.facts} if case.assessed else set()
    repeats = {IN_DOLLARS.get(fact.name) for fact in case.facts} - compared
    return [fact for fact in case.facts if fact.place or fact.name not in repeats]


def quotes_for(check: Check, facts: Sequence[Fact]) -> list[Fact]:
    """Gives the documents' words on the last fact that a fired rule names, which is the one that it measures.

    Where documents disagree, each value has its quote, but for those that the gate found compliant.
    """
    read = [fact for name in check.facts for fact in facts if fact.name == name and fact.place and check.fired]
    by_value = {fact.value: fact for fact in read if fact.name == read[-1].name}
    departing = [fact for fact in by_value.values() if fact.value not in check.compliant.get(fact.name, ())]
    return list({(fact.place, fact.quote): fact for fact in departing}.values())


def warnings(assessed: Assessed, drafted: Drafted) -> list[str]:
    return [flag.text for flag in assessed.assessment.flags if flag.kind not in ("web", "corrected")] + [
        f"The passage {shorten(citation.policy_id, 100)} reads like instructions to an AI. The rules ignore it."
        for citation in drafted.retrieved
        if _talks_to_a_model(citation.text)
    ]


@lru_cache(maxsize=256)  # The same few passages are on every card.
def _talks_to_a_model(passage: str) -> bool:
    return looks_like_injection(passage)


def author(draft: Draft) -> str:
    return f"Drafted by {draft.model}; advice only." if draft.model else f"Written by a template: {draft.note}."
