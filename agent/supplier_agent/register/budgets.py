"""Budgets by department and calendar year, and what a request leaves of one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from pydantic import TypeAdapter

from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.suppliers import RegisterRow, budget_year, department_key
from supplier_agent.domain.form.currency import Exchange
from supplier_agent.domain.form.fields import BUDGET_LEFT, HAS_BUDGET, OVER_BUDGET, Field
from supplier_agent.domain.rules.assessment import Fact
from supplier_agent.domain.rules.rulebook import Rulebook
from supplier_agent.store.cases import Cases
from supplier_agent.store.database import Connection
from supplier_agent.store.derived import register
from supplier_agent.store.ledger.kept_lists import KeptList
from supplier_agent.text.dates import months_after
from supplier_agent.text.money import CENT, show_amount
from supplier_agent.text.values import Value

BUDGET_FACTS = (HAS_BUDGET.name, BUDGET_LEFT.name, OVER_BUDGET.name)


@dataclass(frozen=True)
class Budget:
    department: str
    year: int
    amount: Decimal
    currency: str
    owner: str = ""  # A mail address.

    @property
    def key(self) -> tuple[str, int]:
        return department_key(self.department), self.year


Budgets = dict[tuple[str, int], Budget]
_ROWS = TypeAdapter(list[Budget])
BUDGETS = KeptList("budgets", lambda data: {budget.key: budget for budget in _ROWS.validate_json(data)})


def packed(budgets: Iterable[Budget]) -> bytes:
    return _ROWS.dump_json(sorted(budgets, key=lambda budget: budget.key))


def budgets_in(cases: Cases) -> Budgets:
    with cases.database.read() as connection:
        return BUDGETS.read(cases.ledger, connection)


def owner_of(budgets: Budgets, case: Case, today: date) -> str:
    """Names the owner of the department's budget for this year, or else for the nearest year that has one."""
    department = department_key(case.department)
    owned = [budget for (name, _), budget in budgets.items() if name == department and budget.owner]
    return min(owned, key=lambda budget: abs(budget.year - today.year)).owner if owned else ""


def budget_facts(
    connection: Connection,
    budgets: Budgets,
    case: Case,
    book: Rulebook,
    facts: Sequence[Fact],
    exchange: Exchange,
    asked_in: int,
) -> tuple[Fact, ...]:
    """Says what is left after this request, if its department has a budget for the year in which it starts."""
    if not (budgets and case.department):
        return ()
    year = budget_year(facts, asked_in)
    if (budget := budgets.get((department_key(case.department), year))) is None:
        return ()

    def fact(field: Field, value: Value, shown: str) -> list[Fact]:
        made = Fact.derived(field, value, shown)
        return [made] if book.derives(field.name) else []

    spend = book.twins.get("annual_spend", "annual_spend")
    mine = max((Decimal(each.value) for each in facts if each.name == spend), default=None)
    whole = exchange.convert(budget.amount, budget.currency)
    others = _taken(connection, case, budget, exchange)
    found = fact(HAS_BUDGET, True, f"{budget.department}, {year}")
    if whole is None or mine is None or others is None:
        return (*found, *fact(BUDGET_LEFT, "0", "unknown, for lack of a rate"), *fact(OVER_BUDGET, True, "it may be"))
    left = (whole - others - mine).quantize(CENT)
    found += fact(BUDGET_LEFT, str(left), show_amount(left, exchange.currency))
    return (*found, *fact(OVER_BUDGET, left < 0, OVER_BUDGET.show(left < 0)))


def _taken(connection: Connection, case: Case, budget: Budget, exchange: Exchange) -> Decimal | None:
    """Adds up the approved and waiting requests. A confidential one counts only for its owner's other such ones."""
    rows = register.of_department(connection, *budget.key, case.secret_keeper)
    others = [row for row in rows if row.request_id not in (case.id, case.supersedes) and _falls_in(row, budget.year)]
    figures = [row.yearly(exchange) for row in others]
    return None if None in figures else sum(filter(None, figures), Decimal(0))


def _falls_in(row: RegisterRow, year: int) -> bool:
    """Says whether a year of the agreement begins in this calendar year."""
    if row.budget_year == year:
        return True
    anniversary = months_after(date.fromisoformat(row.starts_on or row.at[:10]), 12 * (year - row.budget_year))
    return not row.one_off and (row.on(anniversary).ends_on or "") > anniversary.isoformat()
