"""Xero on loopback. What lies beyond its published description, such as unique names, is our own reading.

A request that breaks the description is refused, and fails the test when the stand-in closes.
"""

import base64
import json
import math
import re
import threading
from collections import deque
from datetime import UTC, date, datetime, timedelta
from itertools import count
from urllib.parse import parse_qsl, urlencode
from uuid import UUID

from tests.books.connecting import CLIENT_ID, CLIENT_SECRET, books_settings, connect
from tests.standins.loopback import Raw, StandIn
from tests.standins.xero_spec import faults

API = "/api.xro/2.0"
TENANT = str(UUID(int=0xACC))
SCOPES = {
    "Contacts": "accounting.contacts",
    "Invoices": "accounting.invoices.read",
    "CreditNotes": "accounting.invoices.read",
    "Organisation": "accounting.settings.read",
}
PLAIN = ("Name", "ContactNumber", "Type")


def stamp(moment):
    if not isinstance(moment, datetime):
        moment = datetime(moment.year, moment.month, moment.day, tzinfo=UTC)
    return f"/Date({int(moment.timestamp() * 1000)}+0000)/"


class XeroStandIn(StandIn):
    """Tests add and edit records as a bookkeeper would, and set a trap for the next call."""

    def __init__(self):
        self.contacts, self.bills, self.credit_notes = {}, {}, {}  # By id, with Xero's own field names.
        self.calls = []  # The method and path of each accounting call. Xero's limits count these.
        self.faults = []
        self.organisations = {TENANT: "Example Trading Ltd"}
        self.largest_page = 1000
        self.elapsed = timedelta()  # Add to it to make time pass.
        self.refreshes = 0
        self.custom = False  # A custom connection need not name its organisation.
        self.scopes = set(SCOPES.values())
        self._ids = count(1)
        self._codes, self._access, self._refresh, self._replies = {}, {}, {}, {}
        self._next, self._lose, self._refuse, self._drop = deque(), 0, 0, set()
        self._lock = threading.Lock()

    def __exit__(self, *error):
        super().__exit__(*error)
        assert not self.faults, self.faults

    def now(self):
        return datetime.now(UTC) + self.elapsed

    def settings(self):
        return books_settings("xero", self.url)

    def connect(self, run):
        """Connects a Runtime that has these settings, and returns its client."""
        tokens = self.grant()
        return connect(run, TENANT, tokens["access_token"], tokens["refresh_token"], name=self.organisations[TENANT])

    # What people do in Xero.

    def add_contact(self, name, **fields):
        contact_id = self._new_id()
        self.contacts[contact_id] = {"ContactID": contact_id, "ContactStatus": "ACTIVE", "IsSupplier": False}
        self.edit_contact(contact_id, Name=name, **fields)
        return contact_id

    def edit_contact(self, contact_id, **fields):
        """An edit of the bank account alone does not move the contact's date."""
        self.contacts[contact_id] |= fields
        if set(fields) != {"BankAccountDetails"}:
            self.contacts[contact_id]["UpdatedDateUTC"] = stamp(self.now())

    def merge(self, contact_id, into):
        """Archives the first contact and moves its bills, without moving their dates."""
        self.edit_contact(contact_id, ContactStatus="ARCHIVED", MergedToContactID=into)
        for bill in (*self.bills.values(), *self.credit_notes.values()):
            if bill["Contact"]["ContactID"] == contact_id:
                bill["Contact"] = {"ContactID": into, "Name": self.contacts[into]["Name"]}
                self.contacts[into]["IsSupplier"] = True

    def named(self, name):
        return [contact for contact in self.contacts.values() if contact["Name"] == name]

    def add_bill(self, contact_id, total, day=None, currency="USD", **fields):
        return self._enter(self.bills, "Invoice", contact_id, total, day, currency, {"Type": "ACCPAY"} | fields)

    def add_credit_note(self, contact_id, total, day=None, currency="USD", **fields):
        fields = {"Type": "ACCPAYCREDIT"} | fields
        return self._enter(self.credit_notes, "CreditNote", contact_id, total, day, currency, fields)

    def edit_bill(self, bill_id, **fields):
        """Edits a bill or a credit note, such as with `Status="VOIDED"` or `Total=5`."""
        bill = self.bills.get(bill_id) or self.credit_notes[bill_id]
        if "Total" in fields:
            fields.setdefault("SubTotal", fields["Total"])
        bill |= fields | {"UpdatedDateUTC": stamp(self.now())}

    def _enter(self, table, kind, contact_id, total, day, currency, fields):
        bill_id = self._new_id()
        table[bill_id] = {
            f"{kind}ID": bill_id,
            f"{kind}Number": f"B-{UUID(bill_id).int}",
            "Contact": {"ContactID": contact_id, "Name": self.contacts[contact_id]["Name"]},
            "Date": stamp(date.fromisoformat(day) if isinstance(day, str) else day or self.now().date()),
            "Status": "AUTHORISED",
            "CurrencyCode": currency,
        }
        self.edit_bill(bill_id, Total=float(total), **fields)
        self.contacts[contact_id]["IsSupplier" if fields["Type"].startswith("ACCPAY") else "IsCustomer"] = True
        return bill_id

    def _new_id(self):
        return str(UUID(int=next(self._ids)))

    # Traps.

    def reply_next(self, *replies):
        """Gives these replies to the next accounting calls. None lets a call through."""
        self._next.extend(replies)

    def throttle(self, seconds):
        self.reply_next(Raw(429, "", {"Retry-After": seconds}))

    def lose_reply(self):
        """Saves the next write and hangs up. By the next call, its idempotency key has run out."""
        self._lose += 1

    def refuse_inside_200(self):
        """Saves nothing of the next write, and says so only in the body, which echoes what was sent."""
        self._refuse += 1

    def drop_silently(self, field):
        self._drop.add(field)

    def expire_access(self):
        self._access.clear()

    def revoke(self):
        self._access.clear()
        self._refresh.clear()

    # HTTP.

    def serve(self, method, target, headers, body):
        path, _, query = target.partition("?")
        query = dict(parse_qsl(query, keep_blank_values=True))
        with self._lock:
            if path == "/identity/connect/authorize":
                return self._consent(query)
            if (method, path) == ("POST", "/connect/token"):
                return self._token(headers, dict(parse_qsl(body.decode())))
            if path == "/connections":
                return self._connections() if self._signed_in(headers) else Raw(401, {"Title": "Unauthorized"})
            return self._accounting(method, path.removeprefix(API), query, headers, body)

    def _consent(self, query):
        scopes = set(query.get("scope", "").split())
        if query.get("client_id") != CLIENT_ID or query.get("response_type") != "code":
            return Raw(400, {"error": "unauthorized_client"})
        if any(scope.startswith("accounting.transactions") for scope in scopes):
            return Raw(400, {"error": "invalid_scope"})
        code = f"code-{next(self._ids)}"
        self._codes[code] = query["redirect_uri"]
        self.scopes = scopes
        return Raw(
            302, "", {"Location": f"{query['redirect_uri']}?{urlencode({'code': code, 'state': query['state']})}"}
        )

    def _token(self, headers, form):
        if (
            headers.get("Authorization")
            != "Basic " + base64.b64encode(f"{CLIENT_ID}:{CLIENT_SECRET}".encode()).decode()
        ):
            return Raw(400, {"error": "invalid_client"})
        now = self.now()
        if form.get("grant_type") == "authorization_code":
            if self._codes.pop(form.get("code"), "") != form.get("redirect_uri"):
                return Raw(400, {"error": "invalid_grant"})
            return Raw(200, self.grant(offline="offline_access" in self.scopes))
        if form.get("grant_type") == "client_credentials":
            self.custom, self.scopes = True, set(form.get("scope", "").split())
            return Raw(200, self.grant(offline=False))
        old = form.get("refresh_token")
        if form.get("grant_type") != "refresh_token" or self._refresh.get(old, now) <= now:
            return Raw(400, {"error": "invalid_grant"})
        self.refreshes += 1
        self._refresh[old] = min(self._refresh[old], now + timedelta(minutes=30))
        return Raw(200, self.grant())

    def grant(self, offline=True):
        access, refresh = f"xero-access-{next(self._ids)}", f"xero-refresh-{next(self._ids)}"
        self._access[access] = self.now() + timedelta(minutes=30)
        self._refresh[refresh] = self.now() + timedelta(days=60)
        tokens = {"access_token": access, "expires_in": 1800, "token_type": "Bearer"}
        return tokens | {"refresh_token": refresh} if offline else tokens

    def _signed_in(self, headers):
        now = self.now()
        return self._access.get(headers.get("Authorization", "").removeprefix("Bearer "), now) > now

    def _connections(self):
        listed = self.organisations.items()
        return Raw(200, [{"tenantId": key, "tenantType": "ORGANISATION", "tenantName": name} for key, name in listed])

    def _accounting(self, method, path, query, headers, body):
        self.calls.append(f"{method} {path}")
        if self.custom and "xero-tenant-id" not in headers:
            headers["xero-tenant-id"] = TENANT
        if found := faults(method, path, query, headers, body):
            self.faults += found
            return Raw(400, {"ErrorNumber": 14, "Type": "PostDataInvalidException"})
        if self._next and (reply := self._next.popleft()):
            return reply
        table, _, record_id = path[1:].partition("/")
        if not self._signed_in(headers) or SCOPES[table] not in self.scopes:
            return Raw(401, {"Title": "Unauthorized"})
        if headers["xero-tenant-id"] not in self.organisations:
            return Raw(403, {"Title": "Forbidden"})
        if table == "Organisation":
            name = self.organisations[headers["xero-tenant-id"]]
            return Raw(200, {"Organisations": [{"Name": name, "OrganisationID": headers["xero-tenant-id"]}]})
        rows = {"Contacts": self.contacts, "Invoices": self.bills, "CreditNotes": self.credit_notes}[table]
        if record_id and record_id not in rows:
            return Raw(404, "The resource you're looking for cannot be found")
        if method != "GET":
            return self._write_once(record_id, query, headers, body)
        if record_id:
            return Raw(200, {table: [rows[record_id]]})
        return self._list(table, list(rows.values()), query, headers)

    def _list(self, table, rows, query, headers):
        if "where" in query:
            clause = re.fullmatch(r'(\w+)=="([^"\\]*)"', query["where"])  # No way to escape a quote is known to work.
            if not clause or clause[1] not in PLAIN:
                self.faults.append("bad where")
                return Raw(400, {"ErrorNumber": 16, "Type": "QueryParseException", "Message": "Syntax error"})
            rows = [row for row in rows if row.get(clause[1], "").casefold() == clause[2].casefold()]
        if query.get("includeArchived") != "true":
            rows = [row for row in rows if row.get("ContactStatus") != "ARCHIVED"]
        if since := headers.get("If-Modified-Since"):
            earliest = stamp(datetime.fromisoformat(since).replace(tzinfo=UTC))
            rows = [row for row in rows if row["UpdatedDateUTC"] >= earliest]
        rows.sort(key=lambda row: row[query.get("order", "UpdatedDateUTC").split()[0]])
        if "page" not in query:
            return Raw(200, {table: [{k: v for k, v in row.items() if k != "MergedToContactID"} for row in rows]})
        page, size = int(query["page"]), min(int(query.get("pageSize", 100)), self.largest_page)
        paging = {"page": page, "pageSize": size, "pageCount": math.ceil(len(rows) / size), "itemCount": len(rows)}
        return Raw(200, {"pagination": paging, table: rows[(page - 1) * size : page * size]})

    def _write_once(self, contact_id, query, headers, body):
        key, now = headers.get("Idempotency-Key"), self.now()
        request, reply, until = self._replies.get(key, (None, None, now))
        if key and until > now:
            return reply if request == (contact_id, query, body) else Raw(400, {"Message": "The key has been used."})
        results = [self._save(contact_id, sent) for sent in json.loads(body)["Contacts"]]
        failed = [result for result in results if result["HasValidationErrors"]]
        reply = Raw(200, {"Contacts": results})
        if self._refuse:
            self._refuse -= 1
        elif failed and query.get("summarizeErrors") != "false":
            reply = Raw(400, {"ErrorNumber": 10, "Type": "ValidationException", "Elements": failed})
        if self._lose:
            self._lose -= 1
            return None
        self._replies[key] = ((contact_id, query, body), reply, now + timedelta(minutes=6))
        return reply

    def _save(self, contact_id, sent):
        if message := self._objection(contact_id, sent):
            failure = {"ContactID": contact_id or str(UUID(int=0)), "HasValidationErrors": True}
            return sent | failure | {"ValidationErrors": [{"Message": message}]}
        kept = {name: value for name, value in sent.items() if name not in self._drop}
        contact_id = contact_id or self.add_contact(sent["Name"])
        self.edit_contact(contact_id, **kept)
        return self.contacts[contact_id] | {"HasValidationErrors": False}

    def _objection(self, contact_id, sent):
        if self._refuse:
            return f"Not valid: {json.dumps(sent)}"
        if contact_id and self.contacts[contact_id]["ContactStatus"] == "ARCHIVED":
            return "The contact is archived, and cannot be edited."
        name, number = sent.get("Name", "").casefold(), sent.get("ContactNumber")
        for other in self.contacts.values():
            if other["ContactID"] == contact_id:
                continue
            if other["ContactStatus"] == "ACTIVE" and other["Name"].casefold() == name:
                return f"The contact name {sent['Name']} is already assigned to another contact."
            if number and other.get("ContactNumber") == number:
                return f"The contact number {number} is already assigned to another contact."
        return None
