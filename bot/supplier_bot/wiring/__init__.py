"""Builds the object graph. Each part is made, and its libraries imported, on first use.

Each class adds to the one before: Stores, Clients, Approvals, and here the features around them.
"""

from __future__ import annotations

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from supplier_agent.store.queue.homes import Homes
from supplier_agent.store.queue.messages import PostedMessages
from supplier_agent.store.queue.notices import Notices
from supplier_agent.store.queue.pacing import Pacer
from supplier_bot.wiring.approvals import Approvals

if TYPE_CHECKING:
    from supplier_agent.audit.replay.replayer import Replayer
    from supplier_agent.payables.rescreen import DetailsRescreen
    from supplier_agent.policy.questions import Asker
    from supplier_agent.service.books.alarms import Alarms
    from supplier_agent.service.books.inward import Inward
    from supplier_agent.service.books.linking import Linking
    from supplier_agent.service.books.sync import Sync
    from supplier_agent.service.changes import ChangeKind, Changes
    from supplier_agent.service.drafts import Drafts, RuleChanges
    from supplier_agent.service.imports import Imports
    from supplier_agent.service.lists import Lists
    from supplier_agent.service.namesakes import Namesakes
    from supplier_agent.service.payables.contacts import SupplierContacts
    from supplier_agent.service.payments import Payments
    from supplier_agent.service.reports import Reports
    from supplier_agent.workflow.list_changes import ListChanges
    from supplier_bot.jobs.doors import Parts
    from supplier_bot.web.dashboard.entry import Entry


class Runtime(Approvals):
    @cached_property
    def dashboard_entry(self) -> Entry:
        from supplier_bot.web.dashboard.entry import Entry

        return Entry(self.service, self.tokens, self.public_url)

    @cached_property
    def asker(self) -> Asker:
        from supplier_agent.policy.questions import Asker
        from supplier_agent.service.look_ups import LookUps

        tracer = self.tracer if self.settings.langsmith_tracing else None
        exact = LookUps(self.live_pack, lambda: self.gate_inputs, lambda: self.register if self.has_store else None)
        return Asker(self.live_pack, exact, self.gemini, tracer, self.why_no_model)

    @cached_property
    def rule_changes(self) -> RuleChanges:
        from supplier_agent.service.drafts import RuleChanges

        return RuleChanges(self.live_pack, self.versions, self.reassess, self.directory)

    @cached_property
    def changes(self) -> Changes:
        from supplier_agent.service.changes import RULES, Changes

        kinds: dict[str, ChangeKind] = {**self._list_changes, RULES: self.rule_changes}
        return Changes(self.cases, self.directory, self.delegations, kinds)

    @cached_property
    def _list_changes(self) -> dict[str, ListChanges]:
        from supplier_agent.register.imports.history import LISTS
        from supplier_agent.workflow.list_changes import ListChanges

        return {kind: ListChanges(kind, self.cases, self.versions, self.gate_inputs) for kind in LISTS}

    @cached_property
    def lists(self) -> Lists:
        from supplier_agent.service.lists import Lists

        return Lists(self.cases, self.live_pack, self.gate_inputs, self.changes, self._list_changes)

    @cached_property
    def drafts(self) -> Drafts:
        from supplier_agent.evals.draft_cases import DraftCases
        from supplier_agent.service.drafts import Drafts

        return Drafts(self.rule_changes, self.changes, self.check, DraftCases())

    @cached_property
    def details_rescreen(self) -> DetailsRescreen:
        from supplier_agent.payables.rescreen import DetailsRescreen

        return DetailsRescreen(self.cases, self.identity, self.directory, self.clock)

    @cached_property
    def namesakes(self) -> Namesakes:
        from supplier_agent.service.namesakes import Namesakes

        return Namesakes(self.cases, self.queries, self.directory, self.identity, self.details_rescreen)

    @cached_property
    def contacts(self) -> SupplierContacts:
        from supplier_agent.payables.supplier_mail import SupplierMail
        from supplier_agent.service.payables.contacts import SupplierContacts
        from supplier_agent.service.payables.links import SupplierLinks

        mail = SupplierMail(self.contact_book, lambda: self.live_pack.details.contact_age_days)
        parts = (self.contact_book, self.accounts, mail, self.details)
        links = SupplierLinks(*parts, self.tokens, lambda: self.public_url)
        return SupplierContacts(*parts, self.register, self.directory, links)

    @cached_property
    def inward(self) -> Inward:
        from supplier_agent.service.books.inward import Inward

        parts = (self.cases, self.directory, self.live_pack, self.rates, self.sanctions)
        return Inward(*parts, self.imports.details, self.clock)

    @cached_property
    def imports(self) -> Imports:
        from supplier_agent.payables.acceptance import Acceptance
        from supplier_agent.payables.imported import ImportedDetails
        from supplier_agent.service.imports import Imports

        details = ImportedDetails(self.cases, self.vault, self.accounts, self.contact_book, self.sanctions, self.clock)
        parts = (self.cases, self.directory, self.live_pack, self.rates, self.sanctions, self.lists, self.clock)
        return Imports(*parts, Acceptance(details, self.directory, self.delegations))

    @cached_property
    def payments(self) -> Payments:
        from supplier_agent.service.payments import Payments

        return Payments(self.cases, self.directory, self.vault, self.clock)

    @cached_property
    def alarms(self) -> Alarms:
        from supplier_agent.service.books.alarms import Alarms

        return Alarms(self.cases, self.directory, self.vault, self.inward, self.clock)

    @cached_property
    def books_sync(self) -> Sync | None:
        connection = self.books_connection
        if not (connection and self.books):
            return None
        from supplier_agent.payables.books.suppliers import BookSuppliers
        from supplier_agent.service.books.sync import Sync

        suppliers = BookSuppliers(self.cases, self.vault, self.clock, bool(self.directory.groups.get("payables")))
        parts = (self.cases, self.directory, suppliers, self.books, connection.lasting_id, self.inward)
        reviews = [self.alarms.review]
        return Sync(*parts, reviews, lambda: self.public_url)

    @cached_property
    def linking(self) -> Linking | None:
        if self.books_sync is None:
            return None
        from supplier_agent.service.books.linking import Linking

        return Linking(self.books_sync)

    @cached_property
    def reports(self) -> Reports:
        from supplier_agent.service.reports import Reports

        parts = (self.cases, self.queries, self.directory, self.live_pack, self.versions)
        return Reports(*parts, self.gemini, self.why_no_model)

    @cached_property
    def parts(self) -> Parts:
        from supplier_bot.jobs.doors import Parts
        from supplier_bot.jobs.queue import Queue
        from supplier_bot.monitoring.rate_limit import RateLimit

        s, queue, posts = self.settings, Queue(self.cases), PostedMessages(self.database)
        pacer, limit = Pacer(self.database, s.slack_post_interval), RateLimit(s.rate_limit_per_minute)
        kept = (self.tokens, posts, Notices(self.database), Homes(self.database))
        return Parts(
            self.service,
            self.directory,
            self.asker,
            queue,
            *kept,
            pacer,
            limit,
            self.public_url,
            self.changes,
            self.drafts,
            self.imports,
            self.reports,
            self.contacts,
            self.payments,
            self.namesakes,
            self.books_sync,
            self.linking,
            self.alarms,
        )

    @cached_property
    def replayer(self) -> Replayer:
        from supplier_agent.audit.replay.replayer import Replayer

        return Replayer(self.cases, self.versions)

    @contextmanager
    def scratch(self) -> Iterator[Runtime]:
        """Gives the same pack and models on a store that is thrown away, with no Slack and no tracing."""
        with tempfile.TemporaryDirectory() as folder:
            apart = {
                "data_dir": Path(folder),
                "database_url": None,
                "slack_bot_token": None,
                "smtp_url": None,
                "books": None,
                "langsmith_tracing": False,
            }
            with Runtime(self.settings.model_copy(update=apart), self.clock) as scratch:
                scratch.live_pack = self.live_pack
                scratch.usage, scratch.rehearsal = self.usage, True  # Its calls count against the real cap.
                yield scratch
