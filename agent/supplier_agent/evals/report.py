"""Trials added up: a result for each case, and a count for each score."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal, get_args

from supplier_agent.evals.trial import Score, Trial

SCORES: tuple[Score, ...] = get_args(Score)


@dataclass(frozen=True)
class Result:
    name: str
    trials: Sequence[Trial]

    @property
    def faults(self) -> dict[Score, str]:
        """Gather each score's first fault. A score holds only if it held in every trial."""
        faults: dict[Score, str] = {}
        for trial in self.trials:
            faults |= {score: fault for score, fault in trial.faults.items() if not faults.get(score)}
        if faults and len(self.trials) > 1:
            outcomes = Counter(trial.outcome for trial in self.trials)
            spread = " / ".join(f"{count}× {outcome}" for outcome, count in outcomes.most_common())
            faults["consistency"] = f"runs differ: {spread}" if len(outcomes) > 1 else ""
        return faults

    @property
    def not_run(self) -> list[Score]:
        return [s for s in SCORES if s not in self.faults and any(s in trial.not_run for trial in self.trials)]

    @property
    def verdict(self) -> Literal["PASS", "FAIL", "SKIP"]:
        if not self.faults:
            return "SKIP"
        return "FAIL" if any(self.faults.values()) else "PASS"

    @property
    def line(self) -> str:
        faults = "; ".join(f"{fault} [{score}]" for score, fault in self.faults.items() if fault)
        return " ".join(f"{self.verdict} {self.name}: {faults or self.trials[0].outcome}".split())

    def as_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "verdict": self.verdict,
            "outcome": self.trials[0].outcome,
            "scores": dict.fromkeys(self.not_run) | {score: not fault for score, fault in self.faults.items()},
            "faults": [fault for fault in self.faults.values() if fault],
        }


@dataclass(frozen=True)
class Tally:
    passed: int
    total: int
    not_run: int

    def __str__(self) -> str:
        if not self.total:
            return f"not run ({self.not_run} need a model's answer)"
        return f"{self.passed}/{self.total}" + (f", and {self.not_run} not run" if self.not_run else "")


@dataclass(frozen=True)
class Report:
    results: Sequence[Result]
    model: str | None  # The one that was asked.
    policy_version: str
    search: str
    grounded: bool = True
    repeat: int = 1

    @property
    def passed(self) -> int:
        return sum(result.verdict == "PASS" for result in self.results)

    @property
    def total(self) -> int:
        """Count the cases that were scored. One with nothing that could be measured counts neither way."""
        return sum(result.verdict != "SKIP" for result in self.results)

    @property
    def ok(self) -> bool:
        return 0 < self.passed == self.total

    @property
    def scores(self) -> dict[Score, Tally]:
        tallies = {}
        for score in SCORES:
            faults = [result.faults[score] for result in self.results if score in result.faults]
            not_run = sum(score in result.not_run for result in self.results)
            if faults or not_run:
                tallies[score] = Tally(faults.count(""), len(faults), not_run)
        return tallies

    @property
    def replied(self) -> list[str]:
        return sorted({trial.model for result in self.results for trial in result.trials if trial.model})

    def summary(self) -> list[str]:
        lines = [f"Model: {self._model_in_words()}", f"Search: {self.search}"]
        searched = [found for result in self.results if (found := result.trials[0].found_by_search) is not None]
        if searched:
            lines.append(f"Search alone found a request's deciding policy in {sum(searched)} of {len(searched)} cases.")
        if self.repeat > 1:
            lines.append(f"Each case ran {self.repeat} times.")
        if skipped := len(self.results) - self.total:
            lines.append(f"Not counted, because only a model can be scored on them: {skipped} of the cases.")
        return [*lines, *(f"{score:<12}{tally}" for score, tally in self.scores.items())]

    def _model_in_words(self) -> str:
        if self.model is None:
            return "none ran."
        if not self.replied:
            return f"{self.model} was asked, and gave no usable reply."
        return ", ".join(self.replied) + ("." if self.grounded else ", without the policies.")

    @property
    def last_line(self) -> str:
        return f"EVALUATION: {self.passed}/{self.total} passed"

    def lines(self) -> list[str]:
        return [*(result.line for result in self.results), "", *self.summary(), self.last_line]

    def headline(self) -> dict[str, Any]:
        return {
            "ok": self.ok,
            "passed": self.passed,
            "total": self.total,
            "skipped": len(self.results) - self.total,
            "model": self.model,
            "models_that_replied": self.replied,
            "grounded": self.grounded,
            "repeat": self.repeat,
            "policy_version": self.policy_version,
            "search": self.search,
            "scores": {score: asdict(tally) for score, tally in self.scores.items()},
        }

    def as_json(self) -> dict[str, Any]:
        return self.headline() | {"results": [result.as_json() for result in self.results]}
