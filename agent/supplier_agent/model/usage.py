"""Tokens and cost of each call to a model, and the daily cap that every process on the store shares."""

import logging
import time
import uuid
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from datetime import UTC, datetime

from supplier_agent.model.faults import ModelError
from supplier_agent.model.metering import ASSUMED, Price, Tokens, list_price
from supplier_agent.store import model_calls
from supplier_agent.store.database import Database
from supplier_agent.store.engines import STORE_FAULTS

_DAY = 86_400
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Call:
    purpose: str
    model: str
    input_tokens: int
    output_tokens: int
    cost_usd: float
    estimated: bool  # The tokens were not reported, or the model's price is not known.


class Usage:
    """`database` is called on first use, so that a command that calls no model opens no store."""

    def __init__(
        self,
        database: Callable[[], Database],
        daily_cap_usd: float,
        prices: Mapping[str, Price] | None = None,
        clock: Callable[[], float] = time.time,
    ) -> None:
        self.daily_cap_usd = daily_cap_usd
        self._database, self._prices, self._clock = database, prices or {}, clock

    def of_request(self, request_id: str) -> list[Call]:
        return [Call(**row) for row in model_calls.of_request(self._database(), request_id)]

    def today(self) -> float:
        """US dollars spent since midnight, UTC."""
        return round(model_calls.spent_since(self._database(), self._clock() // _DAY * _DAY), 9)

    def price(self, model: str) -> Price | None:
        return self._prices.get(model) or list_price(model, datetime.fromtimestamp(self._clock(), UTC).date())

    def admit(self) -> None:
        try:
            spent = self.today()
        except STORE_FAULTS as error:
            raise ModelError("Today's spend on Gemini could not be read.", "Run `supplier-bot doctor`.") from error
        if spent >= self.daily_cap_usd:
            raise ModelError(
                f"The daily cap of ${self.daily_cap_usd:g} for Gemini is used up until midnight UTC.",
                "Wait, or raise GEMINI_DAILY_CAP_USD.",
            )

    def record(self, tokens: Tokens, request_id: str | None) -> None:
        price = self.price(tokens.model)
        row = asdict(tokens) | {
            "id": uuid.uuid4().hex,
            "at": self._clock(),
            "request_id": request_id,
            "cost_usd": (price or ASSUMED).of(tokens.input_tokens, tokens.output_tokens),
            "estimated": tokens.estimated or price is None,
        }
        try:
            model_calls.add(self._database(), row)
        except STORE_FAULTS as error:  # The reply is paid for; failing now would only buy it again.
            _log.warning("A call costing $%f was not recorded: %s", row["cost_usd"], type(error).__name__)
