"""What people do reaches a real Bolt app, in both modes."""

import pytest
import yaml

from supplier_agent.files.assets import asset
from supplier_bot.sandbox import NotAcknowledged, NotOnScreen, Sandbox
from tests.sandbox.bolt_app import connected_app
from tests.sandbox.samples import CARD, FORM, modal, section

both_modes = pytest.mark.parametrize("mode", ["socket", "http"])


@both_modes
def test_a_command_arrives_escaped_and_its_ack_is_shown_privately(slack, app, rita):
    app.command("/supplier-request")(lambda ack, command: ack(f"Got {command['text']}"))

    assert rita.command("A & <B>").body == {"text": "Got A &amp; &lt;B&gt;"}
    assert [message.text for message in rita.private()] == ["Got A & <B>"]
    assert (slack.messages(), slack.violations) == ([], [])


@both_modes
def test_a_form_becomes_a_card_that_can_be_clicked(slack, app, rita):
    @app.command("/supplier-request")
    def open_form(ack, client, command):
        ack()
        client.views_open(trigger_id=command["trigger_id"], view=FORM)

    @app.view("form")
    def post_card(ack, client):
        ack()
        client.chat_postMessage(channel=slack.channel, text="A request", blocks=CARD)

    @app.action("approve")
    def approve(ack, client, body, action):
        ack()
        text = f"<@{body['user']['id']}> approved {action['value']}"
        client.chat_update(channel=body["channel"]["id"], ts=body["message"]["ts"], text=text)

    rita.command()
    assert rita.submit({"supplier": "Northstar"}).errors == {}
    [card] = slack.wait(slack.messages)
    rita.click(card, "Approve")
    slack.wait(lambda: not slack.current(card).buttons)

    assert slack.current(card).text == "<@URITA> approved v1"
    assert card.buttons == ["Approve", "Reject"]
    assert (rita.open_modal, slack.violations) == (None, [])


@both_modes
def test_a_missing_ack_is_an_error_and_a_violation(slack, app, rita):
    app.command("/supplier-request")(lambda: None)
    slack.deadlines.ack = 0.05

    with pytest.raises(NotAcknowledged):
        rita.command()
    assert slack.violations == ["/supplier-request was not acknowledged within 0.05 s"]


@both_modes
def test_an_app_that_is_down_acknowledges_nothing_and_breaks_no_rule(slack, rita):
    with pytest.raises(NotAcknowledged, match="Nobody"):
        rita.command()
    assert slack.violations == []


@both_modes
def test_replicas_take_turns(slack, app, rita):
    with connected_app(slack) as second:
        app.command("/supplier-request")(lambda ack: ack("first"))
        second.command("/supplier-request")(lambda ack: ack("second"))

        assert [rita.command().body["text"] for _ in range(4)] == ["first", "second", "first", "second"]


@pytest.mark.parametrize("mode", ["socket"])
def test_the_app_comes_back_after_its_socket_is_dropped(slack, app, rita):
    app.command("/supplier-request")(lambda ack: ack("here"))

    slack.drop_sockets()
    slack.wait(lambda: slack.connections)

    assert rita.command().body == {"text": "here"}
    assert [call.method for call in slack.calls].count("apps.connections.open") >= 2


@pytest.mark.parametrize("mode", ["socket"])
def test_a_socket_lost_in_mid_command_is_no_violation(slack, app, rita):
    app.command("/supplier-request")(lambda: slack.drop_sockets(abruptly=True))

    with pytest.raises(NotAcknowledged, match="socket closed"):
        rita.command()
    assert slack.violations == []


def test_an_app_with_the_wrong_secret_refuses_the_signature(slack, rita):
    with connected_app(slack, secret="another"), pytest.raises(NotAcknowledged, match="401"):
        rita.command()


def test_only_the_manifests_commands_exist(rita):
    with pytest.raises(NotOnScreen, match="/other is not a command"):
        rita.command(name="/other")


@both_modes
def test_only_subscribed_events_are_sent(mode, tmp_path):
    manifest = yaml.safe_load(asset("manifest.yml").read_text())
    manifest["features"]["app_home"]["home_tab_enabled"] = True
    manifest["settings"]["event_subscriptions"] = {"bot_events": ["app_home_opened"]}
    (tmp_path / "manifest.yml").write_text(yaml.safe_dump(manifest))
    home = {"type": "home", "blocks": [section("Nothing waits for you.")]}

    with Sandbox(mode=mode, manifest=tmp_path / "manifest.yml") as slack:
        rita = slack.add_user("URITA", "Rita")
        assert rita.say("Sent to no app, so none is missed", channel=rita.dm_channel) in rita.dms()
        with connected_app(slack) as app:
            app.event("app_home_opened")(lambda client, event: client.views_publish(user_id=event["user"], view=home))
            rita.open_home()

            assert slack.wait(lambda: rita.home).text == "Nothing waits for you."


def test_a_malformed_ack_is_a_violation(slack, app, rita):
    app.command("/supplier-request")(lambda ack: ack(blocks=[modal()]))

    rita.command()

    assert rita.private() == []
    assert slack.violations[0].startswith("the acknowledgement of /supplier-request: invalid_blocks")
