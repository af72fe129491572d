"""Documents of a company's own kinds, such as quotes. A file is known to be one by its name alone."""

import hashlib
import re
from collections.abc import Collection, Iterator, Sequence

from supplier_agent.domain.rules.assessment import Flag
from supplier_agent.domain.rules.findings import UNNAMED, Reading

BY_NAME = "A file counts if its name has"
_EMPTY = ("", hashlib.sha256().hexdigest())  # The hashes of a file that was not taken, and of one with no bytes.


def kind_in_words(kind: str, count: int) -> str:
    name = kind.replace("_", " ")
    if count == 1:
        article = "an" if name.startswith(tuple("aeiou")) else "a"
        return name if name.endswith("s") else f"{article} {name}"
    return f"{count} {name}" if name.endswith("s") else f"{count} {re.sub(r'(?<=[^aeiou])y$', 'ie', name)}s"


def _spaced(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", name).casefold().replace("quotation", "quote")


def is_named_as(kind: str, file_name: str) -> bool:
    """Says whether the name holds the kind as whole words: `Birch_Quote2.pdf` is a quote, and `agenda` no NDA."""
    letters = _spaced(kind).replace(" ", "").removesuffix("s")
    return bool(re.search(rf"(?<![a-z]){' ?'.join(letters)}s?(?![a-z])", _spaced(file_name)))


def counted(kind: str, papers: Sequence[Reading]) -> list[str]:
    """Names the files of this kind. The same bytes count once, whatever their names."""
    files = (paper for paper in papers if paper.hash not in _EMPTY and is_named_as(kind, paper.name))
    return list({paper.hash: paper.name for paper in files}.values())


def own_question(kind: str, count: int, papers: Sequence[Reading]) -> str:
    """Returns what to ask the requester, or "" if there are enough."""
    found = counted(kind, papers)
    if len(found) >= count:
        return ""
    so_far = f" So far {len(found)}: {', '.join(found)}." if found else ""
    if sum(is_named_as(kind, paper.name) for paper in papers) > len(found):
        so_far += " A copy of another file, or an empty one, does not count."
    word = kind.replace("_", " ")
    return f"Can you attach {kind_in_words(kind, count)}? {BY_NAME} “{word}” in it.{so_far}"


def for_terms(kinds: Collection[str], readings: Sequence[Reading]) -> list[Reading]:
    """Leaves out the files of these kinds that say nothing of this supplier, such as a rival's quote."""
    return [each for each in readings if not (_is_apart(each) and any(is_named_as(kind, each.name) for kind in kinds))]


def _is_apart(reading: Reading) -> bool:
    return reading.doubts == (UNNAMED,) or (reading.kind == "other" and not reading.doubts and not reading.fault)


def own_flags(kinds: Collection[str], readings: Sequence[Reading]) -> Iterator[Flag]:
    """Tells the approver that nothing but a name stands behind the count."""
    for kind in kinds:
        if found := counted(kind, readings):
            text = f"Counted as {kind_in_words(kind, len(found))} by file name alone: {', '.join(found)}."
            if apart := [each.name for each in readings if not for_terms([kind], [each])]:
                text += f" No terms were taken from {', '.join(apart)}."
            yield Flag(kind="unchecked", text=f"{text} Open them to check.")
