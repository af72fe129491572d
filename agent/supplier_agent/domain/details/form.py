"""The questions of the details form, which follow the country."""

from dataclasses import dataclass

AGAIN = "account_number_again"


@dataclass(frozen=True)
class Input:
    name: str
    label: str
    required: bool = False
    hint: str = ""
    numeric: bool = False  # A phone may show its keypad.


def inputs_for(country: str, bank_country: str | None = None) -> tuple[Input, ...]:
    """List the inputs for a supplier's country. The country itself, the owners and the tax form are asked apart."""
    return (
        Input("legal_name", "Legal name", required=True),
        Input("address", "Registered address", required=True),
        _tax_id(country),
        *(() if country == "US" else (Input("company_number", "Company number"),)),
        Input("account_holder", "Name on the account", required=True),
        *account_inputs(bank_country or country),
        Input("bank_name", "Bank's name"),
        Input("email", "Mail address for payment notices"),
    )


def account_inputs(bank_country: str) -> tuple[Input, ...]:
    number = Input("account_number", "Account number", required=True)
    again = Input(AGAIN, "Account number again", required=True, hint="It has no check digit, so type it twice.")
    if bank_country == "US":
        return Input("routing_number", "Routing number", required=True, hint="9 digits", numeric=True), number, again
    if bank_country in ("GB", "GG", "IM", "JE"):
        return (
            Input("sort_code", "Sort code", required=True, hint="6 digits", numeric=True),
            Input("account_number", "Account number", required=True, hint="8 digits", numeric=True),
        )
    if _has_iban(bank_country):
        return Input("iban", "IBAN", required=True), Input("bic", "BIC (SWIFT code)")
    branch = Input("bank_code", "Branch code", hint="Such as a BSB, an IFSC or a transit number")
    return Input("bic", "BIC (SWIFT code)", required=True), branch, number, again


def _tax_id(country: str) -> Input:
    if country == "US":
        return Input("tax_id", "Tax id (EIN or SSN)", hint="9 digits", numeric=True)
    return Input("tax_id", "VAT number or tax id", hint="Start a VAT number with its country's letters.")


def _has_iban(country: str) -> bool:
    from stdnum import numdb

    return bool(numdb.get("iban").info(country)[0][1])
