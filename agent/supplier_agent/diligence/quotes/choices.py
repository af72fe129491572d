"""The choices of a pack's own questions, such as a department, that a sentence plainly names."""

import re
from collections.abc import Sequence

from supplier_agent.domain.form.fields import Field

# A question with such an answer is vouched for by the requester, so only they may give it.
_ATTESTS = re.compile(
    r"(?i)\b(?:yes|no|not|none|clear|pending|done|complete\w*|finished|approved|passed|signed|verified|low|high"
    r"|review|screening|sanctions?|check\w*)\b"
)
_THEN = r"(?: team| department| dept)?(?:[,.;]| [-–—(]| at |$)"


def choices_in(sentence: str, fields: Sequence[Field]) -> dict[str, str]:
    answers = {}
    for field in fields:
        if _ATTESTS.search(" ".join((field.label, *field.choices))):
            continue
        named = [choice for choice in field.choices if re.search(rf"(?i)\b{re.escape(choice)}\b", sentence)]
        if len(named) == 1 and _is_plain(named[0], field.label, sentence):
            answers[field.name] = named[0]
    return answers


def _is_plain(choice: str, label: str, sentence: str) -> bool:
    """Tell "for marketing," and "Marketing needs" from "for marketing emails"."""
    word = re.escape(choice)
    wordings = (
        rf"(?:(?<!not )\bfor (?:the |our )?|, |\b{re.escape(label)}: ?){word}{_THEN}",
        rf"(?:^|[.!] )(?:the )?{word}(?: team)? (?:needs|wants|would like)\b",
    )
    return any(re.search(wording, sentence, re.IGNORECASE) for wording in wordings)
