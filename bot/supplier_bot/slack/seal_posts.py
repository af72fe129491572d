"""Seals in the approval channel, where a restored database cannot take them back."""

import time

from supplier_agent.audit.verify.seals import Seal
from supplier_bot.slack.views.blocks import context, mrkdwn, note
from supplier_bot.slack.workspace import SlackWorkspace

EVENT_TYPE = "supplier_ledger_seal"
LOOK_BACK_SECONDS = 90 * 86400


class SealPosts:
    def __init__(self, workspace: SlackWorkspace, channel: str) -> None:
        self._workspace, self._api, self._channel = workspace, workspace.api, channel

    def latest(self) -> str | None:
        """Returns the hash of the newest posted seal. Anyone can copy metadata, so the message must also be ours."""
        history = self._api.pages(
            "conversations.history",
            "messages",
            channel=self._workspace.channel_id(self._channel),
            oldest=f"{time.time() - LOOK_BACK_SECONDS:.6f}",
            include_all_metadata=True,
        )
        for message in history:
            metadata = message.get("metadata") or {}
            if metadata.get("event_type") == EVENT_TYPE and message.get("bot_id") == self._api.identity.bot_id:
                return str(metadata["event_payload"]["hash"])
        return None

    def post(self, seal: Seal, fingerprint: str, signature: str) -> None:
        line = f"🔏 *Ledger seal {seal.event.number}* of {seal.at:%F}, over {seal.event.chains:,} chains: `{seal.hash}`"
        small = f"Signature: `{signature}`\nKey: `{fingerprint}`\nTo check: `supplier-bot verify --seal {seal.hash}`"
        content = note(line).plus([context(mrkdwn(small))])
        self._api.call(
            "chat.postMessage",
            channel=self._workspace.channel_id(self._channel),
            metadata={"event_type": EVENT_TYPE, "event_payload": {"hash": seal.hash}},
            text=content.text,
            blocks=content.blocks,
        )
