"""What a request's form asks and says, in Slack and on the dashboard."""

from collections.abc import Iterable, Mapping

from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.form.fields import Field
from supplier_agent.domain.rules.own_documents import BY_NAME
from supplier_agent.domain.rules.required_documents import ATTACHMENTS, KINDS

ASSESSED_AGAIN = "It is assessed again, and approvals that were given so far no longer count."
FIXED_ANSWERS = ("on_behalf_of", "confidential")  # An amendment cannot change them, so its form leaves them out.
_DEMANDED = {"required": True, "in_form": True, "folded": False, "watched": False}
KEPT_FILES = "These stay attached, unless you tick them or attach a file of the same name."
DOCUMENTS = "The contract, certificates or reports, as PDF, Word, HTML or text."


def reading_in_words(answers: Mapping[str, str]) -> str:
    if not answers:
        return "I could not tell the supplier or the price from that. Nothing was submitted."
    return "This is how I read it. Check every answer, and give the rest. Nothing was submitted yet."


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
