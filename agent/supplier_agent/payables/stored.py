"""Puts a supplier's details into the vault, and reads them back by their commitments."""

from collections.abc import Mapping

from supplier_agent.domain.details.values import ACCOUNT, Details, terms_for
from supplier_agent.payables.vault import Vault
from supplier_agent.store.database import Connection

TAX_FORM = "tax_form"


def store(
    vault: Vault, connection: Connection, supplier_id: str, details: Details, tax_form: bytes | None = None
) -> dict[str, str]:
    """Keeps each field, and gives the commitments."""
    commitments = store_fields(vault, connection, supplier_id, details.to_fields())
    if tax_form:
        commitments[TAX_FORM] = vault.put(connection, supplier_id, TAX_FORM, tax_form)
    return commitments


def store_fields(vault: Vault, connection: Connection, supplier_id: str, fields: Mapping[str, str]) -> dict[str, str]:
    return {
        name: vault.put(connection, supplier_id, name, text, terms_for(name, text)) for name, text in fields.items()
    }


def load(vault: Vault, connection: Connection, commitments: Mapping[str, str]) -> Details | None:
    """Gives the details, or None if any of them was erased or lost."""
    wanted = {name: commitment for name, commitment in commitments.items() if name != TAX_FORM}
    entries = vault.get_many(connection, wanted.values())
    if ACCOUNT not in wanted or len(entries) < len(wanted):
        return None
    return Details.from_fields({name: entries[commitment].value for name, commitment in wanted.items()})
