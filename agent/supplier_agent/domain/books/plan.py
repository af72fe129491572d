"""What the books should hold, and the changes that would make it so."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from supplier_agent.domain.books.events import Doubt, How
from supplier_agent.domain.books.links import Link
from supplier_agent.domain.books.matching import VendorIndex, is_certain, key_for, plain_name, resembles
from supplier_agent.domain.books.spelling import is_same
from supplier_agent.domain.books.system import Abilities, Vendor
from supplier_agent.domain.details.account import Account

MAX_CANDIDATES = 10
Action = Literal[
    "create",
    "link",
    "unlink",
    "doubt",
    "confidential",
    "account",
    "account_found",
    "account_withheld",
    "account_by_hand",
    "suspend",
    "suspend_by_hand",
    "suspend_found",
    "reinstate",
    "reinstate_by_hand",
]


@dataclass(frozen=True)
class Payable:
    commitment: str
    account: Account
    holder: str = field(repr=False)
    request_id: str  # Empty if it was imported.
    earlier: tuple[Account, ...]  # What it may replace: the one that we wrote, or else the last in force.


@dataclass(frozen=True)
class Supplier:
    """A supplier as the ledger has it."""

    id: str
    name: str
    link: Link
    at: str = ""  # When it was last approved, or its account took force.
    tax_id: str | None = None
    request_id: str = ""  # Its latest approval. Empty if it was only imported.
    formerly: tuple[str, ...] = ()  # The suppliers whose approvals it renews under a new name.
    stands: bool = True  # It has an approval that runs, or an account to be paid to.
    kept_back: bool = False  # It is confidential, and its owner has not let it go.
    suspended: bool = False
    payable: Payable | None = None

    @property
    def belongs(self) -> bool:
        """Says whether the books should have it even if they do not yet."""
        return bool(self.request_id or self.link.wanted) and self.stands and not self.suspended

    @property
    def has_news(self) -> bool:
        """Says, without a look at the books, whether something is still to be passed on."""
        link = self.link
        if self.kept_back:
            return self.belongs and not link.owner_asked
        if not link.vendor_id:
            return self.belongs and not link.doubt
        dealt_with = (link.written, link.refused, link.withheld)
        return self.suspended != link.suspended or bool(self.payable and self.payable.commitment not in dealt_with)


@dataclass(frozen=True)
class Change:
    action: Action
    supplier: Supplier
    vendors: tuple[Vendor, ...] = ()  # The vendor, or a doubt's candidates.
    how: How = "matched"
    why: Doubt = "like_name"


class Pairing:
    """Gives each supplier its vendor, a create or a doubt. No vendor goes to two suppliers."""

    def __init__(self, suppliers: Sequence[Supplier], vendors: Iterable[Vendor], company: str) -> None:
        self._suppliers, self._index, self._company = suppliers, VendorIndex(vendors), company
        self._own = {each.id: each.link.vendor_id for each in suppliers if self._is_sound(each)}
        self._taken = set(self._own.values())
        self._names = Counter(plain_name(each.name) for each in suppliers if not each.kept_back)

    def changes(self) -> list[Change]:
        """Settles what is certain first, so that a likeness never takes a vendor from its own supplier."""
        changes, left = [], [each for each in self._suppliers if not self._is_sound(each)]
        for find in (self._known, self._by_name):
            unmatched = []
            for supplier in left:
                vendor = None if supplier.kept_back else find(supplier)
                if vendor and vendor.id not in self._taken:
                    self._taken.add(vendor.id)
                    self._own[supplier.id] = vendor.id
                    changes.append(Change("link", supplier, (vendor,), "created" if supplier.link.begun else "matched"))
                else:
                    unmatched.append(supplier)
            left = unmatched
        return [*changes, *(change for supplier in left for change in self._unmatched(supplier))]

    def _is_sound(self, supplier: Supplier) -> bool:
        vendor = self._index.by_id.get(supplier.link.vendor_id)
        return bool(vendor and not vendor.merged_into and supplier.link.company == self._company)

    def _known(self, supplier: Supplier) -> Vendor | None:
        """Finds it through a merge, or by our key. A merge into a stranger would hand it the account."""
        link, linked = supplier.link, self._index.by_id.get(supplier.link.vendor_id)
        own = linked if linked and link.company == self._company else self._index.by_key.get(key_for(supplier.id))
        left = self._index.successor(own)
        return left if left is None or left is own or resembles(supplier.name, supplier.tax_id, left) else None

    def _by_name(self, supplier: Supplier) -> Vendor | None:
        link = supplier.link
        if link.begun:
            return landed(supplier.id, link.begun.name, self._index.namesakes(link.begun.name, None))
        if link.wanted or self._names[plain_name(supplier.name)] > 1:
            return None
        found = self._index.namesakes(supplier.name, supplier.tax_id)
        live = [vendor for vendor in found if vendor.active]
        if len(live) == 1 and live[0].is_supplier and is_certain(supplier.name, supplier.tax_id, live[0]):
            return live[0]
        return None

    def _unmatched(self, supplier: Supplier) -> Iterator[Change]:
        link = supplier.link
        if link.vendor_id:
            yield Change("unlink", supplier)
        if supplier.kept_back:
            if supplier.belongs:
                yield Change("confidential", supplier)
            return
        if link.wanted:
            if supplier.belongs:
                yield Change("create", supplier)
            return
        if not (supplier.belongs or supplier.payable or supplier.suspended):
            return
        found = self._index.namesakes(supplier.name, supplier.tax_id)
        alike = [vendor for vendor in self._index.alike(supplier.name) if vendor.id not in self._taken]
        former = [self._index.by_id[self._own[each]] for each in supplier.formerly if each in self._own]
        candidates = tuple({each.id: each for each in (*former, *found, *alike) if each.id}.values())[:MAX_CANDIDATES]
        if link.vendor_id and link.company == self._company:
            yield Change("doubt", supplier, candidates, why="gone")
        elif link.doubt:
            yield Change("doubt", supplier, candidates, why=link.doubt.why)
        elif supplier.suspended and not any(vendor.active for vendor in candidates):
            return
        elif former:
            yield Change("doubt", supplier, candidates, why="renamed")
        elif found or alike:
            yield Change("doubt", supplier, candidates, why=self._why(found))
        elif supplier.belongs:
            self._index.add(Vendor("", supplier.name))
            self._taken.add("")
            yield Change("create", supplier)

    def _why(self, found: Sequence[Vendor]) -> Doubt:
        if len(found) != 1:
            return "several" if found else "like_name"
        if found[0].id in self._taken:
            return "taken"
        if not found[0].active:
            return "inactive"
        return "like_name" if found[0].is_supplier else "not_supplier"


def landed(supplier_id: str, name: str, vendors: Sequence[Vendor]) -> Vendor | None:
    """Finds the vendor that a create of ours made: by our key, or by its name where the system keeps no key."""
    ours = [vendor for vendor in vendors if vendor.key == key_for(supplier_id)]
    named = [each for each in vendors if each.name == name and each.is_supplier and each.active and not each.key]
    return (ours or named)[0] if len(ours or named) == 1 else None


def upkeep(supplier: Supplier, vendor: Vendor, abilities: Abilities) -> list[Change]:
    """Lists what a supplier's own vendor lacks."""
    if supplier.kept_back:
        return []
    switch = _switch(supplier, vendor, abilities)
    account = _account(supplier, vendor, abilities, vendor.active or switch == "reinstate")
    return [Change(action, supplier, (vendor,)) for action in (switch, account) if action]


def holds_only(vendor: Vendor, *accounts: Account) -> bool:
    return all(any(is_same(text, account) for account in accounts) for text in vendor.accounts)


def _switch(supplier: Supplier, vendor: Vendor, abilities: Abilities) -> Action | None:
    if supplier.suspended == supplier.link.suspended:
        return None
    if not supplier.suspended:
        return "reinstate_by_hand" if supplier.link.by_hand else "reinstate"
    if not vendor.active:
        return "suspend_found"
    return "suspend" if abilities.can_suspend else "suspend_by_hand"


def _account(supplier: Supplier, vendor: Vendor, abilities: Abilities, active: bool) -> Action | None:
    link, payable = supplier.link, supplier.payable
    if payable is None:
        return None
    was_there = link.written == payable.commitment
    if vendor.accounts and holds_only(vendor, payable.account):
        return None if was_there else "account_found"
    if link.refused == payable.commitment:
        return None
    if not abilities.holds_accounts:
        return "account_by_hand"
    # Once the new account was there, an old one can only have been put back by someone, and that must be seen.
    replaceable = () if was_there else (payable.account, *payable.earlier)
    return "account" if active and holds_only(vendor, *replaceable) else "account_withheld"
