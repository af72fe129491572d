"""Why a command was refused, in words. Every door gives the same reason."""

from collections.abc import Callable

from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.events import RefusalReason
from supplier_agent.domain.approval.people import ASSIGNEE
from supplier_agent.domain.rules.rulebook import is_role
from supplier_agent.people.directory import MEMBERS_ONLY, UNCHECKED
from supplier_bot.wording.labels import Names, by_id, group_in_words

_WORDS: dict[RefusalReason, str] = {
    "outsider": MEMBERS_ONLY,
    "unchecked": f"Nothing was decided. {UNCHECKED}",
    "halted": "{id} is halted because its ledger failed verification. Nobody can decide it; tell an admin.",
    "already_decided": "{id} was already {outcome}. Nothing has changed.",
    "not_ready": "{id} is still being assessed. Try again in a moment.",
    "own_request": "You cannot decide your own request, one made for you, or one of someone whose delegate you are. "
    "{id} stays open for someone else: {deciders}.",
    "own_change": "You cannot decide this step of {id}, because it came from a change that you, or someone you stand "
    "in for, made or approved. It stays open for someone else: {deciders}.",
    "already_signed": "You have already approved a step of {id}. The next needs another person: {deciders}.",
    "not_entitled": "You may not decide {id}. Only {deciders} can.",
    "stale": "{id} has changed since that {view} was shown. Read the latest {view}, then decide.",
    "blocked": "{id} is blocked, so nobody can approve it. Its {view} says what would unblock it.",
    "id_taken": "The id {id} belongs to a request with other content. Use a new id, or leave the id out.",
    "needs_answer": "{id} waits for its requester. It comes back to you once they have answered.",
    "needs_reason": "Nothing was done, because this needs a reason or a few words. Give them, and try again.",
    "bad_expiry": "Nothing was done: this needs a last day, from today up to the limit that its rule sets.",
    "not_requester": "Only the person who asked for {id} may do this.",
    "no_question": "{id} has no open question. To change it, amend it.",
    "unchanged": "That changes nothing in {id}, so it stays as it is.",
    "fixed_answer": "An amendment cannot change whom {id} is for, or whether it is confidential. Withdraw it instead.",
    "not_approved": "{id} is not approved, so there is no signed contract to attach. Amend it to add a draft.",
    "no_term": "{id} is not an approval with an end date, so there is nothing to renew.",
    "not_for_supplier": "{id} is confidential, or its question is internal, so nothing goes to the supplier.",
    "too_many_mails": "{id} has had as many mails to the supplier as a request may. Write to them yourself.",
    "not_admin": "Only an admin can correct a request. They are listed in the setting GROUP_ADMINS.",
    "own_correction": "You are, were or stand in for a party to this request. Ask another admin to correct it.",
    "picks_self": "You cannot pick yourself, or someone who stands in for you. Pick another person.",
    "picks_party": "That person is, was or stands in for a party to this request. Pick another person.",
    "picks_signer": "That person has already signed this request. Pick another person.",
    "picks_outside_group": "A director's approval, a confirmation or an exception stays in its group. Pick a member.",
    "no_step": "No such step is waiting. Look at the request again, and name one of its steps.",
    "no_department": "The form has no question named department, so there is nothing to recode.",
    "in_use": "Spend was imported against this approval, so it cannot be cancelled. Suspend the supplier instead.",
    "not_cancellable": "{id} is not approved, so there is nothing to cancel. Withdraw it instead.",
    "cancelled": "This approval was cancelled. Make a new request instead.",
    "no_forward": "That mail about {id} waits for nothing: it was dealt with, or its question is closed.",
    "no_task": "{id} has no such open task. It may be done already, or no longer needed.",
    "not_your_task": "That task on {id} is not yours. Only someone to whom it was given can close it.",
    "which_task": "You have several tasks on {id}. Give the number of the one that is done.",
    "needs_reference": "The task stays open, because it needs a reference, such as the number of the order.",
    "no_contract": "No contract was read for {id}, so there is no term to correct.",
    "needs_another": "That correction already stands on {id}. What it would remove waits for someone else: "
    "an approver of that step, or for a block a director.",
    "too_many_corrections": "{id} has had as many corrections as a request may. Ask its requester for a clearer copy.",
    "needs_number": "Nothing was done: {id} waits for its call-back. Call the number on file, and say which number "
    "you called (in the terminal, with --called).",
    "wrong_number": "Nothing was done: that is not the number that was on file before {id}. Call the one on file, "
    "and never one that came with the details.",
    "no_number": "No number that could serve a call-back was on file before {id}. Ask the supplier's owner for one. "
    "A changed number must age first. Then enter the details again.",
    "not_for_details": "{id} is about a bank account, so it can only be called back, approved, rejected or stopped.",
    "own_details": "You cannot sign {id}, because you, or someone you stand in for, entered the details, gave the "
    "number, or requested or owned the supplier. Another member of payables must.",
    "nothing_to_stop": "{id} has nothing to stop: it was stopped or rejected before, or is not about an account.",
    "not_a_duplicate": "{id} is not marked as a likely duplicate.",
}
_OF_ACCOUNTS: dict[RefusalReason, str] = {
    "already_signed": "You, or someone you stand in for, made the call-back for {id}. Another member of payables "
    "must approve.",
    "stale": "Nothing was done: {id} was edited or called back meanwhile. Read the latest {view}, then decide.",
    "blocked": "{id} is blocked, so nobody can approve it. Its {view} says why.",
}


def _decider(group: str, name: Names, members: Callable[[str], str]) -> str:
    if group.startswith(ASSIGNEE):
        return name(group.removeprefix(ASSIGNEE))
    return group_in_words(group) if is_role(group) else members(group)


def refusal_in_words(
    reason: RefusalReason,
    case: Case,
    name: Names = by_id,
    group: Callable[[str], str] = group_in_words,
    view: str = "card",
) -> str:
    deciders = " or ".join(_decider(g, name, group) for g in case.open_groups) or "its approvers"
    if case.stop:
        outcome = "stopped"
    elif case.rejection:
        outcome = f"rejected by {name(case.rejection.by)}"
    elif case.withdrawal:
        outcome = "withdrawn"
    else:
        outcome = f"approved by {' and '.join(dict.fromkeys(name(a.by) for a in case.approvals)) or 'the rules'}"
    if case.is_details and reason in _OF_ACCOUNTS:
        return _OF_ACCOUNTS[reason].format(id=case.id, view=view)
    return _WORDS[reason].format(id=case.id, outcome=outcome, deciders=deciders, view=view)
