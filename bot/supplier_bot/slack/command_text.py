"""What someone typed after /supplier-request."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from supplier_agent.domain.form.fields import Field
from supplier_agent.domain.form.price import SPEND
from supplier_agent.domain.form.words import KEY, inline_facts, near
from supplier_agent.text.sentences import is_sentence, names_a_price

MAX_COMMAND_CHARS = 8000
_ID = r"[`*#]?((?=\S*[\d_-])(?=\S*[a-z])[\w.-]{1,64}?)[`*.]?"
# A subcommand must fit whole: "Help Scout" and "Status Page" are suppliers.
_SUBCOMMANDS = {
    "help": re.compile(r"(?:help|\?|--?h(?:elp)?)()", re.IGNORECASE),
    "status": re.compile(rf"status(?:\s+{_ID})?", re.IGNORECASE),
    **{name: re.compile(rf"{name}\s+{_ID}", re.IGNORECASE) for name in ("amend", "withdraw")},
    "supplier": re.compile(r"suppliers?[\s:]+[\"“]?([^=]+?)[\"”]?", re.IGNORECASE),
    **{name: re.compile(rf"{name}(?:\s+[\"“]?([^=]+?)[\"”]?)?", re.IGNORECASE) for name in ("suspend", "reinstate")},
    "back": re.compile(r"(?:back|away\s+off)()", re.IGNORECASE),
    "away": re.compile(r"away(?:\s+((?:[<@\d]|from\b|until\b|to\b)[^=]*))?", re.IGNORECASE),
    "dashboard": re.compile(r"dashboard()", re.IGNORECASE),
    "reassess": re.compile(rf"reassess(?:\s+{_ID})?", re.IGNORECASE),
    "eval": re.compile(r"eval()", re.IGNORECASE),
    # "Ask Jeeves" and "Ask Jeeves Ltd spend=5k" are suppliers: they have a capital, and no question mark.
    "ask": re.compile(
        r"(?i:ask)(?:[\s:,]+(?=[^=]*\?|[^=]*=[^=]*\?|(?!.*\bspend ?=)(?:[a-z]|(?:\S+\s+){2}\S))(.+))?", re.DOTALL
    ),
    # "Check Point" is a supplier too.
    "check": re.compile(r"(?:check(?=\s.*=)|(?i:check)(?::|(?=\s+[\w-]+ ?=|$)))\s*(.*)", re.DOTALL),
}
# People also try these, for what is done on a card or on the Home tab.
_ELSEWHERE = ("pending", "list", "queue", "approve", "reject")


@dataclass(frozen=True)
class Subcommand:
    name: str
    argument: str


def unescape(text: str) -> str:
    """Restores what was typed. Slack sends three entities, and may wrap an address that it recognised."""
    text = re.sub(r"<(?:https?://|mailto:)[^|>]+\|([^>]+)>|<(https?://[^>]+)>", lambda m: m[1] or m[2], text)
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def subcommand(text: str) -> Subcommand | None:
    for name, pattern in _SUBCOMMANDS.items():
        if found := pattern.fullmatch(text.strip()):
            return Subcommand(name, found[1] or "")
    return None


def meant_subcommand(text: str) -> str | None:
    """Finds the subcommand behind text that fits none: a misspelt one, or one with the wrong words after it."""
    key = KEY.search(text)
    words = text[: key.start() if key else None].split()
    if not words:
        return None
    first, *rest = words
    meant = near(first.casefold().rstrip(":"), [*_SUBCOMMANDS, *_ELSEWHERE], 0.75)
    if not rest:
        return meant
    if key:  # Only a dry run takes both a name and facts.
        return meant if meant == "check" else None
    return meant if first.islower() or re.search(r"\d", rest[0]) else None


def beside_a_sentence(text: str, fields: Sequence[Field]) -> dict[str, str] | None:
    """Gives the key=value answers that follow a sentence or a pasted quote, or None if the text is neither."""
    lead = KEY.split(text, maxsplit=1)[0].strip()
    if not is_sentence(lead) or re.fullmatch(r"[\"“].*[\"”]", lead):
        return None
    if asked := subcommand(text):
        if asked.name != "supplier" or not names_a_price(lead):  # A quote may open with "Supplier:".
            return None
    elif meant_subcommand(text) and not names_a_price(lead):
        return None
    facts, _ = inline_facts(text, fields)
    given = {field.name: facts[field.name] for field in fields if field.name in facts}
    if "\n" not in lead and (SPEND in given or given != facts):  # A whole request, or a key to be corrected.
        return None
    return {name: value for name, value in given.items() if name != "supplier_name"}
