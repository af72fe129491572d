"""The contents of rules.toml."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import date
from decimal import Decimal
from difflib import get_close_matches
from functools import cached_property
from typing import Annotated, Any, Literal, Self, TypeVar, get_args

from pydantic import AfterValidator, BeforeValidator, ValidationError, model_validator
from pydantic import Field as Constraint

from supplier_agent.domain.form.currency import USD, Code, Exchange, Rate
from supplier_agent.domain.form.fields import DERIVED, IN_DOLLARS, Field
from supplier_agent.domain.form.pack_fields import MAX_FIELDS, OwnField, with_own
from supplier_agent.domain.rules.assessment import Effect
from supplier_agent.domain.rules.condition_source import required_groups
from supplier_agent.domain.rules.findings import MAX_ATTACHMENTS, Level
from supplier_agent.domain.rules.plain_conditions import as_cel
from supplier_agent.domain.rules.required_documents import KINDS
from supplier_agent.text.addresses import is_address, parse_domain
from supplier_agent.text.errors import SetupError, remedy
from supplier_agent.text.values import ONE_OR_MORE, Frozen, explain, nearest


def group_name(name: str) -> str:
    """Normalise a group's name: `Data Privacy` in a rule is GROUP_DATA_PRIVACY in the settings."""
    return name.strip().lower() if is_address(name.strip()) else re.sub(r"[\s-]+", "_", name.strip().lower())


def is_role(name: str) -> bool:
    """Say whether a name in `by` needs no group: the manager, the budget owner, or one person's mail address."""
    return name in ROLES or is_address(name)


Groups = Annotated[tuple[Annotated[str, AfterValidator(group_name)], ...], ONE_OR_MORE]
ROLES = ("manager", "budget_owner")  # Names in `by` that are not groups.
USUAL_NEXT_STEP = "This approves the supplier. It is no authority to sign or to pay: follow your usual process."
Sentence = Annotated[str, Constraint(max_length=500)]
Percent = Annotated[Decimal, BeforeValidator(lambda typed: str(typed).strip(" %")), Constraint(ge=0, le=100)]
Months = Annotated[int, Constraint(ge=1, le=120)]
Hours = Annotated[float, Constraint(ge=0, le=24 * 366)]
Names = Annotated[tuple[str, ...], ONE_OR_MORE]
Table = Annotated[dict[str, Names], AfterValidator(lambda table: {k.strip().casefold(): v for k, v in table.items()})]
Domains = Annotated[Names, AfterValidator(lambda names: tuple(map(parse_domain, names)))]
Day = Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
DAYS: tuple[Day, ...] = get_args(Day)


def _document_kind(typed: str) -> str:
    """Reads a kind that the bot knows, or one of the company's own. A misspelling must not pass for its own."""
    kind = group_name(typed)
    known = {group_name(words): name for name, words in KINDS.items()} | {name: name for name in KINDS}
    known |= {"soc2": "soc2_report", "soc_2": "soc2_report", "insurance": "insurance_certificate"}
    if kind in known:
        return known[kind]
    if not re.fullmatch(r"[^\W_]\w{1,39}", kind):
        raise ValueError("name it in 2 to 40 letters, digits and spaces")
    if near := get_close_matches(kind, known, n=1, cutoff=0.85):
        raise ValueError(f'did you mean "{known[near[0]]}"?')
    return kind


class Rule(Frozen):
    policy: str
    when: str
    then: Annotated[Effect, BeforeValidator(lambda value: str(value).strip().lower())]
    by: Groups = ()
    tell: Groups = ()  # Who hears of a block. These groups need not be set.
    stage: Annotated[int, Constraint(ge=1)] = 1
    count: Annotated[int, Constraint(ge=1, le=20)] = 1
    repeat: bool = False
    deadline_days: Annotated[int, Constraint(ge=1, le=260)] | None = None  # Working days, for a step or a task.
    fact: str = ""  # What is confirmed, or asked for.
    scope: Names | None = None  # The facts within which a confirmation holds. None: those in `when`.
    valid_months: Months | None = None
    document: Annotated[str, AfterValidator(_document_kind)] | None = None
    min_coverage: Annotated[Decimal, Constraint(ge=0)] = Decimal(0)  # In the pack's currency.
    min_coverage_usd: Annotated[Decimal, Constraint(ge=0)] = Decimal(0)
    risk: Annotated[Level, BeforeValidator(lambda level: str(level).lower())] = "green"
    name: Annotated[str, Constraint(max_length=80)] = ""
    message: Sentence = ""
    fix: Sentence = ""
    internal: bool = False  # It stays out of the guide for the supplier.

    def least_cover(self, currency: str) -> dict[str, Decimal]:
        """Gives the cover that the rule asks for, by currency. Of two sums in one currency the higher counts."""
        asked = sorted([(self.min_coverage, currency), (self.min_coverage_usd, USD)])
        return {code: amount for amount, code in asked if amount}


class AutoClear(Frozen):
    when: str
    policy: str | None = None


class Reminders(Frozen):
    after_hours: Hours = 24  # 0: never.
    escalate_after_hours: Hours = 0
    escalate_to: Groups = ()
    working_hours: tuple[Annotated[int, Constraint(ge=0)], Annotated[int, Constraint(le=24)]] = (9, 17)
    working_days: Annotated[
        tuple[Annotated[Day, BeforeValidator(lambda day: str(day).lower()[:3])], ...], Constraint(min_length=1)
    ] = DAYS[:5]

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.working_hours[0] >= self.working_hours[1]:
            raise ValueError("`working_hours` must end after they start, as in [9, 17]")
        if bool(self.escalate_after_hours) != bool(self.escalate_to):
            raise ValueError("`escalate_after_hours` and `escalate_to` go together")
        return self


_Conditional = TypeVar("_Conditional", Rule, OwnField, AutoClear)


class SpendCheck(Frozen):
    """How far payments may exceed an approval before the spend check lists them."""

    vat_percent: Percent = Decimal(0)
    tolerance_percent: Percent = Decimal(0)

    @property
    def factor(self) -> Decimal:
        return (1 + self.vat_percent / 100) * (1 + self.tolerance_percent / 100)


class DetailsTerms(Frozen):
    """How long a changed account or contact waits."""

    cooling_off_hours: Hours = 48
    contact_age_days: Annotated[float, Constraint(ge=0, le=366)] = 30


class Rulebook(Frozen):
    rules: tuple[Rule, ...] = Constraint(alias="rule", default=())
    default_policy: str | None = None  # Cited when no rule applies.
    own_fields: tuple[OwnField, ...] = Constraint(alias="field", default=(), max_length=MAX_FIELDS)
    currency: Code = USD  # Of thresholds, bare amounts and totals.
    rates: tuple[Rate, ...] = Constraint(alias="rate", default=())
    fallback: Groups = ()  # Who decides a step for which nobody is eligible.
    next_step: Sentence = USUAL_NEXT_STEP
    approval_months: Months = 12  # How long an approval with no contract term lasts.
    price_cut_keeps_approvals: bool = False
    mail_domains: Domains = ()  # Where mail may go with nobody's agreement.
    auto_clear: AutoClear | None = None
    reminders: Reminders = Reminders()
    spend_check: SpendCheck = SpendCheck()
    details: DetailsTerms = DetailsTerms()
    managers: Table = {}  # By the person for whom a request is made.
    budget_owners: Table = {}  # By department.

    @model_validator(mode="after")
    def _in_cel(self) -> Self:
        """Turns each `when` into CEL, so that nothing which reads one needs to know the plain forms."""
        facts = self.facts

        def in_cel(part: _Conditional) -> _Conditional:
            return part.model_copy(update={"when": as_cel(part.when, facts, self.currency)}) if part.when else part

        # The model is frozen for everyone but its own validation.
        vars(self).update(
            rules=tuple(map(in_cel, self.rules)),
            own_fields=tuple(map(in_cel, self.own_fields)),
            auto_clear=self.auto_clear and in_cel(self.auto_clear),
        )
        vars(self).update(fields=with_own(self.own_fields))
        return self

    @cached_property
    def fields(self) -> tuple[Field, ...]:
        """List the fields that a request answers."""
        return with_own(self.own_fields)

    @property
    def facts(self) -> tuple[Field, ...]:
        """List the facts that a rule may use."""
        own = {field.name for field in self.fields}
        return self.fields + tuple(field for field in DERIVED if field.name not in own)

    @cached_property
    def twins(self) -> dict[str, str]:
        """Map each name that is only another for a stored fact. In a dollar company, `annual_spend` is one."""
        own = {field.name for field in self.fields}
        return {name: usd for name, usd in IN_DOLLARS.items() if self.currency == USD and name not in own}

    @property
    def own_documents(self) -> list[str]:
        """List the kinds of document that the rules ask for and the bot cannot read."""
        return sorted({rule.document for rule in self.rules if rule.document} - KINDS.keys())

    def derives(self, name: str) -> bool:
        """Says whether a derived fact is the bot's, since a pack may have a field of its own by that name."""
        return all(field.name != name for field in self.own_fields)

    def with_rates(self, fetched: Iterable[Rate]) -> Self:
        """Adds fetched rates to its own, which a backtest needs for a draft in another currency."""
        return self.model_copy(update={"rates": (*fetched, *self.rates)})

    def exchange(self, day: date, fetched: Iterable[Rate] = ()) -> Exchange:
        return Exchange.on(day, self.currency, (*fetched, *self.rates))

    @property
    def policy_ids(self) -> list[str]:
        clearing = self.auto_clear.policy if self.auto_clear else None
        named = [*(rule.policy for rule in self.rules), self.default_policy, clearing]
        return list(dict.fromkeys(filter(None, named)))

    @property
    def groups(self) -> set[str]:
        """Name the groups that must be set. A rule may make its own optional, with `"name" in groups`."""
        named = {group for rule in self.rules for group in set(rule.by) - required_groups(rule.when)}
        return {name for name in (*named, *self.fallback, *self.reminders.escalate_to) if not is_role(name)}

    @property
    def addresses(self) -> list[str]:
        """List those whom the pack names by mail address."""
        named = {name for rule in self.rules for name in (*rule.by, *rule.tell)}
        return sorted(filter(is_address, {*named, *self.fallback, *self.reminders.escalate_to}))

    def uses(self, role: str) -> bool:
        return role in (*self.fallback, *self.reminders.escalate_to) or any(role in rule.by for rule in self.rules)

    def faults(self, rule: Rule) -> Iterator[str]:
        """Say what is wrong between a rule's keys. Each ends the sentence "Rule 3 …"."""
        if rule.then not in ("block", "ask") and not rule.by:
            yield 'says nothing of who decides. Add `by = ["directors"]`.'
        if (rule.document and rule.then != "ask") or (rule.least_cover(self.currency) and not rule.document):
            yield 'requires a document only with `then = "ask"` and `document`. Give both.'
        if rule.then == "task" and not (rule.message or rule.name):
            yield 'gives a task, but does not say what to do. Add a message, such as "Raise the purchase order".'
        if rule.deadline_days and rule.then in ("block", "ask", "notify"):
            yield f"has a deadline, but `{rule.then}` gives no group anything to do. Remove the deadline."
        if rule.document and rule.document not in KINDS:
            if rule.least_cover(self.currency):
                yield 'asks for cover, which is read only from `document = "insurance certificate"`.'
            if rule.count > MAX_ATTACHMENTS:
                yield f"asks for {rule.count} files, and a request can have {MAX_ATTACHMENTS}. Lower `count`."
        if rule.tell and rule.then != "block":
            yield 'has `tell`, which goes only with `then = "block"`. Those in `by` are told anyway.'
        asked = [field.name for field in self.fields]
        if rule.then == "ask" and not rule.document and rule.fact not in asked:
            yield f'must name the field that it asks for, as in `fact = "{nearest(rule.fact or rule.when, asked)}"`.'
        known = [field.name for field in self.facts]
        for name in filter(None, (rule.fact, *(rule.scope or ()))):
            if name not in known:
                yield f"names `{name}`, which is not a fact. Did you mean `{nearest(name, known)}`?"
        if "budget_owner" in rule.by and "department" not in known:
            yield "needs the budget owner, who is found by department. Add a Department column or question."


class NotToml(SetupError):
    def __init__(self, line: int, fault: str) -> None:
        super().__init__(f"rules.toml is {fault}")
        self.line, self.fault = line, fault


def parse_toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        at = re.search(r"at line (\d+)", str(error))
        line = int(at[1]) if at else text.rstrip().count("\n") + 1
        raise NotToml(line, f"not valid TOML: {error}. {remedy(text, line)}") from error


def parse_rules(text: str, *, with_matrix: bool = False) -> Rulebook:
    try:
        book = Rulebook.model_validate(parse_toml(text))
    except ValidationError as error:
        raise SetupError(f"rules.toml: {explain(error)}. See docs/rules.md for a rule's keys.") from error
    if not (book.rules or with_matrix):
        raise SetupError("rules.toml has no rule. Add a [[rule]], or put an approvals.csv beside it.")
    for number, rule in enumerate(book.rules, 1):
        for fault in book.faults(rule):
            raise SetupError(f"rules.toml: rule {number} {fault}")
    if book.currency != USD and (taken := IN_DOLLARS.keys() & {field.name for field in book.own_fields}):
        raise SetupError(f"rules.toml has a field named {min(taken)}, which `currency` needs. Rename the field.")
    declared = [f"the field {field.name}" for field in book.own_fields]
    declared += [f"the {rate.currency} rate of {rate.date}" for rate in book.rates]
    if twice := [name for name, count in Counter(declared).items() if count > 1]:
        raise SetupError(f"rules.toml gives {twice[0]} twice. Keep one.")
    return book
