"""Details as they arrive from any door. Every fault is reported at once, by field."""

import re
from collections.abc import Callable, Mapping
from decimal import Decimal
from functools import partial
from typing import TypeVar

from supplier_agent.domain.details import account as accounts
from supplier_agent.domain.details import typed
from supplier_agent.domain.details.account import Account
from supplier_agent.domain.details.form import AGAIN, account_inputs
from supplier_agent.domain.details.values import Details, Owner
from supplier_agent.domain.form.request import normal_key
from supplier_agent.text.errors import FieldErrors, InputError
from supplier_agent.text.values import nearest

MAX_OWNERS = 50
MAX_OWNER_LEVELS = 6
ACCOUNT_KEYS = ("iban", "routing_number", "sort_code", "account_number", AGAIN, "bic", "bank_code")
KEYS = (
    *("account_holder", "country", "legal_name", "address", "tax_id", "company_number", "bank_name"),
    *("email", "phone", "owners", *ACCOUNT_KEYS),
)
_ALIASES = {"swift": "bic", "swift_code": "bic", "vat_number": "tax_id", "mail": "email", "e_mail": "email"}
_ROUNDING = Decimal("0.1")  # Three thirds may be typed as 33.34 each.

T = TypeVar("T")


class _Answers:
    """The values that were given, and the faults found in them so far."""

    def __init__(self, raw: Mapping[str, object], keys: tuple[str, ...]) -> None:
        self.given: dict[str, object] = {}
        self.errors: dict[str, str] = {}
        for key, value in raw.items():
            name = normal_key(key[:80])
            name = _ALIASES.get(name, name)
            if name not in keys:
                self._unknown(name, keys)
            elif name in self.given:
                self.errors[name] = "This is given twice. Keep one."
            elif value is not None and not (isinstance(value, str) and not value.strip()):
                self.given[name] = value

    def _unknown(self, name: str, keys: tuple[str, ...]) -> None:
        if len(self.errors) < 20:
            shown = name if re.fullmatch("[a-z_]{1,40}", name) else "a key"  # It may be a value in the wrong place.
            self.errors[shown] = f"Unknown key. Did you mean {nearest(name, keys)}?"

    def read(self, name: str, parse: Callable[[object], T], missing: str = "") -> T | None:
        if name not in self.given:
            if missing:
                self.errors[name] = missing
            return None
        try:
            return parse(self.given[name])
        except InputError as error:
            self.errors[name] = str(error)
            return None


def parse_details(raw: Mapping[str, object], *, twice: bool = False) -> Details:
    """Raise `FieldErrors` on any fault. A form passes `twice`, to demand `account_number_again` where it asks that."""
    answers = _Answers(raw, KEYS)
    country = answers.read("country", typed.parse_country, "Give the supplier's country.")
    details = Details(
        account_holder=answers.read("account_holder", typed.parse_text, "Give the name on the account.") or "",
        country=country or "",
        account=_account(answers, twice),
        legal_name=answers.read("legal_name", typed.parse_text),
        address=answers.read("address", partial(typed.parse_text, limit=500)),
        tax_id=answers.read("tax_id", partial(typed.parse_tax_id, country=country)),
        company_number=answers.read("company_number", typed.parse_number),
        bank_name=answers.read("bank_name", typed.parse_text),
        email=answers.read("email", typed.parse_email),
        phone=answers.read("phone", partial(typed.parse_phone, country=country)),
        owners=answers.read("owners", parse_owners) or (),
    )
    if answers.errors:
        raise FieldErrors(answers.errors)
    return details


def parse_account(raw: Mapping[str, object]) -> Account:
    """Read an account alone, from the keys in `ACCOUNT_KEYS`."""
    answers = _Answers(raw, ACCOUNT_KEYS)
    account = _account(answers, twice=False)
    if answers.errors:
        raise FieldErrors(answers.errors)
    return account


def _account(answers: _Answers, twice: bool) -> Account:
    given = answers.given
    bic = answers.read("bic", accounts.parse_bic)
    if "routing_number" in given and given.keys() & {"iban", "sort_code"}:
        answers.errors["routing_number"] = "Give one account: an IBAN, or a routing number, or a sort code."
    if "bank_code" in given and given.keys() & {"iban", "sort_code", "routing_number"}:
        answers.errors["bank_code"] = "Leave this out: an IBAN, a routing number or a sort code names the branch."
    if "iban" in given:
        account = Account(iban=answers.read("iban", accounts.parse_iban), bic=bic)
        _check_parts(answers, account.iban)
        return account
    if "sort_code" in given:
        number = _number(answers, accounts.parse_uk_number, twice=False)
        return Account(sort_code=answers.read("sort_code", accounts.parse_sort_code), account_number=number, bic=bic)
    if "routing_number" in given:
        routing = answers.read("routing_number", accounts.parse_routing_number)
        number = _number(answers, partial(accounts.parse_account_number, longest=17), twice)
        return Account(routing_number=routing, account_number=number, bic=bic)
    if "bic" in given and "account_number" in given:
        number = _number(answers, accounts.parse_account_number, twice)
        _check_bic_suffices(answers, bic)
        return Account(account_number=number, bic=bic, bank_code=answers.read("bank_code", accounts.parse_bank_code))
    if "account_number" in given:
        answers.errors["account_number"] = "Add its routing number (US), its sort code (UK), or else the bank's BIC."
    else:
        answers.errors["iban"] = "Give an IBAN, or an account number with its routing number or sort code."
    return Account()


def _check_bic_suffices(answers: _Answers, bic: str | None) -> None:
    """Keep each account to one form, or a second form would hide that two suppliers share it."""
    needed = account_inputs(bic[4:6])[0] if bic else None
    if needed and needed.name != "bic":
        answers.errors[needed.name] = f"{needed.label} is needed for a bank in this country. Add it."


def _number(answers: _Answers, parse: Callable[[object], str], twice: bool) -> str | None:
    number = answers.read("account_number", parse, "Give the account number.")
    again = answers.read(AGAIN, typed.compact, "Type the account number again." if twice else "")
    if number and again is not None and again != number:
        answers.errors[AGAIN] = "The two account numbers differ. Check both."
    return number


def _check_parts(answers: _Answers, iban: str | None) -> None:
    """Allow a sort code or an account number beside an IBAN only if the IBAN holds it."""
    for name in ("sort_code", "account_number"):
        part = answers.read(name, typed.compact)
        if iban and part and part not in iban:
            answers.errors[name] = "This is not part of the IBAN. Give one account."


def parse_owners(raw: object) -> tuple[Owner, ...]:
    return _owners(raw, "", [])


def _owners(raw: object, above: str, seen: list[str]) -> tuple[Owner, ...]:
    """Read one company's owners. `above` is its place, such as `2.`, and `seen` has the places read so far."""
    items = [raw] if isinstance(raw, Mapping) else raw
    if not isinstance(items, list | tuple):
        raise InputError('Give owners as a list, such as [{"name": "Kim Lee", "percent": 60}].')
    if items and above.count(".") >= MAX_OWNER_LEVELS:
        raise InputError(f"Give at most {MAX_OWNER_LEVELS} levels of owners.")
    owners = tuple(_owner(item, f"{above}{place}", seen) for place, item in enumerate(items, 1))
    if sum(owner.percent for owner in owners) > 100 + _ROUNDING:
        whose = f"The shares in owner {above.rstrip('.')}" if above else "The shares"
        raise InputError(f"{whose} add up to more than 100%. Check them.")
    return owners


def _owner(raw: object, place: str, seen: list[str]) -> Owner:
    seen.append(place)
    if len(seen) > MAX_OWNERS:
        raise InputError(f"Give at most {MAX_OWNERS} owners in all.")
    if not isinstance(raw, Mapping):
        raise InputError(f"Owner {place} needs a name and a percent.")
    answers = _Answers(raw, ("name", "percent", "owners"))
    name = answers.read("name", typed.parse_text, "Give the name.")
    percent = answers.read("percent", typed.parse_percent, "Give the share.")
    if answers.errors or name is None or percent is None:
        raise InputError(" ".join(f"Owner {place}, {key}: {fault}" for key, fault in answers.errors.items()))
    return Owner(name, percent, _owners(answers.given.get("owners", []), f"{place}.", seen))
