"""What an approver reads first, in the order in which they need it. The card, the pages and mails share it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.form.currency import USD
from supplier_agent.domain.form.fields import IN_DOLLARS
from supplier_agent.domain.rules.assessment import Check, Fact
from supplier_agent.domain.rules.facts import SCREENING
from supplier_agent.text.excerpts import SENTENCE_END, deciding_sentence
from supplier_agent.text.figures import counted
from supplier_agent.text.money import show_amount
from supplier_agent.text.values import Value, shorten
from supplier_bot.wording.evidence import what_changed
from supplier_bot.wording.findings import quotes_for, warnings
from supplier_bot.wording.labels import dates_in_words, risk_in_words, spend_in_words
from supplier_bot.wording.payables import requests as accounts

QUOTE_CHARS = 240
SHORT_QUOTE_CHARS = 160  # Where a document and a policy are both quoted.
MAX_CLAIMS = 6
_SHOWN_ELSEWHERE = {*IN_DOLLARS, *IN_DOLLARS.values(), "supplier_name", "term_months", "purpose", "department", "kind"}
_SHOWN_ELSEWHERE |= {"on_behalf_of", "confidential", "starts_on", "ends_on", "needed_by", "auto_renews"}
_CLAIMS: dict[tuple[str, Value], str] = {
    ("handles_customer_data", False): "no customer data",
    ("security_review_complete", True): "security review done",
    ("security_review_complete", False): "security review not done",
    (SCREENING, "clear"): "sanctions clear",
}


@dataclass(frozen=True)
class Brief:
    """Plain text throughout. A part that has nothing to say is empty."""

    title: str  # What, and for how much.
    terms: str  # For how long, and when.
    purpose: str
    changes: str  # Since the revision before.
    worries: list[str]  # The gravest first.
    on_trust: str  # What is only the requester's word.
    checked: str  # What the bot checked itself.
    advice: str  # A model's.
    because: str  # The deciding policy, by the sentence that decides.


def title(case: Case) -> str:
    return f"{shorten(case.supplier_name, 80)}: {spend_in_words(case).partition(', ')[0]}"


def brief(case: Case, to_decide: bool = True) -> Brief:
    """Words the request. Without `to_decide`, it does not tell its reader that the turn is theirs."""
    price, _, figures = spend_in_words(case).partition(", ")
    if case.is_details:
        return Brief(title(case), "", "", "", accounts.worries(case), "", "", "", "")
    changes = f"Revision {case.revision}. {'; '.join(what_changed(case, case.revision))}" if case.revision > 1 else ""
    return Brief(
        title=title(case),
        terms=" ".join(_terms(case, price, figures)),
        purpose=in_whole_words(str(case.answers.get("purpose", "")), QUOTE_CHARS),
        changes=in_whole_words(changes, QUOTE_CHARS),
        worries=list(dict.fromkeys(_worries(case))),
        on_trust=_on_trust(case),
        checked=_checked(case),
        advice=_advice(case),
        because=_because(case, to_decide),
    )


def in_whole_words(text: str, limit: int) -> str:
    text = " ".join(text.split())
    if len(text) <= limit:
        return text
    return f"{text[:limit].rpartition(' ')[0].rstrip(',;:') or text[: limit - 1]}…"


def _terms(case: Case, price: str, figures: str) -> Iterator[str]:
    def said(name: str) -> list[Value]:
        return sorted((fact.value for fact in case.facts if fact.name == name), key=lambda value: f"{value!s:>10}")

    if "addition" in said("kind"):
        yield "An addition to what is approved."
    if case.answers.get("term_months") == 12 and case.price.basis == "year" and figures.endswith("over 12 months"):
        figures = ""  # The total is the yearly figure again.
    if figures:
        yield f"{figures}."
    if case.record:
        yield dates_in_words(case)
        return
    months = said("term_months")[-1:] if " over " not in f"{price}{figures}" else []
    span = [counted(int(count), "month") for count in months]
    span += [f"from {day}" for day in said("starts_on")[:1]]
    span += [f"until {day}" for day in said("ends_on")[:1]]
    if words := " ".join(span):
        yield f"{words[0].upper()}{words[1:]}."
    if True in said("auto_renews"):
        yield "It renews itself."
    if not case.finished:
        yield from (f"Needed by {day}." for day in said("needed_by"))
        yield from _budget(case, over=False)
        yield from filter(None, [case.context.paid])


def _budget(case: Case, *, over: bool) -> Iterator[str]:
    """Says what the request leaves of its department's budget. An excess is a worry, and the rest a term."""
    facts = {fact.name: fact for fact in case.facts if fact.source == "derived"}
    budget, left, exceeded = (facts.get(name) for name in ("has_budget", "budget_left", "over_budget"))
    if not (budget and left and exceeded) or exceeded.value != over:
        return
    if Decimal(left.value) < 0:
        yield f"⚠️ {show_amount(-Decimal(left.value), case.currency)} over the budget of {budget.shown}."
    else:
        yield f"{'⚠️ ' * over}Budget left after this: {left.shown} ({budget.shown})."


def _worries(case: Case) -> Iterator[str]:
    if not (case.assessed and case.drafted and case.digest):
        return
    assessment, quoted = case.assessed.assessment, set[str]()
    for check in assessment.blocks:
        yield f"⛔ {check.message} {check.fix}{_quotes(check, case.assessed.facts, quoted)}"
    yield from (f"⚠️ {c.message} {c.fix}" for c in assessment.checks if c.fired and c.needs_reason)
    for check in assessment.fired("exception"):
        quotes = _quotes(check, case.assessed.facts, quoted)
        yield f"⚠️ {_measured(case, check)}{check.message}{quotes}{_accepted(case, check)}"
    yield from (f"⚠️ {warning}" for warning in warnings(case.assessed, case.drafted))
    name = "supplier_total_usd" if case.currency == USD else "supplier_total"
    for total in [fact for fact in case.facts if fact.name == name and fact.value != case.annual_spend][-1:]:
        if total.shown not in {fact.shown for fact in case.facts if fact.name.startswith("annual_spend")}:
            yield f"⚠️ {total.label}: {total.shown}."
    yield from _budget(case, over=True)
    explained = {check.name for check in assessment.checks if check.effect == "block" or check.needs_reason}
    if assessment.risk and assessment.risk.level == "red" and assessment.risk.reasons[0] not in explained:
        yield f"⚠️ {risk_in_words(assessment.risk)}"


def _measured_facts(case: Case, check: Check) -> list[Fact]:
    """Finds the values of the last fact that a rule names, which is the one that it measures."""
    facts = [fact for name in check.facts for fact in case.facts if fact.name == name]
    return [f for f in facts if f.name == facts[-1].name and f.value not in check.compliant.get(f.name, ())]


def _measured(case: Case, check: Check) -> str:
    facts = _measured_facts(case, check)
    values = " or ".join(dict.fromkeys(shorten(fact.shown, 60) for fact in facts))
    return f"{facts[0].label}: {values}. " if facts else f"{check.name}. "


def _quotes(check: Check, facts: Sequence[Fact], quoted: set[str]) -> str:
    """Quotes the documents for a check that fired, and adds that to `quoted`, so that each quote stands once."""
    words = "".join(
        f" “{in_whole_words(fact.quote, SHORT_QUOTE_CHARS)}” ({fact.place})" for fact in quotes_for(check, facts)
    )
    if words in quoted:
        return ""
    quoted.add(words)
    return words


def _is_signed(case: Case, check: Check) -> bool:
    return any(step.key == check.step and len(case.signed(step.key)) >= step.count for step in case.steps)


def _accepted(case: Case, check: Check) -> str:
    if not _is_signed(case, check):
        return ""
    return f" Accepted: “{in_whole_words(case.signed(check.step)[0].decision.comment, 160)}”"


def _on_trust(case: Case) -> str:
    """Lists the declared answers that the rules rely on, and that no other line shows or nobody has vouched for."""
    hidden = _SHOWN_ELSEWHERE | {
        c.claim.fact for c in case.checks if c.claim and (c.confirmation or _is_signed(case, c))
    }
    hidden |= {f.name for c in case.checks if c.fired and c.effect == "exception" for f in _measured_facts(case, c)}
    hidden |= {name for check in case.checks if check.fired and check.effect == "block" for name in check.facts}
    hidden |= {fact.name for fact in case.facts if fact.source != "declared"}
    if case.answers.get("handles_customer_data") is False:
        hidden.add("security_review_complete")
    read = {name for check in case.checks for name in (*check.facts, check.claim.fact if check.claim else "")}
    claims = [_claim(fact) for fact in case.facts if fact.name in read - hidden]
    more = " More in Details." if len(claims) > MAX_CLAIMS else ""
    return f"On the requester's word: {', '.join(claims[:MAX_CLAIMS])}.{more}" if claims else ""


def _claim(fact: Fact) -> str:
    label = fact.label[:1].lower() + fact.label[1:]
    plain = label if fact.value is True else f"{label}: {shorten(fact.shown, 40)}"
    return _CLAIMS.get((fact.name, fact.value), plain)


def _checked(case: Case) -> str:
    screening = case.context.screening
    clear = any(fact.source == "screened" for fact in case.facts) and not screening.matches
    return "✅ The name is on no sanctions list that we hold." if clear else ""


def _advice(case: Case) -> str:
    """Gives a model's first two sentences. A template only repeats the rules."""
    if case.finished or not (case.drafted and case.drafted.draft.model):
        return ""
    sentences = SENTENCE_END.split(case.drafted.draft.rationale.strip())
    return f"🤖 A model's advice: {in_whole_words(' '.join(sentences[:2]), QUOTE_CHARS)}"


def _because(case: Case, to_decide: bool) -> str:
    if not (case.assessed and case.drafted):
        return ""
    assessment, passages = case.assessed.assessment, {each.policy_id: each for each in case.drafted.retrieved}
    steps = sorted(case.open_steps or case.steps[-1:], key=lambda step: step.kind != "exception")
    checks = assessment.blocks or case.asks or [check for step in steps for check in case.checks_of(step.key)]
    grounds = [(check.policy_id, f"{check.name} {check.message}") for check in checks]
    # A built-in check rests on no policy, and then none is quoted.
    for policy_id, words in grounds or [(policy_id, "") for policy_id in assessment.policy_ids]:
        if policy_id in passages:
            lead = "Yours because" if to_decide and case.status == "PENDING" else "The policy:"
            room = SHORT_QUOTE_CHARS if assessment.fired("exception") else QUOTE_CHARS
            sentence = in_whole_words(deciding_sentence(passages[policy_id].text, words), room)
            return f"{lead} “{sentence}” ({shorten(policy_id, 160)})"
    return ""
