"""The questions that a request answers. The form, the JSON input and the rules all follow from them."""

import re
from collections.abc import Callable, Iterable
from decimal import Decimal
from typing import Literal

from supplier_agent.domain.form.currency import USD
from supplier_agent.text.company_names import country_code
from supplier_agent.text.dates import parse_date
from supplier_agent.text.errors import InputError
from supplier_agent.text.money import parse_amount, parse_number, show_amount
from supplier_agent.text.values import Frozen, Value, clean_text

FieldType = Literal[
    "text", "number", "money", "price", "months", "yesno", "choice", "multichoice", "date", "country", "person"
]
NUMERIC = ("number", "money", "price", "months")
MAX_TERM_MONTHS = 1200
BETWEEN_CHOICES = "; "  # A multiple choice is kept as one text, in the order of its choices.
_YES_NO = dict.fromkeys(("yes", "y", "true", "1"), True) | dict.fromkeys(("no", "n", "false", "0"), False)


class Field(Frozen):
    name: str
    label: str
    type: FieldType
    required: bool = False
    question: str = ""
    hint: str = ""
    choices: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()  # Short names for the inline command.
    max_length: int = 200
    describes_supplier: bool = False  # A change from the approved answer is flagged.
    in_form: bool = True  # Otherwise it is read from a contract, and asked only when a rule lacks it.
    when: str = ""  # It is asked, and required, only while this condition holds.
    folded: bool = False  # The form has it behind "More".
    watched: bool = False  # What the form shows depends on its answer.
    reading: str = ""  # How what was typed into it is read.

    @property
    def multiline(self) -> bool:
        return self.max_length > 200

    @property
    def prompt(self) -> str:
        return self.question or f"What is the answer to “{self.label}”?"

    def currency_in(self, companys: str) -> str:
        """Gives the currency in which a field of money counts."""
        return USD if self.name.endswith("_usd") else companys

    def parse(self, value: object) -> Value:
        return _PARSERS[self.type](self, value)

    def ticked(self, typed: str) -> list[str]:
        """Lists what is typed into a multiple choice, and nothing if it cannot be read."""
        try:
            return [choice for choice in str(self.parse(typed)).split(BETWEEN_CHOICES) if choice]
        except InputError:
            return []

    def show(self, value: Value, currency: str = USD) -> str:
        if self.type in ("money", "price"):
            return show_amount(str(value), self.currency_in(currency))
        if self.type == "yesno":
            return "yes" if value else "no"
        if self.type == "months":
            return "1 month" if value == 1 else f"{value} months"
        return str(value)


def _text(field: Field, value: object) -> str:
    if not isinstance(value, str):
        raise InputError("This must be text. Put it in quotes.")
    text = clean_text(value, field.max_length)
    return text if field.multiline else " ".join(text.split())


def _months(_: Field, value: object) -> int:
    found = re.fullmatch(r"([0-9]{1,4}(?:\.[0-9]{1,2})?)[ -]*(?:mo?s?|months?|(y|yrs?|years?))?", _word(value))
    unit = 12 if found and found[2] else 1
    months = Decimal(found[1]) * unit if found else 0
    if months % 1 or not 1 <= months <= MAX_TERM_MONTHS:
        raise InputError(f"Give whole months from 1 to {MAX_TERM_MONTHS:,}, such as 24 or “2 years”.")
    return int(months)


def _yes_no(_: Field, value: object) -> bool:
    if _word(value) not in _YES_NO:
        raise InputError("Answer yes or no.")
    return _YES_NO[_word(value)]


def _choice(field: Field, value: object) -> str:
    for choice in field.choices:
        if _word(choice) == _word(value):
            return choice
    raise InputError(f"Choose one of: {', '.join(field.choices)}.")


def _several(field: Field, value: object) -> str:
    """Reads a list, or a text with a semicolon, comma, bar or "and" between its choices."""
    known = {_word(choice): choice for choice in field.choices}
    longest_first = "|".join(map(re.escape, sorted(known, key=len, reverse=True)))
    one = re.compile(rf"({longest_first})(?:$| ?[;,|/+&][;, ]*(?:and )?| and )")
    text = ";".join(map(str, value)) if isinstance(value, list) else str(value)
    text = _word(clean_text(text, 10_000).replace("\n", ";")).strip(";, ")
    chosen, position = set(), 0
    while position < len(text):
        if not (found := one.match(text, position)):
            raise InputError(f"Choose one or more of: {BETWEEN_CHOICES.join(field.choices)}.")
        chosen.add(known[found[1]])
        position = found.end()
    return BETWEEN_CHOICES.join(choice for choice in field.choices if choice in chosen)


def _word(value: object) -> str:
    return " ".join(str(value).casefold().split())


_PARSERS: dict[FieldType, Callable[[Field, object], Value]] = {
    "text": _text,
    "money": lambda _, value: str(parse_amount(value)),
    "price": lambda _, value: str(parse_amount(value)),
    "number": lambda _, value: f"{parse_number(value).normalize():f}",
    "date": lambda _, value: parse_date(value).isoformat(),
    "months": _months,
    "yesno": _yes_no,
    "choice": _choice,
    "multichoice": _several,
    "country": lambda _, value: country_code(value),
    "person": _text,
}

KIND = Field(
    name="kind",
    label="Kind",
    type="choice",
    choices=("new", "renewal", "addition"),
    question="What kind of request is this?",
    hint="A renewal replaces what is approved for this supplier. An addition comes on top of it.",
    in_form=False,  # The form shows it where the register knows the supplier.
)
PRICE_RISE = Field(name="price_rise_percent", label="Price rise", type="number")

BUILT_IN = (
    Field(name="supplier_name", label="Supplier", type="text", required=True, aliases=("supplier", "name", "vendor")),
    Field(
        name="annual_spend_usd",
        label="Annual spend",
        type="price",
        required=True,
        question="Price",
        hint="Before tax, such as 75k a year, 5k/month or 8k once.",
        aliases=("spend", "amount", "price", "annual_spend"),
    ),
    Field(
        name="term_months",
        label="Contract term",
        type="months",
        question="How long is the contract?",
        hint="Such as 24 months or 3 years.",
        aliases=("term",),
    ),
    Field(name="starts_on", label="Start", type="date", question="When does it start?", aliases=("starts", "start")),
    Field(name="ends_on", label="End", type="date", question="What is its last day?", aliases=("ends", "end")),
    Field(name="needed_by", label="Needed by", type="date", question="By when do you need an answer?"),
    KIND,
    Field(name="purpose", label="Purpose", type="text", question="What is it for?", max_length=3000),
    Field(
        name="handles_customer_data",
        label="Handles customer data",
        type="yesno",
        required=True,
        question="Will the supplier handle customer data?",
        aliases=("data",),
    ),
    Field(
        name="security_review_complete",
        label="Security review finished",
        type="yesno",
        required=True,
        question="Is its security review finished?",
        aliases=("security",),
        when="handles_customer_data",
    ),
    Field(
        name="sanctions_screening",
        label="Sanctions screening",
        type="choice",
        required=True,
        choices=("clear", "pending", "hit"),
        aliases=("sanctions",),
    ),
    Field(name="website", label="Website", type="text", aliases=("domain", "url")),
    Field(name="tax_id", label="Tax id", type="text", max_length=40, aliases=("vat", "ein")),
    Field(name="country", label="Country", type="country", hint="Where the supplier is registered."),
    Field(
        name="on_behalf_of",
        label="Requested for",
        type="person",
        question="Are you asking for someone else?",
        aliases=("for",),
    ),
    Field(
        name="confidential",
        label="Confidential",
        type="yesno",
        question="Is this confidential?",
        hint="It then goes only to its approvers, in private, and to no AI model.",
    ),
)

_TERMS: tuple[tuple[str, FieldType, str, str], ...] = (
    ("auto_renews", "yesno", "Renews by itself", "Does the contract renew by itself?"),
    ("renewal_term_months", "months", "Renewal term", "How long does each renewal run?"),
    ("renewal_notice_days", "number", "Days of notice", "How many days' notice stops a renewal?"),
    ("governing_law", "text", "Governing law", "Which law governs the contract?"),
    ("liability_capped", "yesno", "Liability capped", "Does the contract cap liability?"),
    ("liability_cap_usd", "money", "Liability cap", "At what amount is liability capped?"),
    ("liability_cap_months", "number", "Liability cap in months of fees", "How many months' fees is the cap?"),
    ("payment_days", "number", "Days to pay", "Within how many days must an invoice be paid?"),
    ("renewal_rise_percent", "number", "Rise at renewal in percent", "By how many percent may a renewal cost more?"),
    ("uptime_percent", "number", "Uptime in percent", "What uptime does the contract promise, in percent?"),
    ("data_location", "text", "Data location", "Where will the data be kept?"),
)
CONTRACT = tuple(
    Field(name=name, type=kind, label=label, question=question, in_form=False) for name, kind, label, question in _TERMS
)

SOC2_OPINION = Field(
    name="soc2_opinion",
    label="SOC 2 opinion",
    type="choice",
    choices=("none", "unqualified", "qualified", "adverse", "disclaimer", "unread"),
)
SOC2_TYPE = Field(name="soc2_type", label="SOC 2 type", type="number")
HAS_BUDGET = Field(name="has_budget", label="Budget", type="yesno")
BUDGET_LEFT = Field(name="budget_left", label="Budget left after this", type="money")
OVER_BUDGET = Field(name="over_budget", label="Over budget", type="yesno")

# Facts that rules may use, but that no form asks for.
DERIVED = (
    Field(name="total_contract_value_usd", label="Total contract value", type="money"),
    Field(name="supplier_total_usd", label="12-month total with this supplier", type="money"),
    Field(name="annual_spend", label="Annual spend", type="money"),
    Field(name="total_contract_value", label="Total contract value", type="money"),
    Field(name="supplier_total", label="12-month total with this supplier", type="money"),
    Field(name="after_the_fact", label="Started before it was requested", type="yesno"),
    PRICE_RISE,
    SOC2_OPINION,
    SOC2_TYPE,
    HAS_BUDGET,
    BUDGET_LEFT,
    OVER_BUDGET,
    Field(name="risk", label="Risk", type="choice", choices=("green", "yellow", "red")),
)
# Each figure in the company's currency, with its name in dollars.
IN_DOLLARS = {name: f"{name}_usd" for name in ("annual_spend", "total_contract_value", "supplier_total")}
# The optional answer that each needs.
WORKED_OUT_FROM = dict.fromkeys(("total_contract_value", "total_contract_value_usd"), "term_months")
LISTS = ("missing", "groups")


def has_kinds(fields: Iterable[Field]) -> bool:
    """Says whether `kind` is the bot's question, since a pack may have one of its own by that name."""
    return any((field.name, field.hint) == (KIND.name, KIND.hint) for field in fields)
