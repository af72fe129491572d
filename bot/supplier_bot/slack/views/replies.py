"""Private answers to subcommands."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.events import ContractSigned
from supplier_agent.domain.rules.assessment import Assessment
from supplier_agent.domain.rules.rulebook import is_role
from supplier_agent.evals.report import Report
from supplier_agent.policy.questions import Answer
from supplier_agent.register.suppliers import Supplier
from supplier_agent.service.requests import Outcome
from supplier_agent.text.money import show_amount
from supplier_agent.text.values import shorten
from supplier_bot.slack.views import blocks as b
from supplier_bot.slack.views.card import halted_notice
from supplier_bot.slack.views.progress import headline, progress, requester_buttons
from supplier_bot.wording.answers import reply_to
from supplier_bot.wording.labels import GATE_WORDS, group_in_words, spend_in_words, step_in_words
from supplier_bot.wording.remedies import questions, situation
from supplier_bot.wording.standing import STATUS_WORDS, caveats, lapse, listed_status

TYPED_ANSWER = "typed_answer"
HELP = b.note(
    "*Ask for a new supplier*\n"
    "`/supplier-request` opens the form, and `/supplier-request Northstar Analytics` fills in the name.\n"
    "A sentence or a pasted quote fills in more. So does a file sent to me, or my shortcut on any message.\n"
    "With every fact given, it submits at once:\n"
    '`/supplier-request supplier="Northstar Analytics" spend=75k data=yes security=yes sanctions=clear`\n'
    "`data`: will it handle customer data? `security`: is its security review finished? "
    '`sanctions`: clear, pending or hit. You may add `term=24` (months), your own `id=…` and `purpose="…"`.\n\n'
    "`/supplier-request status` lists your requests, and `/supplier-request status SUP-2026-001` shows one.\n"
    "`/supplier-request check spend=75k data=yes security=no sanctions=clear` says who would have to approve, "
    "and stores nothing.\n"
    "`/supplier-request ask Who approves a 60k contract?` answers from the policies. So does a DM or a mention.\n"
    "`/supplier-request amend ID` and `/supplier-request withdraw ID` change a request that is still open.\n"
    "`/supplier-request supplier NAME` says whether a supplier is approved. Admins can `suspend` and `reinstate` one.\n"
    "`/supplier-request away` names your delegate, and `/supplier-request back` ends that.\n"
    "`/supplier-request dashboard` gives you a private link to the queue, the register and charts.\n"
    "For admins, `/supplier-request eval` checks the policy pack, and `reassess` applies it to what waits.\n"
    "`/supplier-request help` shows this."
)


def usage(meant: str) -> b.Content:
    """Explains the subcommand that someone seems to have meant, with its lines of the help."""
    lines = [line for line in HELP.text.splitlines() if re.search(rf"(?:request |`){meant}\b", line)]
    elsewhere = "What waits for you is on my Home tab. `/supplier-request status` lists your requests."
    how = "\n".join([f"Did you mean `{meant}`?", *lines]) if lines else elsewhere
    return b.note(f'Nothing was submitted. {how}\nFor a supplier of that name, write `supplier="NAME"`.')


def answer_offer(waiting: Sequence[Case], typed: str) -> b.Content:
    """Offers what was typed in a direct message as the answer to each question that waits."""
    blocks = [b.section(b.plain(typed), block_id=TYPED_ANSWER)]
    for case in waiting:
        blocks.append(b.context(b.plain(f"{case.id}, {case.supplier_name}. Asked: {questions(case)}", 400)))
        blocks.append(b.actions(b.button(f"Answer {case.id} with this", "answer", case.id, style="primary")))
    blocks.append(b.context(b.plain("To ask about policy instead, end with a question mark.")))
    return b.note("💬 Is this your answer? It has not been sent yet.").plus(blocks)


def receipt(outcome: Outcome) -> b.Content:
    case = outcome.case
    if outcome.repeated:
        return b.note(
            f"*{case.id}* was already submitted, so nothing has changed. {STATUS_WORDS[case.status]}. "
            "For a further purchase, submit again and say so in the purpose.",
            lapse(case),
        )
    return b.note(
        f"📨 Received as *{case.id}*. I will send you the outcome in a direct message.",
        f"The price was read as {case.price.shown}.",
    )


def status(case: Case, reader: str) -> b.Content:
    if case.halted:
        return halted_notice(case)
    detail = f"{case.supplier_name}, {spend_in_words(case)}.\n{situation(case)}".strip()
    more = [*progress(case), *(requester_buttons(case) if reader in case.parties else [])]
    return b.note(f"*{case.id}*\n{headline(case)}", detail).plus(more)


def signed_contract(case: Case) -> b.Content:
    found = case.all_of(ContractSigned)[-1].differences
    verdict = "It differs from what was approved." if found else "I found no term that differs from what was approved."
    return b.note(f"📎 The signed contract is kept with *{case.id}*. {verdict}", "\n".join(found))


_STANDINGS = {
    "APPROVED": "✅ *Approved*",
    "IMPORTED": "📥 *Imported: an existing supplier, not approved here*",
    "EXPIRED": "⌛ *Its approval has ended*",
    "SUSPENDED": "🛑 *Suspended: do not buy from it*",
    "PENDING": "⏳ *A request is waiting for a decision: do not buy yet*",
    "NOT_APPROVED": "✖️ *Not approved*",
}


def suppliers(found: Sequence[Supplier], asked: str, paid: Mapping[str, str]) -> b.Content:
    if not found:
        start = b.actions(b.button("New request", "new_request", shorten(asked, 200)))
        return b.note("The register has no such supplier, so it is not approved.", asked).plus([start])
    blocks = []
    for supplier in found:
        blocks.append(b.section(b.mrkdwn(f"{b.escape(supplier.name)}: {_STANDINGS[supplier.standing]}")))
        if supplier.suspended:
            blocks.append(b.section(b.plain(f"Reason: {supplier.suspended}")))
        for row in supplier.approvals[:5]:
            terms = f"{row.request_id}, until {row.ends_on or 'no set date'}. Owner: {b.mention(row.owner)}."
            terms += caveats(supplier, row)
            blocks.append(b.context(b.plain(f"For: {row.purpose or 'no purpose was given.'}"), b.mrkdwn(terms)))
        if old := supplier.imported:
            terms = f"{old.request_id}, imported, until {old.ends_on or 'no set date'}. Owner: "
            blocks.append(b.context(b.mrkdwn(f"{terms}{b.mention(old.owner) or 'none'}.")))
        if supplier.id in paid:
            blocks.append(b.context(b.plain(paid[supplier.id])))
    return b.Content(blocks[0]["text"]["text"], blocks)


def own_requests(rows: Sequence[Mapping[str, Any]]) -> b.Content:
    if not rows:
        return b.note("You have no requests yet. Start one with `/supplier-request`.")
    lines = [
        f"{r['request_id']} · {listed_status(r)} · {shorten(r['supplier_name'], 60)}, "
        f"{show_amount(r['annual_spend'], r['currency'])}"
        for r in rows
    ]
    return b.note("*Your latest requests*", "\n".join(lines))


def dry_run_result(assessment: Assessment, groups: b.Groups) -> b.Content:
    line = f"🔎 *Dry run: {GATE_WORDS[assessment.gate_status]}*. Nothing was stored."
    if not assessment.blocks:
        for step in assessment.steps:
            line += (
                f"\nStage {step.stage}: {step_in_words(step, lambda g: group_in_words(g) if is_role(g) else groups(g))}"
            )
    why = [f"• {c.cited(f'{c.message} {c.fix}')}" for c in assessment.checks if c.fired]
    ordinary = f"No rule asks for more than an ordinary review. {', '.join(assessment.policy_ids)}".strip()
    return b.note(line, "\n".join([*(why or [ordinary]), *(f"⚠️ {flag.text}" for flag in assessment.flags)]))


def evaluation(report: Report) -> b.Content:
    """Shows an evaluation. Scores and failures come first, because a long report is cut."""
    results = sorted(report.results, key=lambda result: result.verdict)
    return b.note(f"*{report.last_line}*", "\n".join([*report.summary(), "", *(result.line for result in results)]))


def policy_answer(answer: Answer) -> b.Content:
    said, basis, sources = reply_to(answer)
    blocks = [b.section(b.plain(said)), b.context(b.plain(basis))]
    blocks += [
        b.section(b.plain(f"{shorten(title, 100)} ({shorten(name, 160)})\n“{shorten(' '.join(words.split()), 700)}”"))
        for name, title, words in sources[:10]
    ]
    return b.Content(b.mrkdwn(b.escape(said))["text"], blocks)
