"""A question with several answers, at each door."""

import pytest

from supplier_agent.domain.form.words import inline_facts
from supplier_agent.domain.rules.gate import Gate
from supplier_agent.domain.rules.rulebook import parse_rules
from supplier_agent.text.errors import InputError, SetupError
from supplier_bot.web.api.request_schema import request_schema
from tests.service.test_attachments import newest
from tests.web.visitor import Visitor

RULES = """
[[field]]
name = "regions"
type = "multiple choice"
choices = ["EU", "US", "Asia, Pacific", "Asia"]
[[rule]]
when = 'regions includes "US" and not regions includes "EU"'
then = "approve"
by = "directors"
"""
FORM = {"supplier_name": "Birch", "annual_spend_usd": "5k"}


def book(text=RULES):
    return parse_rules(text.replace("[[rule]]", '[[rule]]\npolicy = "P"'))


def regions():
    return next(field for field in book().fields if field.name == "regions")


@pytest.mark.parametrize(
    "typed",
    [
        ["us", "Asia, Pacific"],
        "US; Asia, Pacific",
        "asia,  pacific,us",
        "US and Asia, Pacific, US",
        "US\nAsia, Pacific;",
    ],
)
def test_it_reads_the_same_however_it_is_typed(typed):
    assert regions().parse(typed) == "US; Asia, Pacific"


@pytest.mark.parametrize("typed", ["USA", "EU, Mars", ["EU", 3], {"EU": True}, True])
def test_an_unknown_choice_is_refused(typed):
    with pytest.raises(InputError, match="Choose one or more of: EU; US"):
        regions().parse(typed)


def test_inline_words_and_the_schema_take_several():
    assert inline_facts("Birch regions=EU, US spend=5k", book().fields)[0]["regions"] == "EU, US"
    schema = request_schema([regions()])["properties"]["regions"]
    assert (schema["type"], schema["items"]["enum"][:2]) == ("array", ["EU", "US"])


@pytest.mark.parametrize(("when", "cause"), [('regions includes "UK"', "is never"), ('regions = "US"', "includes")])
def test_a_test_that_could_never_hold_is_refused(when, cause):
    with pytest.raises(SetupError, match=cause):
        Gate(book(RULES.replace('regions includes "US"', when)))


def test_it_is_ticked_in_slack_and_changed_on_the_dashboard(office):
    bot = office.rules(RULES.replace('"Asia"]', '"Asia"' + "".join(f', "Isle {n}"' for n in range(8)) + "]")).start()
    bot.rita.command("/supplier")
    bot.rita.click(bot.rita.modal(), "More")
    bot.slack.wait(lambda: "regions" in bot.rita.modal().values)
    assert not bot.rita.submit(FORM | {"regions": ["Asia", "US"]}).errors
    bot.slack.wait(lambda: bot.run.service.queries.requests(1))
    case = newest(bot)
    assert (case.answers["regions"], case.assessed.assessment.gate_status) == ("US; Asia", "DIRECTOR_REVIEW_REQUIRED")

    rita = Visitor(bot.run, "URITA").open(f"/requests/{case.id}/amend")
    assert rita.page.xpath("//input[@name='regions[]'][@checked]/@value") == ["US", "Asia"]
    sent = rita.token | FORM | {"_revision": "1", "regions[]": ["", "US", "EU"]}
    rita.client.post(f"/requests/{case.id}/amend", data=sent)
    case = newest(bot)
    assert (case.answers["regions"], case.assessed.assessment.gate_status) == ("EU; US", "HUMAN_REVIEW_REQUIRED")
