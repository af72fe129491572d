"""Read one file that a supplier sent: its kind, and its terms with their quotes."""

import hashlib
import re
from collections.abc import Iterator
from typing import Any

from anyascii import anyascii

from supplier_agent.diligence.contracts.reader import contract_terms
from supplier_agent.diligence.documents.companies import company
from supplier_agent.diligence.documents.coverage import coverage
from supplier_agent.diligence.documents.expiry import expires
from supplier_agent.diligence.documents.kinds import kind_of
from supplier_agent.diligence.documents.model_reader import ask_model, checked_terms
from supplier_agent.diligence.documents.terms import MEANINGS
from supplier_agent.domain.rules.findings import DocumentKind, Reading, Term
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
    letters = re.sub(r"[\W_]", "", anyascii(pages.text).casefold().replace("&", "and"))
    if reading.kind == "contract" and not pages.is_scan and anyascii(name_key(supplier_name)).casefold() not in letters:
        yield "does not name the supplier"


def _read(blank: Reading, pages: Pages, supplier_name: str, gemini: Gemini | None) -> Reading:
    name, failure = blank.name, ""
    if gemini:
        try:
            return _by_model(blank, pages, supplier_name, gemini)
        except ModelError as error:
            failure = str(error)
    if pages.is_scan:
        return _with(blank, fault=f"{failure} {name} is a scan, which only Gemini can read; {_OCR}".strip())
    notes = [f"{failure} The local reader stood in."] if failure else []
    if pages.scanned:
        notes.append(f"Scanned pages were not read: {shorten(', '.join(map(str, pages.scanned)), 100)}.")
    kind = kind_of(pages.text)
    return _with(blank, kind=kind, terms=local_terms(kind, pages, supplier_name), note=" ".join(notes))


def _by_model(blank: Reading, pages: Pages, supplier_name: str, gemini: Gemini) -> Reading:
    """Read with the model and locally, so that a document that steers the model hides neither kind nor term."""
    reply = ask_model(gemini, pages)
    kind = kind_of(pages.text)
    if kind == "other":
        kind = reply.value.kind
    terms, kept, differing = checked_terms(reply.value, kind, pages), [], []
    for name, local in local_terms(kind, pages, supplier_name).items():
        if name not in terms or _overrules(name, local, terms[name], supplier_name):
            terms[name] = local
            kept.append(name)
        elif name_key(str(local.value)) != name_key(str(terms[name].value)) and local.value != terms[name].value:
            differing.append(f"{name} as {local.value}")
    notes = [f"From the local reader: {', '.join(kept)}."] if kept else []
    if differing:
        notes.append(f"The local reader read {', '.join(differing)}.")
    return _with(blank, kind=kind, terms=terms, reader=reply.model, note=" ".join(notes))


def _overrules(name: str, local: Term, models: Term, supplier_name: str) -> bool:
    """Say whether the local value is better founded than the model's, or asks for more review."""
    if not models.checked:
        return True
    if name == "company":
        return name_key(str(models.value)) == name_key(supplier_name) != name_key(str(local.value))
    ours: Any = local.value
    cautious = MEANINGS[name].cautious
    return bool(cautious) and bool(ours > models.value if cautious == "higher" else ours < models.value)


def _with(reading: Reading, **changes: object) -> Reading:
    return reading.model_copy(update=changes)


def local_terms(kind: DocumentKind, pages: Pages, supplier_name: str) -> dict[str, Term]:
    """Read a document's terms without a model."""
    terms: dict[str, Term | None] = {}
    if kind in ("contract", "dpa"):
        for name, term in contract_terms(pages.texts).items():
            terms[name] = term if pages.numbered else term.model_copy(update={"page": None})
    if kind not in ("contract", "other"):
        terms |= {"company": company(kind, pages, supplier_name), "expires": expires(kind, pages)}
    if kind == "insurance_certificate":
        terms["coverage_usd"] = coverage(pages)
    return {name: term for name, term in terms.items() if term}
