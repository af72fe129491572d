"""What takes a request from its form to its record."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from supplier_agent.people.delegations import Delegations
from supplier_agent.people.directory import Directory
from supplier_agent.people.staff import Staff, staff_in
from supplier_agent.store.derived.request_list import details_ids
from supplier_agent.store.queue.jobs import Job
from supplier_agent.store.queue.kinds import DRIVE
from supplier_bot.slack.ids import SLACK_IDS
from supplier_bot.wiring.clients import Clients

if TYPE_CHECKING:
    from supplier_agent.domain.form.currency import Exchange
    from supplier_agent.payables.flags.checks import Flags
    from supplier_agent.payables.flags.identity import Identity
    from supplier_agent.policy.live_pack import LivePack
    from supplier_agent.policy.versions import Adopted
    from supplier_agent.register.renewals import Renewals
    from supplier_agent.service.form import DryRun, Form
    from supplier_agent.service.payables.details import SupplierDetails
    from supplier_agent.service.queries import Queries
    from supplier_agent.service.requests import Service
    from supplier_agent.workflow.details import DetailsCheck
    from supplier_agent.workflow.gate_inputs import GateInputs
    from supplier_agent.workflow.graph import Workflow
    from supplier_agent.workflow.reassessing import Reassessing


class Approvals(Clients):
    @cached_property
    def live_pack(self) -> LivePack:
        from supplier_agent.policy.live_pack import LivePack
        from supplier_agent.policy.search.index import PolicyIndex

        index = PolicyIndex(self.settings.data_dir / "index", self.embedder)
        return LivePack(self.settings.policy_dir, index, self._adopted)

    def _adopted(self) -> Adopted | None:
        """Looks for an approved pack without making a store, or asking for a key that nothing needs yet."""
        from supplier_agent.policy.versions import ever_adopted

        return self.versions.in_force() if self.has_store and ever_adopted(self.database) else None

    @cached_property
    def directory(self) -> Directory:
        s = self.settings
        domains = (lambda: self.live_pack.prose.gate.book.mail_domains) if self.smtp else None
        workspace = self.workspace if s.slack_bot_token else None
        return Directory(s.groups, SLACK_IDS, workspace, domains, self._staff, s.slack_manager_field)

    def _staff(self) -> Staff:
        return staff_in(self.cases) if self.has_store else {}

    @cached_property
    def delegations(self) -> Delegations:
        return Delegations(self.cases, self.directory, self.clock)

    @cached_property
    def renewals(self) -> Renewals:
        from supplier_agent.register.renewals import Renewals

        return Renewals(self.cases, self.directory, self.clock)

    @property
    def gate_inputs(self) -> GateInputs:
        from supplier_agent.register.budgets import budgets_in
        from supplier_agent.workflow.gate_inputs import GateInputs

        if not self.has_store:
            return GateInputs(self.directory, None, self.clock)
        return GateInputs(self.directory, self.sanctions, self.clock, self.rates, lambda: budgets_in(self.cases))

    def exchange(self) -> Exchange:
        """Gives the company's currency, with today's rates."""
        return self.gate_inputs.exchange(self.live_pack.prose.gate.book)

    @property
    def form(self) -> Form:
        from supplier_agent.service.form import Form

        return Form(self.live_pack, self.gate_inputs)

    @property
    def check(self) -> DryRun:
        """Builds `Service.check` by itself, so that a dry run never makes a store."""
        from supplier_agent.service.form import DryRun

        return DryRun(self.live_pack, self.gate_inputs, self.register if self.has_store else None)

    @cached_property
    def reassess(self) -> Reassessing:
        from supplier_agent.workflow.reassessing import Reassessing

        outside = (self.versions, lambda: self.gate_inputs, self.register)
        return Reassessing(self.cases, self.live_pack, self.directory, *outside)

    @property
    def flags(self) -> Flags:
        from supplier_agent.payables.flags.checks import Flags

        return Flags(self.database, self.vault, self.accounts, self.contact_book, self.sanctions, self.directory)

    @cached_property
    def identity(self) -> Identity:
        from supplier_agent.payables.flags.identity import Identity

        return Identity(self.cases, self.vault, self.accounts, self.sanctions, self.registers)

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
    def queries(self) -> Queries:
        from supplier_agent.service.queries import Queries

        return Queries(self.cases, self.directory, self.delegations, self.clock, self.exchange)

    @cached_property
    def service(self) -> Service:
        from supplier_agent.service.delegations import Delegating
        from supplier_agent.service.payables.details import SupplierDetails
        from supplier_agent.service.payables.revealing import Revealing
        from supplier_agent.service.payables.showing import Showing
        from supplier_agent.service.requests import Service
        from supplier_agent.service.suppliers import Suppliers

        queries = self.queries
        suppliers, delegating = Suppliers(queries, self.register, self.renewals), Delegating(queries, self.delegations)
        accounts, vault = self.accounts, self.vault
        details = SupplierDetails(self.cases, queries, self.directory, self.register, accounts, vault, self.clock)
        reading = (details, self.cases, self.register, accounts, self.contact_book, vault, self.clock)
        payables = (details, Showing(*reading), Revealing(*reading, queries))
        parts = (queries, suppliers, delegating, self.form, self.check, self.reassess, *payables)
        return Service(*parts, self.cases, self.directory, self.gemini, self.clock)

    @cached_property
    def workflow(self) -> Workflow:
        from supplier_agent.workflow.checkpoints import Checkpoints, PostgresCheckpoints, SqliteCheckpoints
        from supplier_agent.workflow.details import DetailsSteps
        from supplier_agent.workflow.graph import Workflow
        from supplier_agent.workflow.investigator import Investigator
        from supplier_agent.workflow.nodes import Nodes
        from supplier_agent.workflow.reminders import Reminding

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

    def drive(self, job: Job) -> None:
        self.workflow.drive(job.payload["request_id"])

    def finish(self, request_id: str) -> None:
        """Do the request's graph work now, under the same lease as any worker."""
        from supplier_bot.jobs.worker import Worker

        with Worker(self.jobs, {DRIVE: self.drive}, lanes={}) as worker:
            worker.run_now(f"{DRIVE}:{request_id}")

    def finish_all(self) -> None:
        """Finishes every request that a command sent back to be assessed."""
        for row in self.queries.requests(10**9, status="ASSESSING"):
            self.finish(row["request_id"])
        with self.database.read() as connection:
            for_accounts = details_ids(connection, "ASSESSING")
        for request_id in for_accounts:
            self.finish(request_id)
