"""Turns a condition as a person writes it into CEL. The rulebook does so once, and all else reads only CEL."""

import re
from collections.abc import Collection, Sequence

from supplier_agent.domain.form.currency import USD
from supplier_agent.domain.form.fields import LISTS, NUMERIC, Field
from supplier_agent.domain.rules.condition_source import STRING
from supplier_agent.domain.rules.conditions import is_cel
from supplier_agent.text.errors import InputError
from supplier_agent.text.money import CURRENCY_SIGNS, parse_amount

_VERBATIM = re.compile(rf"""\"\"\"(?s:.*?)\"\"\"|'''(?s:.*?)'''|{STRING}|//.*|[“„][^“”"]*[“”]|‘[^‘’"]*’""")
_HELD = "\0[0-9]+\0"  # Stands for a string while the rest is rewritten.
_WORD = re.compile(r"(?<![\w.])[A-Za-z_]\w*")
_WORDS = {"and": "&&", "or": "||", "always": "true", "yes": "true", "no": "false"}
_KEPT = ("not", "is", "in", "given", "includes", "true", "false", "today", *LISTS)
_SIGNS = {"=": "==", "<>": "!=", "≠": "!=", "≥": ">=", "=>": ">=", "≤": "<=", "=<": "<=", "\xa0": " "}
_SIGN = re.compile(r"(?<![<>=!])(?:<>|=[<>]?)(?![<>=])|[≠≥≤\xa0]")
_DOLLARS = (USD, "CAD", "AUD", "NZD", "SGD", "HKD")
_AMOUNT = re.compile(
    r"(?<![\w.\0])(?P<before>[A-Z]{0,2}\$ ?|[£€₹] ?|[A-Z]{3} ?)?"
    r"(?P<amount>(?:\d{1,3}(?:,\d{2,3})*,\d{3}|\d+)(?:\.\d+)?(?i: ?(?:k|m|bn|thousand|million|billion))?)"
    r"(?P<after> [A-Z]{3}| ?[£€]| ?%(?=\s*(?:$|[)&|])))?(?![\w.\0])"
)
_NUMBER = r"(?<![\w.])\d+(?:\.\d+)?(?![\w.])"


def as_cel(source: str, facts: Sequence[Field], currency: str) -> str:
    """Returns the condition in CEL. What is CEL already keeps its meaning, and what is not understood stays."""
    names = {fact.name for fact in facts}
    plain = not is_cel(source, facts)
    held: list[str] = []

    def hold(found: re.Match[str]) -> str:
        if plain and found[0].startswith("//"):
            return ""
        held.append(f'"{found[0][1:-1]}"' if found[0][0] in "“„‘" else found[0])
        return f"\0{len(held) - 1}\0"

    if "\0" in source:
        return source
    text = _VERBATIM.sub(hold, source)
    if plain:
        text = _SIGN.sub(lambda found: _SIGNS[found[0]], text)
        text = _WORD.sub(lambda found: _word(found[0], names), " ".join(text.split()))
        text = _AMOUNT.sub(lambda found: _amount(found, currency), text)
        text = _phrases(text, names)
        text = text if "not" in names else _negated(text)
    text = _with_points(text, {fact.name for fact in facts if fact.type in NUMERIC})
    return re.sub(_HELD, lambda found: held[int(found[0][1:-1])], text)


def _word(word: str, names: Collection[str]) -> str:
    """Reads a word in any letter case. A pack's own field comes before a plain word of the same name."""
    lower = word.lower()
    return lower if lower in names or lower in _KEPT else _WORDS.get(lower, word)


def _amount(found: re.Match[str], currency: str) -> str:
    """Writes an amount in digits. One in another currency than its fact's stays, and is refused when it is compiled."""
    before, after = found.string[: found.start()], found.string[found.end() :]
    mark = (found["before"] or found["after"] or "").strip()
    if not mark and (re.fullmatch(r"[\d.]+", found[0]) or ("," in found[0] and before.count("[") > before.count("]"))):
        return found[0]
    clause = re.split(r"&&|\|\|", before)[-1] + re.split(r"&&|\|\|", after)[0]
    counted_in = USD if "_usd" in clause else currency
    meant = {"": counted_in, "%": counted_in, "US$": USD, "$": counted_in if counted_in in _DOLLARS else USD}
    if (CURRENCY_SIGNS | meant).get(mark, mark) != counted_in:
        return found[0]
    if re.fullmatch(r"[\d.]+", found["amount"]) and mark == "%":
        return found["amount"]
    try:
        return f"{parse_amount(found['amount']).normalize():f}"
    except InputError:
        return found[0]


def _phrases(text: str, names: Collection[str]) -> str:
    def presence(found: re.Match[str]) -> str:
        if found[1] not in names:
            return found[1]  # The compiler then names the fact that was meant.
        absent = f'"{found[1]}" in missing'
        return absent if (found[3] == "missing") != bool(found[2]) else f"!({absent})"

    if "is" not in names:
        text = re.sub(r"\b(\w+) is (not )?(given|missing)\b", presence, text)
        text = re.sub(r"\bis (?=(?:not )?in\b|[<>])", "", text)
        text = re.sub(r"\bis( not)?\b", lambda found: "!=" if found[1] else "==", text)
    if "includes" not in names:
        text = re.sub(rf"\b(\w+) includes ?({_HELD})", r"\2 in \1", text)
    return re.sub(rf"(\b\w+|{_HELD}) not in\b ?(\[[^\]]*\]|\w+)", r"!(\1 in \2)", text)


def _negated(text: str) -> str:
    """Lets each `not` reach to the next `and` or `or`, so that `not a > 5` is `!(a > 5)`."""
    for found in reversed(list(re.finditer(r"(?<![\w.])not\b ?", text))):
        rest = text[found.end() :]
        operand = rest[: _reach(rest)].rstrip()
        negation = f"!{operand}" if re.fullmatch(r"\w+|\([^()]*\)", operand) else f"!({operand})"
        text = text[: found.start()] + negation + rest[len(operand) :]
    return text


def _reach(text: str) -> int:
    depth = 0
    for place, character in enumerate(text):
        if not depth and character in "&|?:,)]}":
            return place
        depth += (character in "([{") - (character in ")]}")
    return len(text)


def _with_points(text: str, numeric: Collection[str]) -> str:
    """Gives whole numbers a decimal point where a fact is reckoned with a number, which CEL would refuse."""

    def pointed(found: re.Match[str]) -> str:
        sides = re.split(r"[<>]=?|[=!]=", found[0])
        only_arithmetic = all(word in numeric for word in _WORD.findall(found[0])) and not set(found[0]) & set("%[\0")
        mixed = any(_WORD.search(side) and re.search(_NUMBER, side) for side in sides)
        if len(sides) != 2 or not (only_arithmetic and mixed):
            return found[0]
        return re.sub(_NUMBER, lambda number: number[0] if "." in number[0] else f"{number[0]}.0", found[0])

    return re.sub(r"[^&|?:,]+", pointed, text)
