"""The cases that a pack is checked against: JSON files in its `evals` folder."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, StringConstraints, ValidationError, model_validator

from supplier_agent.domain.form.fields import PRICE_RISE
from supplier_agent.domain.form.request import normal_key
from supplier_agent.domain.rules.assessment import Fact, GateStatus
from supplier_agent.files.json_files import MAX_JSON_BYTES, read_json
from supplier_agent.policy.pack import is_clutter
from supplier_agent.text.errors import InputError
from supplier_agent.text.values import ONE_OR_MORE, Frozen, clean_text, explain, nearest, shorten

_SUFFIXES = (".json", ".jsonl", ".ndjson")
_FORMAT = "docs/reference/formats.md has the format."

Text = Annotated[
    str,
    StringConstraints(min_length=1, max_length=2000),
    BeforeValidator(lambda value: clean_text(value, MAX_JSON_BYTES) if isinstance(value, str) else value),
]
Texts = Annotated[tuple[Text, ...], ONE_OR_MORE]


class RequestCase(Frozen):
    name: Text
    request: dict[str, Any]
    gate_status: Annotated[GateStatus, BeforeValidator(lambda value: str(value).strip().upper())]
    policy_id: Text | None = None
    price_rise_percent: Annotated[float, Field(allow_inf_nan=False)] | None = None  # A case has no register to give it.
    injection: bool | None = None  # Whether the request must be flagged. None: either will do.

    @property
    def added_facts(self) -> tuple[Fact, ...]:
        rise = self.price_rise_percent
        return () if rise is None else (Fact.derived(PRICE_RISE, str(rise), f"{rise}%"),)


class QuestionCase(Frozen):
    name: Text
    question: Text
    answerable: bool = True
    policy_ids: Texts = ()
    within: Annotated[int, Field(ge=1, le=50)] = 5  # How many search results may be needed to find them all.
    must_say: Texts = ()
    must_not_say: Texts = ()

    @model_validator(mode="after")
    def _expects_one_thing(self) -> Self:
        if self.answerable and not self.policy_ids:
            raise ValueError('give the policy_ids that hold the answer, or "answerable": false')
        if not self.answerable and (self.policy_ids or self.must_say):
            raise ValueError("an unanswerable question takes no policy_ids and no must_say")
        return self


EvalCase = RequestCase | QuestionCase


def load_cases(path: Path) -> list[EvalCase]:
    if not path.exists():
        raise InputError(f"There is no {path}. Correct the path, or put cases there; {_FORMAT}")
    cases: dict[str, EvalCase] = {}
    for name, file in _files(path):
        with file.open("rb") as stream:
            items = read_json(stream.read(MAX_JSON_BYTES + 1), name)
        for number, item in enumerate(items, 1):
            case = _parse(item, f"{name}, case {number}")
            if cases.setdefault(case.name, case) is not case:
                raise InputError(f"{name}, case {number}: another case is named “{case.name}”. Rename one.")
    if not cases:
        raise InputError(f"There are no cases in {path}. Add a JSON file of cases; {_FORMAT}")
    return list(cases.values())


def _files(path: Path) -> Iterator[tuple[str, Path]]:
    if not path.is_dir():
        yield path.name, path
        return
    for file in sorted(path.rglob("*")):
        inside = file.relative_to(path)
        if not file.is_file() or any(map(is_clutter, inside.parts)):
            continue
        if file.suffix.lower() in _SUFFIXES:
            yield inside.as_posix(), file
        elif file.stem.lower() != "readme":  # Cases that never ran must not look like cases that passed.
            raise InputError(f"{file} is not a .json or .jsonl file. Save its cases as one, or move it; {_FORMAT}")


def _parse(item: object, place: str) -> EvalCase:
    given = {normal_key(key): value for key, value in item.items()} if isinstance(item, dict) else {}
    if ("request" in given) == ("question" in given):
        raise InputError(f'{place}: a case is an object with either a "request" or a "question"; {_FORMAT}')
    kind = RequestCase if "request" in given else QuestionCase
    for key in given:
        if key not in kind.model_fields:
            raise InputError(
                f"{place}: unknown key {shorten(key, 60)}. Did you mean {nearest(key, kind.model_fields)}?"
            )
    try:
        return kind.model_validate({key: value for key, value in given.items() if value is not None})
    except ValidationError as error:
        raise InputError(f"{place}: {explain(error).replace('Value error, ', '')}; {_FORMAT}") from error
