"""Which vendor each supplier is."""

from supplier_agent.domain.approval import events as e
from supplier_agent.domain.approval.imported import supplier_stream
from supplier_agent.domain.approval.people import Actor
from supplier_agent.domain.books.events import How, VendorDoubted, VendorLinked, VendorReleased, VendorWanted
from supplier_agent.domain.books.links import Link, link_of
from supplier_agent.domain.books.system import Vendor
from supplier_agent.payables.accounts import BESIDE_THE_POINT
from supplier_agent.register.suppliers import lock_register
from supplier_agent.store.cases import Cases
from supplier_agent.store.database import Connection
from supplier_agent.store.ledger.supplier_streams import suppliers_with


class Links:
    def __init__(self, cases: Cases) -> None:
        self._cases = cases

    def of(self, connection: Connection, supplier_id: str) -> Link:
        return link_of(self._cases.ledger.whole(connection, supplier_stream(supplier_id)))

    def everyone(self, connection: Connection) -> dict[str, Link]:
        """Gives the link of each supplier that has a vendor, from one query."""
        return {key: link for key, link in self.with_doubts(connection).items() if link.vendor_id}

    def by_vendor(self, connection: Connection) -> dict[str, str]:
        """Gives each linked supplier's id by its vendor's."""
        return {link.vendor_id: supplier_id for supplier_id, link in self.everyone(connection).items()}

    def with_doubts(self, connection: Connection) -> dict[str, Link]:
        kinds = (VendorLinked, VendorDoubted, VendorReleased, VendorWanted)
        chains = suppliers_with(connection, self._cases.ledger, *kinds, without=BESIDE_THE_POINT)
        return {supplier_id: link_of(entries) for supplier_id, entries in chains}

    def add(
        self,
        connection: Connection,
        supplier_id: str,
        vendor: Vendor,
        company: str,
        actor: Actor,
        how: How = "imported",
    ) -> None:
        linked = VendorLinked(name=vendor.name, company=company, vendor_id=vendor.id, how=how, link=vendor.link)
        self.note(connection, supplier_id, linked, actor)

    def note(self, connection: Connection, supplier_id: str, event: e.Event, actor: Actor) -> None:
        lock_register(connection)
        self._cases.ledger.append(connection, supplier_stream(supplier_id), [event], actor)
