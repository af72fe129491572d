"""The request form as the pack in force asks it, and the dry run of its answers."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from cachetools.func import ttl_cache

from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.kinds import to_renew
from supplier_agent.domain.approval.people import Caller
from supplier_agent.domain.approval.suppliers import department_key
from supplier_agent.domain.form.fields import KIND, Field, has_kinds
from supplier_agent.domain.form.price import PRICE, SPEND, Price
from supplier_agent.domain.form.request import Request, key_names, normal_key, parse_request, spell_out
from supplier_agent.domain.rules.assessment import Assessment
from supplier_agent.domain.rules.facts import after_the_fact, facts_of
from supplier_agent.policy.live_pack import LivePack
from supplier_agent.register.suppliers import Register
from supplier_agent.text.errors import FieldErrors, InputError
from supplier_agent.text.money import show_amount
from supplier_agent.text.values import Value, shorten
from supplier_agent.workflow.gate_inputs import GateInputs


class Form:
    """The pack's questions, less those that the bot can answer itself."""

    def __init__(self, live_pack: LivePack, inputs: GateInputs) -> None:
        self._live_pack, self._directory, self._inputs = live_pack, inputs.directory, inputs
        self._screens = ttl_cache(1, 1)(inputs.screens)

    @property
    def fields(self) -> tuple[Field, ...]:
        return self._live_pack.prose.gate.questions.unanswered(self._today(), screens=self._screens())

    def _today(self) -> str:
        return self._inputs.clock().date().isoformat()

    def fields_for(self, raw: Mapping[str, object]) -> tuple[Field, ...]:
        """Lists the fields as these answers leave them: a field with a condition is asked only while that holds."""
        questions = self._live_pack.prose.gate.questions
        return questions.fields(self._so_far(raw) if raw else {}, self._today(), screens=self._screens())

    def typed_fields(self, typed: Mapping[str, object]) -> tuple[Field, ...]:
        """Does the same for a form that is being filled in, and says how its price is read."""
        reading = {"reading": self._reading(typed)}
        fields = self.fields_for(self.spell_out(typed, ask=False))
        return tuple(field.model_copy(update=reading) if field.name == SPEND else field for field in fields)

    def _partly(self, raw: Mapping[str, object]) -> Request:
        """Reads the answers that have no fault, however few they are."""
        gate = self._live_pack.prose.gate
        fields = gate.questions.all_optional
        names, exchange = key_names(fields), self._inputs.exchange(gate.book)
        known = {key: value for key, value in raw.items() if normal_key(key) in names}
        try:
            return parse_request(known, fields, exchange)
        except FieldErrors as faults:
            sound = {key: value for key, value in known.items() if names[normal_key(key)] not in faults.errors}
            return self._partly(sound if sound != known else {})

    def _so_far(self, raw: Mapping[str, object]) -> dict[str, Value]:
        book, request = self._live_pack.prose.gate.book, self._partly(raw)
        if request.answers.keys().isdisjoint((SPEND, PRICE)):
            return request.answers
        facts = facts_of(book, request.answers, request.conversions, exchange=self._inputs.exchange(book))
        return {fact.name: fact.value for fact in facts}

    def _reading(self, typed: Mapping[str, object]) -> str:
        """Says how the typed price is read, with the figures that follow from it, or what is unclear about it."""
        if not str(typed.get(SPEND) or "").strip():
            return ""
        try:
            self.read(self.spell_out(typed, ask=True))
        except FieldErrors as faults:
            if SPEND in faults.errors:
                return faults.errors[SPEND]
        book, spelled = self._live_pack.prose.gate.book, self.spell_out(typed, ask=False)
        request, values = self._partly(spelled), self._so_far(spelled)
        parts = [Price.of(request.answers, request.conversions).shown]
        for name, words in (("annual_spend", "a year"), ("total_contract_value", "in total")):
            if (figure := values.get(book.twins.get(name, name))) is None:
                continue
            amount = show_amount(str(figure), book.currency)
            if not parts[0].startswith(f"{amount} "):  # A one-off must not read as a yearly price too.
                parts.append(f"{amount} {words}")
        return f"“{shorten(str(typed[SPEND]), 60)}” is read as {', '.join(parts)}."

    def latest_fields(self) -> tuple[Field, ...]:
        """Returns every question, once an edited pack is loaded."""
        return self._live_pack.pack.gate.book.fields

    def read(self, raw: Mapping[str, object]) -> Request:
        """Checks the answers, without waiting for Slack or for the pack to reload."""
        gate = self._live_pack.prose.gate
        exchange = self._inputs.exchange(gate.book)
        with suppress(FieldErrors):  # With every answer that could be required, no condition needs judging.
            return parse_request(raw, gate.questions.fullest(screens=self._screens()), exchange)
        return parse_request(raw, self.fields_for(raw), exchange)

    def spell_out(self, typed: Mapping[str, Any], *, ask: bool) -> dict[str, Any]:
        """Writes a typed price in full, so that it cannot be read in another way later."""
        return spell_out(typed, self._live_pack.prose.gate.book.currency, ask=ask)

    def with_department(self, raw: Mapping[str, object], requester: str) -> Mapping[str, object]:
        """Adds the imported department of the person for whom it is asked, unless the answers name one."""
        fields = self.latest_fields() if self._directory.staff() else ()
        field = next((each for each in fields if each.name == "department"), None)
        if field is None:
            return raw
        names = key_names(fields)
        given = {names.get(normal_key(key)): str(value).strip() for key, value in raw.items() if value is not None}
        owner = given.get("on_behalf_of") or requester
        if given.get(field.name) or not owner:
            return raw
        with suppress(InputError):  # The form's own check then says what is missing or wrong.
            department = self._directory.department(owner)
            key = department_key(department)
            choice = next((each for each in field.choices if department_key(each) == key), department)
            others = {name: value for name, value in raw.items() if names.get(normal_key(name)) != field.name}
            return others | {field.name: field.parse(choice)} if department else raw
        return raw

    def resolve(self, raw: Mapping[str, object]) -> Request:
        """Checks the answers against the latest pack, and names each person by their one id."""
        people = [field.name for field in self.latest_fields() if field.type == "person"]
        request = self.read(raw)
        for name in filter(request.answers.__contains__, people):
            person = self._directory.identify(Caller(str(request.answers[name]), "system"))
            if not self._directory.is_active(person.id):
                raise FieldErrors({name: "Name a full member of this workspace."})
            request.answers[name] = person.id
        return request


@dataclass(frozen=True)
class DryRun:
    """Says what the gate would say now, and stores nothing. Where there is no store, there is no `register`."""

    live_pack: LivePack
    inputs: GateInputs
    register: Register | None

    def __call__(self, raw: Mapping[str, object], caller: Caller | None = None) -> Assessment:
        requester = self.inputs.directory.member(caller).id if caller else ""
        gate, form = self.live_pack.pack.gate, Form(self.live_pack, self.inputs)
        request = form.resolve(form.with_department(raw, requester))
        case = Case("", requester=requester, answers=request.answers, conversions=request.conversions)
        context = self.inputs.context(gate.book, case)
        if self.register:
            case.supersedes = self._renewed(request, self.register)
            return gate.assess(*self.register.background.preview(case, gate.book, context))
        facts = facts_of(gate.book, case.answers, case.conversions, exchange=self.inputs.exchange(gate.book))
        return gate.assess(facts + after_the_fact(gate.book, facts, context.today), context)

    def _renewed(self, request: Request, register: Register) -> str | None:
        """Finds what a renewal would replace, among the supplier's agreements that anyone may know of."""
        rows = register.agreements(str(request.answers["supplier_name"]))
        kind = request.answers.get(KIND.name) if has_kinds(self.live_pack.pack.gate.book.fields) else None
        if request.supersedes and kind in (None, "renewal"):
            named = request.supersedes.casefold()
            return next((row.request_id for row in rows if row.request_id.casefold() == named), None)
        return to_renew(rows, self.inputs.clock().date()) if kind == "renewal" else None
