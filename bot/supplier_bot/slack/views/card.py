"""The approval card: what a director needs to decide on a phone. All else is behind Details."""

from urllib.parse import quote

from supplier_agent.domain.approval.attachments import current_files
from supplier_agent.domain.approval.case import Case
from supplier_agent.service.payables.showing import Last4
from supplier_bot.slack.views import blocks as b
from supplier_bot.slack.views.payables import account_story
from supplier_bot.slack.views.progress import decision_buttons, headline, progress, turn
from supplier_bot.wording.brief import Brief, brief
from supplier_bot.wording.labels import corrections_in_words
from supplier_bot.wording.notices import halted
from supplier_bot.wording.remedies import situation

MAX_WORRIES = 12
SITUATION_CHARS = 2400
_IN_URL = "%/:=&?~#+!$,;@"


def card(case: Case, groups: b.Groups, *, buttons: bool = True) -> b.Content:
    if case.halted:
        return halted_notice(case)
    words = brief(case)
    blocks = [{"type": "header", "text": b.plain(words.title, 150)}]
    if case.finished:
        blocks.append(b.section(b.mrkdwn(headline(case))))
    blocks += story(case, words)
    if not case.finished:
        blocks.append(b.section(b.mrkdwn(turn(case, groups))))
    if words.because:
        blocks.append(b.context(b.plain(words.because)))
    blocks += [card_buttons(case, "decision", deciding=buttons), footer(case)]
    asks = f"{b.mention(case.requester)} {'asked' if case.finished else 'asks'} for {b.escape(words.title)}."
    return b.Content(f"{asks} {headline(case)}", blocks)


def account_card(case: Case, endings: Last4) -> b.Content:
    if case.halted:
        return halted_notice(case)
    title = brief(case).title
    blocks = [{"type": "header", "text": b.plain(title, 150)}, *account_story(case, endings)]
    return b.Content(f"{b.escape(title)}. {headline(case)}", [*blocks, card_buttons(case, "decision"), footer(case)])


def halted_notice(case: Case) -> b.Content:
    return b.note(*halted(case))


def story(case: Case, words: Brief) -> list[b.Block]:
    """Shows all that must be read before a button. Each worry has a block of its own, so that Slack folds none."""
    if case.is_details:
        return account_story(case, Last4())
    department = f", {b.escape(str(case.answers['department']))}" if "department" in case.answers else ""
    who = f"Asked by {' for '.join(map(b.mention, case.parties))}{department}."
    worries = words.worries[:MAX_WORRIES]
    if more := len(words.worries) - len(worries):
        worries.append(f"⚠️ Details has {more} more.")
    said = situation(case, SITUATION_CHARS, blocks=False)
    corrections = "\n".join(corrections_in_words(case, b.mention, b.escape))
    return [
        *b.plain_sections("\n".join(filter(None, [words.terms, words.purpose]))),
        b.context(b.mrkdwn(f"{who} 🔒 Confidential." if case.confidential else who)),
        *b.plain_sections(*worries, words.changes, said),
        *([b.section(b.mrkdwn(corrections))] if corrections else []),
        *_red_flags(case),
        *b.small_print(words.on_trust, words.checked, words.advice),
        *progress(case),
    ]


def card_buttons(case: Case, block_id: str, *, deciding: bool = True) -> b.Block:
    buttons = decision_buttons(case) if deciding else []
    if case.finished:
        buttons.append(b.button("Evidence", "evidence", case.id))
    return b.actions(*buttons, b.button("Details", "details", case.id), block_id=block_id)


def footer(case: Case) -> b.Block:
    name = f"{case.id}, in place of {case.supersedes}" if case.supersedes else case.id
    if files := [file.name for file in current_files(case)]:
        fetch = b.button("Get the files", "attachments", case.id)
        return b.section(b.plain(f"📎 {', '.join(files)} · {name}", 600), accessory=fetch)
    return b.context(b.plain(name))


def _red_flags(case: Case) -> list[b.Block]:
    flags = case.context.research.red_flags if case.context.research else ()
    return [
        b.context(b.plain(f"🌐 {flag.text}", 300), b.mrkdwn(f"<{b.escape(quote(flag.url, safe=_IN_URL))}|source>"))
        for flag in flags[:3]
    ]
