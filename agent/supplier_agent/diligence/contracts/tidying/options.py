"""Blank out the options that are not ticked. Every character keeps its place."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

Span = tuple[int, int]

_LONGEST_OPTION = 1000
# The private-use characters are Wingdings, as Word exports its boxes.
_CROSSED = "☑☒⊠⌧🗹🗷✅\uf0fe\uf0fd\uf078\uf052\uf053\uf054"
_DOTTED = "◉⦿🔘"
_TICKED = f"{_CROSSED}{_DOTTED}✓✔✗✘"
_FILLED = "■◼⬛●⚫þý"
_EMPTY = "□◻▢⬜❏❐❑❒○◯⚪¨\uf0a8\uf06f\uf071\uf072\uf0a3"
_BOX = re.compile(
    rf"[☐{_TICKED}{_FILLED}{_EMPTY}]\ufe0f?|\[[ _]{{0,3}}[xX✓✔√]?[ _]{{0,3}}\](?![(\[])|\( {{0,3}}[xX✓✔•]? {{0,3}}\)"
)  # "[ ]"
_EMPTY_BRACKETS = re.compile(r"\[[ _]{0,6}\]|\( {0,6}\)")  # "( )"
_A_TICK = re.compile(rf"[{_TICKED}{_FILLED}xX√•]")  # "[x]"
_MARGIN = re.compile(r"[ \t|*•>-]*(?:\(?\w{1,2}[.)] +)?")  # "- "
_NO_WORDS = re.compile(r"[\s|*.]*")  # " |"
_WRAPPED = re.compile(r"[^\n]*(?:(?<![.;\n])\n(?=[a-z]{2}|\d+ [a-z])[^\n]*)*")  # "renews for\none year"
_CAPTION = re.compile(r"[\s|*]*(?:(?:[\w-]+ ){0,2}[\w-]+\**[.:]\**(?= +[A-Z0-9$]))?")  # "Option 1: "
_OPTION_END = re.compile(r"\||(?<!Inc)(?<!\.[A-Z])[.;](?=\s|$)")  # "yearly. Fees"
_NEXT_LABEL = re.compile(r"(?<=\w) +(?=[A-Z][\w-]+(?: [\w-]+){0,2}:)")  # "Monthly Payment terms:"
# "will not", where the rest of the sentence belongs to both options
_ONE_WORD = re.compile(r" *(?:(?:will|shall|does|do|is|may)(?: not)?\b|(?:yes|no)\b(?= +(?-i:[A-Z])))", re.IGNORECASE)
_LAST_WORDS = re.compile(r"(?:(?<=[:|?])[^:|?]*|\b(?:yes|no) *)[ |]*$", re.IGNORECASE)  # ": Yes "


@dataclass(frozen=True)
class _Box:
    start: int
    end: int
    mark: str

    @property
    def ticked(self) -> bool:
        return _A_TICK.search(self.mark) is not None


def chosen_options(text: str) -> tuple[str, list[Span]]:
    """Returns the text without its unticked options, and where they stood if the form has no tick at all."""
    lines = _boxes_by_line(text)
    if not lines:
        return text, []
    letters, dropped = list(text), []
    for (start, end), boxes in lines.items():
        for first, last in _unticked(text, start, end, boxes, _among_options(text, end)):
            letters[first:last] = re.sub(r"[^\n|]", " ", text[first:last])
            dropped.append((first, last))
        for box in boxes:
            if box.ticked and (len(boxes) > 1 or not _NO_WORDS.fullmatch(text, box.end, end)):
                bullet = "•" if box.start == start else ""
                letters[box.start : box.end] = bullet.ljust(len(box.mark))
    answered = len(dropped) < 2 or any(box.ticked for boxes in lines.values() for box in boxes)
    return "".join(letters), [] if answered else dropped


def _boxes_by_line(text: str) -> dict[Span, list[_Box]]:
    if not any(mark in text for mark in f"☐{_EMPTY}") and not _EMPTY_BRACKETS.search(text):
        return {}
    marks = [_Box(*match.span(), match[0]) for match in _BOX.finditer(text)]
    if all(box.ticked for box in marks):
        return {}
    lines: dict[Span, list[_Box]] = {}
    start = end = -1
    for box in marks:
        if box.start > end:
            start, end = text.rfind("\n", 0, box.start) + 1, text.find("\n", box.start) % (len(text) + 1)
        lines.setdefault((start, end), []).append(box)
    ticks = {box.mark[0] for box in marks if box.ticked}
    found = {line: _real_boxes(text, line[0], boxes, ticks) for line, boxes in lines.items()}
    return {line: boxes for line, boxes in found.items() if boxes}


def _real_boxes(text: str, start: int, boxes: list[_Box], ticks: set[str]) -> list[_Box]:
    """Leaves out the marks that are bullets, blanks to fill in, or the tenth item of a list."""
    if len({box.ticked for box in boxes}) == 2:
        return boxes
    first = boxes[0]
    leads = _MARGIN.fullmatch(text, start, first.start) or text[start : first.start].rstrip().endswith((":", "|", "?"))
    if first.mark[0] in "[(":
        return boxes if leads and (first.mark not in ("(x)", "()", "[]") or _is_beside_a_blank(text, first)) else []
    if first.mark[0] in _EMPTY:
        when_ticked = _DOTTED if first.mark[0] in "○◯⚪" else _CROSSED + "■◼⬛þý"
        return boxes if ticks & set(when_ticked) else []
    return boxes


def _is_beside_a_blank(text: str, box: _Box) -> bool:
    near = _BOX.findall(text, max(0, box.start - 300), box.end + 300)
    return len({_A_TICK.search(mark) is None for mark in near if mark[0] == box.mark[0]}) == 2


def _among_options(text: str, end: int) -> bool:
    """Tells whether another option starts the next line, which shows where this one ends."""
    below = text[end : end + 20].lstrip()
    margin = _MARGIN.match(below)
    return bool(_BOX.match(below) or (margin and _BOX.match(below, margin.end())))


def _unticked(text: str, start: int, end: int, boxes: list[_Box], listed: bool) -> Iterator[Span]:
    opens_line = _MARGIN.fullmatch(text, start, boxes[0].start) is not None
    if not opens_line and _NO_WORDS.fullmatch(text, boxes[-1].end, end):
        yield from _before_their_boxes(text, start, boxes)
        return
    for box, following in zip(boxes, [*boxes[1:], None], strict=True):
        if box.ticked:
            continue
        if following:
            yield box.start, _option_end(text, box.end, following.start, alone=False)
        elif len(boxes) > 1 and (word := _ONE_WORD.match(text, box.end, end)):
            yield box.start, word.end()
        else:
            wrapped = _WRAPPED.match(text, box.end, box.end + _LONGEST_OPTION)
            limit = wrapped.end() if wrapped else end
            alone = opens_line and len(boxes) == 1
            yield box.start, limit if alone and listed else _option_end(text, box.end, limit, alone=alone)


def _option_end(text: str, start: int, limit: int, *, alone: bool) -> int:
    """Finds the end of the option's sentence or cell. A caption such as "Option 1." does not end it."""
    lead = (_CAPTION if alone else _NO_WORDS).match(text, start, limit)
    start = lead.end() if lead else start
    if stop := _OPTION_END.search(text, start, limit):
        limit = stop.end()
    label = None if alone else _NEXT_LABEL.search(text, start, limit)
    return label.start() if label else limit


def _before_their_boxes(text: str, start: int, boxes: list[_Box]) -> Iterator[Span]:
    """Reads "Yes ☐ No ☒", and "Renews automatically: ☐"."""
    for number, box in enumerate(boxes):
        if not box.ticked:
            if number:
                first = boxes[number - 1].end
            elif boxes[1:] and (words := _LAST_WORDS.search(text, max(start, box.start - 80), box.start)):
                first = words.start()
            else:
                first = max(start, text.rfind(". ", start, box.start) + 1)
            yield first, box.end
