"""Which of the totals that an order states count: those before tax and after discounts."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import pairwise

from supplier_agent.diligence.quotes.amounts import ZERO, Charge, a_year, is_among, sum_of, with_role


def with_gross(charges: list[Charge]) -> list[Charge]:
    """Knows the total with tax by its place and its amount, whatever it is called."""
    for number, (tax, after) in enumerate(pairwise(charges)):
        if tax.role != "tax" or after.role != "fee":
            continue
        nets = [sum_of(with_role(charges[:number], "fee")), *(each.amount for each in charges[:number])]
        if is_among(after.amount - tax.amount, nets):
            return [replace(each, role="gross") if each is after else each for each in charges]
    return charges


def net_totals(charges: Sequence[Charge]) -> list[Charge]:
    """Lists the totals before tax and after discounts."""
    taxes, fees = with_role(charges, "tax"), with_role(charges, "fee")
    tax, discount = sum_of({each.amount: each for each in taxes}.values()), sum_of(with_role(charges, "discount"))
    subtotals, totals = with_role(charges, "subtotal"), [each for each in with_role(charges, "total") if each.amount]
    if tax:
        last_tax = taxes[-1].line.start
        nets = [sum_of(fees), sum_of(fees) - discount, *(each.amount for each in (*subtotals, *totals))]
        nets += [each.amount - discount for each in subtotals]
        gross = [each for each in totals if each.line.start >= last_tax and is_among(each.amount - tax, nets)]
        gross += with_role(charges, "gross")
        totals = [each for each in totals if each not in gross]
        totals += [replace(each, role="total", amount=each.amount - tax) for each in gross]
    if discount:
        amounts = [each.amount for each in totals]
        totals = [each for each in totals if not is_among(each.amount - discount, amounts)]
    if not totals and not discount and len(subtotals) == 1:
        return subtotals
    return totals


def outermost(totals: Sequence[Charge], one_off: Decimal) -> list[Charge]:
    """Keeps each different total, but not those of sections that another total adds up."""
    if any(each.basis == "term" for each in totals):
        largest = max(each.amount for each in totals if each.basis == "term")
        totals = [each for each in totals if each.basis == "term" or each.amount > largest]
    kept: list[Charge] = []
    for total in sorted(totals, key=a_year, reverse=True):
        if not is_among(a_year(total), map(a_year, kept)):
            kept.append(total)
    rest = sum(map(a_year, kept[1:]), ZERO)
    return kept[:1] if kept and is_among(a_year(kept[0]), [rest, rest + one_off]) else kept
