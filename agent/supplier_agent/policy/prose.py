"""Turn a pack's prose files into passages with stable, unique ids."""

from collections.abc import Iterator, Mapping
from itertools import groupby, takewhile
from pathlib import PurePosixPath
from typing import NamedTuple

from supplier_agent.domain.rules.passage import MAX_PASSAGE_CHARS, Passage
from supplier_agent.files.decoding import tidy
from supplier_agent.files.documents import check_size, extract_docx, extract_pdf
from supplier_agent.files.json_files import json_values
from supplier_agent.files.outline import Block, Section, outline, read_text
from supplier_agent.text.errors import InputError, SetupError

_READABLE = frozenset({".json", ".md", ".markdown", ".txt", ".pdf", ".docx"})
# Documents and scans that may hold a policy. They are named, where other files are passed over.
UNSUPPORTED_SUFFIXES = frozenset(
    {".doc", ".docm", ".dot", ".dotx", ".odt", ".rtf", ".pages", ".gdoc", ".wpd", ".epub", ".xps", ".one"}
    | {".xls", ".xlsx", ".xlsm", ".ods", ".numbers", ".gsheet", ".csv", ".tsv"}
    | {".ppt", ".pptx", ".odp", ".gslides", ".eml", ".msg", ".zip", ".tif", ".tiff", ".jpg", ".jpeg", ".heic"}
    | {".html", ".htm", ".mht", ".mhtml", ".mdx", ".rst", ".adoc", ".tex"}
)
PROSE_SUFFIXES = _READABLE | UNSUPPORTED_SUFFIXES

_PART_CHARS = 1000  # Where a section must be cut anyway, shorter parts are found more often.
_STRETCH_CHARS = 50_000  # The splitter's time grows with the square of a text that has few breaks.


_SHAPE = '{"policy_id": "POL-001", "title": "...", "text": "..."}'


class Prose(NamedTuple):
    passages: tuple[Passage, ...]
    skipped: tuple[str, ...]  # One sentence for each file that was not read in full: its name, the cause, the remedy.


def read_prose(files: Mapping[str, bytes]) -> Prose:
    """Read the files in order of path, so that the result does not depend on the file system."""
    passages, skipped = [], []
    places: dict[str, str] = {}
    for file in sorted(files):
        sections, fault = _read(files[file], file)
        if fault:
            skipped.append(fault)
        for section in sections:
            place = f"{file}, {section.place}"
            for number, text in enumerate(_parts(section.text), start=1):
                policy_id = section.id if number == 1 else f"{section.id}~{number}"
                if policy_id in places:
                    raise SetupError(
                        f"{place}: the id {policy_id} is already used by {places[policy_id]}. "
                        "Give each policy its own policy_id."
                    )
                places[policy_id] = place
                passages.append(Passage(policy_id, section.title, text, file))
    return Prose(tuple(passages), tuple(skipped))


def _read(data: bytes, file: str) -> tuple[list[Section], str]:
    """Return the sections, and what was left out. JSON is written for the bot, so a fault in it stops the pack."""
    suffix = PurePosixPath(file).suffix.lower()
    try:
        check_size(data, file)
        sections, fault = _sections(data, file, suffix)
        return sections, fault if sections else f"{file} holds no text; write some, or remove the file."
    except InputError as exc:
        if suffix == ".json":
            raise SetupError(str(exc)) from exc
        return [], str(exc)


def _sections(data: bytes, file: str, suffix: str) -> tuple[list[Section], str]:
    if suffix == ".json":
        return list(_listed_policies(data, file)), ""
    if suffix not in _READABLE:
        raise InputError(f"{file} is of a type that is not read; save it as DOCX, PDF, Markdown or text.")
    if not data:
        raise InputError(f"{file} is empty or cannot be opened; check its contents and permissions.")
    if suffix == ".txt":
        return list(read_text(data, file)), ""
    if suffix in {".md", ".markdown"}:
        from supplier_agent.files.read_markdown import read_markdown  # Its parsers are slow to import.

        return list(read_markdown(data, file)), ""
    document = extract_pdf(data, file) if suffix == ".pdf" else extract_docx(data, file)
    return list(outline(_headed(document.blocks), file)), _scans(document.scanned_pages, file)


def _headed(blocks: list[Block]) -> list[Block]:
    """Gives each page a heading, where there are pages but no headings."""
    if any(block.level or not block.page for block in blocks):
        return blocks
    pages = groupby(blocks, lambda block: block.page)
    return [block for page, lines in pages for block in (Block(f"Page {page}", 2, page), *lines)]


def _scans(pages: tuple[int, ...], file: str) -> str:
    if not pages:
        return ""
    where = f"page{'s' if len(pages) > 1 else ''} {', '.join(map(str, pages))}"
    return f"{file} has a picture instead of text on {where}; if that is a scan, run text recognition (OCR) on it."


def _parts(text: str) -> list[str]:
    """Cut between lines where possible, then between sentences, then between words."""
    if len(text) <= MAX_PASSAGE_CHARS:
        return [text]
    from semantic_text_splitter import TextSplitter

    parts = [part for stretch in _stretches(text) for part in TextSplitter(_PART_CHARS).chunks(stretch)]
    header = ""  # Of the table that the previous part ended in.
    for number, part in enumerate(parts):
        if header and " | " in part.partition("\n")[0]:
            parts[number] = part = f"{header}\n{part}"
        rows = list(takewhile(lambda line: " | " in line, reversed(part.split("\n"))))
        header = rows[-1] if rows and len(rows[-1]) < MAX_PASSAGE_CHARS - _PART_CHARS else ""
    return parts


def _stretches(text: str) -> Iterator[str]:
    start = 0
    while start < len(text):
        end = start + _STRETCH_CHARS
        if end < len(text):
            end = next((at for mark in "\n " if (at := text.rfind(mark, start + 1, end)) > 0), end)
        yield text[start:end]
        start = end


def _listed_policies(data: bytes, file: str) -> Iterator[Section]:
    """Read policies from a JSON list. Keys of the company's own, such as an owner, are left alone."""
    values = json_values(data, file)
    if len(values) != 1 or not isinstance(values[0], list):
        raise SetupError(f"{file} is not a list of policies. Write it as [{_SHAPE}], or move it out of the pack.")
    for number, entry in enumerate(values[0], start=1):
        place = f"entry {number}"
        policy_id, title, text = (_field(entry, key, f"{file}, {place}") for key in ("policy_id", "title", "text"))
        yield Section(policy_id, title, text, place)


def _field(entry: object, key: str, place: str) -> str:
    if not isinstance(entry, dict) or key not in entry:
        raise SetupError(f'{place} has no "{key}". Write each policy as {_SHAPE}.')
    value = entry[key]
    text = tidy(value) if isinstance(value, str) else ""
    if not text:
        raise SetupError(f'{place}: "{key}" is empty or not text. Give it some text in double quotes.')
    return text
