"""QuickBooks Online. It has no field for our key, so a vendor is found by its name, which is unique there."""

import hashlib
import re
from collections.abc import Iterator, Mapping
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from typing import Any, TypeVar
from urllib.parse import quote

from pydantic import AliasPath, BaseModel, Field, ValidationError

from supplier_agent.domain.books.system import Abilities, Bill, ChangesLost, NameTaken, NotSaved, Vendor
from supplier_agent.domain.details.account import Account
from supplier_agent.text.errors import InputError, SetupError, Unavailable
from supplier_bot.books.http import Caller
from supplier_bot.books.systems import QUICKBOOKS_SANDBOX, Company, OAuth, System

MOST = 1000  # Rows in a page, and in a list of changes.
CHANGES_KEPT = timedelta(days=29)  # QuickBooks keeps 30, by its own clock.
LONGEST_COMPANY_NAME = 100
INACTIVE = " (deleted)"
BANK = "VendorPaymentBankDetail"
SIGNS = {"Bill": 1, "VendorCredit": -1}
EVERY_VENDOR = "Active in (true, false)"

NAME_TAKEN, STALE, NOT_FOUND = "6240", "5010", "610"
NOT_ALLOWED = {"100", "120", "3100", "5020", "6190"}  # The user's rights, or the company's subscription.
OUT_OF_ORDER = {"600", "10000", "10100"}

_Shape = TypeVar("_Shape", bound=BaseModel)


def _at(*path: str, default: Any = ...) -> Any:
    return Field(default, validation_alias=AliasPath(*path))


class _Company(BaseModel):
    name: str = _at("CompanyInfo", "CompanyName")
    country: str = _at("CompanyInfo", "Country", default="")


class _Preferences(BaseModel):
    currency: str = _at("Preferences", "CurrencyPrefs", "HomeCurrency", "value")


class _Row(BaseModel):
    id: str = _at("Id")
    status: str = ""


class _Page(BaseModel):
    found: dict[str, Any] = _at("QueryResponse")


class _Changes(BaseModel):
    found: list[dict[str, Any]] = Field(validation_alias=AliasPath("CDCResponse", 0, "QueryResponse"))


class _Vendor(_Row):
    version: str = _at("SyncToken")
    display_name: str = _at("DisplayName")
    company_name: str = _at("CompanyName", default="")
    active: bool = _at("Active", default=True)
    branch: str = _at(BANK, "BankBranchIdentifier", default="")
    number: str = _at(BANK, "BankAccountNumber", default="")

    @property
    def name(self) -> str:
        """Gives the name as it was given: with its colons, and without the mark of an inactive vendor."""
        shown = self.display_name if self.active else self.display_name.removesuffix(INACTIVE)
        return self.company_name if _display_name(self.company_name) == shown else shown


class _Bill(_Row):
    vendor_id: str = _at("VendorRef", "value", default="")
    number: str = _at("DocNumber", default="")
    day: date = _at("TxnDate")
    total: Decimal = _at("TotalAmt")
    tax: Decimal | None = _at("TxnTaxDetail", "TotalTax", default=None)
    currency: str = _at("CurrencyRef", "value", default="")


class QuickBooks:
    name = "QuickBooks"

    def __init__(self, caller: Caller) -> None:
        self.caller = caller

    def company(self) -> str:
        return self._company().name

    def abilities(self) -> Abilities:
        """Offers no suspension: an inactive vendor is renamed, and its open bills can no longer be worked on."""
        return Abilities(holds_accounts=self._company().country.upper() in {"AU", "AUSTRALIA"}, can_suspend=False)

    def vendors(self, since: datetime | None = None) -> Iterator[Vendor]:
        changed = f" and MetaData.LastUpdatedTime >= '{_moment(since)}'" if since else ""
        return (self._vendor(_read(_Vendor, row)) for row in self._query("Vendor", EVERY_VENDOR + changed))

    def vendor(self, vendor_id: str) -> Vendor | None:
        held = self._held(vendor_id)
        return self._vendor(held) if held else None

    def find(self, key: str, name: str) -> list[Vendor]:
        """Reads every vendor for a name that may break a query, as a curly quote or a dash does."""
        wanted = _display_name(name)
        conditions = [EVERY_VENDOR]
        if wanted.isascii() and wanted.isprintable() and "\\" not in wanted:
            quoted = wanted.replace("'", "\\'")
            conditions = [f"{EVERY_VENDOR} and DisplayName = '{quoted}{mark}'" for mark in ("", INACTIVE)]
        found = (_read(_Vendor, row) for condition in conditions for row in self._query("Vendor", condition))
        return [self._vendor(held) for held in found if _display_name(held.name).casefold() == wanted.casefold()]

    def create(self, key: str, name: str, attempt: str) -> Vendor:
        vendor = {"DisplayName": _display_name(name)}
        if len(name) <= LONGEST_COMPANY_NAME:
            vendor["CompanyName"] = name
        request_id = hashlib.sha256(f"{key}\n{attempt}\n{name}".encode()).hexdigest()[:50]
        body, code = self._call("POST", "vendor", vendor, requestid=request_id)
        if code == NAME_TAKEN:  # That may be an old reply played again. A unique name makes a plain repeat safe.
            body, code = self._call("POST", "vendor", vendor)
        return self._vendor(_saved(body, code))

    def set_account(self, vendor_id: str, account: Account, holder: str) -> None:
        branch, number = account.bank_code or "", account.account_number or ""
        if account.bank_country != "AU" or not re.fullmatch(r"[0-9]{6} [0-9]{1,9}", f"{branch} {number}"):
            raise NotSaved("QuickBooks holds only an Australian account, with a BSB and up to 9 digits.")
        branch = f"{branch[:3]}-{branch[3:]}"
        bank = {"BankBranchIdentifier": branch, "BankAccountNumber": number, "BankAccountName": holder[:32]}
        bank["StatementText"] = self.company()[:18]  # It is required, and tells the supplier who paid.
        saved = self._update(vendor_id, {BANK: bank})
        if (saved.branch, saved.number) != (branch, number):
            raise NotSaved("QuickBooks took the change but did not keep the account.")

    def set_active(self, vendor_id: str, active: bool) -> None:
        if self._update(vendor_id, {"Active": active}).active != active:
            raise NotSaved("QuickBooks took the change but did not keep it.")

    def bills(self, since: datetime | None = None) -> Iterator[Bill]:
        rows = self._changes(since) if since else ((kind, row) for kind in SIGNS for row in self._query(kind))
        home_currency = ""
        for kind, row in rows:
            head = _read(_Row, row)
            if head.status == "Deleted":
                yield Bill(f"{kind}/{head.id}", "", "", date.min, Decimal(0), "", counts=False)
                continue
            bill = _read(_Bill, row)
            if not bill.currency and not home_currency:
                home_currency = _read(_Preferences, self._get("preferences")).currency
            yield Bill(
                id=f"{kind}/{bill.id}",
                vendor_id=bill.vendor_id,
                number=bill.number,
                day=bill.day,
                amount=SIGNS[kind] * bill.total,
                currency=bill.currency or home_currency,
                counts=bill.total != 0,  # A void one stays, with its amounts set to zero.
                net=None if bill.tax is None else SIGNS[kind] * (bill.total - bill.tax),
            )

    def _changes(self, since: datetime) -> list[tuple[str, Any]]:
        """Lists what changed. Only this list names what was deleted, and it does not say when it is incomplete."""
        if datetime.now(UTC) - since > CHANGES_KEPT:
            raise ChangesLost("QuickBooks lists only the last 30 days' changes, so every bill must be read again.")
        changes = _read(_Changes, self._get("cdc", entities=",".join(SIGNS), changedSince=_moment(since)))
        rows: list[tuple[str, Any]] = []
        for part in changes.found:
            if _fault_code(part):
                raise Unavailable("QuickBooks listed only some of its changes. Try again later.")
            rows += [(kind, row) for kind in SIGNS for row in part.get(kind, [])]
        if len(rows) >= MOST:
            raise ChangesLost(f"QuickBooks lists only {MOST:,} changes, so every bill must be read again.")
        return rows

    def _query(self, kind: str, condition: str = "") -> Iterator[Any]:
        """Yields every row. Pages overlap by one, or a deletion between two would hide a row."""
        select = f"select * from {kind} where {condition}" if condition else f"select * from {kind}"
        start, last_id = 1, None
        while True:
            body = self._get("query", query=f"{select} orderby Id startposition {start} maxresults {MOST}")
            rows = _read(_Page, body).found.get(kind, [])
            ids = [_read(_Row, row).id for row in rows]
            if last_id and ids[:1] != [last_id]:
                raise Unavailable("QuickBooks changed while it was being read. Try again.")
            yield from rows[1:] if last_id else rows
            if len(rows) < MOST:
                return
            start, last_id = start + len(rows) - 1, ids[-1]

    def _update(self, vendor_id: str, fields: Mapping[str, Any]) -> _Vendor:
        """Changes only these fields. An edit by someone else meanwhile is kept, unless it is to the account."""
        first = held = self._held(vendor_id)
        for _ in range(3):
            if not (first and held):
                raise NotSaved("QuickBooks no longer has this supplier.")
            if (held.branch, held.number) != (first.branch, first.number):
                break
            body, code = self._call(
                "POST", "vendor", {"Id": held.id, "SyncToken": held.version, "sparse": True, **fields}
            )
            if code != STALE:
                return _saved(body, code)
            held = self._held(vendor_id)
        raise Unavailable("Someone is editing this supplier in QuickBooks. Try again later.")

    def _held(self, vendor_id: str) -> _Vendor | None:
        if not re.fullmatch("[0-9]{1,20}", vendor_id):
            return None
        body, code = self._call("GET", f"vendor/{vendor_id}")
        if code == NOT_FOUND:
            return None
        return _read(_Vendor, _answered(body, code).get("Vendor"))

    def _vendor(self, held: _Vendor) -> Vendor:
        """Leaves out the tax id, which QuickBooks masks."""
        host = "app.sandbox.qbo.intuit.com" if self.caller.url == QUICKBOOKS_SANDBOX else "app.qbo.intuit.com"
        accounts = (f"{held.branch} {held.number}".strip(),) if held.number else ()
        link = f"https://{host}/app/vendordetail?nameId={quote(held.id)}"
        return Vendor(held.id, held.name, active=held.active, accounts=accounts, link=link)

    def _company(self) -> _Company:
        return _read(_Company, self._get(f"companyinfo/{self.caller.company_id}"))

    def _get(self, path: str, **params: str) -> dict[str, Any]:
        return _answered(*self._call("GET", path, None, **params))

    def _call(self, method: str, path: str, sent: Any = None, **params: str) -> tuple[dict[str, Any], str]:
        """Gives the reply and the code of its fault, which can come with any status."""
        address = f"/v3/company/{self.caller.company_id}/{path}"
        reply = self.caller.call(method, address, params={**params, "minorversion": "75"}, json=sent)
        code = _fault_code(reply.body)
        if reply.status == 403 or code in NOT_ALLOWED:
            raise SetupError(
                "QuickBooks does not let the bot into this company. Check its subscription, and that BOOKS suits the "
                "app's keys: quickbooks or quickbooks-sandbox. Then run `supplier-bot books connect` as its admin."
            )
        if code in OUT_OF_ORDER:
            raise Unavailable(f"QuickBooks is out of order (its error {code}). Try again later.")
        if not code and (reply.status != 200 or not isinstance(reply.body, dict)):
            raise Unavailable(f"QuickBooks' reply cannot be read (HTTP {reply.status}). Try again later.")
        return reply.body, code


def _fault_code(body: Any) -> str:
    match body:
        case {"Fault": {"Error": [{"code": code}, *_]}} if re.fullmatch("[0-9]{1,6}", str(code)):
            return str(int(code))
        case {"Fault": _}:
            return "with no number"
    return ""


def _answered(body: dict[str, Any], code: str) -> dict[str, Any]:
    if code:
        raise Unavailable(f"QuickBooks refused to be read (its error {code}). Try again later.")
    return body


def _saved(body: dict[str, Any], code: str) -> _Vendor:
    if code == NAME_TAKEN:
        raise NameTaken("A supplier, a customer or an employee in QuickBooks already has this name.")
    if code:
        raise NotSaved(f"QuickBooks refused the change (its error {code}).")
    return _read(_Vendor, body.get("Vendor"))


def _read(shape: type[_Shape], body: Any) -> _Shape:
    try:
        return shape.model_validate(body)
    except ValidationError:
        raise Unavailable("QuickBooks' reply lacks something that the bot needs. Try again later.") from None


def _display_name(name: str) -> str:
    """Spells a name without the colons, tabs and line breaks that QuickBooks refuses."""
    return " ".join(name.replace(":", " ").split())


def _moment(time: datetime) -> str:
    return time.astimezone(UTC).isoformat(timespec="seconds")


def _companies(caller: Caller, landed: Mapping[str, str]) -> list[Company]:
    realm = landed.get("realmId", "")
    if not re.fullmatch("[0-9]{1,32}", realm):
        raise InputError("That address lacks realmId=, which names the company. Connect again, and copy all of it.")
    return [Company(realm)]


SYSTEM = System(
    name="QuickBooks",
    url="https://quickbooks.api.intuit.com",
    sign_in=OAuth(
        consent_url="https://appcenter.intuit.com/connect/oauth2",
        token_url="https://oauth.platform.intuit.com/oauth2/v1/tokens/bearer",
        scopes="com.quickbooks.accounting",
    ),
    companies=_companies,
    client=QuickBooks,
)
