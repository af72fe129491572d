"""QuickBooks Online as its documents describe it, with its traps. It was never compared with the real service."""

import base64
import copy
import itertools
import json
import re
import threading
from datetime import UTC, datetime, timedelta
from urllib.parse import parse_qsl, urlencode, urlsplit

from tests.books.connecting import CLIENT_ID, CLIENT_SECRET
from tests.standins.loopback import Raw, StandIn

REALM = "9130000000000001"
BANK = "VendorPaymentBankDetail"
MOST = 1000

_WRITABLE = {"DisplayName", "CompanyName", "PrintOnCheckName", "PrimaryEmailAddr", "TaxIdentifier", "Active", BANK}
_OF_BANK = {"BankAccountName", "BankBranchIdentifier", "BankAccountNumber", "StatementText"}
_QUERY = re.compile(
    r"select \* from (\w+)(?: where (.+?))?(?: orderby Id)?(?: startposition (\d+))?(?: maxresults (\d+))?", re.I
)
_CLAUSE = re.compile(r"(?:Active in \(true, ?false\)|([\w.]+) (=|>=) '((?:[^'\\]|\\['\\])*)')(?: and |$)", re.I)


def fault(code, detail="", status=400):
    error = {"Message": "Refused", "Detail": detail, "code": code}
    return Raw(status, {"Fault": {"Error": [error], "type": "ValidationFault"}})


class QuickBooksStandIn(StandIn):
    def __init__(self, country="US"):
        self.country = country
        self.currency = {"US": "USD", "AU": "AUD"}[country]
        self.rows = {"Vendor": {}, "Bill": {}, "VendorCredit": {}}
        self.customers_and_employees = set()
        self.drops_bank_details = country != "AU"
        self.calls = []
        self.replies_by_request_id = {}
        self.access_tokens = {"access-0"}
        self.refresh_token = "refresh-0"
        self._traps = []
        self._ids = itertools.count(1)
        self._grants = itertools.count(1)
        self._lock = threading.RLock()

    # What people do in QuickBooks.

    def add_vendor(self, name, **fields):
        return self._add("Vendor", {"DisplayName": name, "Active": True, **fields})

    def add_bill(self, vendor_id, total, day="2026-11-02", kind="Bill", **fields):
        bill = {"VendorRef": {"value": vendor_id}, "TotalAmt": total, "TxnDate": day}
        return self._add(kind, {**bill, "CurrencyRef": {"value": self.currency}, **fields})

    def edit(self, row_id, **fields):
        row = self.row(row_id)
        row.update(fields, SyncToken=str(int(row["SyncToken"]) + 1), MetaData=_stamp())

    def deactivate(self, vendor_id):
        self.edit(vendor_id, Active=False, DisplayName=self.row(vendor_id)["DisplayName"] + " (deleted)")

    def void(self, bill_id):
        self.edit(bill_id, TotalAmt=0, PrivateNote="Voided")

    def delete(self, bill_id, days_ago=0):
        row = self.row(bill_id)
        row.clear()
        row.update(Id=bill_id, status="Deleted", MetaData=_stamp(days_ago))

    def restore(self, rows):
        """Goes on from the rows of an earlier stand-in."""
        self.rows = rows
        self._ids = itertools.count(sum(map(len, rows.values())) + 1)

    def row(self, row_id):
        return next(rows[row_id] for rows in self.rows.values() if row_id in rows)

    def names(self):
        return [vendor["DisplayName"] for vendor in self.rows["Vendor"].values()]

    # Traps. Each springs once, on the next call whose "METHOD path?query" holds the words.

    def trap(self, words, play):
        """Calls `play(answer)` for the reply, where `answer()` does the work. None hangs up."""
        self._traps.append((words, play))

    def refuse(self, words, reply):
        self.trap(words, lambda _: reply)

    def throttle(self, words):
        self.refuse(words, fault("003001", "ThrottleExceeded", 429))

    def before(self, words, act):
        def play(answer):
            act()
            return answer()

        self.trap(words, play)

    def lose_reply(self, words, forget_request_id=False):
        def play(answer):
            answer()
            if forget_request_id:
                self.replies_by_request_id.clear()

        self.trap(words, play)

    # The service.

    def serve(self, method, target, headers, body):
        url = urlsplit(target)
        query = dict(parse_qsl(url.query))
        call = f"{method} {url.path.removeprefix(f'/v3/company/{REALM}/')}?{query.get('query', '')}".rstrip("?")
        with self._lock:
            self.calls.append(call)
            for trap in self._traps:
                if trap[0] in call:
                    self._traps.remove(trap)
                    return trap[1](lambda: self._answer(method, url.path, query, headers, body))
            return self._answer(method, url.path, query, headers, body)

    def _answer(self, method, path, query, headers, body):
        if path == "/connect/oauth2":
            back = {"code": "fictional-code", "state": query["state"], "realmId": REALM}
            return Raw(302, "", {"Location": f"{query['redirect_uri']}?{urlencode(back)}"})
        if path == "/oauth2/v1/tokens/bearer":
            return self._tokens(headers, dict(parse_qsl(body.decode())))
        if headers.get("Authorization", "").removeprefix("Bearer ") not in self.access_tokens:
            return Raw(401, {"fault": {"error": [{"message": "AuthenticationFailed", "code": "3200"}]}})
        if not path.startswith(f"/v3/company/{REALM}/"):
            return fault("3100", "ApplicationAuthorizationFailed", 403)
        if "json" not in headers.get("Accept", ""):
            return Raw(200, "<IntuitResponse/>", {"Content-Type": "application/xml"})
        if query.get("minorversion") != "75":
            return fault("2010", "That minor version was retired")
        return self._route(method, path.split("/")[4:], query, body)

    def _route(self, method, path, query, body):
        match method, path:
            case "GET", ["companyinfo", _]:
                return Raw(200, {"CompanyInfo": {"CompanyName": "Fictional Works", "Country": self.country}})
            case "GET", ["preferences"]:
                return Raw(200, {"Preferences": {"CurrencyPrefs": {"HomeCurrency": {"value": self.currency}}}})
            case "GET", ["query"]:
                return self._query(query["query"])
            case "GET", ["cdc"]:
                return self._changes(query["entities"].split(","), datetime.fromisoformat(query["changedSince"]))
            case "GET", ["vendor", vendor_id] if vendor_id in self.rows["Vendor"]:
                return Raw(200, {"Vendor": _shown(self.row(vendor_id))})
            case "GET", ["vendor", _]:
                return fault("610", "Object Not Found")
            case "POST", ["vendor"]:
                return self._once(query.get("requestid"), json.loads(body))
        return fault("500", "Unsupported Operation")

    def _tokens(self, headers, form):
        basic = base64.b64encode(f"{CLIENT_ID}:{CLIENT_SECRET}".encode()).decode()
        if headers.get("Authorization") != f"Basic {basic}":
            return Raw(401, {"error": "invalid_client"})
        consented = form.get("grant_type") == "authorization_code" and form.get("code") == "fictional-code"
        refreshed = form.get("grant_type") == "refresh_token" and form.get("refresh_token", "") == self.refresh_token
        if not (consented or refreshed):
            return Raw(400, {"error": "invalid_grant"})
        grant = next(self._grants)
        access, self.refresh_token = f"access-{grant}", f"refresh-{grant}"
        self.access_tokens.add(access)
        lives = {"expires_in": 3600, "x_refresh_token_expires_in": 8_640_000}
        return Raw(200, {"token_type": "bearer", "access_token": access, "refresh_token": self.refresh_token, **lives})

    def _once(self, request_id, sent):
        if request_id is None:
            return self._save(sent)
        if len(request_id) > 50:
            return fault("2130", "Invalid request id")
        if request_id not in self.replies_by_request_id:
            self.replies_by_request_id[request_id] = self._save(sent)
        return self.replies_by_request_id[request_id]

    def _save(self, sent):
        vendor_id, token, sparse = sent.pop("Id", None), sent.pop("SyncToken", None), sent.pop("sparse", False)
        if sent.keys() - _WRITABLE or sent.get(BANK, {}).keys() - _OF_BANK:
            return fault("2010", f"Unsupported property in {sent}")
        if self.drops_bank_details:
            sent.pop(BANK, None)
        if BANK in sent and not _is_australian(sent[BANK]):
            return fault("6000", f"Business Validation Error: {sent[BANK]}")
        held = self.rows["Vendor"].get(vendor_id, {})
        if vendor_id and not held:
            return fault("610", "Object Not Found")
        if held and token != held["SyncToken"]:
            return fault("5010", "Stale Object Error")
        kept = held if sparse else {key: held[key] for key in held.keys() - _WRITABLE}
        vendor = {"Active": True, **kept, **sent}
        name = vendor.get("DisplayName", "").removesuffix(" (deleted)")
        if not name or len(name) > 500 or re.search("[:\t\n]", name) or len(vendor.get("CompanyName", "")) > 100:
            return fault("2040", f"Invalid String: {name}")
        others = [row["DisplayName"] for row in self.rows["Vendor"].values() if row is not held]
        if name.lower() in {other.lower() for other in [*others, *self.customers_and_employees]}:
            return fault("6240", f"The name supplied already exists: {name}")
        vendor["DisplayName"] = name if vendor["Active"] else f"{name} (deleted)"
        if held:
            self.rows["Vendor"][vendor_id] = vendor
            self.edit(vendor_id)
        else:
            vendor_id = self._add("Vendor", vendor)
        return Raw(200, {"Vendor": _shown(self.row(vendor_id))})

    def _query(self, text):
        parts = _QUERY.fullmatch(text)
        if not parts or not text.isascii() or _CLAUSE.sub("", parts[2] or ""):  # A curly quote or a dash breaks it.
            return fault("4000", f"QueryParserError: {text}", 200)
        kind, where = parts[1], parts[2] or ""
        rows = [row for row in self.rows[kind].values() if "status" not in row]
        clauses = _CLAUSE.findall(where)
        if all(field for field, _, _ in clauses):
            rows = [row for row in rows if row.get("Active", True)]
        for field, _, value in clauses:
            if field == "MetaData.LastUpdatedTime":
                rows = [row for row in rows if _changed(row) >= datetime.fromisoformat(value)]
            elif field:
                rows = [row for row in rows if row[field].lower() == re.sub(r"\\(.)", r"\1", value).lower()]
        page = rows[int(parts[3] or 1) - 1 :][: min(int(parts[4] or 100), MOST)]
        return Raw(200, {"QueryResponse": {kind: [_shown(row) for row in page]} if page else {}})

    def _changes(self, kinds, since):
        since = max(since, datetime.now(UTC) - timedelta(days=30))  # Older changes and the 1,001st go unmentioned.
        room, found = MOST, []
        for kind in kinds:
            rows = [_shown(row) for row in self.rows[kind].values() if _changed(row) >= since][:room]
            room -= len(rows)
            found.append({kind: rows} if rows else {})
        return Raw(200, {"CDCResponse": [{"QueryResponse": found}]})

    def _add(self, kind, fields):
        row_id = str(next(self._ids))
        self.rows[kind][row_id] = {"Id": row_id, "SyncToken": "0", "MetaData": _stamp(), **fields}
        return row_id


def _is_australian(bank):
    return (
        bank.keys() == _OF_BANK
        and re.fullmatch(r"\d{3}-\d{3}", bank["BankBranchIdentifier"])
        and re.fullmatch(r"\d{1,9}", bank["BankAccountNumber"])
        and len(bank["BankAccountName"]) <= 32
        and len(bank["StatementText"]) <= 18
    )


def _shown(row):
    shown = copy.copy(row)
    if "TaxIdentifier" in shown:
        shown["TaxIdentifier"] = "XXXXX" + shown["TaxIdentifier"][-4:]
    return shown


def _stamp(days_ago=0):
    return {"LastUpdatedTime": (datetime.now(UTC) - timedelta(days=days_ago)).isoformat()}


def _changed(row):
    return datetime.fromisoformat(row["MetaData"]["LastUpdatedTime"])
