"""Slack fails in every way it can, and each message still arrives once."""

from itertools import pairwise

import pytest

from supplier_agent.store.queue.messages import Posted, PostedMessages
from tests.harness import NORTHSTAR, SMALL


def is_card(arguments):
    return arguments.get("metadata", {}).get("event_payload", {}).get("key") == "card"


def test_a_429_is_waited_out_and_an_unchecked_click_decides_nothing(bot):
    bot.slack.fail("chat.postMessage", retry_after=1, when=is_card)
    card = bot.ask()
    refused, accepted = [call for call in bot.slack.calls if is_card(call.args)]
    assert accepted.at - refused.at >= 1
    bot.settle()
    bot.slack.fail("usergroups.list", error="internal_error")
    bot.dana.click(card, "Approve")
    assert "try again" in bot.told(bot.dana, "Nothing was decided").text
    assert (bot.records(), bot.slack.current(card).buttons) == ([], ["Approve", "Reject", "Ask", "Details"])
    bot.settle()
    before = len(bot.slack.calls)
    bot.slack.fail("usergroups.list", retry_after=1)
    bot.dana.click(card, "Approve")
    bot.shows(card, "and recorded")
    refused, accepted, *_ = [call for call in bot.slack.calls[before:] if call.method == "usergroups.list"]
    assert accepted.at - refused.at >= 1
    assert len(bot.slack.messages()) == 1


def test_two_replicas_share_one_pace_for_each_channel(office):
    bot = office.start(SLACK_POST_INTERVAL="0.4").start()
    bot.rita.command(NORTHSTAR)
    bot.omar.command(SMALL)
    bot.omar.command(f"{SMALL} purpose=More")
    bot.settle()
    posts = [c.at for c in bot.slack.calls if c.method == "chat.postMessage" and c.args["channel"] == bot.slack.channel]
    assert len(posts) == 6
    # One post may be late on a busy machine, which brings it nearer the next; the span cannot shrink by more.
    assert sum(later - earlier for earlier, later in pairwise(sorted(posts))) >= 0.4 * 3


def test_a_post_whose_answer_was_lost_is_found_and_not_repeated(bot):
    bot.slack.fail("chat.postMessage", drop=True, when=is_card)
    bot.slack.fail("chat.postMessage", drop=True, when=lambda arguments: "thread_ts" in arguments)
    bot.slack.fail("chat.postMessage", drop=True, when=lambda arguments: arguments["channel"].startswith("D"))
    card = bot.ask()
    bot.settle()
    assert sum(call.error == "dropped" for call in bot.slack.calls) == 3
    receipts = [dm for dm in bot.rita.dms() if "Received" in dm.text]
    assert (len(bot.slack.messages()), len(bot.slack.replies(card)), len(receipts)) == (1, 1, 1)


@pytest.mark.parametrize("noticed", ["at the decision", "by the sweep"])
def test_a_deleted_card_is_posted_again_with_its_thread(bot, cli, noticed):
    card = bot.ask(f"{NORTHSTAR} id=R-1")
    bot.settle()
    bot.slack.delete_message(card)
    if noticed == "by the sweep":
        bot.stop()
        bot.start()
        bot.dana.click(bot.slack.wait(bot.slack.messages)[0], "Approve")
    else:
        cli("decide", "R-1", "approve", "--as", "UDANA", **bot.env)
    bot.settle()
    [again] = bot.slack.messages()
    assert ("and recorded" in again.text, len(bot.slack.replies(again))) == (True, 3)


def test_an_undeliverable_card_is_kept_reported_and_delivered_once_mended(bot, cli):
    bot.slack.set_bot_in_channel(False)
    bot.rita.command(f"{NORTHSTAR} id=R-1")
    bot.told(bot.rita, "*R-1* is saved, but")
    bot.told(bot.ada, "/invite @approvals")
    assert "publish:R-1 has failed" in cli("doctor", **bot.env).out
    bot.slack.set_bot_in_channel(True)
    bot.settle()
    assert (len(bot.slack.messages()), len(bot.ada.dms())) == (1, 1)


def test_one_failing_job_holds_up_no_other(bot):
    bot.slack.fail("chat.postMessage", times=None, error="restricted_action", when=lambda a: "R-1" in str(a))
    bot.rita.command(f"{NORTHSTAR} id=R-1")
    card = bot.ask(f"{SMALL} id=R-2")
    bot.dana.click(card, "Approve")
    assert "R-2" in bot.shows(card, "and recorded").text
    assert [key for key, _, _ in bot.run.jobs.stuck() if not key.startswith(("reply:", "alert:"))] == ["publish:R-1"]


def test_a_request_is_kept_while_its_sender_cannot_be_looked_up(bot):
    bot.slack.fail("users.info", times=None, error="internal_error")
    bot.rita.command(NORTHSTAR)
    bot.told(bot.rita, "saved, but held up")
    bot.slack.mend()
    assert "Northstar" in bot.slack.wait(bot.slack.messages)[0].text


def test_a_reply_whose_address_has_expired_comes_as_a_dm(bot):
    bot.slack.fail("response_url", error="expired_url")
    bot.omar.command("status")
    assert "no requests yet" in bot.slack.wait(bot.omar.dms)[0].text


def test_everyone_is_told_although_posts_wait_for_their_turn(office):
    bot = office.start(SLACK_POST_INTERVAL="0.2", GROUP_ADMINS="")
    bot.slack.set_bot_in_channel(False)
    for number in range(6):
        bot.rita.command(f"{SMALL} id=R-{number}")
    for number in range(6):
        assert "Tell whoever runs this bot" in bot.told(bot.rita, f"*R-{number}* is saved").text
    bot.slack.wait(lambda: sum(key.startswith("publish") for key, _, _ in bot.run.jobs.stuck()) == 6)


def test_only_one_runner_may_begin_a_post(office):
    store = PostedMessages(office.open().database)
    first, second, third = (Posted("R-1", "card", "C1", None, "x", at) for at in (1.5, 2.5, 3.5))
    assert [store.begin(first, None), store.begin(second, None)] == [True, False]
    assert [store.begin(second, first), store.begin(third, first)] == [True, False]
