"""The Evidence button's job: the bundle goes to the DM of whoever may read the request."""

from supplier_agent.service.requests import Service
from supplier_agent.store.queue.jobs import Job
from supplier_bot.slack.api import SlackFault
from supplier_bot.slack.files import upload
from supplier_bot.slack.inbox import FETCH_ATTEMPTS
from supplier_bot.slack.replies import Origin
from supplier_bot.slack.views.blocks import Content, note
from supplier_bot.slack.workspace import SlackWorkspace


def send_evidence(service: Service, workspace: SlackWorkspace, job: Job, origin: Origin) -> Content:
    request_id = job.payload["request_id"]
    bundle = service.queries.evidence(request_id, origin.caller)
    comment = (
        f"🔏 The evidence for *{request_id}*. To check it, drop it on the verifier page, "
        "which an admin can give you together with the signing key's fingerprint."
    )
    try:
        upload(workspace.api, workspace.dm_channel(origin.user), f"{request_id}-evidence.json", bundle, comment)
    except SlackFault as fault:
        if (fault.maybe_done or fault.retry_after) and job.attempts < FETCH_ATTEMPTS:
            raise
        remedy = f"Try again, or ask an admin to run: supplier-bot evidence {request_id} --out FILE"
        return note("Slack did not take the file.", f"It said: {fault.code}. {remedy}")
    return note(f"🔏 The evidence for *{request_id}* is in your direct messages.")
