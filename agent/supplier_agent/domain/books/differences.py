"""Where the books' suppliers and accounts disagree with what was approved."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from supplier_agent.domain.books.alarms import BooksWatched, Difference, Kind
from supplier_agent.domain.books.spelling import is_same, squeezed
from supplier_agent.domain.books.system import Vendor
from supplier_agent.domain.details.account import Account
from supplier_agent.text.company_names import name_key

Mark = Callable[[str], str]  # A keyed hash, which tells nothing to whoever lacks the vault.


@dataclass(frozen=True, repr=False)
class Approved:
    """A supplier of the register, as the books are compared with it."""

    id: str
    name: str
    name_keys: frozenset[str] = frozenset()
    vendor_id: str = ""
    stands: bool = True  # False once each of its approvals is cancelled.
    confidential: bool = False
    account: Account | None = None  # In force.
    cooling: Account | None = None
    outgoing: tuple[Account, ...] = ()  # What the account in force replaces, until we have written that.
    lost: bool = False  # An account is in force, but the vault no longer holds it.


@dataclass(frozen=True)
class Comparison:
    suppliers: Sequence[Approved]
    at_connection: BooksWatched
    mark: Mark
    watches_accounts: bool = True
    ignores: Callable[[str], bool] = lambda _: False  # Finance said that this payee needs no approval.

    def differences(self, vendors: Sequence[Vendor]) -> Iterator[Difference]:
        """Yields where the books differ from the approvals.

        An archived or merged vendor cannot be paid, so it is passed over until it is in use again.
        """
        in_use = {vendor.id: vendor for vendor in vendors if vendor.active and not vendor.merged_into}
        old_vendors, old_accounts = set(self.at_connection.vendors), set(self.at_connection.accounts)
        linked = {supplier.vendor_id: supplier for supplier in self.suppliers}
        named: dict[str, list[Approved]] = defaultdict(list)
        for each in self.suppliers:
            for key in each.name_keys:
                named[key].append(each)
        for vendor in in_use.values():
            alike = [linked[vendor.id]] if vendor.id in linked else named.get(name_key(vendor.name), [])
            supplier = min(alike, key=lambda each: (each.vendor_id in in_use, not each.stands), default=None)
            is_second = supplier is not None and supplier.vendor_id != vendor.id and supplier.vendor_id in in_use
            is_new = vendor.is_supplier and vendor.id not in old_vendors and vendor.id not in linked
            why = self._unapproved(vendor, supplier, is_second) if is_new else ""
            if why:
                yield _difference(f"vendor:{vendor.id}", "unapproved_supplier", vendor, supplier, why)
            if self.watches_accounts and (supplier or (vendor.is_supplier and not why)):
                yield from self._accounts(vendor, supplier, old_accounts)

    def _unapproved(self, vendor: Vendor, supplier: Approved | None, is_second: bool) -> str:
        if supplier is None:
            return "" if self.ignores(vendor.name) else "It appeared in the books with no approval."
        if is_second:
            return "A second supplier of this name appeared in the books. Only the first is approved."
        return "" if supplier.stands else "It appeared in the books, but its approval was cancelled."

    def _accounts(self, vendor: Vendor, known: Approved | None, old_accounts: set[str]) -> Iterator[Difference]:
        supplier = known or Approved("", vendor.name[:255])
        allowed = [account for account in (supplier.account, *supplier.outgoing) if account]
        others = [text for text in held_by(vendor) if not any(is_same(text, account) for account in allowed)]
        for text in others:
            mark = account_mark(vendor, text, self.mark)
            if supplier.cooling and is_same(text, supplier.cooling):
                why = "The books hold the new account already, and it is still cooling off."
            elif supplier.account and len(others) < len(held_by(vendor)):
                why = "The books hold another account beside the approved one."
            elif supplier.account:
                why = "The account in the books is not the approved one."
            elif supplier.lost:
                why = "The vault no longer holds the approved account, so the one in the books cannot be checked."
            elif mark in old_accounts:
                continue
            else:
                why = "The books hold an account, and none is approved."
            yield _difference(f"account:{mark}", "wrong_account", vendor, supplier, why)


def held_by(vendor: Vendor) -> list[str]:
    return [text for text in vendor.accounts if squeezed(text)]


def account_mark(vendor: Vendor, text: str, mark: Mark) -> str:
    return mark(f"{vendor.id}:{squeezed(text)}")


def _difference(key: str, kind: Kind, vendor: Vendor, supplier: Approved | None, text: str) -> Difference:
    """Names an approved supplier as the register does, since whoever changed the books may have renamed it there."""
    found = Difference(key=key, kind=kind, supplier_name=vendor.name[:255], text=text, link=vendor.link)
    if supplier is None:
        return found
    known = {"supplier_name": supplier.name, "supplier_id": supplier.id, "confidential": supplier.confidential}
    return found.model_copy(update=known)
