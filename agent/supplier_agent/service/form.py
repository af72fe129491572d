"""The request form as the pack in force asks it, and the dry run of its answers."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from cachetools.func import ttl_cache

from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.people import Caller
from supplier_agent.domain.form.fields import Field
from supplier_agent.domain.form.request import Request, parse_request, spell_out
from supplier_agent.domain.rules.assessment import Assessment
from supplier_agent.domain.rules.facts import SCREENING, after_the_fact, facts_of
from supplier_agent.policy.live_pack import LivePack
from supplier_agent.register.suppliers import Register
from supplier_agent.text.errors import FieldErrors
from supplier_agent.workflow.gate_inputs import GateInputs


class Form:
    """The pack's questions, less those that the bot can answer itself."""

    def __init__(self, live_pack: LivePack, inputs: GateInputs) -> None:
        self._live_pack, self._directory, self._inputs = live_pack, inputs.directory, inputs
        self._screens = ttl_cache(1, 1)(inputs.screens)

    @property
    def fields(self) -> tuple[Field, ...]:
        unasked = {"required": False, "in_form": False} if self._screens() else {}
        return tuple(f.model_copy(update=unasked) if f.name == SCREENING else f for f in self._live_pack.fields)

    def latest_fields(self) -> tuple[Field, ...]:
        """Returns every question, once an edited pack is loaded."""
        return self._live_pack.pack.gate.book.fields

    def read(self, raw: Mapping[str, object]) -> Request:
        """Checks the answers, without waiting for Slack or for the pack to reload."""
        return parse_request(raw, self.fields, self._inputs.exchange(self._live_pack.prose.gate.book))

    def spell_out(self, typed: Mapping[str, Any], *, ask: bool) -> dict[str, Any]:
        """Writes a typed price in full, so that it cannot be read in another way later."""
        return spell_out(typed, self._live_pack.prose.gate.book.currency, ask=ask)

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
        gate, request = self.live_pack.pack.gate, Form(self.live_pack, self.inputs).resolve(raw)
        case = Case("", requester=requester, answers=request.answers, conversions=request.conversions)
        context = self.inputs.context(gate.book, case)
        if self.register:
            return gate.assess(*self.register.background.preview(case, gate.book, context))
        facts = facts_of(gate.book, case.answers, case.conversions, exchange=self.inputs.exchange(gate.book))
        return gate.assess(facts + after_the_fact(gate.book, facts, context.today), context)
