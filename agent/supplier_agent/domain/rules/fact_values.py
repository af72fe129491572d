"""A request's facts, made ready once for all the conditions that read them."""

from collections.abc import Mapping, Sequence
from itertools import product

from supplier_agent.domain.form.fields import Field
from supplier_agent.domain.rules.assessment import Context
from supplier_agent.domain.rules.conditions import Condition, Inputs, inputs_for
from supplier_agent.text.values import Value

Options = dict[str, list[Value]]  # Every value that a source gives for each fact.
Taken = tuple[Mapping[str, Value], Inputs]  # One value for each fact, and the same as CEL takes it.


class FactValues:
    def __init__(self, options: Options, fields: Sequence[Field], context: Context) -> None:
        self._fields, self._context = fields, context
        self._disputed = {name: dict.fromkeys(values) for name, values in options.items() if len(values) > 1}
        self._usual = {name: values[-1] for name, values in options.items()}
        self._undisputed = [self._taken(self._usual)]

    def of(self, condition: Condition) -> list[Taken]:
        """Each way of taking the condition's facts. For any other fact, a document's word comes before the form's."""
        if self._disputed.keys().isdisjoint(condition.facts):
            return self._undisputed
        disputed = {name: self._disputed[name] for name in condition.facts if name in self._disputed}
        choices = (dict(zip(disputed, values, strict=True)) for values in product(*disputed.values()))
        return [self._taken(self._usual | choice) for choice in choices]

    def _taken(self, values: Mapping[str, Value]) -> Taken:
        return values, inputs_for(values, self._fields, self._context)
