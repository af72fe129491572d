"""What a door is given, and what it gives back. The names here are all that it may know of the store."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field

from starlette.types import ASGIApp

from supplier_agent.people.directory import Directory
from supplier_agent.policy.questions import Asker
from supplier_agent.service.requests import Service
from supplier_agent.store.engines import database_fault as database_fault
from supplier_agent.store.queue.jobs import LEASE_SECONDS as LEASE_SECONDS
from supplier_agent.store.queue.jobs import Job as Job
from supplier_agent.store.queue.jobs import Later as Later
from supplier_agent.store.queue.kinds import PUBLISH as PUBLISH
from supplier_agent.store.queue.messages import CARD as CARD
from supplier_agent.store.queue.messages import Posted as Posted
from supplier_agent.store.queue.messages import PostedMessages as PostedMessages
from supplier_agent.store.queue.pacing import Pacer as Pacer
from supplier_agent.store.tokens import API as API
from supplier_agent.store.tokens import Token as Token
from supplier_agent.store.tokens import Tokens as Tokens
from supplier_bot.jobs.queue import Queue
from supplier_bot.jobs.worker import Handler, Watcher
from supplier_bot.monitoring.rate_limit import RateLimit


@dataclass(frozen=True)
class Parts:
    service: Service
    directory: Directory
    asker: Asker
    queue: Queue
    tokens: Tokens
    posts: PostedMessages
    pacer: Pacer
    limit: RateLimit
    public_url: str


@dataclass(frozen=True)
class Door:
    handlers: Mapping[str, Handler] = field(default_factory=dict)  # By kind of job.
    routes: Mapping[str, ASGIApp] = field(default_factory=dict)  # By path.
    watchers: tuple[Watcher, ...] = ()
    connection: AbstractContextManager[object] | None = None  # Entered once the worker runs.
    health: Mapping[str, Callable[[], str]] = field(default_factory=dict)
