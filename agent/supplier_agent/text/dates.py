"""Dates as people type them."""

import re
from datetime import date, datetime

from dateutil import parser
from dateutil.relativedelta import relativedelta

from supplier_agent.text.errors import InputError

_EXAMPLE = "Write it like 2027-03-31 or 31 March 2027."


def parse_date(value: object) -> date:
    text = " ".join(str(value).split())[:60]
    if not re.search(r"\d{4}", text):
        raise InputError(f"“{text}” is not a date with a four-digit year. {_EXAMPLE}")
    # Read twice, with other guesses for order and for absent parts: a date that is clear comes out the same.
    day_first = not re.match(r"\d{4}", text)
    try:
        one = parser.parse(text, default=datetime.min, ignoretz=True).date()  # noqa: DTZ901
        other = parser.parse(text, default=datetime(4, 3, 2), dayfirst=day_first, ignoretz=True).date()  # noqa: DTZ001
    except (ValueError, OverflowError) as error:
        raise InputError(f"“{text}” is not a date. {_EXAMPLE}") from error
    if one != other:
        raise InputError(f"“{text}” is ambiguous: it does not say which day and month it means. {_EXAMPLE}")
    return one


def months_after(day: date, months: int) -> date:
    return day + relativedelta(months=months)
