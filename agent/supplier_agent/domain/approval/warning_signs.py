"""Signs, in a supplier's other requests, that a person should look at this one."""

from collections.abc import Iterator, Sequence

from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.suppliers import RegisterRow
from supplier_agent.domain.form.fields import Field
from supplier_agent.domain.rules.assessment import Flag
from supplier_agent.text.company_names import name_key
from supplier_agent.text.errors import InputError
from supplier_agent.text.values import Value, shorten

LETTERS_PER_SLIP = 5
TELLING_LETTERS = 4  # A shorter name is like too many others.


def sent_twice(mine: RegisterRow, still_open: Sequence[RegisterRow]) -> Iterator[Flag]:
    """Flags an open request for the same name and amount."""
    price = (mine.price_cents, mine.price_currency)
    twins = [
        row for row in still_open if mine.likeness(row) == "name" and (row.price_cents, row.price_currency) == price
    ]
    for twin in twins[-1:]:
        text = f"Likely duplicate of {shorten(twin.name, 80)} ({twin.request_id}): still open, for the same amount."
        yield Flag(kind="duplicate", text=text)


def near_suspended(mine: RegisterRow, suspended: Sequence[RegisterRow]) -> Iterator[Flag]:
    """Flags a name that is a few slips from a suspended supplier's, or that only adds to it or cuts it short."""
    near = [row for row in suspended if row.names_its_supplier and is_near(name_key(mine.name), name_key(row.name))]
    for row in near[:1]:
        whose = "that of a supplier" if row.confidential else shorten(row.name, 80)
        yield Flag(kind="duplicate", text=f"The name is like {whose}, which is suspended.")


def is_near(one: str, other: str) -> bool:
    from rapidfuzz.distance import DamerauLevenshtein

    short, long = sorted((one, other), key=len)
    slips = max(1, len(long) // LETTERS_PER_SLIP)
    return len(short) >= TELLING_LETTERS and (short in long or DamerauLevenshtein.distance(short, long) <= slips)


def changed_answers(watched: Sequence[Field], case: Case, approved: Sequence[Case]) -> Iterator[Flag]:
    """Flags each answer that differs from the latest that an approved request gave. `approved` is newest first."""
    for field in watched:
        stored = next((other.answers[field.name] for other in approved if field.name in other.answers), None)
        given = case.answers.get(field.name)
        if stored is not None and given is not None and _plain(stored) != _plain(given):
            before, after = shorten(_as_shown(field, stored), 80), shorten(field.show(given), 80)
            yield Flag(kind="changed", text=f"The supplier's “{field.label}” changes from {before} to {after}.")


def _plain(answer: Value) -> str:
    return "".join(str(answer).casefold().split())


def _as_shown(field: Field, stored: Value) -> str:
    """Shows an earlier answer, which may date from when the field was of another type."""
    try:
        return field.show(field.parse(stored))
    except InputError:
        return str(stored)
