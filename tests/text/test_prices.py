"""Prices, sentences and quotes are read rightly or left to a question, and never read wrongly."""

import json
from collections import Counter
from decimal import Decimal
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from supplier_agent.diligence.quotes.reader import read_purchase
from supplier_agent.diligence.quotes.supplier import is_bare_name
from supplier_agent.text.currencies import mark_beside
from supplier_agent.text.errors import InputError
from supplier_agent.text.money import show_amount
from supplier_agent.text.prices import Stated, parse_price

SAMPLES = sorted(Path(__file__).with_name("samples").glob("*.jsonl"))


def score_price(sample):
    try:
        price = parse_price(sample["text"])
    except InputError:
        return "asked"
    if sample.get("ask"):
        return "wrong"
    labelled = Stated(Decimal(sample["amount"]), sample["currency"], sample["basis"], sample["months"])
    return "right" if price == labelled else "wrong"


def score_sentence(sample):
    text = sample["text"]
    read = read_purchase(text)
    price = read.price and (read.price.amount, read.price.currency, read.price.basis)
    labelled = sample["amount"] and (Decimal(sample["amount"]), sample["currency"], sample["basis"])
    supplier = text if is_bare_name(text) else read.supplier
    pairs = [(supplier, sample["supplier"]), (price, labelled), (read.months, sample["months"])]
    misses = [got for got, wanted in pairs if got != wanted]
    if not misses:
        return "right"
    return "asked" if set(misses) == {None} else "wrong"


@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: path.stem)
def test_no_sample_is_read_wrongly_and_most_are_read(path):
    samples = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    scores = {each["text"]: score_sentence(each) if "supplier" in each else score_price(each) for each in samples}
    tally = Counter(scores.values())
    print(path.stem, dict(tally))
    assert [text for text, score in scores.items() if score == "wrong"] == []
    assert tally["right"] > len(samples) / 2


@pytest.mark.parametrize(
    ("typed", "written", "months"),
    [
        ("5k/month", "5,000 a month", None),
        ("12k a quarter", "12,000 a quarter", None),
        ("€90,000 prepaid for three years", "EUR 90,000 in total", 36),
        ("8k once", "8,000 once", None),
        ("free", "0", None),
        ("£12,000 + VAT", "GBP 12,000", None),
        ("20 seats x £15/month", "GBP 300 a month", None),
        ("approx £12k", "GBP 12,000", None),
        ("GBP 5,000.50 a month", "GBP 5,000.50 a month", None),
        ("£800 a day for 20 days", "GBP 16,000 once", None),
        ("$500/month billed annually", "USD 500 a month", None),
        ("£2k x 6 months", "GBP 2,000 a month", 6),
        ("five thousand Swiss francs a year", "CHF 5,000 a year", None),
        ("CAD $1,000", "CAD 1,000", None),
        ("JPY ¥1.2m", "JPY 1,200,000", None),
        ("5kUSD", "USD 5,000", None),
        ("75kpa", "75,000 a year", None),
    ],
)
def test_a_price_is_read_and_reads_back_the_same(typed, written, months):
    price = parse_price(typed)
    assert (str(price), price.months) == (written, months)
    assert parse_price(written) == Stated(price.amount, price.currency, price.basis)


@pytest.mark.parametrize(
    ("typed", "question"),
    [
        ("£800 a day", "How many"),
        ("£800 a day, 3 days a week", "a month, a year or in total"),
        ("50-60k", "the most"),
        ("£6,000 inc VAT", "before tax"),
        ("£5k, 24 months", "whole term"),
        ("£6k paid monthly", "each payment"),
        ("£5k USD", "two currencies"),
        ("¥500", "yen or yuan"),
        ("365 £500", "not one amount"),
        ("10k+", "not one amount"),
        ("€75.000", "ambiguous"),
        ("-£5", "negative"),
    ],
)
def test_a_price_with_no_single_reading_is_a_question(typed, question):
    with pytest.raises(InputError, match=question):
        parse_price(typed)


@given(
    st.lists(st.sampled_from([*"0159.,-x£$k/%( ", "month", " for ", " seats ", " inc ", "VAT", "years"]), max_size=9)
)
def test_any_text_is_a_price_or_a_question(parts):
    try:
        assert 0 <= parse_price("".join(parts)).amount <= 10**12
    except InputError as error:
        assert str(error).endswith((".", "?"))


def test_currencies_have_their_own_names_and_decimals():
    assert (show_amount("1200.40", "JPY"), show_amount("1200.40", "EUR")) == ("JPY 1,200", "€1,200.40")
    sides = [("all of £", ""), ("about ", " Swiss francs"), ("all ", " of them")]
    assert [mark_beside(before, after) for before, after in sides] == ["£", "Swiss francs", ""]
