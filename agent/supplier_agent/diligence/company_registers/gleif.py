"""The register of legal entity identifiers. Most small companies have none, so a missing record means nothing."""

from dataclasses import dataclass
from typing import Any

import httpx

from supplier_agent.diligence.company_registers.asking import RENAMED, Answer, Company, compact, fetch
from supplier_agent.diligence.company_registers.companies_house import padded

PAGE_SIZE = 200
_VOID = ("DUPLICATE", "ANNULLED")


@dataclass(frozen=True)
class Gleif:
    address: str
    name = "GLEIF"

    def covers(self, company: Company) -> bool:
        return bool(company.company_number)

    async def ask(self, client: httpx.AsyncClient, company: Company) -> Answer:
        from stdnum import lei

        number = company.company_number
        if company.country == "GB":
            number = padded(number) or number
        wanted = {"filter[lei]": compact(number)} if lei.is_valid(number) else {"filter[entity.registeredAs]": number}
        hits = await self._search(client, {**wanted, "page[size]": PAGE_SIZE})
        records = [hit for hit in hits if _is_about(hit, company)]
        if len(records) != 1:
            why = "several records fit" if records else "no record fits; most small companies have none"
            return Answer("unknown", why)
        entity = records[0]["entity"]
        if entity["status"] == "INACTIVE":
            return Answer("invalid", "the company no longer operates")
        if entity["status"] != "ACTIVE":
            return Answer("unknown", "its record does not say whether the company operates")
        if not company.is_called(entity["legalName"]["name"]):
            return RENAMED
        registration = records[0]["registration"]
        if registration["status"] == "LAPSED":
            return Answer("valid", "the company was active when last checked; its LEI was not renewed")
        if registration.get("corroborationLevel") == "ENTITY_SUPPLIED_ONLY":
            return Answer("valid", "the company is active, by its own word")
        return Answer("valid", "the company is active")

    async def probe(self, client: httpx.AsyncClient) -> None:
        await self._search(client, {"page[size]": 1})

    async def _search(self, client: httpx.AsyncClient, query: dict[str, Any]) -> list[Any]:
        reply = await fetch(client, "GET", f"{self.address.rstrip('/')}/lei-records", params=query)
        return [hit["attributes"] for hit in reply["data"]]


def _is_about(record: Any, company: Company) -> bool:
    """Needs the number, the country and a name: two states or courts of one country give out the same numbers."""
    entity = record["entity"]
    numbers = {compact(number).lstrip("0") for number in (record["lei"], entity.get("registeredAs")) if number}
    given = {compact(company.company_number).lstrip("0"), padded(company.company_number).lstrip("0")} - {""}
    country = (entity.get("jurisdiction") or entity["legalAddress"]["country"])[:2]
    if record["registration"]["status"] in _VOID or country != company.country or not numbers & given:
        return False
    names = [each["name"] for each in (entity["legalName"], *(entity.get("otherNames") or ()))]
    return company.is_called(*names) or company.gave(*names)
