"""Which approvals outlast an amendment that only cuts the price, in a pack that allows it."""

from dataclasses import replace

from supplier_agent.domain.approval.case import Case, Signature
from supplier_agent.domain.approval.events import Approved, Assessed, Carried, Event, ReviewRequested
from supplier_agent.domain.form.price import SPEND
from supplier_agent.domain.rules.rulebook import Rulebook


def carry_over(case: Case, book: Rulebook) -> list[Event]:
    """Puts a new revision up for review with the approvals that it keeps. It gives nothing if it keeps none."""
    if case.digest or not case.drafted or not (kept := outlasting(case, book)):
        return []
    return [ReviewRequested(digest=case.content_digest), Carried(approvals=tuple(each.entry.seq for each in kept))]


def outlasting(case: Case, book: Rulebook) -> list[Signature[Approved]]:
    """Lists the approvals of the revision before that still count. A confirmation lasts by its own scope instead."""
    before = case.before
    if not (book.price_cut_keeps_approvals and before and before.assessed and case.assessed):
        return []
    if not (_only_cheaper(before, case) and _asks_no_more(before.assessed, case.assessed)):
        return []
    steps = {step.key for step in case.steps if step.kind != "confirm"}
    earlier = outlasting(before, book)
    valid = [each for each in before.approvals if each.decision.digest == before.digest or each in earlier]
    return [each for each in valid if each.decision.step in steps]


def _only_cheaper(before: Case, case: Case) -> bool:
    same_terms = replace(case.price, amount=before.price.amount) == before.price
    rest = [(each.given | {SPEND: ""}, each.attachments, each.supersedes) for each in (before, case)]
    return same_terms and case.price.amount < before.price.amount and rest[0] == rest[1]


def _asks_no_more(before: Assessed, now: Assessed) -> bool:
    """Says whether the same rules found nothing new: no step, no person, no finding and no kind of warning."""
    old, new = before.assessment, now.assessment
    steps = all(map(old.has_step, new.steps))
    fired = [{(c.policy_id, c.name, c.effect, c.step) for c in each.checks if c.fired} for each in (old, new)]
    warnings = {flag.kind for flag in new.flags} <= {"history", *(flag.kind for flag in old.flags)}
    same = (before.policy_version, before.context.people) == (now.policy_version, now.context.people)
    return same and steps and warnings and fired[1] <= fired[0] and new.gate_status not in ("BLOCKED", "NEEDS_INFO")
