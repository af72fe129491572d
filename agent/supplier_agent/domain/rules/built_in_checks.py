"""Checks and warnings that hold under any pack, and the risk rating."""

from collections.abc import Collection, Iterator, Sequence
from typing import get_args

from supplier_agent.domain.form.fields import IN_DOLLARS
from supplier_agent.domain.rules.assessment import Check, Claim, Context, Fact, Flag, Risk, Step
from supplier_agent.domain.rules.audit_reports import opinion_flags
from supplier_agent.domain.rules.facts import SCREENING
from supplier_agent.domain.rules.findings import Level
from supplier_agent.domain.rules.required_documents import ATTACHMENTS
from supplier_agent.text.company_names import ledger_key
from supplier_agent.text.injection import looks_like_injection
from supplier_agent.text.values import shorten

CONFIRMATION_MONTHS = 12
MATCHES_SHOWN = 5
Result = tuple[Check, Step | None]
_LEVELS: tuple[Level, ...] = get_args(Level)
_RISKY_FLAGS = {
    "opinion": "the SOC 2 opinion",
    "injection": "text aimed at an AI",
    "changed": "changed details",
    "flipped": "a changed answer",
    "conflict": "form and contract disagree",
}


def clearing_group(groups: Collection[str]) -> str:
    """Names who may clear a possible sanctions match, among the groups that are set."""
    return "compliance" if "compliance" in groups else "directors"


def spared(check: Check, step: Step, context: Context) -> Result:
    """Let an earlier confirmation of the same claim take the step's place."""
    for earlier in context.confirmations:
        if earlier.claim == check.claim and earlier.until >= context.today:
            return check.model_copy(update={"fired": False, "step": "", "confirmation": earlier}), None
    return check, step


def _block(name: str, message: str, fix: str) -> Result:
    return Check(policy_id="", name=name, effect="block", fired=True, facts=(), message=message, fix=fix), None


def built_in_checks(supplier: str, context: Context) -> Iterator[Result]:
    yield from ((kept.check, kept.step) for kept in context.kept)
    if context.suspended:
        yield _block(
            "Suspension", f"An admin suspended this supplier: {context.suspended}", "Ask an admin to reinstate it."
        )
    if context.replaced_by:
        message = f"{context.replaces} has already been replaced, by {context.replaced_by}."
        yield _block("Replaced already", message, "Withdraw this request, and ask for a change to the newer approval.")
    if context.unpriced:
        message = (
            f"There is no rate from {', '.join(context.unpriced)} to {context.currency}, so the total is not known."
        )
        fix = "Ask an admin to add the rate, then amend the request."
        yield _block("Rate", message, fix)
    if matches := context.screening.matches:
        step = Step(kind="confirm", stage=0, groups=(clearing_group(context.groups),))
        scope = {"supplier_name": ledger_key(supplier), "matches": ", ".join(sorted(match.key for match in matches))}
        more = f"; and {len(matches) - MATCHES_SHOWN} more" if len(matches) > MATCHES_SHOWN else ""
        check = Check(
            policy_id="",
            name="Possible sanctions match",
            effect="confirm",
            fired=True,
            facts=(),
            message=f"The name is like {'; '.join(map(str, matches[:MATCHES_SHOWN]))}{more}.",
            fix="Confirm only if the supplier is a namesake and not this party; otherwise reject.",
            step=step.key,
            claim=Claim(policy_id="", fact=SCREENING, groups=step.groups, scope=dict(scope)),
            valid_months=CONFIRMATION_MONTHS,
            needs_reason=True,
            internal=True,
            risk="red",
        )
        yield spared(check, step, context)


def flags_for(facts: Sequence[Fact], context: Context) -> tuple[Flag, ...]:
    return (*dict.fromkeys([*_injections(facts), *_conflicts(facts), *_gaps(facts, context)]), *context.flags)


def _injections(facts: Sequence[Fact]) -> Iterator[Flag]:
    for fact in facts:
        if looks_like_injection(f"{fact.value}\n{fact.quote}"):
            yield Flag(kind="injection", text=f"“{fact.label}” reads like instructions to an AI. The rules ignore it.")


def _conflicts(facts: Sequence[Fact]) -> Iterator[Flag]:
    for name in dict.fromkeys(fact.name for fact in facts if fact.place and not _is_repeat(fact, facts)):
        said = {fact.value: fact for fact in reversed(facts) if fact.name == name}
        if len(said) > 1:
            both = " and ".join(f"{_speaker(f)} {shorten(f.shown, 60)}" for f in reversed(said.values()))
            label = next(iter(said.values())).label
            yield Flag(kind="conflict", text=f"{label}: {both}. The one that asks for more review counts.")


def _is_repeat(fact: Fact, facts: Sequence[Fact]) -> bool:
    """Says whether the fact only gives in dollars what another gives in the company's currency."""
    return any(IN_DOLLARS.get(other.name) == fact.name for other in facts)


def _speaker(fact: Fact) -> str:
    if fact.source == "corrected":
        return "the correction says"
    return "it works out to" if fact.source == "derived" else f"{fact.place or 'the form'} says"


def _gaps(facts: Sequence[Fact], context: Context) -> Iterator[Flag]:
    if stale := [state.source for state in context.screening.lists if state.stale]:
        yield Flag(kind="unchecked", text=f"Not screened clear: these lists are out of date: {', '.join(stale)}.")
    if any(fact.source == "scan" for fact in facts):
        yield Flag(kind="unchecked", text="Some terms were read from a scan, so their quotes are unchecked.")
    for paper in context.papers:
        if paper.fault:
            yield Flag(kind="unchecked", text=f"Not read: {paper.fault}")
        elif paper.kind != "contract" and not all(term.checked for term in paper.terms.values()):
            yield Flag(kind="unchecked", text=f"{paper.name} is a scan, so what was read from it is unchecked.")
    yield from opinion_flags(context.papers)
    if research := context.research:
        if not research.checked:
            yield Flag(kind="unchecked", text=f"The public web: not checked. {research.note}".strip())
        yield from (Flag(kind="web", text=f"On the web: {flag.text} {flag.url}") for flag in research.red_flags)


def rate(checks: Sequence[Check], flags: Sequence[Flag], context: Context) -> Risk:
    """Rate the risk by the highest of all reasons, so what a model found can raise it and never lower it."""
    floors: dict[str, Level] = {"block": "red", "exception": "yellow"}
    fired = [check for check in checks if check.fired]
    reasons = [(level, c.name) for c in fired for level in (c.risk, floors.get(c.effect, "green"))]
    reasons += [("yellow", _RISKY_FLAGS[flag.kind]) for flag in flags if flag.kind in _RISKY_FLAGS]
    gaps = {
        "cleared as a namesake": context.screening.matches and not any(c.risk == "red" for c in fired),
        "sanctions lists out of date": any(state.stale for state in context.screening.lists),
        "a file was not read": any(paper.fault for paper in context.papers),
        "a required document is lacking": any(c.asks == ATTACHMENTS for c in fired),
    }
    reasons += [("yellow", why) for why, holds in gaps.items() if holds]
    reasons += [(flag.level, "reports on the web") for flag in (context.research.red_flags if context.research else ())]
    reasons = sorted((reason for reason in reasons if reason[0] != "green"), key=lambda r: -_LEVELS.index(r[0]))
    return Risk(level=reasons[0][0] if reasons else "green", reasons=tuple(dict.fromkeys(why for _, why in reasons)))
