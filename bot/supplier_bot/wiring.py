"""Builds the object graph. Each part is made, and its libraries imported, on first use."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from supplier_agent.diligence.sanctions.lists import Sanctions
from supplier_agent.domain.form.currency import Exchange
from supplier_agent.evals.upload import Uploader
from supplier_agent.model.gemini import NO_KEY, Gemini
from supplier_agent.model.tracing import Tracer
from supplier_agent.model.usage import Usage
from supplier_agent.payables.accounts import Accounts
from supplier_agent.payables.contacts import Contacts
from supplier_agent.payables.flags.checks import Flags
from supplier_agent.payables.vault import Vault
from supplier_agent.payables.vault_keys import KeySource
from supplier_agent.people.delegations import Delegations
from supplier_agent.people.directory import Directory
from supplier_agent.people.staff import Staff, staff_in
from supplier_agent.policy.live_pack import LivePack
from supplier_agent.policy.questions import Asker
from supplier_agent.policy.search.embedders import Embedder, GeminiEmbedder, LocalEmbedder
from supplier_agent.policy.search.index import PolicyIndex
from supplier_agent.policy.versions import Adopted, PackVersions, ever_adopted
from supplier_agent.register.budgets import budgets_in
from supplier_agent.register.imports.history import LISTS
from supplier_agent.register.rates import FetchedRates
from supplier_agent.register.renewals import Renewals
from supplier_agent.register.suppliers import Register
from supplier_agent.service.changes import RULES, ChangeKind, Changes
from supplier_agent.service.delegations import Delegating
from supplier_agent.service.details import SupplierDetails
from supplier_agent.service.form import DryRun, Form
from supplier_agent.service.look_ups import LookUps
from supplier_agent.service.queries import Queries
from supplier_agent.service.requests import Service
from supplier_agent.service.suppliers import Suppliers
from supplier_agent.store.cases import Cases
from supplier_agent.store.database import Database
from supplier_agent.store.derived.request_list import details_ids
from supplier_agent.store.ledger.keys import SigningKey, key_in_file
from supplier_agent.store.ledger.streams import is_empty, open_ledger
from supplier_agent.store.queue.homes import Homes
from supplier_agent.store.queue.jobs import Job, Jobs
from supplier_agent.store.queue.kinds import DRIVE
from supplier_agent.store.queue.messages import PostedMessages
from supplier_agent.store.queue.notices import Notices
from supplier_agent.store.queue.pacing import Pacer
from supplier_agent.store.rebuild import looks_lost, rebuild
from supplier_agent.store.tokens import Tokens
from supplier_agent.store.upkeep import served_port
from supplier_agent.text.clock import Clock, utc_now
from supplier_agent.text.errors import SetupError
from supplier_agent.workflow.gate_inputs import GateInputs
from supplier_agent.workflow.list_changes import ListChanges
from supplier_agent.workflow.reassessing import Reassessing
from supplier_agent.workflow.reminders import Reminding
from supplier_bot.jobs.queue import Queue
from supplier_bot.jobs.worker import Worker
from supplier_bot.monitoring.rate_limit import RateLimit
from supplier_bot.settings import Settings, address
from supplier_bot.slack.ids import SLACK_IDS

if TYPE_CHECKING:
    from supplier_agent.audit.replay.replayer import Replayer
    from supplier_agent.diligence.company_registers.asking import Source
    from supplier_agent.diligence.company_registers.checks import Registers
    from supplier_agent.domain.books.system import Books
    from supplier_agent.payables.flags.identity import Identity
    from supplier_agent.payables.rescreen import DetailsRescreen
    from supplier_agent.service.books.alarms import Alarms
    from supplier_agent.service.books.inward import Inward
    from supplier_agent.service.books.linking import Linking
    from supplier_agent.service.books.sync import Sync
    from supplier_agent.service.contacts import SupplierContacts
    from supplier_agent.service.drafts import Drafts, RuleChanges
    from supplier_agent.service.imports import Imports
    from supplier_agent.service.lists import Lists
    from supplier_agent.service.namesakes import Namesakes
    from supplier_agent.service.payments import Payments
    from supplier_agent.service.reports import Reports
    from supplier_agent.workflow.details import DetailsCheck
    from supplier_agent.workflow.graph import Workflow
    from supplier_agent.workflow.research import Researcher
    from supplier_bot.books.connection import BooksConnection
    from supplier_bot.jobs.doors import Parts
    from supplier_bot.mail.smtp import Smtp
    from supplier_bot.slack.api import SlackApi
    from supplier_bot.slack.seal_posts import SealPosts
    from supplier_bot.slack.workspace import SlackWorkspace
    from supplier_bot.web.dashboard.entry import Entry


class Runtime:
    def __init__(self, settings: Settings, clock: Clock = utc_now) -> None:
        self.settings, self.clock = settings, clock
        self.rehearsal = False
        self.cleanup = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.cleanup.close()

    @cached_property
    def data_dir(self) -> Path:
        try:
            self.settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise SetupError(f"Cannot use {self.settings.data_dir}: {error.strerror}. Correct DATA_DIR.") from error
        return self.settings.data_dir

    @cached_property
    def database(self) -> Database:
        if not self.has_store and (self.settings.data_dir / "signing.key").exists():
            raise SetupError(
                f"{self.settings.data_dir} has a key, but its ledger is gone. Run `supplier-bot restore FILE`, "
                "or set DATABASE_URL if the store was moved. To start a new ledger, move signing.key away."
            )
        database = Database(self.settings.database_url or self.data_dir / "ledger.db")
        self.cleanup.callback(database.close)
        return database

    @cached_property
    def jobs(self) -> Jobs:
        return Jobs(self.database)

    def read_key(self) -> SigningKey:
        if secret := self.settings.ledger_signing_key:
            return SigningKey(secret)
        if self.settings.database_url:
            raise SetupError(
                "With DATABASE_URL, every replica must sign with the same key, so LEDGER_SIGNING_KEY must be set. "
                "Use the contents of signing.key from an earlier store, or make one with `openssl rand -base64 32`."
            )
        path = self.data_dir / "signing.key"
        return key_in_file(path, create=not path.exists() and is_empty(self.database))

    @cached_property
    def cases(self) -> Cases:
        key = self.read_key()
        cases = Cases(self.database, open_ledger(self.database, key, self.read_key), self.jobs)
        if looks_lost(self.database):
            rebuild(cases)
        return cases

    @cached_property
    def vault(self) -> Vault:
        s = self.settings
        return Vault(KeySource(s.data_dir, s.vault_key, shared=bool(s.database_url)))

    @cached_property
    def tokens(self) -> Tokens:
        return Tokens(self.database, self.cases.ledger)

    @cached_property
    def public_url(self) -> str:
        s = self.settings
        return (s.public_url or address(s.listen_host, served_port(self.database) or s.port)).rstrip("/")

    @cached_property
    def dashboard_entry(self) -> Entry:
        from supplier_bot.web.dashboard.entry import Entry

        return Entry(self.service, self.tokens, self.public_url)

    @cached_property
    def sanctions(self) -> Sanctions:
        return Sanctions(self.cases, self.settings.sanctions_max_age_days)

    @cached_property
    def rates(self) -> FetchedRates:
        return FetchedRates(self.cases, self.clock)

    @cached_property
    def usage(self) -> Usage:
        return Usage(lambda: self.database, self.settings.gemini_daily_cap_usd, self.settings.gemini_prices)

    @cached_property
    def gemini(self) -> Gemini | None:
        s = self.settings
        if not s.gemini_api_key:
            return None
        url, fallback = s.google_gemini_base_url, s.gemini_fallback_model
        return Gemini(s.gemini_api_key, s.gemini_model, url, s.gemini_deadline, fallback, meter=self.usage)

    @property
    def why_no_model(self) -> str:
        return "LOCAL_ONLY is on" if self.settings.local_only else NO_KEY

    @cached_property
    def asker(self) -> Asker:
        tracer = self.tracer if self.settings.langsmith_tracing else None
        exact = LookUps(self.live_pack, lambda: self.gate_inputs, lambda: self.register if self.has_store else None)
        return Asker(self.live_pack, exact, self.gemini, tracer, self.why_no_model)

    @cached_property
    def researcher(self) -> Researcher | None:
        if not self.settings.tavily_api_key:
            return None
        from supplier_agent.workflow.research import Researcher

        return Researcher(self.settings.tavily_api_key, self.settings.tavily_base_url, self.gemini)

    @cached_property
    def embedder(self) -> Embedder | None:
        if self.settings.embeddings == "off":
            return None
        if self.gemini and self.settings.embeddings == "auto":
            return GeminiEmbedder(self.gemini)
        return LocalEmbedder(self.settings.model_cache_dir)

    @cached_property
    def live_pack(self) -> LivePack:
        index = PolicyIndex(self.settings.data_dir / "index", self.embedder)
        return LivePack(self.settings.policy_dir, index, self._adopted)

    def _adopted(self) -> Adopted | None:
        """Looks for an approved pack without making a store, or asking for a key that nothing needs yet."""
        return self.versions.in_force() if self.has_store and ever_adopted(self.database) else None

    @cached_property
    def slack(self) -> SlackApi:
        from supplier_bot.slack.api import SlackApi

        return SlackApi(self.settings.slack_bot_token or "", self.settings.slack_api_url)

    @cached_property
    def workspace(self) -> SlackWorkspace:
        from supplier_bot.slack.workspace import SlackWorkspace

        return SlackWorkspace(self.slack)

    @cached_property
    def seal_posts(self) -> SealPosts | None:
        if not (self.settings.slack_bot_token and self.settings.approval_channel):
            return None
        from supplier_bot.slack.seal_posts import SealPosts

        return SealPosts(self.workspace, self.settings.approval_channel)

    @cached_property
    def smtp(self) -> Smtp | None:
        if not (self.settings.smtp_url and self.settings.mail_from):
            return None
        from supplier_bot.mail.smtp import Smtp

        return Smtp(self.settings.smtp_url, self.settings.mail_from)

    @cached_property
    def directory(self) -> Directory:
        s = self.settings
        domains = (lambda: self.live_pack.prose.gate.book.mail_domains) if self.smtp else None
        workspace = self.workspace if s.slack_bot_token else None
        return Directory(s.groups, SLACK_IDS, workspace, domains, self._staff, s.slack_manager_field)

    def _staff(self) -> Staff:
        return staff_in(self.cases) if self.has_store else {}

    @cached_property
    def register(self) -> Register:
        return Register(self.cases, self.clock)

    @cached_property
    def delegations(self) -> Delegations:
        return Delegations(self.cases, self.directory, self.clock)

    @cached_property
    def renewals(self) -> Renewals:
        return Renewals(self.cases, self.directory, self.clock)

    @property
    def gate_inputs(self) -> GateInputs:
        if not self.has_store:
            return GateInputs(self.directory, None, self.clock)
        return GateInputs(self.directory, self.sanctions, self.clock, self.rates, lambda: budgets_in(self.cases))

    def exchange(self) -> Exchange:
        """Gives the company's currency, with today's rates."""
        return self.gate_inputs.exchange(self.live_pack.prose.gate.book)

    @property
    def form(self) -> Form:
        return Form(self.live_pack, self.gate_inputs)

    @property
    def check(self) -> DryRun:
        """Builds `Service.check` by itself, so that a dry run never makes a store."""
        return DryRun(self.live_pack, self.gate_inputs, self.register if self.has_store else None)

    @cached_property
    def reassess(self) -> Reassessing:
        outside = (self.versions, lambda: self.gate_inputs, self.register)
        return Reassessing(self.cases, self.live_pack, self.directory, *outside)

    @cached_property
    def rule_changes(self) -> RuleChanges:
        from supplier_agent.service.drafts import RuleChanges

        return RuleChanges(self.live_pack, self.versions, self.reassess, self.directory)

    @cached_property
    def changes(self) -> Changes:
        kinds: dict[str, ChangeKind] = {**self._list_changes, RULES: self.rule_changes}
        return Changes(self.cases, self.directory, self.delegations, kinds)

    @cached_property
    def _list_changes(self) -> dict[str, ListChanges]:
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
    def accounts(self) -> Accounts:
        return Accounts(self.cases)

    @cached_property
    def contact_book(self) -> Contacts:
        return Contacts(self.cases, self.vault, self.clock, self.accounts.twins)

    @property
    def flags(self) -> Flags:
        return Flags(self.database, self.vault, self.accounts, self.contact_book, self.sanctions, self.directory)

    @cached_property
    def registers(self) -> Registers:
        from supplier_agent.diligence.company_registers import checks, companies_house, gleif, vies

        s = self.settings
        sources: list[Source] = [vies.Vies(s.vies_url), gleif.Gleif(s.gleif_url)] if s.check_registers else []
        if s.companies_house_api_key:
            sources.append(companies_house.CompaniesHouse(s.companies_house_url, s.companies_house_api_key))
        return checks.Registers(sources, self.clock)

    @cached_property
    def identity(self) -> Identity:
        from supplier_agent.payables.flags.identity import Identity

        return Identity(self.cases, self.vault, self.accounts, self.sanctions, self.registers)

    @cached_property
    def details_rescreen(self) -> DetailsRescreen:
        from supplier_agent.payables.rescreen import DetailsRescreen

        return DetailsRescreen(self.cases, self.identity, self.directory, self.clock)

    @cached_property
    def namesakes(self) -> Namesakes:
        from supplier_agent.service.namesakes import Namesakes

        return Namesakes(self.cases, self.service.queries, self.directory, self.identity, self.details_rescreen)

    @property
    def details_checks(self) -> list[DetailsCheck]:
        return [self.flags.listed, self.identity.owners]

    @property
    def details_look_ups(self) -> list[DetailsCheck]:
        return [self.flags.warnings, self.identity.registered]

    @property
    def details(self) -> SupplierDetails:
        return self.service.details

    @cached_property
    def service(self) -> Service:
        queries = Queries(self.cases, self.directory, self.delegations, self.clock, self.exchange)
        suppliers, delegating = Suppliers(queries, self.register, self.renewals), Delegating(queries, self.delegations)
        payables = (self.accounts, self.contact_book, self.vault)
        details = SupplierDetails(self.cases, queries, self.directory, self.register, *payables, self.clock)
        parts = (queries, suppliers, delegating, self.form, self.check, self.reassess, details)
        return Service(*parts, self.cases, self.directory, self.gemini, self.clock)

    @cached_property
    def contacts(self) -> SupplierContacts:
        from supplier_agent.payables.supplier_mail import SupplierMail
        from supplier_agent.service.contacts import SupplierContacts

        mail = SupplierMail(self.contact_book, lambda: self.live_pack.details.contact_age_days)
        parts = (self.contact_book, self.accounts, mail, self.details, self.register, self.directory, self.tokens)
        return SupplierContacts(*parts, lambda: self.public_url)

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
    def books_connection(self) -> BooksConnection | None:
        s = self.settings
        if not s.books:
            return None
        from supplier_bot.books.connection import BooksConnection
        from supplier_bot.books.http import Line
        from supplier_bot.books.systems import system_named

        system = system_named(s.books, s.books_url)
        line, alert = Line(system.name), Queue(self.cases).alert
        self.cleanup.callback(line.close)
        app = (s.books_client_id, s.books_client_secret)
        return BooksConnection(system, line, *app, self.database, self.vault, self.clock, alert)

    @cached_property
    def books(self) -> Books | None:
        connection = self.books_connection
        return connection.system.client(connection.caller) if connection else None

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

        parts = (self.cases, self.service.queries, self.directory, self.live_pack, self.versions)
        return Reports(*parts, self.gemini, self.why_no_model)

    @cached_property
    def parts(self) -> Parts:
        from supplier_bot.jobs.doors import Parts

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

    @cached_property
    def tracer(self) -> Tracer:
        s = self.settings
        tracer = Tracer(
            s.langsmith_tracing, s.langsmith_api_key, s.langsmith_endpoint, s.langsmith_project, s.langsmith_show_text
        )
        self.cleanup.callback(tracer.close)
        return tracer

    @cached_property
    def uploader(self) -> Uploader:
        s = self.settings
        if not s.langsmith_api_key:
            fix = "LOCAL_ONLY is on. Turn it off" if s.local_only else "LANGSMITH_API_KEY is not set. Set it"
            raise SetupError(f"Results cannot go to LangSmith, because {fix}, or leave out --upload.")
        return Uploader(s.langsmith_api_key, s.langsmith_endpoint, s.langsmith_project, s.langsmith_show_text)

    @cached_property
    def versions(self) -> PackVersions:
        return PackVersions(self.database, self.cases.ledger)

    @cached_property
    def workflow(self) -> Workflow:
        from supplier_agent.workflow.checkpoints import Checkpoints, PostgresCheckpoints, SqliteCheckpoints
        from supplier_agent.workflow.details import DetailsSteps
        from supplier_agent.workflow.graph import Workflow
        from supplier_agent.workflow.investigator import Investigator
        from supplier_agent.workflow.nodes import Nodes

        if self.database.is_sqlite:
            checkpoints: Checkpoints = SqliteCheckpoints(self.database, self.data_dir / "checkpoints.db")
        else:
            checkpoints = PostgresCheckpoints(self.database)
        self.cleanup.callback(checkpoints.close)
        investigator = Investigator(self.database, self.gemini, None if self.rehearsal else self.researcher)
        reminding = Reminding(self.cases, self.directory, self.delegations, self.clock)
        parts = (self.cases, self.live_pack, self.versions, self.gate_inputs, self.register, reminding, self.sanctions)
        payables = (self.accounts, self.contact_book, self.details_checks, self.details_look_ups)
        details = DetailsSteps(self.cases, self.live_pack, self.versions, *payables, self.clock)
        nodes = Nodes(*parts, details, investigator, self.gemini, self.why_no_model, self.rehearsal)
        return Workflow(nodes, checkpoints, self.tracer)

    @property
    def has_store(self) -> bool:
        return bool(self.settings.database_url) or (self.settings.data_dir / "ledger.db").exists()

    def drive(self, job: Job) -> None:
        self.workflow.drive(job.payload["request_id"])

    def finish(self, request_id: str) -> None:
        """Do the request's graph work now, under the same lease as any worker."""
        with Worker(self.jobs, {DRIVE: self.drive}, lanes={}) as worker:
            worker.run_now(f"{DRIVE}:{request_id}")

    def finish_all(self) -> None:
        """The same for every request that a command sent back to be assessed."""
        for row in self.service.queries.requests(10**9, status="ASSESSING"):
            self.finish(row["request_id"])
        with self.database.read() as connection:
            for_accounts = details_ids(connection, "ASSESSING")
        for request_id in for_accounts:
            self.finish(request_id)

    @contextmanager
    def scratch(self) -> Iterator[Runtime]:
        """The same pack and models on a store that is thrown away, with no Slack and no tracing."""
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
