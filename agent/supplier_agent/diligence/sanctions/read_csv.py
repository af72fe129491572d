"""The lists in CSV: OFAC's, the US Consolidated Screening List and the UK Sanctions List."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass

from supplier_agent.diligence.sanctions import parties as p
from supplier_agent.diligence.sanctions.identifiers import identifiers_in, numbers_in
from supplier_agent.text.dates import readings

Row = dict[str, str]
CSL_COLUMNS = {"source", "name", "alt_names", "programs"}
UK_COLUMNS = {"unique id", "name 6", "name type"}
_KINDS: dict[str, p.Kind] = {"individual": "person", "vessel": "craft", "aircraft": "craft", "ship": "craft"}
_SUCCESSORS = re.compile(
    r"[;,]?(?<!\s)\s+(and|including) (any|all|its) (successor|sub-?unit|subsidiar).*", re.IGNORECASE
)
END_MARK = "\x1a"
_NON_SDN_PROGRAM = re.compile(r"NS-|CMIC|FSE-|CAPTA|561|SSIDES|UKRAINE-EO13662")
_ALIAS = re.compile(r"\b[afn]\.k\.a\. '(.{1,500}?)'(?=;|\.?$)")
_NEARLY_FULL = 950  # OFAC cuts remarks at 1,000 characters.


@dataclass(frozen=True)
class _UkName:
    name: str
    non_latin: str
    primary: bool
    weak: bool
    regime: str
    kind: p.Kind
    identifiers: tuple[str, ...]


def read_ofac(rows: list[list[str]], ended: bool) -> p.ListFile | p.SideFile:
    """Reads one of OFAC's files. They have no header, so their shape tells them apart."""
    width = len(rows[0])
    rows = [["" if cell.strip() == "-0-" else cell for cell in row] for row in rows]
    if not all(row[0].strip().isdigit() for row in rows):
        raise p.Unreadable("has a row without an id")
    if width == 12:
        parties = [_ofac_party(row) for row in rows]
        non_sdn = sum(any(map(_NON_SDN_PROGRAM.match, party.programs)) for party in parties)
        return p.ListFile(p.OFAC_NON_SDN if non_sdn > len(parties) / 3 else p.OFAC_SDN, parties, may_be_cut=not ended)
    if width == 6 and rows[0][1].isdigit():
        return p.SideFile("addresses")
    if width == 5 and rows[0][2].lower() in ("aka", "fka", "nka"):
        side, column = p.SideFile("aliases", may_be_cut=not ended), 3
    elif width == 2:
        side, column = p.SideFile("comments"), 1
    else:
        raise p.Unreadable("is not an OFAC, UN, US CSL, EU or UK sanctions list")
    for row in rows:
        side.texts.setdefault(row[0].strip(), []).append(row[column])
    return side


def aliases_in(remarks: str) -> tuple[str, ...]:
    return p.distinct(*_ALIAS.findall(remarks))


def whole_remarks(remarks: str) -> str:
    """Drops the last remark if it was cut, since it may hold only the start of a number."""
    return remarks.rpartition(";")[0] if len(remarks) >= _NEARLY_FULL and not remarks.endswith(".") else remarks


def _ofac_party(row: list[str]) -> p.Party:
    list_id, name, kind, programs, *_, remarks = row
    return p.Party(
        list_id.strip(),
        _KINDS.get(kind.strip().lower(), "entity"),
        " ".join(name.split()),
        p.distinct(*re.split(r"[\[\]]", programs)),
        weak_aliases=aliases_in(remarks),
        remarks=remarks if len(remarks) >= _NEARLY_FULL else "",
        identifiers=identifiers_in(whole_remarks(remarks)),
    )


def read_csl(rows: Iterable[Row]) -> p.ListFile:
    """Reads the US list. Rows past their end date are kept: an order is often renewed before the file shows it."""
    parties = []
    for row in rows:
        name = " ".join(_SUCCESSORS.sub("", row["name"]).split())
        # The older layout gives most rows no id.
        made_up = hashlib.sha256(f"{row['source']} {name}".encode()).hexdigest()[:12]
        parties.append(
            p.Party(
                row.get("entity_number") or row.get("_id") or made_up,
                _KINDS.get(row.get("type", "").lower(), "entity"),
                name,
                p.distinct(row["source"].split(" - ")[0], *re.split(r"[;\[\]]", row["programs"])),
                p.distinct(*_SUCCESSORS.sub("", row["alt_names"]).split(";")),
                identifiers=identifiers_in(f"{row.get('ids', '')}; {row.get('remarks', '')}"),
            )
        )
    return p.ListFile(p.US_CSL, parties)


def read_uk(rows: Iterable[Row], first_line: str) -> p.ListFile:
    entries: dict[str, list[_UkName]] = {}
    for row in rows:
        name = _UkName(
            name=" ".join(filter(None, (row.get(f"name {number}") for number in range(1, 7)))),
            non_latin=row.get("name non-latin script", ""),
            primary=row["name type"].lower() == "primary name",
            weak=row.get("alias strength", "").lower().startswith("low"),
            regime=row.get("regime name", ""),
            kind=_KINDS.get(row.get("designation type", "").lower(), "entity"),
            identifiers=numbers_in(row.get("business registration number (s)", ""))
            + identifiers_in(row.get("other information", "")),
        )
        entries.setdefault(row["unique id"], []).append(name)
    return p.ListFile(p.UK, [_uk_party(list_id, each) for list_id, each in entries.items()], _report_date(first_line))


def _uk_party(list_id: str, rows: list[_UkName]) -> p.Party:
    rows.sort(key=lambda row: not row.primary)
    strong = [row for row in rows if not row.weak]
    names = p.distinct(*(row.name for row in strong), *(row.non_latin for row in strong))
    weak_names = p.distinct(*(row.name for row in rows if row.weak))
    regimes = p.distinct(*(row.regime for row in rows))
    identifiers = p.distinct(*(term for row in rows for term in row.identifiers))
    name = next(iter(names + weak_names), "")
    return p.Party(list_id, rows[0].kind, name, regimes, names[1:], weak_names, identifiers=identifiers)


def _report_date(line: str) -> str:
    days, whole = readings(line.partition(":")[2].strip())
    day = days.get(True) or days.get(False)
    return day.isoformat() if day and whole else ""
