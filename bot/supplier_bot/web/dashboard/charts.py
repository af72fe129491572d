"""The page of charts."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal
from functools import partial

from fastapi import APIRouter, Response

from supplier_agent.text.money import show_amount, show_amounts
from supplier_bot.web.dashboard.visits import Visitor

PERIODS = (3, 6, 12)
routes = APIRouter()


@dataclass(frozen=True)
class Bar:
    label: str
    share: float  # Of the longest bar, from 0 to 1.
    short: str
    exact: str


@routes.get("/charts")
def charts(visit: Visitor, months: int = 6) -> Response:
    visit.count()
    trends = visit.service.queries.trends(months, visit.caller)
    exact = partial(show_amount, currency=trends.currency)
    return visit.page(
        "charts",
        months=months,
        periods=PERIODS,
        trends=trends,
        total=_rounded(sum(trends.spend.values(), Decimal(0))),
        median=None if trends.median_wait is None else _wait_in_words(trends.median_wait),
        waits=_bars(trends.waits),
        spend=_bars({f"{month:%B %Y}": amount for month, amount in trends.spend.items()}, exact),
        unpriced=show_amounts(trends.unpriced),
        exceptions=_bars(trends.exceptions),
    )


def _bars(values: Mapping[str, Decimal | int], exact: Callable[[Decimal], str] = "{:,}".format) -> list[Bar]:
    most = max(values.values(), default=0) or 1
    return [Bar(label, float(v / most), _rounded(Decimal(v)), exact(Decimal(v))) for label, v in values.items()]


def _rounded(number: Decimal) -> str:
    """Writes a number short enough to stand over a narrow column."""
    for unit, size in (("B", 10**9), ("M", 10**6), ("k", 10**3)):
        if number >= size * 0.9995:
            return f"{number / size:.{0 if number >= 10 * size else 1}f}".removesuffix(".0") + unit
    return f"{number:.0f}"


def _wait_in_words(wait: timedelta) -> str:
    for unit, size in (("days", timedelta(days=1)), ("hours", timedelta(hours=1)), ("min", timedelta(minutes=1))):
        if wait >= 2 * size:
            return f"{wait / size:.0f} {unit}"
    return "Under 2 min"
