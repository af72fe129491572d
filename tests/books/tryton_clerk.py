"""A bookkeeper who works in Tryton directly, with a key of their own."""

import base64
import json
from datetime import UTC, datetime

import httpx

from tests.books.tryton_server import KEY


def _packed(value):
    return base64.urlsafe_b64encode(json.dumps(value).encode()).decode()


class Clerk:
    def __init__(self, url):
        self.url = url
        headers = {"Authorization": f"Bearer {KEY}", "X-Tryton-Context": _packed({"company": 1, "active_test": False})}
        self.client = httpx.Client(base_url=f"{url}/rest/model/", headers=headers, timeout=120, trust_env=False)

    def call(self, method, path, values=None, **query):
        reply = self.client.request(method, path, json=values, params={"f": "id"} | query)
        assert reply.is_success, reply.text
        return reply.json() if reply.content else None

    def search(self, model, *domain, fields=("id",)):
        return self.call("GET", model, d=_packed(domain), f=fields)

    def parties(self, name):
        return self.search("party.party", ["name", "=", name], fields=("code", "active"))

    def numbers(self, party):
        found = self.search("bank.account.number", ["account.owners", "=", party], fields=("number",))
        return {row["number"].replace(" ", ""): row["id"] for row in found}

    def add_party(self, name):
        return self.call("POST", "party.party", {"name": name, "addresses": [["create", [{}]]]})["id"]

    def add_invoice(self, party, amount, kind="in", post=True):
        """A negative amount makes a credit note."""
        owed, booked = ("payable", "expense") if kind == "in" else ("receivable", "revenue")
        today = datetime.now(UTC)
        line = {
            "account": self._account(booked),
            "quantity": 1 if amount > 0 else -1,
            "unit_price": {"__class__": "Decimal", "decimal": str(abs(amount))},
            "currency": 1,
        }
        invoice = {
            "type": kind,
            "party": party,
            "invoice_address": self.search("party.address", ["party", "=", party])[0]["id"],
            "invoice_date": {"__class__": "date", "year": today.year, "month": today.month, "day": today.day},
            "account": self._account(owed),
            "journal": self.search("account.journal", ["type", "=", booked])[0]["id"],
            "lines": [["create", [line]]],
        }
        made = self.call("POST", "account.invoice", invoice)["id"]
        if post:
            self.call("POST", f"account.invoice/{made}/post", {})
        return made

    def validate_key(self):
        (waiting,) = self.search("res.user.application", ["state", "=", "requested"])
        self.call("POST", f"res.user.application/{waiting['id']}/validate_", {})

    def _account(self, kind):
        return self.search("account.account", [f"type.{kind}", "=", True], ["closed", "!=", True])[0]["id"]
