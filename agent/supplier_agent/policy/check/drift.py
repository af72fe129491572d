"""Numbers that a rule compares with and its policy no longer states."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from decimal import Decimal

from supplier_agent.domain.rules.condition_source import compared_numbers
from supplier_agent.domain.rules.passage import Passage
from supplier_agent.domain.rules.rulebook import Rule, Rulebook
from supplier_agent.files.decoding import decode
from supplier_agent.files.tables.currencies import DOLLARS
from supplier_agent.policy.pack import Pack
from supplier_agent.text.currencies import DOLLAR_SIGNS, code_of, mark_beside
from supplier_agent.text.errors import InputError
from supplier_agent.text.money import CENT
from supplier_agent.text.numbers import Figure, figures, show

_MAX_SHOWN = 12
_NUMBERING = re.compile(
    r"(?:^|(?<=> ))(?:(?:section|article|page|§) ?)?\d{1,2}(?:\.\d{1,2})*[.):]?(?: |$)", re.IGNORECASE
)
_AMOUNT = 1000  # Smaller figures are mostly counts, days and section numbers.
_SLACK = ((1, CENT), (1, -CENT), (_AMOUNT, Decimal(1)), (_AMOUNT, Decimal(-1)))  # From each size of number up.


def drift(rule: Rule, pack: Pack, book: Rulebook) -> Iterator[str]:
    numbers = [number for number in compared_numbers(rule.when) if number not in (0, 1)]
    parts = _parts(rule, pack)
    if not numbers or not parts:
        return
    stated = _figures(parts)
    spellings = list(dict.fromkeys(figure.text for figure in stated if figure.readings != {1}))
    now = "; ".join(spellings[:_MAX_SHOWN]) + ("; and more" if len(spellings) > _MAX_SHOWN else "")
    for number in numbers:
        meant = _currencies(rule, number, book)
        fitting = [figure for figure in stated if _may_be_in(figure, meant)]
        if _states(fitting, number):
            continue
        if foreign := _foreign(number, [figure for figure in stated if figure not in fitting], meant, book):
            yield (
                f"The rule compares with {min(meant)} {show(number)}, but {rule.policy} "
                f"({_place(pack, parts[0], [foreign.text])}) says {_currency(foreign)} {foreign.text}. "
                f'Set `currency = "{_currency(foreign)}"` and compare a fact without `_usd` with that figure, '
                "or correct the policy."
            )
        elif not _ends_at_next_band(number, numbers, stated, pack, book.rules):
            yield (
                f"The rule compares with {show(number)}, which {rule.policy} ({_place(pack, parts[0], spellings)}) "
                f"does not state. It has {now or 'no figures'}. Correct the rule or the policy, or cite another."
            )


def stale_wording(text: str, rule: Rule, pack: Pack) -> Iterator[str]:
    """Report amounts in what the card says that neither the condition nor the policy has."""
    amounts = [figure for figure in figures(text) if max(figure.readings, default=0) >= _AMOUNT]
    if not amounts or not (parts := _parts(rule, pack)):
        return
    known = {reading for figure in _figures(parts) for reading in figure.readings} | {*compared_numbers(rule.when)}
    for figure in amounts:
        if not figure.readings & known and not re.fullmatch(r"(?:19|20)\d\d|\d{5}", figure.text):  # A year, ISO 27001.
            yield f"This says {figure.text}, which neither the condition nor {rule.policy} does. Correct the wording."


def _parts(rule: Rule, pack: Pack) -> list[Passage]:
    cited = _whole(rule.policy)
    return [part for part in pack.passages if part.file == cited or _whole(part.policy_id) == cited]


def _figures(parts: Sequence[Passage]) -> list[Figure]:
    return [figure for part in parts for figure in figures(f"{part.text}\n\n{_NUMBERING.sub('', part.title)}")]


def _states(stated: Sequence[Figure], number: Decimal) -> bool:
    """Say whether the policy states the number. `> 49999.99` fits "50,000 or more", and `< 50000` "up to 49,999"."""
    steps = [Decimal(0), *(step for least, step in _SLACK if number >= least)]
    return any(number + step in figure.readings for figure in stated for step in steps)


def _currencies(rule: Rule, number: Decimal, book: Rulebook) -> set[str]:
    """Name the currencies of the amounts that the rule compares with this number."""
    clauses = " ".join(clause for clause in re.split(r"&&|\|\|", rule.when) if number in compared_numbers(clause))
    named = set(re.findall(r"\w+", clauses))
    return {
        fact.currency_in(book.currency) for fact in book.facts if fact.name in named and fact.type in ("money", "price")
    }


def _currency(figure: Figure) -> str:
    return code_of(mark_beside(figure.before, figure.after))


def _may_be_in(figure: Figure, currencies: set[str]) -> bool:
    """Say whether the figure names none but these currencies. A bare $ may be any dollar."""
    if mark_beside(figure.before, figure.after).upper() in DOLLAR_SIGNS and currencies & DOLLARS:
        return True
    return not currencies or _currency(figure) in ("", *currencies)


def _foreign(number: Decimal, others: Sequence[Figure], meant: set[str], book: Rulebook) -> Figure | None:
    """Find the figure in another currency that the number repeats, or converts at a rate that will not last."""
    for figure in others:
        quotes = (book.exchange(rate.date).quote(_currency(figure), min(meant)) for rate in book.rates)
        factors = [Decimal(1), *(quote.factor for quote in quotes if quote)]
        if any(abs(reading * factor - number) <= 1 for reading in figure.readings for factor in factors):
            return figure
    return None


def _ends_at_next_band(
    number: Decimal, numbers: Sequence[Decimal], stated: Sequence[Figure], pack: Pack, others: Sequence[Rule]
) -> bool:
    """Say whether the policy gives only its band's start, and leaves this end to the policy of the band above."""
    start = min(numbers)
    return (
        number > start
        and max((reading for figure in stated for reading in figure.readings), default=0) == start
        and any(number in compared_numbers(o.when) and _states(_figures(_parts(o, pack)), number) for o in others)
    )


def _whole(policy_id: str) -> str:
    return re.sub(r"~\d+$", "", policy_id)


def _place(pack: Pack, passage: Passage, spellings: Sequence[str]) -> str:
    """Return the line of the policy's first figure, or else of its start. PDF and DOCX files have no lines."""
    if not passage.file.lower().endswith((".pdf", ".docx")):
        with suppress(InputError):
            lines = decode(pack.files[passage.file], passage.file).split("\n")
            start = _start(lines, passage)
            stating = (n for n in range(start, len(lines)) if any(f.text in spellings[:1] for f in figures(lines[n])))
            return f"{passage.file}:{next(stating, start) + 1}"
    return passage.file


def _start(lines: Sequence[str], passage: Passage) -> int:
    def letters(text: str) -> str:
        return re.sub(r"[\W_]", "", text).casefold()

    heading = letters(passage.policy_id.rpartition("#")[2])
    opening = letters(passage.text.partition("\n")[0])[:40]
    named = (n for n, line in enumerate(lines) if f'"{passage.policy_id}"' in line or letters(line) == heading)
    return next(named, next((n for n, line in enumerate(lines) if opening in letters(line)), 0))
