import json

from tests.harness import a_request

SAFE = ["data=no", "security=no", "sanctions=clear"]


def test_check_takes_words_as_slack_does_quoted_or_not_and_stores_nothing(cli, tmp_path):
    def status(*words):
        return cli("check", *words, "--json").json["gate_status"]

    assert status("spend=5k/month", *SAFE) == "DIRECTOR_REVIEW_REQUIRED"
    assert status("spend=90k", "over", "3", "years", *SAFE) == "HUMAN_REVIEW_REQUIRED"
    assert (
        status("Birch Print spend=8k once data=yes security=no sanctions=clear purpose=" + "Flyers " * 50) == "BLOCKED"
    )
    assert list(tmp_path.iterdir()) == []


def test_faulty_words_are_named(cli):
    twice, misspelt = cli("check", "spend=1k", "spend=90k", *SAFE), cli("check", "spedn=1k", *SAFE)
    assert (twice.code, "given twice" in twice.err) == (2, True)
    assert (misspelt.code, "Unknown key" in misspelt.err) == (2, True)


def test_a_file_with_an_equals_sign_in_its_name_is_still_a_file(cli, tmp_path):
    (tmp_path / "id=7.json").write_text(json.dumps(a_request()))
    assert cli("check", "id=7.json", "--json").json["gate_status"] == "DIRECTOR_REVIEW_REQUIRED"


def test_submit_and_amend_take_words_and_a_bare_price_of_a_short_term_is_the_whole_terms(cli):
    me = ("--as", "URITA", "--json")
    made = cli("submit", "Birch", "&", "Sons", "id=R-1", "spend=9k", "term=3", *SAFE, *me).json
    assert (made["supplier_name"], made["gate_status"]) == ("Birch & Sons", "HUMAN_REVIEW_REQUIRED")
    assert cli("amend", "R-1", "spend=120000", *me).json["gate_status"] == "DIRECTOR_REVIEW_REQUIRED"
    record = cli("decide", "R-1", "approve", "--as", "UDANA", "--json").json["record"]
    assert (record["annual_spend"], record["total_contract_value"]) == ("120000.00", "120000.00")
