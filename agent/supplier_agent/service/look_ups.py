"""Answers from the rules and the register, which need no model."""

from collections.abc import Callable
from dataclasses import dataclass

from supplier_agent.domain.form.price import SPEND, Price
from supplier_agent.domain.form.request import parse_request, spell_out
from supplier_agent.domain.rules.assessment import Assessment, Context
from supplier_agent.domain.rules.facts import SCREENING, facts_of
from supplier_agent.policy.live_pack import LivePack
from supplier_agent.policy.questions import Approvers, KnownSupplier
from supplier_agent.register.suppliers import Register
from supplier_agent.text.errors import InputError, SetupError
from supplier_agent.text.values import Value
from supplier_agent.workflow.gate_inputs import GateInputs


@dataclass(frozen=True)
class LookUps:
    """What reads the store is fetched only when a question needs it, so that asking never makes a store."""

    live_pack: LivePack
    inputs: Callable[[], GateInputs]
    register: Callable[[], Register | None]

    def approvers(self, price: str) -> Approvers | None:
        try:
            read_as, assessment = self._on_price_alone(price)
        except (InputError, SetupError):  # A price that cannot be read, or a pack with no rules, leaves the passages.
            return None
        blocks = tuple(check.message for check in assessment.blocks)
        steps = () if blocks else assessment.steps
        return Approvers(price=read_as.shown, steps=steps, blocks=blocks, policy_ids=assessment.policy_ids)

    def suppliers(self, need: str) -> tuple[KnownSupplier, ...]:
        register = self.register()
        rows = register.approved_for(need) if register else []
        return tuple(KnownSupplier(name=row.name, purpose=row.purpose) for row in rows)

    def _on_price_alone(self, price: str) -> tuple[Price, Assessment]:
        """Runs the rules for a new supplier with no customer data and clear screening."""
        gate, inputs = self.live_pack.pack.gate, self.inputs()
        book, exchange = gate.book, inputs.exchange(gate.book)
        optional = [field.model_copy(update={"required": False}) for field in book.fields]
        request = parse_request(spell_out({SPEND: price}, book.currency, ask=False), optional, exchange)
        answers: dict[str, Value] = {**request.answers, "handles_customer_data": False, SCREENING: "clear"}
        facts = facts_of(book, answers, request.conversions, exchange=exchange)
        groups, today = tuple(sorted(inputs.directory.groups)), inputs.clock().date().isoformat()
        context = Context(groups=groups, currency=book.currency, today=today)
        return Price.of(answers, request.conversions), gate.assess(facts, context)
