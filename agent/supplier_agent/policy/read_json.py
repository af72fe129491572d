"""Read policies from a JSON list. Keys of the company's own, such as an owner, are left alone."""

from collections.abc import Iterator

from supplier_agent.files.decoding import tidy
from supplier_agent.files.json_files import json_values
from supplier_agent.files.section import Section
from supplier_agent.text.errors import SetupError

_SHAPE = '{"policy_id": "POL-001", "title": "...", "text": "..."}'


def read_json(data: bytes, file: str) -> Iterator[Section]:
    values = json_values(data, file)
    if len(values) != 1 or not isinstance(values[0], list):
        raise SetupError(f"{file} is not a list of policies. Write it as [{_SHAPE}], or move it out of the pack.")
    for number, entry in enumerate(values[0], start=1):
        place = f"entry {number}"
        policy_id, title, text = (_field(entry, key, f"{file}, {place}") for key in ("policy_id", "title", "text"))
        yield Section(policy_id, title, text, place)


def _field(entry: object, key: str, place: str) -> str:
    if not isinstance(entry, dict) or key not in entry:
        raise SetupError(f'{place} has no "{key}". Write each policy as {_SHAPE}.')
    value = entry[key]
    text = tidy(value) if isinstance(value, str) else ""
    if not text:
        raise SetupError(f'{place}: "{key}" is empty or not text. Give it some text in double quotes.')
    return text
