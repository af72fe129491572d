"""The UN's and the EU's XML lists, read one entry at a time."""

import io
import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from supplier_agent.diligence.sanctions.identifiers import identifiers_in, number_term
from supplier_agent.diligence.sanctions.parties import EU, UN, ListFile, Party, Unreadable, distinct

_ROOTS = {"CONSOLIDATED_LIST": (UN, "dateGenerated"), "export": (EU, "generationDate")}
_EU_NUMBERS = ("regnumber", "taxid", "fiscalcode", "euvat", "tradelic")
_SEPARATOR = re.compile(r";(?![^(]{0,1000}\))")  # Not inside brackets.


def read_xml(text: str) -> ListFile:
    try:
        steps = iterparse(io.StringIO(text), events=("start", "end"))
        _, root = next(steps)
        if _tag(root) not in _ROOTS:
            raise Unreadable("is a web page or other XML, not the UN's or the EU's list")
        source, dated = _ROOTS[_tag(root)]
        found = ListFile(source, [], root.get(dated, "")[:10])
        for step, element in steps:
            if step == "end" and (read := _ENTRIES.get(_tag(element))):
                found.parties.append(read(element))
                element.clear()
    except (ParseError, DefusedXmlException) as error:
        raise Unreadable(f"is cut short or is not valid XML ({error})") from None
    return found


def _tag(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _un_party(entry: Element) -> Party:
    parts = (entry.findtext(f"{place}_NAME") or "" for place in ("FIRST", "SECOND", "THIRD", "FOURTH"))
    strong, weak = [entry.findtext("NAME_ORIGINAL_SCRIPT") or ""], list[str]()
    for alias in entry.iterfind(f"{entry.tag}_ALIAS"):
        names = weak if alias.findtext("QUALITY") == "Low" else strong
        names.extend(_SEPARATOR.split(alias.findtext("ALIAS_NAME") or ""))
    return Party(
        (entry.findtext("REFERENCE_NUMBER") or entry.findtext("DATAID") or "").strip(),
        "entity" if entry.tag == "ENTITY" else "person",
        " ".join(" ".join(parts).split()),
        distinct(entry.findtext("UN_LIST_TYPE")),
        distinct(*strong),
        distinct(*weak),
        identifiers=identifiers_in(entry.findtext("COMMENTS1") or ""),
    )


def _eu_party(entry: Element) -> Party:
    # No name is marked as the main one: show the first that is strong and in English or in no stated language.
    aliases = sorted(
        entry.iterfind("{*}nameAlias"),
        key=lambda alias: (alias.get("strong") == "false", alias.get("nameLanguage", "") not in ("", "EN")),
    )
    names = distinct(*(alias.get("wholeName") for alias in aliases))
    weak = distinct(*(alias.get("wholeName") for alias in aliases if alias.get("strong") == "false"))
    return Party(
        entry.get("euReferenceNumber") or entry.get("logicalId", ""),
        "entity" if entry.find("{*}subjectType[@code='person']") is None else "person",
        next(iter(names), ""),
        distinct(*(regulation.get("programme") for regulation in entry.iterfind("{*}regulation"))),
        tuple(name for name in names[1:] if name not in weak),
        weak,
        identifiers=distinct(*_eu_identifiers(entry)),
    )


def _eu_identifiers(entry: Element) -> Iterator[str]:
    for paper in entry.iterfind("{*}identification"):
        kind, number = paper.get("identificationTypeCode"), paper.get("number", "")
        if kind == "swiftbic":
            yield from identifiers_in(f"BIC {number}")
        elif kind in _EU_NUMBERS:
            yield number_term(number, paper.get("countryIso2Code", ""))
    for remark in entry.iterfind(".//{*}remark"):
        yield from identifiers_in(remark.text or "")


_ENTRIES = {"INDIVIDUAL": _un_party, "ENTITY": _un_party, "sanctionEntity": _eu_party}
