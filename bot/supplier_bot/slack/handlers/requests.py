"""Jobs that make, change or show a request."""

from supplier_agent.domain.approval.actions import ACTIONS
from supplier_agent.domain.approval.attachments import current_files
from supplier_agent.domain.approval.supplier_questions import forwards
from supplier_agent.files.documents import MAX_FILE_BYTES
from supplier_agent.service.requests import Once, Service
from supplier_agent.service.uploads import Upload
from supplier_agent.text.errors import InputError
from supplier_bot.jobs.doors import Job
from supplier_bot.slack.api import SlackFault
from supplier_bot.slack.files import download, upload
from supplier_bot.slack.inbox import Handlers, Inbox
from supplier_bot.slack.replies import Origin
from supplier_bot.slack.views import replies
from supplier_bot.slack.views.blocks import Content, Groups, context, note, plain
from supplier_bot.slack.workspace import SlackWorkspace
from supplier_bot.wording.labels import forward_in_words

FETCH_ATTEMPTS = 5


class Requests:
    def __init__(self, service: Service, workspace: SlackWorkspace, inbox: Inbox, groups: Groups) -> None:
        self._service, self._inbox, self._groups = service, inbox, groups
        self._workspace, self._api = workspace, workspace.api
        self.handlers: Handlers = {
            "submit": self._submit,
            "check": self._check,
            **dict.fromkeys(("click", "send_on", "agree_to_send", "take_over"), self._act),
            "amend": self._amend,
            "signed": self._signed,
            "status": self._status,
            "evidence": self._evidence,
            "attachments": self._attachments,
        }

    def _submit(self, job: Job, origin: Origin) -> Content | None:
        more = {"files": self._fetch(job), "detach": job.payload.get("detach", ()), "by_words": True}
        outcome = self._service.submit(job.payload["facts"], origin.caller, Once(job.key), **more)
        if outcome.refusal:
            return note(self._inbox.refusal(outcome))
        advice = self._service.kinds.advice(outcome.case)
        if not (origin.response_url or outcome.repeated):  # It would go where the publisher's receipt goes.
            return note(f"About *{outcome.case.id}*:", advice) if advice else None
        return replies.receipt(outcome).plus([context(plain(advice))] if advice else [])

    def _check(self, job: Job, origin: Origin) -> Content:
        return replies.dry_run_result(self._service.check(job.payload["facts"], origin.caller), self._groups)

    def _act(self, job: Job, origin: Origin) -> Content | None:
        """Takes an action. A click names it in its payload, and any other job by its kind."""
        given = job.payload | job.payload.get("arguments", {})
        action = ACTIONS[given.get("kind") or given.get("command") or job.kind]
        command = action.build(given, called_commitment=given.get("called_commitment", ""))
        outcome = self._service.execute(given["request_id"], command, origin.caller, Once(job.key))
        refusal = self._inbox.after(outcome, origin)
        if action.name == "send_on" and not refusal:
            return note("✉️ Noted.", forward_in_words(forwards(outcome.case).popitem()[1]))
        return refusal

    def _amend(self, job: Job, origin: Origin) -> Content | None:
        p = job.payload
        more = {"revision": p["revision"], "files": self._fetch(job), "detach": p.get("detach", ())}
        outcome = self._service.amend(p["request_id"], p["facts"], origin.caller, Once(job.key), **more)
        return self._inbox.after(outcome, origin) or note(
            f"✏️ *{outcome.case.id}* is amended, and will be assessed again."
        )

    def _signed(self, job: Job, origin: Origin) -> Content | None:
        signed = self._fetch(job)[0]
        outcome = self._service.attach_signed(job.payload["request_id"], signed, origin.caller, Once(job.key))
        return self._inbox.after(outcome, origin) or replies.signed_contract(outcome.case)

    def _fetch(self, job: Job) -> list[Upload]:
        """Downloads the job's files. One that cannot be had does not hold up its request for long."""
        uploads = []
        for file in job.payload.get("files", ()):
            name = str(file.get("name", ""))
            try:
                uploads.append(Upload(name, download(self._api, file, MAX_FILE_BYTES)))
            except InputError as error:
                uploads.append(Upload(name, fault=f"{name}: {error}"))
            except SlackFault:
                if job.attempts < FETCH_ATTEMPTS:
                    raise
                uploads.append(Upload(name, fault=f"Slack did not hand over {name}; attach it again."))
        return uploads

    def _status(self, job: Job, origin: Origin) -> Content:
        if request_id := job.payload["argument"]:
            return replies.status(self._service.queries.read(request_id, origin.caller), origin.user)
        person = self._service.queries.member(origin.caller)
        return replies.own_requests(self._service.queries.requests(15, requester=person.id))

    def _attachments(self, job: Job, origin: Origin) -> Content:
        """Sends a request's files by direct message. Once one has gone the job is not repeated, so none comes twice."""
        case = self._service.queries.read(job.payload["request_id"], origin.caller)
        files, channel = current_files(case), self._workspace.dm_channel(origin.user)
        if not files:
            return note(f"*{case.id}* has no files now.")
        faults: list[str] = []
        for number, file in enumerate(files):
            data = self._service.queries.attachment(case.id, file.hash, origin.caller).data
            try:
                upload(self._api, channel, file.name, data, f"📎 A file of *{case.id}*.")
            except InputError:
                faults.append(f"{file.name} is empty.")
            except SlackFault as fault:
                if fault.retry_after and number == 0 and job.attempts < FETCH_ATTEMPTS:
                    raise
                faults.append(f"Slack did not confirm {file.name} ({fault.code}). Try again, or use the dashboard.")
        if faults:
            return note(f"📎 Not every file of *{case.id}* could be sent.", "\n".join(faults))
        return note(f"📎 The files of *{case.id}* are in your direct messages.")

    def _evidence(self, job: Job, origin: Origin) -> Content:
        request_id = job.payload["request_id"]
        bundle = self._service.queries.evidence(request_id, origin.caller)
        comment = (
            f"🔏 The evidence for *{request_id}*. To check it, drop it on the verifier page, "
            "which an admin can give you together with the signing key's fingerprint."
        )
        try:
            upload(self._api, self._workspace.dm_channel(origin.user), f"{request_id}-evidence.json", bundle, comment)
        except SlackFault as fault:
            if (fault.maybe_done or fault.retry_after) and job.attempts < FETCH_ATTEMPTS:
                raise
            remedy = f"Try again, or ask an admin to run: supplier-bot evidence {request_id} --out FILE"
            return note("Slack did not take the file.", f"It said: {fault.code}. {remedy}")
        return note(f"🔏 The evidence for *{request_id}* is in your direct messages.")
