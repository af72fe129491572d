"""The one door that every interface uses."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from supplier_agent.diligence.sanctions.lists import Sanctions
from supplier_agent.domain.approval.authority import is_party
from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.commands import (
    AgreeToSend,
    Amend,
    Answer,
    AnswerAsSupplier,
    AttachSigned,
    Command,
    DeclineRenewal,
    SendOn,
    Submit,
    Verdict,
)
from supplier_agent.domain.approval.decide import decide
from supplier_agent.domain.approval.events import Delegated, Event, RefusalReason, Refused, stamp
from supplier_agent.domain.approval.imported import is_imported
from supplier_agent.domain.approval.people import Actor, Caller
from supplier_agent.domain.approval.supplier_questions import forwards, open_question
from supplier_agent.domain.form.request import Request, as_given, with_changes
from supplier_agent.domain.rules.assessment import Assessment
from supplier_agent.domain.rules.findings import Reading
from supplier_agent.domain.rules.required_documents import ATTACHMENTS
from supplier_agent.model.gemini import Gemini
from supplier_agent.model.metering import charging
from supplier_agent.people.directory import Directory
from supplier_agent.policy.live_pack import LivePack
from supplier_agent.register.suppliers import Supplier
from supplier_agent.service.form import Form
from supplier_agent.service.queries import Queries
from supplier_agent.service.uploads import Upload, attach
from supplier_agent.store.cases import Cases
from supplier_agent.store.ledger.blobs import content_hash, get_blob, put_blob
from supplier_agent.store.queue.receipts import recall, remember
from supplier_agent.text.addresses import parse_address
from supplier_agent.text.dates import parse_date
from supplier_agent.text.errors import Denied, FieldErrors, InputError, KeyReused
from supplier_agent.text.values import Value
from supplier_agent.workflow.gate_inputs import context_now, today

REPEAT_WINDOW = timedelta(days=30)


@dataclass(frozen=True)
class Outcome:
    case: Case
    refusal: RefusalReason | None = None
    repeated: bool = False  # The same request was already there.

    @property
    def status(self) -> str:
        return "APPROVED_ALREADY_RECORDED" if self.repeated and self.case.record else self.case.status


class Service(Queries):
    """`once` names one delivery of a command: a second with the same name gets the first one's outcome."""

    def __init__(
        self, cases: Cases, live_pack: LivePack, directory: Directory, sanctions: Sanctions, gemini: Gemini | None
    ) -> None:
        super().__init__(cases, directory)
        self._live_pack, self._sanctions, self._gemini = live_pack, sanctions, gemini
        self.form = Form(live_pack, sanctions)

    def submit(
        self, raw: Mapping[str, object], caller: Caller, once: str | None = None, *, files: Sequence[Upload] = ()
    ) -> Outcome:
        actor = self.member(caller)
        request = self._read_answers(raw)
        request_id, supersedes = request.request_id, None
        if request_id and is_imported(request_id):
            raise InputError("An id of that form names an imported supplier. Use another, or leave the id out.")
        if request.supersedes and is_imported(request.supersedes):
            agreement = self._renewals.get(request.supersedes)
            if agreement is None or not self._reader(caller)(agreement):
                raise Denied("There is no such imported supplier that you may renew. Its owner and the admins may.")
            supersedes = agreement.id
        elif request.supersedes:
            earlier = self.read(request.supersedes, caller)
            if not earlier.finished:
                raise InputError(f"{earlier.id} is still open, so it cannot be superseded. Amend it instead.")
            if earlier.confidential and not request.answers.get("confidential"):
                raise InputError(f"{earlier.id} is confidential, so the request that supersedes it must be too.")
            # A renewal that failed hands on what it was to replace.
            supersedes = earlier.id if earlier.record else earlier.context.replaces or earlier.id
        elif request_id is None and caller.door == "slack" and not files:
            request_id = self._approved_twin(as_given(request.answers, request.conversions), actor)
        command = Submit(request.answers, request.conversions, supersedes, attach((), files))
        content = ""
        if once and caller.door == "rest":  # There the caller chooses the name, and may use it again by mistake.
            given = sorted(as_given(request.answers, request.conversions).items())
            content = content_hash(repr((given, request_id, request.supersedes, command.attachments)).encode())
        return self._run(request_id, command, actor, once, files, content)

    def amend(
        self,
        request_id: str,
        changes: Mapping[str, object],
        caller: Caller,
        once: str | None = None,
        *,
        revision: int | None = None,
        comment: str = "",
        files: Sequence[Upload] = (),
        detach: Collection[str] = (),
    ) -> Outcome:
        """`revision` is the one that the caller saw. Answers that `changes` does not name stay as they are."""
        case = self.case(request_id)
        actor = self._directory.checked_actor(caller)
        request, attachments = Request({}, None, {}), case.attachments
        # Anyone else, and an edit of an older revision, is refused before its words are read.
        if is_party(case, actor) and revision in (None, case.revision):
            attachments = attach(case.attachments, files, detach)
            request = self._read_answers(with_changes(case.given, changes, self._live_pack.pack.gate.book.fields))
        command = Amend(revision or case.revision, request.answers, request.conversions, comment, attachments)
        return self._run(case.id, command, actor, once, files)

    def attach_signed(self, request_id: str, file: Upload, caller: Caller, once: str | None = None) -> Outcome:
        """Compare the signed contract with what was approved."""
        from supplier_agent.diligence.documents.reader import read_document  # Slow to load, and few commands need it.

        case, actor, attachment = self.case(request_id), self._directory.checked_actor(caller), file.attachment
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
        return self._run(case.id, AttachSigned(attachment, reading, self._overseers(case)), actor, once, [file])

    def _overseers(self, case: Case) -> tuple[str, ...]:
        """Its approvers or, if the rules cleared it, those who would have been."""
        return tuple(approval.by for approval in case.approvals) or tuple(
            sorted(self._directory.reachable("directors"))
        )

    def answer(
        self, request_id: str, text: str, caller: Caller, once: str | None = None, *, question: str | None = None
    ) -> Outcome:
        """To an approver's question, or else to the first that the rules ask. `question` is the key that was seen."""
        case = self.case(request_id)
        if case.asks and (asked := open_question(case)) and question in (None, asked.key):
            if case.asks[0].asks == ATTACHMENTS:
                raise InputError("That question asks for a document. Amend the request, and attach it.")
            if not text.strip():
                raise InputError("The answer is empty. Give one, and try again.")
            return self.amend(case.id, {case.asks[0].asks: text}, caller, once, revision=case.revision)
        return self.execute(case.id, Answer(text, question), caller, once)

    def send_on(
        self,
        request_id: str,
        address: str,
        caller: Caller,
        once: str | None = None,
        *,
        question: str | None = None,
        wording: str = "",
    ) -> Outcome:
        """Have the open question mailed to the supplier. `question` is the key of the one that the caller saw."""
        if not self._directory.has_mail:
            raise InputError("Mail is not set up. An admin must set SMTP_URL and MAIL_FROM.")
        address = parse_address(address)
        command = SendOn(address, self._directory.can_mail(address), question, wording)
        return self.execute(request_id, command, caller, once)

    def agree_to_send(self, request_id: str, forward: int, caller: Caller, once: str | None = None) -> Outcome:
        """To one mail to an address outside the allowed domains. `forwards(case)` has the numbers."""
        return self.execute(request_id, AgreeToSend(forward), caller, once)

    def answer_as_supplier(
        self, request_id: str, forward: int, text: str, files: Sequence[Upload] = (), once: str | None = None
    ) -> Outcome:
        """Only for the holder of that mail's link. They act under a name that no person can have."""
        case, attachments = self.case(request_id), attach((), files)
        for fault in filter(None, (file.fault for file in attachments)):
            raise InputError(fault)
        command = AnswerAsSupplier(forward, text, attachments)
        return self._run(case.id, command, Actor("the supplier", "mail"), once, files)

    def take_over(self, request_id: str, forward: int, caller: Caller, once: str | None = None) -> Outcome:
        """The requester gives the supplier's answer as their own."""
        case = self.read(request_id, caller)
        sent = forwards(case).get(forward)
        if not (sent and sent.current and (reply := sent.reply)):
            raise Denied(f"{case.id} has no such answer from the supplier to a question that is still open.")
        if not reply.attachments:
            return self.answer(case.id, reply.text, caller, once)
        with self._cases.database.read() as connection:
            files = [Upload(file.name, get_blob(connection, file.hash)) for file in reply.attachments]
        comment = f"Taken over from the answer of {reply.address}."
        return self.amend(case.id, {}, caller, once, revision=case.revision, comment=comment, files=files)

    def _read_answers(self, raw: Mapping[str, object]) -> Request:
        """With each person by their one id."""
        pack = self._live_pack.pack
        request = self.form.read(raw)
        for name in (field.name for field in pack.gate.book.fields if field.type == "person"):
            if name in request.answers:
                person = self._directory.identify(Caller(str(request.answers[name]), "system"))
                if not self._directory.is_active(person.id):
                    raise FieldErrors({name: "Name a full member of this workspace."})
                request.answers[name] = person.id
        return request

    def check(self, raw: Mapping[str, object], caller: Caller) -> Assessment:
        """What the gate would say now, with the supplier's history."""
        actor, gate, request = self.member(caller), self._live_pack.pack.gate, self._read_answers(raw)
        case = Case("", requester=actor.id, answers=request.answers, conversions=request.conversions)
        context = context_now(self._directory, self._sanctions, gate.book, case)
        with self._cases.database.read() as connection:
            return gate.assess(*self._register.inform(connection, case, gate.book, context))

    def _approved_twin(self, answers: dict[str, Value], actor: Actor) -> str | None:
        """Nobody types an id in Slack, so there the same words from the same person are the same request."""
        recently = stamp(datetime.now(UTC) - REPEAT_WINDOW)
        for row in self.requests(20, requester=actor.id):
            likely = row["supplier_name"] == answers["supplier_name"] and row["submitted_at"] > recently
            if likely and (case := self._cases.get(row["request_id"])).record and case.given == answers:
                return case.id
        return None

    def execute(self, request_id: str, command: Command, caller: Caller, once: str | None = None) -> Outcome:
        case = self.case(request_id)
        return self._run(case.id, command, self._actor(caller, _groups_for(command, case)), once)

    def precheck(self, request_id: str, command: Command, caller: Caller) -> Outcome:
        """Try a command before its details are typed. Only a refusal is stored."""
        case = self.case(request_id)
        actor = self._actor(caller, _groups_for(command, case))
        with self._cases.database.write() as connection:
            case = self._cases.hold(connection, case.id)
            events = decide(case, command, actor, today())
            if _refusal(events):
                self._cases.save(connection, case, events, actor)
        return Outcome(case, _refusal(events))

    def _run(
        self,
        request_id: str | None,
        command: Command,
        actor: Actor,
        once: str | None,
        files: Sequence[Upload] = (),
        content: str = "",
    ) -> Outcome:
        with self._cases.database.write() as connection:
            if earlier := recall(connection, once):
                if earlier.get("content", "") != content:
                    raise KeyReused("That key was used for a request with other content. Use a new key for this one.")
                return Outcome(self._cases.load(connection, earlier["id"]), earlier["refusal"], earlier["repeated"])
            case = self._cases.hold(connection, request_id or self._cases.next_id(connection))
            events = decide(case, command, actor, today())
            self._cases.save(connection, case, events, actor)
            refusal = _refusal(events)
            for file in files if events and not refusal else ():
                if file.attachment.hash:
                    put_blob(connection, file.data)
            if not (refusal and actor.door == "mail"):  # There `once` names a link, which a refusal must not spend.
                result = {"id": case.id, "refusal": refusal, "repeated": not events, "content": content}
                remember(connection, once, result)
        return Outcome(case, refusal, repeated=not events)

    def decline_renewal(self, line_id: str, caller: Caller, once: str | None = None) -> bool:
        """False if it was marked so before."""
        actor = self.member(caller)
        agreement = self._renewals.own(line_id, actor)
        if is_imported(agreement.id):
            self._renewals.decline_imported(agreement.id, actor)
        elif self._run(agreement.id, DeclineRenewal(), actor, once).refusal:
            raise Denied(f"{agreement.id} is not an approval with an end date, so there is nothing to renew.")
        return not agreement.declined

    def suspend(self, name: str, reason: str, caller: Caller, *, suspended: bool = True) -> Supplier:
        return self._register.set_suspended(name, suspended, reason, self.member(caller, "admins"))

    def delegate(self, caller: Caller, to: str, first: str | None, last: str) -> Delegated:
        return self._delegations.begin(self.member(caller), to, parse_date(first) if first else None, parse_date(last))

    def undelegate(self, caller: Caller) -> Delegated | None:
        return self._delegations.end(self.member(caller))


def _groups_for(command: Command, case: Case) -> set[str]:
    """Each group costs a look-up, so only those that can matter."""
    if isinstance(command, Verdict):
        return case.approver_groups | ({"admins"} if case.context.suspended else set())
    return case.approver_groups if isinstance(command, SendOn | AgreeToSend) else {"admins"}


def _refusal(events: list[Event]) -> RefusalReason | None:
    return next((event.reason for event in events if isinstance(event, Refused)), None)
