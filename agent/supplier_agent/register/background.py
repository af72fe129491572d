"""What the register tells the gate about a request's supplier."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from supplier_agent.domain.approval import kinds, suppliers
from supplier_agent.domain.approval.attachments import left_out_flags
from supplier_agent.domain.approval.case import WAITING, Case
from supplier_agent.domain.approval.events import Assessed, Recounted
from supplier_agent.domain.approval.suppliers import APPROVED, DECIDED, IMPORTED, RegisterRow
from supplier_agent.domain.approval.warning_signs import changed_answers, is_near, near_suspended, sent_twice
from supplier_agent.domain.form.currency import USD, Exchange
from supplier_agent.domain.form.price import SPEND
from supplier_agent.domain.rules.assessment import Context, Fact, Flag
from supplier_agent.domain.rules.contracts import doubts, fees_in
from supplier_agent.domain.rules.facts import after_the_fact, facts_of
from supplier_agent.domain.rules.own_documents import for_terms, own_flags
from supplier_agent.domain.rules.required_documents import currencies_of_cover
from supplier_agent.domain.rules.rulebook import Rulebook
from supplier_agent.domain.rules.unexplained import Ceiling
from supplier_agent.register.budgets import BUDGETS, budget_facts
from supplier_agent.register.imports.paid import Spending
from supplier_agent.register.standing import suspension
from supplier_agent.store.cases import Cases
from supplier_agent.store.database import Connection
from supplier_agent.store.derived import register
from supplier_agent.store.ledger.suspensions import ever_suspended, their_names
from supplier_agent.text.company_names import supplier_id_for
from supplier_agent.text.dates import months_after

MAX_LOADED = 20  # Earlier requests that are read in full, for each purpose.
_TOTAL_FELL = Flag(kind="history", text="The 12-month total fell while this request waited, so a person must decide.")


@dataclass(frozen=True)
class _Known:
    """Who a request's supplier is taken to be, and what the register holds of it."""

    mine: RegisterRow
    supplier_id: str
    matches: dict[str, RegisterRow]
    tied: list[str]  # Suspended suppliers that it renews, or as which it was blocked.
    suspension: str  # The admin's reason, if any of these is suspended.
    rows: list[RegisterRow]
    replaced: list[RegisterRow]

    def with_status(self, *statuses: str) -> list[RegisterRow]:
        return [row for row in self.rows if row.status in statuses]


class Background:
    def __init__(self, cases: Cases) -> None:
        self._cases = cases

    def inform(
        self, connection: Connection, case: Case, book: Rulebook, context: Context
    ) -> tuple[tuple[Fact, ...], Context]:
        """Gives the gate its facts and context. Under the register's lock, the total is read and added to at once."""
        known, today = self._known(connection, case), date.fromisoformat(context.today)
        exchange = Exchange(context.currency, context.rates)

        year_ago, ids = months_after(today, -12).isoformat(), [known.supplier_id, *known.matches]
        sums = register.spend_since(connection, known.mine, ids, year_ago, case.secret_keeper)
        figures = [suppliers.in_own_currency(*each, exchange) for each in sums]
        other_spend = None if None in figures else sum(filter(None, figures), Decimal(0))
        facts = facts_of(book, case.answers, case.conversions, other_spend, case.readings, context.screening, exchange)
        asked_on = case.entries[0].at.date().isoformat() if case.entries else context.today
        facts += after_the_fact(book, facts, asked_on)
        budgets = BUDGETS.read(self._cases.ledger, connection)
        facts += budget_facts(connection, budgets, case, book, facts, exchange, int(asked_on[:4]))
        prices = [self._price_change(connection, row, case, facts, exchange) for row in known.replaced]
        facts += _kind_facts(case, book, known.rows, prices, today)

        readings = for_terms(book.own_documents, case.readings)
        priced_in = {case.price.currency, *(fee.price.currency for each in readings for fee in fees_in(each))}
        priced_in |= {each[-1] for each, figure in zip(sums, figures, strict=True) if figure is None}
        needed = {USD, book.currency, *priced_in, *(each[-1] for each in sums)}
        needed |= currencies_of_cover(context) | {budget.currency for budget in budgets.values()}
        needed |= {price.before.currency for price in prices}
        rates = tuple(rate for rate in context.rates if rate.currency in needed)
        context = context.model_copy(update={"rates": rates, "unpriced": _unpriced(priced_in, case, exchange)})

        of_documents = [
            *own_flags(book.own_documents, case.readings),
            *doubts(readings, case.answers, book.facts, Ceiling.of(case.price, facts, exchange)),
        ]
        return facts, self._with_history(connection, case, book, context, known, facts, prices, of_documents)

    def _known(self, connection: Connection, case: Case) -> _Known:
        mine = RegisterRow.of(case)
        matches = self._matches(connection, case, mine)
        ever = ever_suspended(connection)
        tied = list(self._suspended(connection, ever, self._ties(connection, case, mine))) if ever else []
        supplier_id = next(iter([*matches, *tied]), None) or _new_id(connection, case)
        rows = register.history(connection, mine, supplier_id) if matches else []
        reason = next(iter(self._suspended(connection, ever, (supplier_id, *matches, *tied)).values()), "")
        return _Known(mine, supplier_id, matches, tied, reason, rows, _to_replace(connection, case))

    def _with_history(
        self,
        connection: Connection,
        case: Case,
        book: Rulebook,
        context: Context,
        known: _Known,
        facts: tuple[Fact, ...],
        prices: Sequence[kinds.PriceChange],
        of_documents: Sequence[Flag],
    ) -> Context:
        """Adds the supplier's past to the context, with every warning in the order in which it is shown."""
        mine, supplier_id, replaced = known.mine, known.supplier_id, known.replaced
        imported, decided = known.with_status(IMPORTED), known.with_status(*DECIDED)
        approved = known.with_status(APPROVED)
        approved += [row for row in replaced if row.status == APPROVED and row.supplier_id != supplier_id]
        changes = [*suppliers.changed_details(mine, approved + imported)]
        changes += self._changed_answers(connection, case, book, approved)
        notable = self._load(connection, [row for row in known.rows if row.notable])
        resembled = [row for row in known.matches.values() if mine.likeness(row) != "name"]
        doubted = [row.supplier_id for row in resembled] + [each for each in known.tied if each not in known.matches]
        unmatched = [] if known.suspension else self._suspended_near(connection, case, mine)
        shunned = [row for each in unmatched for row in register.of_supplier(connection, each)]
        found = {
            "supplier_id": supplier_id,
            "duplicates": tuple(dict.fromkeys([*doubted, supplier_id] if changes else doubted)),
            "suspended": known.suspension,
            "replaces": replaced[0].request_id if replaced else "",
            "replaced_by": self.replaced_by(connection, case),
            "earlier": tuple(row.in_words for row in (decided + imported)[:3]),
            "paid": self._paid(connection, case, [*replaced, *approved, *imported], context.today),
            # With other details it may be another company, for which nobody has vouched.
            "confirmations": suppliers.usable_confirmations(case, [] if changes else notable, decided, context.today),
            "flags": (
                *context.flags,
                *(suppliers.duplicate_flag(mine, row) for row in resembled[:3]),
                *sent_twice(mine, known.with_status(*WAITING, "ASSESSING")),
                *near_suspended(mine, shunned),
                *changes,
                *([_TOTAL_FELL] if case.all_of(Recounted) else []),
                *of_documents,
                *suppliers.flips(facts, case, notable),
                *map(kinds.renewal_flag, replaced, prices),
                *suppliers.history_flags(case, decided),
                *(left_out_flags(case, self._cases.load(connection, case.supersedes)) if case.supersedes else ()),
            ),
        }
        return context.model_copy(update=found)

    def preview(self, case: Case, book: Rulebook, context: Context) -> tuple[tuple[Fact, ...], Context]:
        with self._cases.database.read() as connection:
            return self.inform(connection, case, book, context)

    def is_suspended(self, connection: Connection, case: Case) -> bool:
        if not (ever := ever_suspended(connection)):
            return False
        mine = RegisterRow.of(case)
        known_as = {mine.supplier_id, *self._matches(connection, case, mine), *self._ties(connection, case, mine)}
        return bool(self._suspended(connection, ever, known_as))

    def _suspended(self, connection: Connection, ever: set[str], supplier_ids: Iterable[str]) -> dict[str, str]:
        """Gives the admin's reason for each of these suppliers that is suspended now."""
        reasons = {each: suspension(self._cases, connection, each) for each in supplier_ids if each in ever}
        return {each: reason for each, reason in reasons.items() if reason}

    def _suspended_near(self, connection: Connection, case: Case, mine: RegisterRow) -> list[str]:
        near = {each for each, key in their_names(connection) if is_near(mine.name_key, key)}
        return [each for each in sorted(near - case.distinct_from) if suspension(self._cases, connection, each)]

    def replaced_by(self, connection: Connection, case: Case) -> str:
        """Names the approval that has already replaced what this request would replace."""
        for earlier in _to_replace(connection, case):
            for row in register.successors(connection, earlier.request_id):
                return "a confidential request" if row.confidential else row.request_id
        return ""

    def _paid(self, connection: Connection, case: Case, agreed: Sequence[RegisterRow], today: str) -> str:
        if not agreed:
            return ""
        line = Spending(self._cases, connection).line(agreed[0].supplier_id, date.fromisoformat(today))
        return line.text if line and line.is_public(besides=case.id) else ""

    def _matches(self, connection: Connection, case: Case, mine: RegisterRow) -> dict[str, RegisterRow]:
        """Gives each supplier that this may be, likeliest first, with the row by which it is known."""
        rows = [row for row in register.alike(connection, mine) if row.supplier_id not in case.distinct_from]
        rows = [row for row in rows if row.counts or row.names_its_supplier]
        known_as = {row.supplier_id: row for row in sorted(rows, key=lambda row: row.status == APPROVED)}
        best = sorted(known_as.values(), key=lambda row: (mine.likeness(row) != "name", row.status != APPROVED, row.at))
        return {row.supplier_id: row for row in best}

    def _ties(self, connection: Connection, case: Case, mine: RegisterRow) -> list[str]:
        """Lists the supplier that it renews, and those as which its name was blocked since it was last approved."""
        namesakes = [row for row in register.alike(connection, mine) if row.name_key == mine.name_key]
        approved_at = max((row.at for row in namesakes if row.status == APPROVED), default="")
        tied = [row.supplier_id for row in _to_replace(connection, case)]
        for other in (case, *self._load(connection, [row for row in namesakes if row.at > approved_at])):
            tied += _blocked_as(other)
        return [each for each in dict.fromkeys(tied) if each not in case.distinct_from]

    def _changed_answers(
        self, connection: Connection, case: Case, book: Rulebook, approved: Sequence[RegisterRow]
    ) -> list[Flag]:
        watched = [field for field in book.fields if field.describes_supplier]
        return list(changed_answers(watched, case, self._load(connection, approved))) if watched else []

    def _price_change(
        self, connection: Connection, row: RegisterRow, case: Case, facts: Sequence[Fact], exchange: Exchange
    ) -> kinds.PriceChange:
        return kinds.PriceChange.of(row, next(iter(self._load(connection, [row])), None), case, facts, exchange)

    def _load(self, connection: Connection, rows: Sequence[RegisterRow]) -> list[Case]:
        return [self._cases.load(connection, row.request_id) for row in rows[:MAX_LOADED] if row.status != IMPORTED]


def _unpriced(currencies: set[str], case: Case, exchange: Exchange) -> tuple[str, ...]:
    """Names those that cannot be converted. A price's rate to dollars is kept with it, so that one is never lost."""
    kept = {case.price.currency} if exchange.currency == USD and SPEND in case.answers else set()
    return tuple(sorted(each for each in currencies - kept if exchange.quote(each) is None))


def _kind_facts(
    case: Case, book: Rulebook, rows: Sequence[RegisterRow], prices: Sequence[kinds.PriceChange], today: date
) -> tuple[Fact, ...]:
    """Gives the kind and any price rise. `prices` has an entry only if the request replaces something."""
    replaced = {row.supersedes for row in rows if row.status == APPROVED}
    agreed = [row for row in rows if row.status in (APPROVED, IMPORTED) and row.request_id not in replaced]
    adds = any(kinds.is_running(row, today) for row in agreed)
    found = (*kinds.kind_facts(case, bool(prices), adds), *(price.fact for price in prices))
    return tuple(fact for fact in found if book.derives(fact.name))


def _to_replace(connection: Connection, case: Case) -> list[RegisterRow]:
    rows = register.of_request(connection, case.supersedes) if case.supersedes else []
    return [row for row in rows if row.status in (APPROVED, IMPORTED)]


def _blocked_as(case: Case) -> Iterator[str]:
    """Yields the suppliers for which the request's present name was taken while one of them was suspended."""
    for assessed in case.all_of(Assessed):
        same_name = any((fact.name, fact.value) == ("supplier_name", case.supplier_name) for fact in assessed.facts)
        if assessed.context.suspended and same_name:
            yield from sorted({assessed.context.supplier_id, *assessed.context.duplicates} - case.distinct_from)


def _new_id(connection: Connection, case: Case) -> str:
    plain = register.id_for(connection, case.supplier_name, case.id)
    return supplier_id_for(case.supplier_name, case.id) if plain in case.distinct_from else plain
