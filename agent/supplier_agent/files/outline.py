"""Group a document's lines under their headings, whatever format they came from."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from supplier_agent.files.decoding import decode, tidy

_SLUG_CHARS = 80
_WRAPPED_CHARS = 40  # A shorter line was ended on purpose.
_BOLD_HEADING = re.compile(r"(?:\w* ?\d[\d.]*\W+)?[^\W\d]\D{1,70}[^\d.,;]")
_LIST_ITEM = re.compile(r"\(?\w{1,3}[.)] |[-*•o] ")
_UNDERLINE = re.compile(r"={3,}|-{3,}")
_HASHES = re.compile(r"(#{1,6}) (.+)")


@dataclass(frozen=True)
class Block:
    text: str
    level: int = 0  # 1 to 6 for a heading.
    page: int = 0  # From 1, where the format has pages.


@dataclass(frozen=True)
class Section:
    """One policy, or the text under one heading, before it is cut into passages."""

    id: str
    title: str
    text: str
    place: str  # Where an admin finds it in its file.


def could_be_heading(bold_line: str) -> bool:
    """Say whether a bold line could be a heading. Bold sentences and amounts must stay in the text."""
    return _BOLD_HEADING.fullmatch(bold_line[:200]) is not None and not bold_line[0].islower()


def unwrap(blocks: Iterable[Block]) -> list[Block]:
    """Rejoin lines that were broken inside a sentence. In doubt they stay apart, as the rows of a table must."""
    paragraphs: list[list[Block]] = []
    for block in blocks:
        if paragraphs and _runs_on(paragraphs[-1][-1], block):
            paragraphs[-1].append(block)
        else:
            paragraphs.append([block])
    return [replace(lines[0], text=" ".join(line.text for line in lines)) for lines in paragraphs]


def _runs_on(above: Block, below: Block) -> bool:
    if above.level or below.level or above.page != below.page or len(above.text) < _WRAPPED_CHARS:
        return False
    return (below.text[:1].islower() or above.text.endswith(",")) and not _LIST_ITEM.match(below.text)


def outline(blocks: Iterable[Block], file: str, title: str = "") -> Iterator[Section]:
    """Cut the blocks into sections. Ids come from headings alone, so editing one section changes no other's id."""
    groups: list[tuple[Block, list[str]]] = [(Block("top"), [])]
    for block in blocks:
        if block.level:
            groups.append((block, []))
        else:
            groups[-1][1].append(block.text)
    top_headings = [heading.text for heading, _ in groups if heading.level == 1]
    title = title or (top_headings[0] if len(top_headings) == 1 else _title_from_name(file))

    path: list[Block] = []
    slugs: dict[str, int] = {}
    uses = Counter(_slug(heading.text) for heading, _ in groups)
    next_levels = [heading.level for heading, _ in groups[1:]] + [0]
    for (heading, lines), next_level in zip(groups, next_levels, strict=True):
        if heading.level:
            path = [*(above for above in path if above.level < heading.level), heading]
            if not lines and next_level <= heading.level:
                lines = [heading.text]  # With nothing below it, the heading is itself the statement.
        if lines:
            # A heading that recurs is told apart by the one above it, which stays true when a third is added.
            own = _slug(heading.text)
            slug = _unused(f"{_slug(path[-2].text)}-{own}" if uses[own] > 1 and len(path) > 1 else own, slugs)
            names = dict.fromkeys([title, *(above.text for above in path)])
            yield Section(f"{file}#{slug}", " > ".join(names), "\n".join(lines), f'heading "{heading.text}"')


def _title_from_name(file: str) -> str:
    path = PurePosixPath(file)
    is_index = path.stem.lower() in {"index", "_index", "readme"} and path.parent.name
    name = re.sub(r"[-_]+", " ", path.parent.name if is_index else path.stem).strip()
    return name[:1].upper() + name[1:]


def _slug(heading: str) -> str:
    words = re.findall(r"\w+", re.sub("['’]", "", unicodedata.normalize("NFKC", heading).lower()))
    return "-".join(words)[:_SLUG_CHARS].rstrip("-") or "section"


def _unused(slug: str, taken: dict[str, int]) -> str:
    """Takes the first of slug, slug-1, slug-2… that is free. `taken` holds the last number tried for each."""
    name = slug
    while name in taken:
        taken[slug] += 1
        name = f"{slug}-{taken[slug]}"
    taken[name] = 0
    return name


def read_text(data: bytes, file: str) -> Iterator[Section]:
    """Reads plain text. Only a line that starts with # or is underlined counts as a heading."""
    return outline(unwrap(_text_blocks(tidy(decode(data, file)).splitlines())), file)


def _text_blocks(lines: list[str]) -> Iterator[Block]:
    for line, below in zip(lines, [*lines[1:], ""], strict=False):
        if not line or _UNDERLINE.fullmatch(line):
            continue
        if marked := _HASHES.fullmatch(line):
            yield Block(marked[2], len(marked[1]))
        elif _UNDERLINE.fullmatch(below):
            yield Block(line, 1 if below.startswith("=") else 2)
        else:
            yield Block(line)
