"""Gathers what the gate reads from outside a request."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from supplier_agent.diligence.sanctions.lists import Sanctions
from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.people import Caller
from supplier_agent.domain.approval.suppliers import screening_of
from supplier_agent.domain.form.currency import USD, Exchange
from supplier_agent.domain.form.price import SPEND
from supplier_agent.domain.rules.assessment import Context, Flag
from supplier_agent.domain.rules.findings import Screening
from supplier_agent.domain.rules.rulebook import Rulebook
from supplier_agent.people.directory import Directory
from supplier_agent.people.staff import Staff
from supplier_agent.register.budgets import Budgets, owner_of
from supplier_agent.register.rates import FetchedRates
from supplier_agent.text.clock import Clock
from supplier_agent.text.errors import InputError

OLD_RATE_DAYS = 90


@dataclass(frozen=True)
class GateInputs:
    directory: Directory
    sanctions: Sanctions | None  # None: there is no store.
    clock: Clock
    rates: FetchedRates | None = None  # None: there is no store.
    budgets: Callable[[], Budgets] = dict

    def screens(self) -> bool:
        return self.sanctions is not None and Screening(lists=self.sanctions.states()).conclusive

    def exchange(self, book: Rulebook) -> Exchange:
        return book.exchange(self.clock().date(), self.rates.latest() if self.rates else ())

    def context(self, book: Rulebook, case: Case) -> Context:
        return Context(
            groups=tuple(sorted(self.directory.groups)),
            currency=book.currency,
            rates=tuple(self.exchange(book).rates.values()),
            today=self.clock().date().isoformat(),
            people=self._role_holders(book, case) if case.requester else {},
            manager_of=case.owner if book.uses("manager") and case.owner != case.requester else "",
            screening=screening_of(case, self.sanctions.screen(case.supplier_name)) if self.sanctions else Screening(),
            papers=tuple(r.model_copy(update={"terms": {}}) if r.kind == "contract" else r for r in case.readings),
            research=case.investigated.research if case.investigated else None,
            flags=self._old_rates(book, case),
        )

    def _old_rates(self, book: Rulebook, case: Case) -> tuple[Flag, ...]:
        """Warns of each old rate at which one of the request's amounts was converted."""
        made = dict(case.conversions)
        if book.currency != USD:  # The price's stored conversion is to dollars, which is not what the rules compare.
            made.pop(SPEND, None)
            if conversion := self.exchange(book).conversion(case.price.amount, case.price.currency, book.currency):
                made[SPEND] = conversion
        old = (each for each in made.values() if (self.clock().date() - each.rate.date).days > OLD_RATE_DAYS)
        return tuple(Flag(kind="rate", text=f"This rate is over {OLD_RATE_DAYS} days old: {each}.") for each in old)

    def _role_holders(self, book: Rulebook, case: Case) -> dict[str, tuple[str, ...]]:
        holders: dict[str, tuple[str, ...]] = {address: (self._known_as(address),) for address in book.addresses}
        if book.uses("manager"):
            holders["manager"] = self.managers(book, case, self.directory.staff())
        if book.uses("budget_owner"):
            holders["budget_owner"] = self.budget_owners(book, case, self.budgets())
        return holders

    def managers(self, book: Rulebook, case: Case, staff: Staff) -> tuple[str, ...]:
        """Names the manager of the request's owner: the imported one, else the pack's, else Slack's."""
        owner = self.directory.identify(Caller(case.owner, case.entries[0].door if case.entries else "system"))
        names = (owner.id.casefold(), (owner.email or "").casefold())
        listed: list[Sequence[str]] = [[staff[name].manager] for name in names if name in staff and staff[name].manager]
        listed += [book.managers[name] for name in names if name in book.managers]
        return tuple(map(self._known_as, listed[0] if listed else self.directory.profile_managers(owner.id)))

    def budget_owners(self, book: Rulebook, case: Case, budgets: Budgets) -> tuple[str, ...]:
        """Names the owner of the department's budget: the imported one, else the pack's."""
        imported = owner_of(budgets, case, self.clock().date())
        return tuple(
            map(self._known_as, [imported] if imported else book.budget_owners.get(case.department.casefold(), ()))
        )

    def _known_as(self, name: str) -> str:
        try:
            return self.directory.identify(Caller(name, "system")).id
        except InputError:  # A name that is nobody's leaves the step to the fallback group.
            return name
