"""The child process that parses a PDF, Word or HTML file: bytes on standard input, JSON on standard output.

It starts once for each file, so it imports as little as it can.
"""

import base64
import faulthandler
import io
import json
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from supplier_agent.files import acord, html
from supplier_agent.files.documents import Extracted, extract_docx, extract_pdf
from supplier_agent.text.errors import InputError

_MAX_CERTIFICATES = 10  # Pages of one file that are read by position, which is slow.


class _Entry(NamedTuple):
    page: int
    label: str
    value: str
    place: acord.Piece | None


def unpack(form: str, name: str, data: bytes) -> dict[str, object]:
    try:
        found = _extracted(form, name, data)
    except InputError as error:
        return {"fault": str(error)}
    lines = defaultdict(list)
    for block in found.blocks:
        lines[block.page or 1].append(block.text)
    if form == "pdf":
        entries = list(_form_entries(data))
        certificates = [number for number, page in lines.items() if acord.is_acord("\n".join(page))]
        for entry in entries:
            lines[entry.page].append(f"{entry.label}: {entry.value}")
        for number in certificates[:_MAX_CERTIFICATES]:
            typed = [entry.place for entry in entries if entry.page == number and entry.place]
            lines[number] += acord.boxes(acord.printed(data, number) + typed)
    return {
        "pages": ["\n".join(lines[number]) for number in range(1, max(lines, default=0) + 1)],
        "scanned": found.scanned_pages,
        "scan": base64.b64encode(_only_pages(data, found.scanned_pages)).decode() if found.scanned_pages else "",
    }


def _extracted(form: str, name: str, data: bytes) -> Extracted:
    if form == "html":
        return Extracted(html.blocks(data.decode()))
    return extract_pdf(data, name, allow_scan=True) if form == "pdf" else extract_docx(data, name)


def _form_entries(data: bytes) -> Iterator[_Entry]:
    """Yield what is typed into a form, such as a W-9, which is no part of its pages' text."""
    from pypdf import PdfReader

    reader = PdfReader(io.BytesIO(data))
    if "/AcroForm" not in reader.root_object:
        return
    for number, page in enumerate(reader.pages, start=1):
        for annotation in page.annotations or ():
            widget = annotation.get_object() or {}
            field = widget["/Parent"] if "/T" not in widget and "/Parent" in widget else widget
            value = field["/V"] if "/V" in field else None  # noqa: SIM401 (`get` would not follow a reference)
            if isinstance(value, str) and value.strip() and value[0] != "/":
                label = re.sub(r"(?<=[a-z])(?=[A-Z])|_|\[\d+\]", " ", str(field.get("/T", ""))).strip()
                yield _Entry(number, label, value, acord.typed(value, widget["/Rect"]) if "/Rect" in widget else None)


def _only_pages(data: bytes, numbers: tuple[int, ...]) -> bytes:
    """Copy only these pages. A PDF cannot be redacted, so the model gets as text every page that it can."""
    from pypdf import PdfReader, PdfWriter

    reader, writer, out = PdfReader(io.BytesIO(data)), PdfWriter(), io.BytesIO()
    for number in numbers:
        writer.add_page(reader.pages[number - 1], excluded_keys=("/Annots", "/B"))
    writer.write(out)
    return out.getvalue()


if __name__ == "__main__":
    form, name, seconds = json.loads(sys.stdin.buffer.readline())
    faulthandler.dump_traceback_later(2 * seconds, exit=True)  # In case the parent has died.
    json.dump(unpack(form, name, sys.stdin.buffer.read()), sys.stdout)
