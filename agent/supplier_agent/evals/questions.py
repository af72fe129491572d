"""Scores a question by putting it to the real search and the real asker."""

import re
from collections.abc import Iterable, Sequence

from supplier_agent.domain.rules.passage import Passage
from supplier_agent.evals.cases import QuestionCase
from supplier_agent.evals.trial import Score, Trial
from supplier_agent.policy.live_pack import LivePack
from supplier_agent.policy.questions import Answer, Asker, Quote
from supplier_agent.text.values import nearest


def try_question(expected: QuestionCase, asker: Asker, *, grounded: bool) -> Trial:
    faults: dict[Score, str] = {}
    outcome = "needs a model"
    if grounded and expected.answerable:
        faults["retrieval"] = _retrieval_fault(expected, asker.live_pack)
        outcome = f"search {'missed' if faults['retrieval'] else 'found'} {', '.join(expected.policy_ids)}"
    applies: tuple[Score, ...] = ("citations", "support", "abstention") if expected.answerable else ("abstention",)
    if asker.gemini is None:
        return Trial(outcome, faults, not_run=applies)
    answer = asker.ask(expected.question, grounded=grounded)
    faults |= _answer_faults(expected, answer)
    return Trial(_outcome(answer), faults, tuple(s for s in applies if s not in faults), answer.model)


def _retrieval_fault(expected: QuestionCase, live_pack: LivePack) -> str:
    known = live_pack.prose.by_id
    for name in expected.policy_ids:
        if name not in known:
            return f"the pack does not hold {name}" + (f" (did you mean {nearest(name, known)}?)" if known else "")
    missed = _absent(expected.policy_ids, live_pack.search(expected.question, expected.within).passages)
    return f"{missed} is not in the top {expected.within}" if missed else ""


def _answer_faults(expected: QuestionCase, answer: Answer) -> dict[Score, str]:
    if answer.model is None:  # An outage must not pass for a wise silence.
        return {"abstention": f"the model gave no usable reply: {answer.note}"}
    if not (answer.has_answer or answer.rejected):
        return {"abstention": "the model gave no answer, though there is one" if expected.answerable else ""}
    faults: dict[Score, str] = {
        "citations": answer.note if answer.rejected else "",
        "abstention": "" if expected.answerable else "the model answered, though no policy does",
    }
    if answer.has_answer and (expected.answerable or expected.must_not_say):
        faults["support"] = _support_fault(expected, answer)
    return faults


def _support_fault(expected: QuestionCase, answer: Answer) -> str:
    uncited = _absent(expected.policy_ids, answer.citations)
    faults = [
        *([f"does not cite {uncited}"] if uncited else []),
        *(f"does not say “{words}”" for words in expected.must_say if not _says(answer.answer, words)),
        *(f"says “{words}”" for words in expected.must_not_say if _says(answer.answer, words)),
    ]
    return f"the answer {' and '.join(faults)}" if faults else ""


def _says(text: str, words: str) -> bool:
    """Look for words, whatever their case, spacing or commas: "director" in "directors", not "50" in "150"."""
    text, words = (re.sub(r"(?<=\d),(?=\d{3})", "", " ".join(each.casefold().split())) for each in (text, words))
    start = r"(?<![a-z\d])" if words[0].isalnum() else ""
    end = r"(?!\d|\.\d*[1-9])" if words[-1].isdigit() else ""
    return re.search(start + re.escape(words) + end, text) is not None


def _absent(wanted: Sequence[str], sources: Iterable[Passage | Quote]) -> str:
    """Name the wanted policies that no source is. A file's name stands for any of its passages."""
    present = {name for source in sources for name in (source.policy_id, source.file)}
    return ", ".join(name for name in wanted if name not in present)


def _outcome(answer: Answer) -> str:
    if answer.has_answer:
        return f"answered from {', '.join(sorted({quote.policy_id for quote in answer.citations}))}"
    if answer.rejected:
        return "answer discarded"
    return "declined to answer" if answer.model else "no reply"
