"""The parts of a condition's source. The CEL library shows no syntax tree."""

import re
from decimal import Decimal

STRING = r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'"""
_NUMBER = r"(?<![\w.])(?:\d+(?:\.\d+)?|\.\d+)(?:[eE][+-]?\d{1,2})?(?![\w.])"
_COMPARED = re.compile(
    rf"(?:[<>]=?|[=!]=)[\s(]*{_NUMBER}(?![\s)]*[-+*/%])|(?:^|&&|\|\||[?:!])[\s(]*{_NUMBER}[\s)]*(?=[<>]|[=!]=)"
    r"|\bin\s*\[[^\]]*\]"
)


def _masked(source: str) -> str:
    """Blank strings and comments, and keep every position."""
    return re.sub(rf"{STRING}|//.*", lambda found: " " * len(found[0]), source)


def compared_numbers(source: str) -> list[Decimal]:
    """List the literals that stand alone on one side of a comparison, and so not the 12 in `x / 12.0`."""
    found = re.findall(_NUMBER, " ".join(_COMPARED.findall(_masked(source))))
    return list(dict.fromkeys(map(Decimal, found)))


def _outside(source: str) -> str:
    """Blank what stands in brackets too."""
    depth, outside = 0, ""
    for character in _masked(source):
        depth += character in "([{"
        outside += "_" if depth else character
        depth -= character in ")]}"
    return outside


def _parts(source: str, sign: str, looser: tuple[str, ...]) -> list[str]:
    source = re.sub(rf"({STRING})|//.*", r"\1", source).strip()
    outside = _outside(source)
    if source.startswith("(") and set(outside) == {"_"}:
        return _parts(source[1:-1], sign, looser)
    if sign not in outside or any(other in outside for other in looser):
        return [source]
    cut = outside.index(sign)
    return _parts(source[:cut], sign, looser) + _parts(source[cut + 2 :], sign, looser)


def conjuncts(source: str) -> list[str]:
    """Return the clauses that must all hold."""
    return _parts(source, "&&", ("||", "?"))


def disjuncts(source: str) -> list[str]:
    """Return the clauses of which one must hold."""
    return _parts(source, "||", ("?",))


def as_either(clause: str) -> str:
    """Return `a ? b : c` as `a && b || !a && c`, or "" for any other clause."""
    found = re.fullmatch(r"([^?:]+)\?([^?:]+):(.+)", _outside(clause))
    if not found:
        return ""
    test, then, otherwise = (clause[slice(*found.span(part))] for part in (1, 2, 3))
    return f"({test}) && ({then}) || !({test}) && ({otherwise})"


def negated(clause: str) -> str:
    """Return what a `!` that covers the whole clause denies, or "" if there is none."""
    return clause[1:] if re.fullmatch(r"[!\s]*!\s*\w+", _outside(clause)) else ""


def required_groups(source: str) -> set[str]:
    """Return the groups without which the condition cannot hold."""
    guards = (re.fullmatch(rf"({STRING})\s*in\s+groups", clause) for clause in conjuncts(source))
    return {guard[1][1:-1] for guard in guards if guard}


def looked_up(source: str, name: str) -> list[str]:
    """Return the literals that are sought in a list: `term_months` for `"term_months" in missing`."""
    found = re.findall(rf"({STRING})(\s*in\s+{name}\b)?|//.*", source)
    return [literal[1:-1] for literal, sought in found if sought]


def is_bound(clause: str, fact: str) -> bool:
    """Say whether the clause does nothing but compare this fact with numbers."""
    rest, uses = re.subn(rf"\b{re.escape(fact)}\b", "", clause)
    return bool(uses and re.fullmatch(r"[\s()<>=!&|]+", re.sub(_NUMBER, "", rest)))
