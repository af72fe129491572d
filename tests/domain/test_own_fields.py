from datetime import date

import pytest

from supplier_agent.domain.form.request import parse_request
from supplier_agent.domain.rules.assessment import Context
from supplier_agent.domain.rules.facts import facts_of
from supplier_agent.domain.rules.gate import Gate
from supplier_agent.domain.rules.rulebook import parse_rules
from supplier_agent.text.errors import FieldErrors, SetupError
from tests.harness import a_request

FIELDS = """
field = [
  {name = "uptime", type = "number"}, {name = "Setup Fee", type = "money"}, {name = "start", type = "date"},
  {name = "on_site", type = "Yes/No"}, {name = "region", type = "choice", choices = ["EU", "US"]},
]
rate = [
  {currency = "EUR", usd = 1.2, date = 2026-01-01}, {currency = "eur", usd = 1.1, date = 2026-06-01},
  {currency = "EUR", usd = 9, date = 2099-01-01}, {currency = "CAD", usd = "0.75", date = "2026-01-01"},
]
"""


def book(when="true", fields=FIELDS):
    return parse_rules(f"{fields}\n[[rule]]\npolicy = 'P'\nthen = 'block'\nwhen = '''{when} '''")


def read(**answers):
    return parse_request(a_request(**answers), book().fields, book().exchange(date(2026, 12, 1)))


@pytest.mark.parametrize(
    ("name", "stored", "spellings"),
    [
        ("uptime", "99.9", [99.9, "99.9", "99,9", "99.90 %"]),
        ("uptime", "99.995", ["99.995"]),
        ("uptime", "1500", [1500, "1,500", "1 500", "1.5k"]),
        ("uptime", "-2", ["-2", "−2"]),
        ("start", "2027-03-04", ["2027-03-04", "2027/3/4", "4 March 2027", "Mar 4th, 2027", "2027-03-04T09:00:00Z"]),
        ("start", "2027-03-31", ["31/03/2027", "3/31/2027", "31.03.2027"]),
        ("setup_fee", "44000.00", ["€40k", "40,000 EUR", "eur 40000", "EUR40000", "40.000,00 €", "40k euros", "$44k"]),
        ("setup_fee", "750.00", ["C$1,000", "CAD $1,000"]),
        ("region", "EU", ["eu", " EU "]),
        ("on_site", True, ["Yes", True]),
    ],
)
def test_values_are_read_as_people_type_them(name, stored, spellings):
    assert {read(**{name: typed}).answers[name] for typed in spellings} == {stored}


@pytest.mark.parametrize(
    ("name", "typed", "cause"),
    [
        ("start", "03/04/2027", "ambiguous"),
        ("start", "March 2027", "ambiguous"),
        ("start", "2027-02-30", "not a date"),
        ("start", "soon", "not a date"),
        ("uptime", "1.500", "clear number"),
        ("uptime", "NaN", "clear number"),
        ("uptime", True, "clear number"),
        ("setup_fee", "£500", "no rate for GBP"),
        ("setup_fee", "500 CHF", "no rate for CHF"),
        ("setup_fee", "¥500", "JPY or CNY"),
        ("setup_fee", "€500 USD", "two currencies"),
        ("setup_fee", "-€500", "negative"),
    ],
)
def test_an_unclear_value_is_refused_with_its_cause(name, typed, cause):
    with pytest.raises(FieldErrors, match=cause):
        read(**{name: typed})


@pytest.mark.parametrize(
    ("when", "yes", "no"),
    [
        ("uptime < 99.9", {"uptime": "99.5"}, {"uptime": "99.9"}),
        ('start < "2027-04-01"', {"start": "31 March 2027"}, {"start": "1 April 2027"}),
        ("start < today", {"start": "2026-11-30"}, {"start": "2026-12-01"}),
        ("total_contract_value_usd >= 150000", {"term_months": 24}, {"term_months": 23}),
        ("annual_spend_usd >= 50000", {"annual_spend_usd": "€45,500"}, {"annual_spend_usd": "€45,000"}),
    ],
)
def test_rules_use_them(when, yes, no):
    gate = Gate(book(when))
    found = [gate.assess(facts_of(gate.book, read(**a).answers), Context(today="2026-12-01")) for a in (yes, no)]
    assert [(one.checks[0].fired, one.checks[0].error) for one in found] == [(True, ""), (False, "")]


@pytest.mark.parametrize(
    ("when", "fields", "cause"),
    [
        ("true", 'field = [{name = "spend", type = "money"}]', "taken"),
        ("true", 'field = [{name = "a", type = "choice"}]', "go together"),
        ("true", 'field = [{name = "a", type = "colour"}]', "type"),
        ("true", 'field = [{name = "a", type = "text"}, {name = "A", type = "text"}]', "twice"),
        ("true", 'rate = [{currency = "EUR", usd = 0, date = 2026-01-01}]', "greater than 0"),
        ('start < "1 April 2027"', FIELDS, "is a date"),
        ('uptime == "99"', FIELDS, "is a number"),
    ],
)
def test_a_faulty_declaration_is_refused_on_load(when, fields, cause):
    with pytest.raises(SetupError, match=cause):
        Gate(book(when, fields))
