from datetime import date

import pytest

from supplier_agent.text.dates import month_in, readings

MARCH_4, APRIL_3, MARCH_31 = date(2027, 3, 4), date(2027, 4, 3), date(2027, 3, 31)


@pytest.mark.parametrize(
    ("written", "days"),
    [
        ("03/04/2027", {True: APRIL_3, False: MARCH_4}),
        ("Mon 03/04/2027", {True: APRIL_3, False: MARCH_4}),
        ("31.3.27", {True: MARCH_31}),
        ("2027-03-04", {True: MARCH_4, False: MARCH_4}),
        ("4th of March, 2027", {True: MARCH_4, False: MARCH_4}),
        ("31/02/2027", {}),
    ],
)
def test_a_date_has_a_reading_for_each_order_that_fits(written, days):
    assert readings(written) == (days, True)


def test_a_month_alone_is_no_whole_date():
    assert not readings("March 2027").whole
    assert month_in("March 2027") == date(2027, 3, 1)
