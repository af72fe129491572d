"""Read plain text. Only a line that starts with # or is underlined counts as a heading."""

import re
from collections.abc import Iterator

from supplier_agent.files.decoding import decode, tidy
from supplier_agent.files.outline import Block, Section, outline, unwrap

_UNDERLINE = re.compile(r"={3,}|-{3,}")
_HASHES = re.compile(r"(#{1,6}) (.+)")


def read_text(data: bytes, file: str) -> Iterator[Section]:
    return outline(unwrap(_blocks(tidy(decode(data, file)).splitlines())), file)


def _blocks(lines: list[str]) -> Iterator[Block]:
    for line, below in zip(lines, [*lines[1:], ""], strict=False):
        if not line or _UNDERLINE.fullmatch(line):
            continue
        if marked := _HASHES.fullmatch(line):
            yield Block(marked[2], len(marked[1]))
        elif _UNDERLINE.fullmatch(below):
            yield Block(line, 1 if below.startswith("=") else 2)
        else:
            yield Block(line)
