"""VIES, Companies House and GLEIF, with their habits. The companies are made up."""

import base64
import json

from tests.standins.loopback import Raw, StandIn

KEY = "made-up-register-key"


def vies_error(code):
    return Raw(200, {"actionSucceed": False, "errorWrappers": [{"error": code}]})


def lei_record(name, number, country="GB", status="ACTIVE", registration="ISSUED"):
    entity = {"legalName": {"name": name}, "registeredAs": number, "jurisdiction": country, "status": status}
    return {"attributes": {"lei": "EXAMPLE0000000000000", "entity": entity, "registration": {"status": registration}}}


class PublicRegisters(StandIn):
    def __init__(self):
        self.vat_numbers, self.companies, self.lei_records = {}, {}, []
        self.next_replies, self.always, self.asked = [], None, []

    def env(self):
        addresses = {f"{name}_URL": f"{self.url}/{name.lower()}" for name in ("VIES", "GLEIF", "COMPANIES_HOUSE")}
        return {**addresses, "CHECK_REGISTERS": "true", "COMPANIES_HOUSE_API_KEY": KEY}

    def respond(self, path, headers, body):
        self.asked.append((path, json.loads(body) if body else None))
        if self.always or self.next_replies:
            return self.always or self.next_replies.pop(0)
        if path.startswith("/vies/check-vat-"):
            return self._vies(**json.loads(body))
        if path == "/gleif/lei-records":  # A search gives near misses too.
            return Raw(200, {"data": self.lei_records})
        if headers.get("Authorization") != f"Basic {base64.b64encode(f'{KEY}:'.encode()).decode()}":
            return Raw(401)
        if path == "/companies_house/search/companies":
            return Raw(200, {"items": []})
        profile = self.companies.get(path.removeprefix("/companies_house/company/"))
        return Raw(200, profile) if profile else Raw(404)

    def _vies(self, **question):
        country, number = question["countryCode"], question["vatNumber"]
        if country in ("GR", "GB"):
            return vies_error("INVALID_INPUT")
        if " " in number:
            return Raw(400)
        name = self.vat_numbers.get(country + number)
        return Raw(200, {"valid": name is not None, "name": name or "---", "address": "---"})
