"""Xero's contacts, bills and credit notes. The free tier allows 1,000 calls a day, so each call carries much."""

import hashlib
import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from functools import partial
from typing import Any, TypeVar
from uuid import UUID

from supplier_agent.domain.books.system import Abilities, Bill, NameTaken, NewVendor, NotSaved, Vendor
from supplier_agent.domain.details.account import Account
from supplier_agent.text.errors import SetupError, Unavailable
from supplier_bot.books.http import Caller, Reply
from supplier_bot.books.systems import Company, OAuth, System

API = "/api.xro/2.0"
PAGE_SIZE, MAX_PAGES = 1000, 500
MAX_NAME, MAX_NUMBER = 255, 50
COUNTED = ("AUTHORISED", "PAID")
UNREADABLE = "Xero's reply is not what its description promises. Try again later, and check BOOKS_URL if it is set."

Row = Mapping[str, Any]
T = TypeVar("T")


@dataclass
class Xero:
    caller: Caller
    name: str = "Xero"
    batch_size: int = 50

    def company(self) -> str:
        return _organisation(self._call("GET", "/Organisation")).name

    def abilities(self) -> Abilities:
        """Rules out suspending: Xero can only archive, and it is unconfirmed that its API can undo that."""
        return Abilities(holds_accounts=True, can_suspend=False)

    def vendors(self, since: datetime | None = None) -> Iterator[Vendor]:
        """Yields every contact whatever `since` is, since an edit of the account may not move a contact's date."""
        return self._contacts()

    def vendor(self, vendor_id: str) -> Vendor | None:
        if not _is_id(vendor_id):
            return None
        reply = self._call("GET", f"/Contacts/{vendor_id}")
        return None if reply.status == 404 else _read(_vendor, _only(reply, "Contacts"))

    def find(self, key: str, name: str) -> list[Vendor]:
        if re.search(r'["\\]', key + name):  # Xero's filters have no known way to escape these.
            found = list(self._contacts())
        else:
            found = [*self._contacts(where=f'ContactNumber=="{key}"'), *self._contacts(where=f'Name=="{name}"')]
        same = {each.id: each for each in found if (key and each.key == key) or each.name.casefold() == name.casefold()}
        return list(same.values())

    def create(self, key: str, name: str, attempt: str) -> Vendor:
        [result] = self.create_many([NewVendor(key, name)], attempt)
        if isinstance(result, NotSaved):
            raise result
        return result

    def create_many(self, wanted: Sequence[NewVendor], attempt: str) -> list[Vendor | NotSaved]:
        """Creates each, or returns the contact that an earlier try made: Xero forgets a try after six minutes."""
        results = {each.key: fault for each in wanted if (fault := _too_long(each))}
        made = self._put([each for each in wanted if each.key not in results], attempt)
        if any(isinstance(result, NotSaved) for result in made.values()):
            made |= {each.key: each for each in self._contacts() if each.key in made}
        return [results.get(each.key) or made[each.key] for each in wanted]

    def set_account(self, vendor_id: str, account: Account, holder: str) -> None:
        """Writes the one field that Xero keeps. It has none for the holder or the BIC."""
        if not _is_id(vendor_id):
            raise NotSaved("That is not the id of a contact in Xero. Link the supplier again.")
        contact = {"ContactID": vendor_id, "BankAccountDetails": _spelt(account)}
        reply = self._call("POST", f"/Contacts/{vendor_id}", json={"Contacts": [contact]})
        saved = None if reply.status in (400, 403, 404) else _read(_outcome, _only(reply, "Contacts"))
        if not isinstance(saved, Vendor) or not saved.accounts:
            raise NotSaved(
                "Xero did not save the account. The contact may be archived, or whoever connected Xero may lack "
                "the right to edit bank accounts. Key it in there."
            )

    def set_active(self, vendor_id: str, active: bool) -> None:
        raise NotSaved("The bot does not archive or restore contacts in Xero. Do it there.")

    def bills(self, since: datetime | None = None) -> Iterator[Bill]:
        headers = {"If-Modified-Since": f"{since.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"} if since else {}
        for kind, type_, sign in (("Invoice", "ACCPAY", 1), ("CreditNote", "ACCPAYCREDIT", -1)):
            yield from self._pages(kind, partial(_bill, kind, sign), {"where": f'Type=="{type_}"'}, headers)

    def _put(self, wanted: Sequence[NewVendor], attempt: str) -> dict[str, Vendor | NotSaved]:
        if not wanted:
            return {}
        body = {"Contacts": [_contact(each) for each in wanted]}
        once = hashlib.sha256(json.dumps([attempt, body]).encode()).hexdigest()  # Xero refuses a key with a new body.
        query, headers = {"summarizeErrors": "false"}, {"Idempotency-Key": once}
        reply = self._call("PUT", "/Contacts", params=query, json=body, headers=headers)
        if reply.status in (400, 403):
            return {each.key: _refusal([]) for each in wanted}
        rows = _rows(reply, "Contacts")
        by_number = {row.get("ContactNumber"): row for row in rows}
        if any(each.key not in by_number for each in wanted):
            raise Unavailable(UNREADABLE)
        return {each.key: _read(_outcome, by_number[each.key]) for each in wanted}

    def _contacts(self, **query: str) -> Iterator[Vendor]:
        return self._pages("Contact", _vendor, {"includeArchived": "true"} | query, {})

    def _pages(
        self, kind: str, reader: Callable[[Row], T], query: Mapping[str, str], headers: Mapping[str, str]
    ) -> Iterator[T]:
        """Reads in the order of ids, in which an edit made meanwhile cannot push a row onto a page already read."""
        seen = set()
        for page in range(1, MAX_PAGES + 1):
            params = {**query, "order": f"{kind}ID", "page": page, "pageSize": PAGE_SIZE}
            reply = self._call("GET", f"/{kind}s", params=params, headers=headers)
            if reply.status == 304 and headers and page == 1:
                return
            rows = _rows(reply, f"{kind}s")
            for row in rows:
                record, record_id = _read(reader, row), row[f"{kind}ID"]
                if record_id not in seen:
                    seen.add(record_id)
                    yield record
            last = _read(_page_count, reply.body)
            if last is not None and page >= last:
                return
            if not rows:
                if last is None:
                    return
                raise Unavailable("Xero's list stopped short. Try again later.")
        raise SetupError(f"Xero holds over {MAX_PAGES} pages of {kind}s, which is the limit. Use `import spend`.")

    def _call(self, method: str, path: str, headers: Mapping[str, str] | None = None, **request: Any) -> Reply:
        tenant = {"xero-tenant-id": self.caller.company_id}
        reply = self.caller.call(method, API + path, headers={**tenant, **(headers or {})}, **request)
        if reply.status == 403 and method == "GET":  # The token works, but the organisation has let the app go.
            raise self.caller.access.lost()
        return reply


def _companies(caller: Caller, landed: Mapping[str, str]) -> list[Company]:
    if not landed:  # A custom connection reaches one organisation, and need not name it.
        return [_organisation(caller.call("GET", f"{API}/Organisation"))]
    reply = caller.call("GET", "/connections")
    _require_success(reply)
    return _read(_tenants, reply.body)


def _tenants(rows: Sequence[Row]) -> list[Company]:
    return [Company(row["tenantId"], row["tenantName"]) for row in rows if row["tenantType"] == "ORGANISATION"]


def _organisation(reply: Reply) -> Company:
    return _read(lambda row: Company(row["OrganisationID"], row["Name"]), _only(reply, "Organisations"))


def _require_success(reply: Reply) -> None:
    if reply.status != 200:
        raise Unavailable(f"Xero refused a call (HTTP {reply.status}). Try again later.")


def _rows(reply: Reply, table: str) -> list[Row]:
    _require_success(reply)
    return _read(lambda body: [{**row} for row in body[table]], reply.body)


def _only(reply: Reply, table: str) -> Row:
    rows = _rows(reply, table)
    if len(rows) != 1:
        raise Unavailable(UNREADABLE)
    return rows[0]


def _read(reader: Callable[[Any], T], value: object) -> T:
    """Reads part of a reply. What went wrong is dropped, since it may quote an account."""
    try:
        return reader(value)
    except (KeyError, TypeError, ValueError, AttributeError, ArithmeticError):
        raise Unavailable(UNREADABLE) from None


def _page_count(body: Row) -> int | None:
    return int(body["pagination"]["pageCount"]) if body.get("pagination") else None


def _vendor(row: Row) -> Vendor:
    accounts = (row.get("BankAccountDetails"), (row.get("BatchPayments") or {}).get("BankAccountNumber"))
    return Vendor(
        id=row["ContactID"],
        name=row["Name"].strip(),
        key=row.get("ContactNumber") or "",
        active=row.get("ContactStatus", "ACTIVE") == "ACTIVE",
        is_supplier=bool(row.get("IsSupplier")),
        merged_into=row.get("MergedToContactID") or "",
        tax_id=row.get("TaxNumber") or "",
        accounts=tuple(dict.fromkeys(text.strip() for text in accounts if text and text.strip())),
        link=f"https://go.xero.com/Contacts/View/{UUID(row['ContactID'])}",
    )


def _outcome(row: Row) -> Vendor | NotSaved:
    """Reads what became of one write. A failure may come inside a reply that says 200."""
    messages = [error["Message"] for error in row.get("ValidationErrors") or ()]
    if messages or row.get("HasValidationErrors") or row.get("StatusAttributeString") == "ERROR":
        return _refusal(messages)
    return _vendor(row)


def _refusal(messages: Sequence[str]) -> NotSaved:
    if any(re.search("contact name .* already assigned", message, re.IGNORECASE) for message in messages):
        return NameTaken("Another contact in Xero has this name, perhaps a customer. Link to it, or give another name.")
    return NotSaved("Xero refused the new contact. Add it there by hand, which shows why.")


def _bill(kind: str, sign: int, row: Row) -> Bill:
    counts = row["Status"] in COUNTED
    if not counts:  # A draft may lack nearly everything.
        row = {"Contact": {"ContactID": ""}, "Date": row.get("UpdatedDateUTC"), "Total": 0, "CurrencyCode": "", **row}
    return Bill(
        id=row[f"{kind}ID"],
        vendor_id=row["Contact"]["ContactID"],
        number=row.get(f"{kind}Number") or "",
        day=_day(row["Date"]),
        amount=sign * Decimal(row["Total"]),
        currency=row["CurrencyCode"],
        counts=counts,
        net=sign * Decimal(row["SubTotal"]) if "SubTotal" in row else None,
    )


def _day(text: str) -> date:
    if written := re.fullmatch(r"/Date\((-?\d+)(?:[+-]\d{4})?\)/", text):
        return date(1970, 1, 1) + timedelta(milliseconds=int(written[1]))
    return datetime.fromisoformat(text).date()


def _contact(new: NewVendor) -> dict[str, str]:
    account = {"BankAccountDetails": _spelt(new.account)} if new.account else {}
    return {"Name": new.name, "ContactNumber": new.key} | account


def _too_long(new: NewVendor) -> NotSaved | None:
    if len(new.name) > MAX_NAME:
        return NotSaved(f"Xero takes names of up to {MAX_NAME} characters. Give a shorter one.")
    if len(new.key) > MAX_NUMBER:
        return NotSaved("The supplier's id is too long for Xero. Add the contact there by hand.")
    return None


def _spelt(account: Account) -> str:
    """Gives the IBAN, or the bank's code and the account's number run together."""
    code = account.routing_number or account.sort_code or account.bank_code or ""
    return account.iban or f"{code}{account.account_number}"


def _is_id(text: str) -> bool:
    return bool(re.fullmatch(r"[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}", text))


SYSTEM = System(
    name="Xero",
    url="https://api.xero.com",
    sign_in=OAuth(
        consent_url="https://login.xero.com/identity/connect/authorize",
        token_url="https://identity.xero.com/connect/token",
        scopes="offline_access accounting.contacts accounting.invoices.read accounting.settings.read",
        pkce=True,
        custom=True,
    ),
    companies=_companies,
    client=Xero,
)
