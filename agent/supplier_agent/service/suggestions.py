"""Answers to fill the request form with, from a sentence or a quote. Nothing is stored, and nothing is vouched for."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from supplier_agent.diligence.quotes.choices import choices_in
from supplier_agent.diligence.quotes.reader import Purchase, agreed, read_purchase
from supplier_agent.diligence.quotes.supplier import is_bare_name
from supplier_agent.domain.form.fields import Field
from supplier_agent.domain.form.price import SPEND
from supplier_agent.domain.rules.findings import MAX_ATTACHMENTS
from supplier_agent.files.pages import read_pages
from supplier_agent.model.gemini import Gemini
from supplier_agent.service.uploads import Upload
from supplier_agent.text.errors import InputError

_CONFIDENTIAL = re.compile(r"(?i)(?<!not )\b(?:confidential(?:ly)?|in confidence)\b")


def suggest(text: str, files: Sequence[Upload], fields: Sequence[Field], gemini: Gemini | None) -> dict[str, str]:
    """Gives answers by field name, as a person would type them. Their own words count before any file's.

    If the words or a file say "confidential", no model sees any of them.
    """
    text, quotes = text.strip(), list(_texts(files))
    if any(_CONFIDENTIAL.search(each) for each in (text, *quotes)):
        gemini = None
    read = [_answers(read_purchase(quote, gemini)) for quote in quotes]
    names = dict.fromkeys(name for each in read for name in each)
    answers = {name: agreed(*(each.get(name) for each in read)) for name in names}
    is_name = is_bare_name(text) and not _CONFIDENTIAL.search(text)
    if is_name and not files:  # Beside a file, a few words are more likely "see attached".
        answers["supplier_name"] = text
    elif text and not is_name:
        answers |= _answers(read_purchase(text, gemini))
    if "\n" not in text:  # In a pasted quote, "Sales" and "confidential" are the supplier's words.
        answers |= choices_in(text, fields)
        answers["confidential"] = "yes" if _CONFIDENTIAL.search(text) else None
    return {field.name: answer for field in fields if (answer := answers.get(field.name)) and _fits(field, answer)}


def _texts(files: Sequence[Upload]) -> Iterator[str]:
    """Yields the text of each file that has one. The request itself will say why another cannot be read."""
    for file in files[:MAX_ATTACHMENTS]:
        with suppress(InputError):
            if not file.fault and (text := read_pages(file.name, file.data).text.strip()):
                yield text


def _answers(purchase: Purchase) -> dict[str, str]:
    values = {
        "supplier_name": purchase.supplier,
        SPEND: purchase.price,
        "term_months": purchase.months,
        "starts_on": purchase.starts_on,
        "purpose": purchase.purpose,
    }
    return {name: str(value) for name, value in values.items() if value is not None}


def _fits(field: Field, answer: str) -> bool:
    if field.name == SPEND:  # It was read as a price, and the form says so if it has no rate for it.
        return True
    with suppress(InputError):
        field.parse(answer)
        return True
    return False
