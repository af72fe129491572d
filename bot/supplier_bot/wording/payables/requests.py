"""A request for a supplier's account, in words. Only `digits` and `next_step` are ever given a part of a value."""

from collections.abc import Sequence
from typing import Any

from supplier_agent.domain.approval import events as e
from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.contacts.events import SupplierMailed
from supplier_agent.domain.approval.payable.rules import CALL_BACK
from supplier_bot.wording.labels import Names, by_id, signer
from supplier_bot.wording.payables.contacts import delivery_in_words, told_in_words

RECORD_CALL = "Record the call-back"
CALLED = "Which number did you call?"
CALLED_HINT = "Record it only if they read out the same account. If they did not, reject the request."
FOUND = "Where else did you find that number?"
FOUND_HINT = "Such as the contract or their website. Leave it empty if nowhere."
HOW_TO_REVEAL = "The whole number and account are on the dashboard's Payables tab, or in “details show --reveal”."


def awaits_call(case: Case) -> bool:
    return case.is_details and case.status == "PENDING" and CALL_BACK in case.open_steps


def asks_where_found(case: Case) -> bool:
    return bool(case.checked and case.checked.first_contact)


def digits(account: str | None, old_account: str | None) -> str:
    if not account:
        return ""
    return f"Account ending {account}" + (f", in place of the one ending {old_account}." if old_account else ".")


def entered(case: Case, name: Names = by_id) -> str:
    given = case.submission
    if given is None:
        return ""
    if given.by_supplier:
        held = f" {name(given.entered_by)} chose who got its link." if given.entered_by else ""
        who = f"Entered in the supplier's form.{held}"
    else:
        who = f"Entered by {name(case.editors[-1])}."
    return f"{who} It was edited, so any earlier signature is void." if case.revision > 1 else who


def worries(case: Case) -> list[str]:
    """Lists the flags, and for a change whether the old contact was told."""
    return [*_flags(case), *filter(None, [told_in_words(case)])]


def _flags(case: Case) -> list[str]:
    """Lists the flags, with those that block first."""
    flags = sorted(case.checked.findings if case.checked else (), key=lambda flag: not flag.blocks)
    return [f"{'⛔' if flag.blocks else '⚠️'} {flag.text}" for flag in flags]


def notes(case: Case) -> tuple[str, ...]:
    """Gives what was found of the owners and in public registers, and is no flag."""
    return case.checked.notes if case.checked else ()


def called(case: Case, name: Names = by_id) -> str:
    call = case.call_back
    return f"{signer(call.by, call.decision, name)} called the number on file." if call else ""


def found(case: Case) -> str:
    """Says where else the caller found the number, in their own words."""
    if (call := case.call_back) is None:
        return ""
    if call.decision.found_at:
        return f"The number was also found here: {call.decision.found_at}"
    return "⚠️ This is a first contact, and its number was found nowhere else." if asks_where_found(case) else ""


def next_step(case: Case, name: Names = by_id, phone: str | None = None) -> str:
    """Says what to do now, or how it ended. `phone` is the end of the number on file."""
    if case.finished:
        return _outcome(case, name)
    if case.in_work or not case.checked:
        return "The checks are running."
    if case.status == "BLOCKED":
        return "Blocked: nobody can approve these details. Reject them, or enter others."
    if not awaits_call(case):
        hours = case.checked.cooling_off_hours
        when = f"after {hours:g} hours" if hours else "at once"
        return f"A second member of payables must approve. The account is then payable {when}."
    if not case.checked.phone:
        return "No number on file can serve a call-back. Once one can, enter the details again."
    return f"Call the number on file{f', ending {phone}' if phone else ''}; have them read out the account."


def _outcome(case: Case, name: Names) -> str:
    if case.stop:
        return f"Stopped by {name(case.stop.by)}. Do not pay this account."
    if case.rejection:
        return f"Rejected by {signer(case.rejection.by, case.rejection.decision, name)}. Do not pay this account."
    if case.withdrawal:
        return f"Withdrawn by {name(case.withdrawal.by)}."
    if record := case.account_record:
        return f"Approved by {name(record.approved_by)}. {_payable_from(record)}"
    return "It is halted, because its ledger failed verification."


def _payable_from(record: e.DetailsRecorded) -> str:
    cooling_off = "" if record.first else " Until then, payables and the old contact can stop it."
    return f"Payable from {record.payable_from:%Y-%m-%d %H:%M} UTC.{cooling_off}"


def reason(case: Case) -> str:
    ending = case.rejection or case.withdrawal
    words = ending.decision.comment if ending else ""
    words = case.stop.decision.reason if case.stop else words
    return f"Reason: {words}" if words else ""


def tell(then: Case, entry: e.Entry, who: str) -> tuple[str, str] | None:
    """Words an entry of the history that only such a request has. `then` is the request as it stood before it."""
    match event := entry.event:
        case e.DetailsSubmitted():
            return f"Details entered by {who}.", ""
        case e.DetailsAmended():
            return f"Details edited by {who}.{' Earlier signatures are void.' if then.approvals else ''}", ""
        case e.ReviewRequested():
            return "Checked.", "\n".join(_flags(then)) or "Nothing was flagged."
        case e.CalledBack():
            elsewhere = f"Also found here: {event.found_at}" if event.found_at else ""
            return f"Called back by {who}, on the number on file.", f"{elsewhere}\n{event.comment}".strip()
        case e.DetailsRecorded():
            return "Recorded in the ledger.", _payable_from(event)
        case SupplierMailed():
            return delivery_in_words(event.delivery), ""
        case e.DetailsStopped():
            return f"Stopped by {who}.", event.reason
    return None


def summary(case: Case) -> list[str]:
    lines = [entered(case), *worries(case), *notes(case), called(case), found(case), next_step(case), reason(case)]
    if awaits_call(case):
        lines.append(f"`details show {case.id} --reveal` gives both. Then: `decide {case.id} approve --called NUMBER`.")
    return [line for line in lines if line]


def request_json(case: Case) -> dict[str, Any]:
    checked, call, record = case.checked, case.call_back, case.account_record
    return {
        "request_id": case.id,
        "supplier_name": case.supplier_name,
        "status": case.status,
        "flags": case.flag_codes,
        "warnings": [flag.text for flag in checked.findings] if checked else [],
        "notes": list(notes(case)),
        "first": checked.first if checked else None,
        "next_step": next_step(case),
        "called_by": call.by if call else None,
        "found_at": (call.decision.found_at or None) if call else None,
        "approved_by": record.approved_by if record else None,
        "payable_from": e.stamp(record.payable_from) if record and not case.stop else None,
        "stopped": case.stop is not None,
        "revision": case.revision,
        "digest": case.digest,
        "halted": case.halted or None,
    }


def cleared(entries: Sequence[str]) -> str:
    return f"Recorded: this owner is not {' or '.join(entries)}. That holds until new details are entered."
