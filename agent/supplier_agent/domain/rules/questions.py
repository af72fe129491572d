"""Which questions the form asks, given the pack's rules and the answers so far."""

import re
from collections.abc import Mapping
from contextlib import suppress
from functools import cache, cached_property, lru_cache, partial

from supplier_agent.domain.form.fields import BUILT_IN, CONTRACT, Field
from supplier_agent.domain.form.pack_fields import OwnField
from supplier_agent.domain.form.price import SPEND
from supplier_agent.domain.form.term import ENDS, STARTS, TERM
from supplier_agent.domain.rules.assessment import Context
from supplier_agent.domain.rules.condition_source import looked_up
from supplier_agent.domain.rules.conditions import Condition, ConditionError, inputs_for
from supplier_agent.domain.rules.facts import SCREENING
from supplier_agent.domain.rules.rulebook import Rulebook
from supplier_agent.text.errors import SetupError
from supplier_agent.text.values import Value

MOST_AT_FIRST = 6
_WORTH_ROOM = (TERM, "purpose")  # These optional questions open the form, as far as there is room.
_ATTESTED = {"handles_customer_data", "security_review_complete", SCREENING}
_BOT_READS = {field.name for field in BUILT_IN + CONTRACT} - _ATTESTED
_FIGURES = {"annual_spend", "total_contract_value", "total_contract_value_usd"}  # They follow from price and term.


class Questions:
    def __init__(self, book: Rulebook, conditions: Mapping[str, Condition]) -> None:
        self._book, self._conditions = book, conditions
        self._marked, self.unanswered = cache(self._mark), lru_cache(2)(partial(self.fields, {}))
        for field in book.own_fields:
            if field.when:
                self._require_known(field)

    @cached_property
    def _read(self) -> set[str]:
        """Names the answers for which the bot or the pack has a use."""
        names = _BOT_READS | _read_by_pack(self._book)
        for _ in self._book.own_fields:  # One condition may lead to another.
            names = names.union(*(self._parents[f.name] for f in self._book.own_fields if f.name in names))
        return names

    @cached_property
    def _parents(self) -> dict[str, set[str]]:
        """Names what each field's condition reads."""
        return {field.name: _named_in(field.when, self._book) if field.when else set() for field in self._book.fields}

    @cached_property
    def _fields(self) -> list[Field]:
        """Lists the fields. One loses its built-in condition if that rests on a question which is not asked."""
        known = self._read | _FIGURES
        return [f if self._parents[f.name] <= known else f.model_copy(update={"when": ""}) for f in self._book.fields]

    @cached_property
    def all_optional(self) -> list[Field]:
        """Lists the fields with none required, for a form that is partly filled in."""
        return [field.model_copy(update={"required": False}) for field in self._book.fields]

    def _require_known(self, field: OwnField) -> None:
        """Refuses a condition that the form could not judge while it is being filled in."""
        if field.name in self._parents[field.name]:
            raise SetupError(f"rules.toml: the `when` of the field {field.name} reads that field. Name another.")
        known = _FIGURES | {each.name for each in self._book.fields}
        unknown = set(self._conditions[field.name].facts) - known
        if re.search(r"\bin\s+groups\b", field.when):
            unknown.add("groups")
        if unknown:
            raise SetupError(
                f"rules.toml: the `when` of the field {field.name} reads `{min(unknown)}`, which the form does not "
                'know. Use other answers or `annual_spend`, or a rule with `then = "ask"`.'
            )

    def fields(self, values: Mapping[str, Value], today: str, *, screens: bool) -> tuple[Field, ...]:
        """Lists every field, each marked with whether it is asked, required or behind "More"."""
        values = {**values} | {name: values[usd] for name, usd in self._book.twins.items() if usd in values}
        return tuple(
            asked if asked.in_form and self._holds(asked, values, today) else left_out
            for asked, left_out in self._marked(screens)
        )

    def fullest(self, *, screens: bool) -> list[Field]:
        """Lists the fields as they are while every condition holds."""
        return [asked for asked, _ in self._marked(screens)]

    def _mark(self, screens: bool) -> list[tuple[Field, Field]]:
        """Gives each field as it is while its condition holds, and while it does not."""
        read = self._read - {SCREENING} if screens else self._read
        watched = {SPEND, TERM, STARTS, ENDS}.union(
            *(self._parents[field.name] for field in self._fields if field.name in read)
        )
        always = [field for field in self._fields if field.name in read and not field.when]
        room = MOST_AT_FIRST - sum(field.required for field in always)
        optional = [field.name for field in always if not field.required]
        first = [name for name in _WORTH_ROOM if name in optional][: max(room, 0)]
        marked = []
        for field in self._fields:
            marks = {
                "in_form": field.in_form and field.name in read,
                "folded": field.name in optional and field.name not in first,
                "when": field.when if field.name in read else "",
                "watched": field.name in watched,
            }
            asked = field.model_copy(update=marks | {"required": marks["in_form"] and field.required})
            marked.append((asked, asked.model_copy(update={"in_form": False, "required": False})))
        return marked

    def _holds(self, field: Field, values: Mapping[str, Value], today: str) -> bool:
        """Says whether the field's condition holds. One that lacks an answer does not."""
        if not field.when:
            return True
        with suppress(ConditionError):
            return self._conditions[field.name].holds(inputs_for(values, self._book.facts, Context(today=today)))
        return False


def _named_in(source: str, book: Rulebook) -> set[str]:
    return {*Condition(source, book.facts).facts, *looked_up(source, "missing")}


def _read_by_pack(book: Rulebook) -> set[str]:
    """Names what the pack has a use for: in a rule, or as an answer that it requires or watches for a change."""
    names = {field.name for field in book.own_fields if field.required or field.describes_supplier}
    yes_or_no = {field.name for field in book.fields if field.type == "yesno"}
    for rule in book.rules:
        names |= _named_in(rule.when, book) | set(rule.scope or ())
        if rule.then != "confirm" or rule.fact not in yes_or_no:  # That is vouched for, whatever was declared.
            names.add(rule.fact)
    if book.auto_clear:
        names |= _named_in(book.auto_clear.when, book)
    if book.uses("budget_owner") or any("budget" in name and book.derives(name) for name in names):
        names.add("department")
    return names
