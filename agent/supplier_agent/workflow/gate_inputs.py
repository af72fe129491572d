"""Gathers what the gate reads from outside a request, and runs it."""

from collections.abc import Sequence
from datetime import UTC, date, datetime

from supplier_agent.diligence.sanctions.lists import Sanctions
from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.people import Caller
from supplier_agent.domain.approval.suppliers import screening_of
from supplier_agent.domain.rules.assessment import Context
from supplier_agent.domain.rules.findings import Screening
from supplier_agent.domain.rules.rulebook import Rulebook
from supplier_agent.people.directory import Directory
from supplier_agent.text.errors import InputError


def today() -> date:
    return datetime.now(UTC).date()


def context_now(directory: Directory, sanctions: Sanctions | None, book: Rulebook, case: Case) -> Context:
    return Context(
        groups=tuple(sorted(directory.groups)),
        today=today().isoformat(),
        people=_role_holders(directory, book, case) if case.requester else {},
        screening=screening_of(case, sanctions.screen(case.supplier_name)) if sanctions else Screening(),
        papers=tuple(r.model_copy(update={"terms": {}}) if r.kind == "contract" else r for r in case.readings),
        research=case.investigated.research if case.investigated else None,
    )


def _role_holders(directory: Directory, book: Rulebook, case: Case) -> dict[str, tuple[str, ...]]:
    listed: dict[str, Sequence[str]] = {}
    if book.uses("manager"):
        requester = directory.identify(Caller(case.requester, case.entries[0].door if case.entries else "system"))
        names = (requester.id.casefold(), (requester.email or "").casefold())
        listed["manager"] = next((book.managers[name] for name in names if name in book.managers), ())
    if book.uses("budget_owner"):
        listed["budget_owner"] = book.budget_owners.get(str(case.answers.get("department", "")).casefold(), ())
    return {role: tuple(_known_as(directory, name) for name in names) for role, names in listed.items()}


def _known_as(directory: Directory, name: str) -> str:
    try:
        return directory.identify(Caller(name, "system")).id
    except InputError:  # A name that is nobody's leaves the step to the fallback group.
        return name
