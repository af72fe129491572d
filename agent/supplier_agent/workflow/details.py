"""What the gate and the record do for a request for an account: no rules of the pack, no search and no model."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from supplier_agent.audit.verify.seals import require_sealed
from supplier_agent.domain.approval import events as e
from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.imported import imported_id, supplier_stream
from supplier_agent.domain.approval.payable.rules import assessment_of, draft_of, make_account_record
from supplier_agent.domain.approval.people import PAYABLES, SYSTEM
from supplier_agent.domain.details.ownership import LISTED_OWNER
from supplier_agent.domain.rules.assessment import Context
from supplier_agent.payables.accounts import Accounts
from supplier_agent.payables.contacts import Contacts
from supplier_agent.payables.stored import load
from supplier_agent.policy.live_pack import LivePack
from supplier_agent.policy.versions import PackVersions
from supplier_agent.register.suppliers import lock_register
from supplier_agent.store.cases import Cases
from supplier_agent.store.database import Connection
from supplier_agent.text.clock import Clock

Finding = e.DetailsFlag | str  # Plain words are a note: what was checked, or is not known.
DetailsCheck = Callable[[Case], Iterable[Finding]]
_NO_CONTACT = e.DetailsFlag(
    code="no_contact",
    text="No phone number that may serve a call-back was on file. Once one is, submit the details again.",
)
_SUSPENDED = e.DetailsFlag(
    code="suspended", text="The supplier is suspended. If it is reinstated, submit the details again.", blocks=True
)
_NOT_APPROVED = e.DetailsFlag(code="not_approved", text="The supplier is no longer approved.", blocks=True)
_GONE = e.DetailsFlag(code="lost", text="The vault no longer holds these details. Submit them again.", blocks=True)


@dataclass(frozen=True)
class DetailsSteps:
    cases: Cases
    live_pack: LivePack
    versions: PackVersions
    accounts: Accounts
    contacts: Contacts
    checks: Sequence[DetailsCheck]  # They run again before the record.
    look_ups: Sequence[DetailsCheck]  # They ask outside services, and run once for each assessment.
    clock: Clock

    def assess(self, case: Case) -> None:
        pack, hours = self.live_pack.pack, self.live_pack.details.cooling_off_hours
        self.versions.pin(pack)
        found = [flag for check in (*self.checks, *self.look_ups) for flag in check(case)]
        with self.cases.changing(case.id) as (connection, now):
            if now.basis == case.basis and not now.finished:
                lock_register(connection)
                checked = self._assessed(connection, now, found, pack.version, hours)
                self.cases.save(connection, now, [checked, draft_of(checked)], SYSTEM)

    def _assessed(
        self, connection: Connection, case: Case, found: Sequence[Finding], version: str, hours: float
    ) -> e.DetailsAssessed:
        assert case.submission
        supplier_id = case.submission.supplier_id
        line = self.contacts.on_file(connection, supplier_id, case.submission.at).phone
        if self.contacts.value(connection, line) is None:
            line = None
        flags = [each for each in found if isinstance(each, e.DetailsFlag)]
        findings = (*self._blocks(connection, case.submission), *flags, *([] if line else [_NO_CONTACT]))
        first = not self.accounts.held_account(connection, supplier_id)
        barred = self.accounts.sponsors(connection, supplier_id) | ({line.by} if line else set())
        return e.DetailsAssessed(
            policy_version=version,
            facts=(),
            context=Context(groups=(PAYABLES,), today=self.clock().date().isoformat(), supplier_id=supplier_id),
            assessment=assessment_of(findings),
            findings=findings,
            notes=tuple(each for each in found if isinstance(each, str)),
            first=first,
            phone=line.commitment if line else "",
            first_contact=bool(line and line.first),
            barred=tuple(sorted(barred)),
            cooling_off_hours=0 if first else hours,
        )

    def _blocks(self, connection: Connection, given: e.DetailsGiven) -> Iterator[e.DetailsFlag]:
        if self.accounts.of(connection, given.supplier_id).suspended:
            yield _SUSPENDED
        if not self.accounts.approved_as(connection, given.supplier_id):
            yield _NOT_APPROVED
        if load(self.contacts.vault, connection, given.commitments) is None:
            yield _GONE

    def record(self, case: Case) -> None:
        """Raises `LedgerError` if the signatures do not hold. If only the facts have moved, it is assessed again."""
        found = [flag for check in self.checks for flag in check(case)]
        with self.cases.changing(case.id) as (connection, now):
            if now.basis != case.basis or now.finished:
                return
            record = make_account_record(now, self.clock())
            require_sealed(self.cases.ledger, connection, now)
            lock_register(connection)
            if reason := self._moved(connection, now, found):
                self.cases.save(connection, now, [e.Reopened(reason=reason)], SYSTEM)
                return
            assert now.submission
            account = e.AccountRecorded(
                commitments=now.submission.commitments,
                payable_from=record.payable_from,
                first=record.first,
                request_id=now.id,
            )
            self.cases.save(connection, now, [record], SYSTEM)
            self.cases.ledger.append(connection, supplier_stream(record.supplier_id), [account], SYSTEM)
            self.cases.show(connection, imported_id(record.supplier_id))

    def _moved(self, connection: Connection, case: Case, found: Sequence[Finding]) -> str:
        """Says what has changed since the assessment that the signers relied on, if anything has."""
        assert case.checked
        then = case.checked
        again = self._assessed(connection, case, found, then.policy_version, then.cooling_off_hours)
        if blocks := again.assessment.blocks:
            return blocks[0].message
        if any(flag.code == LISTED_OWNER and flag not in then.findings for flag in again.findings):
            return "The sanctions lists now hold a possible match for an owner."
        if again.first != then.first:
            return "An account was recorded meanwhile for this supplier or a likely duplicate."
        if again.phone != then.phone:
            return "The number that was called is no longer the one on file."
        if any(person.casefold() in approval.people for person in again.barred for approval in case.approvals):
            return "A signer has since requested or owned the supplier."
        return ""
