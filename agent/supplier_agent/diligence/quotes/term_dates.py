"""The first and last day of an order's term. A quote's own dates are neither."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import pairwise

from supplier_agent.diligence.contracts.candidates import LABELLED, Candidate
from supplier_agent.diligence.contracts.clauses import Contract, pattern
from supplier_agent.diligence.quotes.lines import Line
from supplier_agent.text.dates import DAY, MONTH_NAME, YEARS, readings
from supplier_agent.text.values import the_only

_DAY = r"\d\d?(?:st|nd|rd|th)?"
_DATE = pattern(rf"""
    (?<![\w/.]) (?: \d{{4}}-\d\d-\d\d | \d\d?[/.-]\d\d?[/.-]\d{{4}} | \d\d?/\d\d?/\d\d
                  | {_DAY}\.?[\s-](?:(?:day\s)?of\s)?{MONTH_NAME},?[\s-]\d{{4}}
                  | {MONTH_NAME}\s{_DAY},?\s\d{{4}} ) (?!\d)
""")  # "1 march 2027"
_HAS_A_YEAR = re.compile(r"(?:19|20)\d\d|/\d\d?/\d\d")  # "2027"
_THEN = r"(?:\s(?:on|from|as\sof|is|will\sbe|shall\sbe))?[\s:|]*(?:the\s)?$"
# "starts on "
_STARTS = pattern(
    rf"\b(?:start(?:s|ing)?|begin(?:s|ning)?|commenc\w+|runs?\sfrom|(?:months|years?)\sfrom)(?:\sdate)?{_THEN}"
)
_EFFECTIVE = pattern(rf"\beffective(?:\sdate)?{_THEN}")  # "effective date: "
_ENDS = pattern(rf"""
    \b(?: end(?:s|ing)?(?:\sdate)? | (?<!estimated\s)completion\sdate | (?:be\scompleted?|finish(?:es)?)(?:\sby)?
        | (?:contract|subscription|term|licen[cs]e|service|agreement)\s(?:shall\s|will\s)?expir\w+(?:\sdate)?
        | (?:continues?|runs?|force|effect)\s(?:until|through) ) {_THEN}
""")  # "end date: "
_UNTIL = pattern(r"""
    \s?(?:-|—|to|until|through|thru|till)\s?(?:and\sincluding\s)?
    | [^.;]{0,40}\b(?:end(?:s|ing)?|expir\w+|until|through|terminat\w+)(?:\son)?\s
""")  # " to "
_ANOTHER_DATE = pattern(r"""
    \b(?:valid\w*|offer|trial|renewal|warranty|invoice|insurance|promotion\w*|previous|prior|notice|audit|fiscal
        |billing\s(?:start|period)|(?:quote|quotation|proposal|pricing)\s(?:expir\w+|ends?))\b [^:.;\d]*[\s:|]*$
""")  # "offer valid from "
_DEFINES_ANOTHER = pattern(r"""\W*["“](?![^"”]*(?:term|date))[^"”]{1,40}["”]\smeans""")  # '"year" means'
# "term"
_A_TERM = pattern(
    r"""term|period|duration|subscription|licen[cs]e|\byear\s\d|dates|engagement|project|services|[$£€]|usd|eur|gbp
        |\b(?:order|agreement|contract)\s(?:covers|runs|is\sfor)"""
)


def date_candidates(contract: Contract, lines: Sequence[Line], *, has_a_term: bool) -> Iterator[Candidate]:
    """Takes the earliest start and the latest end, since an order's lines may each have their own."""
    dated = [(line, list(_DATE.finditer(line.text))) for line in lines if _HAS_A_YEAR.search(line.text)]
    found: dict[str, list[tuple[str, Line]]] = {name: [] for name in ("start", "end", "from", "to", "effective")}
    above = {id(line): before for before, line in pairwise(lines)}
    has_columns = any(
        "start" in line.text[:200] and re.search(r"\bstart\b[^:\d]{0,25}\bend\b", line.text) for line in lines
    )
    for line, days in dated:
        before = above.get(id(line))
        for name, written in _named(line, days, before.text[-60:] if before else "", has_columns=has_columns):
            found[name].append((written, line))
    starts, ends = found["start"] or found["from"], found["end"] or found["to"]
    if not starts and (ends or has_a_term):
        starts = found["effective"]
    all_days = [day[0] for _, days in dated for day in days]
    order = _day_first(all_days, [(a, b) for (a, _), (b, _) in zip(starts, ends, strict=False)], contract.text)
    first = min(_read(starts, order), key=lambda each: each[0], default=None)
    last = max(_read(ends, order), key=lambda each: each[0], default=None)
    if first and last and last[0] <= first[0]:
        return
    for name, each in (("starts_on", first), ("ends_on", last)):
        if each:
            yield Candidate(name, each[1].term(contract, each[0].isoformat()), LABELLED)


def year_begun(text: str) -> int | None:
    """Gives the year in which a row's dates start, if they span twelve months."""
    days = [readings(written).days for written in _DATE.findall(text)[:3]]
    if len(days) != 2:
        return None
    orders = days[0].keys() & days[1].keys()
    return next((days[0][order].year for order in orders if 363 <= (days[1][order] - days[0][order]).days <= 366), None)


def _named(line: Line, days: list[re.Match[str]], above: str, *, has_columns: bool) -> Iterator[tuple[str, str]]:
    text = line.text
    if _DEFINES_ANOTHER.match(text):
        return
    for number, day in enumerate(days):
        lead = text[max(0, day.start() - 70) : day.start()] or f"{above} "
        if _ANOTHER_DATE.search(lead):
            continue
        cues = (("start", _STARTS), ("end", _ENDS), ("effective", _EFFECTIVE))
        name = next((name for name, cue in cues if cue.search(lead)), "")
        if name:
            yield name, day[0]
        for following in days[number + 1 : number + 2]:
            gap = text[day.end() : following.start()]
            is_a_range = _UNTIL.fullmatch(gap) and (name or _A_TERM.search(f"{above} {text}"))
            if (is_a_range and not _ANOTHER_DATE.search(gap)) or (has_columns and not gap.strip(" |")):
                yield from (("from", day[0]), ("to", following[0]))


def _day_first(written: Sequence[str], terms: Sequence[tuple[str, str]], text: str) -> bool | None:
    """Tells the order of day and month: by a date with one reading, a term of whole months, or the currency."""
    figures = [each for each in written[:200] if re.match(r"\d\d?[/.-]\d", each)]
    possible = [readings(each, only_figures=True).days for each in figures]
    orders = {order for days in possible if len(days) == 1 for order in days}
    if orders or not figures:
        return the_only(orders)
    for start, end in terms[:1]:
        first, last = readings(start).days, readings(end).days
        whole = [order for order in first.keys() & last.keys() if (last[order] + DAY).day == first[order].day]
        if len(whole) == 1:
            return whole[0]
    is_european = re.search(r"[£€]|\b(?:GBP|EUR|CHF)\b", text) and not re.search(r"\$|USD", text)
    return True if is_european or all("." in each for each in figures) else None


def _read(found: Sequence[tuple[str, Line]], day_first: bool | None) -> list[tuple[date, Line]]:
    """Reads the dates, or none of them if one is ambiguous."""
    read = []
    for written, line in found[:50]:
        days = readings(written.replace("day of", "")).days
        if len(set(days.values())) > 1 and day_first is not None:
            days = {day_first: days[day_first]}
        if len(set(days.values())) != 1 or min(days.values()).year not in YEARS:
            return []
        read.append((min(days.values()), line))
    return read
