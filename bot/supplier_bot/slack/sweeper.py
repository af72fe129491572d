"""Notices a waiting card that someone has deleted. Slack tells only apps that read every message."""

from itertools import groupby, islice

from supplier_bot.jobs.doors import Job, Later, Posted, PostedMessages
from supplier_bot.jobs.kinds import KINDS
from supplier_bot.slack.api import SlackApi, SlackFault
from supplier_bot.slack.publisher import SHUT, Publisher

MESSAGES_READ = 1000


class Sweeper:
    def __init__(self, publisher: Publisher, store: PostedMessages, api: SlackApi) -> None:
        self._publisher, self._store, self._api = publisher, store, api

    def sweep(self, job: Job) -> None:
        try:
            self._api.call("auth.test")  # So that /health knows of a revoked token, and of a mended link.
            for channel, cards in groupby(self._store.waiting_cards(MESSAGES_READ), lambda card: card.channel):
                # Only a suspicion: the publisher's edit settles it.
                self._publisher.refresh(card for card in self._missing(channel, list(cards)) if card.content)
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
            if fault.code in SHUT:
                return cards
            raise
        if len(read) == MESSAGES_READ:
            oldest = float(read[-1]["ts"])
        # A deleted message that has replies stays in the history as a tombstone.
        present = {message["ts"] for message in read if message.get("subtype") != "tombstone"}
        return [card for card in cards if card.ts not in present and float(card.ts or 0) > oldest]
