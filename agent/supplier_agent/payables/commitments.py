"""What the ledger holds in place of a value. Without its salt, a commitment says nothing about the value."""

import hashlib
import hmac

import rfc8785

VERSION = 1
SALT_BYTES = 32


def commit(salt: bytes, supplier: str, field: str, value: str) -> str:
    message = rfc8785.dumps({"version": VERSION, "supplier": supplier, "field": field, "value": value})
    return hmac.new(salt, message, "sha256").hexdigest()


def file_value(data: bytes) -> str:
    """Give the text that stands for a file in its commitment."""
    return f"sha256:{hashlib.sha256(data).hexdigest()}"
