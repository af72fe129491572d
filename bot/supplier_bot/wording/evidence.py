"""What the bot found out about a request, and what an amendment changed, in plain words."""

from contextlib import suppress

from supplier_agent.domain.approval import events as e
from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.form.fields import BUILT_IN, CONTRACT, DERIVED
from supplier_agent.domain.form.price import PRICE, SPEND, Price
from supplier_agent.domain.rules.contracts import FACT_NAMES
from supplier_agent.domain.rules.findings import Reading
from supplier_agent.domain.rules.required_documents import KINDS
from supplier_agent.text.errors import InputError
from supplier_agent.text.values import Value, shorten
from supplier_bot.wording.findings import facts_to_show

_TERMS = {field.name: field for field in BUILT_IN + CONTRACT + DERIVED}
_TERMS |= {term: _TERMS[fact] for term, fact in FACT_NAMES.items()}
_SOUGHT = ("annual_value_usd", "term_months", *(field.name for field in CONTRACT))


def evidence_in_words(case: Case) -> list[str]:
    """Lists all that the bot found out by itself, each with where it came from."""
    lines = [f"{f.label}: {f.shown}, against {f.quote}." for f in case.facts if f.source == "screened"]
    for reading in case.readings:
        lines.append(
            reading.fault or f"{reading.name}: {KINDS[reading.kind]}, by {reading.reader}. {reading.note}".strip()
        )
        lines += [
            f"• {_label(name)}: {_value_in_words(name, term.value)}. “{shorten(term.quote, 400)}”"
            + (f" (page {term.page})" if term.page else "")
            + ("" if term.checked else " (unchecked)")
            for name, term in reading.terms.items()
            if f"{name}_usd" not in reading.terms
        ]
        absent = [_TERMS[name].label for name in _SOUGHT if not _is_read(name, reading)]
        if reading.kind == "contract" and absent:
            lines.append(f"• Not found: {', '.join(absent)}.")
    if research := case.context.research:
        pages = f"{len(research.pages)} pages weighed by {research.model}. {research.note}".strip()
        lines.append(
            f"The public web: {pages}" if research.checked else f"The public web: not checked. {research.note}"
        )
        lines += [f"• {flag.text} {flag.url}" for flag in research.red_flags]
    return lines


def price_conversions(case: Case) -> list[str]:
    """Says at what rate the price came into the currency that the rules compare."""
    yearly = (f for f in facts_to_show(case) if f.name in (SPEND, "annual_spend") and f.source == "declared")
    return list(dict.fromkeys(f"Converted from {fact.quote}." for fact in yearly if fact.quote))


def what_changed(case: Case, revision: int) -> list[str]:
    """Lists what differs from the revision before this one."""
    revisions = [entry.event for entry in case.entries if isinstance(entry.event, e.Submitted | e.Amended)]
    old, new = revisions[revision - 2 : revision]
    before, after = dict(old.answers), dict(new.answers)
    files = [f"Attached: {file.name}" for file in new.attachments if file not in old.attachments]
    files += [f"Removed: {file.name}" for file in old.attachments if file.name not in {f.name for f in new.attachments}]
    facts = [fact for entry in case.entries if isinstance(entry.event, e.Assessed) for fact in entry.event.facts]

    label_of = {PRICE: "Price"} | {fact.name: fact.label for fact in facts}
    if PRICE in before | after:  # The price as it was given says more than its yearly figure in dollars.
        for answers, event in ((before, old), (after, new)):
            answers[PRICE] = Price.of(event.answers, event.conversions).shown
            answers.pop(SPEND, None)

    def shown(name: str, value: Value | None) -> str:
        if value is None:
            return "not given"
        known = (fact.shown for fact in facts if (fact.name, fact.value) == (name, value))
        return shorten(next(known, None) or _value_in_words(name, value), 120)

    return files + [
        f"{label_of.get(name) or _label(name)}: {shown(name, before.get(name))} → {shown(name, after.get(name))}"
        for name in before | after
        if before.get(name) != after.get(name)
    ]


def _is_read(name: str, reading: Reading) -> bool:
    return name in reading.terms or name.removesuffix("_usd") in reading.terms


def _label(name: str) -> str:
    return _TERMS[name].label if name in _TERMS else name.removesuffix("_usd").replace("_", " ").capitalize()


def _value_in_words(name: str, value: object) -> str:
    with suppress(KeyError, InputError):
        return _TERMS[name].show(_TERMS[name].parse(value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    return str(value)
