"""Measure the local contract reader on real contracts: uv run python -m tests.bench contracts

The CUAD labels come from the experts of The Atticus Project, except `auto_renews`, which is model-labelled, as are the
answers for the standard terms.
"""

import csv
import time
from collections import Counter
from functools import cache

from supplier_agent.diligence.contracts.reader import contract_terms
from supplier_agent.diligence.documents.reader import read_document
from tests.bench.report import Figure, row, skipped
from tests.shared_data import SHARED

CUAD = SHARED / "contracts" / "cuad"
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


def outcomes():
    """The file, key and verdict of each scored field. An absent yes/no term counts as "no"."""
    for label in csv.DictReader((CUAD / "labels.csv").read_text(encoding="utf-8").splitlines()):
        found = values(CUAD / label["file"])
        for key, column in COLUMNS.items():
            if label.get(f"{column}_status", "ok") not in ("ok", "none"):
                continue
            if key in ("auto_renews", "liability_capped"):
                answer = "yes" if found.get(key) else "no"
            else:
                answer = str(found.get(key, ""))
            yield label["file"], key, "right" if answer == label[column] else "wrong" if answer else "not found"


def seconds_for(unit, size):
    text = unit * (size // len(unit))
    started = time.perf_counter()
    contract_terms([text])
    return time.perf_counter() - started


def measure(quick):
    if not CUAD.is_dir():
        yield skipped("Contracts", "the contracts are absent")
        return
    scored = list(outcomes())
    counts = Counter(verdict for _, _, verdict in scored)
    for verdict, target in (("right", {"at_least": 92}), ("wrong", {"at_most": 2})):
        share, detail = 100 * counts[verdict] / len(scored), f"{counts[verdict]} of {len(scored)}"
        yield Figure(f"CUAD fields {verdict}", share, "%", detail=detail, **target)
    for name, key, verdict in scored:
        if verdict != "right":
            yield row(f"  {name}", detail=f"{key}: {verdict}")
    pdfs = sorted(CUAD.glob("*.pdf"))
    same = sum(values(path) == values(path.with_suffix(".txt")) for path in pdfs)
    yield Figure("PDFs that read the same as their text", same, "", at_least=len(pdfs))
    right = sum(standard_answer(name) == answer for name, answer in STANDARD_ANSWERS.items())
    yield Figure("Standard terms read as expected", right, "", at_least=len(STANDARD_ANSWERS))
    for size in (500_000,) if quick else (500_000, 5_000_000):
        seconds, name = max((seconds_for(unit, size), name) for name, unit in AWKWARD.items())
        yield row(f"{size / 1e6:g} MB of awkward text", f"{seconds:.1f} s", detail=f"slowest of {len(AWKWARD)}: {name}")
