"""Find lines and headings in a PDF, which records only where its letters stand."""

import logging
import math
import unicodedata
from collections import Counter
from itertools import chain, groupby
from typing import Any, NamedTuple

from pypdf import PageObject

from supplier_agent.files.decoding import tidy
from supplier_agent.files.outline import Block, could_be_heading, unwrap

_HEADING_RATIO = 1.1
_HEADING_CHARS = 120
_STAMP_CHARS = 120  # A scanner may add its name, a page number and a date as text.
_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}

logging.getLogger("pypdf").setLevel(logging.ERROR)  # Its warnings name neither the file nor a remedy.


class Line(NamedTuple):
    text: str
    size: float  # 0 if the line mixes fonts.
    bold: bool


def page_lines(page: PageObject) -> list[Line]:
    looks: dict[str, tuple[float, bool]] = {}

    def note_look(text: str, matrix: Any, text_matrix: Any, font: Any, size: float) -> None:
        scaled = size * math.hypot(*matrix[2:4]) * math.hypot(*text_matrix[2:4])
        look = (round(scaled, 1), font is not None and "bold" in str(font.get("/BaseFont")).lower())
        for line in tidy(text).splitlines():
            looks[line] = max(looks.get(line, look), look)

    text = tidy(page.extract_text(visitor_text=note_look))
    return [Line(line.translate(_LIGATURES), *looks.get(line, (0.0, False))) for line in text.splitlines() if line]


def is_scan(page: PageObject, lines: list[Line]) -> bool:
    """Say whether the page is a picture with next to no text. A blank page is not one."""
    return sum(len(line.text) for line in lines) < _STAMP_CHARS and len(page.images) > 0


def pdf_blocks(pages: list[list[Line]]) -> list[Block]:
    levels = _heading_levels(pages)
    blocks: list[Block] = []
    for number, page in enumerate(pages, start=1):
        for level, lines in groupby(page, lambda line: levels.get(line, 0)):
            texts = [line.text for line in lines]
            blocks += [Block(" ".join(texts), level, number)] if level else [Block(text, 0, number) for text in texts]
    return unwrap(blocks)


def _heading_levels(pages: list[list[Line]]) -> dict[Line, int]:
    """Rank the headings: short lines, larger or bolder than the body, that do not recur on page after page."""
    letters: Counter[tuple[float, bool]] = Counter()
    for line in chain.from_iterable(pages):
        letters[line.size, line.bold] += len(line.text) if line.size else 0
    body_size, body_bold = max(letters, key=letters.__getitem__, default=(0.0, False))

    def stands_out(line: Line) -> bool:
        bolder = line.bold and not body_bold and line.size >= body_size and could_be_heading(line.text)
        return bolder or (line.size > body_size * _HEADING_RATIO and len(line.text) <= _HEADING_CHARS)

    repeats = Counter(line for page in pages for line in set(page))
    headings = [line for line, count in repeats.items() if stands_out(line) and count <= max(2, len(pages) // 2)]
    sizes = sorted({line.size for line in headings}, reverse=True)
    return {line: min(sizes.index(line.size) + 1, 6) for line in headings}
