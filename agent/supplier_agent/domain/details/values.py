"""A supplier's details, and the fields in which the vault keeps them."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from supplier_agent.domain.details.account import Account

ACCOUNT = "account"
_TEXTS = ("legal_name", "address", "tax_id", "company_number", "bank_name", "email", "phone")


@dataclass(frozen=True, repr=False)
class Owner:
    name: str
    percent: Decimal
    owners: tuple["Owner", ...] = ()


@dataclass(frozen=True, repr=False)
class Details:
    account_holder: str
    country: str  # The supplier's, not the bank's.
    account: Account
    legal_name: str | None = None
    address: str | None = None
    tax_id: str | None = None
    company_number: str | None = None
    bank_name: str | None = None
    email: str | None = None
    phone: str | None = None  # It came with the details, so it can never serve their call-back.
    owners: tuple[Owner, ...] = ()

    def to_fields(self) -> dict[str, str]:
        """Return one text for each field that is filled. Each gets its own commitment."""
        fields = {ACCOUNT: self.account.canonical, "account_holder": self.account_holder, "country": self.country}
        fields |= {name: getattr(self, name) for name in _TEXTS}
        fields["bic"] = self.account.bic or ""
        if self.owners:
            fields["owners"] = json.dumps(owners_as_json(self.owners), ensure_ascii=False, separators=(",", ":"))
        return {name: text for name, text in fields.items() if text}

    @classmethod
    def from_fields(cls, fields: Mapping[str, str]) -> "Details":
        """Undo `to_fields`. Nothing is checked again, so a newer bank table cannot refuse what was stored."""
        account = Account.from_canonical(fields[ACCOUNT], fields.get("bic"))
        owners = _owners_from(json.loads(fields.get("owners", "[]")))
        texts = {name: fields.get(name) for name in _TEXTS}
        return cls(fields.get("account_holder", ""), fields.get("country", ""), account, owners=owners, **texts)

    def as_json(self) -> dict[str, Any]:
        """Return every value, under the keys that `parse_details` reads. Only a reveal may show this."""
        values = vars(self) | vars(self.account) | {"owners": owners_as_json(self.owners), ACCOUNT: None}
        return {name: value for name, value in values.items() if value}


def terms_for(field: str, value: str) -> tuple[str, ...]:
    """Return the terms by which the vault finds a field's value at another supplier."""
    if field == ACCOUNT:
        return Account.from_canonical(value).index_terms
    if field == "email":
        return (f"email:{mailbox(value)}",)
    return (f"phone:{value}",) if field == "phone" else ()


def mailbox(address: str) -> str:
    """Reduce an address to its mailbox, which `+tags` and Gmail's dots do not change."""
    name, _, domain = address.casefold().partition("@")
    name = name.partition("+")[0]
    return f"{name.replace('.', '')}@gmail.com" if domain in ("gmail.com", "googlemail.com") else f"{name}@{domain}"


def every_owner(owners: Sequence[Owner]) -> Iterator[Owner]:
    for owner in owners:
        yield owner
        yield from every_owner(owner.owners)


def owners_as_json(owners: Sequence[Owner]) -> list[dict[str, Any]]:
    return [{"name": o.name, "percent": str(o.percent), "owners": owners_as_json(o.owners)} for o in owners]


def _owners_from(items: list[dict[str, Any]]) -> tuple[Owner, ...]:
    return tuple(Owner(item["name"], Decimal(item["percent"]), _owners_from(item["owners"])) for item in items)
