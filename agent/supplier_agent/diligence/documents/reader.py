"""Read one file that a supplier sent: its kind, and its terms with their quotes."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import replace

from anyascii import anyascii

from supplier_agent.diligence.contracts.candidates import Candidate
from supplier_agent.diligence.contracts.choice import choose
from supplier_agent.diligence.contracts.clauses import Contract
from supplier_agent.diligence.contracts.reader import contract_candidates
from supplier_agent.diligence.documents.certificates import certificate_candidates
from supplier_agent.diligence.documents.kinds import kind_of
from supplier_agent.diligence.documents.model_reader import ask_model, model_candidates
from supplier_agent.diligence.net.catch import with_unexplained
from supplier_agent.domain.rules.findings import UNNAMED, DocumentKind, Reading
from supplier_agent.files.pages import Pages, read_pages
from supplier_agent.model.gemini import Gemini, ModelError
from supplier_agent.text.company_names import name_key
from supplier_agent.text.errors import InputError
from supplier_agent.text.injection import looks_like_injection
from supplier_agent.text.values import shorten

_OCR = "run text recognition (OCR) on it, or send the original file."


def read_document(name: str, data: bytes, supplier_name: str, gemini: Gemini | None) -> Reading:
    """Read a file's kind and terms. A bad file does not raise: its reading has a `fault`."""
    blank = Reading(name=name, hash=hashlib.sha256(data).hexdigest())
    try:
        pages = read_pages(name, data)
    except InputError as error:
        return _with(blank, fault=str(error))
    reading = _read(blank, pages, supplier_name, gemini)
    return reading if reading.fault else _with(reading, doubts=tuple(_doubts(reading, pages, supplier_name)))


def _doubts(reading: Reading, pages: Pages, supplier_name: str) -> Iterator[str]:
    if looks_like_injection(pages.text):
        yield "holds text that reads like instructions to an AI"
    if pages.scanned and reading.reader == Reading(name="").reader:
        yield "has scanned pages that were not read"
    if reading.kind == "contract" and not pages.is_scan and not _names(pages.text, supplier_name):
        yield UNNAMED


def _names(text: str, supplier_name: str) -> bool:
    plain = re.sub(r"[^\x00-\x7f]+", lambda run: anyascii(run[0]), text)
    letters = re.sub(r"[\W_]+", "", plain.casefold().replace("&", "and"))
    return anyascii(name_key(supplier_name)).casefold() in letters


def _read(blank: Reading, pages: Pages, supplier_name: str, gemini: Gemini | None) -> Reading:
    reply, failure = None, ""
    try:
        reply = ask_model(gemini, pages) if gemini else None
    except ModelError as error:
        failure = str(error)
    if pages.is_scan and not reply:
        return _with(blank, fault=f"{failure} {blank.name} is a scan, which only Gemini can read; {_OCR}".strip())
    kind = kind_of(pages.text)
    if reply and kind == "other":
        kind = reply.value.kind
    contract = Contract(pages.texts)
    candidates = _local_candidates(kind, pages, contract, supplier_name)
    answers = list(model_candidates(reply.value, kind, pages, candidates, supplier_name)) if reply else []
    terms, unsettled = choose([*answers, *candidates])
    notes = [f"{failure} The local reader stood in."] if failure else []
    answered = [each.term for each in answers]
    if reply and (local := [name for name, term in terms.items() if term not in answered]):
        notes.append(f"From the local reader: {', '.join(local)}.")
    if pages.scanned and not reply:
        notes.append(f"Scanned pages were not read: {shorten(', '.join(map(str, pages.scanned)), 100)}.")
    reader = reply.model if reply else blank.reader
    reading = _with(blank, kind=kind, terms=terms, unsettled=unsettled, reader=reader, note=" ".join(notes))
    return with_unexplained(reading, contract, numbered=pages.numbered)


def _with(reading: Reading, **changes: object) -> Reading:
    return reading.model_copy(update=changes)


def _local_candidates(kind: DocumentKind, pages: Pages, contract: Contract, supplier_name: str) -> list[Candidate]:
    found = contract_candidates(contract) if kind in ("contract", "dpa") else []
    if not pages.numbered:
        found = [replace(each, term=each.term.model_copy(update={"page": None})) for each in found]
    return [*found, *certificate_candidates(kind, pages, supplier_name)]
