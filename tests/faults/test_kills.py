"""SIGKILL at random moments, among replicas that share one store."""

import random
import time

from sqlalchemy import select

from supplier_agent.store.queue.jobs import LEASE_SECONDS, TIMERS
from supplier_agent.store.schema import jobs
from tests.faults.audit import audit, decider
from tests.faults.people import open_requests
from tests.faults.traffic import Payables, Traffic
from tests.faults.watching import observer, until

SPARE_KILLS = 20  # For a run in which every kill so far fell between two jobs.
LEASES = select(jobs.c.key, jobs.c.owner, jobs.c.leased_until).where(jobs.c.lane != TIMERS)


class Orphans:
    """Finds the jobs that a kill cut short: their leases run down, neither renewed nor given back."""

    def __init__(self, database):
        self._database = database
        self._first_seen = {}
        self.kills = {}  # Each orphaned lease, with the first kill after which it was seen.

    def look(self, kill):
        """Returns how many jobs are left."""
        now = time.time()
        with self._database.read() as connection:
            rows = connection.execute(LEASES).all()
        for lease in (row for row in rows if row.owner):
            self._first_seen.setdefault(lease, kill)
            if lease.leased_until - now < LEASE_SECONDS / 3:
                self.kills[lease] = self._first_seen[lease]
        return len(rows)


def test_kills_lose_nothing_and_double_nothing(office, replicas, report, long):
    chance, kills = random.Random(2), 300 if long else 8
    payables = Payables(office)
    replicas.start(3)
    office.slack.latency = 0.02  # So that kills also land between a post and its answer.

    with observer(office) as run:
        orphans, payables.run = Orphans(run.database), run
        with Traffic(office, seed=3, payables=payables) as traffic:
            until(lambda: traffic.decided)
            for kill in range(kills + SPARE_KILLS):
                time.sleep(chance.uniform(0, 0.2))
                replicas.kill(chance.choice(replicas.live))
                orphans.look(kill)
                replicas.start()
                if kill + 1 >= kills and orphans.kills:
                    break
            until(lambda: 2 in list(payables.entered.values()))
        until(lambda: not orphans.look(kill))
        of_accounts = list(payables.faults())

    cases, faults = audit(office)
    faults += of_accounts
    outcomes = {supplier: (decider(case), case.status) for supplier, case in cases.items()}
    lost = [supplier for supplier in traffic.asked if supplier not in cases]
    lost += [supplier for supplier, outcome in traffic.decided.items() if outcomes.get(supplier) != outcome]
    report(
        kills=kill + 1,
        kills_that_cut_a_job_short=len(set(orphans.kills.values())),
        jobs_cut_short=len(orphans.kills),
        commands_acknowledged=len(traffic.asked),
        decisions_acknowledged=len(traffic.decided),
        accounts_entered=len(payables.entered),
        signatures_of_accounts_acknowledged=sum(payables.entered.values()),
        not_acknowledged=len(traffic.unacknowledged),
        lost=len(lost),
        duplicates_or_contradictions=len(faults),
    )
    assert lost == faults == []
    assert orphans.kills


def test_replicas_start_together_on_an_empty_database(office, replicas, report, long):
    started = replicas.start(8 if long else 4)
    assert {replica.health() for replica in started} == {200}
    for card in open_requests(office, [f"Supplier {n}" for n in range(len(started))]):
        office.dana.click(card, "Approve")

    cases, faults = audit(office)
    report(replicas=len(started), recorded=sum(bool(case.record) for case in cases.values()), faults=len(faults))
    assert faults == []
    assert [case.status for case in cases.values()] == ["APPROVED_AND_RECORDED"] * len(started)
    with observer(office) as run:
        ledger = run.cases.ledger
        with run.database.read() as connection:
            system = ledger.read(connection, "system")
    kinds = [type(entry.event).__name__ for entry in system.entries]
    assert [kind for kind in kinds if kind != "GroupObserved"] == ["KeyAdded", "PolicyPublished"]
