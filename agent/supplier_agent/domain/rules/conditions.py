"""A rule's `when`, compiled as CEL, and a request's facts as CEL takes them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import product

from cel_expr_python import cel

from supplier_agent.domain.form.fields import BETWEEN_CHOICES, LISTS, NUMERIC, Field, FieldType
from supplier_agent.domain.rules.assessment import Context
from supplier_agent.domain.rules.condition_source import STRING
from supplier_agent.text.company_names import country_code
from supplier_agent.text.errors import SetupError
from supplier_agent.text.values import Value, nearest

# Numbers are DYN and passed as floats: as INT or DOUBLE, `>= 50000` could not take cents.
_TYPES = dict.fromkeys(NUMERIC, cel.Type.DYN) | {"yesno": cel.Type.BOOL}
_TYPES["multichoice"] = cel.Type.List(cel.Type.STRING)
_STRINGS = re.compile(STRING)
_WORDS = re.compile(r"[A-Za-z_]\w*")
_REMEMBERED = 256  # Most requests are alike in which facts they have, and in most of their values.


@dataclass
class Inputs:
    """A value for each of CEL's variables. They are handed to CEL only when a condition must be run."""

    environment: cel.Env
    variables: dict[str, object]

    @cached_property
    def activation(self) -> cel.Activation:
        data = {name: list(value) if isinstance(value, tuple) else value for name, value in self.variables.items()}
        return self.environment.Activation(data=data)


Options = dict[str, list[Value]]  # Every value that a source gives for each fact.
Taken = tuple[Mapping[str, Value], Inputs]  # One value for each fact, and the same as CEL takes it.


@lru_cache(maxsize=16)
def _environment(declared: tuple[tuple[str, FieldType], ...]) -> cel.Env:
    """Build one environment for all conditions on the same facts, so that their inputs are converted only once."""
    variables = {name: _TYPES.get(kind, cel.Type.STRING) for name, kind in declared}
    variables |= dict.fromkeys(LISTS, cel.Type.List(cel.Type.STRING)) | {"today": cel.Type.STRING}
    return cel.NewEnv(variables=variables)


def is_cel(source: str, fields: Sequence[Field]) -> bool:
    try:
        _environment(tuple((field.name, field.type) for field in fields)).compile(source)
    except RuntimeError:
        return False
    return True


class ConditionError(Exception):
    """The condition gave an error instead of true or false."""


class Condition:
    def __init__(self, source: str, fields: Sequence[Field]) -> None:
        names = [field.name for field in fields]
        words = _WORDS.findall(_STRINGS.sub("", source))
        self.facts = tuple(dict.fromkeys(word for word in words if word in names))
        # Words in strings and comments count too, so no variable that it reads can be overlooked.
        self._variables = tuple({*names, *LISTS, "today"}.intersection(_WORDS.findall(source)))
        self._results: dict[tuple[object, ...], bool | str] = {}
        self._environment = _environment(tuple((field.name, field.type) for field in fields))
        try:
            self._program = self._environment.compile(source)
        except RuntimeError as error:
            if unknown := re.search(r"undeclared reference to '(\w+)'", str(error)):
                raise SetupError(
                    f"`{unknown[1]}` is not a fact. Did you mean `{nearest(unknown[1], [*names, *LISTS, 'today'])}`?"
                ) from error
            cause = re.sub(r"^.*?<input>:\d+:\d+: ", "", str(error).splitlines()[0])
            if "double" in cause and "int" in cause:
                cause += ". With arithmetic, give every number a decimal point, as in 90000.0"
            if re.search(r"[$£€₹]|\b[A-Z]{3} ?\d|\d[km]? [A-Z]{3}\b", _STRINGS.sub("", source)):
                cause = "write an amount like 50k or 50,000, in the pack's currency (in dollars for a `_usd` fact)"
            elif several := [f for f in fields if f.type == "multichoice" and f.name in self.facts]:
                cause += f'. Test a multiple choice like `{several[0].name} includes "{several[0].choices[0]}"`'
            elif "Syntax error" in cause:
                cause = 'write it like `supplier_total >= 50k and not confidential`, with text in "quotes"'
            raise SetupError(f"`{source}` is not a valid condition: {cause}.") from error
        if self._program.return_type() != cel.Type.BOOL:
            raise SetupError(f"`{source}` must be true or false. Compare it with something.")
        for field in fields:
            if field.name in self.facts:
                _check_literals(source, field)

    def holds(self, inputs: Inputs) -> bool:
        """Run the condition, unless it was lately run on the same values of the variables that it names."""
        values = tuple(map(inputs.variables.get, self._variables))
        key = (*values, *map(type, values))  # To Python, but not to CEL, true equals 1.
        if (result := self._results.get(key)) is None:
            if len(self._results) >= _REMEMBERED:
                self._results.clear()
            result = self._results[key] = self._run(inputs)
        if isinstance(result, str):
            raise ConditionError(result)
        return result

    def _run(self, inputs: Inputs) -> bool | str:
        result = self._program.eval(inputs.activation).value()
        # Errors come back as values, and those are truthy.
        return result if isinstance(result, bool) else str(result).removeprefix("UNKNOWN: ")


def _check_literals(source: str, field: Field) -> None:
    """Refuse a comparison with a value that the field can never hold, which would silently switch the rule off."""
    name, text, sign = rf"\b{field.name}\b", STRING, "(?:[=!<>]=|[<>])"
    compared = rf"{name}\s*(?:{sign}\s*(?:{text})|in\s*\[[^\]]*\])|(?:{text})\s*(?:{sign}|in\b)\s*{name}"
    for literal in _STRINGS.findall(" ".join(re.findall(compared, source))):
        if field.choices and literal[1:-1] not in field.choices:
            raise SetupError(f"`{field.name}` is never {literal}. Its choices are: {', '.join(field.choices)}.")
        if field.type == "date" and not re.fullmatch(r"\d{4}-\d\d-\d\d", literal[1:-1]):
            raise SetupError(f'`{field.name}` is a date. Write {literal} like "2027-03-31".')
        if field.type == "country" and (code := country_code(literal[1:-1])) != literal[1:-1]:
            raise SetupError(f'`{field.name}` is a two-letter code. Write {literal} as "{code}".')
        if field.type in NUMERIC:
            raise SetupError(f"`{field.name}` is a number, and {literal} is text. Write plain digits with no quotes.")


class Declared:
    """A pack's facts, with how CEL takes each. It is worked out once for any number of requests."""

    def __init__(self, fields: Sequence[Field]) -> None:
        self._types = {field.name: field.type for field in fields}
        self._environment = _environment(tuple((field.name, field.type) for field in fields))
        self._missing = lru_cache(_REMEMBERED)(self._all_but)

    def inputs(self, values: Mapping[str, Value], context: Context) -> Inputs:
        variables: dict[str, object] = {}
        for name, value in values.items():
            if (kind := self._types.get(name)) in NUMERIC:
                variables[name] = float(value)
            elif kind == "multichoice":
                variables[name] = tuple(str(value).split(BETWEEN_CHOICES))
            elif kind:
                variables[name] = value
        variables |= {"missing": self._missing(tuple(values)), "groups": context.groups, "today": context.today}
        return Inputs(self._environment, variables)

    def _all_but(self, given: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(name for name in self._types if name not in given)


def inputs_for(values: Mapping[str, Value], fields: Sequence[Field], context: Context) -> Inputs:
    return Declared(fields).inputs(values, context)


class FactValues:
    """A request's facts, made ready once for all the conditions that read them."""

    def __init__(self, options: Options, declared: Declared, context: Context) -> None:
        self._declared, self._context = declared, context
        self._disputed = {name: dict.fromkeys(values) for name, values in options.items() if len(values) > 1}
        self._usual = {name: values[-1] for name, values in options.items()}
        self._undisputed = [self._taken(self._usual)]

    def of(self, condition: Condition) -> list[Taken]:
        """List each way to take the condition's facts. For any other, a document's word comes before the form's."""
        if not self._disputed or self._disputed.keys().isdisjoint(condition.facts):
            return self._undisputed
        disputed = {name: self._disputed[name] for name in condition.facts if name in self._disputed}
        choices = (dict(zip(disputed, values, strict=True)) for values in product(*disputed.values()))
        return [self._taken(self._usual | choice) for choice in choices]

    def _taken(self, values: Mapping[str, Value]) -> Taken:
        return values, self._declared.inputs(values, self._context)
