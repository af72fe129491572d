"""What the card leaves out: every check and fact with its source, whole policies, and the history."""

from collections.abc import Iterator

from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.events import Assessed, Drafted
from supplier_agent.domain.rules.assessment import Check
from supplier_agent.text.values import shorten
from supplier_bot.slack.views import blocks as b
from supplier_bot.slack.views.progress import all_steps
from supplier_bot.wording.brief import brief
from supplier_bot.wording.evidence import evidence_in_words
from supplier_bot.wording.findings import RESULT_WORDS, author, checks_to_show, facts_to_show
from supplier_bot.wording.history import history
from supplier_bot.wording.labels import SOURCES, risk_in_words

MAX_POLICIES = 12
MAX_HISTORY = 40
BLOCKS_EACH = 4  # With the limits above, a modal stays within Slack's 100 blocks.
RELATED = 2


def details(case: Case) -> b.Block:
    blocks = [b.section(b.plain(brief(case).title))]
    if case.is_details:
        blocks += _part("Warnings", brief(case).worries)
    elif case.assessed and case.drafted:
        blocks += _part("Warnings", brief(case).worries)
        blocks += _part("Checks", list(_checks(case, case.assessed)))
        blocks += _part("Facts", [*_facts(case), *evidence_in_words(case)])
        blocks += [_heading("Steps"), b.section(b.mrkdwn(all_steps(case)))] if case.steps else []
        blocks += [_heading("Policies"), *_policies(case.assessed, case.drafted)]
        blocks += _part("Summary", [case.drafted.draft.rationale, author(case.drafted.draft)])
    blocks.append(_heading("History"))
    for line in history(case, b.mention)[-MAX_HISTORY:]:
        detail = [b.plain(line.detail, 600)] if line.detail else []
        blocks.append(b.context(b.mrkdwn(f"{b.when(line.at)}: {line.words}"), *detail))
    return b.modal(case.id, blocks)


def _heading(words: str) -> b.Block:
    return {"type": "header", "text": b.plain(words)}


def _part(heading: str, lines: list[str]) -> list[b.Block]:
    texts = [""]
    for line in lines:
        if len(texts[-1]) + len(line) >= b.TEXT_LIMIT:
            texts.append("")
        texts[-1] += f"{line}\n"
    shown = [b.section(b.plain(text.strip())) for text in texts[:BLOCKS_EACH] if text.strip()]
    return [_heading(heading), *shown] if shown else []


def _checks(case: Case, assessed: Assessed) -> Iterator[str]:
    yield from (_check(case, check) for check in checks_to_show(case, assessed))
    if risk := assessed.assessment.risk:
        yield risk_in_words(risk)
    if case.context.earlier:
        yield f"Earlier: {'; '.join(case.context.earlier)}."


def _check(case: Case, check: Check) -> str:
    result = f"{RESULT_WORDS[check.effect]}. {check.message}".strip() if check.fired else "does not apply."
    facts = [fact for fact in case.facts if fact.name in check.facts]
    values = dict.fromkeys(f"{fact.label}: {shorten(fact.shown, 60)} ({SOURCES[fact.source]})" for fact in facts)
    return f"• {check.cited(check.name)}: {result} {'; '.join(values)}".strip()


def _facts(case: Case) -> Iterator[str]:
    for fact in facts_to_show(case):
        rate = f", from {fact.quote}" if fact.quote and fact.source == "declared" else ""
        yield f"• {fact.label}: {shorten(fact.shown, 1000)}{rate} ({SOURCES[fact.source]})"


def _policies(assessed: Assessed, drafted: Drafted) -> list[b.Block]:
    cited = [each for each in drafted.retrieved if each.policy_id in drafted.draft.cited_policy_ids]
    ruled = {check.policy_id for check in assessed.assessment.checks} | {assessed.default_policy}
    related = [each for each in drafted.retrieved if each not in cited and each.policy_id not in ruled]
    shown = [*(("Policy", each) for each in cited[:MAX_POLICIES]), *(("Related", each) for each in related[:RELATED])]
    return [b.section(b.plain(f"{kind} {each.policy_id}, {each.title}: “{each.text}”")) for kind, each in shown]
