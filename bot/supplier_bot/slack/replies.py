"""Private replies to a command or a click."""

import logging
import uuid
from dataclasses import asdict, dataclass

from supplier_agent.domain.approval.people import Caller
from supplier_bot.jobs.doors import Job, Later, Pacer
from supplier_bot.jobs.queue import Queue
from supplier_bot.slack.api import SlackApi, SlackFault
from supplier_bot.slack.views.blocks import Content, note

# Slack will never take a message for these people.
UNREACHABLE = ("user_not_found", "user_disabled", "user_not_visible", "cannot_dm_bot")
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Origin:
    """Who sent something, and where the answer goes."""

    user: str
    response_url: str | None = None
    channel: str | None = None  # With `thread_ts`: the thread in which they wrote.
    thread_ts: str | None = None
    in_dm: bool = False  # They pressed a button in a direct message.

    @property
    def caller(self) -> Caller:
        return Caller(self.user, "slack")


class Refusal(Content):
    """A reply that must not be missed, so it is sent as a direct message, and in place if that is elsewhere."""

    @classmethod
    def saying(cls, words: str) -> "Refusal":
        return cls(**asdict(note(words)))


class Replies:
    def __init__(self, api: SlackApi, queue: Queue, pacer: Pacer) -> None:
        self._api, self._queue, self._pacer = api, queue, pacer

    def send(self, origin: Origin, content: Content, once: str | None = None) -> None:
        """Queues a reply. Of several with the same `once`, only the first is sent."""
        payload = {"origin": asdict(origin), "content": asdict(content)}
        if isinstance(content, Refusal) and origin.response_url:
            if not origin.in_dm:
                self._queue.add("reply", uuid.uuid4().hex, payload | {"in_place_only": True})
            payload["origin"] = asdict(Origin(origin.user))
        self._queue.add("reply", uuid.uuid4().hex, payload, once)

    def deliver(self, job: Job) -> None:
        if job.payload.get("in_place_only"):
            self._respond(job.payload["origin"]["response_url"], job.payload["content"])
        else:
            self.send_now(Origin(**job.payload["origin"]), Content(**job.payload["content"]))

    def send_now(self, origin: Origin, reply: Content) -> None:
        content = asdict(reply)
        try:
            if not (origin.response_url and self._respond(origin.response_url, content)):
                self._post(origin, content)
        except SlackFault as fault:
            if fault.retry_after:
                raise Later(fault.retry_after) from fault
            if fault.code not in UNREACHABLE:
                raise
            log.warning("A reply cannot be delivered to %s: %s", origin.user, fault.code)

    def _post(self, origin: Origin, content: dict[str, object]) -> None:
        channel = origin.channel or self._api.call("conversations.open", users=origin.user)["channel"]["id"]
        if not self._pacer.take_turn(channel, patience=1.2):
            raise Later(1)
        thread = origin.thread_ts if origin.channel else None
        try:
            self._api.call(
                "chat.postMessage", channel=channel, thread_ts=thread, parse="none", unfurl_links=False, **content
            )
        except SlackFault as fault:
            if not origin.channel or fault.maybe_done or fault.retry_after:
                raise
            self._post(Origin(origin.user), content)  # The bot may not write there.

    def _respond(self, url: str, content: dict[str, object]) -> bool:
        """Answers in place. It returns False if the address is used up or silent, and a DM then carries the reply."""
        try:
            # Without replace_original, the answer to a click would overwrite the card.
            self._api.respond(url, {"response_type": "ephemeral", "replace_original": False, **content})
        except SlackFault:
            return False
        return True
