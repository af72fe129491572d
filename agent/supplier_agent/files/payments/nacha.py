"""Reads a NACHA file. Positions count from 1 and include both ends, as the format's own tables do."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from decimal import Decimal

from supplier_agent.files.payments.run import Debit, Destination, Line, Run, compact, masked, within_limit

_WIDTH = 94
_FILLER = "\0"  # Stands for the further bytes of a character, where a writer counted bytes.
_START = re.compile(r"\s*(?:1\d\d[ \d]{10}[^\n]{20}|52(?:00|20|25)[^\n]{46}(?:CCD|PPD|CTX|IAT))")
_CODE = re.compile(r"[2-5][1-9]")
_NAME_AT = dict.fromkeys(("CTX", "ATX", "ENR", "TRX"), (59, 74)) | dict.fromkeys(("CIE", "MTE"), (40, 54))
_USUAL_NAME_AT, _IAT_NAME_AT = (55, 76), (47, 81)


@dataclass(frozen=True, slots=True, repr=False)
class _Record:
    place: str
    text: str

    def at(self, first: int, last: int) -> str:
        return self.text[first - 1 : last].replace(_FILLER, "").strip()

    def count(self, first: int, last: int) -> int | None:
        digits = self.text[first - 1 : last]
        return int(digits) if re.fullmatch(r" *[0-9]+", digits) else None

    def dollars(self, first: int, last: int) -> Decimal | None:
        cents = self.count(first, last)
        return None if cents is None else Decimal(cents).scaleb(-2)

    def name(self, first: int, last: int) -> tuple[str, int]:
        """Give a name, and its field's width if it fills it. A cut may fall just after a space."""
        fills = bool(self.text[last - 2 : last].strip())
        return self.at(first, last), last - first + 1 if fills else 0


@dataclass
class _Sums:
    """What a batch or a file holds so far."""

    records: int = 0
    debits: Decimal = Decimal("0.00")
    credits: Decimal = Decimal("0.00")
    debit_places: list[int] = field(default_factory=list)  # In the run's debits.


def is_nacha(text: str) -> bool:
    return bool(_START.match(text))


def read_nacha(text: str, name: str) -> Run:
    reader = _Reader()
    for count, record in enumerate(_records(text), 1):
        within_limit(count, name)
        reader.take(record)
    reader.finish()
    return reader.run


def _records(text: str) -> Iterator[_Record]:
    """Split the text at line breaks and at every 94 characters, and pad what was trimmed."""
    for number, line in enumerate(re.finditer(r".*\n?", text.rstrip("\x1a\n")), 1):
        row = line[0].rstrip("\n")
        if len(row) % _WIDTH and len(row.encode(errors="replace")) % _WIDTH == 0:
            row = "".join(each.ljust(len(each.encode(errors="replace")), _FILLER) for each in row)
        row = row.strip()
        for start in range(0, len(row), _WIDTH):
            place = f"Line {number}" + (f", record {start // _WIDTH + 1}" if len(row) > _WIDTH else "")
            yield _Record(place, row[start : start + _WIDTH].ljust(_WIDTH))


class _Reader:
    def __init__(self) -> None:
        self.run = Run("NACHA")
        self._class = ""
        self._batch, self._file = _Sums(), _Sums()
        self._entry: _Record | None = None
        self._addenda: dict[str, _Record] = {}

    def take(self, record: _Record) -> None:
        kind = record.text[0]
        if kind != "7":
            self._end_entry()
        if kind in "67":
            self._batch.records += 1
            self._file.records += 1
        if kind == "5":
            self._class, self._batch = record.at(51, 53).upper(), _Sums()
        elif kind == "6":
            self._entry = record
        elif kind == "7":
            self._add(record)
        elif kind == "8":
            self._close(self._batch, "batch", record, (5, 10), (21, 32), (33, 44))
            self._class, self._batch = "", _Sums()
        elif kind == "9" and record.text.strip("9 "):
            self._close(self._file, "file", record, (14, 21), (32, 43), (44, 55))
            self._file = _Sums()
        elif kind not in "19":
            self._unreadable(record, "It is not a NACHA record.")

    def finish(self) -> None:
        self._end_entry()
        if self._file.records:
            self.run.problems.append("The file ends without its totals, so it may be cut short. Export the run again.")

    def _unreadable(self, record: _Record, why: str) -> None:
        self.run.problems.append(f"{record.place}: {why} Export the run again.")

    def _add(self, addendum: _Record) -> None:
        kind = addendum.at(2, 3)
        if kind in ("10", "14") and kind in self._addenda:
            self._unreadable(addendum, "The entry names a second payee or bank.")
        self._addenda.setdefault(kind, addendum)

    def _close(self, sums: _Sums, what: str, control: _Record, *spans: tuple[int, int]) -> None:
        records, debits, credited = spans
        whose = f"{control.place}: The {what}'s"
        self.run.compare(f"{whose} count of entries and addenda", control.count(*records), sums.records)
        self.run.compare(f"{whose} sum of debits", control.dollars(*debits), sums.debits)
        self.run.compare(f"{whose} sum of credits", control.dollars(*credited), sums.credits)
        for at in sums.debit_places:
            if sums.credits and sums.credits in (sums.debits, self.run.debits[at].amount):
                self.run.debits[at] = replace(self.run.debits[at], offset=True)

    def _end_entry(self) -> None:
        entry, addenda = self._entry, self._addenda
        self._entry, self._addenda = None, {}
        if entry is None:
            return
        code, amount = entry.at(2, 3), entry.dollars(30, 39)
        if not self._class:
            self._unreadable(entry, "The entry is in no batch.")
        elif amount is None or not _CODE.fullmatch(code):
            self._unreadable(entry, "The entry's transaction code or amount cannot be read.")
        elif code[1] >= "5":
            for sums in (self._batch, self._file):
                sums.debits += amount
                sums.debit_places.append(len(self.run.debits))
            self.run.debits.append(Debit(entry.place, masked(self._name(entry, addenda)[0]), amount, "USD"))
        else:
            for sums in (self._batch, self._file):
                sums.credits += amount
            payee, cut_at = self._name(entry, addenda)
            to = self._destination(entry, addenda)
            self.run.lines.append(Line(entry.place, payee, amount, "USD", to, cut_at, prenote=code[1] == "3"))

    def _name(self, entry: _Record, addenda: dict[str, _Record]) -> tuple[str, int]:
        if self._class != "IAT":
            return entry.name(*_NAME_AT.get(self._class, _USUAL_NAME_AT))
        return addenda["10"].name(*_IAT_NAME_AT) if "10" in addenda else ("", 0)

    def _destination(self, entry: _Record, addenda: dict[str, _Record]) -> Destination:
        if self._class != "IAT":
            return Destination(compact(entry.at(13, 29)), entry.at(4, 12), "US")
        number, bank = compact(entry.at(40, 74)), addenda.get("14")
        if bank is None:
            return Destination(number)
        # Money that leaves the country goes through a gateway, whose routing number is the one in the entry.
        country, code = bank.at(75, 77).upper(), compact(bank.at(41, 74))
        if country == "US":
            return Destination(number, entry.at(4, 12), country)
        is_bic = bank.at(39, 40) == "02"
        return Destination(number, country=country, bic=code) if is_bic else Destination(number, code, country)
