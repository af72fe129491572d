"""The one place where a file's bytes become text."""

import io
from collections.abc import Iterator

from supplier_agent.text.errors import InputError

ZIPPED = b"PK\x03\x04"  # How a .docx or .xlsx file begins.
OLD_OFFICE = b"\xd0\xcf\x11\xe0"  # How a .doc or .xls file begins, and a newer one that has a password.
# Strictest first: nearly any bytes are valid cp1252. Given more code pages, short files are misread.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
# The default takes a short name with several accents for noise.
_NOISE_ALLOWED = 2.0
_SAMPLE_BYTES = 4_000_000


def decode(data: bytes, name: str) -> str:
    """Read a file as editors on Windows, macOS and Linux save it. Every line then ends in a line feed."""
    return decode_as(data, name, "", "save it as plain text in UTF-8")[0]


def decode_as(data: bytes, name: str, encoding: str, remedy: str) -> tuple[str, str]:
    """Return a file's text, and the encoding in which it was read: the given one, or else the assumed one."""
    if data.startswith(b"{\\rtf"):
        raise InputError(f"{name} is an RTF file; save it as plain text. In TextEdit: Format > Make Plain Text.")
    text, encoding = _given(data, name, encoding) if encoding else _assumed(data)
    if not encoding or "\0" in text:
        raise InputError(f"{name} cannot be read as text; {remedy}.")
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n"), encoding


def decoded_lines(data: bytes, name: str) -> Iterator[str]:
    """Yield a large file's lines one at a time, in the encoding that its beginning is read in."""
    whole_characters = (end for end in range(_SAMPLE_BYTES, len(data), 4) if data[end - 1 : end].isascii())
    _, encoding = decode_as(data[: next(whole_characters, len(data))], name, "", "save it as plain text in UTF-8")
    try:
        for line in io.TextIOWrapper(io.BytesIO(data), encoding):
            yield line.removeprefix("\ufeff")
    except UnicodeError:
        raise InputError(f"{name} is not all in {encoding}; save it as plain text in UTF-8.") from None


def _given(data: bytes, name: str, encoding: str) -> tuple[str, str]:
    try:
        return data.decode(encoding), encoding
    except LookupError:
        raise InputError(f"“{encoding}” is not an encoding. Give one such as utf-8, cp1251 or mac_roman.") from None
    except ValueError:
        raise InputError(f"{name} is not in the encoding {encoding}. Give another, or save it in UTF-8.") from None


def _assumed(data: bytes) -> tuple[str, str]:
    from charset_normalizer import from_bytes

    matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=_NOISE_ALLOWED, preemptive_behaviour=False)
    match = min(matches, key=lambda found: _ENCODINGS.index(found.encoding), default=None)
    return ("", "") if match is None else (str(match), match.encoding.replace("_", "-"))


def tidy(text: str) -> str:
    """Make spaces plain, so that a typed quote matches, and drop NULs and half emoji, which databases refuse."""
    storable = text.replace("\0", "").encode(errors="replace").decode()
    return "\n".join(" ".join(line.split()) for line in storable.splitlines()).strip()
