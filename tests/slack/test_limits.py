"""Slack's rate limits and its paging."""

from supplier_agent.audit.verify.seals import make_seal
from supplier_agent.domain.approval.people import Caller
from supplier_agent.people.look_ups import one_look_up
from supplier_bot.slack.seal_posts import SealPosts

DANA = Caller("UDANA", "slack")


def look_ups(office):
    return [call.error for call in office.slack.calls if call.method.startswith("usergroups.")]


def test_the_latest_seal_is_the_newest_in_a_channel_of_several_pages(office):
    run = office.open()
    posts, channel = SealPosts(run.workspace, office.slack.channel), office.slack.channel
    posts.post(make_seal(run.cases), "key", "signature")
    for _ in range(200):
        run.slack.call("chat.postMessage", channel=channel, text="Chatter")
    posts.post(newest := make_seal(run.cases), "key", "signature")
    assert posts.latest() == newest.hash


def test_all_groups_cost_one_look_up_and_a_later_question_gets_a_new_one(office):
    office.slack.set_group("SLEGAL", "legal", ["UDANA"])
    office.slack.set_group("SFINANCE", "finance", [])
    directory = office.open(GROUP_LEGAL="@Legal", GROUP_FINANCE="finance").directory
    with one_look_up():
        assert directory.actor(DANA, directory.groups).groups == {"directors", "legal"}
        assert directory.members("finance") == set()
    assert look_ups(office) == [None]
    office.slack.set_group("SDIRECTORS", "directors", ["UDEV"])
    assert directory.actor(DANA, directory.groups).groups == {"legal"}
    assert look_ups(office) == [None, None]


def test_past_the_limit_a_click_and_home_are_held_and_judged_by_the_groups_as_they_are_then(bot):
    card = bot.ask()
    bot.settle()
    bot.slack.enforce_tiers(minute=3)
    other_replica = bot.open().directory
    bot.slack.wait(lambda: any(other_replica.actor(DANA, ["directors"]).unchecked for _ in range(21)))
    assert look_ups(bot)[-1] == "ratelimited"
    bot.slack.set_group("SDIRECTORS", "directors", ["UDANA"])
    bot.dev.click(card, "Approve")
    bot.dana.open_home()
    assert "directors" in bot.slack.wait(bot.dev.private)[0].text
    published = bot.slack.wait(lambda: [call for call in bot.slack.calls if call.method == "views.publish"])
    assert "Northstar Analytics" in str(published[0].args["view"])
    assert bot.records() == []
    bot.dana.click(card, "Approve")
    bot.shows(card, "and recorded")
    assert not any("try again" in message.text for person in (bot.dana, bot.dev) for message in person.private())

    bot.settle()
    bot.slack.fail("users.info", retry_after=60)
    bot.omar.command("status")
    assert "no need to repeat it" in bot.slack.wait(bot.omar.private)[0].text
