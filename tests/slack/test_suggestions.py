"""A sentence, a pasted quote or a file fills the form in, and submits nothing."""

import shlex
import threading

import pytest

from supplier_agent.domain.form.fields import BUILT_IN
from supplier_agent.text.sentences import is_plainly_a_purchase, may_be_a_purchase
from supplier_bot.slack.command_text import beside_a_sentence
from tests.web.test_dashboard import signed_in

DATADOG = "I need Datadog for engineering, about £5k a month, 12 months"
QUOTE = "Vendor: Tidewrack B.V.\nService: managed backups\nMonthly fee: $1,450\nMinimum term: 36 months"
HONEST = {"handles_customer_data": "no", "security_review_complete": "no", "sanctions_screening": "clear"}


@pytest.fixture
def in_pounds(cli):
    assert cli("init", "company", "--currency", "GBP").code == 0
    return {"POLICY_DIR": "company/policies"}


def filled(office, person):
    return office.slack.wait(lambda: (form := person.open_modal) and form.values and form)


def essentials(form):
    return [form.values[name] for name in ("supplier_name", "annual_spend_usd", "term_months")]


def send(office, person, **more):
    shown = person.modal().values
    assert person.submit({name: value for name, value in HONEST.items() if name in shown} | more).body == {}
    office.told(person, "Received")
    office.settle()
    queries = office.run.service.queries
    return queries.case(queries.requests(1)[0]["request_id"])


@pytest.mark.parametrize(
    ("text", "given"),
    [
        (DATADOG, {}),
        ("need Quillpad", {}),
        ("Quillpad 5k/month", {}),
        ("approve Quillpad for £400 a month", {}),
        ("Supplier: Tidewrack\nSeats: 20\nTotal = £900", {}),
        ("Supplier: Tidewrack\nTotal: £900", {}),
        (f"{DATADOG} confidential=yes", {"confidential": "yes"}),
        (f"{DATADOG} confidental=yes", None),
        ("Tools for teams spend=5k data=no", None),
        ("Centre for Policy Studies", None),
        ("Best Buy", None),
        ("Wrenfield 360", None),
        ("acme ltd", None),
        ('"we buy books"', None),
        ("supplier we buy books", None),
        ("ask Who approves £60k a year?", None),
        ("withdraw it please", None),
    ],
)
def test_a_sentence_is_told_from_a_name_a_subcommand_and_words(text, given):
    assert beside_a_sentence(text, BUILT_IN) == given


@pytest.mark.parametrize(
    ("text", "offered", "answered"),
    [
        (DATADOG, True, False),
        (QUOTE, True, False),
        ("Can we get Mossgate for $900 a month?", True, True),
        ("approval limit for 60k contracts", True, True),
        ("who approves a 60k contract", False, True),
        ("I need the gift policy", False, True),
    ],
)
def test_a_question_about_policy_stays_a_question(text, offered, answered):
    assert (may_be_a_purchase(text), not is_plainly_a_purchase(text)) == (offered, answered)


def test_a_sentence_fills_the_form_in_slack_and_on_the_dashboard(office, in_pounds):
    bot = office.start(**in_pounds)
    bot.rita.command(DATADOG)
    form = filled(bot, bot.rita)
    assert essentials(form) == ["Datadog", "GBP 5,000 a month", "12"]
    assert [form.values.get(name) for name in HONEST] == [None, None, None]

    client, token = signed_in(bot.run, bot.url, "URITA")
    assert 'action="/dashboard/new/read"' in client.get("/new").text
    page = client.post("/new/read", data=token | {"_said": DATADOG}).text
    assert all(f'value="{value}"' in page for value in ("Datadog", "GBP 5,000 a month", "12"))
    assert 'action="/dashboard/new"' in page
    page = client.post("/new/read", data=token, files={"_quote": ("quote.txt", QUOTE.encode())}).text
    assert 'value="Tidewrack B.V."' in page
    assert "choose them again: quote.txt" in page
    assert "could not tell" in client.post("/new/read", data=token, files={"_quote": ("a.pdf", b"%PDF-")}).text
    bot.settle()
    assert bot.run.service.queries.requests(1) == []

    case = send(bot, bot.rita)
    assert (case.supplier_name, case.currency, case.annual_spend) == ("Datadog", "GBP", "60000.00")


def test_a_quote_in_a_message_fills_the_form_and_is_attached(bot):
    files = [("quote.txt", QUOTE.encode()), ("lunch.txt", b"Soup.")]
    sent = bot.rita.say("", channel=bot.rita.dm_channel, files=files)
    bot.rita.click(bot.slack.wait(lambda: bot.slack.replies(sent))[0], "Start a request")
    assert essentials(filled(bot, bot.rita)) == ["Tidewrack B.V.", "USD 1,450 a month", "36"]
    case = send(bot, bot.rita, _detach=["lunch.txt"])
    assert [(file.name, file.fault) for file in case.attachments] == [("quote.txt", "")]

    pasted = bot.omar.say(QUOTE, channel=bot.omar.dm_channel)
    bot.omar.click(bot.slack.wait(lambda: bot.slack.replies(pasted))[0], "Start a request")
    assert essentials(filled(bot, bot.omar))[0] == "Tidewrack B.V."

    said = bot.omar.say(DATADOG, files=[("gone.txt", b"Gone.")])
    bot.slack.delete_file(said.shared[0].id)
    bot.dev.shortcut(said, "Request a supplier")
    form = filled(bot, bot.dev)
    assert essentials(form)[0] == "Datadog"
    assert "gone.txt is not attached. The file is no longer in Slack." in form.text

    guest = bot.slack.add_user("UGUEST", "Gus", guest=True)
    guest.shortcut(said, "Request a supplier")
    bot.told(guest, "only for full members")
    assert guest.modal().title == "Not possible"


def test_the_modal_opens_before_the_reading_which_never_replaces_what_is_typed(office, gemini):
    asked, released = threading.Event(), threading.Event()
    gemini.answer = lambda _: (asked.set(), released.wait(20), {})[-1]
    office.start(**gemini.env())

    office.rita.command(DATADOG)
    assert asked.wait(20)
    office.rita.click(office.rita.modal(), "Fill it in myself")
    own = filled(office, office.rita)
    released.set()
    office.slack.wait(lambda: sum(call.method == "views.update" for call in office.slack.calls) == 2)
    office.stop()

    assert office.rita.modal() == own
    assert own.values["supplier_name"] is None


def test_the_terminal_prints_the_words_that_a_sentence_was_read_as(cli, in_pounds):
    read = cli("submit", DATADOG, "--as", "URITA", **in_pounds)
    assert read.code == 2
    assert read.out.startswith("supplier=Datadog spend='GBP 5,000 a month' term=12")
    assert "Nothing was submitted" in read.err
    assert cli("list", "--json").json == []
    assert cli("check", *DATADOG.split(), **in_pounds).out == read.out
    assert "could not tell" in cli("check", "we need something").err
    assert "I need this.json" in cli("check", "I need this.json").err

    words = [*shlex.split(read.out), "data=no", "security=no", "sanctions=clear"]
    assert cli("submit", *words, "--as", "URITA", **in_pounds).code == 0
    assert float(cli("list", "--json").json[0]["annual_spend"]) == 60000
