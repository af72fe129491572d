"""A bank account, and the one form in which accounts are compared. A check digit finds slips, never fraud."""

import re
from dataclasses import dataclass

from supplier_agent.domain.details.typed import compact, parse_digits
from supplier_agent.text.errors import InputError

_SORT_CODE_IBANS = ("GB",)


@dataclass(frozen=True, repr=False)
class Account:
    """An IBAN, or an account number with its routing number, its sort code, or else its bank's BIC and branch code."""

    iban: str | None = None
    routing_number: str | None = None
    sort_code: str | None = None
    account_number: str | None = None
    bic: str | None = None
    bank_code: str | None = None

    @property
    def canonical(self) -> str:
        """Gives the text that is stored and committed to: the IBAN, or such as `GB:601613:31926819`."""
        if self.iban:
            return self.iban
        if self.routing_number:
            return f"US:{self.routing_number}:{self.account_number}"
        if self.sort_code:
            return f"GB:{self.sort_code}:{self.account_number}"
        return f"{(self.bic or '')[:8]}:{self.bank_code or ''}:{self.account_number}"

    @classmethod
    def from_canonical(cls, text: str, bic: str | None = None) -> "Account":
        if ":" not in text:
            return cls(iban=text, bic=bic)
        scheme, code, number = text.split(":")
        if scheme == "US":
            return cls(routing_number=code, account_number=number, bic=bic)
        if scheme == "GB":
            return cls(sort_code=code, account_number=number, bic=bic)
        return cls(account_number=number, bic=bic or scheme, bank_code=code or None)

    @property
    def key(self) -> str:
        """Gives what every way to write this account shares. A UK IBAN holds the sort code and the account number."""
        if self.iban and self.iban.startswith(_SORT_CODE_IBANS):
            return f"GB:{self.iban[8:14]}:{self.iban[14:]}"
        return self.canonical

    @property
    def index_terms(self) -> tuple[str, ...]:
        return (f"account:{self.key}",)

    @property
    def last4(self) -> str:
        return (self.iban or self.account_number or "")[-4:]

    @property
    def bank_country(self) -> str:
        return self.canonical[:2] if self.iban or self.routing_number or self.sort_code else self.canonical[4:6]

    def banks(self) -> tuple[set[str], set[str]]:
        """Return the first 8 characters of each BIC, stated or derived, and the bank's names as far as known."""
        import schwifty

        bics = {self.bic[:8]} if self.bic else set()
        names: set[str] = set()
        if self.iban:
            iban = schwifty.IBAN(self.iban, allow_invalid=True)
            bics |= {str(iban.bic)[:8]} if iban.bic else set()
            names |= {iban.bank_name} if iban.bank_name else set()
            if self.iban.startswith(("GB", "IE", "NL")):  # These hold the bank's four letters of its BIC.
                bics.add(self.iban[4:8] + self.iban[:2])
        if self.bic:
            names |= set(schwifty.BIC(self.bic, allow_invalid=True).bank_names)
        return bics, names


def parse_iban(typed: object) -> str:
    import schwifty
    from schwifty import exceptions

    iban = compact(typed).removeprefix("IBAN").removeprefix(":")
    if not re.fullmatch("[A-Z]{2}[0-9]{2}[A-Z0-9]+", iban):
        raise InputError("An IBAN starts with two letters and two digits, and has only letters and digits. Check it.")
    try:
        schwifty.IBAN(iban, validate_bban=True)
    except exceptions.InvalidCountryCode:
        raise InputError(
            "No country's IBAN starts with these letters. Check them, or give an account number."
        ) from None
    except exceptions.InvalidLength:
        raise InputError("This IBAN is too short or too long for its country. Check it.") from None
    except exceptions.SchwiftyException:
        raise InputError("This IBAN fails its check, so a character is wrong or two are swapped. Check it.") from None
    return iban


def parse_bic(typed: object) -> str:
    from stdnum import bic

    code = compact(typed).rpartition(":")[2]
    if not bic.is_valid(code):
        raise InputError("A BIC has 8 or 11 letters and digits, and the 5th and 6th name a country. Check it.")
    return code


def parse_routing_number(typed: object) -> str:
    from stdnum.us import rtn

    number = parse_digits(typed, 9, "A routing number")
    if not rtn.is_valid(number) or not int(number) or int(number[:2]) > 80:
        raise InputError("This routing number fails its check, so a digit is wrong or two are swapped. Check it.")
    return number


def parse_sort_code(typed: object) -> str:
    return parse_digits(typed, 6, "A sort code")


def parse_uk_number(typed: object) -> str:
    return parse_digits(typed, 8, "A UK account number")


def parse_account_number(typed: object, longest: int = 34) -> str:
    """Read a number of no fixed length, in which a lost zero would not show."""
    if not isinstance(typed, str):
        raise InputError("Give this as text, in quotes: a bare number loses the zeros at its start.")
    number = compact(typed)
    if not re.fullmatch(f"[A-Z0-9]{{4,{longest}}}", number) or not re.search("[1-9]", number):
        raise InputError(f"An account number has 4 to {longest} digits or letters. Check it.")
    return number


def parse_bank_code(typed: object) -> str:
    code = compact(typed)
    if not isinstance(typed, str) or not re.fullmatch("[A-Z0-9]{2,15}", code):
        raise InputError("Give the branch code as text of 2 to 15 digits or letters.")
    return code
