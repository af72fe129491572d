"""Read a Word file's body as it prints with every tracked change accepted.

This walks the XML because python-docx's own paragraphs drop insertions and content controls and keep hidden runs.
"""

import re
from collections.abc import Iterator
from typing import Any

from docx.document import Document

from supplier_agent.files.outline import Block, could_be_heading

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"  # Repeats a text box.
_GONE = {f"{_W}del", f"{_W}moveFrom", _FALLBACK}
_MARKS = {f"{_W}{tag}": " " for tag in ("tab", "ptab", "br", "cr")} | {f"{_W}noBreakHyphen": "-"}
_OFF = (None, "0", "false", "off")

Styles = dict[str, Any]


def docx_blocks(document: Document) -> list[Block]:
    styles = {style.get(f"{_W}styleId"): style for style in document.styles.element.iter(f"{_W}style")}
    blocks = [block for block in _blocks(document.element.body, styles) if block.text]
    if any(block.level for block in blocks):
        return blocks
    # Many authors never use heading styles, and press Bold instead.
    bold = {_line(p, styles) for p in _within(document.element.body, "p", "tbl") if _is_bold(p, styles)}
    return [Block(b.text, 2) if b.text in bold and could_be_heading(b.text) else b for b in blocks]


def _is_bold(element: Any, styles: Styles) -> bool:
    runs = (sources for text, sources in _runs(element, styles) if text.strip())
    return element.tag == f"{_W}p" and all(_value(sources, "rPr", "b") not in _OFF for sources in runs)


def _blocks(parent: Any, styles: Styles) -> Iterator[Block]:
    for element in _within(parent, "p", "tr"):
        if element.tag == f"{_W}p":
            yield Block(_line(element, styles), _level(element, styles))
            for box in _within(element, "txbxContent"):
                yield from _blocks(box, styles)
        elif element.find(f"{_W}trPr/{_W}del") is None:
            cells = [" ".join(b.text for b in _blocks(cell, styles) if b.text) for cell in _within(element, "tc")]
            yield Block(" | ".join(cells) if any(cells) else "")


def _within(parent: Any, *tags: str) -> Iterator[Any]:
    """Return the outermost elements with these tags, through any wrapper that is not a deletion."""
    for child in parent:
        if str(child.tag).removeprefix(_W) in tags:
            yield child
        elif child.tag not in _GONE:
            yield from _within(child, *tags)


def _runs(paragraph: Any, styles: Styles) -> Iterator[tuple[str, list[Any]]]:
    """Return the text of each visible run, and the elements that format it, nearest first."""
    inherited = _lineage(_value([paragraph], "pPr", "pStyle"), styles)
    for run in _within(paragraph, "r"):
        sources = [run, *_lineage(_value([run], "rPr", "rStyle"), styles), *inherited]
        text = "".join(part.text or "" if part.tag == f"{_W}t" else _MARKS.get(part.tag, "") for part in run)
        if text and _value(sources, "rPr", "vanish") in _OFF:
            yield text, sources


def _line(paragraph: Any, styles: Styles) -> str:
    pieces = []
    for text, sources in _runs(paragraph, styles):
        if any(_value(sources, "rPr", strike) not in _OFF for strike in ("strike", "dstrike")):
            text = f"~~{text}~~"  # Marked as in Markdown, so that no figure is misread.
        pieces.append(f"^{text}" if _value(sources, "rPr", "vertAlign") == "superscript" else text)
    return " ".join("".join(pieces).replace("~~~~", "").split())


def _level(paragraph: Any, styles: Styles) -> int:
    lineage = _lineage(_value([paragraph], "pPr", "pStyle"), styles)
    level = _value([paragraph, *lineage], "pPr", "outlineLvl") or ""
    if level.isdecimal():
        return min(int(level) + 1, 6) if int(level) < 9 else 0  # Level 9 is body text.
    named = re.fullmatch(r"heading ([1-9])", _value(lineage, "name") or "", re.IGNORECASE)
    return min(int(named[1]), 6) if named else 0


def _lineage(style_id: str | None, styles: Styles) -> list[Any]:
    lineage = []
    while style_id in styles and styles[style_id] not in lineage:
        lineage.append(styles[style_id])
        style_id = _value(lineage[-1:], "basedOn")
    return lineage


def _value(sources: list[Any], *path: str) -> str | None:
    """Return the property from the first source that sets it. A bare element means "on"."""
    for source in sources:
        if (found := source.find("/".join(_W + tag for tag in path))) is not None:
            return str(found.get(f"{_W}val", "on"))
    return None
