"""Commands and clicks: stored before Slack is acknowledged, and carried out by a worker."""

from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from typing import Any

from supplier_agent.domain.approval.commands import VERDICTS, Answer, Command, Withdraw
from supplier_agent.domain.approval.renewals import Agreement
from supplier_agent.evals.report import Report
from supplier_agent.files.documents import MAX_FILE_BYTES
from supplier_agent.service.requests import Outcome, Service
from supplier_agent.service.uploads import Upload
from supplier_agent.store.queue.jobs import Job, Jobs
from supplier_agent.text.errors import Denied, InputError, LedgerError, SetupError, Unavailable
from supplier_bot.slack.api import SlackApi, SlackFault
from supplier_bot.slack.files import download
from supplier_bot.slack.replies import Origin, Replies
from supplier_bot.slack.views import replies
from supplier_bot.slack.views.blocks import Content, Groups, escape, mention, note
from supplier_bot.wording.refusals import refusal_in_words

COMMANDS: dict[str, type[Command]] = {**VERDICTS, "answer": Answer, "withdraw": Withdraw}
ACK_SECONDS = 3  # After this Slack has told the person that it failed, so it must not run.
FETCH_ATTEMPTS = 5
_LANES = {"click": "clicks", "eval": "slow", "ask": "questions", "evidence": "files"}


class Inbox:
    def __init__(
        self,
        service: Service,
        api: SlackApi,
        jobs: Jobs,
        replies: Replies,
        groups: Groups,
        evaluate: Callable[[], Report],
    ) -> None:
        self._service, self._jobs, self._replies, self._groups = service, jobs, replies, groups
        self._api, self._evaluate = api, evaluate
        actions = {"submit": self._submit, "click": self._click, "status": self._status, "eval": self._eval}
        self.handlers: dict[str, Callable[[Job], None]] = {}
        for kind, action in (actions | {"check": self._check, "amend": self._amend, "signed": self._signed}).items():
            self.offer(kind, action)

    def offer(self, kind: str, action: Callable[[Job, Origin], Content | None]) -> None:
        """What the action returns, or the error that it raises, is the person's private answer."""
        self.handlers[kind] = partial(self._handle, action)

    def accept(self, kind: str, delivery: str, origin: Origin, **payload: Any) -> None:
        """`delivery` is Slack's own id for this command or click, so a replay is the same job."""
        lane = "files" if "files" in payload else _LANES.get(kind, "commands")
        self._jobs.add(kind, delivery, {"origin": asdict(origin), **payload}, lane, ACK_SECONDS)

    def _handle(self, action: Callable[[Job, Origin], Content | None], job: Job) -> None:
        origin = Origin(**job.payload["origin"])
        try:
            answer = action(job, origin)
        except (Denied, InputError, LedgerError) as error:
            answer = note("That did not work.", str(error))
        except (Unavailable, SetupError) as error:
            if job.kind in ("submit", "amend", "signed"):  # An acknowledged request is kept until it can be taken.
                raise
            answer = note("That did not work.", str(error))
        if answer:
            self._replies.send(origin, answer)

    def _submit(self, job: Job, origin: Origin) -> Content:
        outcome = self._service.submit(job.payload["facts"], origin.caller, job.key, files=self._fetch(job))
        return note(self._refusal(outcome)) if outcome.refusal else replies.receipt(outcome)

    def _check(self, job: Job, origin: Origin) -> Content:
        return replies.dry_run_result(self._service.check(job.payload["facts"], origin.caller), self._groups)

    def _click(self, job: Job, origin: Origin) -> Content | None:
        command = COMMANDS[job.payload["command"]](**job.payload["arguments"])
        return self.after(self._service.execute(job.payload["request_id"], command, origin.caller, job.key), origin)

    def _amend(self, job: Job, origin: Origin) -> Content | None:
        p = job.payload
        more = {"revision": p["revision"], "files": self._fetch(job), "detach": p.get("detach", ())}
        outcome = self._service.amend(p["request_id"], p["facts"], origin.caller, job.key, **more)
        return self.after(outcome, origin) or note(f"✏️ *{outcome.case.id}* is amended, and will be assessed again.")

    def _signed(self, job: Job, origin: Origin) -> Content | None:
        outcome = self._service.attach_signed(job.payload["request_id"], self._fetch(job)[0], origin.caller, job.key)
        return self.after(outcome, origin) or replies.signed_contract(outcome.case)

    def _fetch(self, job: Job) -> list[Upload]:
        """A file that cannot be had does not hold up its request for long."""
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

    def after(self, outcome: Outcome, origin: Origin) -> Content | None:
        if origin.response_url is None:  # It came from the Home tab, which Slack does not refresh by itself.
            self._jobs.add("home", origin.user, {"origin": asdict(origin)}, "commands")
        return note(self._refusal(outcome)) if outcome.refusal else None

    def _status(self, job: Job, origin: Origin) -> Content:
        if request_id := job.payload["argument"]:
            return replies.status(self._service.queries.read(request_id, origin.caller), origin.user)
        return replies.own_requests(
            self._service.queries.requests(15, requester=self._service.queries.member(origin.caller).id)
        )

    def _eval(self, _: Job, origin: Origin) -> Content:
        self._service.queries.member(origin.caller, "admins")
        return replies.evaluation(self._evaluate())

    def renewable(self, line_id: str, origin: Origin) -> Agreement:
        return self._service.suppliers.renewable(line_id, origin.caller)

    def why_not(
        self, origin: Origin, request_id: str | None = None, command: Command | None = None, group: str | None = None
    ) -> str:
        """Why a form that is already open would be refused, or "". If Slack cannot say, its submission decides."""
        try:
            if request_id and command:
                outcome = self._service.precheck(request_id, command, origin.caller)
                return "" if outcome.refusal == "unchecked" else self._refusal(outcome)
            self._service.queries.member(origin.caller, group)
        except Denied as error:
            return escape(str(error))
        except Unavailable:
            pass
        return ""

    def _refusal(self, outcome: Outcome) -> str:
        return refusal_in_words(outcome.refusal, outcome.case, mention, self._groups) if outcome.refusal else ""
