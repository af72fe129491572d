"""Pair the labels of an ACORD 25 insurance certificate with their values, by where they stand on the page.

A broker's system draws the blank form first and the values afterwards, so the page's text has them far apart.
"""

import io
import logging
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

BOX = "ACORD 25"  # Each line that is made here starts with it.

_SIGNS = (r"EACH\s?OCCURRENCE", r"POLICY\s?EXP", r"GENERAL\s?LIABILITY", r"CERTIFICATE\s?HOLDER|ACORD")
_MAX_PIECES = 3_000
_ROW_POINTS, _TYPED_POINTS = 12, 8
_DATE = re.compile(r"\d{1,4}[/.-]\d\d?[/.-]\d{2,4}")
_FIGURE = re.compile(r"\d[\d,.]*")
_BESIDE_INSURED = re.compile(r"INSURER|NAIC|(?:NAMED )?INSURED$")
_CODE = re.compile(r"[A-Z\d&-]*\d[A-Z\d-]*$|(?i:licen[cs]e ?#|client ?#)")  # The broker's own number for a client.


class Piece(NamedTuple):
    """Words that stand together on one line. `y` is their middle, and grows upwards."""

    text: str
    left: float
    right: float
    y: float
    size: float


def is_acord(text: str) -> bool:
    return all(re.search(sign, text) for sign in _SIGNS)


def printed(data: bytes, number: int) -> list[Piece]:
    """Lists the words of one page with their places, which pypdf loses inside a drawn form."""
    from pdfminer.converter import PDFPageAggregator
    from pdfminer.pdfinterp import PDFPageInterpreter, PDFResourceManager
    from pdfminer.pdfpage import PDFPage

    logging.getLogger("pdfminer").setLevel(logging.ERROR)
    resources = PDFResourceManager()
    device = PDFPageAggregator(resources)
    try:
        PDFPageInterpreter(resources, device).process_page(next(PDFPage.get_pages(io.BytesIO(data), [number - 1])))
    except Exception:  # On damaged input the parser raises nearly anything. The page's plain text is still read.
        return []
    pieces: list[Piece] = []
    for letter in _letters(device.get_result()):
        last = pieces[-1] if pieces else None
        if last and abs(letter.y - last.y) < last.size / 4 and -last.size / 2 < letter.left - last.right < last.size:
            space = " " if letter.left - last.right > last.size / 6 else ""
            pieces[-1] = last._replace(text=f"{last.text}{space}{letter.text}", right=letter.right)
        else:
            pieces.append(letter)
    return pieces


def typed(value: str, corners: Any) -> Piece | None:
    """Places the first line of what is typed into a field."""
    try:
        x0, y0, x1, y1 = map(float, corners)
    except (TypeError, ValueError):
        return None
    y = max(y0, y1) - min(abs(y1 - y0), _ROW_POINTS) / 2
    return Piece(value.strip().splitlines()[0], min(x0, x1), max(x0, x1), y, _TYPED_POINTS)


def _letters(box: Iterable[Any]) -> Iterator[Piece]:
    from pdfminer.layout import LTChar, LTFigure

    for item in box:
        if isinstance(item, LTFigure):
            yield from _letters(item)
        elif isinstance(item, LTChar) and item.get_text().strip():
            yield Piece(item.get_text(), item.x0, item.x1, (item.y0 + item.y1) / 2, item.height)


def boxes(pieces: list[Piece]) -> list[str]:
    """Gives a line for the insured, for each policy's expiry, and for each limit of liability that is filled in."""
    if len(pieces) > _MAX_PIECES:
        return []
    page = sorted(pieces, key=lambda piece: (-piece.y, piece.left))
    return [f"{BOX} {line}" for line in (*_insured(page), *_expiries(page), *_general(page), *_other_policies(page))]


def _label(page: list[Piece], words: str) -> Piece | None:
    return next((piece for piece in page if re.match(words, piece.text)), None)


def _level(piece: Piece, other: Piece) -> bool:
    return abs(piece.y - other.y) < 0.6 * max(piece.size, other.size)


def _row(page: list[Piece], piece: Piece) -> list[Piece]:
    return sorted((other for other in page if _level(piece, other)), key=lambda other: other.left)


def _insured(page: list[Piece]) -> Iterator[str]:
    label, end = _label(page, r"(?:NAMED )?INSURED:?$"), _label(page, r"COVERAGES|THIS IS TO CERTIFY|TYPE OF INS")
    if not label or not end:
        return
    beside = _label(page, r"INSURER ?[A-F]\b")
    edge = beside.left - beside.size if beside and beside.left > label.right else float("inf")
    for piece in page:
        inside = end.y + end.size < piece.y < label.y + label.size and piece.left < edge
        if inside and piece != label and not _BESIDE_INSURED.match(piece.text) and not _CODE.match(piece.text):
            yield f"INSURED: {piece.text}"
            return


def _policies(page: list[Piece]) -> list[Piece]:
    head, end = _label(page, r".*POLICY ?EXP"), _label(page, r"DESCRIPTION OF OPERATIONS ?/|CERTIFICATE HOLDER$")
    return [piece for piece in page if head and (end.y + end.size if end else 0) < piece.y < head.y]


def _expiries(page: list[Piece]) -> Iterator[str]:
    """Takes the second date of each policy's row, or a lone one that stands under the heading."""
    head, dated = _label(page, r".*POLICY ?EXP"), [piece for piece in _policies(page) if _DATE.search(piece.text)]
    found = []
    for piece in dated if head else ():
        dates = _DATE.findall(" ".join(each.text for each in _row(dated, piece)))
        if len(dates) > 1:
            found.append(dates[1])
        elif head and head.text.startswith("POLICY EXP") and head.left < (piece.left + piece.right) / 2 < head.right:
            found.append(dates[0])
    yield from (f"POLICY EXP: {day}" for day in dict.fromkeys(found))


def _general(page: list[Piece]) -> Iterator[str]:
    """Takes the limit beside the EACH OCCURRENCE that stands above the other kinds of cover."""
    table = _policies(page)
    label, below = _label(table, r"EACH ?OCCURRENCE"), _label(table, r".*(?:AUTOMOBILE|UMBRELLA|EXCESS) LIAB")
    if label and (below is None or label.y > below.y + below.size) and _label(table, r".*GENERAL ?LIABILITY"):
        row = " ".join(piece.text for piece in _row(table, label) if piece.left >= label.left)
        if len(_FIGURE.findall(row)) == 1:
            yield f"GENERAL LIABILITY {row}"


def _other_policies(page: list[Piece]) -> Iterator[str]:
    """Gives the free rows at the table's foot, where professional liability is entered."""
    table = _policies(page)
    last = _label(table, r"E\.? ?L\. DISEASE ?- ?POLICY")
    free = [piece for piece in table if last and piece.y < last.y - last.size]
    rows = dict.fromkeys(" ".join(each.text for each in _row(free, piece)) for piece in free)
    yield from (f"OTHER: {row}" for row in rows)
