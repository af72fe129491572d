"""Files stored once, by the hash of their content."""

import hashlib
from collections.abc import Iterator

from sqlalchemy import Connection, select

from supplier_agent.store.database import Database, put_new
from supplier_agent.store.schema import blobs
from supplier_agent.text.errors import LedgerError


def content_hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def put_blob(connection: Connection, data: bytes) -> bool:
    """Store the content, and tell whether it is new."""
    return put_new(connection, blobs, {"hash": content_hash(data), "data": data})


def get_blob(connection: Connection, digest: str) -> bytes:
    data = connection.scalar(select(blobs.c.data).where(blobs.c.hash == digest))
    if not isinstance(data, bytes) or content_hash(data) != digest:
        raise LedgerError(f"the stored file {digest[:12]} is missing or changed")
    return data


def has_blob(connection: Connection, digest: str) -> bool:
    return connection.scalar(select(blobs.c.hash).where(blobs.c.hash == digest)) is not None


def damaged_blobs(database: Database) -> Iterator[str]:
    """Yield the hash of each file that was changed. They are read one at a time, since each may be large."""
    for digest, data in database.rows(select(blobs), 1):
        if not isinstance(data, bytes) or content_hash(data) != digest:
            yield digest
