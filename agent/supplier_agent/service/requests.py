"""The one door that every interface uses."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta

from supplier_agent.domain.approval import actions
from supplier_agent.domain.approval.authority import is_party
from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.decide import decide
from supplier_agent.domain.approval.events import Mailed, Refused, stamp
from supplier_agent.domain.approval.imported import is_imported
from supplier_agent.domain.approval.people import PAYABLES, SUPPLIER, SYSTEM, Actor, Caller
from supplier_agent.domain.approval.supplier_questions import forwards, open_question
from supplier_agent.domain.form.request import Request, as_given, with_changes
from supplier_agent.domain.rules.findings import Reading
from supplier_agent.domain.rules.required_documents import ATTACHMENTS
from supplier_agent.model.gemini import Gemini
from supplier_agent.model.metering import charging
from supplier_agent.people.directory import Directory
from supplier_agent.service.delegations import Delegating
from supplier_agent.service.desk import Desk
from supplier_agent.service.form import DryRun, Form
from supplier_agent.service.kinds import Kinds
from supplier_agent.service.outcome import Once as Once
from supplier_agent.service.outcome import Outcome as Outcome
from supplier_agent.service.outcome import refusal_in
from supplier_agent.service.payables.details import SupplierDetails
from supplier_agent.service.payables.revealing import Revealing
from supplier_agent.service.payables.showing import Showing
from supplier_agent.service.queries import Queries
from supplier_agent.service.suppliers import Suppliers
from supplier_agent.service.uploads import Upload, attach
from supplier_agent.store.cases import Cases
from supplier_agent.store.derived.request_list import list_requests
from supplier_agent.store.ledger.blobs import content_hash, get_blob, put_blob
from supplier_agent.store.queue.receipts import recall, remember
from supplier_agent.text.addresses import parse_address
from supplier_agent.text.clock import Clock
from supplier_agent.text.errors import Denied, InputError, KeyReused, Unavailable
from supplier_agent.text.values import Value
from supplier_agent.workflow.reassessing import Reassessing

REPEAT_WINDOW = timedelta(days=30)


@dataclass(frozen=True)
class Service:
    """Changes requests, and holds the service's other parts."""

    queries: Queries
    suppliers: Suppliers
    delegations: Delegating
    form: Form
    check: DryRun
    reassess: Reassessing
    details: SupplierDetails
    showing: Showing
    revealing: Revealing
    _cases: Cases
    _directory: Directory
    _gemini: Gemini | None
    _clock: Clock

    @property
    def kinds(self) -> Kinds:
        return Kinds(self.form, self.suppliers, self._clock)

    @property
    def desk(self) -> Desk:
        return Desk(self.queries, self.form, self._cases, self._directory, self.execute)

    def suggest(self, text: str, files: Sequence[Upload], caller: Caller) -> dict[str, str]:
        """Reads a sentence or a quote as answers by field name, for a form that the person has yet to see.

        They are as a person would type them, so a door spells the price out before it submits them.
        """
        from supplier_agent.service.suggestions import suggest

        self.queries.member(caller)
        return suggest(text, files, self.form.fields, self._gemini)

    def submit(
        self,
        raw: Mapping[str, object],
        caller: Caller,
        once: Once | None = None,
        *,
        files: Sequence[Upload] = (),
        detach: Collection[str] = (),
        by_words: bool = False,
    ) -> Outcome:
        """Makes a request. With `by_words`, the words of one that was lately approved are taken for a repeat of it.

        It keeps the files of a request that it supersedes, but for those named in `detach`.
        """
        actor = self.queries.member(caller)
        request = self.form.resolve(self.form.with_department(raw, actor.id))
        request_id, supersedes = request.request_id, None
        if request_id and is_imported(request_id):
            raise InputError("An id of that form names an imported supplier. Use another, or leave the id out.")
        if request.supersedes:
            supersedes = self._superseded(request.supersedes, bool(request.answers.get("confidential")), caller)
        elif request_id is None and by_words and not files:
            request_id = self._approved_twin(as_given(request.answers, request.conversions), actor)
        attachments = new_files = attach((), files)
        if not (request_id and self.queries.find(request_id).exists):  # A repeat is judged by what was sent.
            supersedes = self.kinds.replaced(request, supersedes, caller)
            carried = self.queries.find(request.supersedes).attachments if request.supersedes else ()
            attachments = attach(carried, files, detach)
        command = actions.Submit(request.answers, request.conversions, supersedes, attachments)
        content = ""
        if once and once.checks_content:
            given = sorted((request.answers | {name: c.original for name, c in request.conversions.items()}).items())
            content = content_hash(repr((given, request_id, request.supersedes, new_files, *sorted(detach))).encode())
        outcome = self._run(request_id, command, actor, once, files, content)
        return replace(outcome, case=self.queries.case(outcome.case.id)) if outcome.case.record else outcome

    def _superseded(self, named: str, confidential: bool, caller: Caller) -> str:
        """Gives the id of what a new request takes the place of, or refuses what it named."""
        if is_imported(named):
            return self.suppliers.imported(named, caller).id
        earlier = self.queries.read(named, caller)
        if earlier.is_details:
            raise InputError(f"{earlier.id} is about a supplier's account, so no purchase can supersede it.")
        if not earlier.finished:
            raise InputError(f"{earlier.id} is still open, so it cannot be superseded. Amend it instead.")
        if earlier.confidential and not confidential:
            raise InputError(f"{earlier.id} is confidential, so the request that supersedes it must be too.")
        stands = earlier.record and not earlier.cancelled
        # A renewal that failed hands on what it was to replace.
        return earlier.id if stands else earlier.context.replaces or earlier.id

    def amend(
        self,
        request_id: str,
        changes: Mapping[str, object],
        caller: Caller,
        once: Once | None = None,
        *,
        revision: int | None = None,
        comment: str = "",
        files: Sequence[Upload] = (),
        detach: Collection[str] = (),
    ) -> Outcome:
        """Makes a new revision. `revision` is the one that the caller saw. Answers that `changes` omits stay."""
        case = self._readable(request_id, actions.Amend, caller)
        actor = self._directory.checked_actor(caller)
        request, attachments, replaced = Request({}, None, {}), case.attachments, case.supersedes
        # Anyone else, and an edit of an older revision, is refused before its words are read.
        if is_party(case, actor) and revision in (None, case.revision) and not case.is_details:
            attachments = attach(case.attachments, files, detach)
            proposed = self.kinds.of(case).items() - case.given.items()  # To leave it as it is changes nothing.
            changes = {name: value for name, value in changes.items() if (name, str(value)) not in proposed}
            request = self.form.resolve(with_changes(case.given, changes, self.form.latest_fields()))
            replaced = self.kinds.replaced(request, case.supersedes, caller)
        changed = None if replaced == case.supersedes else replaced or ""
        content = (request.answers, request.conversions, comment, attachments, changed)
        command = actions.Amend(revision or case.revision, *content)
        return self._run(case.id, command, actor, once, files)

    def attach_signed(self, request_id: str, file: Upload, caller: Caller, once: Once | None = None) -> Outcome:
        """Compares the signed contract with what was approved."""
        from supplier_agent.diligence.documents.reader import read_document  # Slow to load, and few commands need it.

        case = self._readable(request_id, actions.AttachSigned, caller)
        actor, attachment = self._directory.checked_actor(caller), file.attachment
        reading = Reading(name=attachment.name)
        if case.record and is_party(case, actor):
            gemini = None if case.confidential else self._gemini
            if not attachment.fault:
                with charging(case.id):
                    reading = read_document(attachment.name, file.data, case.supplier_name, gemini)
            if fault := attachment.fault or reading.fault:
                raise InputError(fault)
            if reading.kind != "contract":
                raise InputError(f"{attachment.name} does not read like a contract. Attach the signed contract itself.")
        return self._run(case.id, actions.AttachSigned(attachment, reading, self._overseers(case)), actor, once, [file])

    def _overseers(self, case: Case) -> tuple[str, ...]:
        """Names its approvers or, if the rules cleared it, those who would have been."""
        approvers = [approval.by for approval in case.approvals]
        return tuple(approvers or sorted(self._directory.reachable("directors")))

    def answer_as_supplier(
        self, request_id: str, forward: int, text: str, files: Sequence[Upload] = (), once: Once | None = None
    ) -> Outcome:
        """Takes the answer of whoever holds that mail's link. They act under a name that no person can have."""
        case, attachments = self.queries.case(request_id), attach((), files)
        for fault in filter(None, (file.fault for file in attachments)):
            raise InputError(fault)
        command = actions.AnswerAsSupplier(forward, text, attachments, self._could_take(case, text, files))
        return self._run(case.id, command, SUPPLIER, once, files)

    def _could_take(self, case: Case, text: str, files: Sequence[Upload]) -> bool:
        """Says whether the request has room for the files, and whether the words would meet a rule's question."""
        try:
            attach(case.attachments, files)
            if case.asks and not files and case.asks[0].asks != ATTACHMENTS:
                self.form.resolve(with_changes(case.given, {case.asks[0].asks: text}, self.form.latest_fields()))
        except InputError:
            return False
        return True

    def _approved_twin(self, answers: dict[str, Value], actor: Actor) -> str | None:
        recently = stamp(self._clock() - REPEAT_WINDOW)
        for row in list_requests(self._cases.database, 20, requester=actor.id):
            likely = row["supplier_name"] == answers["supplier_name"] and row["submitted_at"] > recently
            if likely and (case := self._cases.get(row["request_id"])).record and case.given == answers:
                return case.id
        return None

    def record_mail(self, request_id: str, mailed: Mailed) -> None:
        with self._cases.changing(request_id) as (connection, case):
            self._cases.save(connection, case, [mailed], SYSTEM)

    def execute(self, request_id: str, command: actions.Command, caller: Caller, once: Once | None = None) -> Outcome:
        """Carries out any action that needs no form of answers and no file."""
        case = self._target(request_id, command, caller)
        if isinstance(command, actions.Approve) and case.is_details:
            command = self.details.informed(command, case)
        elif isinstance(command, actions.Approve) and command.called:
            raise InputError(f"Nothing was done: {case.id} is a purchase, and has no call-back. Check the id.")
        if isinstance(command, actions.TakeOver):
            return self._take_over(case, command.forward, caller, once)
        if isinstance(command, actions.Answer) and case.asks:
            return self._answer_rule(case, command, caller, once)
        if isinstance(command, actions.SendOn):
            command = self._addressed(command)
        if isinstance(command, actions.Mend):
            command = self.desk.informed(command, case, caller)
        return self._run(case.id, command, self.queries.actor(caller, _groups_for(command, case)), once)

    def _target(self, request_id: str, command: actions.Command, caller: Caller) -> Case:
        """Loads the request of a command. Whoever pressed a button on a public card has already seen it."""
        case = self.queries.find(request_id)
        if not isinstance(command, actions.Verdict) or not case.exists or case.confidential:
            return self._readable(request_id, type(command), caller)
        if command.digest:
            return case
        try:
            return self._readable(request_id, type(command), caller)
        except Unavailable:  # The verdict is then refused as unchecked, and the ledger keeps that.
            return case

    def _readable(self, request_id: str, kind: type[actions.Command], caller: Caller) -> Case:
        """Answers for a request that the caller may not read as for an unknown one. The ledger keeps the attempt."""
        try:
            return self.queries.read(request_id, caller)
        except Denied:
            case, actor = self.queries.find(request_id), self._directory.actor(caller)
            if case.exists and not case.halted:
                refused = Refused(
                    command=kind.__name__.lower(), reason="outsider" if actor.outsider else "not_entitled"
                )
                with self._cases.changing(case.id) as (connection, held):
                    self._cases.save(connection, held, [refused], actor)
            raise

    def _answer_rule(self, case: Case, answer: actions.Answer, caller: Caller, once: Once | None) -> Outcome:
        """Meets the first question of the rules by an amendment."""
        asked = open_question(case)
        if asked is None or answer.question not in (None, asked.key):
            return self._run(case.id, answer, self.queries.actor(caller, ()), once)
        if case.asks[0].asks == ATTACHMENTS:
            raise InputError("That question asks for a document. Amend the request, and attach it.")
        if not answer.comment.strip():
            raise InputError("The answer is empty. Give one, and try again.")
        return self.amend(case.id, {case.asks[0].asks: answer.comment}, caller, once, revision=case.revision)

    def _addressed(self, command: actions.SendOn) -> actions.SendOn:
        if not self._directory.has_mail:
            raise InputError("Mail is not set up. An admin must set SMTP_URL and MAIL_FROM.")
        address = parse_address(command.address)
        return replace(command, address=address, allowed=self._directory.can_mail(address))

    def _take_over(self, case: Case, forward: int, caller: Caller, once: Once | None) -> Outcome:
        sent = forwards(case).get(forward)
        if not (sent and sent.current and (reply := sent.reply)):
            raise Denied(f"{case.id} has no such answer from the supplier to a question that is still open.")
        if not sent.usable:
            raise InputError("That is not what the question asks for. Answer it yourself, or ask the supplier again.")
        if not reply.attachments:
            return self.execute(case.id, actions.Answer(reply.text), caller, once)
        with self._cases.database.read() as connection:
            files = [Upload(file.name, get_blob(connection, file.hash)) for file in reply.attachments]
        comment = f"Taken over from the answer of {reply.address}."
        return self.amend(case.id, {}, caller, once, revision=case.revision, comment=comment, files=files)

    def precheck(self, request_id: str, command: actions.Command, caller: Caller) -> Outcome:
        """Tries a command before its details are typed. Only a refusal is stored."""
        case = self._target(request_id, command, caller)
        actor = self.queries.actor(caller, _groups_for(command, case))
        with self._cases.database.write() as connection:
            case = self._cases.hold(connection, case.id)
            events = decide(case, command, actor, self._clock().date())
            if refusal_in(events):
                self._cases.save(connection, case, events, actor)
        return Outcome(case, refusal_in(events))

    def _run(
        self,
        request_id: str | None,
        command: actions.Command,
        actor: Actor,
        once: Once | None,
        files: Sequence[Upload] = (),
        content: str = "",
    ) -> Outcome:
        key = once.key if once else None
        with self._cases.database.write() as connection:
            if earlier := recall(connection, key):
                if earlier.get("content", "") != content:
                    raise KeyReused("That key was used for a request with other content. Use a new key for this one.")
                return Outcome(self._cases.load(connection, earlier["id"]), earlier["refusal"], earlier["repeated"])
            case = self._cases.hold(connection, request_id or self._cases.next_id(connection))
            events = decide(case, command, actor, self._clock().date())
            self._cases.save(connection, case, events, actor)
            refusal = refusal_in(events)
            for file in files if events and not refusal else ():
                if file.attachment.hash:
                    put_blob(connection, file.data)
            if not (refusal and once and once.outlives_refusal):
                result = {"id": case.id, "refusal": refusal, "repeated": not events, "content": content}
                remember(connection, key, result)
        return Outcome(case, refusal, repeated=not events)

    def decline_renewal(self, line_id: str, caller: Caller, once: Once | None = None) -> bool:
        """Marks an agreement not to renew, and returns False if it was marked so before."""
        actor = self.suppliers.member_or_admin(caller)
        agreement = self.suppliers.renewals.own(line_id, actor)
        if is_imported(agreement.id):
            self.suppliers.renewals.decline_imported(agreement.id, actor)
        elif self._run(agreement.id, actions.DeclineRenewal(), actor, once).refusal:
            raise Denied(f"{agreement.id} is not an approval with an end date, so there is nothing to renew.")
        return not agreement.declined


def _groups_for(command: actions.Command, case: Case) -> set[str]:
    """Names only the groups that can matter, since each costs a look-up."""
    if case.is_details:
        return {PAYABLES}
    if isinstance(command, actions.Done):
        return case.task_groups
    if isinstance(command, actions.Verdict):
        at_no_step = case.context.suspended or isinstance(command, actions.Correct)
        return case.approver_groups | ({"admins"} if at_no_step else set())
    return case.approver_groups if isinstance(command, actions.SendOn | actions.AgreeToSend) else {"admins"}
