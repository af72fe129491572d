"""The UK's register of companies."""

import re
from dataclasses import dataclass, field
from typing import Any

import httpx

from supplier_agent.diligence.company_registers.asking import RENAMED, Answer, Company, NoAnswer, compact, fetch

_NUMBER = re.compile(r"([A-Z]{0,2})([0-9]{1,8})")
_LENGTH = 8
_TRADING = ("active", "open", "registered")
_IN_TROUBLE = {
    "dissolved": "dissolved",
    "liquidation": "in liquidation",
    "receivership": "in receivership",
    "administration": "in administration",
    "voluntary-arrangement": "in a voluntary arrangement",
    "insolvency-proceedings": "in insolvency proceedings",
    "converted-closed": "converted or closed",
    "closed": "closed",
    "removed": "removed from the register",
}


@dataclass(frozen=True)
class CompaniesHouse:
    address: str
    key: str = field(repr=False)
    name = "Companies House"

    def covers(self, company: Company) -> bool:
        return company.country == "GB"

    async def ask(self, client: httpx.AsyncClient, company: Company) -> Answer:
        if not (number := padded(company.company_number)):
            return Answer("unknown", "no company number was given")
        profile = await self._get(client, f"company/{number}")
        if profile is None:
            return Answer("invalid", "no company has that number")
        status, name = profile["company_status"], profile["company_name"]
        former = [each["name"] for each in profile.get("previous_company_names") or ()]
        if not company.is_called(name, *former) and not company.gave(name):
            return Answer("invalid", "the number belongs to a company of another name", other_name=True)
        if status in _IN_TROUBLE:
            return Answer("invalid", f"the company is {_IN_TROUBLE[status]}")
        if status not in _TRADING:
            return Answer("unknown", "the company's status was not understood")
        if profile.get("company_status_detail") == "active-proposal-to-strike-off":
            return Answer("invalid", "it is proposed to strike the company off")
        if company.is_called(name):
            return Answer("valid", "the company is active")
        return RENAMED

    async def probe(self, client: httpx.AsyncClient) -> None:
        if await self._get(client, "search/companies?q=example&items_per_page=1") is None:
            raise NoAnswer("nothing is at its address")

    async def _get(self, client: httpx.AsyncClient, path: str) -> Any:
        return await fetch(client, "GET", f"{self.address.rstrip('/')}/{path}", auth=(self.key, ""))


def padded(number: str) -> str:
    """Puts back the zeros that people leave out: `SC1234` is `SC001234`. What is no company number gives ""."""
    found = _NUMBER.fullmatch(compact(number))
    if not found or len(found[0]) > _LENGTH:
        return ""
    return found[1] + found[2].zfill(_LENGTH - len(found[1]))
