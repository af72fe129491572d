"""OFAC's 50% rule. It cascades and does not multiply: a blocked company's holdings count in full."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from decimal import Decimal

THRESHOLD = Decimal(50)


def blocked_parties(holdings: Mapping[str, Mapping[str, Decimal]], listed: Iterable[str]) -> set[str]:
    """Returns the listed parties, and each company of which blocked parties hold 50% or more between them.

    `holdings` gives, for each holder, its percentage of each company.
    """
    blocked = set(listed)
    uncounted = list(blocked)
    held: dict[str, Decimal] = defaultdict(Decimal)
    while uncounted:
        for company, percent in holdings.get(uncounted.pop(), {}).items():
            held[company] += percent
            if held[company] >= THRESHOLD and company not in blocked:
                blocked.add(company)
                uncounted.append(company)
    return blocked
