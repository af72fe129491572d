"""Approvers' corrections of misread terms. The rules run on the corrected value, and keep what the old one raised."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from supplier_agent.domain.approval.case import Case, Signature
from supplier_agent.domain.approval.desk.recoding import keeping_steps
from supplier_agent.domain.approval.events import Corrected
from supplier_agent.domain.approval.people import Actor
from supplier_agent.domain.rules.assessment import Assessment, Check, Context, Fact, Flag, Kept, Step
from supplier_agent.domain.rules.findings import Reading
from supplier_agent.domain.rules.gate import Gate
from supplier_agent.domain.rules.rulebook import Rulebook
from supplier_agent.domain.rules.typed_terms import speaks_of, with_term

MAX_CORRECTIONS = 30  # For one request, with agreements. The rules run once more for each.
LIFTS_BLOCKS = "directors"
Inform = Callable[[Case, Rulebook, Context], tuple[tuple[Fact, ...], Context]]
_STEP_STAYS = "It held before the correction, and stays until its own approvers sign or agree."
_BLOCK_STAYS = "It held before the correction. A director other than the corrector can agree, with “Correct a term”."
_LAPSED = Flag(kind="unchecked", text="An approver corrected a term of a file that has since been replaced or removed.")


@dataclass
class Correction:
    first: Signature[Corrected]
    agreed: list[Signature[Corrected]] = field(default_factory=list)  # Others who then gave the same value.

    @property
    def event(self) -> Corrected:
        return self.first.decision

    @property
    def change(self) -> str:
        return f"{self.event.label}: {self.event.was} → {self.event.now}"

    @property
    def quote(self) -> str:
        """Stands where the document's words would."""
        return f"Corrected by an approver: {self.event.comment}"

    def has_word_of(self, *people: Actor) -> bool:
        named = [name for each in (self.first, *self.agreed) for name in (each.by, each.decision.on_behalf_of)]
        return any(person.is_(name) for person in people for name in named)

    def is_agreed_for(self, step: Step | None) -> bool:
        """Says whether enough of a step's own approvers have agreed. With no step, it speaks of a block."""
        groups, count = (step.groups, step.count) if step else ((LIFTS_BLOCKS,), 1)
        return sum(each.decision.group in groups for each in self.agreed) >= count


def contracts_in(case: Case) -> list[Reading]:
    return [reading for reading in case.readings if reading.kind == "contract" and not reading.fault]


def files_for(case: Case, term: str) -> tuple[str, ...]:
    """Gives the hashes of the contracts that speak of a term, or of all if none does."""
    contracts = contracts_in(case)
    speaking = [reading for reading in contracts if speaks_of(reading, term)]
    return tuple(reading.hash for reading in speaking or contracts)


def corrections(case: Case) -> list[Correction]:
    """Lists those whose file is still attached, oldest first."""
    attached = {file.hash for file in case.attachments}
    found: list[Correction] = []
    for entry in case.entries:
        event = entry.event
        if isinstance(event, Corrected) and attached.intersection(event.files):
            signature = Signature(entry.actor, event, entry)
            if same := repeated(found, event):
                same.agreed.append(signature)
            else:
                found.append(Correction(signature))
    return found


def latest(made: Sequence[Correction]) -> dict[str, Correction]:
    return {correction.event.term: correction for correction in made}


def repeated(made: Sequence[Correction], event: Corrected) -> Correction | None:
    """Finds the correction with which the event only agrees."""
    last = latest(made).get(event.term)
    return last if last and last.event.value == event.value and set(event.files) <= set(last.event.files) else None


def awaiting_agreement(case: Case) -> list[Correction]:
    """Lists the corrections that would remove a step or block, if its own approvers agreed."""
    terms = {kept.term for kept in case.context.kept} if case.assessed else set()
    return [correction for term, correction in latest(corrections(case)).items() if term in terms]


def keeps_a_block(case: Case) -> bool:
    return bool(case.assessed) and any(kept.step is None for kept in case.context.kept)


def corrected(readings: Sequence[Reading], made: Sequence[Correction]) -> tuple[Reading, ...]:
    found = []
    for reading in readings:
        changed = reading
        for correction in (each for each in made if reading.hash in each.event.files):
            changed = with_term(changed, correction.event.term, correction.event.value, correction.quote)
        found.append(changed)
    return tuple(found)


def gather(case: Case, gate: Gate, outside: Context, inform: Inform) -> tuple[tuple[Fact, ...], Context]:
    """Gives the facts and context to assess. The context holds what the corrections may not yet remove."""
    return keeping_steps(case, gate, lambda coded: _gather(coded, gate, outside, inform))


def _gather(case: Case, gate: Gate, outside: Context, inform: Inform) -> tuple[tuple[Fact, ...], Context]:
    outside = outside.model_copy(update={"kept": ()})
    if not case.all_of(Corrected):
        return inform(case, gate.book, outside)
    made = corrections(case)
    stages = [_informed(case, made[:count], gate.book, outside, inform) for count in range(len(made) + 1)]
    facts, context = stages[-1]
    # Any flag bars clearing by the rules alone.
    flags = [Flag(kind="corrected", text=f"{c.change}, corrected by {c.first.by}.") for c in latest(made).values()]
    context = context.model_copy(update={"flags": (*context.flags, *(flags or [_LAPSED]))})
    results = [gate.assess(*stage) for stage in stages[:-1]] + [gate.assess(facts, context)]
    standing = latest(made)  # Only a term's last value can be agreed to, whichever of its values removed something.
    changes = [(standing[each.event.term], results[place], results[place + 1]) for place, each in enumerate(made)]
    for find_lost in (_lost_checks, _lost_default):  # In turn, since a kept step may displace the default one.
        now = gate.assess(facts, context)
        lost = [kept for change in changes for kept in find_lost(*change, now)]
        distinct = {(_identity(kept.check), kept.step): kept for kept in lost}
        context = context.model_copy(update={"kept": (*context.kept, *distinct.values())})
    return facts, context


def _informed(
    case: Case, made: Sequence[Correction], book: Rulebook, outside: Context, inform: Inform
) -> tuple[tuple[Fact, ...], Context]:
    """Gathers the facts as they stand after these corrections."""
    if case.investigated:
        readings = corrected(case.readings, made)
        case = replace(case, investigated=case.investigated.model_copy(update={"readings": readings}))
    facts, context = inform(case, book, outside)
    quotes = {correction.quote for correction in made}
    marked = (f.model_copy(update={"source": "corrected"}) if f.place and f.quote in quotes else f for f in facts)
    return tuple(marked), context


def _identity(check: Check) -> tuple[str, ...]:
    return check.policy_id, check.name, check.effect, check.step, check.message


def _demands(assessment: Assessment, check: Check, step: Step | None) -> bool:
    """Says whether an assessment has this block, or this step for this rule with as many people."""
    enough = step is None or assessment.has_step(step)
    return enough and any(other.fired and _identity(other) == _identity(check) for other in assessment.checks)


def _lost_checks(correction: Correction, before: Assessment, after: Assessment, now: Assessment) -> Iterator[Kept]:
    steps = {step.key: step for step in before.steps}
    for check in (check for check in before.checks if check.fired and check.effect != "ask"):
        step = steps.get(check.step)
        if _demands(after, check, step) or _demands(now, check, step) or correction.is_agreed_for(step):
            continue
        words = {"message": f"{check.message} {_STEP_STAYS}"} if step else {"fix": _BLOCK_STAYS}
        # It names no fact, since the value for which it fired is no longer among them.
        stays = check.model_copy(update={"facts": (), "compliant": {}} | words)
        yield Kept(term=correction.event.term, check=stays, step=step)


def _lost_default(correction: Correction, before: Assessment, _: Assessment, now: Assessment) -> Iterator[Kept]:
    """Keeps the step that no rule named, which would give way to any approval that a correction raises."""
    for step in (step for step in before.steps if not before.checks_of(step.key)):
        remains = any(other.kind == "approve" and set(other.groups) <= set(step.groups) for other in now.steps)
        if not (remains or correction.is_agreed_for(step)):
            check = Check(
                policy_id="", name="Review", effect="approve", fired=True, facts=(), message=_STEP_STAYS, step=step.key
            )
            yield Kept(term=correction.event.term, check=check, step=step)
