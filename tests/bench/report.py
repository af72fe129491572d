"""A figure beside its target."""

import os
from dataclasses import dataclass, field


class SkippedError(Exception):
    """Says what a measure needs that this machine lacks."""


@dataclass(frozen=True)
class Figure:
    measure: str
    value: float
    unit: str
    at_most: float | None = None
    at_least: float | None = None
    detail: str = ""
    load: float = field(default_factory=lambda: os.getloadavg()[0])

    def __str__(self):
        if self.at_most is not None:
            target, met = f"≤ {self.at_most:g}{self.unit}", self.value <= self.at_most
        else:
            target, met = f"≥ {self.at_least:g}{self.unit}", self.value >= self.at_least
        verdict = "met" if met else "MISSED"
        return row(self.measure, digits(self.value) + self.unit, target, verdict, f"{self.load:.1f}", self.detail)


def digits(value):
    return format(value, ",.0f" if value >= 100 else ".3g")


def row(measure, figure="", target="", verdict="", load="", detail=""):
    return f"{measure:<44} {figure:>9} {target:>10}  {verdict:<7} {load:>4}  {detail}".rstrip()


def skipped(measure, reason):
    return row(measure, verdict="skipped", detail=reason)
