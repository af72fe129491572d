"""Asks the registers that are switched on, all at once. An outage is `unknown`, and never an error."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import httpx

from supplier_agent.diligence.company_registers.asking import Answer, Company, NoAnswer, Source
from supplier_agent.domain.details.register_checks import RegisterCheck
from supplier_agent.domain.details.values import Details
from supplier_agent.model.event_loop import wait_for
from supplier_agent.text.clock import Clock

DEADLINE_SECONDS = 30.0  # VIES can take over 10.
PAUSES = (0.2, 1.0)
T = TypeVar("T")


@dataclass(frozen=True)
class Registers:
    sources: Sequence[Source]
    clock: Clock
    deadline: float = DEADLINE_SECONDS

    def check(self, details: Details, supplier_name: str, confidential: bool) -> tuple[RegisterCheck, ...]:
        """Gives one result for each register that could know the supplier. Call it outside any transaction."""
        given = (details.legal_name or "", details.tax_id or "", details.company_number or "")
        company = Company(supplier_name, details.country, *given)
        sources = [source for source in self.sources if source.covers(company)]
        if confidential or not sources:
            answers = [Answer("unknown", "not asked, as the supplier is confidential")] * len(sources)
        else:
            answers = wait_for(self._ask_all(sources, company))
        today = self.clock().date().isoformat()
        return tuple(
            RegisterCheck(source=source.name, checked_on=today, **vars(answer))
            for source, answer in zip(sources, answers, strict=True)
        )

    def fault(self, source: Source) -> str:
        """Says why a register does not answer, or "" if it does."""
        try:
            wait_for(self._patiently(source.probe))
        except NoAnswer as error:
            return str(error)
        return ""

    async def _ask_all(self, sources: Sequence[Source], company: Company) -> list[Answer]:
        return await asyncio.gather(*(self._ask(source, company) for source in sources))

    async def _ask(self, source: Source, company: Company) -> Answer:
        try:
            return await self._patiently(partial(source.ask, company=company))
        except NoAnswer as error:
            return Answer("unknown", str(error))

    async def _patiently(self, call: Callable[[httpx.AsyncClient], Awaitable[T]]) -> T:
        """Tries again while a register is busy, within one deadline."""
        client = httpx.AsyncClient(headers={"User-Agent": "supplier-bot"}, timeout=None)
        try:
            async with client, asyncio.timeout(self.deadline):
                for pause in PAUSES:
                    try:
                        return await call(client)
                    except NoAnswer as error:
                        if not error.passing:
                            raise
                    await asyncio.sleep(pause)
                return await call(client)
        except TimeoutError:
            raise NoAnswer("it did not answer in time") from None
        except (AttributeError, LookupError, RecursionError, TypeError, ValueError):
            raise NoAnswer("its answer was not understood") from None
