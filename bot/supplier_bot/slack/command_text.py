"""What someone typed after /supplier-request."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from supplier_agent.domain.form.fields import Field
from supplier_agent.domain.form.request import key_names, normal_key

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
    "eval": re.compile(r"eval()", re.IGNORECASE),
    # "Ask Jeeves" and "Ask Jeeves Ltd spend=5k" are suppliers: they have a capital, and no question mark.
    "ask": re.compile(
        r"(?i:ask)(?:[\s:,]+(?=[^=]*\?|[^=]*=[^=]*\?|(?!.*\bspend ?=)(?:[a-z]|(?:\S+\s+){2}\S))(.+))?", re.DOTALL
    ),
    # "Check Point" is a supplier too.
    "check": re.compile(r"(?:check(?=\s.*=)|(?i:check)(?::|(?=\s+[\w-]+ ?=|$)))\s*(.*)", re.DOTALL),
}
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


def could_be_dry_run(text: str) -> bool:
    """Says whether text such as `Check Acme spend=5k` may ask for a check, and so must not be submitted unseen."""
    return text.casefold().split()[:1] == ["check"]


def inline_facts(text: str, fields: Sequence[Field]) -> tuple[dict[str, str], dict[str, str]]:
    """Reads the key=value pairs, and any faults in them. Text before the first key names the supplier."""
    names = key_names(fields)
    prose = {field.name for field in fields if field.multiline}
    facts: dict[str, str] = {}
    faults: dict[str, str] = {}
    text, name, position = text.strip(), "supplier_name", 0
    while True:
        if quoted := _QUOTED.match(text, position):
            value, key = quoted[1] or quoted[2] or "", _KEY.search(text, quoted.end())
        else:
            # An unquoted value runs to the next key. In prose, only a question that is still open counts.
            open_names = {field.name for field in fields} - {name, *facts}
            keys = _KEY.finditer(text, position)
            key = next((k for k in keys if name not in prose or names.get(normal_key(k[1])) in open_names), None)
            value = text[position : key.start() if key else None].strip(",; \t\n\u00a0")
        if value and facts.setdefault(name, value) != value:
            faults[name] = "This was given twice. Check the value."
        if key is None:
            return facts, faults
        name, position = names.get(normal_key(key[1]), key[1]), key.end()
