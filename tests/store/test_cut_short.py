"""Work that is done many at a time must survive an interruption, and a neighbour."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import select
from sqlalchemy.exc import DBAPIError

from supplier_agent.store.rebuild import counts_differ, looks_lost
from supplier_agent.store.schema import jobs
from tests.faults.watching import until
from tests.harness import in_days
from tests.register.test_renewals import HEADER, load, submit

CUT = "CREATE TRIGGER cut AFTER INSERT ON register WHEN NEW.name LIKE 'Lumen%' BEGIN SELECT RAISE(FAIL, 'cut'); END"


def test_a_rebuild_that_was_cut_short_is_taken_up_by_the_next_command(office):
    run = office.open()
    submit(run)
    load(run, f"{HEADER}Lumen Freight,omar@example.com,900,{in_days(80)},30\n")
    with run.database.write() as connection:
        connection.exec_driver_sql("DELETE FROM register")
        connection.exec_driver_sql(CUT)
    with pytest.raises(DBAPIError, match="cut"):
        _ = office.open().cases
    with run.database.write() as connection:
        connection.exec_driver_sql("DROP TRIGGER cut")

    database = office.open().cases.database
    assert (counts_differ(database), looks_lost(database)) == (False, False)


def test_finishing_jobs_cannot_deadlock_with_a_command_that_queues_them_again(office, postgres):
    run = office.open(**postgres)
    for name in "ab":
        run.jobs.add("job", name, {}, "lane")
    done = sorted(run.jobs.claim({"lane": 2}), key=lambda job: job.key, reverse=True)
    with ThreadPoolExecutor() as pool:
        with run.database.write() as connection:
            run.jobs.queue(connection, "job", "a", {}, "lane")
            claimed = pool.submit(run.jobs.claim, {"lane": 0}, done)
            until(lambda: not run.jobs.waiting("job:b"), timeout=20)
            run.jobs.queue(connection, "job", "b", {}, "lane")
        assert claimed.result() == []
    with run.database.read() as connection:
        assert set(connection.execute(select(jobs.c.key, jobs.c.owner))) == {("job:a", None), ("job:b", None)}
