"""Tryton, through its REST API. A supplier is a party, and our key is the party's code."""

import base64
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from typing import Any

from supplier_agent.domain.books.spelling import is_same
from supplier_agent.domain.books.system import Abilities, Bill, NotSaved, Vendor
from supplier_agent.domain.details.account import Account
from supplier_agent.text.errors import SetupError, Unavailable
from supplier_bot.books.http import Caller, Line, Reply
from supplier_bot.books.systems import ApplicationKey, Company, System

Row = dict[str, Any]

PAGE = 500
MARGIN = timedelta(days=1)  # Tryton stamps a change by its own clock, when the transaction starts.
PARTY, ACCOUNT, INVOICE = "party.party", "bank.account", "account.invoice"
ACCOUNT_FIELDS = ["active", "numbers.active", "numbers.number"]
PARTY_FIELDS = ["name", "code", "active", "replaced_by", "tax_identifier.code"]
PARTY_FIELDS += [f"bank_accounts.{name}" for name in ACCOUNT_FIELDS]
BILL_FIELDS = ["party", "number", "reference", "state", "invoice_date", "create_date", "currency.code"]
BILL_FIELDS += ["total_amount", "untaxed_amount", "cancel_move.origin"]
NO_DATABASE = (
    "Tryton has no such database or record. BOOKS_URL must be a Tryton 8.2 server with its database, "
    "such as https://erp.example.com/DATABASE."
)
NO_RIGHT = "Tryton hides records from the key's user. Add it to the groups Accounting and Bank Administration."


@dataclass(frozen=True)
class Tryton:
    caller: Caller
    name: str = "Tryton"

    def company(self) -> str:
        return self._company(int(self.caller.company_id)).name

    def companies(self) -> list[Company]:
        """Lists the user's current company, since Tryton hides the others' bills without a word."""
        reply = self._call("POST", "res.user/get_preferences", json={"context_only": True})
        current = _body(reply, dict).get("company")
        if not current:
            raise SetupError("The key's user has no current company in Tryton. Give it one, then connect again.")
        return [self._company(current)]

    def abilities(self) -> Abilities:
        return Abilities(holds_accounts=True, can_suspend=True)

    def vendors(self, since: datetime | None = None) -> Iterator[Vendor]:
        """Yields all whatever `since` is, because an edit to an IBAN leaves the party's dates as they were."""
        return self._vendors([])

    def vendor(self, vendor_id: str) -> Vendor | None:
        return next(self._vendors([["id", "=", int(vendor_id)]]), None)

    def find(self, key: str, name: str) -> list[Vendor]:
        return list(self._vendors([["OR", ["code", "=", key], ["name", "=", name]]]))

    def create(self, key: str, name: str, attempt: str) -> Vendor:
        """Creates a party. A code is unique, so Tryton refuses a repeat, and then the first one is returned."""
        party = {"name": name, "code": key, "addresses": [["create", [{}]]]}  # No bill can be entered without one.
        reply = self._call("POST", PARTY, params={"f": "id"}, json=party)
        made = next(self._vendors([["code", "=", key]]), None)
        if made is None:
            raise _refusal(reply, "the supplier")
        if made.name != name and reply.status == 400:
            raise NotSaved(f"Another party in Tryton has the code {key}. Change its code, or link the supplier to it.")
        return made

    def set_account(self, vendor_id: str, account: Account, holder: str) -> None:
        """Detaches the other accounts and deletes none, since past payments refer to them."""
        held = [
            each["id"]
            for party in self._search(PARTY, [["id", "=", int(vendor_id)]], ["bank_accounts.active"])
            for each in party["bank_accounts"]
        ]
        number = _spelt(account)
        known = self._search(ACCOUNT, [["numbers.number", "=", number], ["active", "=", True]], ACCOUNT_FIELDS)
        # An IBAN may be on file only once, so one that is there already is attached again.
        same = [row["id"] for row in known if _is_only(row, account)][:1]
        new = {"numbers": [["create", [{"type": "iban" if account.iban else "other", "number": number}]]]}
        others = [each for each in held if each not in same]
        changes = [["remove", others], ["add", same] if same else ["create", [new]]]
        self._write(vendor_id, {"bank_accounts": changes}, "the account")

    def set_active(self, vendor_id: str, active: bool) -> None:
        self._write(vendor_id, {"active": active}, "the change")

    def bills(self, since: datetime | None = None) -> Iterator[Bill]:
        """Yields the bills.

        Tryton cannot delete a bill that was ever posted, so each change to one that counts is seen.
        """
        domain = self._our_bills()
        if self.companies()[0].id != self.caller.company_id:
            raise SetupError("The key's user now works for another company in Tryton. Change that back.")
        if since:
            start = (since - MARGIN).astimezone(UTC)
            day = {"__class__": "datetime", "year": start.year, "month": start.month, "day": start.day}
            day |= {"hour": start.hour, "minute": 0, "second": 0, "microsecond": 0}
            domain.append(["OR", ["create_date", ">=", day], ["write_date", ">=", day]])
        for row in self._search(INVOICE, domain, BILL_FIELDS):
            yield _bill(row)

    def _company(self, company_id: int) -> Company:
        for row in self._search("company.company", [["id", "=", company_id]], ["party.name"]):
            return Company(str(company_id), row["party"]["name"])
        raise SetupError("The connected company is no longer in Tryton. Run `supplier-bot books connect`.")

    def _our_bills(self) -> list[Any]:
        return [["type", "=", "in"], ["company", "=", int(self.caller.company_id)]]

    def _vendors(self, domain: list[Any]) -> Iterator[Vendor]:
        """Yields the parties.

        Tryton marks nobody as a supplier, so a party is one once it has a bill. Our own companies are left out.
        """
        parties = list(self._search(PARTY, domain, PARTY_FIELDS))
        if not parties:
            return
        among = [["party", "in", [row["id"] for row in parties]]] if domain else []
        billed = {row["party"] for row in self._search(INVOICE, self._our_bills() + among, ["party"])}
        ours = {row["party"] for row in self._search("company.company", [], ["party"])}
        server, _, database = self.caller.url.rpartition("/")
        for row in parties:
            if row["id"] not in ours:
                yield _vendor(row, row["id"] in billed, f"{server}/#{database}/model/{PARTY}/{row['id']}")

    def _search(self, model: str, domain: list[Any], fields: Sequence[str]) -> Iterator[Row]:
        """Pages by id, so that a record which is added or deleted meanwhile shifts no other out of sight."""
        last, wanted = 0, {name.partition(".")[0] for name in fields}
        while True:
            query = {"d": _packed([*domain, ["id", ">", last]]), "o": _packed([["id", "ASC"]]), "s": PAGE, "f": fields}
            rows = _body(self._call("GET", model, params=query), list)
            if any(wanted - row.keys() for row in rows):  # Tryton drops a forbidden field without a word.
                raise SetupError(NO_RIGHT)
            yield from rows
            if len(rows) < PAGE:
                return
            last = rows[-1]["id"]

    def _write(self, vendor_id: str, values: Row, what: str) -> None:
        reply = self._call("PUT", f"{PARTY}/{int(vendor_id)}", params={"f": "id"}, json=values)
        if reply.status >= 400:
            raise _refusal(reply, what)

    def _call(self, method: str, path: str, **request: Any) -> Reply:
        headers = {"X-Tryton-Context": _packed({"active_test": False})}  # Or an inactive party would seem absent.
        return self.caller.call(method, f"/rest/model/{path}", headers=headers, **request)


def _ask_for_key(line: Line, url: str, login: str) -> str:
    reply = line.send("POST", f"{url}/r/user/application/", json={"user": login, "application": "rest"})
    if reply.status != 200 or not isinstance(reply.body, str):
        raise SetupError(NO_DATABASE)
    return reply.body


def _companies(caller: Caller, landed: Mapping[str, str]) -> list[Company]:
    return Tryton(caller).companies()


def _packed(value: object) -> str:
    return base64.urlsafe_b64encode(json.dumps(value).encode()).decode()


def _body(reply: Reply, kind: type) -> Any:
    if reply.status in (404, 405):
        raise SetupError(NO_DATABASE)
    if reply.status in (400, 403):
        raise SetupError(NO_RIGHT)
    if reply.status != 200 or not isinstance(reply.body, kind):
        raise Unavailable(f"Tryton's answer could not be read (HTTP {reply.status}). Check BOOKS_URL, or try later.")
    return reply.body


def _refusal(reply: Reply, what: str) -> NotSaved:
    """Leaves out Tryton's own message, which quotes the IBAN."""
    return NotSaved(
        f"Tryton refused {what} (HTTP {reply.status}). Check that the key's user may edit parties and bank accounts, "
        "or make the change there, which shows the reason."
    )


def _spelt(account: Account) -> str:
    parts = (account.routing_number, account.sort_code, account.bank_code, account.account_number)
    return account.iban or " ".join(part for part in parts if part)


def _numbers(account: Row) -> list[str]:
    in_use = [each for each in account["numbers"] if account["active"] and each["active"]]
    return [each["number"] for each in in_use]


def _is_only(row: Row, account: Account) -> bool:
    numbers = _numbers(row)
    return bool(numbers) and all(is_same(number, account) for number in numbers)


def _vendor(row: Row, is_supplier: bool, link: str) -> Vendor:
    return Vendor(
        id=str(row["id"]),
        name=row["name"] or "",
        key=row["code"],
        active=bool(row["active"]),
        is_supplier=is_supplier,
        merged_into=str(row["replaced_by"] or ""),
        tax_id=row["tax_identifier"]["code"] if row["tax_identifier"] else "",
        accounts=tuple(number for account in row["bank_accounts"] for number in _numbers(account)),
        link=link,
    )


def _bill(row: Row) -> Bill:
    """Reads a bill.

    A bill that was cancelled by a credit note still counts, or the note would take its amount off twice.
    """
    day = row["invoice_date"] or row["create_date"]
    cancelled_by = (row["cancel_move"] or {}).get("origin") or ""
    return Bill(
        id=str(row["id"]),
        vendor_id=str(row["party"]),
        number=row["reference"] or row["number"] or "",
        day=date(day["year"], day["month"], day["day"]),
        amount=Decimal(row["total_amount"]["decimal"]),
        currency=row["currency"]["code"],
        counts=row["state"] in ("posted", "paid") or cancelled_by.startswith(f"{INVOICE},"),
        net=Decimal(row["untaxed_amount"]["decimal"]),
    )


SYSTEM = System(
    name="Tryton",
    url="",
    sign_in=ApplicationKey(
        ask=_ask_for_key,
        how_to_allow=(
            "Sign in to Tryton as that user, open Preferences, then Applications, and validate the new key. "
            "Tryton drops it if the login is wrong or an older key waits there: then delete that one and start again."
        ),
    ),
    companies=_companies,
    client=Tryton,
)
