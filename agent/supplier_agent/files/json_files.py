"""JSON files as people save them."""

import json
import re
from decimal import Decimal
from typing import Any

from supplier_agent.files.decoding import decode
from supplier_agent.text.errors import InputError, remedy
from supplier_agent.text.values import shorten

MAX_JSON_BYTES = 1_000_000

_NOT_SPACE = re.compile(r"\S")
# Texts come first, so that nothing inside one is taken for a slip.
_TEXT_OR_SLIP = re.compile(
    r"""(?P<text>"(?:[^"\\\n]|\\.)*+"?) | [“”](?P<curly>[^"“”\n]*+)[“”]
    | //.* | ^```.* | \xa0 | ,(?=(?:\s|//.*)*+[]}])""",
    re.VERBOSE | re.MULTILINE,
)


def read_json(data: bytes, name: str) -> list[Any]:
    """Return the items of a list, or of JSON Lines. A single object is one item."""
    if len(data) > MAX_JSON_BYTES:
        raise InputError(
            f"{name} is larger than the limit of {MAX_JSON_BYTES:,} bytes. Check that it is the right file."
        )
    return [item for value in json_values(data, name) for item in (value if isinstance(value, list) else [value])]


def json_values(data: bytes, name: str) -> list[Any]:
    """Read every value in the file. Trailing commas, `//` comments, code fences and curly quotes do no harm."""
    text = _TEXT_OR_SLIP.sub(_mended, decode(data, name))
    decoder = json.JSONDecoder(parse_float=Decimal, object_pairs_hook=lambda pairs: _unique(pairs, name))
    values, position = [], 0
    try:
        while start := _NOT_SPACE.search(text, position):
            value, position = decoder.raw_decode(text, start.start())
            values.append(value)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{name}, line {error.lineno}, column {error.colno}: this is not valid JSON ({error.msg}). "
            + remedy(text, error.lineno)
        ) from error
    except (RecursionError, ValueError, ArithmeticError) as error:
        raise InputError(f"{name} is nested too deeply or holds an enormous number. Simplify it.") from error
    return values


def read_request(data: bytes, name: str) -> dict[str, Any]:
    return _one(data, name, 'one request, as a JSON object: {"supplier_name": "…", …}')


def read_details(data: bytes, name: str) -> dict[str, Any]:
    return _one(data, name, 'the details of one supplier, as a JSON object: {"account_holder": "…", …}')


def _one(data: bytes, name: str, what: str) -> dict[str, Any]:
    items = read_json(data, name)
    if len(items) != 1 or not isinstance(items[0], dict):
        raise InputError(f"{name} must hold {what}.")
    return items[0]


def _mended(found: re.Match[str]) -> str:
    """Mend a slip with text of the same length, so that an error's line and column stay true."""
    if found["curly"] is not None:
        return f'"{found["curly"]}"'
    return found["text"] or " " * len(found[0])


def _unique(pairs: list[tuple[str, Any]], name: str) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise InputError(f"{name} gives {shorten(key, 60)} twice. Keep one.")
        found[key] = value
    return found
