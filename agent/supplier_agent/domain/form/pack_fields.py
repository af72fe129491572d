"""A pack's `[[field]]` tables: a company's own questions."""

import re
from collections.abc import Sequence
from typing import Annotated, Self

from pydantic import AfterValidator, BeforeValidator, model_validator
from pydantic import Field as Constraint

from supplier_agent.domain.form.fields import (
    BUILT_IN,
    CONTRACT,
    DERIVED,
    IN_DOLLARS,
    KIND,
    LISTS,
    PRICE_RISE,
    Field,
    FieldType,
)
from supplier_agent.domain.form.request import key_names, normal_key
from supplier_agent.text.values import Frozen

MAX_FIELDS = 60  # A Slack form holds 100 blocks.
_TYPE_NAMES = {"bool": "yesno", "boolean": "yesno", "string": "text", "integer": "number", "select": "choice"}
_TYPE_NAMES["price"] = "money"  # Only the request itself has a basis.
_TYPE_NAMES |= dict.fromkeys(("multiplechoice", "multiselect", "choices", "checkboxes"), "multichoice")
_CEL_WORDS = "true false null in as break const continue else for function if import let loop package namespace return var void while type"  # noqa: E501
_OPTIONAL = {field.name: field for field in BUILT_IN if not field.required or field.type == "yesno"}
# Names that came after the first release. A pack that has a field of its own by one keeps it.
_LATER = {"price", KIND.name, PRICE_RISE.name, *IN_DOLLARS}
_LATER |= {"starts_on", "starts", "start", "ends_on", "ends", "end", "needed_by", "after_the_fact"}
_LATER |= {"soc2_opinion", "soc2_type"}
_TAKEN = {*key_names(BUILT_IN + DERIVED), *LISTS, "today", "attachments", *_CEL_WORDS.split()} - {*_OPTIONAL, *_LATER}


def _type_name(value: object) -> str:
    word = re.sub(r"[^a-z]", "", str(value).lower())
    return _TYPE_NAMES.get(word, word)


def _usable(name: str) -> str:
    name = normal_key(name)
    if not re.fullmatch(r"[a-z][a-z0-9_]{0,39}", name):
        raise ValueError("use up to 40 letters, digits and underscores, starting with a letter")
    if name in _TAKEN:
        raise ValueError(f"the name {name} is taken; choose another")
    return name


class OwnField(Frozen):
    name: Annotated[str, AfterValidator(_usable)]
    type: Annotated[FieldType, BeforeValidator(_type_name)]
    label: Annotated[str, Constraint(max_length=80)] = ""
    question: Annotated[str, Constraint(max_length=300)] = ""
    hint: Annotated[str, Constraint(max_length=300)] = ""
    required: bool = False
    when: str = ""
    describes_supplier: bool = False
    choices: Annotated[
        tuple[Annotated[str, Constraint(min_length=1, max_length=75)], ...], Constraint(max_length=100)
    ] = ()
    max_length: Annotated[int, Constraint(ge=1, le=3000)] = 200

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if (self.type in ("choice", "multichoice")) != bool(self.choices):
            raise ValueError('`choices` and `type = "choice"` or `"multiple choice"` go together')
        if self.type == "multichoice" and any(";" in choice or not choice.strip() for choice in self.choices):
            raise ValueError("a multiple choice needs words for each choice, and no semicolon")
        if self.type == "multichoice" and self.name in ("department", *(field.name for field in CONTRACT)):
            raise ValueError(f'{self.name} has one answer; use `type = "choice"`, or another name')
        if len({choice.casefold() for choice in self.choices}) < len(self.choices):
            raise ValueError("a choice is listed twice")
        narrowed = self.name in ("purpose", "country") and self.type in ("text", "choice")
        if self.name in _OPTIONAL.keys() - _LATER and self.type != _OPTIONAL[self.name].type and not narrowed:
            raise ValueError(f"{self.name} is built in, and its type is {_OPTIONAL[self.name].type}")
        return self


def with_own(own: Sequence[OwnField]) -> tuple[Field, ...]:
    """Return the built-in fields, then the pack's. A pack may reword an optional built-in one, or require it."""
    fields = {field.name: field for field in BUILT_IN}
    terms = {field.name: field for field in CONTRACT}
    for field in own:
        if field.name == KIND.name or (field.name in _LATER & fields.keys() and fields[field.name].type != field.type):
            del fields[field.name]  # The pack means something else by it.
        plain = Field(name=field.name, type=field.type, label=field.name.replace("_", " ").capitalize())
        plain = terms.pop(field.name, plain).model_copy(update={"in_form": True})
        stated = {key: value for key, value in field.model_dump(exclude_unset=True).items() if value != ""}
        fields[field.name] = fields.get(field.name, plain).model_copy(update=stated)
    return (*fields.values(), *terms.values())
