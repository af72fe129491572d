"""Reads the whole ledger into a report."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

from supplier_agent.audit.report.contents import Period, Report
from supplier_agent.audit.report.requests import add_request
from supplier_agent.audit.report.system import add_fault, add_system
from supplier_agent.audit.verify.seals import missing_heads, seals_in
from supplier_agent.policy.versions import PackVersions
from supplier_agent.store.cases import Cases
from supplier_agent.store.derived.request_list import count_by_status
from supplier_agent.store.rebuild import request_ids


@contextmanager
def make_report(
    cases: Cases, versions: PackVersions, period: Period, progress: Callable[[int, int], None]
) -> Iterator[Report]:
    with cases.database.read() as connection:
        system = cases.ledger.read(connection, "system")
    report = Report(period, cases.ledger.key.id)
    with closing(report.rows):
        add_system(report, system, versions)
        for seal in seals_in(system.entries):
            for stream, cause in missing_heads(cases, seal):
                add_fault(report, stream, f"Its {cause}.")
        done, total = 0, sum(count_by_status(cases.database).values())
        for page in request_ids(cases.database):
            for request_id in page:
                add_request(report, cases.get(request_id))
            done += len(page)
            progress(done, max(done, total))
        yield report
