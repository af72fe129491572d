import pytest

from supplier_agent.domain.details.form import account_inputs
from supplier_agent.domain.details.parse import parse_account, parse_details
from supplier_agent.domain.details.typed import parse_phone
from supplier_agent.domain.details.values import Details, terms_for
from supplier_agent.text.errors import FieldErrors

IBAN = "DE89370400440532013000"
BASE = {"account_holder": "Birch Print GmbH", "country": "DE"}
US = {"routing_number": "021000021", "account_number": "000123456789"}
UK = {"sort_code": "60-16-13", "account_number": "3192 6819"}
ELSEWHERE = {"bic": "ZZZZAU2S", "bank_code": "062-000", "account_number": "12345678"}


def faults(twice=False, **given):
    with pytest.raises(FieldErrors) as raised:
        parse_details(BASE | given, twice=twice)
    return raised.value.errors


@pytest.mark.parametrize(
    "typed",
    [
        "de89 3704 0044 0532 0130 00",
        "IBAN: DE89-3704-0044-0532-0130-00",
        "ＤＥ８９３７０４００４４０５３２０１３０００",
        "\u200eDE89\xa03704\u200b0044 0532 0130 00\n",
    ],
)
def test_an_iban_is_read_as_people_type_it(typed):
    details = parse_details({"Account Holder": " Birch ", "country": "germany", "IBAN": typed, "bic": ""})
    assert (details.account.canonical, details.account.last4, details.country) == (IBAN, "3000", "DE")


@pytest.mark.parametrize(
    ("given", "field", "cause"),
    [
        ({"iban": "DE89370400440532013001"}, "iban", "fails its check"),
        ({"iban": "FR8420041010050500013M02607"}, "iban", "fails its check"),
        ({"iban": "DE8937040044053201300"}, "iban", "too short"),
        ({"iban": "US89370400440532013000"}, "iban", "No country's IBAN"),
        ({"iban": IBAN, "account_number": "99887766"}, "account_number", "not part of the IBAN"),
        ({"iban": IBAN, "routing_number": "021000021"}, "routing_number", "one account"),
        ({"iban": IBAN, "bic": "COBA77FF"}, "bic", "8 or 11"),
        ({"iban": IBAN, "tax_id": "DE136695977"}, "tax_id", "fails its check"),
        ({"iban": IBAN, "country": "Atlantis 4471"}, "country", "not a country"),
        ({"iban": IBAN, "phone": "+49 301"}, "phone", "too few"),
        ({"iban": IBAN, "email": "kim at birch.example"}, "email", "one mail address"),
        ({"iban": IBAN, "GB29NWBK60161331926819": "x"}, "a key", "Unknown key"),
        (US | {"routing_number": "21000021"}, "routing_number", "starts with a zero"),
        (US | {"routing_number": "021000012"}, "routing_number", "fails its check"),
        (US | {"account_number": 123456789}, "account_number", "loses the zeros"),
        (US | {"account_number": "1.23457E+11"}, "account_number", "spreadsheet"),
        (US | {"country": "US", "tax_id": "12-345678"}, "tax_id", "9 digits"),
        (UK | {"account_number": "3192681"}, "account_number", "starts with a zero"),
        ({"bic": "COBADEFF", "account_number": "0532013000"}, "iban", "is needed"),
        ({"account_number": "31926819"}, "account_number", "Add its routing number"),
    ],
)
def test_a_slip_is_named_by_its_field_and_never_quoted(given, field, cause):
    errors = faults(**given)
    assert list(errors) == [field]
    assert cause in errors[field]
    assert not any(
        str(value)[-4:] in errors[field] for value in given.values() if len(str(value)) > 4 and field != "email"
    )


def test_a_form_has_an_unchecked_number_typed_twice():
    assert list(faults(twice=True, **US)) == ["account_number_again"]
    assert "differ" in faults(twice=True, **US, account_number_again="000123456798")["account_number_again"]
    details = parse_details(BASE | US | {"account_number_again": "0001 2345 6789"}, twice=True)
    assert details.account.canonical == "US:021000021:000123456789"


def test_the_form_follows_the_country():
    first = {country: account_inputs(country)[0].name for country in ("DE", "GB", "US", "AU")}
    assert first == {"DE": "iban", "GB": "sort_code", "US": "routing_number", "AU": "bic"}


def test_a_uk_iban_is_the_same_account_as_its_sort_code_and_number():
    whole, parts = parse_account({"iban": "GB29NWBK60161331926819"}), parse_account(UK)
    assert terms_for("account", whole.canonical) == parts.index_terms == ("account:GB:601613:31926819",)


@pytest.mark.parametrize(("account", "bank"), [({"iban": IBAN}, "DE"), (US, "US"), (UK, "GB"), (ELSEWHERE, "AU")])
def test_details_come_back_from_the_vaults_fields_and_show_no_value(account, bank):
    owners = [{"name": "Elm Holding", "percent": "60,5 %", "owners": [{"name": "Kim Lee", "percent": 100}]}]
    details = parse_details(BASE | account | {"tax_id": "de 136 695 976", "phone": "030 901820", "owners": owners})
    assert Details.from_fields(details.to_fields()) == parse_details(details.as_json()) == details
    assert (details.account.bank_country, details.tax_id, str(details.owners[0].percent)) == (
        bank,
        "DE136695976",
        "60.5",
    )
    assert "=" not in repr((details, details.account, details.owners))


def test_owners_have_limits():
    deep = []
    for _ in range(7):
        deep = [{"name": "Elm", "percent": 50, "owners": deep}]
    assert "6 levels" in faults(iban=IBAN, owners=deep)["owners"]
    assert "50 owners" in faults(iban=IBAN, owners=[{"name": "Elm", "percent": 1}] * 51)["owners"]
    assert "more than 100%" in faults(iban=IBAN, owners=[{"name": "Elm", "percent": 60}] * 2)["owners"]
    assert faults(iban=IBAN, owners=[{"name": "Elm"}]) == {"owners": "Owner 1, percent: Give the share."}


@pytest.mark.parametrize("typed", ["+44 (0)20 7946 0142", "0044 20-7946-0142", "tel:+442079460142", "020 7946 0142"])
def test_a_phone_number_has_one_form(typed):
    assert parse_phone(typed, "GB") == "+442079460142"
