"""Renewal, notice and the first term, in fictional wordings of the kinds that suppliers use."""

import pytest

from supplier_agent.diligence.contracts.candidates import LABELLED, PLAIN, WEAK, Candidate
from supplier_agent.diligence.contracts.choice import choose
from supplier_agent.diligence.contracts.clauses import Contract
from supplier_agent.diligence.contracts.reader import contract_candidates
from supplier_agent.domain.rules.findings import Term
from tests.diligence.test_contracts import read

RENEWS = "Each subscription renews automatically for one year. "
OPEN = "This Agreement continues until terminated. "
APART = "Quill hosts the service. Support is by mail. Taxes are extra. "
# The wording, and whether it renews, for how many months and on how many days' notice.
WORDINGS = {
    "Paid seats will auto-renew for further periods of 36 months, unless cancelled 90 days ahead.": (True, 36, 90),
    "Subscriptions will automatically renew for additional periods equal to the expiring term or one year "
    "(whichever is shorter), unless either party gives the other notice at least 30 days before the end of the "
    "relevant term.": (True, 12, 30),
    "Your plan rolls over for another 12 months unless you tell us 45 days before it ends.": (True, 12, 45),
    "Licences renew annually unless cancelled with sixty (60) days’ written notice.": (True, 12, 60),
    "THE ORDER WILL AUTO RENEW FOR ONE-YEAR TERMS UNLESS YOU GIVE 30 DAYS NOTICE.": (True, 12, 30),
    "After the Initial Term of 24 months, the contract renews for 12-month periods, unless ended on three "
    "months' notice.": (True, 12, 90),
    "The contract is tacitly renewed for a year, subject to a notice period of two months.": (True, 12, 60),
    "The service is month-to-month. You may cancel with 15 days' notice.": (True, 1, 15),
    "Thereafter the Agreement continues on a rolling monthly basis until ended on 30 days' notice.": (True, 1, 30),
    "You will be billed automatically each month until you cancel.": (True, 1, None),
    "The Order renews automatically for two years, billed monthly.": (True, 24, None),
    "The Order renews automatically, with fees invoiced annually.": (True, None, None),
    "The Order renews automatically. Each Renewal Term lasts eighteen months.": (True, 18, None),
    "The Order renews automatically for one year at a price that rises by 5% a year.": (True, 12, None),
    "After a 30-day trial, your subscription renews automatically every year.": (True, 12, None),
    "The Order renews automatically for one year at then-current prices unless Customer gives 60 days' notice.": (
        True,
        12,
        60,
    ),
    "The Order renews for successive one-year terms unless Customer gives 30 days' notice or Quill gives 90 days' "
    "notice.": (True, 12, 30),
    "The Order renews automatically for a year, and Quill may raise fees on 60 days' notice.": (True, 12, None),
    "Renewal: ( x ) Last day to opt out: 45 days before the period ends.": (True, None, 45),
    "Subscriptions don't auto-renew.": (False, None, None),
    "Subscriptions are not automatically renewed.": (False, None, None),
    "Customer may renew the Order for a year by notice given 60 days before it expires.": (False, 12, None),
    RENEWS + APART + "To avoid renewal, write to us at least 21 days before your renewal date.": (True, 12, 21),
    RENEWS + APART + "You must cancel no later than ten days prior to the next billing date.": (True, 12, 10),
    RENEWS + APART + "If you do not wish to renew, give us 60 days' notice.": (True, 12, 60),
    RENEWS + APART + "Turn off auto-renewal at least 7 days before the term expires.": (True, 12, 7),
    RENEWS + "Cancellation requests must reach us five days before the renewal date.": (True, 12, 5),
    RENEWS + "Either party may elect not to renew by a thirty (30)-day written notice.": (True, 12, 30),
    RENEWS + "We will remind you 30 days before each renewal.": (True, 12, None),
    RENEWS + "Quill will send a notice 45 days before renewal, so that you can cancel.": (True, 12, None),
    RENEWS + "Fees may increase on notice given 60 days before the end of the term.": (True, 12, None),
    RENEWS + "Customer may reduce its seats by notice 30 days before renewal.": (True, 12, None),
    RENEWS + "A party may terminate on 30 days' notice of a material breach.": (True, 12, None),
    RENEWS + "Customer's notice of non-renewal is due 30 days before expiry. Quill may decline to renew on notice "
    "given 120 days before expiry.": (True, 12, 30),
    RENEWS + "Notice of non-renewal is due 60 days before expiry. Either party may terminate for convenience on "
    "180 days' notice.": (True, 12, 60),
    OPEN + APART + "Either party may terminate it without cause on thirty (30) days' notice.": (None, None, 30),
    OPEN + "You may cancel on 14 days' notice, and we may cancel on 60 days' notice.": (None, None, 14),
    OPEN + "You or we may end this Agreement by giving one month's notice.": (None, None, 30),
    OPEN + "Termination takes effect 30 days after we receive your notice.": (None, None, 30),
    OPEN + "We may terminate your account on 30 days' notice.": (None, None, None),
    OPEN + "Quill may terminate this Agreement for any reason on 90 days' notice.": (None, None, None),
    OPEN + "Either party may terminate if a breach is not cured within 30 days after notice.": (None, None, None),
    OPEN + "If we withdraw a feature, you may terminate on 10 days' notice.": (None, None, None),
    OPEN + "We may change these terms on 30 days' notice.": (None, None, None),
    OPEN + "Customer may cancel a training session on five days' notice.": (None, None, None),
    "The contract is made for an indefinite period. The notice period is three months.": (None, None, 90),
    "These Terms are effective until terminated. Customer may terminate upon 45 days' notice.": (None, None, 45),
    "You may cancel your subscription at any time by giving us 30 days' notice.": (None, None, 30),
    "This Agreement runs for two years. Buyer may terminate it on 30 days' notice.": (None, None, None),
    OPEN + "Either party may terminate this Agreement (a) for convenience upon 60 days' written "
    "notice, or (b) upon 30 days' written notice of a material breach.": (None, None, 60),
    RENEWS + "Your account may be terminated with 30 days' notice if it is unpaid.": (True, 12, None),
    RENEWS + "You will be notified 30 days before the renewal date and may cancel then.": (True, 12, None),
    RENEWS + "We will give you at least 30 days' notice of any price change, so you can cancel before the renewal.": (
        True,
        12,
        None,
    ),
    "Subscriptions renew automatically and your card is charged 3 days before the renewal date.": (True, None, None),
    "The contract is extended by a further year if it is not terminated three months before the end of the term.": (
        True,
        12,
        90,
    ),
    "The Subscription Term will renew for successive terms of equal length, unless a party"
    " gives notice between 90 and 30 days before expiry.": (True, None, 30),
    "Orders auto-renew for 1 year. We require 30 days notice for cancellation.": (True, 12, 30),
    "Orders auto-renew for 1 year. Quill must receive your cancellation notice at least 30"
    " days before the renewal date.": (True, 12, 30),
    "Orders auto-renew for 1 year unless Customer notifies Quill, in writing, ninety days "
    "(90) prior to the end of the term.": (True, 12, 90),
    "Auto-renewal is enabled by default for all paid plans.": (True, None, None),
    "All paid plans are recurring and will be charged at the start of each period until cancelled.": (True, None, None),
    "Subscriptions are billed in advance and renew at the end of each billing period.": (True, None, None),
    "Your subscription will automatically renew on each anniversary of the start date.": (True, 12, None),
    "The initial term is twelve (12) months, after which it renews month to month.": (True, 1, None),
    "This Agreement remains in effect for so long as you use the Services. Either party "
    "may terminate this Agreement at any time upon thirty days' notice.": (None, None, 30),
    OPEN + "The Company may terminate your access on 30 days' notice.": (None, None, None),
    RENEWS + "Fees for each renewal term will rise by no more than the CPI over the prior 24 months.": (True, 12, None),
    "Subscriptions renew automatically, and invoices are due in 30 days.": (True, None, None),
    "Your plan renews every 30 days.": (True, 1, None),
    "Renewal: Automatic, 12 months, 60 days' notice": (True, 12, 60),
    "This Agreement automatically renews for an additional 12 months after the Initial Term.": (True, 12, None),
    "It renews automatically for the same period (for example, a one-year plan for one year).": (True, None, None),
    RENEWS + APART + "Customer must export its data 10 days before termination or expiration.": (True, 12, None),
    RENEWS + "Invoices are sent 30 days before renewal, unless you cancel.": (True, 12, None),
    OPEN + "Either party may terminate on 30 days' notice; Quill may suspend at once for breach.": (None, None, 30),
}


def test_renewal_and_notice_in_many_wordings():
    names = ("auto_renews", "renewal_term_months", "renewal_notice_days")
    assert {text: tuple(map(read(text).get, names)) for text in WORDINGS} == WORDINGS


@pytest.mark.parametrize(
    ("text", "months"),
    [
        ("The plan has a minimum commitment of 24 months.", 24),
        ("Customer subscribes for a 36-month initial term.", 36),
        ('The service starts today and is supplied for two years (the "Initial Term").', 24),
        ("The Order has an initial 12-month term, and renews for 24 months.", 12),
        ("The subscription term is 12 months. The subscription term is 36 months.", 36),
        ("The warranty has an initial term of five years.", None),
    ],
)
def test_the_first_term(text, months):
    assert read(text).get("term_months") == months


@pytest.mark.parametrize(
    "text",
    [
        "We offer monthly and annual plans. If you pay monthly, your plan renews automatically each month.",
        "Your monthly or annual plan renews automatically.",
        "Monthly plans renew automatically each month. Annual plans renew automatically for one year.",
        "The subscription renews automatically for one month or one year, depending on the plan.",
    ],
)
def test_a_renewal_that_follows_the_plan_depends(text):
    terms, unsettled = choose(contract_candidates(Contract([text])))
    assert terms["auto_renews"].value is True
    assert unsettled["renewal_term_months"].why == "depends"
    assert {term.value for term in unsettled["renewal_term_months"].mentions} == {1, 12}


@pytest.mark.parametrize(
    ("name", "rivals", "expected"),
    [
        ("renewal_notice_days", [(30, PLAIN + 1), (90, PLAIN)], 90),
        ("renewal_notice_days", [(30, PLAIN), (90, WEAK)], 30),
        ("uptime_percent", [(99.9, PLAIN), (99.0, PLAIN)], 99.0),
        ("auto_renews", [(False, PLAIN), (True, PLAIN)], True),
        ("auto_renews", [(False, LABELLED), (True, PLAIN)], False),
        ("governing_law", [("Ohio", PLAIN), ("Ireland", PLAIN)], "depends"),
    ],
)
def test_the_choice_is_the_same_in_either_order(name, rivals, expected):
    candidates = [Candidate(name, Term(value=value, quote="…"), score) for value, score in rivals]
    for ordered in (candidates, candidates[::-1]):
        terms, unsettled = choose(ordered)
        assert (terms[name].value if terms else unsettled[name].why) == expected


@pytest.mark.parametrize(
    ("text", "months", "days"),
    [
        ("The order ends unless, 30 days before its end, the parties agree that it be extended for 6 months.", 6, None),
        ("Quill's customer can optionally renew the licence for an additional 12 months.", 12, None),
        ("This Agreement is effective from today until it is terminated. You may cancel on 20 days' notice.", None, 20),
        (f"{RENEWS}The renewal will be processed 30 days before the end of the term.", 12, None),
    ],
)
def test_only_the_customers_own_deadline_to_leave_is_a_notice(text, months, days):
    assert (read(text).get("renewal_term_months"), read(text).get("renewal_notice_days")) == (months, days)
