"""After the lists change: screens the owners, bank and numbers of open requests and approved accounts again."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from supplier_agent.domain.approval import events as e
from supplier_agent.domain.approval.case import WAITING
from supplier_agent.domain.approval.imported import imported_id, supplier_stream
from supplier_agent.domain.approval.payable.history import History
from supplier_agent.domain.approval.people import PAYABLES, SYSTEM
from supplier_agent.domain.details.ownership import LISTED_OWNER
from supplier_agent.payables.flags.identity import Identity, owner_flags
from supplier_agent.payables.flags.listed import listed_flags
from supplier_agent.payables.vault_keys import VaultError
from supplier_agent.people.directory import Directory
from supplier_agent.register.suppliers import lock_register
from supplier_agent.store.cases import Cases
from supplier_agent.store.derived.request_list import details_ids
from supplier_agent.text.clock import Clock
from supplier_agent.text.errors import LedgerError

_LISTED = (LISTED_OWNER, "listed_bank", "listed_number")
Findings = tuple[e.DetailsFlag, ...]


@dataclass
class Rescreened:
    matches: list[tuple[str, str]] = field(default_factory=list)  # What each new one is about, and its words.
    fault: str = ""  # Why some details could not be screened.

    @contextmanager
    def going_on(self) -> Iterator[None]:
        """Keeps a fault, so that one supplier's does not stop the others' screening."""
        try:
            yield
        except (VaultError, LedgerError) as error:
            self.fault = f"Some suppliers' owners and banks were not screened. {error}"


@dataclass(frozen=True)
class DetailsRescreen:
    """Payables and the admins hear of each change once."""

    cases: Cases
    identity: Identity
    directory: Directory
    clock: Clock

    def everyone(self) -> Rescreened:
        result = Rescreened()
        if not self.directory.has_payables:
            return result
        waiting: Sequence[str] = ()
        histories: dict[str, History] = {}
        with result.going_on(), self.cases.database.read() as connection:
            waiting = details_ids(connection, *WAITING)
            histories = self.identity.accounts.everyone(connection)
        for request_id in waiting:
            with result.going_on():
                result.matches += self._request(request_id)
        for supplier_id, history in histories.items():
            with result.going_on():
                result.matches += self.supplier(supplier_id, history)
        return result

    def _request(self, request_id: str) -> list[tuple[str, str]]:
        """Has an open request assessed again if the lists now say something else of it."""
        case = self.cases.get(request_id)
        if not (case.checked and case.submission):
            return []
        before = _listed(case.checked.findings)
        found = self._screen(case.submission.commitments, self.identity.history(case.submission.supplier_id))
        if found is None or found == before:
            return []
        fresh = _fresh(found, before)
        text = f"{case.supplier_name}: {fresh}"
        notices = [e.Noticed(kind="sanctions", key=case.basis[-1], text=text, people=self._people())] if fresh else []
        with self.cases.changing(case.id) as (connection, now):
            if now.basis != case.basis or now.finished:
                return []
            self.cases.save(connection, now, [*notices, e.Reopened(reason="The sanctions lists were updated.")], SYSTEM)
        return [(case.id, notice.text) for notice in notices]

    def supplier(self, supplier_id: str, history: History) -> list[tuple[str, str]]:
        """Holds or frees the account in force, and one that is cooling off."""
        now = self.clock()
        in_force = history.in_force(now)
        accounts = [each for each in history.standing if each is in_force or each.payable_from > now]
        return [match for account in accounts for match in self._account(supplier_id, account, history)]

    def _account(self, supplier_id: str, account: e.AccountRecorded, history: History) -> list[tuple[str, str]]:
        before, found = self._known(account, history), self._screen(account.commitments, history)
        if found is None or found == before:
            return []
        about, fresh = account.request_id or imported_id(supplier_id), _fresh(found, before)
        people = self._people()
        with self.cases.database.write() as connection:
            case = self.cases.hold(connection, account.request_id) if account.request_id else None
            lock_register(connection)
            latest = self.identity.accounts.of(connection, supplier_id)
            moved = latest.screened.get(account.account) != history.screened.get(account.account)
            if moved or latest.namesakes != history.namesakes:
                return []  # Whoever wrote that has screened it since.
            name = self.identity.accounts.approved_as(connection, supplier_id) or about
            stream, screened = supplier_stream(supplier_id), e.AccountScreened(account=account.account, findings=found)
            [entry] = self.cases.ledger.append(connection, stream, [screened], SYSTEM)
            words = " ".join(filter(None, (fresh, _consequence(found, before))))
            kind: e.NoticeKind = "sanctions" if fresh else "sanctions_lifted"
            notice = e.Noticed(kind=kind, key=entry.hash, text=f"{name}: {words}", people=people)
            if words and case:
                self.cases.save(connection, case, [notice], SYSTEM)
            elif words:
                self.cases.ledger.append(connection, stream, [notice], SYSTEM)
            self.cases.show(connection, imported_id(supplier_id))
        return [(about, notice.text)] if fresh else []

    def _known(self, account: e.AccountRecorded, history: History) -> Findings:
        """Gives what the last screening found, or else what the signers saw."""
        if account.account in history.screened:
            return history.screened[account.account]
        checked = self.cases.get(account.request_id).checked if account.request_id else None
        return _listed(checked.findings) if checked else ()

    def _screen(self, commitments: Mapping[str, str], history: History) -> Findings | None:
        """Gives None for details that were erased."""
        if (details := self.identity.values(commitments)) is None:
            return None
        owners = owner_flags(self.identity.screen(details, commitments, history))
        return _listed([*listed_flags(details, self.identity.sanctions), *owners])

    def _people(self) -> tuple[str, ...]:
        return tuple(sorted({*self.directory.reachable(PAYABLES), *self.directory.reachable("admins")}))


def _listed(findings: Iterable[e.DetailsFlag]) -> Findings:
    return tuple(sorted((flag for flag in findings if flag.code in _LISTED), key=lambda flag: flag.text))


def _fresh(found: Findings, before: Findings) -> str:
    return " ".join(flag.text for flag in found if flag not in before)


def _consequence(found: Findings, before: Findings) -> str:
    if any(flag.blocks for flag in found):
        return "Its account is not payable." if _fresh(found, before) else ""
    return "The sanctions lists no longer block its account." if any(flag.blocks for flag in before) else ""
