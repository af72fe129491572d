"""Runs a pack's cases on scratch stores, for the terminal and for Slack."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from supplier_agent.evals.cases import EvalCase, QuestionCase, RequestCase, load_cases
from supplier_agent.evals.draft_cases import cases_in
from supplier_agent.evals.report import Report, Result
from supplier_agent.evals.trial import Trial, try_question, try_request
from supplier_agent.policy.live_pack import LivePack
from supplier_agent.policy.pack import CASES_FOLDER, Pack, load_pack
from supplier_agent.store.derived import register
from supplier_agent.text.errors import InputError, SetupError
from supplier_bot.wiring import Runtime


def evaluate(
    run: Runtime,
    path: Path | None = None,
    *,
    grounded: bool = True,
    repeat: int = 1,
    watch: Callable[[Sequence[EvalCase]], Iterable[EvalCase]] = iter,
) -> Report:
    """Runs the cases and scores them. `watch` wraps each round of cases, to show progress."""
    cases = load_cases(path) if path else _cases_in_force(run.live_pack)
    if not grounded:
        cases = _for_the_model_alone(cases, run)
    pack = _pack_on_disk(run.live_pack, cases)
    trials: dict[str, list[Trial]] = {case.name: [] for case in cases}
    for _ in range(repeat):
        with run.scratch() as scratch:  # A store that knew a request would answer from its ledger.
            for case in watch(cases):
                trials[case.name].append(_try(case, scratch, grounded))
    return Report(
        results=[Result(name, runs) for name, runs in trials.items()],
        model=run.gemini.model if run.gemini else None,
        policy_version=pack.version,
        search=_search_in_words(run.live_pack) if grounded else "not used.",
        grounded=grounded,
        repeat=repeat,
    )


def _cases_in_force(live_pack: LivePack) -> list[EvalCase]:
    if not (adopted := live_pack.adopted()):
        return load_cases(live_pack.folder / CASES_FOLDER)
    if not (cases := cases_in(adopted.files)):
        raise InputError(f"The pack in force has no cases. Publish some in its folder {CASES_FOLDER}, or give a path.")
    return cases


def _for_the_model_alone(cases: Sequence[EvalCase], run: Runtime) -> list[EvalCase]:
    if run.gemini is None:
        raise SetupError(f"--ungrounded measures a model, and {run.why_no_model}. Allow one, or leave the option out.")
    questions: list[EvalCase] = [case for case in cases if isinstance(case, QuestionCase) and case.answerable]
    if not questions:
        raise InputError("--ungrounded needs a case with a question that the policies answer. Add one.")
    return questions


def _pack_on_disk(live_pack: LivePack, cases: Sequence[EvalCase]) -> Pack:
    """Loads the pack afresh, so that a broken edit cannot pass on the last good one. Questions need no rules."""
    if live_pack.adopted():
        return live_pack.pack
    pack = load_pack(live_pack.folder)
    if pack.has_rules or any(isinstance(case, RequestCase) for case in cases):
        pack.checked()
        return live_pack.pack
    return pack


def _try(case: EvalCase, scratch: Runtime, grounded: bool) -> Trial:
    if isinstance(case, QuestionCase):
        return try_question(case, scratch.asker, grounded=grounded)
    register.forget_all(scratch.database)  # Each case meets its supplier for the first time.
    return try_request(case, scratch.service, scratch.finish, has_model=scratch.gemini is not None)


def _search_in_words(live_pack: LivePack) -> str:
    found = live_pack.search("Approving a new supplier.", 1)
    return f"{found.method}. {found.note}".strip()
