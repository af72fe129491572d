"""The European Central Bank's daily rates, which the ledger keeps."""

from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from typing import Annotated
from xml.etree.ElementTree import ParseError

from cachetools.func import ttl_cache
from defusedxml.ElementTree import fromstring
from pydantic import Field, TypeAdapter

from supplier_agent.domain.approval.events import RatesFetched
from supplier_agent.domain.approval.people import SYSTEM, Actor
from supplier_agent.domain.form.currency import USD, Code, Rate
from supplier_agent.store.cases import Cases
from supplier_agent.store.database import Connection, lock
from supplier_agent.text.clock import Clock
from supplier_agent.text.errors import Unavailable

_PER_EURO = TypeAdapter(dict[Code, Annotated[Decimal, Field(gt=0)]])


class FetchedRates:
    def __init__(self, cases: Cases, clock: Clock) -> None:
        self._cases, self._clock = cases, clock
        self.latest = ttl_cache(1, 1)(self._latest)

    def update(self, address: str, actor: Actor = SYSTEM) -> tuple[RatesFetched, bool]:
        """Fetches the rates, and returns those that now stand and whether they are new. An older file is ignored."""
        from supplier_agent.diligence.sanctions.download import download, shown  # Slow to load.

        try:
            fetched = _read(download(address))
        except (ParseError, ValueError) as error:
            fix = "Check RATES_URL, or try again later."
            raise Unavailable(f"{shown(address)} did not send the ECB's daily rates. {fix}") from error
        if fetched.date > self._clock().date().isoformat():
            raise Unavailable(
                f"The rates are dated {fetched.date}, which is in the future. Check this machine's clock."
            )
        with self._cases.database.write() as connection:
            lock(connection, "system")
            last = next(self._newest_first(connection), None)
            if last and (last == fetched or last.date > fetched.date):
                return last, False
            self._cases.ledger.append(connection, "system", [fetched], actor)
        self.latest.cache_clear()
        return fetched, True

    def history(self) -> list[Rate]:
        """Lists every rate that was fetched, oldest first."""
        with self._cases.database.read() as connection:
            events = list(self._newest_first(connection))
        return [rate for event in reversed(events) for rate in _in_dollars(event)]

    def _latest(self) -> list[Rate]:
        with self._cases.database.read() as connection:
            last = next(self._newest_first(connection), None)
        return _in_dollars(last) if last else []

    def _newest_first(self, connection: Connection) -> Iterator[RatesFetched]:
        entries = self._cases.ledger.newest_first(connection, RatesFetched)
        return (entry.event for entry in entries if isinstance(entry.event, RatesFetched))


def _read(data: bytes) -> RatesFetched:
    """Reads the first day of the file, which is its latest. Raises ValueError unless every rate is usable."""
    day = fromstring(data).find("{*}Cube/{*}Cube[@time]")
    if day is None:
        raise ValueError("The file names no day.")
    per_euro = _PER_EURO.validate_python({cube.get("currency"): cube.get("rate") for cube in day})
    if USD not in per_euro:
        raise ValueError("The file has no rate for the dollar.")
    published = {currency: str(rate) for currency, rate in per_euro.items()}
    fetched = RatesFetched(date=date.fromisoformat(day.attrib["time"]).isoformat(), per_euro=published)
    _in_dollars(fetched)  # Tried now, since what the ledger holds cannot be taken back.
    return fetched


def _in_dollars(fetched: RatesFetched) -> list[Rate]:
    per_euro = {currency: Decimal(rate) for currency, rate in fetched.per_euro.items()} | {"EUR": Decimal(1)}
    dollars, day = per_euro.pop(USD), date.fromisoformat(fetched.date)
    return [Rate(currency=code, usd=Decimal(f"{dollars / rate:.6g}"), date=day) for code, rate in per_euro.items()]
