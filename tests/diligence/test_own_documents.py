"""Required documents of a company's own kinds."""

import pytest

from supplier_agent.domain.rules.own_documents import is_named_as
from supplier_agent.domain.rules.rulebook import parse_rules
from supplier_agent.text.errors import SetupError
from supplier_bot.wording.forms import asked_documents
from tests.diligence.test_requests import submit

QUOTES = '[[rule]]\nwhen = "annual_spend >= 25k"\nthen = "ask"\ndocument = "Quote"\ncount = 2'


def order(company, fee):
    return (
        f"SERVICES AGREEMENT\n\nThis Agreement is made between {company} and the Customer.\n\n"
        f"The Customer shall pay an annual fee of USD {fee}.\n"
    ).encode()


@pytest.mark.parametrize(
    ("kind", "name", "counts"),
    [
        ("quote", "Birch_QUOTE2.pdf", True),
        ("quotes", "birchQuotation (1).docx", True),
        ("quote", "misquoted.pdf", False),
        ("w9", "Form W-9.pdf", True),
        ("nda", "agenda.pdf", False),
        ("business_case", "Business-Case.pdf", True),
    ],
)
def test_a_file_is_known_by_whole_words_of_its_name(kind, name, counts):
    assert is_named_as(kind, name) == counts


def test_the_same_file_twice_is_one_quote(office):
    ours = order("Northstar Analytics", "75,000")
    case = submit(office.rules(QUOTES).open(), ("quote-1.txt", ours), ("quote-2.txt", ours), ("rival.txt", b"Hello"))
    assert case.assessed.assessment.gate_status == "NEEDS_INFO"
    assert asked_documents(case) == [
        "Can you attach 2 quotes? A file counts if its name has “quote” in it. So far 1: quote-2.txt. "
        "A copy of another file, or an empty one, does not count."
    ]


def test_two_quotes_pass_with_a_warning_and_a_rivals_price_is_not_ours(office):
    files = ("quote-1.txt", order("Northstar Analytics", "76,000")), ("quote-2.txt", order("Birch Ltd", "99,000"))
    case = submit(office.rules(QUOTES).open(), *files)
    assert case.assessed.assessment.gate_status == "HUMAN_REVIEW_REQUIRED"
    assert {fact.value for fact in case.facts if fact.name == "annual_spend_usd"} == {"75000.00", "76000.00"}
    assert (
        "Counted as 2 quotes by file name alone: quote-1.txt, quote-2.txt. "
        "No terms were taken from quote-2.txt. Open them to check."
    ) in [flag.text for flag in case.assessed.assessment.flags]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("Quote", "insurance certficate", 'did you mean "insurance_certificate"'),
        ("count = 2", "count = 11", "a request can have 10"),
        ("count = 2", "min_coverage = 5", "asks for cover"),
    ],
)
def test_a_requirement_that_nobody_could_meet_is_refused(old, new, cause):
    with pytest.raises(SetupError, match=cause):
        parse_rules(QUOTES.replace(old, new) + '\npolicy = "P"')
