"""What someone typed after /supplier-request."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from difflib import get_close_matches

from supplier_agent.domain.form.fields import Field
from supplier_agent.domain.form.price import SPEND
from supplier_agent.domain.form.request import in_dollars, key_names, normal_key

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
_KEY = re.compile(r"(?<![^\s,;])([A-Za-z][\w-]{0,63}) ?= ?")
# Phones turn straight quotes into curly ones.
_QUOTED = re.compile(r"""(?:["“”„](.*?)["“”]|['‘’](.*?)['‘’])(?=[\s,;]*(?:$|[A-Za-z][\w-]{0,63} ?=))""", re.DOTALL)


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
    key = _KEY.search(text)
    words = text[: key.start() if key else None].split()
    if not words:
        return None
    first, *rest = words
    meant = _near(first.casefold().rstrip(":"), [*_SUBCOMMANDS, *_ELSEWHERE], 0.75)
    if not rest:
        return meant
    if key:  # Only a dry run takes both a name and facts.
        return meant if meant == "check" else None
    return meant if first.islower() or re.search(r"\d", rest[0]) else None


def _near(word: str, known: Collection[str], likeness: float) -> str | None:
    return next(iter(get_close_matches(word[:100], known, n=1, cutoff=likeness)), None)


def inline_facts(text: str, fields: Sequence[Field]) -> tuple[dict[str, str], dict[str, str]]:
    """Reads the key=value pairs, and any faults in them. Text before the first key names the supplier."""
    names = key_names(fields)
    prose = {field.name for field in fields if field.multiline}
    facts: dict[str, str] = {}
    faults: dict[str, str] = {}
    text, name, key_was, position = text.strip(), "supplier_name", "", 0
    while True:
        if quoted := _QUOTED.match(text, position):
            value, key = quoted[1] or quoted[2] or "", _KEY.search(text, quoted.end())
        else:
            # An unquoted value runs to the next key. In prose, only a question that is still open counts,
            # even if it is misspelt: `confidental=yes` must not be posted as part of the purpose.
            open_names = {field.name for field in fields} - {name, *facts}
            keys = _KEY.finditer(text, position)
            key = next((k for k in keys if name not in prose or _meant_key(k[1], names) in open_names), None)
            value = text[position : key.start() if key else None].strip(",; \t\n\u00a0")
        if key_was == SPEND:
            value = str(in_dollars(value))
        if value and facts.setdefault(name, value) != value:
            faults[name] = "This was given twice. Check the value."
        if key is None:
            return facts, faults
        key_was = normal_key(key[1])
        name, position = names.get(key_was, key[1]), key.end()


def _meant_key(typed: str, names: dict[str, str]) -> str | None:
    return names.get(_near(normal_key(typed), names, 0.8) or "")
