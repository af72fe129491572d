"""Drafts of the pack: edited, tried and previewed from any replica, then proposed as a change."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path
from typing import NamedTuple, Protocol

from supplier_agent.audit.replay.backtest import Backtest, backtest
from supplier_agent.audit.replay.backtest import Change as Difference
from supplier_agent.domain.approval.people import Actor, Caller
from supplier_agent.domain.rules.assessment import Assessment
from supplier_agent.domain.rules.gate import Gate
from supplier_agent.people.directory import Directory
from supplier_agent.policy.check import Finding, check_pack
from supplier_agent.policy.drafts import Draft
from supplier_agent.policy.live_pack import LivePack
from supplier_agent.policy.pack import RULES_FILE, Pack
from supplier_agent.policy.pack_files import Files, as_folder, read_folder, zipped
from supplier_agent.policy.versions import PackVersions
from supplier_agent.service.changes import OUTDATED, RULES, Change, Changes, reader
from supplier_agent.service.form import DryRun, Form
from supplier_agent.store.database import Connection
from supplier_agent.store.ledger.assessments import past_requests
from supplier_agent.store.ledger.blobs import content_hash, get_blob, has_blob, put_blob
from supplier_agent.text.errors import Denied, InputError, NotFound, SetupError
from supplier_agent.text.figures import first_few
from supplier_agent.workflow.reassessing import Reassessing

BACKTEST_DAYS = 365


class CaseResult(NamedTuple):
    name: str
    passed: bool
    faults: tuple[str, ...]


class CaseRunner(Protocol):
    def results(self, files: Files, check: DryRun) -> Iterator[CaseResult]: ...

    def accepted(self, files: Files, check: DryRun) -> Files: ...


@dataclass(frozen=True)
class Preview:
    """With an error among the findings, the draft cannot be proposed, and the rest is left out."""

    findings: list[Finding]
    cases: list[CaseResult] = field(default_factory=list)
    past: Backtest | None = None  # The last year's requests, under the draft and under the pack in force.
    waiting: list[Difference] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        return all(finding.level != "error" for finding in self.findings)


@dataclass(frozen=True)
class RuleChanges:
    """The kind of change that puts a draft in force."""

    live_pack: LivePack
    versions: PackVersions
    reassessing: Reassessing
    directory: Directory

    def base(self, connection: Connection) -> str:
        adopted = self.versions.adopted(connection)
        return adopted.files if adopted else Pack(self.live_pack.unadopted_files()).version

    def rerouted(self, content: bytes) -> list[str]:
        draft = self.opened(content)
        if draft.stale:
            raise Denied(OUTDATED)
        for finding in self.findings(draft):
            if finding.level == "error":
                raise InputError(f"The draft has a fault, so it cannot be published. {finding.file}: {finding.message}")
        return [each.request_id for each in self.reassessing.differing(draft.pack)]

    def within_reach(self, content: bytes, people: Sequence[Actor]) -> list[str]:
        """Finds where it lends steps to a group of theirs, as the fallback or on escalation. No route shows that."""
        new = _lent_to(self.opened(content).pack)
        groups = {group for _, group in new}
        theirs = {g for p in people for g in self.directory.checked_actor(Caller(p.id, "system"), groups).groups}
        gained = {(how, group) for how, group in new if group in theirs}
        pinned = {case.id: case.assessed.policy_version for case in self.reassessing.open_cases() if case.assessed}
        older = {version for version in set(pinned.values()) if gained - _lent_to(self.versions.get(version))}
        return [request_id for request_id, version in pinned.items() if version in older]

    def apply(self, connection: Connection, content: bytes, actor: Actor) -> None:
        self.versions.adopt(connection, json.loads(content)["files"], self.live_pack.folder_version(), actor)

    def opened(self, content: bytes) -> Draft:
        named = json.loads(content)
        files, before = (self.versions.get(named[part]).files for part in ("files", "base"))
        return Draft(files, before, stale=before != self.live_pack.files())

    def findings(self, draft: Draft) -> list[Finding]:
        with as_folder(draft.files) as folder:
            findings = check_pack(folder, self.directory.groups)
        if Preview(findings).ok:
            try:
                draft.pack.checked()
            except SetupError as error:
                findings.append(Finding("error", RULES_FILE, 1, str(error)))
        return findings


@dataclass(frozen=True)
class Drafts:
    """Admins edit and propose; directors and auditors may look. An empty draft id means the pack in force."""

    rules: RuleChanges
    changes: Changes
    check: DryRun
    cases: CaseRunner

    @property
    def held(self) -> str:
        return self.rules.live_pack.held

    def get(self, caller: Caller, draft_id: str = "") -> Draft:
        reader(self.changes.directory, caller)
        if not draft_id:
            files = self.rules.live_pack.files()
            return Draft(files, files)
        with self.changes.cases.database.read() as connection:
            is_stored = draft_id.isalnum() and has_blob(connection, _key(draft_id))
            content = get_blob(connection, draft_id) if is_stored else None
        if content is None:
            raise NotFound("There is no such draft. Start again from the rules in force.")
        return self.rules.opened(content)

    def edit(self, caller: Caller, draft_id: str, files: Mapping[str, bytes | None]) -> Draft:
        """Stores a new draft with these files replaced or added. None removes a file."""
        self.changes.directory.member(caller, "admins")
        return self._keep(self.get(caller, draft_id).edited(files))

    def from_folder(self, caller: Caller, folder: Path | None = None) -> Draft:
        """Stores a whole folder as a draft: POLICY_DIR, unless another is given."""
        self.changes.directory.member(caller, "admins")
        own = self.rules.live_pack.folder
        as_installed = (folder or own).resolve() == own.resolve()
        return self._keep(self.get(caller).holding(read_folder(folder or own), as_installed=as_installed))

    def accept_cases(self, caller: Caller, draft_id: str) -> Draft:
        """Rewrites each failing request case to expect what the draft gives. The approver sees that edit too."""
        draft = self.get(caller, draft_id)
        return self.edit(caller, draft_id, self.cases.accepted(draft.files, self._dry_run(draft)))

    def zipped(self, caller: Caller, draft_id: str = "") -> bytes:
        return zipped(self.get(caller, draft_id).files)

    def form(self, caller: Caller, draft_id: str) -> Form:
        return Form(self._dry_run(self.get(caller, draft_id)).live_pack, self.check.inputs)

    def try_request(self, caller: Caller, draft_id: str, raw: Mapping[str, object]) -> Assessment:
        return self._dry_run(self.get(caller, draft_id))(raw, caller)

    def preview(self, caller: Caller, draft_id: str) -> Preview:
        draft = self.get(caller, draft_id)
        findings = self.rules.findings(draft)
        if not Preview(findings).ok:
            return Preview(findings)
        cases = list(self.cases.results(draft.files, self._dry_run(draft)))
        return Preview(findings, cases, self._backtest(draft), list(self.rules.reassessing.differing(draft.pack)))

    def propose(self, caller: Caller, draft_id: str, reason: str) -> Change:
        draft = self.get(caller, draft_id)
        if not draft.edits:
            raise InputError("The draft is the same as the pack in force, so there is nothing to propose.")
        self.rules.versions.pin(self.rules.live_pack.prose)  # So that the audit report has it to compare with.
        summary = first_few([f"{name} ({fate})" for name, fate in draft.edits])
        return self.changes.propose(caller, RULES, draft.stored, summary, reason)

    def _keep(self, draft: Draft) -> Draft:
        with self.changes.cases.database.write() as connection:
            for files in (draft.before, draft.files):
                self.rules.versions.keep(connection, Pack(files))
            put_blob(connection, draft.stored)
            put_blob(connection, _mark(draft.id))
        return draft

    def _dry_run(self, draft: Draft) -> DryRun:
        try:
            pack = draft.pack.checked()
        except SetupError as error:
            raise InputError(f"The draft has a fault to mend first. {error}") from error
        return DryRun(self.rules.live_pack.fixed_at(pack), self.check.inputs, self.check.register)

    def _backtest(self, draft: Draft) -> Backtest:
        inputs = self.check.inputs
        since = (inputs.clock().date() - timedelta(BACKTEST_DAYS)).isoformat()
        every = past_requests(self.changes.cases.database, lambda _done, _total: None)
        recent = (past for past in every if past.assessed is None or past.assessed.context.today >= since)
        gate = Gate(draft.pack.gate.book.with_rates(inputs.rates.latest() if inputs.rates else []))
        try:
            against = Draft(draft.before, draft.before).pack.gate
        except SetupError:  # The draft mends rules that cannot run, so it is compared with what was decided.
            against = None
        return backtest(recent, gate, against)


def _lent_to(pack: Pack) -> set[tuple[str, str]]:
    book = pack.gate.book
    return {("fallback", g) for g in book.fallback} | {("escalation", g) for g in book.reminders.escalate_to}


def _mark(draft_id: str) -> bytes:
    """Gives a file that is stored beside each draft, so that no attachment's hash can pass for a draft's id."""
    return f"draft {draft_id}".encode()


def _key(draft_id: str) -> str:
    return content_hash(_mark(draft_id))
