"""The one pure function that answers each command with events. A refusal is an event too."""

from datetime import date
from functools import singledispatch
from typing import Any

from supplier_agent.domain.approval import actions as c
from supplier_agent.domain.approval import corrections, supplier_questions
from supplier_agent.domain.approval import events as e
from supplier_agent.domain.approval.authority import (
    Seat,
    is_barred,
    is_free,
    is_party,
    seats,
    seats_by_route,
    task_seat,
)
from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.desk.rules import mend
from supplier_agent.domain.approval.payable.rules import CALL_BACK, without_values
from supplier_agent.domain.approval.people import PAYABLES, SUPPLIER, Actor
from supplier_agent.domain.approval.renewals import Agreement
from supplier_agent.domain.form.request import as_given
from supplier_agent.domain.rules.assessment import Step
from supplier_agent.domain.rules.contracts import differences
from supplier_agent.domain.rules.typed_terms import TERMS, as_read, in_words, read_typed
from supplier_agent.text.dates import months_after, parse_date
from supplier_agent.text.values import clean_text

_FOR_DETAILS = c.GiveDetails | c.StopDetails | c.Approve | c.Reject | c.Withdraw


class _Refusal(Exception):
    def __init__(self, reason: e.RefusalReason) -> None:
        self.reason = reason


def _require(condition: object, reason: e.RefusalReason) -> None:
    if not condition:
        raise _Refusal(reason)


def decide(case: Case, command: c.Command, actor: Actor, today: date) -> list[e.Event]:
    try:
        _require(not actor.outsider, "outsider")
        _require(not case.halted, "halted")
        if case.is_details and not isinstance(command, _FOR_DETAILS):
            raise _Refusal("id_taken" if isinstance(command, c.Submit) else "not_for_details")
        closed = case.finished or case.fully_approved
        outlasts = isinstance(command, c.Submit | c.Done | c.Mend | c.AttachSigned | c.DeclineRenewal)
        outlasts = outlasts or isinstance(command, c.GiveDetails | c.StopDetails)
        _require(outlasts or not closed, "already_decided")
        events = _handle(command, case, actor, today)
        return [_without_values(event) for event in events] if case.is_details else events
    except _Refusal as refusal:
        return [e.Refused(command=type(command).__name__.lower(), reason=refusal.reason)]


def _without_values(event: e.Event) -> e.Event:
    typed = {name: words for name, words in vars(event).items() if name in ("comment", "reason", "found_at")}
    return event.model_copy(update={name: without_values(words) for name, words in typed.items()})


@singledispatch
def _handle(command: c.Command, case: Case, actor: Actor, today: date) -> list[e.Event]:
    raise TypeError(f"No handler for {type(command).__name__}")


@_handle.register
def _submit(command: c.Submit, case: Case, actor: Actor, today: date) -> list[e.Event]:
    if not case.exists:
        return [e.Submitted(**vars(command))]
    _require(as_given(command.answers, command.conversions) == case.given, "id_taken")
    _require(set(command.attachments) <= set(case.attachments), "id_taken")
    _require(not case.confidential or is_party(case, actor), "id_taken")
    return []


@_handle.register
def _amend(command: c.Amend, case: Case, actor: Actor, today: date) -> list[e.Event]:
    _require(is_party(case, actor), "not_requester")
    _require(command.revision == case.revision, "stale")
    after = Case(case.id, requester=case.requester, answers=command.answers, conversions=command.conversions)
    first = Case(case.id, requester=case.requester, answers=case.answers)  # As its form has it, whoever owns it now.
    # What was shown in the channel cannot be unshown, and nobody may be taken off the list of those who are barred.
    _require((after.confidential, after.parties) == (first.confidential, first.parties), "fixed_answer")
    # A request that is blocked or questioned may go round again as it is: the rules or the register may have changed.
    changed = (after.given, command.attachments) != (case.given, case.attachments)
    _require(changed or case.status in ("BLOCKED", "NEEDS_INFO"), "unchanged")
    content = {"answers": command.answers, "conversions": command.conversions, "attachments": command.attachments}
    return [e.Amended.model_validate(content | {"comment": _words(command.comment), "supersedes": command.supersedes})]


@_handle.register
def _give_details(command: c.GiveDetails, case: Case, actor: Actor, today: date) -> list[e.Event]:
    _require(command.given.by_supplier or PAYABLES in actor.groups, "not_entitled")
    _require(case.is_details or not case.exists, "id_taken")
    _require(not case.finished, "already_decided")
    kind = e.DetailsAmended if case.exists else e.DetailsSubmitted
    return [kind(answers={"supplier_name": command.supplier_name}, **vars(command.given))]


@_handle.register
def _stop_details(command: c.StopDetails, case: Case, actor: Actor, today: date) -> list[e.Event]:
    _require(actor == SUPPLIER or PAYABLES in actor.groups, "not_entitled")
    _require(case.is_details and not (case.stop or case.rejection), "nothing_to_stop")
    return [e.DetailsStopped(reason=_words(command.comment))]


@_handle.register
def _attach_signed(command: c.AttachSigned, case: Case, actor: Actor, today: date) -> list[e.Event]:
    _require(is_party(case, actor), "not_requester")
    _require(case.record, "not_approved")
    _require(not case.cancelled, "cancelled")
    if any(signed.attachment.hash == command.attachment.hash for signed in case.all_of(e.ContractSigned)):
        return []
    found = differences(case.facts, case.readings, command.reading)
    events: list[e.Event] = [
        e.ContractSigned(attachment=command.attachment, reading=command.reading, differences=found)
    ]
    if found:
        people = tuple(dict.fromkeys((*case.parties, *command.overseers)))
        events.append(e.Noticed(kind="contract", key=command.attachment.hash, text="\n".join(found), people=people))
    return events


@_handle.register
def _decline_renewal(command: c.DeclineRenewal, case: Case, actor: Actor, today: date) -> list[e.Event]:
    _require(is_party(case, actor) or "admins" in actor.groups, "not_requester")
    if (agreement := Agreement.of(case)) is None or not agreement.ends_on or agreement.one_off:
        raise _Refusal("no_term")
    return [*agreement.on(today).decline()]


@_handle.register
def _done(command: c.Done, case: Case, actor: Actor, today: date) -> list[e.Event]:
    waiting = [task for task in case.open_tasks if command.task in (None, task.number)]
    _require(waiting, "no_task")
    held = [(task, seat) for task in waiting if (seat := task_seat(case, task, actor))]
    _require(held, "unchecked" if actor.unchecked else "not_your_task")
    _require(len(held) == 1, "which_task")
    reference = " ".join(clean_text(command.reference, c.MAX_REFERENCE_CHARS).split())
    _require(reference, "needs_reference")
    task, (group, holder) = held[0]
    principal = None if holder is actor else holder.id
    return [e.TaskClosed(task=task.number, reference=reference, group=group, on_behalf_of=principal)]


@_handle.register
def _mend(command: c.Mend, case: Case, actor: Actor, today: date) -> list[e.Event]:
    result = mend(command, case, actor)
    if isinstance(result, str):
        raise _Refusal(result)
    return result


@_handle.register
def _withdraw(command: c.Withdraw, case: Case, actor: Actor, today: date) -> list[e.Event]:
    overseers = PAYABLES if case.is_details else "admins"
    _require(is_party(case, actor) or overseers in actor.groups, "unchecked" if actor.unchecked else "not_requester")
    return [e.Withdrawn(comment=_words(command.comment))]


@_handle.register
def _answer(command: c.Answer, case: Case, actor: Actor, today: date) -> list[e.Event]:
    _require(is_party(case, actor), "not_requester")
    question = supplier_questions.open_question(case)
    _require(question is None or command.question in (None, question.key), "stale")
    _require(case.question and isinstance(case.question.decision, e.Asked), "no_question")
    _require(_words(command.comment), "needs_reason")
    return [e.Answered(text=_words(command.comment))]


@_handle.register
def _send_on(command: c.SendOn, case: Case, actor: Actor, today: date) -> list[e.Event]:
    approver = _is_approver(case, actor)
    _require(approver or is_party(case, actor), "unchecked" if actor.unchecked else "not_entitled")
    _require(supplier_questions.open_question(case), "no_question")
    if (question := supplier_questions.question_for_supplier(case)) is None:
        raise _Refusal("not_for_supplier")
    _require(command.question in (None, question.key), "stale")
    _require(len(supplier_questions.forwards(case)) < supplier_questions.MAX_FORWARDS, "too_many_mails")
    sent = e.Forwarded(
        address=command.address,
        question=question.key,
        text=_words(command.wording) or question.text,
        wants_files=question.wants_files,
        needs_agreement=not command.allowed,
    )
    if approver and sent.needs_agreement:
        return [sent, e.ForwardAgreed(forward=len(case.entries) + 1, address=sent.address)]
    return [sent]


@_handle.register
def _agree_to_send(command: c.AgreeToSend, case: Case, actor: Actor, today: date) -> list[e.Event]:
    _require(not is_barred(case, actor), "own_request")
    _require(_is_approver(case, actor), "unchecked" if actor.unchecked else "not_entitled")
    if (forward := supplier_questions.forwards(case).get(command.forward)) is None or not forward.awaits_agreement:
        raise _Refusal("no_forward")
    return [e.ForwardAgreed(forward=forward.number, address=forward.event.address)]


@_handle.register
def _answer_as_supplier(command: c.AnswerAsSupplier, case: Case, actor: Actor, today: date) -> list[e.Event]:
    if (forward := supplier_questions.forwards(case).get(command.forward)) is None or not forward.awaits_reply:
        raise _Refusal("no_forward")
    text, files = _words(command.text), command.attachments
    _require(forward.takes_files or not files, "no_question")
    _require(text or files, "needs_reason")
    address = forward.event.address
    return [
        e.SupplierAnswered(forward=forward.number, address=address, text=text, attachments=files, fits=command.fits)
    ]


def _is_approver(case: Case, actor: Actor) -> bool:
    return not is_barred(case, actor) and bool(seats(case, actor) or actor.groups & case.approver_groups)


@_handle.register
def _approve(command: c.Approve, case: Case, actor: Actor, today: date) -> list[e.Event]:
    held = [seat for seat in _seats(command, case, actor) if command.kind in (None, seat.step.kind)]
    _require(case.gate_status != "BLOCKED", "blocked")
    _require(held, "not_entitled")
    # Whoever asked may find that they need no answer after all.
    _require(not case.asks and (not case.question or actor.is_(case.question.by)), "needs_answer")
    free = [seat for seat in held if is_free(case, seat.step, actor, seat.holder)]
    _require(free, "already_signed")
    if case.is_details:
        return _sign_details(command, case, actor, free[0])
    step = free[0].step
    _require(_words(command.comment) or not needs_reason(case, step), "needs_reason")
    until = _last_day(command, case, step, today)
    return [e.Approved(**_act(command, case, actor, seat), until=until) for seat in _in_one_go(command, case, free)]


def _sign_details(command: c.Approve, case: Case, actor: Actor, seat: Seat) -> list[e.Event]:
    """Signs one step, and tells the signer so: a signature that was not theirs must not go unseen."""
    assert case.checked and case.submission
    act = _act(command, case, actor, seat) | {"account": case.submission.account}
    if seat.step == CALL_BACK:
        _require(case.checked.phone, "no_number")
        _require(command.trial or command.called_commitment, "needs_number")
        _require(command.trial or command.called_commitment == case.checked.phone, "wrong_number")
        signed: e.Event = e.CalledBack(**act, called=case.checked.phone, found_at=_words(command.found_at))
    else:
        # Whoever gives a number means to call back, and must not find that they gave the last approval.
        _require(not command.called_commitment, "stale")
        signed = e.DetailsApproved(**act)
    what = "The call-back" if seat.step == CALL_BACK else "The approval"
    text = f"{what} for the account of {case.supplier_name} was signed in your name. If you did not, stop {case.id}."
    people = tuple(dict.fromkeys((actor.id, seat.holder.id)))
    return [signed, e.Noticed(kind="signature", key=f"{case.digest}:{seat.step.key}", text=text, people=people)]


def _in_one_go(command: c.Approve, case: Case, free: list[Seat]) -> list[Seat]:
    """Picks the first seat and the approvals that may repeat it. A confirmation or exception has terms of its own."""
    taken = free[:1]
    for seat in free[1:]:
        step = seat.step
        plain = step.kind == taken[0].step.kind == "approve"
        may_repeat = all(step.key != other.step.key and (step.repeat or other.step.repeat) for other in taken)
        if plain and may_repeat and (_words(command.comment) or not needs_reason(case, step)):
            taken.append(seat)
    return taken


def _last_day(command: c.Approve, case: Case, step: Step, today: date) -> str | None:
    given = parse_date(command.until) if command.until else None
    if step.kind == "approve":
        return None
    latest = latest_expiry(case, step, today)
    until = given or (latest if step.kind == "confirm" else None)
    if until is None or not today <= until <= (latest or date.max):
        raise _Refusal("bad_expiry")
    return until.isoformat()


@_handle.register
def _reject(command: c.Reject, case: Case, actor: Actor, today: date) -> list[e.Event]:
    seat = _seats(command, case, actor)[0]
    _require(_words(command.comment) or not command.needs_reason, "needs_reason")
    return [e.Rejected(**_act(command, case, actor, seat))]


@_handle.register
def _ask(command: c.Ask | c.Return, case: Case, actor: Actor, today: date) -> list[e.Event]:
    seat = _seats(command, case, actor)[0]
    _require(case.gate_status != "BLOCKED", "blocked")
    _require(case.status == "PENDING", "needs_answer")
    _require(_words(command.comment), "needs_reason")
    return [(e.Asked if isinstance(command, c.Ask) else e.Returned)(**_act(command, case, actor, seat))]


@_handle.register
def _distinguish(command: c.Distinguish, case: Case, actor: Actor, today: date) -> list[e.Event]:
    if case.context.suspended and "admins" in actor.groups and not seats(case, actor):
        act = _at_no_step(command, case, actor, "admins")
    else:
        act = _act(command, case, actor, _seats(command, case, actor)[0])
    _require(case.context.duplicates, "not_a_duplicate")
    _require(not case.context.suspended or "admins" in actor.groups, "blocked")
    _require(_words(command.comment), "needs_reason")
    return [e.Distinguished(**act, supplier_ids=case.context.duplicates)]


@_handle.register
def _correct(command: c.Correct, case: Case, actor: Actor, today: date) -> list[e.Event]:
    act, holder = _as_corrector(command, case, actor)
    contracts, made = corrections.contracts_in(case), corrections.corrections(case)
    _require(contracts, "no_contract")
    _require(len(case.all_of(e.Corrected)) < corrections.MAX_CORRECTIONS, "too_many_corrections")
    if command.trial:
        return [e.Act(**act)]
    contracts = list(corrections.corrected(contracts, made))
    term, value = read_typed(command.term, command.value, contracts)
    _require(_words(command.comment), "needs_reason")
    was, now = as_read(term, contracts), in_words(term, value)
    files = corrections.files_for(case, term)
    event = e.Corrected(**act, term=term, value=value, files=files, label=TERMS[term].label, was=was, now=now)
    if same := corrections.repeated(made, event):
        # Agreeing voids the approvals so far, so it must count towards removing something.
        steps = [kept.step for kept in case.context.kept if kept.term == term]
        counts = any(event.group in (step.groups if step else (corrections.LIFTS_BLOCKS,)) for step in steps)
        _require(counts and not same.has_word_of(actor, holder), "needs_another")
    else:
        _require(was != now, "unchanged")
    return [event]


def _as_corrector(command: c.Correct, case: Case, actor: Actor) -> tuple[dict[str, Any], Actor]:
    """Gives the act, and the person on whose authority it rests. A step that a correction kept comes first."""
    blocked = case.gate_status == "BLOCKED" and command.step is None
    if blocked and corrections.LIFTS_BLOCKS in actor.groups:
        return _at_no_step(command, case, actor, corrections.LIFTS_BLOCKS), actor
    if blocked and "admins" in actor.groups and not seats(case, actor):
        return _at_no_step(command, case, actor, "admins"), actor
    kept = {kept.check.step for kept in case.context.kept}
    seat = min(_seats(command, case, actor), key=lambda seat: seat.step.key not in kept)
    return _act(command, case, actor, seat), seat.holder


def _at_no_step(command: c.Verdict, case: Case, actor: Actor, group: str) -> dict[str, Any]:
    _require_decidable(command, case, actor)
    _require(command.digest in (case.digest, None), "stale")
    return {"digest": case.digest, "step": "", "group": group, "comment": _words(command.comment)}


def needs_reason(case: Case, step: Step) -> bool:
    return step.kind == "exception" or any(check.needs_reason for check in case.checks_of(step.key))


def latest_expiry(case: Case, step: Step, today: date) -> date | None:
    months = [check.valid_months for check in case.checks_of(step.key) if check.valid_months]
    return months_after(today, min(months)) if months else None


def _require_decidable(command: c.Verdict, case: Case, actor: Actor) -> None:
    _require(not is_barred(case, actor), "own_details" if case.is_details else "own_request")
    _require(case.digest, "stale" if case.turn.number > 1 and command.digest else "not_ready")


def _seats(command: c.Verdict, case: Case, actor: Actor) -> list[Seat]:
    _require_decidable(command, case, actor)
    held = [seat for seat in seats(case, actor) if command.step in (None, seat.step.key)]
    _require(held or not actor.unchecked, "unchecked")
    current = command.digest in (case.digest, None)
    # After an amendment it may be an earlier stage's turn again; an old button should still say what happened.
    _require(current or not (held or actor.groups & case.approver_groups), "stale")
    _require(held or all(command.step not in (None, s.step.key) for s in seats_by_route(case, actor)), "own_change")
    _require(held, "not_entitled")
    return held


def _act(command: c.Verdict, case: Case, actor: Actor, seat: Seat) -> dict[str, Any]:
    return {
        "digest": case.digest,
        "step": seat.step.key,
        "group": seat.group,
        "on_behalf_of": None if seat.holder is actor else seat.holder.id,
        "comment": _words(command.comment),
    }


def _words(comment: str) -> str:
    return clean_text(comment, c.MAX_COMMENT_CHARS)
