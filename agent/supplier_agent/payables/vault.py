"""Suppliers' details, encrypted and erasable. Every call joins its caller's transaction."""

import json
import secrets
from collections.abc import Iterable
from dataclasses import dataclass, field

from supplier_agent.payables.commitments import SALT_BYTES, commit, file_value
from supplier_agent.payables.vault_keys import KeySource, VaultError, VaultKey
from supplier_agent.store import vault as rows
from supplier_agent.store.database import Connection

_SECRET = "secret/"  # Begins the id of a named secret. Any other id is a commitment.


@dataclass(frozen=True, repr=False)
class Entry:
    """One value, with all that an auditor needs to compute its commitment again."""

    commitment: str
    supplier: str
    field: str
    value: str  # For a file, its hash.
    salt: str  # In hex.
    terms: tuple[str, ...]
    file: bytes = b""


@dataclass
class Vault:
    source: KeySource
    _key: VaultKey | None = field(default=None, init=False, repr=False)

    def put(
        self, connection: Connection, supplier: str, name: str, value: str | bytes, terms: Iterable[str] = ()
    ) -> str:
        """Keep a field's text or file, and return its commitment. `find` finds it by any of `terms`."""
        salt = secrets.token_bytes(SALT_BYTES)
        text, file = (value, b"") if isinstance(value, str) else (file_value(value), value)
        entry = Entry(commit(salt, supplier, name, text), supplier, name, text, salt.hex(), tuple(terms), file)
        _write(connection, self.key(connection), entry)
        return entry.commitment

    def get(self, connection: Connection, commitment: str) -> Entry | None:
        """Give the entry, or None if it was erased or lost."""
        return self.get_many(connection, [commitment]).get(commitment)

    def get_many(self, connection: Connection, commitments: Iterable[str]) -> dict[str, Entry]:
        """Give the entries that are still there, by commitment. A changed row raises, and is never believed."""
        found = rows.rows_by_id(connection, list(dict.fromkeys(commitments)))
        return {row.id: _read(self._key_with(row.key_id), row) for row in found}

    def find(self, connection: Connection, *terms: str) -> list[Entry]:
        """Give every supplier's entries that were put with one of these terms."""
        in_use = rows.key_in_use(connection)
        if in_use is None:
            return []
        key = self._key_with(in_use)
        entries = self.get_many(connection, rows.ids_with_terms(connection, [key.blind(term) for term in terms]))
        return [entry for entry in entries.values() if set(terms) & set(entry.terms)]

    def erase(self, connection: Connection, supplier: str) -> int:
        """Delete a supplier's values, salts and index terms, and count the values. This needs no key."""
        return rows.delete_supplier(connection, supplier)

    def put_secret(self, connection: Connection, name: str, value: str | None) -> None:
        """Keep, replace or (with None) delete a secret of the installation's own, such as a token."""
        if value is None:
            rows.delete_row(connection, _SECRET + name)
        else:
            _write(connection, self.key(connection), Entry(_SECRET + name, "", name, value, "", ()))

    def secret(self, connection: Connection, name: str) -> str | None:
        entry = self.get(connection, _SECRET + name)
        return entry.value if entry else None

    def key(self, connection: Connection) -> VaultKey:
        """Give the key that opens the vault, or raise `VaultError`."""
        return self._key_with(rows.key_in_use(connection))

    def damaged(self, connection: Connection) -> int:
        """Count the rows that do not open, or do not match their commitment."""
        key, count = self.key(connection), 0
        for row in rows.all_rows(connection):
            try:
                _read(key, row)
            except VaultError:
                count += 1
        return count

    def rewrite(self, connection: Connection, new: VaultKey) -> int:
        """Encrypt and index every row under a new key, and count them. The commitments stay."""
        rows.begin_rewrite(connection)
        old = self.key(connection)
        for row in rows.all_rows(connection):
            _write(connection, new, _read(old, row))
        rows.leave_no_copy(connection)
        return rows.count_rows(connection)

    def _key_with(self, key_id: str | None) -> VaultKey:
        key = self._key
        if key is None or key.id != key_id:
            key = self._key = self.source.key(key_id)
        return key


def _write(connection: Connection, key: VaultKey, entry: Entry) -> None:
    head = json.dumps([entry.supplier, entry.field, entry.value, entry.salt, entry.terms])
    sealed = key.seal(head.encode() + b"\n" + entry.file, entry.commitment)
    rows.put_row(connection, rows.Row(entry.commitment, entry.supplier, key.id, sealed), map(key.blind, entry.terms))


def _read(key: VaultKey, row: rows.Row) -> Entry:
    try:
        head, _, file = key.open(row.sealed, row.id).partition(b"\n")
        supplier, name, value, salt, terms = json.loads(head)
        committed = row.id.startswith(_SECRET) or commit(bytes.fromhex(salt), supplier, name, value) == row.id
        if committed and supplier == row.supplier and (not file or file_value(file) == value):
            return Entry(row.id, supplier, name, value, salt, tuple(terms), file)
    except (ValueError, TypeError):
        pass
    raise VaultError(
        f"A value in the vault was changed or damaged, so it is not used (supplier {row.supplier or 'none'}). "
        "Restore a backup, or erase that supplier's details and ask for them again."
    )
