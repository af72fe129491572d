"""The workspace in a real browser."""

import json
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.sandbox.samples import CARD, FORM, plain, section


@pytest.fixture
def card(slack, client, rita):
    slack.add_user("UDANA", "Dana Director", title="Director")
    ts = client.chat_postMessage(channel=slack.channel, text="A request", blocks=CARD)["ts"]
    client.chat_postMessage(channel=slack.channel, text="Submitted by <@URITA>.", thread_ts=ts)
    return slack.messages()[0]


def type_message(page, text):
    page.get_by_role("textbox", name="Message").fill(text)
    page.keyboard.press("Enter")


def test_a_form_is_filled_in_corrected_and_submitted(page, slack, app, client, rita):
    states = []
    app.command("/supplier-request")(
        lambda ack, body: (ack(), client.views_open(trigger_id=body["trigger_id"], view=FORM))
    )
    app.view("form")(lambda ack, view: (states.append(view["state"]["values"]), ack()))
    page.goto(slack.url)
    type_message(page, "/supplier-request")
    form = page.get_by_role("dialog", name="New supplier")

    form.get_by_role("radiogroup", name="Data").get_by_label("Yes").check()
    form.get_by_label("Sanctions").select_option(label="Clear")
    form.get_by_label("EU").check()
    form.get_by_label("Start").fill("2026-03-01")
    form.get_by_label("Owner").select_option(label="Rita Requester")
    form.get_by_role("button", name="Submit").click()
    supplier = form.get_by_label("Supplier")
    expect(supplier).to_have_accessible_description("Please complete this required field. Its legal name.")
    expect(supplier).to_be_focused()
    page.keyboard.type("Northstar")
    client.views_update(view_id=rita.modal().id, view=FORM | {"blocks": [section("Updated"), *FORM["blocks"]]})
    expect(form).to_contain_text("Updated")
    page.keyboard.press("Enter")

    expect(form).to_be_hidden()
    sent = {block: state["value"] for block, state in states[0].items()}
    assert sent["supplier"]["value"] == "Northstar"
    assert [sent[block]["selected_option"]["value"] for block in ("data", "sanctions")] == ["yes", "clear"]
    assert sent["regions"]["selected_options"][0]["value"] == "eu"
    assert (sent["start"]["selected_date"], sent["owner"]["selected_user"]) == ("2026-03-01", "URITA")


def test_escape_dismisses_a_form(page, slack, app, client, rita):
    app.command("/supplier-request")(
        lambda ack, body: (ack(), client.views_open(trigger_id=body["trigger_id"], view=FORM))
    )
    page.goto(slack.url)
    type_message(page, "/supplier-request")
    expect(page.get_by_role("dialog").get_by_label("Supplier")).to_be_focused()

    page.keyboard.press("Escape")

    expect(page.get_by_role("dialog")).to_be_hidden()
    assert rita.open_modal is None


def test_a_click_is_confirmed_and_answered_to_that_person_alone(page, slack, app, card):
    @app.action("approve")
    def answer(ack, respond, body):
        ack()
        respond(f"Thanks, <@{body['user']['id']}>.", replace_original=False)

    page.goto(slack.url)
    page.get_by_label("Acting as").select_option(label="Dana Director (Director)")
    for choice in ("No", "Yes"):
        page.get_by_role("button", name="Approve").click()
        page.get_by_role("alertdialog", name="Approve it?").get_by_role("button", name=choice).click()

    private = page.get_by_role("article").filter(has_text="Only visible to you")
    expect(private).to_contain_text("Thanks, @Dana Director.")
    page.get_by_label("Acting as").select_option("URITA")
    expect(private).to_have_count(0)
    assert [call.method for call in slack.calls].count("response_url") == 1


def test_a_card_and_its_thread_read_well_on_a_phone(page, slack, card):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(slack.url)
    shown = page.get_by_role("article")

    expect(shown).to_contain_text("@Rita Requester asks for Q&A tooling, soon. See the quote.")
    expect(shown).to_contain_text("SUP-2026-001 · Jan 1, 2026")
    expect(shown.get_by_role("blockquote")).to_have_text("USD 50,000 or more needs a director.")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.get_by_role("button", name="1 reply").press("Enter")
    expect(page.get_by_role("complementary", name="Thread")).to_contain_text("Submitted by @Rita Requester.")
    page.keyboard.press("Escape")
    expect(page.get_by_role("button", name="1 reply")).to_be_focused()


def test_a_permalink_opens_the_thread(page, client, card):
    page.goto(client.chat_getPermalink(channel=card.channel, message_ts=card.ts)["permalink"])

    expect(page.get_by_role("log", name="Replies")).to_contain_text("Submitted by")


def test_a_dm_arrives_without_disturbing_a_draft(page, slack, client, rita):
    slack.hint = "Try /supplier-request"
    page.goto(slack.url)
    page.get_by_role("textbox", name="Message").fill("half a thou")

    client.chat_postMessage(channel=rita.id, text="Approved.")
    page.get_by_role("button", name="1 new").click()

    expect(page.get_by_role("log", name="Messages")).to_contain_text("Approved.")
    expect(page.get_by_role("textbox", name="Message")).to_have_value("half a thou")
    expect(page.get_by_text("Try /supplier-request")).to_be_visible()


def test_a_command_that_nobody_answers_says_so_and_is_kept(page, slack, rita):
    page.goto(slack.url)
    type_message(page, "/supplier-request Acme")

    expect(page.get_by_role("alert")).to_contain_text("The app did not respond.")
    expect(page.get_by_role("textbox", name="Message")).to_have_value("/supplier-request Acme")


def test_text_never_becomes_html(page, slack, client, rita):
    markup = "<img src=x><b>bold</b>"
    blocks = [{"type": "section", "text": plain(markup)}, section("&lt;img src=x&gt; <javascript:void(0)|link>")]
    client.chat_postMessage(channel=slack.channel, text="x", blocks=blocks)
    page.goto(slack.url)
    type_message(page, markup)

    expect(page.get_by_text(markup, exact=True)).to_have_count(2)
    expect(page.get_by_role("log", name="Messages").locator("img, b, a")).to_have_count(0)


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Origin": "http://other.example"}, 403),
        ({"Host": "other.example"}, 403),
        ({"Content-Type": "text/plain"}, 404),
    ],
)
def test_only_the_sandboxs_own_page_may_act(slack, rita, headers, status):
    body = json.dumps({"user": rita.id, "do": "send", "channel": slack.channel, "text": "Hello"})

    with closing(HTTPConnection(urlsplit(slack.url).netloc)) as connection:
        connection.request("POST", "/ui/act", body, {"Content-Type": "application/json", **headers})
        assert connection.getresponse().status == status
    assert len(slack.messages()) == (status == 200)


def test_a_file_is_shared_and_a_shortcut_hands_its_message_to_the_app(page, slack, app, rita):
    heard = []
    app.event("message")(lambda event: heard.append(event["subtype"]))
    app.shortcut("request_from_message")(lambda ack, body: (heard.append(body["message"]["files"][0]["name"]), ack()))
    page.goto(slack.url)
    page.locator("#place-dm").click()
    expect(page.locator("#place-dm")).to_have_attribute("aria-current", "true")

    page.get_by_label("Files to share").set_input_files(
        {"name": "quote.txt", "mimeType": "text/plain", "buffer": b"5k"}
    )
    type_message(page, "")
    page.get_by_role("button", name="Request a supplier").click()

    slack.wait(lambda: len(heard) == 2)
    assert sorted(heard) == ["file_share", "quote.txt"]
    assert rita.dms()[0].files == [("quote.txt", b"5k")]
