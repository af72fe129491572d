"""What a person may do about their own absence."""

from dataclasses import dataclass

from supplier_agent.domain.approval.events import Delegated
from supplier_agent.domain.approval.people import Caller
from supplier_agent.people.delegations import Delegations
from supplier_agent.service.queries import Queries
from supplier_agent.text.dates import parse_date


@dataclass(frozen=True)
class Delegating:
    queries: Queries
    delegations: Delegations

    def begin(self, caller: Caller, to: str, first: str | None, last: str) -> Delegated:
        member = self.queries.member(caller)
        return self.delegations.begin(member, to, parse_date(first) if first else None, parse_date(last))

    def faults(self, caller: Caller, to: str, first: str | None, last: str) -> dict[str, str]:
        member = self.queries.member(caller)
        return self.delegations.faults(member, to, parse_date(first) if first else None, parse_date(last))

    def end(self, caller: Caller) -> Delegated | None:
        return self.delegations.end(self.queries.member(caller))

    def current(self, caller: Caller) -> Delegated | None:
        return self.delegations.given_by(self.queries.member(caller).id)
