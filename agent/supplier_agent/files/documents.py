"""Turn the bytes of a PDF or Word file into headings and lines, within limits. The parsers load only when needed."""

import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from supplier_agent.files.outline import Block
from supplier_agent.text.errors import InputError

MAX_FILE_BYTES = 20_000_000
MAX_UNPACKED_BYTES = 50_000_000
MAX_PAGES = 500

_OLE_FILE = b"\xd0\xcf\x11\xe0"  # Word wraps an encrypted file in its old format.


@dataclass(frozen=True)
class Extracted:
    blocks: list[Block]
    scanned_pages: tuple[int, ...] = ()


def extract_pdf(data: bytes, name: str, *, allow_scan: bool = False) -> Extracted:
    from pypdf import PdfReader

    from supplier_agent.files.pdf_text import is_scan, page_lines, pdf_blocks

    with _reading(data, name, "PDF"):
        reader = PdfReader(io.BytesIO(data))
        if reader.is_encrypted and not reader.decrypt(""):
            raise InputError(f"{name} is locked with a password; save a copy without one.")
        if len(reader.pages) > MAX_PAGES:
            raise InputError(f"{name} has more than {MAX_PAGES} pages; split it into smaller files.")
        pages, scanned, unpacked = [], [], 0
        for number, page in enumerate(reader.pages, start=1):
            contents = page.get_contents()
            unpacked += 0 if contents is None else len(contents.get_data())
            _check_unpacked(unpacked, name)
            pages.append(page_lines(page))
            if is_scan(page, pages[-1]):
                scanned.append(number)
        if not any(pages) and not allow_scan:
            raise InputError(_no_text(name))
        return Extracted(pdf_blocks(pages), tuple(scanned))


def extract_docx(data: bytes, name: str) -> Extracted:
    from docx import Document

    from supplier_agent.files.docx_text import docx_blocks

    with _reading(data, name, "Word file"):
        if data.startswith(_OLE_FILE):
            raise InputError(f"{name} is locked with a password or in Word's old format; save it as a plain .docx.")
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            _check_unpacked(sum(member.file_size for member in archive.infolist()), name)
        blocks = docx_blocks(Document(io.BytesIO(data)))
        if not blocks:
            raise InputError(_no_text(name))
        return Extracted(blocks)


def check_size(data: bytes, name: str) -> None:
    if len(data) > MAX_FILE_BYTES:
        raise InputError(too_large(name))


def too_large(name: str) -> str:
    return f"{name} is larger than {MAX_FILE_BYTES // 10**6} MB; split it, or save it without pictures."


def _no_text(name: str) -> str:
    return f"{name} holds no text and may be a scan; run text recognition (OCR) on it."


def _check_unpacked(size: int, name: str) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise InputError(f"{name} unpacks to more than {MAX_UNPACKED_BYTES // 10**6} MB; split it into smaller files.")


@contextmanager
def _reading(data: bytes, name: str, kind: str) -> Iterator[None]:
    check_size(data, name)
    try:
        yield
    except InputError:
        raise
    except Exception as exc:  # On damaged input the parsers raise nearly anything.
        raise InputError(f"{name} is damaged or not a {kind}; open it and save it again.") from exc
