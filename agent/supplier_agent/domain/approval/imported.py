"""A supplier from before the bot. Its terms are in its own stream, and nobody approved them here."""

import re
from collections.abc import Sequence
from decimal import Decimal

from supplier_agent.domain.approval.events import Entry, ImportUndone, OwnerChanged, SupplierImported, stamp
from supplier_agent.domain.approval.period import USUAL_RENEWAL_MONTHS, Period
from supplier_agent.domain.approval.suppliers import IMPORTED, RegisterRow
from supplier_agent.domain.form.currency import USD
from supplier_agent.domain.form.price import PRICE, Price
from supplier_agent.text.company_names import domain_key, name_key, tax_key
from supplier_agent.text.money import cents

_PREFIX = "IMP-"
_ID = re.compile(rf"{_PREFIX}[0-9a-f]{{16}}", re.IGNORECASE)


def imported_id(supplier_id: str) -> str:
    """Makes the id that takes the place of a request's. No request may have one like it."""
    return _PREFIX + supplier_id


def is_imported(line_id: str) -> bool:
    return bool(_ID.fullmatch(line_id))


def supplier_stream(supplier_id: str) -> str:
    return f"supplier/{supplier_id}"


def supplier_of(line_id: str) -> str:
    """Gives the supplier's id from an imported one's, which may be typed in any letter case."""
    return line_id[len(_PREFIX) :].lower()


def stream_of(line_id: str) -> str:
    return supplier_stream(supplier_of(line_id)) if is_imported(line_id) else f"request/{line_id}"


def terms_in(entries: Sequence[Entry]) -> SupplierImported | None:
    """Finds the latest terms that were not taken back, with any owner whom an admin has named since."""
    standing: list[SupplierImported] = []
    for entry in entries:
        if isinstance(entry.event, SupplierImported):
            standing.append(entry.event)
        elif isinstance(entry.event, ImportUndone):
            standing = [terms for terms in standing if terms.source != entry.event.source]
        elif isinstance(entry.event, OwnerChanged):
            standing = [terms.model_copy(update={"owner": entry.event.owner}) for terms in standing]
    return standing[-1] if standing else None


def amounts_in(terms: SupplierImported) -> tuple[Price, Price]:
    """Gives the yearly figure in the company's currency of that time, and as the file priced it."""
    yearly = Price(Decimal(terms.annual_spend or terms.annual_spend_usd or 0), terms.currency or USD, "year")
    return yearly, Price.of({PRICE: terms.spend}, {}) if terms.spend else yearly


def imported_period(terms: SupplierImported, entries: Sequence[Entry]) -> Period:
    """Gives the period of imported terms. A retired supplier's does not renew itself."""
    rolls = terms.auto_renews and terms.ends_on and not terms.inactive
    months = terms.renewal_term_months or USUAL_RENEWAL_MONTHS
    return Period("", terms.ends_on or "", months if rolls else 0).until_declined(entries)


def register_row(supplier_id: str, entries: Sequence[Entry]) -> RegisterRow | None:
    if (terms := terms_in(entries)) is None:
        return None
    yearly, priced = amounts_in(terms)
    period = imported_period(terms, entries)
    return RegisterRow(
        request_id=imported_id(supplier_id),
        supplier_id=supplier_id,
        name=terms.name,
        name_key=name_key(terms.name),
        tax_id=tax_key(terms.tax_id),
        domain=domain_key(terms.website),
        country=terms.country,
        status=IMPORTED,
        spend_cents=cents(yearly.amount),
        currency=yearly.currency,
        price_cents=cents(priced.amount),
        price_currency=priced.currency,
        counts=True,
        purpose=terms.purpose or "",
        owner=terms.owner or "",
        confidential=False,
        at=stamp(next(entry.at for entry in entries if isinstance(entry.event, SupplierImported))),
        starts_on=None,
        ends_on=period.ends_on or None,
        renews_months=period.renews_months,
        one_off=False,
        supersedes=None,
        notable=False,
    )
