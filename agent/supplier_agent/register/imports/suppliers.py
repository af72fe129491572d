"""Seeds the register with suppliers from before the bot."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import PurePath

from supplier_agent.domain.approval.events import SupplierImported, SupplierListImported
from supplier_agent.domain.approval.imported import amounts_in, imported_id, terms_in
from supplier_agent.domain.approval.people import OPERATOR, Actor
from supplier_agent.domain.approval.suppliers import RegisterRow
from supplier_agent.files.tables.table import Problem, Row, TableFile
from supplier_agent.people.directory import MAIL_ADDRESS, IdForms
from supplier_agent.register.imports.history import standing
from supplier_agent.register.imports.supplier_list import COLUMNS, SupplierList
from supplier_agent.store import imported
from supplier_agent.store.cases import Cases
from supplier_agent.store.database import Connection, lock
from supplier_agent.store.derived import lookup, register
from supplier_agent.store.ledger.blobs import content_hash
from supplier_agent.store.queue.jobs import TIMERS
from supplier_agent.store.queue.kinds import RECURRING, RENEWALS
from supplier_agent.text.clock import today
from supplier_agent.text.errors import InputError
from supplier_agent.text.money import cents
from supplier_agent.text.values import clean_text, shorten

BATCH = 50  # Rows in one transaction, so that a running bot never waits long.
_MONEY = {"annual_spend_usd", "annual_spend", "currency", "spend"}  # A new amount replaces them all.


@dataclass(frozen=True)
class Incomplete:
    line: int
    name: str
    lacks: list[str]


@dataclass
class Result:
    rows: int
    repeated: bool
    problems: list[Problem]
    added: int = 0
    updated: int = 0
    incomplete: list[Incomplete] = field(default_factory=list)


def import_suppliers(
    cases: Cases,
    ids: IdForms,
    file: TableFile,
    found: SupplierList,
    progress: Callable[[int, int], None],
    dry_run: bool = False,
    actor: Actor = OPERATOR,
) -> Result:
    """Store the suppliers, and last the file's own event, so that an import that was cut short can run again."""
    name, source = file.name, source_of(cases, file, found)
    if not found.suppliers:
        why = "".join(f"\n{problem}" for problem in found.problems[:5])
        raise InputError(f"{name} names no supplier. Put one in each row below the header.{why}")
    with cases.database.read() as connection:
        result = Result(len(found.suppliers), _is_known(cases, connection, source), found.problems)
    waiting = list(found.suppliers.values())
    for start in range(0, len(waiting), BATCH):
        with cases.database.write() as connection:
            for row, terms in waiting[start : start + BATCH]:
                new = terms.model_copy(update={"source": source})
                kept = _take(cases, connection, row, new, result, dry_run, actor)
                if kept and (lacks := list(_lacks(kept, ids))):
                    result.incomplete.append(Incomplete(row.line, kept.name, lacks))
                if kept and kept.auto_renews is None and "" < (kept.ends_on or "") < today().isoformat():
                    ended = f"{kept.name} ended on {kept.ends_on}, so it gets no warning."
                    result.problems.append(row.problem(f"{ended} If it renews itself, say yes under “Auto renew”."))
        progress(min(start + BATCH, len(waiting)), len(waiting))
    with cases.database.write() as connection:
        lock(connection, f"import/{source}")
        if not dry_run and not _is_known(cases, connection, source):
            event = SupplierListImported(file=stored_name(file), rows=result.rows)
            cases.ledger.append(connection, f"import/{source}", [event], actor)
            cases.jobs.queue(connection, RENEWALS, RECURRING, {}, TIMERS)
    result.repeated = result.repeated and not result.updated
    result.problems.sort(key=Problem.place)
    return result


def stored_name(file: TableFile) -> str:
    return clean_text(shorten(PurePath(file.name).name, 200), 200)


def source_of(cases: Cases, file: TableFile, found: SupplierList) -> str:
    """Name the import. Read with another encoding or other columns, the same bytes are another one.

    Accounts and phones do not count, since they could be guessed from the hash of a short file.
    """
    how = "".join([file.encoding, *file.choices]).encode(errors="replace")
    whole, keys = content_hash(file.data + how), [column.key for column in COLUMNS]
    with cases.database.read() as connection:
        if found.layout.columns.keys() <= set(keys) or _is_known(cases, connection, whole):
            return whole
    cells = [[row.headers, *(row[key] for key in keys)] for row, _ in found.suppliers.values()]
    return content_hash(json.dumps(cells).encode() + how)


def _is_known(cases: Cases, connection: Connection, source: str) -> bool:
    return standing(cases, connection, f"import/{source}") is not None


def _take(
    cases: Cases,
    connection: Connection,
    row: Row,
    new: SupplierImported,
    result: Result,
    dry_run: bool,
    actor: Actor,
) -> SupplierImported | None:
    """Returns the terms that now stand, or None if the supplier is inactive or an approval stands in their place."""
    supplier_id = register.id_for(connection, new.name)
    line_id = imported_id(supplier_id)
    held = imported.hold(cases, connection, line_id)
    old, approvals = terms_in(held), lookup.approvals(connection, supplier_id)
    if new.inactive:
        effect = "it gets no more warnings" if old else "it is left out"
        result.problems.append(row.problem(f"{new.name} is inactive, so {effect}."))
        if not old:
            return None
    same = [approval for approval in approvals if not _has_amount(new) or _costs_the_same(approval, new)]
    if approvals and not register.imported(connection, supplier_id):
        if old or same:  # It would count twice.
            stands = f"{new.name} is approved here as {approvals[0].request_id}, which stands."
            result.problems.append(row.problem(stands))
            return None
        also = f"{new.name} also has the approval {approvals[0].request_id}, for another amount. Both count."
        result.problems.append(row.problem(also))
    changes = new.model_dump(exclude_none=True) | (new.model_dump(include=_MONEY) if _has_amount(new) else {})
    terms = old.model_copy(update=changes) if old else new
    # A file that comes again may read otherwise, as after a rate is added. It never overrules a later file.
    if result.repeated and (old is None or old.source != new.source):
        terms = old or new
    elif old is None or terms.model_copy(update={"source": old.source}) != old:
        if not dry_run:
            imported.save(cases, connection, line_id, held, [terms], actor)
        result.added += old is None
        result.updated += old is not None
    return None if terms.inactive else terms


def _has_amount(terms: SupplierImported) -> bool:
    return bool(terms.annual_spend or terms.annual_spend_usd)


def _costs_the_same(row: RegisterRow, terms: SupplierImported) -> bool:
    approved = ((row.spend_cents, row.currency), (row.price_cents, row.price_currency))
    return any((cents(price.amount), price.currency) in approved for price in amounts_in(terms))


def _lacks(terms: SupplierImported, ids: IdForms) -> Iterator[str]:
    amount = terms.annual_spend or terms.annual_spend_usd
    needed = {"owner": terms.owner, "amount": amount, "end date": terms.ends_on, "notice days": terms.notice_days}
    yield from (label for label, value in needed.items() if value is None)
    if terms.owner and not (ids.person.fullmatch(terms.owner) or MAIL_ADDRESS.fullmatch(terms.owner)):
        yield "owner's mail address or Slack id"
