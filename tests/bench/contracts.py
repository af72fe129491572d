"""Measure the local contract reader on real contracts: uv run python -m tests.bench contracts

The CUAD labels come from the experts of The Atticus Project, except `auto_renews`, which is model-labelled, as are the
answers for the SaaS agreements and the standard terms. Set CONTRACTS to a folder with a labels.csv to score that alone.
"""

import csv
import os
import textwrap
import time
from collections import Counter
from functools import cache
from pathlib import Path

from supplier_agent.diligence.documents.reader import read_document
from supplier_agent.diligence.documents.terms import MEANINGS
from tests.bench.report import Figure, row, skipped
from tests.files.test_documents import pdf
from tests.shared_data import SHARED

CUAD = SHARED / "contracts" / "cuad"
SAAS = SHARED / "contracts" / "saas"
STANDARD = SHARED / "contracts" / "standard"
COLUMNS = {
    "auto_renews": "auto_renews",
    "renewal_term_months": "renewal_term_months",
    "renewal_notice_days": "notice_days",
    "governing_law": "governing_law",
    "liability_capped": "liability_capped",
}
BONTERMS = {"auto_renews": True, "renewal_term_months": 12, "renewal_notice_days": 30, "liability_capped": True}
STANDARD_ANSWERS = {
    "bonterms-cloud-terms.md": BONTERMS,
    "bonterms-cloud-terms.pdf": BONTERMS,
    "commonpaper-csa.md": {"auto_renews": True, "liability_capped": True},
    "commonpaper-dpa.md": {},
    "basecamp-terms.md": {"liability_capped": True},
}
AWKWARD = {
    "no spaces": "a",
    "blank": " \n",
    "digits": "9,",
    "full stops": "A. ",
    "renewals": "this agreement shall continue automatically for one year unless notice ",
    "liability": "no liability not liable damages ",
    "law": "governed by the laws of ",
    "prices": "the annual fee data is stored in $1 ",
    "labels": "Term: 12 months\n",
}


@cache
def terms(path):
    """As `supplier-bot contract` reads the file without a key."""
    return read_document(path.name, path.read_bytes(), "", None).terms


def values(path):
    return {key: term.value for key, term in terms(path).items()}


def standard_answer(name):
    """None of these states an amount, so a cap in dollars is a mistake."""
    return {key: value for key, value in values(STANDARD / name).items() if key in (*COLUMNS, "liability_cap_usd")}


def labels(folder):
    return csv.DictReader((folder / "labels.csv").read_text(encoding="utf-8-sig").splitlines())


def outcomes():
    """The file, key and verdict of each scored field of CUAD. An absent yes/no term counts as "no"."""
    for label in labels(CUAD):
        found = values(CUAD / label["file"])
        for key, column in COLUMNS.items():
            if label.get(f"{column}_status", "ok") not in ("ok", "none"):
                continue
            if key in ("auto_renews", "liability_capped"):
                answer = "yes" if found.get(key) else "no"
            else:
                answer = str(found.get(key, ""))
            yield label["file"], key, "right" if answer == label[column] else "wrong" if answer else "not found"


def folder_outcomes(folder):
    """The same for a folder whose labels.csv has a column for each term. A blank cell is not scored."""
    for label in labels(folder):
        found = values(folder / label["file"])
        for key, cell in label.items():
            if key in MEANINGS and cell.strip():
                yield label["file"], key, verdict_on(found.get(key), cell.strip())


def verdict_on(value, label):
    """The label "none" expects no value, and "no" false or no value. Words are right if they contain the label."""
    if value is None:
        return "right" if label in ("none", "no") else "not found"
    if isinstance(value, bool):
        right = label == ("yes" if value else "no")
    elif isinstance(value, str):
        right = label.casefold() in value.casefold()
    else:
        right = label.replace(".", "", 1).isdigit() and float(label) == value
    return "right" if right else "wrong"


def figures(title, scored, most_wrong):
    counts = Counter(verdict for _, _, verdict in scored)
    for verdict, target in (("right", {"at_least": 95}), ("wrong", {"at_most": most_wrong})):
        share, detail = 100 * counts[verdict] / len(scored), f"{counts[verdict]} of {len(scored)}"
        yield Figure(f"{title} fields {verdict}", share, "%", detail=detail, **target)
    for name, key, verdict in scored:
        if verdict != "right":
            yield row(f"  {name}", detail=f"{key}: {verdict}")


def cpu_seconds():
    """Counts child processes too, since one parses a PDF."""
    spent = os.times()
    return time.process_time() + spent.children_user + spent.children_system


def seconds_to_read(name, data):
    started = cpu_seconds()
    reading = read_document(name, data, "Alder Tools", None)
    assert reading.kind == "contract", reading.fault
    return cpu_seconds() - started


def seconds_for(unit, size):
    return seconds_to_read("awkward.txt", f"Order Form\n{unit * (size // len(unit))}".encode())


def long_contracts():
    """300 pages of 3,000 characters from CUAD, as text and as a PDF."""
    text = ("\n".join(path.read_text(encoding="utf-8") for path in sorted(CUAD.glob("*.txt"))) * 4)[:900_000]
    pages = []
    for start in range(0, len(text), 3000):
        rows = [part for line in text[start : start + 3000].splitlines() for part in textwrap.wrap(line, 110)]
        shown = " ".join(f"<{each.encode('ascii', 'replace').hex()}> Tj T*" for each in rows)
        pages.append(f"BT /F 8 Tf 9 TL 40 760 Td {shown} ET")
    return {"long.txt": text.encode(), "long.pdf": pdf(*pages)}


def measure(quick):
    if named := os.environ.get("CONTRACTS"):
        yield from figures(Path(named).name, list(folder_outcomes(Path(named))), most_wrong=1)
        return
    if not CUAD.is_dir():
        yield skipped("Contracts", "the contracts are absent")
        return
    yield from figures("CUAD", list(outcomes()), most_wrong=2)
    yield from figures("SaaS", list(folder_outcomes(SAAS)), most_wrong=0)
    pdfs = sorted(CUAD.glob("*.pdf"))
    same = sum(values(path) == values(path.with_suffix(".txt")) for path in pdfs)
    yield Figure("PDFs that read the same as their text", same, "", at_least=len(pdfs))
    right = sum(standard_answer(name) == answer for name, answer in STANDARD_ANSWERS.items())
    yield Figure("Standard terms read as expected", right, "", at_least=len(STANDARD_ANSWERS))
    for name, data in long_contracts().items():
        seconds = min(seconds_to_read(name, data) for _ in range(1 if quick else 3))
        yield row(f"300 pages as {Path(name).suffix}", f"{seconds:.1f} s", detail="CPU for the whole read")
    for size in (350_000,) if quick else (350_000, 1_400_000):
        seconds, name = max((seconds_for(unit, size), name) for name, unit in AWKWARD.items())
        yield row(f"{size / 1e6:g} MB of awkward text", f"{seconds:.1f} s", detail=f"slowest of {len(AWKWARD)}: {name}")
