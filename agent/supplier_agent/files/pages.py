"""Turn a file of any name into pages of text, within limits of size and time."""

import base64
import email
import json
import os
import re
import subprocess
import sys
import threading
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from supplier_agent.domain.rules.findings import Term
from supplier_agent.files.decoding import OLD_OFFICE, ZIPPED, decode, tidy
from supplier_agent.files.documents import check_size
from supplier_agent.text.errors import InputError

DEADLINE_SECONDS = 60.0
MAX_TEXT_CHARS = 1_500_000
MAX_QUOTE_CHARS = 1_000

_SHELL_CHARS = 100  # A page that a script fills in holds little but its title.
_PDF = re.compile(rb"%PDF-\d\.\d\s*(?:%|\d+ \d+ obj)")
_PICTURE = (b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"II*\0", b"MM\0*")
# A browser may put a comment first, and a page's source may have no outer tags.
_WEB_PAGE = re.compile(r"(?i)(?:<(?:\?xml|!--)[^>]{0,2000}>\s*){0,9}<(?:!doctype html|html|head|body|meta)\b")
_WEB_ARCHIVE = re.compile(rb"(?:From: <Saved by|MIME-Version:).{0,2000}?multipart/related", re.DOTALL)
_STRUCK_OUT = re.compile(r"(?<!~)~~[^~\n]+~~ ?")
_CORES = threading.Semaphore(os.cpu_count() or 1)  # Waiting for a core must not use up a file's deadline.


@dataclass(frozen=True)
class Pages:
    texts: tuple[str, ...]
    numbered: bool = False  # Only a PDF has page numbers. Any other file is one text.
    scanned: tuple[int, ...] = ()  # The pages that are pictures.
    scan: bytes = b""  # A PDF of those pages alone.

    @cached_property
    def text(self) -> str:
        return "\n".join(self.texts)

    @property
    def is_scan(self) -> bool:
        """Say whether no page has text of its own, beyond what a scanner stamps on it."""
        return bool(self.scanned) and all(n in self.scanned for n, text in enumerate(self.texts, start=1) if text)

    @cached_property
    def _ends(self) -> list[int]:
        return list(accumulate(len(text) + 1 for text in self.texts))

    def page_at(self, offset: int) -> int | None:
        return bisect_right(self._ends, offset) + 1 if self.numbered else None

    def term(self, value: int | str, start: int, end: int) -> Term:
        """Quotes a span of `text`, with the rest of its lines if they are short."""
        first, last = self.text.rfind("\n", 0, start) + 1, f"{self.text}\n".find("\n", end)
        quote = self.text[first:last] if last - first <= MAX_QUOTE_CHARS // 3 else self.text[start:end]
        return Term(value=value, quote=" ".join(quote.split()), page=self.page_at(start))


def read_pages(name: str, data: bytes, deadline: float = DEADLINE_SECONDS) -> Pages:
    check_size(data, name)
    if data.startswith(_PICTURE):
        raise InputError(f"{name} is a picture; send the document as a PDF, Word, HTML or text file.")
    if data.startswith((ZIPPED, OLD_OFFICE)):
        pages = _unpacked("docx", name, data, deadline)
    elif data.startswith(b"%PDF-") or _PDF.search(data[:1024]):
        pages = _unpacked("pdf", name, data, deadline)
    else:
        pages = _written(name, _archived_page(data) if _WEB_ARCHIVE.match(data) else data, deadline)
    if sum(map(len, pages.texts)) > MAX_TEXT_CHARS:
        raise InputError(f"{name} holds more than {MAX_TEXT_CHARS:,} characters; split it into smaller files.")
    if not any(pages.texts) and not pages.scanned:
        raise InputError(f"{name} is empty; check that it is the right file, and save it again.")
    return pages


def _written(name: str, data: bytes, deadline: float) -> Pages:
    text = tidy(decode(data, name))
    if not _WEB_PAGE.match(text) and not (text.startswith("<") and name.lower().endswith((".html", ".htm"))):
        return Pages((_STRUCK_OUT.sub("", text),))
    pages = _unpacked("html", name, text.encode(), deadline)
    if len(pages.text) < _SHELL_CHARS and "<script" in text.lower():
        raise InputError(f"{name} is a web page that was saved without its text; open it and print it to a PDF.")
    return pages


def _archived_page(data: bytes) -> bytes:
    """Takes the page out of what a browser saves as a "single file"."""
    parts = (part for part in email.message_from_bytes(data).walk() if part.get_content_type() == "text/html")
    page = next((part.get_payload(decode=True) for part in parts), b"")
    return page if isinstance(page, bytes) else b""


def _unpacked(form: str, name: str, data: bytes, deadline: float) -> Pages:
    """Parse in a child process: a parser can loop for ever on a damaged file, and only a process can be stopped."""
    command = [sys.executable, "-P", "-m", "supplier_agent.files.parse_process"]  # -P: no code from the current folder.
    order = json.dumps([form, name, deadline]).encode() + b"\n"
    try:
        with _CORES:
            child = subprocess.run(command, input=order + data, capture_output=True, timeout=deadline, check=True)
    except subprocess.TimeoutExpired:
        raise InputError(
            f"{name} took more than {deadline:g} seconds to read; split it, or print it to a new PDF."
        ) from None
    except (subprocess.CalledProcessError, OSError) as error:
        raise InputError(f"The reader stopped on {name}; try again, or save the file anew.") from error
    found = json.loads(child.stdout)
    if "fault" in found:
        raise InputError(found["fault"])
    texts = tuple(_STRUCK_OUT.sub("", tidy(text)) for text in found["pages"])
    return Pages(texts, form == "pdf", tuple(found["scanned"]), base64.b64decode(found["scan"]))
