"""The gate: fixed rules over facts. No model takes part."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import product
from typing import NamedTuple

from supplier_agent.domain.form.fields import (
    BUDGET_LEFT,
    HAS_BUDGET,
    KIND,
    NUMERIC,
    OVER_BUDGET,
    PRICE_RISE,
    SOC2_OPINION,
    SOC2_TYPE,
    WORKED_OUT_FROM,
    Field,
)
from supplier_agent.domain.rules import built_in_checks as built_in
from supplier_agent.domain.rules.assessment import (
    Assessment,
    Check,
    Claim,
    Context,
    Fact,
    Flag,
    FollowUp,
    GateStatus,
    Step,
)
from supplier_agent.domain.rules.condition_source import conjuncts
from supplier_agent.domain.rules.conditions import Condition, ConditionError, Declared, FactValues, Options, Taken
from supplier_agent.domain.rules.facts import AFTER_THE_FACT
from supplier_agent.domain.rules.questions import Questions
from supplier_agent.domain.rules.required_documents import ATTACHMENTS, question_for
from supplier_agent.domain.rules.rulebook import Rule, Rulebook
from supplier_agent.text.company_names import ledger_key
from supplier_agent.text.errors import InputError, SetupError
from supplier_agent.text.money import MAX_AMOUNT
from supplier_agent.text.values import Value

# What holds with no start, and with nothing in the register.
_UNLESS_KNOWN: dict[str, Value] = {AFTER_THE_FACT: False, KIND.name: "new", PRICE_RISE.name: "0"}
_UNLESS_KNOWN |= {SOC2_OPINION.name: "none", SOC2_TYPE.name: "0"}  # And with no report.
# No budget is no limit.
_UNLESS_KNOWN |= {HAS_BUDGET.name: False, OVER_BUDGET.name: False, BUDGET_LEFT.name: str(MAX_AMOUNT)}
_LATER = ("notify", "task")  # The effects that wait for the approval.
_MESSAGES = {
    "block": "This rule is not met.",
    "approve": "This needs approval from {by}.",
    "confirm": "This must be confirmed by {by}.",
    "exception": "This departs from policy, and needs an exception from {by}.",
}


class _Compiled(NamedTuple):
    rule: Rule
    condition: Condition
    idle: Check  # Its result when it does not fire.
    fired: built_in.Result  # And when it does, as far as that is the same for every request.
    asking: dict[str, Check]  # And when it lacks each of its facts.
    follow_up: FollowUp | None


class Gate:
    def __init__(self, book: Rulebook) -> None:
        self.book = book
        self._fields = {field.name: field for field in book.facts}
        self._declared = Declared(book.facts)
        self._defaults = {name: [value] for name, value in _UNLESS_KNOWN.items() if book.derives(name)}
        rules = [self._prepare(number, rule) for number, rule in enumerate(book.rules, 1)]
        # Rules that read the rating run last, and do not feed it.
        self._early = [one for one in rules if "risk" not in one.condition.facts]
        self._late = [one for one in rules if "risk" in one.condition.facts]
        self._auto_clear = self._compile("auto_clear", book.auto_clear.when) if book.auto_clear else None
        conditions = {f.name: self._compile(f"the field {f.name}", f.when) for f in book.fields if f.when}
        self.questions = Questions(book, conditions)

    def _prepare(self, number: int, rule: Rule) -> _Compiled:
        condition = self._compile(f"rule {number} ({rule.policy})", rule.when)
        idle = Check(
            policy_id=rule.policy,
            name=rule.name or rule.policy,
            effect=rule.then,
            fired=False,
            facts=tuple(dict.fromkeys(self.book.twins.get(name, name) for name in condition.facts)),
            internal=rule.internal,
            risk=rule.risk,
        )
        sources = {name: self._fields[WORKED_OUT_FROM.get(name, name)] for name in condition.facts}
        asking = {name: _fired(idle, effect="ask", asks=f.name, message=f.prompt) for name, f in sources.items()}
        return _Compiled(rule, condition, idle, self._effect(rule, idle), asking, _follow_up(rule))

    def _effect(self, rule: Rule, idle: Check) -> built_in.Result:
        if rule.document:
            return _fired(idle, asks=ATTACHMENTS), None
        if rule.then == "ask":
            field = self._fields.get(rule.fact)  # `policies check` also loads rules that name no field.
            return _fired(idle, asks=rule.fact, message=rule.message or (field.prompt if field else "")), None
        if rule.then == "notify" or rule.then == "task":
            return _fired(idle), None
        message = rule.message or _MESSAGES[rule.then].format(by=" or ".join(rule.by))
        if rule.then == "block":
            return _fired(idle, message=message, fix=rule.fix or f"Meet {rule.policy}, then amend the request."), None
        step = Step(
            kind=rule.then,
            stage=rule.stage,
            groups=tuple(sorted(set(rule.by))),
            policy_ids=(rule.policy,),
            count=rule.count,
            repeat=rule.repeat,
            deadline_days=rule.deadline_days,
        )
        months = rule.valid_months or (built_in.CONFIRMATION_MONTHS if rule.then == "confirm" else None)
        return _fired(idle, message=message, fix=rule.fix, step=step.key, valid_months=months), step

    def _compile(self, place: str, when: str) -> Condition:
        """Try the rule on sample facts, so that a fault shows when the pack loads and not on a request."""
        fields = self.book.facts
        try:
            condition = Condition(when, fields)
            # Each clause alone too, because a false one hides the fault of the next.
            for part, high in product([condition, *(Condition(c, fields) for c in conjuncts(when))], (False, True)):
                part.holds(self._declared.inputs({field.name: _sample(field, high) for field in fields}, Context()))
        except ConditionError as error:
            raise SetupError(
                f"rules.toml: {place} fails on sample facts: {error}. "
                "Compare numbers with numbers, and write 2.0 rather than 2 in arithmetic."
            ) from error
        except (SetupError, InputError) as error:
            raise SetupError(f"rules.toml: {place}: {error}") from error
        return condition

    def assess(self, facts: Sequence[Fact], context: Context, flags: tuple[Flag, ...] | None = None) -> Assessment:
        """Judge the facts. `flags` are those that were raised at the time, for a request that is judged again."""
        options = self._options(facts)
        flags = built_in.flags_for(facts, context) if flags is None else flags
        results = list(built_in.built_in_checks(str(options.get("supplier_name", [""])[0]), context))
        given = FactValues(options, self._declared, context)
        built = len(results)
        results += [self._judge(one, given, context) for one in self._early]
        risk = built_in.rate([check for check, _ in results], flags, context)
        if self._late or self._auto_clear:
            given = FactValues(options | {"risk": [risk.level]}, self._declared, context)
        results += [self._judge(one, given, context) for one in self._late]
        judged = zip(self._early + self._late, results[built:], strict=True)
        later = [
            one.follow_up for one, (check, _) in judged if one.follow_up and check.fired and check.effect in _LATER
        ]
        checks = [check for check, _ in results if check.effect not in _LATER]
        steps = _merged([step for _, step in results if step])
        fired = sorted((check for check in checks if check.fired), key=lambda check: check.effect != "block")
        policy_ids = [check.policy_id for check in fired]

        warnings = [flag for flag in flags if flag.kind != "rate"]  # A pack does not stop clearing as its rates age.
        needs_a_person = bool(steps or warnings or True in options.get("confidential", ()))
        status = _status_by_rules(fired, steps)
        if status == "HUMAN_REVIEW_REQUIRED" and self.book.auto_clear and not needs_a_person and self._clears(given):
            status, policy_ids = "AUTO_CLEARED", [self.book.auto_clear.policy or ""]
        if status != "AUTO_CLEARED" and not any(step.kind == "approve" for step in steps):
            steps.append(_default_step(steps, context))
        cited = list(filter(None, policy_ids)) or filter(None, [self.book.default_policy])
        distinct = tuple(dict.fromkeys(cited))
        return Assessment(
            gate_status=status,
            checks=tuple(checks),
            steps=tuple(steps),
            policy_ids=distinct,
            flags=flags,
            risk=risk,
            follow_ups=_combined(later),
        )

    def _options(self, facts: Sequence[Fact]) -> Options:
        """Gather the values that each fact may have, with the defaults of those that were not given."""
        options: Options = {}
        for fact in facts:
            options.setdefault(fact.name, []).append(fact.value)
        options |= {name: options[stored] for name, stored in self.book.twins.items() if stored in options}
        return self._defaults | options

    def _clears(self, given: FactValues) -> bool:
        with suppress(ConditionError):
            if condition := self._auto_clear:
                return all(condition.holds(inputs) for _, inputs in given.of(condition))
        return False

    def _judge(self, compiled: _Compiled, given: FactValues, context: Context) -> built_in.Result:
        """Run one rule. Where sources disagree, the reading that asks for more review counts."""
        ways = given.of(compiled.condition)
        if len(ways) == 1:
            return self._run(compiled, ways[0], context)
        results = [self._run(compiled, taken, context) for taken in ways]
        check, step = max(
            results, key=lambda r: (r[0].fired, r[0].effect == "block", r[0].effect == "ask", bool(r[0].claim))
        )
        return check.model_copy(update={"compliant": _compliant(check, ways, results)}), step

    def _run(self, compiled: _Compiled, taken: Taken, context: Context) -> built_in.Result:
        (rule, condition, idle, (check, step), asking, _), (values, inputs) = compiled, taken
        try:
            if not condition.holds(inputs):
                return idle, None
        except ConditionError as error:
            cause = str(error)
            if absent := [name for name in condition.facts if name not in values]:
                return asking[min(absent, key=lambda name: name not in cause)], None
            fix = "Ask an admin to correct the rule."
            return _fired(idle, effect="block", message="This rule could not be checked.", fix=fix, error=cause), None

        if rule.document:
            name = str(values.get("supplier_name", ""))
            question = question_for(rule.document, rule.count, rule.least_cover(self.book.currency), name, context)
            return check.model_copy(update={"fired": bool(question), "message": question}), None
        if step and rule.then == "confirm":
            claim = _claim(rule, step.groups, condition, values)
            return built_in.spared(check.model_copy(update={"claim": claim}), step, context)
        return check, step


def _status_by_rules(fired: Sequence[Check], steps: Sequence[Step]) -> GateStatus:
    if any(check.effect == "block" for check in fired):
        return "BLOCKED"
    if any(check.effect == "ask" for check in fired):
        return "NEEDS_INFO"
    if any("directors" in step.groups for step in steps):
        return "DIRECTOR_REVIEW_REQUIRED"
    return "HUMAN_REVIEW_REQUIRED"


def _default_step(steps: Sequence[Step], context: Context) -> Step:
    """Make the approval that a request needs when no rule names an approver."""
    groups = ("reviewers", "directors") if "reviewers" in context.groups else ("directors",)
    return Step(groups=groups, stage=max([1, *(step.stage for step in steps)]))


def _fired(idle: Check, **found: object) -> Check:
    return idle.model_copy(update={"fired": True} | found)


def _compliant(check: Check, ways: Sequence[Taken], results: Sequence[built_in.Result]) -> dict[str, tuple[Value, ...]]:
    """List each fact's values that are in no reading with which the rule fired."""
    firing = [values for (values, _), (result, _) in zip(ways, results, strict=True) if result.fired]
    found = {}
    for name in check.facts if firing else ():
        given = dict.fromkeys(values[name] for values, _ in ways if name in values)
        departing = [values.get(name) for values in firing]
        if others := tuple(value for value in given if value not in departing):
            found[name] = others
    return found


def _claim(rule: Rule, groups: tuple[str, ...], condition: Condition, values: Mapping[str, Value]) -> Claim:
    names = {*(condition.facts if rule.scope is None else rule.scope), rule.fact} - {""}
    if isinstance(values.get(rule.fact, False), bool):  # It is vouched for as true, whatever the requester declared.
        names.discard(rule.fact)
    scope = {name: values.get(name, "") for name in sorted(names)}
    scope["supplier_name"] = ledger_key(str(values.get("supplier_name", "")))
    return Claim(policy_id=rule.policy, fact=rule.fact, groups=groups, scope=scope)


def _merged(steps: Sequence[Step]) -> list[Step]:
    """Merge steps of one kind with equal stage and groups. The stricter terms hold."""
    merged: dict[str, Step] = {}
    for step in sorted(steps, key=lambda step: step.stage):
        if (first := merged.setdefault(step.key, step)) is step:
            continue
        terms = {
            "policy_ids": tuple(dict.fromkeys(first.policy_ids + step.policy_ids)),
            "count": max(first.count, step.count),
            "repeat": first.repeat and step.repeat,
            "deadline_days": _sooner(first.deadline_days, step.deadline_days),
        }
        merged[step.key] = step.model_copy(update=terms)
    return list(merged.values())


def _follow_up(rule: Rule) -> FollowUp | None:
    if rule.then not in _LATER:
        return None
    return FollowUp(
        kind="task" if rule.then == "task" else "notify",
        what=(rule.message or rule.name) if rule.then == "task" else rule.message,
        groups=tuple(sorted(set(rule.by))),
        policy_id=rule.policy,
        deadline_days=rule.deadline_days,
    )


def _combined(follow_ups: Sequence[FollowUp]) -> tuple[FollowUp, ...]:
    """Make one of all that tell or give the same groups the same thing. The sooner deadline holds."""
    merged: dict[tuple[object, ...], FollowUp] = {}
    for new in follow_ups:
        key = (new.kind, new.what.casefold(), new.groups)
        if (first := merged.setdefault(key, new)) is not new:
            merged[key] = first.model_copy(update={"deadline_days": _sooner(first.deadline_days, new.deadline_days)})
    return tuple(merged.values())


def _sooner(*deadlines: int | None) -> int | None:
    return min(filter(None, deadlines), default=None)


def _sample(field: Field, high: bool) -> Value:
    if field.type == "yesno":
        return high
    if field.type in NUMERIC:
        return 10**9 if high else 1
    return field.choices[-high] if field.choices else "2000-01-01"
