import pytest

from supplier_agent.text.company_names import ledger_key, name_key


@pytest.mark.parametrize(
    "spellings",
    [
        ["Wattle Pty Ltd", "Wattle Pty Limited", "Wattle Proprietary Limited", "Wattle (Pty) Ltd.", "Wattle"],
        ["Neem Pvt. Ltd.", "Neem Private Limited", "Neem Pvt Limited", "Neem Pte Ltd"],
        ["Erle GmbH", "Erle Gesellschaft mit beschränkter Haftung", "Erle Aktiengesellschaft", "Erle AG"],
        ["Alder LLC", "Alder Limited Liability Company", "Alder Public Limited Company", "Alder Corporation"],
        ["Café Alder", "Cafe Alder", "Cafe\u0301 Alder"],
        ["कमला", "कमला Pvt Ltd"],
    ],
)
def test_accents_and_the_spelling_of_a_legal_form_make_no_other_name(spellings):
    assert len(set(map(name_key, spellings))) == 1


@pytest.mark.parametrize("names", [("कमल ट्रेडर्स", "कोमल ट्रेडर्स"), ("कमल", "कमला"), ("ปูทอง", "ปีทอง"), ("カキ", "ガキ")])
def test_a_vowel_sign_makes_another_name(names):
    assert name_key(names[0]) != name_key(names[1])


def test_the_key_behind_stored_ids_and_claims_stays_as_released():
    assert [ledger_key(name) for name in ("The Acmé GmbH", "Wattle Pty Limited", "कोमल")] == [
        "acme",
        "wattlepty",
        "कमल",
    ]
