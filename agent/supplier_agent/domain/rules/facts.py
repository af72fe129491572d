"""The facts that the gate is given. Where sources disagree, a name has more than one."""

from collections.abc import Mapping, Sequence
from decimal import Decimal

from supplier_agent.domain.form.currency import Conversion
from supplier_agent.domain.form.request import total_commitment
from supplier_agent.domain.rules.assessment import Fact
from supplier_agent.domain.rules.contracts import facts_in
from supplier_agent.domain.rules.findings import Reading, Screening
from supplier_agent.domain.rules.rulebook import Rulebook
from supplier_agent.text.values import Value

SCREENING = "sanctions_screening"
SUPPLIER_TOTAL = "supplier_total_usd"


def facts_of(
    book: Rulebook,
    answers: Mapping[str, Value],
    conversions: Mapping[str, Conversion] | None = None,
    other_spend: Decimal = Decimal(0),
    readings: Sequence[Reading] = (),
    screening: Screening | None = None,
) -> tuple[Fact, ...]:
    fields = {field.name: field for field in book.facts}

    def fact(name: str, value: Value, **more: str) -> Fact:
        shown = {"name": name, "value": value, "label": fields[name].label, "shown": fields[name].show(value)}
        return Fact.model_validate(shown | more)

    facts = [
        fact(name, answers[name], quote=str((conversions or {}).get(name, ""))) for name in fields if name in answers
    ]
    if screening and screening.conclusive and answers.get(SCREENING) != "hit":
        # To the rules a possible match is clear: it has a step of its own, which comes before all others.
        shown = "possible match" if screening.matches else "clear"
        lists = ", ".join(f"{state.source} of {state.list_date}" for state in screening.lists)
        facts = [
            *(f for f in facts if f.name != SCREENING),
            fact(SCREENING, "clear", shown=shown, source="screened", quote=lists),
        ]
    facts += [found for reading in readings for found in facts_in(reading, book.facts)]
    for yearly, total in _implied_spend(facts):
        facts.append(fact("annual_spend_usd", str(yearly), source=total.source, quote=total.quote, place=total.place))

    spends, terms = ([f.value for f in facts if f.name == name] for name in ("annual_spend_usd", "term_months"))
    totals = (total_commitment({"annual_spend_usd": spend, "term_months": term}) for spend in spends for term in terms)
    derived = [("total_contract_value_usd", str(total)) for total in totals]
    derived += [(SUPPLIER_TOTAL, str(Decimal(spend) + other_spend)) for spend in spends]
    return (*facts, *(fact(name, value, source="derived") for name, value in dict.fromkeys(derived)))


def _implied_spend(facts: Sequence[Fact]) -> list[tuple[Decimal, Fact]]:
    """Spread each contract total over its term, if that is more than any yearly figure. No term counts as a year."""
    highest = max(Decimal(fact.value) for fact in facts if fact.name == "annual_spend_usd")
    terms = [int(fact.value) for fact in facts if fact.name == "term_months"]
    months = max([12, *terms[-1:]])
    spread = [(round(Decimal(f.value) * 12 / months, 2), f) for f in facts if f.name == "total_contract_value_usd"]
    return [(yearly, total) for yearly, total in spread if yearly > highest + 1]
