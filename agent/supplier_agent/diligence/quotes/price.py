"""The one price that a typed sentence states, or that Gemini points at."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache

from supplier_agent.text.currencies import current_codes, name_pattern
from supplier_agent.text.errors import InputError
from supplier_agent.text.prices import Basis, Stated, parse_price
from supplier_agent.text.sums import dollar_in
from supplier_agent.text.values import the_only

_MAX_AMOUNTS = 60
_WORDS_BEFORE, _WORDS_AFTER = 5, 12
_CLAUSE_END = re.compile(
    r"\n|;|(?<!\binc)(?<!\bex)(?<!\bexc)(?<!\b[ei][xn]cl)(?<!\bapprox)[.!?] (?=[A-Z])(?![A-Z]{3}\b)"
)
_FREE = re.compile(r"(?i)\bfree (?:plan|tier|version|of charge)\b|\b(?:it's|it is) free(?=[.,!]|$)|, free(?=[.,!]|$)")
_ANOTHER_SUM = re.compile(  # "it should save us ", "liability is capped at "
    r"(?i)\b(?:sav(?:e|es|ing|ings)|revenue|turnover|raised|liability|insured|insurance cover|penalty|fined?|worth"
    r"|was|were|currently|used to|last year|instead of|(?:up|down) from|limit|threshold)"
    r"\b:?(?: [a-z]+){0,3} ?$"
)
_OPEN_ENDED = re.compile(  # "from ", "between 10 and "
    r"(?i)(?:\b(?:from|(?:start(?:s|ing)?) at|at least|over|more than|minimum(?: of)?|not|extra|additional|by)"
    r"|\d[km]? ?(?:[-–—]|to|and|or)|[-−](?<=\s.)(?!\s)) ?$"
)
_QUALIFIED = re.compile(  # "per seat", "10% off"
    r"(?i)\b(?:per|each|every|apiece|weekly|daily|hourly|fortnightly|gross|unit price|twice)\b"
    r"|\b(?:instal+ments?|payments|deposit|set-?up (?:fee|cost)|overage|plus (?:usage|expenses))\b"
    r"|\b(?:an?|/) ?(?:day|week|hour|night|seat|user|head|person)\b|\b(?:day|hour) rate|% (?:off|discount)"
    r"|\b(?:semi|half|bi)[ -]?(?:annual|year|month)|\bfirst (?:\d+ )?(?:year|month)"
)
_GOES_ON = re.compile(  # "/seat", "-15k", "plus usage"
    r"(?i) ?(?:[/+x×*%]|[-–—]\d|(?:to|or|and) \d|(?:plus|off|more|less|cheaper|extra|lakhs?|crores?|mil|mio|pp|pw)\b)"
)
_OF_SOMETHING = re.compile(
    r"(?i)\b\d+ (?!months?|years?)(?:[\w-]+ ){1,3}(?:at|@|x|×) ?$|\d ?[x×] ?$"
)  # "12 monitors at "
_A_PERIOD = re.compile(
    r"(?i)\b(?:monthly|quarterly|annual(?:ly)?|yearly|pcm|(?:a|per|each) (?:month|quarter|year))\b|/ ?(?:mo|y)"
)
_FEE = (
    r"(?:(?:subscription|licen[cs]e|service|recurring) )?"
    r"(?:fees?|cost|price|charges?|total|subscription|licen[cs]e|retainer|spend|value)"
)
_LABELS: dict[Basis, str] = {
    "month": rf"\bmonthly {_FEE}|\b{_FEE} \(?(?:per month|monthly)",
    "quarter": rf"\bquarterly {_FEE}|\b{_FEE} \(?(?:per quarter|quarterly)",
    "year": rf"\b(?:annual|yearly) {_FEE}|\b{_FEE} \(?(?:per year|per annum|annual)",
    "once": r"\bone[ -](?:off|time)\b",
    "term": r"\b(?:total )?contract (?:value|total|price)\b",
}
_TOTAL = re.compile(r"(?i)^\W*(?:grand |net |order |monthly |annual |contract )?(?:sub-? ?)?total\b")
_NET = re.compile(r"(?i)sub-? ?total|\bnet\b|\b(?:ex|exc|excl|excluding|before)\.? (?:vat|gst|tax)")
_TAXED = re.compile(  # "VAT at 20%: 1,000.00", "prices include VAT"
    r"(?im)^[^\w\n]*(?:vat|gst|(?:sales )?tax)\b(?! ?(?:no|number|reg|id)).*\d[^\w\n%]*(?:[a-z]{3})?$"
    r"|\b(?:inc|incl|(?<!not )includes?|including|inclusive of|with)\.? (?:\d+% )?(?:vat|gst|tax)"
    r"|\b(?:vat|gst|tax) incl"
)


@dataclass(frozen=True)
class _Mention:
    """An amount in its clause. `price` is the reading of `words`, which `before` and `after` surround."""

    price: Stated | None
    before: str
    words: str
    after: str


def price_in(text: str, chosen: str = "") -> Stated | None:
    """Find the price. Among several amounts, only the one that `chosen` quotes counts."""
    mentions = [each for each in _mentions(text) if not _ANOTHER_SUM.search(each.before)]
    if not mentions:
        is_free = _FREE.search(text) and not re.search(r"(?i)\bnot?\b|n't|\d|upgrad|paid", text)
        return parse_price("free") if is_free else None
    if len(mentions) == 1:
        candidates = mentions
    else:
        amounts = set(_amount_pattern().findall(chosen))
        candidates = [each for each in mentions if amounts & set(_amount_pattern().findall(each.words))]
    if _TAXED.search(text):
        candidates = [each for each in candidates if _is_net(each)]
    if not chosen and "discount" in text.lower():
        return None
    prices = {_checked(each, text, is_alone=len(mentions) == 1) for each in candidates}
    return the_only(prices)


def _is_net(mention: _Mention) -> bool:
    """Say whether the amount is labelled as before tax, or was read together with its tax."""
    return bool(_NET.search(mention.before) or re.search(r"(?i)vat|gst|tax", mention.words))


def names_an_amount(text: str) -> bool:
    return bool(_amount_pattern().search(text))


@cache
def _amount_pattern() -> re.Pattern[str]:
    """Match a figure that is plainly money: it has a currency, a period after it, or a `k` that counts nothing."""
    codes = "|".join(sorted(current_codes()))
    mark = rf"(?:{name_pattern()}|(?<![a-z])(?:(?-i:{codes})|usd|eur|gbp|chf|cad|aud)(?![a-z]))"
    figure = r"\d(?:[\d.,']*\d)?(?: \d{3}\b(?:[.,]\d\d)?)*"
    scale = r"(?: ?(?:k|m|bn|thousand|million|grand)\b)"
    period = r" ?(?:/ ?|per |a )(?:mo|month|quarter|year|yr|annum)\b| (?:pcm|monthly|quarterly|annually|once)\b"
    thousands = r"(?-i:k)\b(?! (?!(?:an?|per|for|over|in|once|one|total|plus|to|and|or|ex|pa|now)\b)[a-z])"
    return re.compile(
        rf"{mark} ?\$?{figure}{scale}?(?: {mark}(?! ?\d))?"
        rf"|(?<![\w.,]){figure}(?:{scale}? ?{mark}(?! ?\d)|{thousands}|{scale}?(?={period}))",
        re.IGNORECASE,
    )


def _mentions(text: str) -> Iterator[_Mention]:
    clauses = [" ".join(re.sub(r"[|*_]{2,}|\|", " ", clause).split()) for clause in _CLAUSE_END.split(text)]
    amounts = [found for clause in clauses if re.search(r"\d", clause) for found in _amount_pattern().finditer(clause)]
    return map(_widest, amounts if len(amounts) <= _MAX_AMOUNTS else ())


def _widest(amount: re.Match[str]) -> _Mention:
    """Read as many words around the amount as make one price in its currency."""
    clause, (start, end) = amount.string, amount.span()
    unread = _Mention(None, clause[:start], amount[0], clause[end:])
    bare = _read(amount[0])
    runs_on_from_a_name = re.match(r"\d+ \d", amount[0]) and re.search(r"[A-Z]\w+ $", unread.before)  # Office 365 500
    if bare is None or runs_on_from_a_name:
        return unread
    starts = [word.start() for word in re.finditer(r"[^\s(]+", clause[:start])][-_WORDS_BEFORE:]
    ends = [end + word.end() for word in re.finditer(r"\w+\)?|%", clause[end:])][:_WORDS_AFTER]
    spans = [(left, right) for left in (*starts, start) for right in (end, *ends)]
    for left, right in sorted(spans, key=lambda span: span[0] - span[1]):
        words = clause[left:right]
        price = _read(words)
        if (
            price
            and price.currency == bare.currency
            and (price.amount == bare.amount or not re.search(r"\d[ ,]+$", unread.before))
        ):
            return _Mention(price, clause[:left], words, clause[right:])
    return unread


def _read(words: str) -> Stated | None:
    with suppress(InputError):
        return parse_price(words)
    return None


def _checked(mention: _Mention, text: str, *, is_alone: bool) -> Stated | None:
    """Give the price with the basis that its label names, unless a word that was not read could change it."""
    price, clause = mention.price, mention.before + mention.words + mention.after
    if price is None or _GOES_ON.match(mention.after):
        return None
    if _OPEN_ENDED.search(mention.before) or _OF_SOMETHING.search(mention.before):
        return None
    if price.currency in ("USD", None) and dollar_in(text) != "USD":
        return None
    labels = [basis for basis, label in _LABELS.items() if re.search(label, clause, re.IGNORECASE)]
    unread = f"{mention.before} … {mention.after}"
    if is_alone:
        unread += " ".join(text.split()).replace(mention.words, " … ")
    if _QUALIFIED.search(re.sub("(?i)" + "|".join(_LABELS.values()), " ", unread)):
        return None
    is_total = bool(_TOTAL.match(clause))
    if price.basis and not (is_total and price.basis == "term"):
        return price
    if labels:
        return replace(price, basis=labels[0]) if len(labels) == 1 else None
    if _A_PERIOD.search(text):
        return None
    return replace(price, basis="term") if is_total else price
