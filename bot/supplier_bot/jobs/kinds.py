"""Every kind of job. Names, lanes and payload keys are stored, so they never change."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from supplier_agent.store.queue import kinds as agent
from supplier_agent.store.queue.jobs import TIMERS

# Threads for each lane. Lanes keep a click from waiting behind a model call or a slow post.
LANES = {
    **dict.fromkeys(("clicks", "commands", "replies", "questions", agent.ASSESS_LANE, agent.PUBLISH_LANE, TIMERS), 4),
    **dict.fromkeys(("files", "outside", "webhook", agent.DECIDE_LANE), 2),
    "slow": 1,
}
HOUR = 3600
Payload = Mapping[str, type]  # The keys that a job must carry, each with its type.
REQUEST: Payload = {"request_id": str}
ALERT: Payload = {"text": str}
PERSON: Payload = {"origin": dict}
TYPED: Payload = {**PERSON, "argument": str}
DIALOG: Payload = {**PERSON, "arguments": dict}
FORM: Payload = {**PERSON, "facts": dict}
BUTTON: Payload = {**PERSON, **REQUEST}


@dataclass(frozen=True)
class Kind:
    name: str
    lane: str
    payload: Payload
    when_off: Literal["wait", "drop"] = "wait"  # What becomes of a job whose door is not set up.
    first_in: float | None = None  # It recurs, and first runs this many seconds after a start.
    period: float | None = None  # Without one, a job that recurs names its own next time.
    follows: str | None = None  # Each job of that kind queues one of this, so no service can hold up another.


_ROWS = (
    Kind(agent.DRIVE, agent.ASSESS_LANE, REQUEST),  # Once a request has its draft, it moves to the decide lane.
    Kind(agent.PUBLISH, agent.PUBLISH_LANE, REQUEST, "drop"),
    Kind(agent.WAKE, TIMERS, REQUEST),
    Kind(agent.HAND_OVER, TIMERS, {"person": str}),
    Kind(agent.RENEWALS, TIMERS, {}, first_in=0, period=HOUR),
    Kind("tidy", TIMERS, {}, first_in=0, period=HOUR),
    Kind("groups", TIMERS, {}, first_in=20, period=HOUR),  # Late, so that a start asks nothing more of Slack.
    Kind("lists", TIMERS, {}, first_in=0),
    Kind("rates", TIMERS, {}, first_in=0),
    Kind("seal", TIMERS, {}, first_in=60),
    Kind("alert", "replies", ALERT),
    Kind(agent.TELL_DELEGATE, agent.REPLIES_LANE, {"person": str}),
    Kind(agent.TELL_CHANGE, agent.REPLIES_LANE, {"change": str}),
    Kind(agent.TELL_IMPORT, agent.REPLIES_LANE, {"import": str}),
    Kind(agent.TELL_ALARMS, agent.REPLIES_LANE, {"alarms": list}),
    Kind("notify", "replies", REQUEST, follows=agent.PUBLISH),
    # The books.
    Kind("books", TIMERS, {}, "drop", first_in=5, period=HOUR),
    Kind("books_news", "outside", REQUEST, "drop", follows=agent.PUBLISH),
    Kind("books_write", TIMERS, {}, "drop"),
    # The webhook and mail.
    Kind("announce", "outside", REQUEST, "drop", follows=agent.PUBLISH),
    Kind("webhook", "webhook", {**REQUEST, "id": str, "body": str}, "drop"),
    Kind("mail", "outside", REQUEST, "drop", follows=agent.PUBLISH),
    Kind("mail_supplier", "outside", REQUEST, "drop", follows=agent.PUBLISH),
    # Slack. A job that carries files runs in the files lane.
    Kind("sweep", TIMERS, {}, "drop", first_in=0, period=30),
    Kind("reply", "replies", {**PERSON, "content": dict}),
    Kind("submit", "commands", FORM),
    Kind("check", "commands", FORM),
    Kind("amend", "commands", {**FORM, **REQUEST, "revision": int}),
    Kind("click", "clicks", {**DIALOG, **REQUEST, "command": str}),
    Kind("signed", "commands", BUTTON),
    Kind("evidence", "files", BUTTON),
    Kind("attachments", "files", BUTTON),
    Kind("send_on", "commands", {**DIALOG, **REQUEST}),
    Kind("agree_to_send", "commands", {**BUTTON, "forward": int}),
    Kind("take_over", "commands", {**BUTTON, "forward": int}),
    Kind("status", "commands", TYPED),
    Kind("ask", "questions", TYPED),
    Kind("supplier", "commands", TYPED),
    Kind("decline_renewal", "commands", TYPED),
    Kind("suspend", "commands", DIALOG),
    Kind("contact", "commands", {**BUTTON, "kept": str}),
    Kind("away", "commands", DIALOG),
    Kind("back", "commands", PERSON),
    Kind("home", "commands", PERSON),
    Kind("redraw_home", TIMERS, {"person": str}, "drop"),
    Kind("dashboard", "commands", PERSON),
    Kind("reassess", "slow", TYPED),
    Kind("eval", "slow", PERSON),
)
KINDS = {kind.name: kind for kind in _ROWS}
