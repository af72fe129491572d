"""Each contract pattern matches the words quoted in its comment, and not the words listed here."""

import ast
import re
from importlib import import_module
from pathlib import Path

from supplier_agent.diligence import contracts
from supplier_agent.diligence.contracts.clauses import Clause, Phrases
from tests.diligence.test_contracts import read

MUST_NOT_MATCH = {
    "clauses._BOUNDARY": "Acme Inc. Europe",
    "clauses._MARKUP": "uptime < 99% or > 90%",
    "clauses._FOOTER": "see\nPage 2 of the order\n",
    "clauses._WORD": " \n",
    "clauses._DENIAL": "notice of another term",
    "durations._DURATION": "$30 monthly",
    "durations._NEW_PART": "terms and conditions",
    "law._GOVERNS": "a government agency",
    "law._APPLIES": "is subject to the fees",
    "law._CONTROLS": "the discount shall apply",
    "law._THE_CONTRACT": "the arbitration",
    "law._LAW_OF": "the bylaws of the company",
    "law._PLACE_LAW": "under the laws of england",
    "law._NOT_A_CHOICE": "is governed by the ",
    "law._THE_WHOLE": "this addendum",
    "law._OF_AN_ARBITRATION": "this agreement is governed by",
    "law._STANDARD_CLAUSES": "the standard terms",
    "law._AN_ANNEX": "this agreement",
    "law._A_SPECIAL_CUSTOMER": "if customer is a company",
    "law._A_PUBLIC_HEADING": "governing law",
    "law._THE_REST": "the other party",
    "law._EXCEPT": "except as agreed in writing by both ",
    "law._BY_SEAT": "in the courts located in ohio",
    "law._A_LAW_COLUMN": "courts of law",
    "law._THAT_PLACE": "the laws of the state of ohio",
    "law._MADE_IN": "is made available in ohio",
    "law._BY_THE_STATE": "governed by the order form",
    "law._PAST_THE_NAME": "the State of Ohio",
    "law._UNLISTED": "the State of incorporation",
    "liability._AT_MOST": "liability for delay shall not exceed ten (10) days",
    "liability._LIMITED_TO": "liability is not limited to $500",
    "liability._IN_NO_EVENT": "in no event shall fees exceed $500",
    "liability._NO_MORE": "is liable for more than $500",
    "liability._ONLY_UP_TO": "is liable only for its own acts",
    "liability._NONE_ABOVE": "has no liability for delay",
    "liability._TO_LIMIT": "nothing serves to limit its liability to third parties",
    "liability._MAXIMUM_IS": "its total liability is unlimited",
    "liability._NO_INDIRECT": "including but not limited to liability for indirect loss",
    "liability._WAIVES": "waives trial by jury",
    "liability._EXCLUDED": "lost profits are recoverable",
    "liability._NO_LOSS_AT_ALL": "is not liable for any damages from a strike",
    "liability._EXCLUDES_ALL": "excludes all warranties",
    "liability._NO_LATE_CLAIM": "no claim may be brought abroad",
    "liability._NO_LATE_SUIT": "neither party may bring a claim abroad",
    "liability._IN_TIME": "claims must be paid within a year",
    "liability._BARRED": "a claim is answered within a week",
    "liability._INDEMNITY": "indemnity obligations may exceed the fees",
    "liability._UNLIMITED": "liability is unlimited for fraud.",
    "liability._A_CARVE_OUT": "under this agreement",
    "liability._NOT_A_LIMIT": "liability is limited to the fees",
    "liability._OWED": "the fees shall not exceed",
    "liability._A_TRIAL": "industrial use",
    "liability._A_PART_ONLY": "liability for all claims",
    "liability._AN_EXCEPTION": "for trials,",
    "liability._A_SIDE_CAP": "liability for all claims",
    "liability._A_SOLE_REMEDY": "any other remedy",
    "liability._DEFINES_THE_CAP": "enhanced cap means",
    "liability._FEES": "the claims made",
    "liability._ONE_PERIOD": "in the years before",
    "liability._TIMES": "two months",
    "liability._THE_LESSER": "the greater of",
    "liability._LEADS_TO_AMOUNT": " the monthly share of ",
    "liability._A_FORMULA": "greater than $500",
    "notice._DONE_TO_THE_CUSTOMER": "is charged unless cancelled ",
    "notice._NOTICE_FOLLOWS": " of service",
    "notice._NOTICE_PRECEDES": "notice was sent. it renews for ",
    "notice._AHEAD": " after expiry",
    "notice._AFTER_THE_NOTICE": " after delivery",
    "notice._TAKES_EFFECT": "is cured within ",
    "notice._OF_THE_END": " before delivery",
    "notice._STOPS_RENEWAL": "may opt out of arbitration",
    "notice._ENDS": "may amend",
    "notice._AT_WILL": "for cause",
    "notice._FOR_CAUSE": "other than breach",
    "notice._ON_AN_EVENT": "if you wish to leave",
    "notice._ANOTHER_NOTICE": "notice of termination",
    "notice._OF_SOMETHING_ELSE": "may cancel the plan",
    "notice._OF_A_LATER_TERM": "during the initial term",
    "notice._START_OF_A_WINDOW": "no less than ",
    "notice._ACTOR": "it will renew",
    "notice._SUPPLIER": "customer",
    "notice._NOT_THE_SUPPLIER": "quill",
    "notice._SIDES_TOGETHER": "we alone may",
    "order_form._LABELS": "late fee",
    "order_form._NO": "notice of 30 days",
    "order_form._YES": "on request",
    "order_form._UNLIMITED": "no cap for fraud",
    "order_form._A_CAP": "see section 9",
    "order_form._A_SENTENCE": "12 months",
    "order_form._NOTICE_FOLLOWS": " at a time",
    "order_form._RULE": "- Term: 12 months",
    "order_form._NUMBERING": "2.5 years",
    "order_form._SEPARATOR": "Auto-renewal Yes",
    "order_form._GAP": "Renewal term",
    "places._PLACE": "a jordanian company",
    "places._LAST_PLACE": "english export",
    "places._WRITTEN_PLACE": "Contact us",
    "renewal._NEVER": "renews unless a party elects not to renew",
    "renewal._AUTOMATIC": "shall automatically terminate unless renewed",
    "renewal._IMPLIED": "shall renew its insurance",
    "renewal._IF_NOBODY_ACTS": "upon notice, it continues for a further year",
    "renewal._BY_CHOICE": "as may be extended",
    "renewal._NEEDS_AN_ACT": "if customer does not wish to renew",
    "renewal._RUNS_ON": "continues until 1 may",
    "renewal._AFTER_A_TERM": "for two years thereafter",
    "renewal._THIS_CONTRACT": "the licence",
    "renewal._OF_THE_CONTRACT": "the lease",
    "renewal._OF_SOMETHING_ELSE": "the subscription period",
    "renewal._UNLESS": "an exceptional term",
    "renewal.REDACTED": "[30] days",
    "renewal._YEARLY": "at the annual fee",
    "renewal._QUARTERLY": "with quarterly reports",
    "renewal._MONTHLY": "at the monthly rate",
    "renewal._SAME_AGAIN": "on the same terms and conditions",
    "renewal._NOT_A_LENGTH": " at a time",
    "renewal._A_LIMIT": "for periods of ",
    "renewal._NAMES_THE_LENGTH": "the initial term is",
    "renewal._BILLED_ON": "billed once until may",
    "renewal._OPT_OUT_DEADLINE": "last day to pay: before may",
    "renewal._NO_END": "for a definite period",
    "renewal._OF_A_NOTICE": "for a period of ",
    "renewal._THE_FIRST_TERM": " and for two years",
    "renewal._A_RATE": "renews for ",
    "renewal._AN_EXAMPLE": "(for example, seats) renew for ",
    "renewal._FURTHER_PERIOD": "for a period of one year",
    "renewal._RENEWS_FOR": "cancelled on ",
    "renewal._NAMED_A_RENEWAL": " initial term",
    "renewal._EITHER_PLAN": "a monthly plan",
    "renewal._BY_PLAN": "the annual subscription fee",
    "service._PERCENT": "199%",
    "service._UPTIME": "a discount of 95%",
    "service._A_SHORTFALL": "is not less than",
    "service._NO_PROMISE": "guarantees",
    "service._A_BAND_OR_CREDIT": " of the time",
    "service._A_TRANSFER": "data is stored in ohio",
    "service._KEPT_IN": "goods are stored in germany",
    "service._NOT_A_PROMISE": "data is kept in",
    "service._PLACES": "any country",
    "service._IN": "inside Germany",
    "service._IN_A_NAME": "in the cloud",
    "service._INITIALS": "the EU.",
    "term._LEADS_TO_TERM": "the payment period is ",
    "term._UNTIL_ANNIVERSARY": "this agreement runs until the third anniversary of the merger",
    "term._ANOTHER_PERIOD": "the initial term lasts",
    "term._ANOTHER_START": " from the effective date",
    "term._NAMES_THE_TERM": "a payment period of ",
    "term._NAMED_THE_TERM": " renewal term",
    "term._THE_FIRST": "initially",
}
MATCHED_IN_FULL = {
    "notice._SUPPLIER",
    "notice._NOT_THE_SUPPLIER",
    "liability._LEADS_TO_AMOUNT",
    "order_form._LABELS",
    "order_form._RULE",
}


def patterns():
    """Yields the name, the pattern and the quoted words, which end its last line or stand on the line above it."""
    for path in Path(contracts.__file__).parent.glob("[a-z]*.py"):
        module, source = import_module(f"{contracts.__name__}.{path.stem}"), path.read_text(encoding="utf-8")
        lines = source.splitlines()
        for node in ast.parse(source).body:
            name = ast.unparse(node.targets[0]) if isinstance(node, ast.Assign) else ""
            if isinstance(pattern := getattr(module, name, None), re.Pattern | Phrases):
                beside = re.search(r'\)  # (".+")$', lines[node.end_lineno - 1])
                quoted = beside or re.fullmatch(r'# (".+")', lines[node.lineno - 2])
                assert quoted, f"{path.stem}.{name} has no comment with words that it must match"
                yield f"{path.stem}.{name}", pattern, ast.literal_eval(quoted[1])


def matches(name, pattern, words):
    clause = Clause(words, 0, [], words, words)
    if isinstance(pattern, Phrases):
        return pattern.end_in(clause) is not None
    return bool(pattern.fullmatch(words)) if name in MATCHED_IN_FULL else any(clause.affirmed(pattern))


def test_every_pattern_matches_its_comment_and_not_its_row():
    found = list(patterns())
    assert {name for name, _, _ in found} == set(MUST_NOT_MATCH)
    assert [name for name, pattern, words in found if not matches(name, pattern, words)] == []
    assert [name for name, pattern, _ in found if matches(name, pattern, MUST_NOT_MATCH[name])] == []


def test_every_word_that_negates_counts_for_every_term():
    assert read("Supplier's liability is never limited to $5,000.") == {}
    assert read("Uptime will be never below 99.9%.") == {"uptime_percent": 99.9}
    assert read("None of the data is stored in Germany.") == {}
    assert read("Statutory liability cannot be limited to the fees.") == {}
