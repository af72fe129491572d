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
    """True if the content is new."""
    return put_new(connection, blobs, {"hash": content_hash(data), "data": data})


def get_blob(connection: Connection, digest: str) -> bytes:
    data = connection.scalar(select(blobs.c.data).where(blobs.c.hash == digest))
    if not isinstance(data, bytes) or content_hash(data) != digest:
        raise LedgerError(f"the stored file {digest[:12]} is missing or changed")
    return data


def damaged_blobs(database: Database) -> Iterator[str]:
    """One at a time, since each may be large."""
    last = ""
    while True:
        with database.read() as connection:
            row = connection.execute(select(blobs).where(blobs.c.hash > last).order_by(blobs.c.hash).limit(1)).first()
        if row is None:
            return
        if not isinstance(row.data, bytes) or content_hash(row.data) != row.hash:
            yield row.hash
        last = row.hash
