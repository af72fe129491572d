"""The Web API, through Slack's own SDK."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from slack_sdk.errors import SlackApiError

from supplier_bot.sandbox import Sandbox
from tests.sandbox.bolt_app import client_for, error_of
from tests.sandbox.samples import CARD

METADATA = {"event_type": "request_card", "event_payload": {"key": "card"}}


def texts(messages):
    return [message.text for message in messages]


@pytest.mark.parametrize("mode", ["socket"])
def test_each_token_opens_only_its_own_doors(slack, client):
    env = slack.env()

    assert error_of(client_for(slack, "xoxb-wrong").auth_test) == "invalid_auth"
    assert error_of(client_for(slack, env["SLACK_APP_TOKEN"]).auth_test) == "not_allowed_token_type"
    assert error_of(client.apps_connections_open, app_token=env["SLACK_BOT_TOKEN"]) == "not_allowed_token_type"


def test_scopes_are_enforced_and_reported():
    with Sandbox(scopes=["users:read", "commands"]) as slack:
        slack.add_user("URITA", "Rita", email="rita@example.com")
        client = client_for(slack)

        assert client.auth_test().headers["x-oauth-scopes"] == "commands,users:read"
        assert "email" not in client.users_info(user="URITA")["user"]["profile"]
        assert error_of(client.chat_postMessage, channel=slack.channel, text="Hi") == "missing_scope"
        assert slack.violations == ["chat.postMessage: missing_scope: needs chat:write"]


def test_a_post_goes_to_an_id_a_name_or_a_person(slack, client, rita):
    for target in (slack.channel, "#supplier-approvals", rita.id):
        client.chat_postMessage(channel=target, text=target)

    assert texts(slack.messages()) == [slack.channel, "#supplier-approvals"]
    assert texts(rita.dms()) == ["URITA"]
    assert client.conversations_open(users=rita.id)["channel"]["id"] == rita.dms()[0].channel
    assert error_of(client.chat_update, channel=rita.id, ts=rita.dms()[0].ts, text="x") == "channel_not_found"


def test_the_bot_must_be_in_the_channel(slack, client):
    slack.set_bot_in_channel(False)

    assert error_of(client.chat_postMessage, channel=slack.channel, text="Hi") == "not_in_channel"
    assert error_of(client.conversations_history, channel=slack.channel) == "not_in_channel"
    assert slack.violations == []


def test_a_message_reads_as_a_person_would_see_it(slack, client):
    client.chat_postMessage(channel=slack.channel, text="A request", blocks=CARD)

    assert slack.messages()[0].text.splitlines() == [
        "Northstar Analytics",
        "<@URITA> asks for *Q&A tooling*, _soon_. See the quote.",
        "*Annual spend*",
        "USD 75,000",
        "*Sanctions*",
        "✅ Clear",
        "POL-FIN-002",
        "USD 50,000 or more needs a director.",
        "`SUP-2026-001` · 1 Jan 2026",
    ]


def test_an_update_drops_omitted_blocks_and_keeps_omitted_metadata(slack, client):
    ts = client.chat_postMessage(channel=slack.channel, text="Old", blocks=CARD, metadata=METADATA)["ts"]

    client.chat_update(channel=slack.channel, ts=ts, text="New")

    assert [(each.text, each.blocks, each.metadata) for each in slack.messages()] == [("New", [], METADATA)]
    assert error_of(client.chat_update, channel=slack.channel, ts=ts, text="x" * 4001) == "msg_too_long"


def test_deleted_and_ephemeral_messages_cannot_be_found(slack, client, rita):
    deleted = client.chat_postMessage(channel=slack.channel, text="Card")["ts"]
    slack.delete_message(slack.messages()[0])
    ephemeral = client.chat_postEphemeral(channel=slack.channel, user=rita.id, text="Psst")["message_ts"]

    for ts in (deleted, ephemeral):
        assert error_of(client.chat_update, channel=slack.channel, ts=ts, text="x") == "message_not_found"
        assert error_of(client.conversations_replies, channel=slack.channel, ts=ts) == "thread_not_found"
    assert (slack.messages(), texts(rita.private())) == ([], ["Psst"])


def test_metadata_is_read_only_on_request(slack, client):
    client.chat_postMessage(channel=slack.channel, text="Card", metadata=METADATA)

    [without] = client.conversations_history(channel=slack.channel)["messages"]
    [asked] = client.conversations_history(channel=slack.channel, include_all_metadata=True)["messages"]

    assert (without.get("metadata"), asked["metadata"]) == (None, METADATA)


def test_malformed_metadata_is_lost_while_the_post_succeeds(slack, client):
    client.chat_postMessage(channel=slack.channel, text="Card", metadata=METADATA | {"event_type": "a.b"})

    assert slack.messages()[0].metadata is None
    assert "malformed metadata" in slack.violations[0]


def test_history_pages_backwards_and_a_thread_forwards(slack, client):
    stamps = [client.chat_postMessage(channel=slack.channel, text=text)["ts"] for text in "abcde"]
    for text in "xyz":
        client.chat_postMessage(channel=slack.channel, text=text, thread_ts=stamps[0])

    def pages(method, **args):
        replies = method(channel=slack.channel, limit=2, **args)
        return ["".join(message["text"] for message in reply["messages"]) for reply in replies]

    assert pages(client.conversations_history) == ["ed", "cb", "a"]
    assert pages(client.conversations_history, oldest=stamps[1]) == ["dc", "e"]
    assert pages(client.conversations_history, oldest=stamps[1], latest="9999999999") == ["ed", "c"]
    assert pages(client.conversations_history, latest=stamps[1], inclusive=True) == ["ba"]
    assert pages(client.conversations_replies, ts=stamps[0]) == ["ax", "yz"]
    assert texts(slack.replies(slack.messages()[0])) == ["x", "y", "z"]
    assert error_of(client.conversations_history, channel=slack.channel, cursor="junk") == "invalid_cursor"


def test_people_and_groups_are_described(slack, client, rita):
    slack.add_user("UGUS", "Gus", guest=True, team="TOTHER", tz="Asia/Tokyo")
    slack.set_group("SDIRECTORS", "directors", ["UGUS"])
    gus = client.users_info(user="UGUS")["user"]

    assert (gus["is_restricted"], gus["team_id"], gus["tz"]) == (True, "TOTHER", "Asia/Tokyo")
    assert client.users_lookupByEmail(email="Rita@example.com")["user"]["id"] == "URITA"
    assert client.usergroups_list()["usergroups"][0]["handle"] == "directors"
    assert client.usergroups_users_list(usergroup="SDIRECTORS")["users"] == ["UGUS"]
    assert error_of(client.usergroups_users_list, usergroup="SNONE") == "no_such_subteam"


def test_a_rate_limit_says_when_to_retry_and_then_lifts(slack, client):
    slack.fail("chat.postMessage", retry_after=7)

    with pytest.raises(SlackApiError) as refused:
        client.chat_postMessage(channel=slack.channel, text="First")
    client.chat_postMessage(channel=slack.channel, text="Second")

    assert (refused.value.response.status_code, refused.value.response.headers["Retry-After"]) == (429, "7")
    assert [call.error for call in slack.calls] == ["ratelimited", None]
    assert texts(slack.messages()) == ["Second"]


def test_a_narrowed_fault_lasts_until_it_is_mended(slack, client):
    slack.fail("chat.postMessage", times=None, error="is_archived", when=lambda args: args["text"] == "bad")

    def post(text):
        return error_of(client.chat_postMessage, channel=slack.channel, text=text)

    assert [post("bad"), post("good"), post("bad")] == ["is_archived", None, "is_archived"]
    slack.mend()
    assert post("bad") is None


def test_a_dropped_call_has_taken_effect(slack, client):
    slack.fail("chat.postMessage", drop=True)

    with pytest.raises(ConnectionError):
        client.chat_postMessage(channel=slack.channel, text="Card")
    assert texts(slack.messages()) == ["Card"]


def test_stopping_releases_a_slow_call(slack, client):
    arrived = []
    slack.latency = 3600
    slack.fail("auth.test", when=arrived.append)  # Matches nothing, and tells us that the call is in.

    with ThreadPoolExecutor() as pool:
        call = pool.submit(client.auth_test)
        slack.wait(lambda: arrived)
        assert slack.calls == []
        slack.stop()
        assert call.result()["ok"]


def test_waiting_for_what_never_comes_times_out(slack):
    with pytest.raises(TimeoutError):
        slack.wait(slack.messages, timeout=0)
