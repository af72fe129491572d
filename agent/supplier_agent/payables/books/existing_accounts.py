"""Reads the account that the books hold for a supplier, to offer it as an imported one."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from supplier_agent.domain.books.system import Vendor
from supplier_agent.domain.details.parse import parse_account
from supplier_agent.domain.details.values import ACCOUNT
from supplier_agent.payables.imported_rows import Existing
from supplier_agent.text.errors import InputError


def existing_accounts(vendors: Sequence[Vendor], currency: str) -> Iterator[Existing]:
    """Yields each account that is a vendor's only one, and can be read in one way."""
    for line, vendor in enumerate(vendors, 1):
        if len(vendor.accounts) == 1:
            with suppress(InputError):
                account = parse_account(_parts(vendor.accounts[0][:100], currency))
                yield Existing(vendor.name, {ACCOUNT: account.canonical}, line)


def _parts(text: str, currency: str) -> dict[str, str]:
    """Splits an account into its fields.

    Bare digits name no country, so the company's currency says whether they are British or American.
    """
    digits = re.sub(r"[\s./-]", "", text)
    if re.fullmatch(r"\d{14}", digits) and (currency == "GBP" or re.match(r"\d\d-\d\d-\d\d\b", text)):
        return {"sort_code": digits[:6], "account_number": digits[6:]}
    if re.fullmatch(r"\d{13,26}", digits) and currency == "USD":
        return {"routing_number": digits[:9], "account_number": digits[9:]}
    return {"iban": text}
