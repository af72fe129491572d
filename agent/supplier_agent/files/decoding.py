"""The one place where a file's bytes become text."""

from charset_normalizer import from_bytes

from supplier_agent.text.errors import InputError

# Strictest first: nearly any bytes are valid cp1252. Given more code pages, short files are misread.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
# The default takes a short name with several accents for noise.
_NOISE_ALLOWED = 2.0


def decode(data: bytes, name: str) -> str:
    """Read a file as editors on Windows, macOS and Linux save it. Every line then ends in a line feed."""
    if data.startswith(b"{\\rtf"):
        raise InputError(f"{name} is an RTF file; save it as plain text. In TextEdit: Format > Make Plain Text.")
    matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=_NOISE_ALLOWED, preemptive_behaviour=False)
    match = min(matches, key=lambda found: _ENCODINGS.index(found.encoding), default=None)
    if match is None or "\0" in str(match):
        raise InputError(f"{name} cannot be read as text; save it as plain text in UTF-8.")
    return str(match).lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def tidy(text: str) -> str:
    """Make spaces plain, so that a typed quote matches, and drop NULs and half emoji, which databases refuse."""
    storable = text.replace("\0", "").encode(errors="replace").decode()
    return "\n".join(" ".join(line.split()) for line in storable.splitlines()).strip()
