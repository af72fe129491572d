import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from supplier_agent.text.errors import Unavailable


def test_writers_that_arrive_together_are_all_stored_and_a_late_one_is_not(office):
    jobs = office.open().jobs
    with ThreadPoolExecutor(20) as pool:
        list(pool.map(lambda number: jobs.add("status", str(number), {}, "commands"), range(100)))
    with pytest.raises(Unavailable, match="busy for too long"):
        jobs.add("status", "late", {}, "commands", within=-1)
    assert jobs.backlog() == 100


def test_a_loop_of_reads_does_not_keep_others_from_the_database(office):
    database, rounds, served = office.open().database, [], threading.Event()

    def scan():
        while not served.is_set() and len(rounds) < 200:
            with database.read():
                rounds.append(time.sleep(0.01))

    with ThreadPoolExecutor(1) as pool:
        pool.submit(scan)
        office.slack.wait(lambda: rounds)
        for _ in range(10):
            with database.write():
                time.sleep(0.01)
        served.set()
    assert len(rounds) < 200
