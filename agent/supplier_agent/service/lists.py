"""Imports the people and the budgets. A list that reroutes a waiting request needs a second person's approval."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from supplier_agent.domain.approval.people import OPERATOR, Caller
from supplier_agent.domain.approval.suppliers import department_key
from supplier_agent.files.tables.table import Layout, Problem, TableFile
from supplier_agent.people import staff
from supplier_agent.people.staff import STAFF, Employee, Staff
from supplier_agent.policy.live_pack import LivePack
from supplier_agent.register import budgets
from supplier_agent.register.imports.budgets import read_budgets
from supplier_agent.register.imports.history import LISTS
from supplier_agent.register.imports.people import read_people
from supplier_agent.service.changes import Changes
from supplier_agent.store.cases import Cases
from supplier_agent.store.database import lock
from supplier_agent.store.ledger.blobs import content_hash, get_blob
from supplier_agent.store.ledger.kept_lists import stream_for, versions
from supplier_agent.text.errors import InputError
from supplier_agent.text.figures import first_few
from supplier_agent.text.money import show_amount
from supplier_agent.text.values import shorten
from supplier_agent.workflow.gate_inputs import GateInputs
from supplier_agent.workflow.list_changes import ListChanges, NewList

KINDS = LISTS
_OUTCOMES = {
    "imported": "It is now in force.",
    "unchanged": "Nothing is new.",
    "waiting": "It takes effect once another admin, or else a director, approves the change {}.",
    "dry_run": "",
}


@dataclass(frozen=True)
class Loaded:
    kind: str
    rows: int
    summary: str
    notes: list[str] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    layout: Layout = field(default_factory=Layout)
    outcome: Literal["imported", "unchanged", "waiting", "dry_run"] = "dry_run"
    rerouted: list[str] = field(default_factory=list)  # The waiting requests that it moves.
    needs_approval: bool = False
    change: str = ""

    @property
    def lines(self) -> list[str]:
        """Says what happened, without the problems."""
        lines = [self.summary, *self.notes]
        if self.rerouted:
            lines.append(f"It reroutes what waits: {first_few(self.rerouted)}.")
        if self.needs_approval and not self.change:
            lines.append("It needs a reason and a second person's approval.")
        lines.append(_OUTCOMES[self.outcome].format(self.change))
        return list(filter(None, lines))


@dataclass(frozen=True)
class Lists:
    """For admins. No caller means the terminal's operator, who cannot propose a change."""

    _cases: Cases
    _live_pack: LivePack
    _inputs: GateInputs
    _changes: Changes
    _kinds: Mapping[str, ListChanges]

    def load(
        self, kind: str, file: TableFile, caller: Caller | None, dry_run: bool = False, reason: str = ""
    ) -> Loaded:
        self._require_admin(caller)
        loaded, data = self._people(file) if kind == STAFF.kind else self._budgets(file)
        if not loaded.rows:
            cause = loaded.problems[0] if loaded.problems else "Check that it is the right file."
            raise InputError(f"{file.name} has no row that can be used. {cause}")
        if content_hash(data) in self._blobs(kind)[-1:]:
            return replace(loaded, outcome="unchanged")
        new = NewList(file=file.plain_name, data=data.decode(), rows=loaded.rows)
        return self._publish(loaded, new, caller, dry_run, reason)

    def undo(self, kind: str, caller: Caller | None, reason: str = "") -> Loaded:
        """Brings the list from before the last import back into force."""
        self._require_admin(caller)
        if not (blobs := self._blobs(kind)):
            raise InputError(f"No import of {kind} stands. `import list` shows those that do.")
        with self._cases.database.read() as connection:
            data = get_blob(connection, blobs[-2]) if blobs[1:] else b"[]"
        loaded = Loaded(kind, 0, f"Go back to the {kind} as they were before the last import.")
        return self._publish(loaded, NewList(file="", data=data.decode(), undoes=True), caller, False, reason)

    def _require_admin(self, caller: Caller | None) -> None:
        if caller:
            self._inputs.directory.member(caller, "admins")

    def _blobs(self, kind: str) -> list[str]:
        with self._cases.database.read() as connection:
            return [event.blob for _, event in versions(self._cases.ledger.whole(connection, stream_for(kind)))]

    def _publish(self, loaded: Loaded, new: NewList, caller: Caller | None, dry_run: bool, reason: str) -> Loaded:
        kind, content = self._kinds[loaded.kind], new.model_dump_json().encode()
        rerouted = kind.rerouted(content)
        directory = self._inputs.directory
        # The terminal's operator may be any of the admins.
        makers = [directory.member(caller).id] if caller else sorted(directory.members("admins"))
        favours = any(self._changes.favours(loaded.kind, content, maker) for maker in makers)
        loaded = replace(loaded, rerouted=rerouted, needs_approval=bool(rerouted) or favours)
        if dry_run:
            return loaded
        if caller:
            summary = " ".join([loaded.summary, *loaded.notes])
            change = self._changes.propose(caller, loaded.kind, content, summary, reason)
            return replace(loaded, outcome="waiting" if change.status == "waiting" else "imported", change=change.id)
        if loaded.needs_approval:
            does = f"reroutes {first_few(rerouted)}" if rerouted else "gives an admin or their stand-in steps to decide"
            raise InputError(
                f"Nothing was stored: this {does}, so a second person must approve it. "
                "Add --as with an admin's id, and --reason."
            )
        with self._cases.database.write() as connection:
            lock(connection, "system")
            kind.apply(connection, content, OPERATOR)
        return replace(loaded, outcome="imported")

    def _people(self, file: TableFile) -> tuple[Loaded, bytes]:
        """Reads the people. Whoever the file no longer lists counts as having left, and keeps their name."""
        read, before = read_people(file, self._inputs.clock().date()), self._inputs.directory.staff()
        after = {mail: Employee(mail, person.name, left=True) for mail, person in before.items()}
        after |= {person.mail: person for person in read.people}
        here = [person for person in read.people if not person.left]
        counts = f"{sum(bool(person.manager) for person in here):,} with a manager"
        if gone := len(read.people) - len(here):
            counts += f", {gone:,} no longer with you"
        notes = [*_differences(before, after), *self._unknown([person.department for person in here])]
        loaded = Loaded(STAFF.kind, len(read.people), f"People: {len(read.people):,} ({counts}).", notes)
        return replace(loaded, problems=read.problems, layout=read.layout), staff.packed(after.values())

    def _budgets(self, file: TableFile) -> tuple[Loaded, bytes]:
        """Reads the budgets. They replace those of the same department and year, and the others stay."""
        read = read_budgets(file, self._inputs.exchange(self._live_pack.prose.gate.book))
        before = self._inputs.budgets()
        changed = [_budget_in_words(each) for each in read.budgets if before.get(each.key) != each]
        notes = [f"New or changed: {first_few(changed, separator='; ')}."] if changed else []
        notes += self._unknown([each.department for each in read.budgets])
        loaded = Loaded(
            "budgets", len(read.budgets), f"Budgets: {len(read.budgets):,}.", notes, read.problems, read.layout
        )
        return loaded, budgets.packed((before | {each.key: each for each in read.budgets}).values())

    def _unknown(self, departments: list[str]) -> Iterator[str]:
        """Names the departments that no request can have."""
        named = list(dict.fromkeys(filter(None, departments)))
        asked = next((each for each in self._live_pack.prose.gate.book.fields if each.name == "department"), None)
        if asked is None and named:
            yield "Departments are not used yet. To use them, add a Department column or question to the rules."
        elif asked and asked.choices:
            known = set(map(department_key, asked.choices))
            if unknown := [shorten(name, 60) for name in named if department_key(name) not in known]:
                yield f"The form does not offer these departments, so they are not used: {first_few(unknown)}."


def _differences(before: Staff, after: Staff) -> Iterator[str]:
    stayed = [(old, after[mail]) for mail, old in before.items() if not after[mail].left]
    if moved := [f"{new.mail} to {new.manager or 'nobody'}" for old, new in stayed if old.manager != new.manager]:
        yield f"Now reporting: {first_few(moved)}."
    if gone := [mail for mail, old in before.items() if after[mail].left and not old.left]:
        yield f"No longer here: {first_few(gone)}."


def _budget_in_words(budget: budgets.Budget) -> str:
    owner = f", owned by {budget.owner}" if budget.owner else ""
    return f"{shorten(budget.department, 60)} {budget.year}, {show_amount(budget.amount, budget.currency)}{owner}"
