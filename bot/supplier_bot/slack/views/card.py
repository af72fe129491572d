"""The approval card: what a director needs to decide on a phone, most important first."""

from urllib.parse import quote

from supplier_agent.domain.approval.attachments import current_files
from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.events import Assessed, Drafted
from supplier_agent.domain.form.currency import USD
from supplier_agent.domain.form.fields import KIND, PRICE_RISE
from supplier_agent.domain.rules.assessment import Check, Citation, Fact
from supplier_agent.text.values import shorten
from supplier_bot.slack.views import blocks as b
from supplier_bot.slack.views.progress import deciders, decision_buttons, headline, progress
from supplier_bot.wording.findings import RESULT_WORDS, author, checks_to_show, quotes_for, warnings
from supplier_bot.wording.history import what_changed
from supplier_bot.wording.labels import SOURCES, dates_in_words, files_in_words, risk_in_words, spend_in_words
from supplier_bot.wording.notices import halted
from supplier_bot.wording.remedies import situation

FEW_RULES = 4  # Up to here, every rule gets a line of its own.
CITED_QUOTES = 4
RELATED_QUOTES = 2
_RISK = {"green": "🟢", "yellow": "🟡", "red": "🔴"}
QUOTE_CHARS = 320
SITUATION_CHARS = 2400
_MARKS = {"block": "⛔", "ask": "💬", "approve": "🔶", "confirm": "🔶", "exception": "❗"}
_IN_URL = "%/:=&?~#+!$,;@"
_IN_THE_HEAD = {"supplier_name", "annual_spend_usd", "term_months", "total_contract_value_usd", "purpose"}
_IN_THE_HEAD |= {"annual_spend", "total_contract_value", "on_behalf_of", "confidential", "needed_by"}


def card(case: Case, groups: b.Groups, *, buttons: bool = True) -> b.Content:
    if case.halted:
        return halted_notice(case)
    blocks = [{"type": "header", "text": b.plain(case.supplier_name, 150)}, *summary(case)]
    if case.assessed and case.drafted and case.digest:
        blocks += [
            *findings(case, case.assessed, case.drafted),
            *progress(case),
            *_recommendation(case.drafted, brief=_is_long(case)),
            *_quotes(case, case.assessed, case.drafted),
            *deciders(case, groups, small=_is_long(case)),
            *(decision_buttons(case) if buttons else []),
        ]
    if case.finished:
        blocks.append(b.actions(b.button("Evidence", "evidence", case.id), block_id="evidence"))
    outcome = case.record.status if case.record and case.record.exceptions else case.gate_status
    ids = [case.id, case.status, outcome, case.supersedes and f"supersedes {case.supersedes}"]
    blocks.append(b.context(b.plain(" · ".join(dict.fromkeys(filter(None, ids))))))
    title = f"{shorten(case.supplier_name, 80)}: {spend_in_words(case)}"
    return b.Content(f"{case.id}, {b.escape(title)}. {headline(case)}", blocks)


def halted_notice(case: Case) -> b.Content:
    return b.note(*halted(case))


def _is_long(case: Case) -> bool:
    """Says whether the list of steps needs the room that advice and quotes have on a short card."""
    return len(case.steps) > 2 and case.gate_status != "BLOCKED"


def summary(case: Case, lead: str = "") -> list[b.Block]:
    who = " for ".join(map(b.mention, case.parties)) + (". 🔒 Confidential" if case.confidential else "")
    lines = [f"Why: {shorten(str(case.answers.get('purpose', 'no purpose was given.')), 400)}"]
    if dates := dates_in_words(case):
        lines.append(dates)
    if case.revision > 1:
        lines.append(shorten(f"Revision {case.revision}. {'; '.join(what_changed(case, case.revision))}", 400))
    files = {"accessory": b.button("Get the files", "attachments", case.id)} if current_files(case) else {}
    return [
        b.section(b.mrkdwn(f"{lead}{headline(case)}\n*{spend_in_words(case)}*, requested by {who}")),
        b.section(b.plain("\n".join(lines)), **files),
    ]


def findings(case: Case, assessed: Assessed, drafted: Drafted) -> list[b.Block]:
    """Shows all that the rules and the register found. No button is shown without it."""
    listed = checks_to_show(case, assessed)
    passed = ""
    if len(listed) > FEW_RULES:  # Those that ask for a step are in the list of steps.
        known = {fact.name for fact in assessed.facts}
        names = {
            check.name
            for check in listed
            if not check.fired and check.effect in ("block", "exception") and set(check.facts) & known
        }
        passed = ", ".join(sorted(names - {check.name for check in listed if check.fired}))
        listed = [check for check in listed if check.fired and (check.effect == "exception" or check.needs_reason)]
    quoted: set[str] = set()
    lines = [
        (_accepted(case, check) or _check(check, case.facts)) + _documents_words(check, assessed.facts, quoted)
        for check in listed
    ]
    risk = assessed.assessment.risk
    small = [
        *([f"{_RISK[risk.level]} {risk_in_words(risk)}"] if risk else []),
        *files_in_words(case),
        *_other_facts(case, {name for check in listed for name in check.facts}),
        *([f"✅ Passed: {passed}."] if passed else []),
        *([f"Earlier: {'; '.join(case.context.earlier)}."] if case.context.earlier else []),
    ]
    texts = [
        situation(case, SITUATION_CHARS),
        "\n".join(f"⚠️ {warning}" for warning in warnings(assessed, drafted)),
        "\n".join(lines),
    ]
    blocks = [b.section(b.plain(text)) for text in texts if text] + _red_flags(case)
    return blocks + ([b.context(b.plain("\n".join(small)))] if small else [])


def _red_flags(case: Case) -> list[b.Block]:
    flags = case.context.research.red_flags if case.context.research else ()
    return [
        b.context(b.plain(f"🌐 {flag.text}", 300), b.mrkdwn(f"<{b.escape(quote(flag.url, safe=_IN_URL))}|source>"))
        for flag in flags[:3]
    ]


def _other_facts(case: Case, in_checks: set[str]) -> list[str]:
    """Gives a line for each source, with the facts that nothing else shows."""
    hidden = _IN_THE_HEAD | in_checks
    # What the requester declared is out of date once someone has vouched for it.
    vouched = [check for step in case.steps if _is_signed(case, step.key) for check in case.checks_of(step.key)]
    hidden |= {check.claim.fact for check in vouched if check.claim and case.answers.get(check.claim.fact) is False}
    total = "supplier_total_usd" if case.currency == USD else "supplier_total"
    hidden |= {"supplier_total_usd"} - {total}
    hidden |= {f.name for f in case.facts if f.name == total and f.value == case.annual_spend}
    by_source: dict[str, list[str]] = {}
    for fact in filter(_is_news, case.facts):
        converted = fact.quote if fact.source == "declared" else ""
        if converted or fact.name not in hidden:
            by_source.setdefault(fact.source, []).append(f"{fact.label}: {shorten(converted or fact.shown, 200)}")
    return [f"{'; '.join(facts)} ({SOURCES[source]})." for source, facts in by_source.items()]


def _is_news(fact: Fact) -> bool:
    """Leaves out a price rise, which has a warning of its own, and the kind that goes without saying."""
    plain = fact.name == PRICE_RISE.name or (fact.name, fact.value) == (KIND.name, "new")
    return not (plain and fact.source == "derived")


def _is_signed(case: Case, step_key: str) -> bool:
    return any(step.key == step_key and len(case.signed(step_key)) >= step.count for step in case.steps)


def _accepted(case: Case, check: Check) -> str:
    """Shows the reason for an exception, which later approvers need beside its terms."""
    if check.effect != "exception" or not _is_signed(case, check.step):
        return ""
    reason = shorten(" ".join(case.signed(check.step)[0].decision.comment.split()), 160)
    return f"❗ {check.name}: {check.finding(case.facts)} Accepted: “{reason}”"


def _check(check: Check, known: tuple[Fact, ...]) -> str:
    facts = [fact for name in check.facts for fact in known if fact.name == name]
    mark, result = (_MARKS[check.effect], RESULT_WORDS[check.effect]) if check.fired else ("✅", "passed")
    message = f" {check.message}" if check.fired and (check.effect == "exception" or check.needs_reason) else ""
    message += f" {check.fix}" if check.fired and check.needs_reason else ""
    values = "; ".join(
        "; ".join(dict.fromkeys(f"{fact.label}: {shorten(fact.shown, 60)}" for fact in facts if fact.source == source))
        + f" ({SOURCES[source]})"
        for source in dict.fromkeys(fact.source for fact in facts)
    )
    return f"{mark} {check.name}: {result}.{message}" + (f" {values}." if facts else "")


def _documents_words(check: Check, known: tuple[Fact, ...], quoted: set[str]) -> str:
    """Quotes the documents for a check that fired, and adds that to `quoted`, so that the card has each quote once."""
    words = "".join(f" “{shorten(fact.quote, QUOTE_CHARS)}” ({fact.place})" for fact in quotes_for(check, known))
    if words in quoted:
        return ""
    quoted.add(words)
    return words


def _recommendation(drafted: Drafted, *, brief: bool) -> list[b.Block]:
    draft = drafted.draft
    advice = f"Recommendation: {draft.recommendation}. {draft.rationale}"
    if brief:  # Nothing that search found is quoted then, so its note is left out.
        return [b.context(b.plain(f"{shorten(advice, 200)} {author(draft)}", 400))]
    return [b.section(b.plain(advice, 900)), b.context(b.plain(f"{author(draft)} {drafted.search_note}".strip(), 400))]


def _quotes(case: Case, assessed: Assessed, drafted: Drafted) -> list[b.Block]:
    by_id = {citation.policy_id: citation for citation in drafted.retrieved}
    cited = [by_id[name] for name in drafted.draft.cited_policy_ids]
    ruled = {check.policy_id for check in assessed.assessment.checks} | {assessed.default_policy}
    related = [c for c in drafted.retrieved if c not in cited and c.policy_id not in ruled][:RELATED_QUOTES]
    if _is_long(case):
        return _quote_for_the_turn(case, cited)
    blocks = [_quote(citation, "Policy", 500) for citation in cited[:CITED_QUOTES]]
    if unquoted := cited[CITED_QUOTES:]:
        blocks.append(b.context(b.plain(f"Also cited: {', '.join(citation.policy_id for citation in unquoted)}", 500)))
    return blocks + [_quote(citation, "Related", 220) for citation in related]


def _quote_for_the_turn(case: Case, cited: list[Citation]) -> list[b.Block]:
    """One quote, for a step that is open, and an exception's first. The thread names every deciding policy."""
    steps = sorted(case.open_steps, key=lambda step: step.kind != "exception")
    wanted = [*(check.policy_id for check in case.asks), *(name for step in steps for name in step.policy_ids)]
    quotes = [_quote(citation, "Policy", 200) for name in wanted for citation in cited if citation.policy_id == name]
    return quotes[:1] or [b.context(b.plain("The thread names the deciding policies."))]


def _quote(citation: Citation, kind: str, length: int) -> b.Block:
    words = shorten(" ".join(citation.text.split()), length)
    return b.context(b.plain(f"{kind} {shorten(citation.policy_id, 160)}, {shorten(citation.title, 100)}: “{words}”"))
