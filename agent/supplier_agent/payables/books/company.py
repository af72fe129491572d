"""Which company's books the links belong to. The ledger says so, since the vault may be lost."""

from supplier_agent.domain.approval.people import Actor
from supplier_agent.domain.books.events import BooksConnected, VendorUnlinked
from supplier_agent.payables.books.links import Links
from supplier_agent.register.suppliers import lock_register
from supplier_agent.store.cases import Cases
from supplier_agent.store.database import Connection, lock
from supplier_agent.text.errors import Denied


def connected(cases: Cases, connection: Connection) -> BooksConnected | None:
    events = (entry.event for entry in cases.ledger.newest_first(connection, BooksConnected))
    return next((event for event in events if isinstance(event, BooksConnected)), None)


def note_connection(cases: Cases, connection: Connection, new: BooksConnected, switch: bool, actor: Actor) -> int:
    """Records a connection, and counts the links that it ends. One company's vendor ids mean nothing in another."""
    lock_register(connection)
    lock(connection, "system")
    old, links, ended = connected(cases, connection), Links(cases), 0
    if old and (old.system, old.company_id) != (new.system, new.company_id):
        held = links.with_doubts(connection)
        ended = sum(bool(link.vendor_id) for link in held.values())
        if ended and not switch:
            raise Denied(
                f"Nothing was changed. You reached {new.company} in {new.system}, but suppliers are linked to other "
                f"books: {old.company} in {old.system} ({ended:,} in all). Connect those again, or add --switch to "
                "end the links."
            )
        for supplier_id in (key for key, link in held.items() if link.vendor_id or link.doubt):
            links.note(connection, supplier_id, VendorUnlinked(), actor)
    cases.ledger.append(connection, "system", [new], actor)
    return ended
