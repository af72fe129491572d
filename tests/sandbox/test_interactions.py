"""Triggers, forms and response URLs."""

import pytest
from slack_sdk.webhook import WebhookClient

from supplier_bot.sandbox import NotOnScreen
from tests.sandbox.bolt_app import error_of
from tests.sandbox.samples import CARD, FORM, modal, section


@pytest.fixture
def heard(app):
    """The payloads of commands and clicks, so that a test can go on as the app."""
    bodies = []

    def keep(ack, body):
        bodies.append(body)
        ack()

    app.command("/supplier-request")(keep)
    app.action("approve")(keep)
    return bodies


@pytest.fixture
def form(client, rita, heard):
    rita.command()
    client.views_open(trigger_id=heard[-1]["trigger_id"], view=FORM)
    return rita.modal()


@pytest.fixture
def card(slack, client):
    client.chat_postMessage(channel=slack.channel, text="A request", blocks=CARD)
    return slack.messages()[0]


def test_a_trigger_opens_one_modal(slack, client, heard, form):
    assert error_of(client.views_open, trigger_id=heard[0]["trigger_id"], view=FORM) == "exchanged_trigger_id"
    assert slack.violations == ["views.open: exchanged_trigger_id"]


def test_a_trigger_expires(slack, client, rita, heard):
    slack.deadlines.trigger = -1
    rita.command()

    assert error_of(client.views_open, trigger_id=heard[0]["trigger_id"], view=FORM) == "expired_trigger_id"
    assert rita.open_modal is None


def test_a_submission_carries_slacks_state_values(app, rita, form):
    states = []
    app.view("form")(lambda ack, view: (states.append(view["state"]["values"]), ack()))

    rita.submit({"supplier": "A & B", "data": "Yes", "regions": ["us"], "start": "2026-03-01"})

    yes, us = FORM["blocks"][2]["element"]["options"][0], FORM["blocks"][4]["element"]["options"][1]
    assert {block: state["value"] for block, state in states[0].items()} == {
        "supplier": {"type": "plain_text_input", "value": "A & B"},
        "spend": {"type": "plain_text_input", "value": "75k"},
        "data": {"type": "radio_buttons", "selected_option": yes},
        "sanctions": {"type": "static_select", "selected_option": None},
        "regions": {"type": "checkboxes", "selected_options": [us]},
        "start": {"type": "datepicker", "selected_date": "2026-03-01"},
        "owner": {"type": "users_select", "selected_user": None},
    }


def test_the_client_refuses_missing_and_overlong_input_itself(rita, form):
    assert rita.submit({}).errors == {"supplier": "Please complete this required field."}
    assert rita.submit({"supplier": "x" * 21}).errors == {"supplier": "Enter at most 20 characters."}


@pytest.mark.parametrize("values", [{"nonsense": "x"}, {"data": "Maybe"}])
def test_nobody_can_fill_in_what_is_not_there(rita, form, values):
    with pytest.raises(NotOnScreen):
        rita.submit(values)


def test_errors_keep_the_form_open_with_what_was_typed(app, rita, form):
    @app.view("form")
    def check(ack, view):
        if view["state"]["values"]["spend"]["value"]["value"] == "lots":
            ack(response_action="errors", errors={"spend": "Not an amount."})
        else:
            ack(response_action="update", view=modal(section(view["state"]["values"]["supplier"]["value"]["value"])))

    assert rita.submit({"supplier": "Northstar", "spend": "lots"}).errors == {"spend": "Not an amount."}
    assert rita.submit({"spend": "10k"}).errors == {}
    assert rita.modal().text == "Northstar"


def test_an_error_beside_no_field_is_a_violation(slack, app, rita, form):
    app.view("form")(lambda ack: ack(response_action="errors", errors={"typo": "Wrong."}))

    rita.submit({"supplier": "Northstar"})

    assert "nobody would see the errors for typo" in slack.violations[0]


def test_dismissing_a_pushed_view_returns_to_the_one_beneath(app, rita, form):
    app.view("form")(lambda ack: ack(response_action="push", view=modal(section("Sure?"))))

    rita.submit({"supplier": "Northstar"})
    assert rita.modal().text == "Sure?"
    rita.dismiss()
    assert rita.open_modal == form


def test_a_view_is_updated_only_while_it_is_open_and_unchanged(client, rita, form):
    update = {"view_id": form.id, "view": modal(section("Done"))}

    assert error_of(client.views_update, **update, hash=form.view["hash"]) is None
    assert error_of(client.views_update, **update, hash=form.view["hash"]) == "hash_conflict"
    rita.dismiss()
    assert error_of(client.views_update, **update) == "not_found"


def test_a_response_to_a_click_replaces_the_message_unless_told_not_to(slack, rita, heard, card):
    rita.click(card, "Approve")
    hook = WebhookClient(heard[0]["response_url"])

    hook.send(text="Not for you", response_type="ephemeral", replace_original=False)
    assert (slack.current(card), rita.private()[0].text) == (card, "Not for you")
    hook.send(text="Oops", response_type="ephemeral")
    assert slack.current(card).text == "Oops"


def test_a_response_url_works_five_times_and_needs_no_membership(slack, rita, heard):
    slack.set_bot_in_channel(False)
    rita.command()
    hook = WebhookClient(heard[0]["response_url"])

    assert [hook.send(text="Hello").status_code for _ in range(6)] == [200, 200, 200, 200, 200, 404]
    assert (len(rita.private()), slack.violations) == (5, ["response_url: used_url"])


def test_a_response_url_can_be_made_to_fail(slack, rita, heard):
    slack.fail("response_url")
    rita.command()

    assert WebhookClient(heard[0]["response_url"]).send(text="Hello").status_code == 429
    assert rita.private() == []


def test_a_stale_screen_sends_its_old_value(slack, client, rita, heard, card):
    client.chat_update(channel=slack.channel, ts=card.ts, text="Decided")

    rita.click(card, "Approve")

    assert heard[0]["actions"][0]["value"] == "v1"
    with pytest.raises(NotOnScreen):
        rita.click(slack.current(card), "Approve")


def test_only_an_input_that_dispatches_is_heard_and_it_brings_the_whole_state(client, rita, heard):
    def text_input(name, **more):
        element = {"type": "plain_text_input", "action_id": name}
        label = {"type": "plain_text", "text": name}
        return {"type": "input", "block_id": name, "label": label, "element": element, **more}

    rita.command()
    blocks = [text_input("note"), text_input("approve", dispatch_action=True)]
    client.views_open(trigger_id=heard.pop()["trigger_id"], view=FORM | {"blocks": blocks})
    rita.enter({"note": "Quietly"})
    rita.enter({"approve": "Aloud"})
    (body,) = heard
    assert (body["actions"][0]["type"], body["actions"][0]["value"]) == ("plain_text_input", "Aloud")
    assert body["view"]["state"]["values"]["note"]["note"]["value"] == "Quietly"
