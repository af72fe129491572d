"""The form opens short, and grows with its answers."""

import pytest
from slack_sdk import WebClient

from supplier_agent.domain.rules.gate import Gate
from supplier_agent.domain.rules.rulebook import parse_rules
from supplier_agent.files.assets import asset
from supplier_agent.policy.pack import load_pack
from supplier_agent.text.errors import FieldErrors, SetupError
from supplier_bot.slack.views.blocks import modal, text_input
from tests.browser import browser  # noqa: F401
from tests.harness import UNREVIEWED, a_request
from tests.web.test_dashboard import enter, press, words  # noqa: F401

OPENING = [
    "supplier_name",
    "annual_spend_usd",
    "term_months",
    "purpose",
    "handles_customer_data",
    "sanctions_screening",
]
RULES = """
[[field]]
name = "quotes"
type = "number"
required = true
when = "annual_spend >= 20000"
[[field]]
name = "colour"
type = "text"
[[rule]]
when = "annual_spend >= 20000 && quotes < 3"
then = "block"
"""


def gate(text):
    return Gate(parse_rules(text.replace("[[rule]]", '[[rule]]\npolicy = "P"')))


def asked(of, **values):
    return [f.name for f in of.questions.fields(values, "2027-01-01", screens=False) if f.in_form and not f.folded]


def with_input(office, name, there=True):
    return office.slack.wait(lambda: (name in office.rita.modal().values) == there and office.rita.modal())


@pytest.mark.parametrize(("pack", "follower"), [("starter", "security_review_complete"), ("full", "data_location")])
def test_both_packs_open_with_six_questions(pack, follower):
    shipped = load_pack(asset("policies") / pack).gate
    assert asked(shipped) == asked(shipped, handles_customer_data=False) == OPENING
    assert set(asked(shipped, handles_customer_data=True)) == {*OPENING, follower}


def test_a_review_that_counts_for_every_supplier_is_asked_of_every_supplier():
    strict = gate('[[rule]]\nwhen = "!security_review_complete"\nthen = "block"')
    assert asked(strict) == [*OPENING[:4], "security_review_complete"]


@pytest.mark.parametrize(
    ("when", "cause"),
    [
        ("anual_spend > 1", "the field quotes: `anual_spend` is not a fact"),
        ("supplier_total > 1", "`supplier_total`, which the form does not know"),
        ("quotes > 1", "reads that field"),
    ],
)
def test_a_condition_that_the_form_cannot_judge_is_refused(when, cause):
    with pytest.raises(SetupError, match=cause):
        gate(RULES.replace('"annual_spend >= 20000"', f'"{when}"'))


def test_a_field_is_required_only_while_its_condition_holds_and_an_unread_one_is_still_taken(office):
    form = office.rules(RULES).open().service.form
    offered = {field.name for field in form.fields if field.in_form}
    assert offered.isdisjoint({"quotes", "colour", "handles_customer_data", "sanctions_screening"})
    assert form.read({"supplier": "Acme", "spend": "19999"}).answers.keys() == {"supplier_name", "annual_spend_usd"}
    assert form.read(a_request(annual_spend_usd=900, colour="red")).answers["colour"] == "red"
    with pytest.raises(FieldErrors) as lacking:
        form.read({"supplier": "Acme", "spend": "2k/month"})
    assert lacking.value.errors == {"quotes": "This is required."}


def test_slacks_form_follows_its_answers_and_security_hears_of_an_unfinished_review(office):
    rita = office.start(GROUP_SECURITY="UOMAR").rita
    rita.command("")
    assert list(rita.modal().values) == [*OPENING, "attachments"]
    rita.enter({"supplier_name": "Larkspur Helpdesk", "annual_spend_usd": "5k/month", "term_months": "3"})
    office.slack.wait(lambda: "“5k/month” is read as USD 5,000 a month, USD 15,000" in rita.modal().text)
    for answer in ("yes", "no"):
        rita.enter({"handles_customer_data": answer})
        with_input(office, "security_review_complete", answer == "yes")
    rita.click(rita.modal(), "More")
    assert with_input(office, "confidential").buttons == []

    unclear = rita.submit({"annual_spend_usd": "9000", "sanctions_screening": "clear"})
    assert "for the whole term, or a year?" in unclear.errors["annual_spend_usd"]
    rita.submit({"annual_spend_usd": "9000 once", "handles_customer_data": "yes"})  # Faster than the form can follow.
    assert {"security_review_complete", "confidential", "attachments"} <= rita.modal().values.keys()
    assert rita.submit({"security_review_complete": "no"}).body == {}
    office.told(rita, "The price was read as USD 9,000 once.")
    told = office.told(office.omar, "is blocked, and you may be able to help")
    assert "its security review is not finished" in told.text
    assert "Confirm" not in told.buttons

    rita.command(f"{UNREVIEWED} confidential=yes")
    office.slack.wait(lambda: sum("is blocked." in message.text for message in rita.dms()) == 2)
    office.settle()
    assert len(office.omar.dms()) == 1


def test_the_dashboards_form_is_as_short_without_a_script(bot, enter):  # noqa: F811
    page = enter(bot.run.dashboard_entry.link("URITA"))
    press(page, "New request", "link")
    assert page.locator("form.request .field:visible").count() == 7
    page.get_by_label("Supplier", exact=True).fill("Acme")
    page.get_by_label("Price").fill("90k over 3 years")
    press(page, "Show how it is read")
    assert "is read as USD 90,000 in total, USD 30,000 a year." in words(page)
    assert bot.run.service.queries.requests(1) == []

    for name, value in {"handles_customer_data": "yes", "sanctions_screening": "clear"}.items():
        page.locator(f"[name={name}][value={value}]").press("Space")
    assert page.locator("form.request .field:visible").count() == 8
    page.locator("form.request summary").press("Enter")
    page.get_by_label("Website").fill("acme.example")
    press(page, "Submit")
    assert "Security review finished: This is required." in words(page)
    page.locator("[name=security_review_complete][value=yes]").press("Space")
    press(page, "Submit")
    case = bot.run.service.queries.case(bot.run.service.queries.requests(1)[0]["request_id"])
    assert (case.answers["website"], case.answers["security_review_complete"]) == ("acme.example", True)


def test_a_form_that_asks_everything_at_once_as_the_first_release_did_is_still_taken(bot):
    answers = {
        "supplier_name": "Acme",
        "annual_spend_usd": "75k",
        "handles_customer_data": "no",
        "security_review_complete": "no",
        "sanctions_screening": "clear",
    }
    bot.rita.command("")
    view = modal("Request", [text_input(name, name, 200) for name in answers], "Submit", callback_id="request")
    WebClient(bot.env["SLACK_BOT_TOKEN"], bot.env["SLACK_API_URL"]).views_update(view_id=bot.rita.modal().id, view=view)
    assert bot.rita.submit(answers).body == {}
    assert "USD 75,000 a year" in bot.slack.wait(bot.slack.messages)[0].text
