"""The EU's register of VAT numbers. It reports its own errors with status 200."""

import re
from dataclasses import dataclass
from typing import Any

import httpx

from supplier_agent.diligence.company_registers.asking import Answer, Company, NoAnswer, compact, fetch

_BUSY = re.compile(r"(SERVICE|MS)_UNAVAILABLE|TIMEOUT|(MS|GLOBAL)_MAX_CONCURRENT_REQ(_TIME)?")
_WITHHELD = ("", "---")


@dataclass(frozen=True)
class Vies:
    address: str
    name = "VIES"

    def covers(self, company: Company) -> bool:
        return _question(company) is not None

    async def ask(self, client: httpx.AsyncClient, company: Company) -> Answer:
        reply = await self._post(client, "check-vat-number", _question(company))
        if not reply["valid"]:
            return Answer("invalid", "the VAT number is not registered for trade within the EU")
        holder = (reply.get("name") or "").strip()
        if holder in _WITHHELD:
            return Answer("valid", "the VAT number exists; its country does not say whose it is")
        if company.is_called(holder):
            return Answer("valid", "the VAT number is in the supplier's name")
        return Answer("valid", "the VAT number exists, but under another name", other_name=True)

    async def probe(self, client: httpx.AsyncClient) -> None:
        await self._post(client, "check-vat-test-service", {"countryCode": "DE", "vatNumber": "100"})

    async def _post(self, client: httpx.AsyncClient, path: str, question: dict[str, str] | None) -> Any:
        reply = await fetch(client, "POST", f"{self.address.rstrip('/')}/{path}", json=question)
        if errors := reply.get("errorWrappers"):
            if _BUSY.fullmatch(errors[0]["error"]):
                raise NoAnswer("it is busy or down", passing=True)
            raise NoAnswer("it refused the question")
        if not isinstance(reply["valid"], bool):
            raise TypeError
        return reply


def _question(company: Company) -> dict[str, str] | None:
    """Splits an EU VAT number as VIES wants it. Any other tax id gives None, and is never sent."""
    from stdnum.eu import vat

    given = compact(company.tax_id)
    for number in (given, company.country + given):
        prefix = "EL" if number.startswith("GR") else number[:2]
        if prefix not in ("EU", "IM") and vat.is_valid(prefix + number[2:]):  # VIES lacks the one-stop shop's numbers.
            return {"countryCode": prefix, "vatNumber": vat.compact(prefix + number[2:])[2:]}
    return None
