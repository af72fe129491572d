"""Answers typed as key=value words, in Slack or in a terminal."""

import re
from collections.abc import Collection, Sequence
from difflib import get_close_matches

from supplier_agent.domain.form.fields import Field
from supplier_agent.domain.form.price import SPEND
from supplier_agent.domain.form.request import in_dollars, key_names, normal_key

KEY = re.compile(r"(?<![^\s,;])([A-Za-z][\w-]{0,63}) ?= ?")
# Phones turn straight quotes into curly ones.
_QUOTED = re.compile(r"""(?:["“”„](.*?)["“”]|['‘’](.*?)['‘’])(?=[\s,;]*(?:$|[A-Za-z][\w-]{0,63} ?=))""", re.DOTALL)


def near(word: str, known: Collection[str], likeness: float) -> str | None:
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
            value, key = quoted[1] or quoted[2] or "", KEY.search(text, quoted.end())
        else:
            # An unquoted value runs to the next key. In prose, only a question that is still open counts,
            # even if it is misspelt: `confidental=yes` must not be posted as part of the purpose.
            open_names = {field.name for field in fields} - {name, *facts}
            keys = KEY.finditer(text, position)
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
    return names.get(near(normal_key(typed), names, 0.8) or "")
