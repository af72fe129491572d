"""What an approver is told about a request as it stands, in words that the card and the pages share."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.events import Assessed, Drafted
from supplier_agent.domain.form.fields import IN_DOLLARS, Field
from supplier_agent.domain.rules.assessment import Check, Draft, Effect, Fact
from supplier_agent.domain.rules.facts import SCREENING
from supplier_agent.domain.rules.own_documents import BY_NAME
from supplier_agent.domain.rules.required_documents import ATTACHMENTS, KINDS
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
ASSESSED_AGAIN = "It is assessed again, and approvals that were given so far no longer count."
FIXED_ANSWERS = ("on_behalf_of", "confidential")  # An amendment cannot change them, so its form leaves them out.
_DEMANDED = {"required": True, "in_form": True, "folded": False, "watched": False}
KEPT_FILES = "These stay attached, unless you tick them or attach a file of the same name."
DOCUMENTS = "The contract, certificates or reports, as PDF, Word, HTML or text."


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


def asked_fields(case: Case, fields: Iterable[Field]) -> list[Field]:
    """Lists the fields that the rules want answered, in the rules' words."""
    asked = {check.asks: {"question": check.message} | _DEMANDED for check in case.asks}
    return [field.model_copy(update=asked[field.name]) for field in fields if field.name in asked]


def is_shown(field: Field, typed: Mapping[str, object], *, amending: bool) -> bool:
    """Says whether the form has the field. A given answer can be corrected, but a new request drops a moot one."""
    if amending and field.name in FIXED_ANSWERS:
        return False
    return field.in_form or (bool(typed.get(field.name)) and (amending or not field.when))


def more_about(fields: Iterable[Field]) -> str:
    return f"{', '.join(field.label for field in fields)}."


def asked_documents(case: Case) -> list[str]:
    return [*unfit_files(case), *_document_questions(case)]


def unfit_files(case: Case) -> list[str]:
    """Says why files that are of no kind asked for did not do. The rule's own question speaks of the others."""
    asked = " ".join(_document_questions(case))
    if not asked or BY_NAME in asked:  # That question says itself which files count.
        return []
    return [
        reading.fault or f"{reading.name} ({KINDS[reading.kind]}) is not the kind of document that is asked for."
        for reading in case.readings
        if reading.fault or f"'s {KINDS[reading.kind]}" not in asked
    ]


def _document_questions(case: Case) -> list[str]:
    return [check.message for check in case.asks if check.asks == ATTACHMENTS]


def needs_file(case: Case) -> bool:
    """Says whether the rules ask only for documents, so that an answer without a file would be none."""
    return {check.asks for check in case.asks} == {ATTACHMENTS}
