"""What a door is given, and what it gives back. The names here are all that it may know of the store."""

from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field

from starlette.types import ASGIApp

from supplier_agent.people.directory import Directory
from supplier_agent.policy.questions import Asker
from supplier_agent.service.books.alarms import Alarms
from supplier_agent.service.books.linking import Linking
from supplier_agent.service.books.sync import Sync
from supplier_agent.service.changes import Changes
from supplier_agent.service.drafts import Drafts
from supplier_agent.service.imports import Imports
from supplier_agent.service.namesakes import Namesakes
from supplier_agent.service.payables.contacts import SupplierContacts
from supplier_agent.service.payments import Payments
from supplier_agent.service.reports import Reports
from supplier_agent.service.requests import Service
from supplier_agent.store.engines import database_fault
from supplier_agent.store.queue.homes import Homes, OpenHome
from supplier_agent.store.queue.jobs import LEASE_SECONDS, Job, Later
from supplier_agent.store.queue.kinds import PUBLISH
from supplier_agent.store.queue.messages import CARD, Posted, PostedMessages
from supplier_agent.store.queue.notices import Notice, Notices
from supplier_agent.store.queue.pacing import Pacer
from supplier_agent.store.tokens import API, Token, Tokens
from supplier_bot.jobs.queue import HasWork, Queue
from supplier_bot.jobs.worker import Handler, Watcher
from supplier_bot.monitoring.rate_limit import RateLimit

__all__ = ["API", "CARD", "LEASE_SECONDS", "PUBLISH", "Job", "Later", "Pacer", "Posted", "Token", "Tokens"]
__all__ += ["Carrier", "Door", "Notice", "OpenHome", "Parts", "database_fault"]
Carrier = Callable[[Notice], bool]  # Sends a notice. False: it has no way to that person.


@dataclass(frozen=True)
class Parts:
    service: Service
    directory: Directory
    asker: Asker
    queue: Queue
    tokens: Tokens
    posts: PostedMessages
    notices: Notices
    homes: Homes
    pacer: Pacer
    limit: RateLimit
    public_url: str
    changes: Changes
    drafts: Drafts
    imports: Imports
    reports: Reports
    contacts: SupplierContacts
    payments: Payments
    namesakes: Namesakes
    books_sync: Sync | None
    linking: Linking | None
    alarms: Alarms


@dataclass(frozen=True)
class Door:
    handlers: Mapping[str, Handler] = field(default_factory=dict)  # By kind of job.
    routes: Mapping[str, ASGIApp] = field(default_factory=dict)  # By path.
    watchers: tuple[Watcher, ...] = ()
    connect: Callable[[ExitStack], object] = lambda _: None  # Lets people in, once the worker runs.
    health: Mapping[str, Callable[[], str]] = field(default_factory=dict)
    carrier: Carrier | None = None
    has_work: Mapping[str, HasWork] = field(default_factory=dict)  # By kind of job that follows another.
