"""The executive summary. Code states each figure in a clause of its own; Gemini or the template joins the clauses."""

import re
from dataclasses import dataclass
from datetime import timedelta
from statistics import median

from pydantic import BaseModel

from supplier_agent.audit.report.contents import EXCEPTIONS, REFUSALS, REQUESTS, Report
from supplier_agent.model.gemini import Gemini, ModelError
from supplier_agent.text.figures import listed
from supplier_agent.text.money import show_amount, show_amounts
from supplier_agent.text.numbers import figures

MAX_CHARS = 1200
SYSTEM = """You write the executive summary of an audit report on supplier approvals: one short, plain paragraph.
The input gives whole clauses by name. To use a clause write its name in braces, such as {approved}; code inserts it.
Use every name in must_use, and put what most needs attention first.
Your own words only join the clauses. They state no fact, no verdict, no number, no date and no quantity,
not even with words such as all, no, none, most or half."""
_SLOT = re.compile(r"\{(\w+)\}")
_QUANTITY = re.compile(
    r"(?i)\b(?:all|every\w*|each|no|not|none|nothing|nobody|never|most|majority|half|third|quarter|twice|doubled?"
    r"|dozens?|hundreds|thousands|millions|several|many|few|single|both)\b|n['’]t\b"
)
_PLAIN = re.compile(r"(?:[A-Za-z ,;'’()–—-]|[.:](?![A-Za-z]))*")


class Wording(BaseModel):
    summary: str


@dataclass(frozen=True)
class Figure:
    label: str
    value: int | str
    clause: str


@dataclass(frozen=True)
class Summary:
    text: str
    worded_by: str
    figures: dict[str, Figure]


def duration(time: timedelta) -> str:
    minutes, seconds = divmod(round(max(0, time.total_seconds())), 60)
    if minutes >= 24 * 60:
        return f"{minutes // (24 * 60)} d {minutes // 60 % 24} h"
    if minutes >= 60:
        return f"{minutes // 60} h {minutes % 60} min"
    return f"{minutes} min" if minutes else f"{seconds} s"


def _counted(label: str, number: int, noun: str, what: str) -> Figure:
    return Figure(
        label, number, f"{number:,} {noun}s were {what}" if number > 1 else f"{number or 'no'} {noun} was {what}"
    )


def figures_of(report: Report) -> dict[str, Figure]:
    tally, rows = report.tally, report.rows.counts
    spend = show_amounts(report.approved) or show_amount("0", report.currency)
    found = {
        "halted": _counted("Halted requests", tally["halted"], "request", "halted by a failed check"),
        "other_faults": _counted("Other ledger faults", tally["other_faults"], "other fault", "found in the ledger"),
        "requests": _counted("Requests", rows[REQUESTS], "request", "handled in the period"),
        "approved": _counted("Approved", tally["approved"], "request", "approved"),
        "rejected": _counted("Rejected", tally["rejected"], "request", "rejected"),
        "withdrawn": _counted("Withdrawn", tally["withdrawn"], "request", "withdrawn"),
        "open": _counted("Still open", tally["open"], "request", "still open at the end"),
        "spend": Figure("Approved a year", spend, f"approvals that are not confidential come to {spend} a year"),
        "exceptions": _counted("Exceptions", rows[EXCEPTIONS], "exception", "accepted"),
        "refused": _counted("Refused attempts", rows[REFUSALS], "attempt", "refused"),
        "outside_slack": _counted("Decisions outside Slack", tally["outside_slack"], "decision", "made outside Slack"),
        "delegated": _counted("Delegated decisions", tally["delegated"], "decision", "made by a delegate"),
        "automatic": _counted("Automatic approvals", tally["automatic"], "request", "cleared by the rules alone"),
        "rule_changes": _counted("Rule changes", tally["rule_changes"], "change", "made to the rules"),
        "group_changes": _counted("Group changes", tally["group_changes"], "change", "seen in the groups"),
        "rotations": _counted("Key rotations", tally["rotations"], "signing key", "replaced"),
    }
    if report.waits:
        middle = duration(timedelta(seconds=median(report.waits)))
        longest = duration(timedelta(seconds=max(report.waits)))
        found["median"] = Figure("Median time to decide", middle, f"people took a median of {middle} to decide")
        found["longest"] = Figure("Longest time to decide", longest, f"the slowest decision took {longest}")
    return found


def summarise(report: Report, gemini: Gemini | None, why_no_model: str) -> Summary:
    """Write the summary. The model gets the clauses and nothing else, so it sees no name and nobody's words."""
    found, why = figures_of(report), why_no_model
    if gemini:
        needed = [name for name, figure in found.items() if isinstance(figure.value, int) and figure.value]
        prompt = {"clauses": {name: figure.clause for name, figure in found.items()}, "must_use": needed}
        try:
            reply = gemini.generate(Wording, SYSTEM, prompt, purpose="audit")
        except ModelError as error:
            why = f"Gemini gave no summary: {str(error).rstrip('.')}"
        else:
            words = " ".join(reply.value.summary.split())
            if not (fault := _fault(words, set(needed), set(found))):
                return Summary(_filled(words, found), f"Gemini ({reply.model})", found)
            why = f"Gemini's summary was discarded: it {fault}"
    return Summary(_filled(_template(found), found), f"the template, because {why}", found)


def _fault(words: str, needed: set[str], known: set[str]) -> str | None:
    used, own = set(_SLOT.findall(words)), _SLOT.sub(" ", words)
    if len(words) > MAX_CHARS:
        return "was too long"
    if not used <= known or figures(own) or _QUANTITY.search(own):
        return "stated a figure of its own"
    if not used or not needed <= used:
        return "left out a figure"
    return None if _PLAIN.fullmatch(own) else "held more than plain words"


def _template(found: dict[str, Figure]) -> str:
    sentences = [
        ("halted", "other_faults"),
        ("requests",),
        ("approved", "rejected", "withdrawn", "open"),
        ("spend",) if found["approved"].value else (),
        ("median", "longest"),
        ("exceptions", "refused"),
        ("outside_slack", "delegated", "automatic"),
        ("rule_changes", "group_changes", "rotations"),
    ]
    said = ([f"{{{n}}}" for n in names if n in found and (found[n].value or n == "requests")] for names in sentences)
    return " ".join(f"{listed(slots)}." for slots in said if slots)


def _filled(words: str, found: dict[str, Figure]) -> str:
    text = _SLOT.sub(lambda slot: found[slot[1]].clause, words)
    return re.sub(r"(?:^|(?<=\. ))[a-z]", lambda letter: letter[0].upper(), text)
