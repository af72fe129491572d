"""What a question gets in reply, in the same words at every door."""

from itertools import groupby
from typing import NamedTuple

from supplier_agent.policy.questions import Answer, Approvers
from supplier_bot.wording.brief import QUOTE_CHARS, in_whole_words
from supplier_bot.wording.labels import step_in_words

_ASSUMED = (
    "From the rules, for a new supplier with no customer data and clear screening. "
    "Other answers, or other spend with the supplier, may add steps."
)


class Reply(NamedTuple):
    said: str
    basis: str  # What it rests on.
    sources: list[tuple[str, str, str]]  # The id, the title and the words of each.


def reply_to(answer: Answer) -> Reply:
    if answer.has_answer:
        basis = f"Written by {answer.model}. Each quote was found in its source. Advice only."
        return Reply(answer.answer, basis, [(each.policy_id, each.title, each.quote) for each in answer.citations])
    if answer.suppliers:
        lines = [f"{each.name}: {in_whole_words(each.purpose, QUOTE_CHARS)}" for each in answer.suppliers]
        return Reply("\n".join(["These approved suppliers may fit:", *lines]), "Found by their stated purposes.", [])
    if answer.suppliers is not None:
        basis = "Try other words. Confidential requests are not searched."
        return Reply("I found no approved supplier with that in its purpose.", basis, [])
    if answer.approvers:
        return Reply(_who_approves(answer.approvers), _ASSUMED, [])
    if not answer.excerpts:
        return Reply(answer.note, "I found nothing close in the policies. Try other words.", [])
    sources = [(each.policy_id, each.title, in_whole_words(each.text, 2 * QUOTE_CHARS)) for each in answer.excerpts]
    return Reply(answer.note, "These are the closest passages, not an answer.", sources)


def _who_approves(found: Approvers) -> str:
    policies = f" ({', '.join(found.policy_ids)})" if found.policy_ids else ""
    if found.blocks:
        return f"{found.price} would be blocked{policies}. {' '.join(found.blocks)}"
    if not found.steps:
        return f"{found.price} needs no approver: the rules clear it{policies}."
    stages = groupby(found.steps, key=lambda step: step.stage)
    order = "; then ".join(" and ".join(map(step_in_words, steps)) for _, steps in stages)
    return f"{found.price} goes to {order}{policies}."
