"""What one cell of the matrix tests, as a condition and in words."""

import json
import re
from contextlib import suppress
from decimal import Decimal
from typing import NamedTuple

from supplier_agent.domain.form.currency import USD
from supplier_agent.domain.form.fields import NUMERIC, Field
from supplier_agent.files.tables.currencies import DOLLARS
from supplier_agent.text.errors import InputError
from supplier_agent.text.money import CURRENCY_SIGNS, parse_amount
from supplier_agent.text.values import Value

_ANY = ("", "any", "all", "*", "-", "–", "—")
_ENDLESS = (*_ANY, "no limit", "unlimited", "none", "n/a", "∞", "and above", "and over", "or more")
_SIGNS = {
    "<=": r"(?:<=|≤|up to(?: and including)?|at most|until) ?(.+)|(.+?) (?:or less|or fewer|inclusive)",
    ">=": r"(?:>=|≥|at least|from) ?(.+)|(.+?) ?(?:or more|and above|and over|\+)",
    "<": r"(?:<|below|under|less than|fewer than|before) ?(.+)",
    ">": r"(?:>|over|above|more than|after) ?(.+)",
}
_SIGN_WORDS = {"<=": "at most {}", ">=": "{} or more", "<": "below {}", ">": "over {}", "==": "{}"}
_DATE_WORDS = _SIGN_WORDS | {"<=": "by {}", ">=": "{} or later", "<": "before {}", ">": "after {}"}


class Clause(NamedTuple):
    when: str
    words: str


def bound(cell: str, total: Field, currency: str, sign: str) -> list[Clause]:
    """Read From, whose sign is >=, or Below, whose sign is <. `over 5k` and `up to 5k` move the edge."""
    if cell.casefold() in (_ENDLESS if sign == "<" else _ANY):
        return []
    typed, amount = _signed(cell)
    if typed and typed[0] != sign[0]:
        raise InputError(f"“{cell}” is the other end of a band. Move it to {'From' if sign == '<' else 'Below'}.")
    if (typed or sign) == ">=" and not Decimal(str(_value(amount, total, currency))):
        return []
    return [_compared(total, typed or sign, amount, currency)]


def clauses(cell: str, field: Field, currency: str) -> list[Clause]:
    """Read a cell under a field's name. All the clauses must hold."""
    if cell.casefold() in _ANY and not _is_choice(cell, field):
        return []
    if field.type in (*NUMERIC, "date"):
        ends = [_signed(end) for end in re.split(",? and ", cell, flags=re.IGNORECASE)]
        if [sign[:1] for sign, _ in ends] == [">", "<"]:
            return [_compared(field, sign, value, currency) for sign, value in ends]
        if span := re.fullmatch(r"(?:from )?(\D{0,4}\d.*?) to (.+)", cell, re.IGNORECASE):
            return [_compared(field, ">=", span[1], currency), _compared(field, "<=", span[2], currency)]
        sign, value = _signed(cell)
        return [_compared(field, sign or "==", value, currency)]
    if field.type == "yesno":
        holds = _value(cell, field, currency)
        return [Clause(field.name if holds else f"!{field.name}", f"“{field.label}” is {field.show(holds)}")]
    negated, typed = listed(cell, field)
    values = [str(_value(each, field, currency)) for each in typed]
    words = f"“{field.label}” is {'not ' if negated else ''}{' or '.join(values)}"
    if field.type == "multichoice":
        any_of = " or ".join(values).replace("; ", " or ")
        words = f"“{field.label}” {'does not include' if negated else 'includes'} {any_of}"
    return [Clause(_among(field, values, negated), words)]


def listed(cell: str, field: Field) -> tuple[bool, list[str]]:
    """Split a list of values, and say whether `not` stands before it. A choice may itself hold a comma or an `or`."""
    if _is_choice(cell, field):
        return False, [cell]
    if cell.casefold() in _ANY:
        return False, []
    negated = re.fullmatch(r"(?:not |(?:all |any )?except |other than |<> ?|!= ?)(.+)", cell, re.IGNORECASE)
    values: list[str] = []
    for part in map(str.strip, (negated[1] if negated else cell).split(";")):
        values += [part] if _is_choice(part, field) else re.split(r",(?: or )?|\|| n?or | / ", part, flags=re.I)
    return bool(negated), [value.strip() for value in values if value.strip()] or [cell]


def _is_choice(text: str, field: Field) -> bool:
    if field.choices or field.type == "country":
        with suppress(InputError):
            return bool(field.parse(text))
    return False


def _among(field: Field, values: list[str], negated: bool) -> str:
    if field.type == "multichoice":
        test = " || ".join(f"{_quoted(one)} in {field.name}" for value in values for one in value.split("; "))
        return f"!({test})" if negated else f"({test})"
    if field.type in ("text", "person"):  # Typed answers come in any case.
        pattern = "|".join(re.sub(r"[\\.+*?()|\[\]{}^$]", r"\\\g<0>", value) for value in values)
        test = f"{field.name}.matches({_quoted(f'(?i)^({pattern})$')})"
    elif len(values) == 1:
        return f"{field.name} {'!=' if negated else '=='} {_quoted(values[0])}"
    else:
        test = f"{field.name} in {_quoted(values)}"
    return f"!({test})" if negated else test


def _quoted(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _signed(cell: str) -> tuple[str, str]:
    for sign, pattern in _SIGNS.items():
        if found := re.fullmatch(pattern, cell, re.IGNORECASE):
            return sign, next(filter(None, found.groups()))
    return "", cell


def _compared(field: Field, sign: str, typed: str, currency: str) -> Clause:
    value = _value(typed, field, currency)
    literal = _quoted(value) if field.type == "date" else f"{Decimal(value).normalize():f}"
    subject = "the 12-month total" if field.name == "supplier_total" else f"“{field.label}”"
    words = (_DATE_WORDS if field.type == "date" else _SIGN_WORDS)[sign].format(field.show(value, currency))
    return Clause(f"{field.name} {sign} {literal}", f"{subject} is {words}")


def _value(typed: str, field: Field, currency: str) -> Value:
    if field.type in ("money", "price"):
        return str(_amount(typed, field.currency_in(currency)))
    try:
        return field.parse(typed)
    except InputError as error:
        raise InputError(f"“{typed}” does not fit. {error}") from error


def _amount(typed: str, currency: str) -> Decimal:
    """Read an amount. One in another currency is refused, since no threshold should move with a rate."""
    marks = [currency, *(sign for sign, code in CURRENCY_SIGNS.items() if code == currency)]
    marks += ["$"] if currency in DOLLARS - {USD} else []
    bare = re.sub("|".join(map(re.escape, sorted(marks, key=len, reverse=True))), "", typed, flags=re.IGNORECASE)
    refusal = InputError(f"“{typed}” is not one clear amount in {currency}. Write it like 5000, 5,000 or 5k.")
    if currency != USD and re.search(r"\$|usd|dollar", bare, re.IGNORECASE):
        raise refusal
    try:
        return parse_amount(bare)
    except InputError as error:
        raise refusal from error
