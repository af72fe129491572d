"""A listed bank, tax number or register number blocks. A flag names the list, since its entry would show the value."""

from collections.abc import Iterable

from supplier_agent.diligence.sanctions.lists import Sanctions
from supplier_agent.domain.approval.events import DetailsFlag
from supplier_agent.domain.details.values import Details
from supplier_agent.store.database import Connection
from supplier_agent.text.company_names import name_key

# Banks' names share most of their words, so only a full match blocks, and a loose one means nothing.
_SAME_NAME = 0.95
_LIKE_NAME = 0.86
_SAME_LETTERS = 85  # Of 100. Screening drops what may be a legal form, which leaves little of "KT Bank".
_LIKE_LETTERS = 70
_DISTINCTIVE = 9  # Letters.


def listed_flags(details: Details, sanctions: Sanctions, connection: Connection | None = None) -> list[DetailsFlag]:
    index = sanctions.identifiers(connection)
    bics, names = details.account.banks()
    same, like = _named(details.bank_name, names, sanctions, connection)
    flags = []
    if sources := same.union(*map(index.with_bic, bics)):
        text = f"The bank is on a sanctions list ({_joined(sources)}). Do not pay into this account."
        flags.append(DetailsFlag(code="listed_bank", text=text, blocks=True))
    elif like:
        text = f"The bank's name is like one on a sanctions list ({_joined(like)}). Check that it is another bank."
        flags.append(DetailsFlag(code="bank_name", text=text))
    for label, number in (("tax id", details.tax_id), ("company number", details.company_number)):
        if number and (sources := index.with_number(number, details.country)):
            text = f"The {label} belongs to someone on a sanctions list ({_joined(sources)})."
            flags.append(DetailsFlag(code="listed_number", text=text, blocks=True))
    if index.lacking:
        text = (
            f"Bank codes and tax numbers were not fully checked against {_joined(index.lacking)}: "
            "an earlier release stored only names. Ask an admin to run `sanctions update`."
        )
        flags.append(DetailsFlag(code="lists_incomplete", text=text))
    return flags


def _named(
    stated: str | None, derived: set[str], sanctions: Sanctions, connection: Connection | None
) -> tuple[set[str], set[str]]:
    """Returns the lists that have the bank's name, and those that have one like it.

    Where the bank's code gives its name, a short one is only a likeness: Germany's Postbank is not Iran's.
    """
    from rapidfuzz import fuzz, utils

    same, like = set[str](), set[str]()
    for name in filter(None, {stated, *derived}):
        key = name_key(name)
        compare = fuzz.token_set_ratio if " " in name else fuzz.token_sort_ratio  # The list may add a legal form.
        may_be_namesake = len(key) < _DISTINCTIVE and any(key in name_key(each) for each in derived)
        for match in sanctions.screen(name, connection).matches:
            score = float(match.score)
            in_any_order = compare(name, match.matched_name, processor=utils.default_process)
            letters = max(fuzz.ratio(key, name_key(match.matched_name)), in_any_order)
            if score >= _SAME_NAME and letters >= _SAME_LETTERS and not may_be_namesake:
                same.add(match.source)
            elif score >= _LIKE_NAME and letters >= _LIKE_LETTERS:
                like.add(match.source)
    return same, like


def _joined(sources: Iterable[str]) -> str:
    return ", ".join(sorted(sources))
