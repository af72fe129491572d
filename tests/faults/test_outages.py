"""The disk, the database or the socket fails and comes back. The same process must recover by itself."""

import random
from contextlib import contextmanager, suppress

import pytest

from supplier_agent.store.ledger.keys import new_secret
from supplier_bot.sandbox.errors import NotAcknowledged
from tests.faults.audit import audit
from tests.faults.disk import filled, small_disk, unable_to_write
from tests.faults.people import ask, open_requests, supplier_on
from tests.faults.watching import until
from tests.postgres import Postgres

MAX_COMMANDS = 100


@pytest.fixture
def store():
    """SQLite, unless the test brings a server of its own."""
    return {}


@pytest.fixture
def disk():
    with small_disk() as folder:
        yield folder


@pytest.fixture
def ride_out(office, replicas, report, long):
    """Runs one process through a fault, given as a function from the replica to a context manager."""
    chance = random.Random(4)

    def acknowledged(move, *arguments):
        with suppress(NotAcknowledged):
            move(*arguments)
            return True
        return False

    def run(fault):
        [replica] = replicas.start()
        rounds, asked, approved, refused = 5 if long else 1, [], [], 0
        for turn in range(rounds):
            early, late = open_requests(office, [f"Early {turn}", f"Late {turn}"])
            asked.append(f"Under way {turn}")
            ask(office.rita, asked[-1])
            office.dana.click(early, "Approve")
            with fault(replica):
                # A database on a full disk still has room in its pages, so commands go on until one is refused.
                for number in range(MAX_COMMANDS):
                    supplier = f"During {turn}-{number}"
                    if not acknowledged(ask, office.rita, supplier, chance.randbytes(1400).hex()):
                        break
                    asked.append(supplier)
                else:
                    pytest.fail("The fault never stopped a command")
                clicked = acknowledged(office.dana.click, late, "Approve")
                refused += 2 - clicked
                until(lambda: replica.health() == 503)
            until(lambda: replica.health() == 200)
            if not clicked:
                office.dana.click(late, "Approve")
            approved += map(supplier_on, (early, late))
            asked.append(f"After {turn}")
            ask(office.rita, asked[-1])
            cases, faults = audit(office)

        lost = [name for name in asked if name not in cases] + [name for name in approved if not cases[name].record]
        report(
            outages=rounds,
            acknowledged=len(asked) + len(approved),
            not_acknowledged=refused,
            lost=len(lost),
            faults=len(faults),
        )
        assert lost == faults == []

    return run


def use(office, server):
    office.env |= {"DATABASE_URL": server.url("postgres"), "LEDGER_SIGNING_KEY": new_secret()}


def test_a_full_disk_under_sqlite(disk, office, ride_out):
    if disk:
        office.env["DATA_DIR"] = str(disk / "data")
    ride_out(lambda replica: filled(disk) if disk else unable_to_write(replica.process))


def test_a_full_disk_under_postgres(disk, office, ride_out):
    if not disk:
        pytest.skip("needs the right to mount a tmpfs")
    with Postgres(disk) as server:
        use(office, server)
        ride_out(lambda _: filled(disk))


def test_postgres_crashes_and_restarts(office, ride_out):
    @contextmanager
    def down(_):
        server.stop()
        yield
        server.start()

    with Postgres() as server:
        use(office, server)
        ride_out(down)


@pytest.mark.parametrize("mode", ["socket"])
@pytest.mark.parametrize("abruptly", [False, True], ids=["closed", "cut"])
def test_the_socket_drops(either_store, office, ride_out, long, abruptly):
    if abruptly and not long:
        pytest.skip("only with --long: missed pings take many seconds to show a cut")

    @contextmanager
    def offline(_):
        office.slack.fail("apps.connections.open", times=None, error="service_unavailable")
        office.slack.drop_sockets(abruptly)
        yield
        office.slack.mend()

    office.env |= either_store
    ride_out(offline)
