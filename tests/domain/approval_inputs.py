"""The state machine's raw material, and its translation into the domain's terms."""

from hypothesis import strategies as st

from supplier_agent.domain.approval.people import Actor
from supplier_agent.domain.rules.gate import Gate
from supplier_agent.domain.rules.rulebook import Rulebook
from tests.domain.approval_model import ESCALATION, FALLBACK, Clause, Step

GROUPS = ["directors", "legal", "security"]
NAMES = ["ann", "bo", "cy", "di", "ed", "flo"]
CHANGES = [{"purpose": purpose, "term_months": 12} for purpose in "abcd"] + [
    *({"annual_spend_usd": spend} for spend in ("50000.00", "75000.00", "75001.00")),
    *({}, {"on_behalf_of": "zed"}, {"confidential": True}),
]
FLAWS = [{"card": "old"}, {"card": None}, {"outsider": True}, {"words": " "}, {"kind": "confirm"}, {"kind": "approve"}]

clauses = st.builds(
    Clause,
    st.builds(
        Step,
        st.integers(1, 3),
        st.sampled_from(["confirm", "approve", "exception"]),
        st.sampled_from([("security",), ("legal",), ("directors",), ("directors", "legal")]),
    ),
    threshold=st.sampled_from([0, 0, 75000, 75001]),
    count=st.sampled_from([1, 1, 2]),
    repeat=st.sampled_from([False, False, True]),
    years=st.sampled_from([None, 1, 2]),
)
seeds = st.integers(0, 2**32)  # One draw for many moves: a draw for each choice is too slow to reach records.


def gate_for(model):
    rules = [
        {"when": f"annual_spend_usd >= {clause.threshold}", "count": clause.count, "repeat": clause.repeat}
        | {"then": clause.step.kind, "by": clause.step.by, "stage": clause.step.stage}
        | {"valid_months": clause.years and clause.years * 12}
        for clause in model.clauses
    ]
    rules.append({"when": f"annual_spend_usd >= {model.block_from}", "then": "block"})
    rules += [{"when": "term_months > 60", "then": "block"}] * model.needs_term
    rules.append({"when": "true", "then": "task", "by": "legal", "message": "Sign it.", "deadline_days": 1})
    rules = [rule | {"policy": f"POL-{number}"} for number, rule in enumerate(rules)]
    reminders = {"escalate_after_hours": 1, "escalate_to": ESCALATION}
    return Gate(Rulebook.model_validate({"rule": rules, "fallback": FALLBACK, "reminders": reminders}))


def actor_of(person, door, **more):
    person_id = person.name.upper() if door == "slack" else person.name  # Each door spells a person differently.
    return Actor(person_id, door, f"{person.name}@example.com", person.groups, **more)
