"""Flatten rendered HTML into headings and lines of plain text, in one pass."""

from collections import Counter
from collections.abc import Iterator
from html.parser import HTMLParser
from itertools import count, repeat

from supplier_agent.files.outline import Block

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_OWN_LINE = {"p", "div", "li", "ul", "ol", "tr", "pre", "blockquote", "summary", "dt", "dd", "caption", "br"}
_OWN_LINE |= {"title", "header", "footer", "nav", "main", "section", "article", "aside", "table", "hr", "option"}
_NEVER_CLOSED = {"br", "hr", "img", "input", "col", "link", "meta", "source", "wbr"}
_NOT_SHOWN = ("script", "style", "template", "noscript", "svg")
# A page may leave out the end tags of these. Each is then closed by the next of its kind.
_CLOSES = {"tr": ("td", "th", "tr"), "td": ("td", "th"), "th": ("td", "th"), "li": ("li",)}
# A struck-out figure must not read as if it still held, nor a footnote mark as a digit of the figure before it.
_MARKS = dict.fromkeys(("del", "s", "strike"), ("~~", "~~")) | {"sup": ("^", "")}


def blocks(html: str) -> list[Block]:
    page = _Page()
    page.feed(html)
    page.close()
    return page.blocks


class _Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.blocks: list[Block] = []
        self._open: list[tuple[str, Iterator[str] | None]] = []  # Each tag and, for a list, its items' bullets.
        self._inside: Counter[str] = Counter()
        self._words: list[str] = []
        self._bullet = ""  # It waits for its item's first word.
        self._whole: int | None = None  # Where in `_open` a row or heading began. All of that is one line.
        self._cells = 0

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        while self._open and self._open[-1][0] in _CLOSES.get(tag, ()):
            self._close_innermost()
        self._edge(tag)
        if self._whole is None and (tag == "tr" or tag in _HEADINGS):
            self._whole, self._cells = len(self._open), 0
        elif tag in ("td", "th") and self._whole == len(self._open) - 1:
            self._words.append(" | " if self._cells else "")
            self._cells += 1
        elif tag == "li" and self._open and (bullets := self._open[-1][1]):
            self._bullet = next(bullets)
        elif tag == "input" and dict(attrs).get("type") in ("checkbox", "radio"):
            self.handle_data(" ☒ " if "checked" in dict(attrs) else " ☐ ")
        if tag not in _NEVER_CLOSED:
            self._open.append((tag, _bullets(tag, dict(attrs).get("start") or "")))
            self._inside[tag] += 1
        if tag in _MARKS:
            self.handle_data(_MARKS[tag][0])

    def handle_endtag(self, tag: str) -> None:
        """Close the tag, and whatever was left open inside it."""
        while self._inside[tag] and self._close_innermost() != tag:
            pass

    def handle_data(self, data: str) -> None:
        if any(self._inside[tag] for tag in _NOT_SHOWN):
            return
        if data.strip():
            data, self._bullet = self._bullet + data, ""
        first, *others = data.split("\n") if self._inside["pre"] and self._whole is None else [data]
        self._words.append(first)
        for line in others:
            self._end_line()
            self._words.append(line)

    def close(self) -> None:
        super().close()
        while self._open:
            self._close_innermost()
        self._end_line()

    def _close_innermost(self) -> str:
        tag, _ = self._open.pop()
        self._inside[tag] -= 1
        if tag in _MARKS:
            self.handle_data(_MARKS[tag][1])
        if tag == "li":
            self._bullet = ""
        if self._whole == len(self._open):
            self._whole = None
            self._end_line(_HEADINGS.get(tag, 0))
        self._edge(tag)
        return tag

    def _edge(self, tag: str) -> None:
        if self._whole is None and (tag in _OWN_LINE or tag in _HEADINGS):
            self._end_line()
        elif tag in _OWN_LINE or tag in _HEADINGS or tag in ("td", "th"):
            self._words.append(" ")

    def _end_line(self, level: int = 0) -> None:
        if text := " ".join("".join(self._words).split()):
            self.blocks.append(Block(text, level))
        self._words.clear()


def _bullets(tag: str, start: str) -> Iterator[str] | None:
    """Return a list's bullets. It keeps its numbers, because policies refer to their own clauses by them."""
    if tag == "ol":
        return (f"{number}. " for number in count(int(start[:9]) if start.isdecimal() else 1))
    return repeat("- ") if tag == "ul" else None
