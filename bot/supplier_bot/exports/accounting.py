"""Approved suppliers in the import layouts of accounting systems."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from supplier_agent.audit.approved import ApprovedSupplier
from supplier_bot.exports.spreadsheets import csv_text

MAX_SUPPLIERS = 999  # In one file: with the header, 1,000 rows.
MAX_COMPANY_CHARS = 50


@dataclass(frozen=True)
class Layout:
    header: str
    filled: Mapping[str, str]  # Each column that we can fill, with the detail that goes into it.
    name_chars: int
    barred: str = ""  # From names.

    @property
    def columns(self) -> list[str]:
        return self.header.split(",")

    def rows(self, suppliers: Iterable[ApprovedSupplier]) -> Iterator[dict[str, str]]:
        """Makes a row for each supplier. Both systems go by name, so a name that is taken gets the supplier's id."""
        taken = set()
        for supplier in suppliers:
            words = re.sub(r"\s+", " ", supplier.name.translate(dict.fromkeys(map(ord, self.barred), " "))).strip()
            whole = csv_text(words) or supplier.id
            if (name := whole[: self.name_chars].strip()).casefold() in taken:
                name = f"{whole[: self.name_chars - len(supplier.id) - 3].strip()} ({supplier.id})"
            taken.add(name.casefold())
            details = vars(supplier) | {"name": name, "company": whole[:MAX_COMPANY_CHARS].strip()}
            yield {column: details.get(self.filled.get(column, ""), "") for column in self.columns}


LAYOUTS = {
    "quickbooks": Layout(
        "Full Name,Company,Email,Phone,Mobile,Fax,Website,Street,City,State,ZIP code,Country,"
        "Opening Balance,Opening Balance Date,Tax ID",
        {"Full Name": "name", "Company": "company", "Website": "website", "Country": "country", "Tax ID": "tax_id"},
        name_chars=100,
        barred=':"',
    ),
    "xero": Layout(
        "*ContactName,AccountNumber,EmailAddress,FirstName,LastName,POAttentionTo,POAddressLine1,POAddressLine2,"
        "POAddressLine3,POAddressLine4,POCity,PORegion,POPostalCode,POCountry,Website,TaxNumber",
        {"*ContactName": "name", "POCountry": "country", "Website": "website", "TaxNumber": "tax_id"},
        name_chars=255,
    ),
}
