"""Edits to a pack's files that a form can make: a policy's words, and the entries of rules.toml."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import tomlkit
from tomlkit.exceptions import TOMLKitError

from supplier_agent.files.decoding import decode
from supplier_agent.files.json_files import json_values
from supplier_agent.text.errors import InputError

MAX_EDITED_BYTES = 200_000
_TEXT_SUFFIXES = (".md", ".markdown", ".txt", ".toml")
_TABLES = ("rule", "field")


class Text(NamedTuple):
    title: str
    words: str


def is_editable(name: str, data: bytes) -> bool:
    return name.lower().endswith((".json", *_TEXT_SUFFIXES)) and len(data) <= MAX_EDITED_BYTES


def texts_of(name: str, data: bytes) -> list[Text]:
    """Give the whole of a text file, or each policy of a JSON list."""
    if not is_editable(name, data):
        raise InputError(f"{name} cannot be edited here. Download it, change it, and upload it again.")
    if name.lower().endswith(_TEXT_SUFFIXES):
        return [Text(name, decode(data, name) if data else "")]
    return [Text(f"{each.get('policy_id')}: {each.get('title')}", each["text"]) for each in _policies(name, data)]


def reworded(name: str, data: bytes, words: Sequence[str]) -> bytes:
    """Put new words in the place of those that `texts_of` gave. With the same words, the bytes stay as they are."""
    if [text.words.strip() for text in texts_of(name, data)] == [each.strip() for each in words]:
        return data
    if name.lower().endswith(_TEXT_SUFFIXES):
        return f"{words[0].strip()}\n".encode()
    policies = [each | {"text": text.strip()} for each, text in zip(_policies(name, data), words, strict=True)]
    kept = [each for each in policies if each["text"]]
    return f"{json.dumps(kept, indent=2, ensure_ascii=False, default=str)}\n".encode(errors="replace")


def new_policy(title: str, words: str) -> tuple[str, bytes]:
    """Give the name and the bytes of a file that holds one policy."""
    title = " ".join(title.split())
    name = "-".join(re.findall(r"[^\W_]+", title.lower()))[:40]
    if not (name and words.strip()):
        raise InputError("A policy needs a title and some text. Give both.")
    return f"{name}.md", f"# {title}\n\n{words.strip()}\n".encode()


def _policies(name: str, data: bytes) -> list[dict[str, Any]]:
    match json_values(data, name):
        case [list() as policies] if all(isinstance(p, dict) and isinstance(p.get("text"), str) for p in policies):
            return policies
    raise InputError(f"{name} is not a list of policies. Replace it, or remove it.")


class RulesFile:
    """rules.toml, in which an edit leaves comments and all other entries as they were."""

    def __init__(self, text: str) -> None:
        try:
            self.top: Any = tomlkit.parse(text)
        except (TOMLKitError, RecursionError) as error:
            raise InputError(f"rules.toml cannot be read: {error}. Mend its text.") from error
        for table in _TABLES:
            entries = self.top.get(table, [])
            if not (isinstance(entries, list) and all(isinstance(entry, dict) for entry in entries)):
                raise InputError(f"Each {table} of rules.toml must stand under [[{table}]]. Mend its text.")
        if not isinstance(self.top.get("auto_clear", {}), dict):
            raise InputError("`auto_clear` in rules.toml must be written as [auto_clear]. Mend its text.")

    @property
    def text(self) -> str:
        return tomlkit.dumps(self.top)

    def entries(self, table: str) -> list[dict[str, Any]]:
        return list(self.top.get(table, []))

    def put(self, entry: dict[str, Any], key: str, value: str | list[str]) -> None:
        """Set a key. An empty value removes it, and one that differs only in its spaces changes nothing."""
        if not value:
            entry.pop(key, None)
        elif str(entry.get(key, "")).split() != str(value).split():
            entry[key] = value

    def remove(self, table: str, places: Sequence[int]) -> None:
        for at in sorted(places, reverse=True):
            del self.top[table][at]
        if places and not self.top[table]:
            del self.top[table]

    def clear_when(self, when: str) -> None:
        """Set the condition under which no person is needed. With none, a person always is."""
        if not when:
            self.top.pop("auto_clear", None)
        elif "auto_clear" in self.top:
            self.put(self.top["auto_clear"], "when", when)
        else:
            self.top["auto_clear"] = {"when": when}

    def add_question(self, label: str, kind: str, choices: list[str]) -> None:
        name = "_".join(re.findall(r"[a-z0-9]+", label.lower()))[:40]
        if not name[:1].isalpha():
            name = f"question_{len(self.entries('field')) + 1}"
        if kind.endswith("choice") != bool(choices):
            raise InputError("Choices go with the answers “One of a list” and “Several of a list”, which need some.")
        field: dict[str, Any] = {"name": name, "label": label, "type": kind}
        self.put(field, "choices", choices)
        self.top.setdefault("field", tomlkit.aot()).append(field)
