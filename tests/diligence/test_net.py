"""What the reader cannot account for reaches a person, and a clean order does not."""

import random
from decimal import Decimal

import pytest

from supplier_agent.diligence.documents.reader import read_document
from supplier_agent.domain.form.currency import Exchange
from supplier_agent.domain.form.fields import CONTRACT
from supplier_agent.domain.rules.contracts import doubts, facts_in
from supplier_agent.domain.rules.facts import facts_of
from supplier_agent.domain.rules.findings import Reading, Term, Unsettled
from supplier_agent.domain.rules.unexplained import Ceiling, quoted_doubts
from tests.diligence.clean_orders import CLEAN_ORDERS
from tests.diligence.test_documents import ACORD, DPA, SOC2, W9, answering
from tests.diligence.test_requests import CLEARING, TINY, amend, listing, submit
from tests.harness import copy_pack
from tests.shared_data import SHARED, needs_shared
from tests.slack.test_card import count

PLAIN, NO_RENEWAL = CLEAN_ORDERS[0], CLEAN_ORDERS[3]
SUMS = ["$96,000", "USD 96000", "96k", "£48,000.00", "12.500,00 EUR", "ninety-six thousand dollars", "96,000", "$1.2M"]
SUMS += [
    "$80 per month",
    "$40 per seat for 200 seats",
    "300 users x $12",
    "CHF 9'600",
    "₹8,00,000",
    "$25 a week",
    "4500",
]
FEES = [
    "Platform fee: {}",
    "Customer shall also pay {}.",
    "Onboarding is charged at {}.",
    "| Implementation fee | {} |",
    "- Support costs {}",
    "From the second month the price becomes {}.",
    "Liability is capped at $1,000,000, and the set-up fee is {}.",
    "A minimum commitment of {} applies.",
    "Supplier shall maintain insurance, for which Customer pays {}.",
    "Total due: {}",
    "One-time setup fee: {}",
    "Total contract value: {}",
]
SUBJECTS = ["This Order", "Paid seats", "Your plan", "The subscription", "Everything above"]
GOES_ON = [
    "will auto-renew",
    "shall be renewed",
    "will roll over",
    "will carry on",
    "shall be extended",
    "will restart",
]
GOES_ON += ["will continue", "shall stay in force", "will be evergreen", "will be billed again", "will keep running"]
WHEN = [
    "each year",
    "for 36 months more",
    "unless you say otherwise",
    "after the end date",
    "until cancelled",
    "annually",
]
SENTENCES = [
    "If we do not hear from you, a fresh two-year period begins.",
    "Auto-renewal: Yes",
    "This Order does not renew, but each seat is re-subscribed yearly.",
    "It will not renew if you write to us first.",
    "It does not renew for less than 24 months.",
    "Cancel at least 90 days before the anniversary to avoid next year's charge.",
    "Thereafter, month to month.",
    "Der Vertrag verlängert sich stillschweigend.",
    "On expiry the pilot converts to a paid annual plan.",
    "Notice period: one quarter",
    "A new term starts the day that the old one ends.",
    "The licence has no end date.",
    "Customer must give 120 days' notice.",
    "The end date moves forward by a year each January.",
    "The Order continues for 12 months after the initial term.",
    "Insurance: $96,000 per year",
    "Supplier's liability is limited to $500 and hosting is $96,000.",
    "Seats: 250\nPrice per seat: $30",
    "| Item | Seats | Price per seat per month |\n|---|---|---|\n| Pro | 50 | $12 |",
    "Each of the 40 locations is billed $100.",
    "You will be charged annually until you leave.",
    "Upon expiry, Customer is enrolled in the Standard plan.",
    "Four instalments of $400 each.",
]
QUALIFIERS = """Fees for years two and three are double the first-year fee.
The fee shown is per month.
The above fee is payable for each of Customer's 12 offices.
Customer also pays 3% of all transaction volume processed.
Travel and expenses are billed at cost in addition.
Implementation is billed at $150 per hour on a time and materials basis.
A further $800 is due on go-live.
Hardware is leased at $70 per month.
Year 2 - 4800
The discount of $9,000 applies to the first year only.
Customer commits to a minimum of 500 seats.
Customer is liable for up to $25,000 in migration work.
The term is 36 months.
This is a three-year commitment.
Customer's card will be charged on each anniversary.
Billing type: Recurring
End date: None
You can cancel any time.
To avoid being charged for 2028, email us by 1 November.
Continued use after the End Date constitutes a twelve month order.
Overage: $0.10 per record; Customer's expected volume is 400,000 records a year.
The fee increases to list price after month three.
Shipping and installation are extra.
A data migration charge, to be quoted, will apply.
Payment schedule: $900 on signing, $900 in June and $900 in December.
Next billing date: 1 March 2028
The Order covers 1 March 2027 to 28 February 2030.
Minimum term: 12 months, then quarterly.""".splitlines()


def read(text, model=None):
    return read_document("order.md", text.encode(), "Pellucid Print", model)


def warnings(text, price=900):
    ceiling = Ceiling(Decimal(price), Decimal(price), Exchange(), "USD", 12)
    return [flag.text for flag in quoted_doubts(read(text), (), ceiling)]


def additions():
    fees = [fee.format(amount) for fee in FEES for amount in SUMS]
    return fees, [f"{who} {does} {when}." for who in SUBJECTS for does in GOES_ON for when in WHEN], SENTENCES


def with_addition(order, addition, chance):
    lines = order.split("\n")
    at = chance.randrange(1, len(lines))
    if lines[at].endswith(".") and not addition.startswith(("|", "-")) and chance.random() < 0.5:
        lines[at] += f" {addition}"
    else:
        lines.insert(at + 1, chance.choice(["{}", "\n{}\n"]).format(addition))
    return "\n".join(lines)


def test_the_net_fires_for_nothing_on_at_most_one_clean_order_in_ten():
    fired = [found for order in CLEAN_ORDERS if (found := warnings(order))]
    print(f"{len(fired)} of {len(CLEAN_ORDERS)}", *fired, sep="\n")
    assert len(CLEAN_ORDERS) >= 30 and len(fired) <= len(CLEAN_ORDERS) / 10


def test_words_that_make_an_order_dearer_or_longer_are_quoted():
    assert [words for words in QUALIFIERS if words not in " ".join(warnings(f"{PLAIN}\n{words}\n"))] == []


@pytest.fixture
def full(office):
    groups = {f"GROUP_{name}": "UOMAR" for name in ("LEGAL", "FINANCE", "SECURITY")}
    run = office.open(POLICY_DIR=str(copy_pack(office.folder / "pack", "full")), **groups)
    run.sanctions.load(listing("VORNHALT MARITIME TRADING LLC"))
    return run


def gate_of(run):
    """Gives a function that judges an order as the full pack does, on one request's answers, without storing it."""
    case = submit(run, ("order.md", PLAIN.encode()), **TINY, department="Engineering")
    gate = run.service.check.live_pack.pack.gate
    assert case.gate_status == "AUTO_CLEARED"

    def clears(order):
        readings = [read(order)]
        facts = facts_of(gate.book, case.answers, readings=readings, screening=case.context.screening)
        flags = doubts(readings, case.answers, gate.book.facts, Ceiling.of(case.price, facts, Exchange()))
        return gate.assess(facts, case.context.model_copy(update={"flags": tuple(flags)})).gate_status == "AUTO_CLEARED"

    return clears


def test_the_full_pack_never_clears_an_order_to_which_a_larger_fee_or_a_renewal_was_added(full):
    clears, chance = gate_of(full), random.Random(15)
    cleared = list(filter(clears, CLEAN_ORDERS))
    assert len(cleared) >= 30
    fees, renewals, others = additions()
    for addition in [*chance.sample(fees, 100), *chance.sample(renewals, 50), *others]:
        order = with_addition(chance.choice(cleared), addition, chance)
        assert not clears(order), order


@needs_shared
def test_the_orders_that_were_once_cleared_are_not(full):
    for name, supplier, price in (
        ("two-fees", "Quillon Observability", 900),
        ("plural-renewal", "Halden Metrics", 800),
    ):
        order = ("order.md", (SHARED / f"contracts/orders/{name}.md").read_bytes())
        request = TINY | {"supplier_name": supplier, "annual_spend_usd": price, "department": "Engineering"}
        assert submit(full, order, **request).gate_status != "AUTO_CLEARED"


def test_a_sum_is_compared_with_the_price_as_it_is_amended(office):
    run = office.rules(CLEARING).open()
    case = submit(run, ("order.md", f"{PLAIN}\nTravel may reach $5,000.".encode()), **TINY)
    assert "“Travel may reach $5,000.”" in str(case.context.flags)
    assert "Travel" not in str(amend(run, case, annual_spend_usd=6000).context.flags)


def test_the_card_quotes_the_sentence_and_stays_short(office):
    bot = office.start()
    order = f"{NO_RENEWAL}\n{'Much else is said here, ' * 30}and seats <!channel> re-up every January."
    submit(bot.run, ("order.md", order.encode()), **TINY)
    card = bot.slack.wait(lambda: bot.slack.messages())[0]
    assert "order.md also says of renewal" in card.text and "re-up every January.”" in card.text
    assert count(card) <= 130


@pytest.mark.parametrize("paper", [ACORD, DPA, SOC2, W9], ids=["insurance", "dpa", "soc2", "tax"])
def test_a_file_of_any_kind_is_searched(paper):
    assert warnings(paper) == []
    assert "$96,000" in warnings(f"{paper}\n\nThe platform fee is $96,000.")[0]
    assert "rolls over" in warnings(f"{paper}\n\nThe subscription rolls over each year.")[0]


def test_rules_are_given_every_value_of_a_term_that_depends():
    rivals = (Term(value=30, quote="Monthly plans: 30 days."), Term(value=90, quote="Yearly plans: 90 days."))
    unsettled = {"renewal_notice_days": Unsettled(why="depends", mentions=rivals)}
    reading = Reading(name="a.md", kind="contract", unsettled=unsettled)
    assert [fact.value for fact in facts_in(reading, CONTRACT)] == ["30", "90"]
    [flag] = quoted_doubts(reading, (), Ceiling.stated_in(reading))
    assert flag.text == "In a.md, notice depends: “Monthly plans: 30 days.” or “Yearly plans: 90 days.”"


def test_the_model_is_a_rival_to_the_local_reader_and_cannot_outrank_it(gemini):
    text = f"{PLAIN}\nThis Agreement is governed by the laws of the State of Ohio. Courts sit in Texas, for 24 months."
    claims = [("term_months", 24, "for 24 months"), ("governing_law", "Texas", "Courts sit in Texas")]
    reading = read(text, answering(gemini, "contract", *claims))
    assert reading.terms["term_months"].value == 24
    assert {term.value for term in reading.unsettled["governing_law"].mentions} == {"Ohio", "Texas"}
    agreed = read(text, answering(gemini, "contract", ("governing_law", "State of Ohio", "laws of the State of Ohio")))
    assert agreed.terms["governing_law"].value == "Ohio"


def test_the_command_gives_all_three_answers(cli, tmp_path):
    (tmp_path / "a.md").write_text(f"{PLAIN}\nSeats re-up every January.")
    [row] = cli("contract", "a.md", "--json").json
    assert "auto_renews" not in row["terms"]
    assert row["doubts"] == ['auto_renews: mentioned, but not understood "Seats re-up every January."']
    out = cli("contract", "a.md").out
    assert all(line in out for line in ("term_months: 12", "governing_law: not found", "auto_renews: mentioned, but"))


def test_days_net_are_the_days_to_pay():
    assert read(f"{PLAIN}\nPayable within 14 days net.").terms["payment_days"].value == 14


def test_the_dates_that_an_order_covers_are_its_term():
    order = f"{NO_RENEWAL}\nThe Order covers 1 March 2027 to 28 February 2030."
    assert read(order).terms["term_months"].value == 36


def test_standard_terms_need_no_fee_beside_an_order_that_has_one():
    order = Reading(name="order.md", kind="contract", terms={"annual_value_usd": Term(value=900, quote="$900 a year")})
    terms, ceiling = Reading(name="terms.md", kind="contract"), Ceiling.stated_in(order)
    assert [flag.text for flag in doubts([terms], {}, (), ceiling)] == ["terms.md states no fee that I could find."]
    assert list(doubts([order, terms], {}, (), ceiling)) == []
