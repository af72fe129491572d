"""The request form, as the pack in force asks it."""

from collections.abc import Mapping

from cachetools.func import ttl_cache

from supplier_agent.diligence.sanctions.lists import Sanctions
from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.form.currency import rates_on
from supplier_agent.domain.form.fields import Field
from supplier_agent.domain.form.request import Request, parse_request
from supplier_agent.domain.rules.assessment import Assessment
from supplier_agent.domain.rules.facts import SCREENING, facts_of
from supplier_agent.domain.rules.findings import Screening
from supplier_agent.people.directory import Directory
from supplier_agent.policy.live_pack import LivePack
from supplier_agent.workflow.gate_inputs import context_now, today


class Form:
    """The pack's questions, less those that the bot can answer itself. It never waits for the pack to reload."""

    def __init__(self, live_pack: LivePack, sanctions: Sanctions | None) -> None:
        self._live_pack = live_pack
        self._screens = ttl_cache(1, 1)(lambda: bool(sanctions and Screening(lists=sanctions.states()).conclusive))

    @property
    def fields(self) -> tuple[Field, ...]:
        unasked = {"required": False, "in_form": False} if self._screens() else {}
        return tuple(f.model_copy(update=unasked) if f.name == SCREENING else f for f in self._live_pack.fields)

    def read(self, raw: Mapping[str, object]) -> Request:
        return parse_request(raw, self.fields, rates_on(today(), self._live_pack.prose.gate.book.rates))


def dry_run(
    live_pack: LivePack, directory: Directory, raw: Mapping[str, object], sanctions: Sanctions | None = None
) -> Assessment:
    """What the gate would say of a supplier that is new to us. It needs no store."""
    gate = live_pack.pack.gate
    request = Form(live_pack, sanctions).read(raw)
    context = context_now(directory, sanctions, gate.book, Case("", answers=request.answers))
    return gate.assess(facts_of(gate.book, request.answers, request.conversions, screening=context.screening), context)
