"""Steps that happen together share a reply, whenever the publisher runs."""

from supplier_agent.domain.approval.case import fold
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
