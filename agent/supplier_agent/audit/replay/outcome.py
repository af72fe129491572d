"""The part of an assessment that decides. Wording and the risk rating are left out, since releases change them."""

from typing import NamedTuple, Self

from supplier_agent.domain.rules.assessment import Assessment, FollowUp, GateStatus, StepKind


class Duty(NamedTuple):
    stage: int
    kind: StepKind
    groups: tuple[str, ...]
    people: int
    repeat: bool

    @property
    def who(self) -> str:
        return " or ".join(self.groups)

    def __str__(self) -> str:
        people = f"{self.people} of " if self.people > 1 else ""
        return f"{self.kind} by {people}{self.who} (stage {self.stage}{', repeat' if self.repeat else ''})"


class Outcome(NamedTuple):
    gate_status: GateStatus
    steps: tuple[Duty, ...]
    policy_ids: tuple[str, ...]
    follow_ups: tuple[FollowUp, ...] = ()

    @classmethod
    def of(cls, assessment: Assessment) -> Self:
        steps = sorted(Duty(s.stage, s.kind, tuple(sorted(s.groups)), s.count, s.repeat) for s in assessment.steps)
        later = () if assessment.gate_status == "BLOCKED" else assessment.follow_ups
        follow_ups = sorted((each.model_copy(update={"policy_id": ""}) for each in later), key=_in_words)
        return cls(assessment.gate_status, tuple(steps), tuple(sorted(assessment.policy_ids)), tuple(follow_ups))

    @property
    def work(self) -> tuple[Duty, ...]:
        """List the steps that people are asked to decide. A blocked request has none."""
        return () if self.gate_status == "BLOCKED" else self.steps

    def as_json(self) -> dict[str, object]:
        follow_ups = [each.model_dump(mode="json", exclude={"policy_id"}) for each in self.follow_ups]
        return self._asdict() | {"steps": [step._asdict() for step in self.steps], "follow_ups": follow_ups}

    def __str__(self) -> str:
        steps = f": {'; '.join(map(str, self.work))}" if self.work else ""
        steps += f"; then {'; '.join(map(_in_words, self.follow_ups))}" if self.follow_ups else ""
        return self.gate_status + steps + (f" [{', '.join(self.policy_ids)}]" if self.policy_ids else "")


def _in_words(follow_up: FollowUp) -> str:
    who = " or ".join(follow_up.groups)
    if follow_up.kind == "notify":
        return f"notify {who}"
    within = f", due on working day {follow_up.deadline_days}" if follow_up.deadline_days else ""
    return f"task “{follow_up.what}” for {who}{within}"
