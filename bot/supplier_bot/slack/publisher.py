"""Makes Slack match the ledger. It may run any number of times."""

import hashlib
import json
import random
import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from itertools import groupby, islice

from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.imported import is_imported
from supplier_agent.domain.approval.people import Caller
from supplier_agent.service.payables.showing import Last4
from supplier_agent.text.errors import Denied, SetupError
from supplier_bot.jobs.alerts import Alert
from supplier_bot.jobs.doors import LEASE_SECONDS, PUBLISH, Job, Later, Notice, Parts, Posted
from supplier_bot.jobs.kinds import KINDS
from supplier_bot.slack.api import SlackFault
from supplier_bot.slack.ids import USER_ID
from supplier_bot.slack.replies import UNREACHABLE
from supplier_bot.slack.views.blocks import Groups
from supplier_bot.slack.views.messages import Message, account_messages, declined_messages, messages, notice_message
from supplier_bot.slack.workspace import SlackWorkspace

EVENT_TYPE = "supplier_request_message"
CLOCK_SKEW_SECONDS = 300
MESSAGES_READ = 1000
IN_FLIGHT_SECONDS = 2  # A post that got no answer may still be on its way.
_SHUT = ("is_archived", "channel_not_found", "not_in_channel")
_GONE = ("message_not_found", "cant_update_message", "edit_window_closed")


class Publisher:
    def __init__(
        self, parts: Parts, workspace: SlackWorkspace, groups: Groups, channel: str, changed: Callable[[Case], None]
    ) -> None:
        self._service, self._queue, self._store, self._pacer = parts.service, parts.queue, parts.posts, parts.pacer
        self._mail, self._name, self._changed = parts.directory.has_mail, parts.directory.name, changed
        self._contacts = parts.contacts
        self._workspace, self._api, self._groups, self._channel = workspace, workspace.api, groups, channel

    def publish(self, job: Job) -> None:
        began = time.monotonic()
        case = self._service.queries.find(job.payload["request_id"])
        self._changed(case)
        posted = self._store.of(case.id)
        # A fault holds back only the later messages to the same place, so each place keeps its order.
        held: dict[str | None, SlackFault | Later] = {}
        if is_imported(case.id):
            wanted = list(declined_messages(case.id, self._service.queries.imported_entries(case.id)))
        elif case.is_details:
            wanted = account_messages(case, partial(self._digits, case))
        else:
            wanted = messages(case, self._groups, posted, mail=self._mail, asks_contact=self._contacts.is_wanted(case))
        for message in wanted:
            if message.user not in held:
                try:
                    self._ensure(case.id, message, wanted, posted)
                except Later as later:
                    held[message.user] = later
                except SlackFault as fault:
                    if message.user and fault.code in UNREACHABLE:
                        self._report_unreachable(message.user, case.id)
                    else:
                        held[message.user] = Later(fault.retry_after) if fault.retry_after else fault
        if time.monotonic() - began > LEASE_SECONDS and not self._queue.holds(job):
            # This process stalled and another took over, so it may just have shown an older state.
            self._refresh(post for post in posted.values() if post.key in {m.key for m in wanted if m.live})
        if held:
            raise min(held.values(), key=lambda cause: cause.seconds if isinstance(cause, Later) else -1)

    def _digits(self, case: Case, person: str) -> Last4:
        """Gives none to a delegate from outside payables, or to someone who has left it."""
        try:
            self._service.details.member(Caller(person, "slack"))
        except (Denied, SetupError):
            return Last4()
        return self._service.showing.last4(case)

    def tell(self, notice: Notice) -> bool:
        """Posts a notice once. Returns False for someone who cannot get messages in Slack."""
        if not USER_ID.fullmatch(notice.person):
            return False
        message = notice_message(notice)
        try:
            self._ensure(notice.about, message, [message], self._store.of(notice.about))
        except SlackFault as fault:
            if fault.retry_after:
                raise Later(fault.retry_after) from fault
            if fault.code not in UNREACHABLE:
                raise
            self._report_unreachable(notice.person, "a notice")
            return False
        return True

    def _report_unreachable(self, person: str, subject: str) -> None:
        line = f"⚠️ Someone cannot get messages in Slack, so was not told there of {subject}."
        self._queue.alert(Alert(line, self._name(person)), f"unreachable:{person}")

    def sweep(self, job: Job) -> None:
        """Notices a waiting card that someone has deleted. Slack tells only apps that read every message."""
        try:
            self._api.call("auth.test")  # So that /health knows of a revoked token, and of a mended link.
            for channel, cards in groupby(self._store.waiting_cards(MESSAGES_READ), lambda card: card.channel):
                # Only a suspicion: the publisher's edit settles it.
                self._refresh(card for card in self._missing(channel, list(cards)) if card.content)
        except SlackFault as fault:
            if not fault.retry_after:
                raise
            raise Later(max(KINDS[job.kind].period or 0, fault.retry_after)) from fault

    def _missing(self, channel: str, cards: list[Posted]) -> list[Posted]:
        oldest = min(float(card.ts or 0) for card in cards) - 1
        history = self._api.pages("conversations.history", "messages", channel=channel, oldest=f"{oldest:.6f}")
        try:
            read = list(islice(history, MESSAGES_READ))
        except SlackFault as fault:
            if fault.code in _SHUT:
                return cards
            raise
        if len(read) == MESSAGES_READ:
            oldest = float(read[-1]["ts"])
        # A deleted message that has replies stays in the history as a tombstone.
        present = {message["ts"] for message in read if message.get("subtype") != "tombstone"}
        return [card for card in cards if card.ts not in present and float(card.ts or 0) > oldest]

    def _refresh(self, posts: Iterable[Posted]) -> None:
        """Has these messages edited again. One that turns out to be gone is posted again."""
        for post in posts:
            self._store.mark_stale(post)
            self._queue.add(PUBLISH, post.request_id, {"request_id": post.request_id})

    def _ensure(self, request_id: str, message: Message, wanted: list[Message], posted: dict[str, Posted]) -> None:
        post = posted.get(message.key)
        if post and post.ts and not message.live:
            return
        content = hashlib.sha256(json.dumps(vars(message.content)).encode()).hexdigest()
        parent = posted[message.parent] if message.parent else None
        if post and post.ts is None:
            post = self._find(post, parent)
        if post and message.live and post.content != content:
            post = self._update(post, message, content)
            if post is None:  # Its thread went with it.
                for key in (gone := [message.key, *(m.key for m in wanted if m.parent == message.key)]):
                    posted.pop(key, None)
                self._store.forget(request_id, gone)
        if post is None:
            post = self._post(request_id, message, content, parent, posted.get(message.key))
        if post != posted.get(message.key):
            self._store.save([post])
            posted[message.key] = post

    def _update(self, post: Posted, message: Message, content: str) -> Posted | None:
        """Edits a message. Returns None if it was deleted, or can no longer be edited."""
        try:
            self._api.call("chat.update", channel=post.channel, ts=post.ts, parse="none", **vars(message.content))
        except SlackFault as fault:
            moved = (
                fault.code in _SHUT and not message.user and post.channel != self._workspace.channel_id(self._channel)
            )
            if fault.code in _GONE or moved:
                return None
            raise
        return replace(post, content=content)

    def _post(
        self, request_id: str, message: Message, content: str, parent: Posted | None, earlier: Posted | None
    ) -> Posted:
        if parent:
            channel = parent.channel
        elif message.user:
            channel = self._workspace.dm_channel(message.user)
        else:
            channel = self._workspace.channel_id(self._channel)
        # Cards may book a turn further ahead than replies, so in a rush they go first.
        if not self._pacer.take_turn(channel, patience=3 if message.live else 1.2):
            raise Later(random.uniform(0.5, 2))
        begun = Posted(request_id, message.key, channel, None, content, time.time())
        if not self._store.begin(begun, earlier):
            raise Later(0.5)
        try:
            reply = self._api.call(
                "chat.postMessage",
                channel=channel,
                thread_ts=parent.ts if parent else None,
                metadata={"event_type": EVENT_TYPE, "event_payload": {"request_id": request_id, "key": message.key}},
                parse="none",
                unfurl_links=False,
                unfurl_media=False,
                **vars(message.content),
            )
        except SlackFault as fault:
            if not fault.maybe_done:
                self._store.forget(request_id, [message.key])
            raise
        return replace(begun, ts=reply["ts"])

    def _find(self, begun: Posted, parent: Posted | None) -> Posted | None:
        """Look for a post whose answer never came. Anyone can copy metadata, so it must also be ours."""
        time.sleep(min(IN_FLIGHT_SECONDS, max(0, begun.begun_at + IN_FLIGHT_SECONDS - time.time())))
        history = self._api.pages(
            "conversations.replies" if parent else "conversations.history",
            "messages",
            channel=begun.channel,
            ts=parent.ts if parent else None,
            oldest=f"{begun.begun_at - CLOCK_SKEW_SECONDS:.6f}",
            include_all_metadata=True,
        )
        mark = {"request_id": begun.request_id, "key": begun.key}
        try:
            for found in history:
                ours = found.get("bot_id") == self._api.identity.bot_id
                if ours and (found.get("metadata") or {}).get("event_payload") == mark:
                    return replace(begun, ts=found["ts"])
        except SlackFault as fault:
            if fault.code != "thread_not_found":
                raise
        return None
