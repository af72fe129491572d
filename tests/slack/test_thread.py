"""Steps that happen together share a reply, whenever the publisher runs, and nobody hears a thing twice."""

from supplier_agent.domain.approval.fold import fold
from supplier_bot.slack.views.thread import step_replies
from tests.harness import NORTHSTAR


def steps(case, *posted):
    return {
        key: [block["text"]["text"].split()[0] for block in reply.blocks if block["text"]["type"] == "mrkdwn"]
        for key, reply in step_replies(case, posted)
    }


def test_each_step_is_told_once_and_a_reply_is_the_same_whenever_it_is_posted(bot):
    card = bot.ask(f"{NORTHSTAR} id=R-1")
    bot.dana.click(card, "Approve")
    bot.shows(card, "and recorded")
    case = bot.run.service.queries.case("R-1")
    opening, closing = {"reply:4": ["Submitted", "Assessed:"]}, {"reply:6": ["Approved", "Recorded"]}

    so_far = [fold("R-1", case.entries[:count]) for count in range(1, 7)]
    assert [steps(then) for then in so_far] == [{}, {}, {}, opening, opening, opening | closing]
    assert dict(step_replies(so_far[3], ()))["reply:4"] == dict(step_replies(case, ()))["reply:4"]

    singly = {"reply:1": ["Submitted"], "reply:4": ["Assessed:"]}
    assert steps(case, "reply:1") == steps(case, "reply:1", "reply:4") == singly | closing
    assert steps(case, *singly, "reply:5") == singly | {"reply:5": ["Approved"], "reply:6": ["Recorded"]}


def test_a_request_from_home_is_acknowledged_once_to_each_party(bot):
    bot.rita.open_home()
    bot.rita.click(bot.slack.wait(lambda: bot.rita.home), "New request")
    bot.slack.wait(lambda: bot.rita.open_modal)
    form = {"supplier_name": "Alder", "annual_spend_usd": "900 a year", "handles_customer_data": "no"}
    assert bot.rita.submit(form | {"sanctions_screening": "clear"}).body == {}
    bot.told(bot.rita, "Received")
    bot.settle()
    [receipt] = bot.rita.dms()
    assert receipt.text.splitlines()[1] == "Alder: USD 900 a year"

    card = bot.ask(f"{NORTHSTAR} for=UOMAR")
    bot.settle()
    [notice] = bot.omar.dms()
    assert ("was requested for you" in notice.text, notice.buttons) == (True, ["Withdraw"])
    bot.omar.click(notice, "Withdraw")
    bot.slack.wait(lambda: bot.omar.open_modal)
    bot.omar.submit()
    bot.shows(card, "Withdrawn")
