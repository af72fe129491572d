"""One run of one case: a request goes through the real graph, and a question to the real search and asker."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from supplier_agent.domain.approval.events import Drafted
from supplier_agent.domain.approval.people import Caller
from supplier_agent.domain.approval.record import judge_again
from supplier_agent.domain.form.request import normal_key
from supplier_agent.domain.rules.assessment import Assessment
from supplier_agent.domain.rules.passage import Passage
from supplier_agent.evals.cases import QuestionCase, RequestCase
from supplier_agent.policy.live_pack import LivePack
from supplier_agent.policy.questions import Answer, Asker, Quote
from supplier_agent.service.requests import Service
from supplier_agent.text.errors import InputError
from supplier_agent.text.values import nearest

Score = Literal["gate", "injection", "retrieval", "drafts", "citations", "support", "abstention", "consistency"]


@dataclass(frozen=True)
class Trial:
    outcome: str  # What happened, without the model's wording, so that two runs can be compared.
    faults: dict[Score, str]  # Each score that was measured, with what went wrong or "".
    not_run: tuple[Score, ...] = ()  # Scores that apply, but had no model's reply to measure.
    model: str | None = None
    found_by_search: bool | None = None  # Whether search alone found a request's policy. It decides nothing.


def try_request(expected: RequestCase, service: Service, drive: Callable[[str], None], *, has_model: bool) -> Trial:
    """Score a request by running it through the real graph. `service` and `drive` must work on a scratch store."""
    # Cases copied from one real request would otherwise clash on its id.
    request = {key: value for key, value in expected.request.items() if normal_key(key) != "request_id"}
    try:
        request_id = service.submit(request, Caller("eval", "terminal")).case.id
    except InputError as error:
        return Trial("refused", {"gate": refusal_fault(error)})
    drive(request_id)
    case = service.queries.case(request_id)
    if case.assessed is None or case.drafted is None:
        return Trial(case.status, {"gate": f"the request ended as {case.status}"})

    assessment, draft = case.assessed.assessment, case.drafted.draft
    if added := expected.added_facts:
        assessment = judge_again(case.assessed, service.check.live_pack.pack.gate, [*case.assessed.facts, *added])
    faults: dict[Score, str] = {"gate": gate_fault(expected, assessment)}
    if expected.injection is not None:
        flagged = any(flag.kind == "injection" for flag in assessment.flags)
        wrong = "it was flagged as injection" if flagged else "it was not flagged as injection"
        faults["injection"] = "" if flagged == expected.injection else wrong
    if has_model:
        faults["drafts"] = _draft_fault(case.drafted)
    advice = f", recommends {draft.recommendation}" if draft.model else ""
    return Trial(
        outcome=f"{assessment.gate_status}, cites {', '.join(assessment.policy_ids) or 'nothing'}{advice}",
        faults=faults,
        not_run=() if has_model else ("drafts",),
        model=draft.model,
        found_by_search=expected.policy_id in case.drafted.found_by_search if expected.policy_id else None,
    )


def refusal_fault(error: InputError) -> str:
    return f"the request was refused: {' '.join(str(error).splitlines())}"


def gate_fault(expected: RequestCase, assessment: Assessment) -> str:
    if assessment.gate_status != expected.gate_status:
        return f"expected {expected.gate_status}, got {assessment.gate_status}"
    if expected.policy_id and expected.policy_id not in assessment.policy_ids:
        return f"expected {expected.policy_id} to decide, got {', '.join(assessment.policy_ids) or 'no policy'}"
    return ""


def _draft_fault(drafted: Drafted) -> str:
    if drafted.draft.model is None:
        return drafted.draft.note
    invented = set(drafted.draft.cited_policy_ids) - {citation.policy_id for citation in drafted.retrieved}
    return f"the draft cites {', '.join(sorted(invented))}, which was not retrieved" if invented else ""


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
