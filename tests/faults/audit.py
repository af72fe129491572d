"""Compares the ledger with the register, and with all that Slack shows."""

from collections import defaultdict

from supplier_agent.store.rebuild import request_ids
from tests.faults.people import id_in
from tests.faults.watching import observer, settle

# For each status: the ledger's events, the first word of each step in each reply, and what the requester is told.
OPENING = ["Submitted", "Assessed", "Drafted", "ReviewRequested"]
FIRST_REPLY = ["Submitted", "Assessed"]
MEMO = ["📝"]
SHOWN = {"PENDING": "Waiting for", "APPROVED_AND_RECORDED": "and recorded", "REJECTED_BY_HUMAN": "Rejected*"}
EXPECTED = {
    "PENDING": (OPENING, [FIRST_REPLY], ["Received"]),
    "APPROVED_AND_RECORDED": (
        [*OPENING, "Approved", "Recorded"],
        [FIRST_REPLY, ["Approved", "Recorded"], MEMO],
        ["Received", "was approved"],
    ),
    "REJECTED_BY_HUMAN": (
        [*OPENING, "Rejected"],
        [FIRST_REPLY, ["Rejected"], MEMO],
        ["Received", "was rejected"],
    ),
}
NEWS = ("Received", "was approved", "was rejected")


def decider(case):
    return next((signature.by for signature in (*case.approvals, case.rejection) if signature), None)


def audit(office):
    """Once the bot is idle: each supplier's case, and every contradiction or duplicate, in words."""
    settle(office)
    with observer(office) as run:
        everything = [run.service.queries.case(name) for page in request_ids(run.database) for name in page]
        everything = [case for case in everything if not case.is_details]
        listed = {row["request_id"]: row["status"] for row in run.service.queries.requests(10**6)}
        records = _grouped(run.service.queries.records(), lambda record: record["request_id"])
    cards, dms = _grouped(office.slack.messages(), id_in), _grouped(office.rita.dms(), id_in)

    cases, faults = {}, [f"{name}: not in the ledger" for name in {*cards, *dms, *records} - set(listed)]
    for case in everything:
        if cases.setdefault(case.supplier_name, case) is not case:
            faults.append(f"{case.id}: {case.supplier_name} was taken twice")
        comparisons = _compare(office.slack, case, listed.get(case.id), records[case.id], cards[case.id], dms[case.id])
        faults += [f"{case.id}: {what} {found}, not {due}" for what, found, due in comparisons if found != due]
    return cases, faults


def _compare(slack, case, listed, records, cards, dms):
    events, replies, news = EXPECTED.get(case.status, EXPECTED["PENDING"])
    kinds = [type(entry.event).__name__ for entry in case.entries]
    yield "events", [kind for kind in kinds if kind != "Refused"], events
    yield "halted", case.halted, ""
    yield "listed as", listed, case.status
    yield "records by", [record["approved_by"] for record in records], [[decider(case)]] if case.record else []
    yield "DMs", [words for dm in dms for words in NEWS if words in dm.text], news
    yield "cards", len(cards), 1
    for card in cards:
        thread = slack.replies(card)
        yield "card shows", [status for status, words in SHOWN.items() if words in card.text], [case.status]
        yield (
            "buttons",
            card.buttons,
            ["Evidence", "Details"] if case.finished else ["Approve", "Reject", "Ask", "Details"],
        )
        yield "replies", [_steps(reply) for reply in thread], replies
        if case.finished:
            naming = [f"by <@{decider(case)}>" in message.text for message in (card, *thread[1:2], *dms[-1:])]
            yield "card, reply and DM name the decider", naming, [True] * 3


def _steps(reply):
    texts = [block["text"] for block in reply.blocks]
    return [text["text"].split()[0].rstrip(":") for text in texts if text["type"] == "mrkdwn"]


def _grouped(items, key):
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups
