"""Tokens and cost of each call to a model, and the daily cap that every process on the store shares."""

import logging
import time
import uuid
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, fields
from datetime import UTC, datetime

from sqlalchemy import bindparam, func, select
from sqlalchemy.exc import SQLAlchemyError

from supplier_agent.model.faults import ModelError
from supplier_agent.model.metering import Tokens
from supplier_agent.model.prices import ASSUMED, Price, list_price
from supplier_agent.store.database import Database
from supplier_agent.store.schema import model_calls
from supplier_agent.text.errors import SetupError

_DAY = 86_400
_STORE_FAULTS = (SQLAlchemyError, SetupError)
_SPENT = select(func.sum(model_calls.c.cost_usd)).where(model_calls.c.at >= bindparam("since"))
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
        query = select(*(model_calls.c[field.name] for field in fields(Call))).order_by(model_calls.c.at)
        with self._database().read() as connection:
            return [Call(*row) for row in connection.execute(query.where(model_calls.c.request_id == request_id))]

    def today(self) -> float:
        """US dollars spent since midnight, UTC."""
        with self._database().read() as connection:
            return round(float(connection.scalar(_SPENT, {"since": self._clock() // _DAY * _DAY}) or 0), 9)

    def price(self, model: str) -> Price | None:
        return self._prices.get(model) or list_price(model, datetime.fromtimestamp(self._clock(), UTC).date())

    def admit(self) -> None:
        try:
            spent = self.today()
        except _STORE_FAULTS as error:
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
            with self._database().write() as connection:
                connection.execute(model_calls.insert(), row)
        except _STORE_FAULTS as error:  # The reply is paid for; failing now would only buy it again.
            _log.warning("A call costing $%f was not recorded: %s", row["cost_usd"], type(error).__name__)
