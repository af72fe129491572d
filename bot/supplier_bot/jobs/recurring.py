"""Work that recurs. Each is a job that asks to be run again later."""

from supplier_agent.audit.groups import observe_groups
from supplier_agent.people.directory import Directory
from supplier_agent.register.renewals import Renewals
from supplier_agent.store.cases import Cases
from supplier_agent.store.database import Database
from supplier_agent.store.queue.jobs import Job, Later
from supplier_agent.store.queue.receipts import forget_old
from supplier_agent.store.tokens import forget_expired

FIRST_LOOK_SECONDS = 20  # So that a start asks nothing more of Slack.


def watch_renewals(renewals: Renewals, days: int, _: Job) -> None:
    renewals.warn(days)
    raise Later(3600)


def tidy(database: Database, _: Job) -> None:
    with database.write() as connection:
        forget_old(connection)
        forget_expired(connection)
    raise Later(3600)


def watch_groups(cases: Cases, directory: Directory, _: Job) -> None:
    observe_groups(cases, directory)
    raise Later(3600)
