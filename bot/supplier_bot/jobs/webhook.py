"""Announces each outcome to the admin's address, signed as Standard Webhooks specifies."""

import asyncio
import base64
import hashlib
import hmac
import json
import time
from datetime import UTC, datetime
from typing import Any

import httpx

from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.events import Halted, Recorded, Rejected, Withdrawn, stamp
from supplier_agent.model.event_loop import wait_for
from supplier_agent.store.cases import Cases
from supplier_agent.store.queue import receipts
from supplier_agent.store.queue.jobs import Job
from supplier_agent.text.errors import Unavailable
from supplier_bot.jobs.doors import Door
from supplier_bot.jobs.kinds import KINDS

DEADLINE_SECONDS = 15
_OUTCOMES = {
    "APPROVED_AND_RECORDED": ("request.approved", Recorded),
    "REJECTED_BY_HUMAN": ("request.rejected", Rejected),
    "WITHDRAWN": ("request.withdrawn", Withdrawn),
    "HALTED": ("request.halted", Halted),
}


def webhook_door(cases: Cases, url: str | None, key: bytes | None) -> Door:
    if not (url and key):
        receipts.switch_webhook_off(cases.database)
        return Door()
    webhook = Webhook(cases, url, key)
    return Door({"announce": webhook.announce, "webhook": webhook.deliver})


class Webhook:
    def __init__(self, cases: Cases, url: str, key: bytes) -> None:
        self._cases, self._url, self._key = cases, url, key
        self._since = receipts.switch_webhook_on(cases.database)

    def announce(self, job: Job) -> None:
        """Queues the message for an outcome. Its body is fixed here, so that every attempt sends the same."""
        case = self._cases.get(job.payload["request_id"])
        if case.status not in _OUTCOMES or case.is_details:
            return
        kind, ending = _OUTCOMES[case.status]
        # A broken chain takes no event, so it halts at the moment when that is found.
        at = next((entry.at for entry in case.entries if isinstance(entry.event, ending)), datetime.now(UTC))
        self._queue(case, kind, at, _data(case))
        if case.cancellation and not case.halted:
            self._queue(case, "request.cancelled", case.cancellation.entry.at, _data(case) | {"standing": "CANCELLED"})
        for task in [] if case.halted else case.tasks:
            if task.closed_at:
                shown = {"number": task.number} if case.confidential else task.as_json()
                self._queue(case, "task.done", task.closed_at, _data(case) | {"task": shown}, f" {task.number}")

    def _queue(self, case: Case, kind: str, at: datetime, data: dict[str, Any], which: str = "") -> None:
        if at.timestamp() < self._since:
            return
        origin = case.entries[0].hash if case.entries else ""
        message_id = f"msg_{hashlib.sha256(f'{origin} {case.id} {kind}{which}'.encode()).hexdigest()[:32]}"
        body = json.dumps({"type": kind, "timestamp": stamp(at), "data": data})
        with self._cases.database.write() as connection:
            if receipts.is_first_announcement(connection, message_id):
                payload = {"request_id": case.id, "id": message_id, "body": body}
                self._cases.jobs.queue(connection, "webhook", message_id, payload, KINDS["webhook"].lane)

    def deliver(self, job: Job) -> None:
        message_id, body, now = job.payload["id"], job.payload["body"], str(int(time.time()))
        signature = base64.b64encode(hmac.digest(self._key, f"{message_id}.{now}.{body}".encode(), "sha256")).decode()
        headers = {"webhook-id": message_id, "webhook-timestamp": now, "webhook-signature": f"v1,{signature}"}
        client = httpx.AsyncClient(headers=headers | {"content-type": "application/json"}, timeout=None)
        # The address may hold a secret, so no message quotes it.
        try:
            status = wait_for(self._post(client, body))
        except TimeoutError:
            raise Unavailable(f"WEBHOOK_URL gave no answer in {DEADLINE_SECONDS} s. Check its receiver.") from None
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise Unavailable(f"WEBHOOK_URL cannot be reached ({type(error).__name__}). Check it.") from None
        if not httpx.codes.is_success(status):
            fix = "Redirects are not followed: give the final address" if status < 400 else "Check its receiver"
            raise Unavailable(f"WEBHOOK_URL answered {status}. {fix}.")

    async def _post(self, client: httpx.AsyncClient, body: str) -> int:
        """Posts the message and returns the status. The answer's body is never read."""
        async with asyncio.timeout(DEADLINE_SECONDS), client, client.stream("POST", self._url, content=body) as answer:
            return answer.status_code


def _data(case: Case) -> dict[str, Any]:
    data = {"request_id": case.id, "status": case.status, "confidential": case.confidential}
    if case.confidential or case.halted:
        return data
    return data | {
        "supplier_name": case.supplier_name,
        "annual_spend_usd": case.annual_spend_usd,
        "annual_spend": case.annual_spend,
        "currency": case.currency,
        "requester": case.requester,
        "gate_status": case.gate_status,
        "cited_policy_ids": list(case.cited_policy_ids),
    }
