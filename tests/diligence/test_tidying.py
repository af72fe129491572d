import pytest

from supplier_agent.diligence.contracts.clauses import Contract


def read(text):
    return [clause.written.removeprefix("• ") for clause in Contract([text]).clauses]


@pytest.mark.parametrize(
    ("empty", "ticked"),
    [("☐", "☒"), ("☐", "☑"), ("□", "■"), ("[ ]", "[x]"), ("[]", "[X]"), ("[_]", "[✓]"), ("(   )", "( x )"), ("○", "◉")],
)
def test_only_the_ticked_option_is_read(empty, ticked):
    assert read(f"{empty} It renews.\n{ticked} It ends.") == ["It ends."]
    assert read(f"{ticked} It ends.\n{empty} It renews.\nFees are due.") == ["It ends.", "Fees are due."]
    assert read(f"Renews: {empty} Yes {ticked} No") == ["Renews: No"]
    assert read(f"Renews: Yes {ticked} No {empty}") == ["Renews: Yes"]
    assert read(f"Renews: Yes {empty} No {ticked}") == ["Renews: No"]


@pytest.mark.parametrize(
    ("text", "clauses"),
    [
        ("It ☒ will ☐ will not renew each year.", ["It will renew each year."]),
        ("It ☐ will ☒ will not renew.", ["It will not renew."]),
        ("PO needed: ☒ Yes ☐ No Annual Fee: $9", ["PO needed: Yes Annual Fee: $9"]),
        ("Billing: ☒ Yearly ☐ Monthly Annual Fee: $9", ["Billing: Yearly Annual Fee: $9"]),
        ("☐ Send me news by mail. This order renews.", ["This order renews."]),
        ("☐ Option 1. This order renews for\none year.\nFees are due.", ["Fees are due."]),
        ("| ☐ | It renews |\n| ☒ | It ends |", ["| | |", "| | It ends |"]),
        ("It costs $[ ] a year and renews.", ["It costs $[ ] a year and renews."]),
        ("○ It renews.\n□ It costs $9.", ["○ It renews.", "□ It costs $9."]),
    ],
)
def test_an_empty_box_takes_its_own_option_and_nothing_else(text, clauses):
    assert read(text) == clauses


def test_options_of_a_form_without_any_tick_are_kept_aside():
    contract = Contract(["☐ It renews.\n☐ It ends."])
    assert (contract.clauses, [each.text for each in contract.unanswered]) == ([], ["☐ it renews.", "☐ it ends."])


@pytest.mark.parametrize("heading", ["## No refunds", "No Refunds", "7. No refunds", "NO REFUNDS", "**No Refunds**"])
def test_a_heading_ends_a_sentence(heading):
    assert read(f"Fees are in euros\n{heading}\nThis order renews.")[::2] == ["Fees are in euros", "This order renews."]


def test_a_wrapped_name_is_no_heading():
    assert read("It is under the laws of\nNew York\nUSA.") == ["It is under the laws of New York USA."]


def test_a_narrow_column_of_capitals_is_one_sentence():
    assert read("ACME'S TOTAL LIABILITY\nARISING HEREUNDER\nIS CAPPED.") == [
        "ACME'S TOTAL LIABILITY ARISING HEREUNDER IS CAPPED."
    ]


def test_a_row_is_one_clause():
    assert read("Renewal | Yes. For a year.\nfees apply") == ["Renewal | Yes. For a year.", "fees apply"]


@pytest.mark.parametrize(
    ("text", "mended"),
    [
        ("It willautomaticallyrenew for12months.", "It will automatically renew for 12 months."),
        ("Give thirty(30)days writtennotice.", "Give thirty (30) days written notice."),
        ("The lawsoftheStateofNewYork apply.", "The laws of the State of New York apply."),
        ("It automati-\ncally renews.", "It automatically renews."),
        (
            "Lawson determines bylaws at a.example/termsofservice",
            "Lawson determines bylaws at a.example/termsofservice",
        ),
    ],
)
def test_words_are_mended_but_quoted_as_the_file_has_them(text, mended):
    first, second = Contract([text + "\n# End"]).clauses
    assert (first.written, first.term(True).quote, second.term(True).quote) == (mended, " ".join(text.split()), "# End")
