"""What the register says of a supplier, and what an approver should know of it."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal

from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.events import Amended, Asked, Assessed, Returned, Submitted, stamp
from supplier_agent.domain.approval.period import Period, period_of
from supplier_agent.domain.form.currency import USD, Exchange
from supplier_agent.domain.form.price import SPEND
from supplier_agent.domain.form.term import STARTS
from supplier_agent.domain.rules.assessment import Confirmation, Fact, Flag
from supplier_agent.domain.rules.facts import SCREENING
from supplier_agent.domain.rules.findings import Screening
from supplier_agent.text.company_names import name_key, supplier_id_for
from supplier_agent.text.money import cents, show_amount
from supplier_agent.text.values import shorten

APPROVED = "APPROVED_AND_RECORDED"
IMPORTED = "IMPORTED"  # From before the bot, and not approved here.
CANCELLED = "CANCELLED"  # In the register alone: the request keeps its status.
DECIDED = {"APPROVED_AND_RECORDED": "approved", "REJECTED_BY_HUMAN": "rejected"}
_DETAILS = {"tax_id": "tax id", "country": "country", "domain": "website"}


def department_key(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().replace("&", " and ").split())


def budget_year(facts: Sequence[Fact], asked_in: int) -> int:
    """Gives the year in which a request starts, or else the one in which it was made."""
    starts = (str(fact.value) for fact in facts if fact.name == STARTS)
    return min((int(day[:4]) for day in starts if re.match(r"\d{4}-", day)), default=asked_in)


@dataclass(frozen=True)
class RegisterRow:
    """One request's line in the register."""

    request_id: str
    supplier_id: str
    name: str
    name_key: str
    tax_id: str | None
    domain: str | None
    country: str | None
    status: str
    spend_cents: int  # A year, in the company's currency of that time.
    currency: str
    price_cents: int  # The same as it was priced, which no later rate or change of currency alters.
    price_currency: str
    counts: bool  # Towards the supplier's total.
    purpose: str
    owner: str
    confidential: bool
    at: str  # When it was approved, or else submitted.
    starts_on: str | None
    ends_on: str | None  # Of the first term, if it renews itself; `on` gives the current one.
    renews_months: int
    one_off: bool
    supersedes: str | None
    notable: bool  # It holds a confirmation or a block, which bear on later requests.
    department: str = ""  # As `department_key` spells it.
    budget_year: int = 0  # The first on whose budget it draws.

    @classmethod
    def of(cls, case: Case) -> "RegisterRow":
        submitted_at = stamp(case.entries[0].at) if case.entries else ""
        priced, priced_in = _as_priced(case)
        period = period_of(case)
        return cls(
            request_id=case.id,
            supplier_id=case.context.supplier_id or supplier_id_for(case.supplier_name),
            name=case.supplier_name,
            name_key=name_key(case.supplier_name),
            tax_id=case.details.get("tax_id"),
            domain=case.details.get("domain"),
            country=case.details.get("country"),
            status=CANCELLED if case.cancelled else case.status,
            spend_cents=cents(case.annual_spend),
            currency=case.currency,
            price_cents=cents(priced),
            price_currency=priced_in,
            counts=not case.cancelled if case.record else not (case.finished or case.gate_status == "BLOCKED"),
            purpose=shorten(str(case.answers.get("purpose", "")), 300),
            owner=case.owner,
            confidential=case.confidential,
            at=case.record.approved_at if case.record else submitted_at,
            starts_on=period.starts_on or None,
            ends_on=period.ends_on or None,
            renews_months=period.renews_months,
            one_off=case.price.basis == "once",
            supersedes=case.supersedes,
            notable=bool(case.confirmations or case.blocked_on),
            department=department_key(case.department),
            budget_year=budget_year(case.facts, case.entries[0].at.year if case.entries else 0),
        )

    def on(self, day: date) -> "RegisterRow":
        """Gives the row with the end of the term that holds this day."""
        return replace(self, ends_on=Period("", self.ends_on or "", self.renews_months).on(day).ends_on or None)

    def yearly(self, exchange: Exchange) -> Decimal | None:
        """Gives the yearly figure in today's company currency, or None if that needs a rate that is not known."""
        return in_own_currency(self.spend_cents, self.currency, self.price_cents, self.price_currency, exchange)

    def likeness(self, other: "RegisterRow") -> str:
        """Names the strongest sign that both are one supplier."""
        if self.name.casefold() == other.name.casefold():
            return "name"
        signs = {"tax_id": "the same tax id", "name_key": "nearly the same name", "domain": "the same website"}
        return next((s for key, s in signs.items() if getattr(self, key) == (getattr(other, key) or "")), "")

    @property
    def names_its_supplier(self) -> bool:
        """Says whether the supplier is known by this name. A mere resemblance gives it none until it is approved."""
        own = (supplier_id_for(self.name, apart_as) for apart_as in ("", self.name_key, self.request_id))
        return self.status == APPROVED or self.supplier_id in own

    @property
    def in_words(self) -> str:
        if self.status == IMPORTED and not self.spend_cents:
            return f"{self.request_id}, imported {self.at[:10]}"
        outcome = (DECIDED | {IMPORTED: "imported", CANCELLED: "cancelled"}).get(self.status, "still open")
        yearly = show_amount(Decimal(self.spend_cents) / 100, self.currency)
        return f"{self.request_id}, {outcome} {self.at[:10]}, {yearly} a year"


def _as_priced(case: Case) -> tuple[str, str]:
    """Gives the yearly figure in the price's currency, unless a document has raised it."""
    made = case.conversions.get(SPEND) if case.currency == USD else None
    quote = Exchange(case.currency, case.context.rates).quote(case.price.currency)
    factor = made.rate.value if made else quote and quote.factor
    if factor and Decimal(case.annual_spend) <= case.priced_yearly * factor + 1:
        return str(case.priced_yearly), case.price.currency
    return case.annual_spend, case.currency


def in_own_currency(spend: int, currency: str, price: int, priced_in: str, exchange: Exchange) -> Decimal | None:
    """Values the cents of a row, or of a sum of rows. Only what was never in the company's currency is converted."""
    if not price or exchange.currency in (currency, priced_in):
        return Decimal(spend if currency == exchange.currency else price).scaleb(-2)
    as_priced = exchange.convert(Decimal(price).scaleb(-2), priced_in)
    return as_priced or exchange.convert(Decimal(spend).scaleb(-2), currency)


def duplicate_flag(mine: RegisterRow, other: RegisterRow) -> Flag:
    text = f"Likely duplicate of {shorten(other.name, 80)} ({other.request_id}): {mine.likeness(other)}."
    return Flag(kind="duplicate", text=text)


def changed_details(mine: RegisterRow, approved: Sequence[RegisterRow]) -> Iterator[Flag]:
    """Flags each detail that differs from the latest that an approved request gave. `approved` is newest first."""
    for key, label in _DETAILS.items():
        stored = next(filter(None, (getattr(row, key) for row in approved)), None)
        if stored and (given := getattr(mine, key)) and given != stored:
            yield Flag(kind="changed", text=f"The supplier's {label} changes from {stored} to {given}.")


def flips(facts: Sequence[Fact], case: Case, earlier: Sequence[Case]) -> Iterator[Flag]:
    """Flags declared answers that differ from those that a rule blocked, here or in a request never approved."""
    for fact in facts:
        for other in (case, *(other for other in earlier if not other.record)):
            before = other.blocked_on.get(fact.name)
            if before and before.value != fact.value and (fact.source == "declared" or before.value == "hit"):
                where = "this request" if other is case else other.id
                was, now = shorten(before.shown, 60), shorten(fact.shown, 60)
                yield Flag(kind="flipped", text=f"“{fact.label}” was “{was}” when {where} was blocked; now “{now}”.")
                break


def history_flags(case: Case, decided: Sequence[RegisterRow]) -> Iterator[Flag]:
    """Flags what a person has questioned, so that it comes back to a person."""
    if decided and decided[0].status == "REJECTED_BY_HUMAN":
        yield Flag(kind="history", text=f"The last request for this supplier, {decided[0].request_id}, was rejected.")
    if any(isinstance(entry.event, Asked | Returned) for entry in case.entries):
        yield Flag(kind="history", text="An approver questioned an earlier revision; the thread has the details.")
    if any(isinstance(entry.event, Assessed) and entry.event.context.suspended for entry in case.entries):
        yield Flag(kind="history", text="An earlier assessment of this request found its supplier suspended.")
    revisions = [entry.event for entry in case.entries if isinstance(entry.event, Submitted | Amended)]
    kept = {file.hash for file in case.attachments}
    if dropped := {file.name for event in revisions for file in event.attachments if file.hash not in {"", *kept}}:
        files = shorten(", ".join(sorted(dropped)), 200)
        yield Flag(kind="history", text=f"Removed or replaced since an earlier revision: {files}.")
    names = (str(event.answers["supplier_name"]) for event in revisions)
    if former := [name for name in names if name != case.supplier_name]:
        yield Flag(kind="history", text=f"An earlier revision named the supplier “{shorten(former[0], 80)}”.")
    if case.distinct_from:
        yield Flag(kind="history", text="An approver found that this is not the supplier that it resembles.")


def screening_of(case: Case, now: Screening) -> Screening:
    """Adds what an earlier name of the supplier matched, so that a new name does not shake it off."""
    former = [
        match
        for earlier in case.all_of(Assessed)
        if any(fact.name == "supplier_name" and fact.value != case.supplier_name for fact in earlier.facts)
        for match in earlier.context.screening.matches
    ]
    return now.model_copy(update={"matches": tuple({match.key: match for match in (*former, *now.matches)}.values())})


def usable_confirmations(
    case: Case, earlier: Sequence[Case], decided: Sequence[RegisterRow], today: str
) -> tuple[Confirmation, ...]:
    """Lists the confirmations that still serve: never a party's own, nor one for a company with other details.

    A supplier that was cleared as a namesake, and rejected since, must be cleared again.
    """
    rejected = [row for row in decided if row.status != APPROVED]
    parties = {party.casefold() for party in case.barred}

    def serves(source: Case, confirmation: Confirmation) -> bool:
        same_company = all(case.details.get(key, value) == value for key, value in confirmation.details.items())
        own_word = parties & {person.casefold() for person in confirmation.by}
        namesake = source is not case and confirmation.claim.fact == SCREENING
        overturned = namesake and any(row.at >= stamp(source.entries[0].at) for row in rejected)
        return confirmation.until >= today and same_company and not (source.halted or own_word or overturned)

    return tuple(one for source in (case, *earlier) for one in reversed(source.confirmations) if serves(source, one))
