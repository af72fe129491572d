"""What admins and auditors take away for a period. A caller of None is the operator."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime

from supplier_agent.audit.report.contents import Period, Report
from supplier_agent.audit.report.making import make_report
from supplier_agent.audit.report.summary import Summary, summarise
from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.events import Recorded, Rejected, Withdrawn
from supplier_agent.domain.approval.people import READERS, Actor, Caller
from supplier_agent.domain.form.fields import BUILT_IN, Field
from supplier_agent.model.gemini import Gemini
from supplier_agent.people.directory import Directory
from supplier_agent.policy.live_pack import LivePack
from supplier_agent.policy.versions import PackVersions
from supplier_agent.service.queries import Queries
from supplier_agent.store.cases import Cases
from supplier_agent.store.rebuild import request_ids


@dataclass(frozen=True)
class Requests:
    """A period's requests, oldest first, as they stand today."""

    cases: list[Case]
    own_fields: list[Field]
    name: Callable[[str], str]


@dataclass(frozen=True)
class Reports:
    _cases: Cases
    _queries: Queries
    _directory: Directory
    _live_pack: LivePack
    _versions: PackVersions
    _gemini: Gemini | None
    _why_no_model: str

    def reader(self, caller: Caller) -> Actor:
        """Returns the caller, if they may read every request."""
        refusal = "Only admins and auditors may do this. They are listed in GROUP_ADMINS and GROUP_AUDITORS."
        return self._directory.member_of_any(caller, READERS, refusal)

    @contextmanager
    def audit(
        self, period: Period, caller: Caller | None, progress: Callable[[int, int], None] = lambda *_: None
    ) -> Iterator[tuple[Report, Summary]]:
        if caller:
            self.reader(caller)
        with make_report(self._cases, self._versions, period, progress, self._directory.names()) as report:
            yield report, summarise(report, self._gemini, self._why_no_model)

    def requests(self, period: Period, caller: Caller | None) -> Requests:
        """Finds each request that was open in the period, had a task open in it, or was cancelled in it."""
        if caller:
            self.reader(caller)
        every = (self._queries.find(request_id) for page in request_ids(self._cases.database) for request_id in page)
        cases = [case for case in every if not case.is_details and (case.halted or _touches(case, period))]
        cases.sort(key=lambda case: (case.entries[0].at.isoformat() if case.entries else "", case.id))
        built_in = {field.name for field in BUILT_IN}
        own = [field for field in self._live_pack.prose.gate.book.fields if field.name not in built_in]
        return Requests(cases, own, self._directory.names())


def closed_at(case: Case) -> datetime | None:
    return next((entry.at for entry in case.entries if isinstance(entry.event, Recorded | Rejected | Withdrawn)), None)


def _touches(case: Case, period: Period) -> bool:
    if not case.entries or case.entries[0].at.date() > period.last:
        return False
    if case.cancellation and case.cancellation.entry.at in period:
        return True
    ends = [closed_at(case), *(task.closed_at for task in case.tasks if task.state != "void")]
    return any(end is None or end.date() >= period.first for end in ends)
