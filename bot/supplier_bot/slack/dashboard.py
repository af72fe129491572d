"""The job behind `/supplier-request dashboard`."""

from supplier_agent.store.queue.jobs import Job
from supplier_bot.slack.replies import Origin, Replies
from supplier_bot.slack.views.blocks import note
from supplier_bot.web.dashboard.entry import LINK_TERMS, Entry


def send_link(entry: Entry, replies: Replies, _: Job, origin: Origin) -> None:
    """At once, because a queued reply would put the secret in the database."""
    replies.send_now(origin, note(f"🔑 <{entry.link(origin.user)}|Open the dashboard>", LINK_TERMS))
