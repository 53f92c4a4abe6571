"""Where things go on a chart. Coordinates run from 0 to 1, left to right and top to bottom."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from math import ceil, floor, log10

from intent_gate.evaluation import ACTION, NO_ACTION, Rate, ReplaySummary
from intent_gate.report.formats import day, duration
from intent_gate.report.headline import Rating, rating

_FASTEST_MS = 0.001
"""Timings are rounded to this, and a logarithmic axis has no room for zero."""


@dataclass(frozen=True)
class Mark:
    """A share, drawn with its interval."""

    x: float
    y: float
    top: float
    bottom: float
    rate: Rate


@dataclass(frozen=True)
class Night:
    run: ReplaySummary
    rating: Rating
    x: float


@dataclass(frozen=True)
class Panel:
    name: str
    levels: list[tuple[float, str]]
    stretches: list[list[tuple[Night, Mark]]]
    """A night with no figure breaks the line."""
    baseline: float | None


@dataclass(frozen=True)
class Trend:
    nights: list[Night]
    ticks: list[tuple[float, str]]
    panels: list[Panel]


@dataclass(frozen=True)
class Scatter:
    marks: list[Mark]
    front: list[int]
    """The marks that no other beats on both counts, the fastest first."""
    ticks: list[tuple[float, str]]


def trend(
    runs: Sequence[ReplaySummary], run: ReplaySummary, baseline: ReplaySummary | None
) -> Trend:
    nights = [Night(r, rating(r), (n + 0.5) / len(runs)) for n, r in enumerate(runs)]
    one_day = day(runs[0].started_at) == day(run.started_at)
    ticks = [
        (night.x, f"run {night.run.id}" if one_day else day(night.run.started_at))
        for night in nights[:: -ceil(len(nights) / 4)]
    ]
    keys = {NO_ACTION: "no_action_accuracy", ACTION: "action_accuracy"}
    return Trend(nights, ticks, [_panel(name, key, nights, baseline) for name, key in keys.items()])


def _panel(name: str, key: str, nights: list[Night], baseline: ReplaySummary | None) -> Panel:
    def measured(run: ReplaySummary | None) -> Rate | None:
        rate = getattr(run.figures, key) if run and run.figures and not run.broken else None
        return rate if rate and rate.n else None

    rates = [(night, measured(night.run)) for night in nights]
    lowest = min((rate.low or 0 for _, rate in rates if rate), default=0)
    step = next(step for step in (0.05, 0.1, 0.2, 0.25) if 1 - 4 * step <= lowest)
    span = 4 * step
    stretches = [
        [(night, _mark(night.x, rate, span)) for night, rate in stretch if rate]
        for drawn, stretch in groupby(rates, lambda pair: pair[1] is not None)
        if drawn
    ]
    levels = [(n / 4, f"{1 - n * step:.0%}") for n in range(5)]
    pinned = measured(baseline)
    return Panel(name, levels, stretches, _mark(0, pinned, span).y if pinned else None)


def scatter(points: Sequence[tuple[float, Rate]]) -> Scatter:
    """Accuracy against milliseconds, on a logarithmic axis. The points come fastest first."""
    powers = [log10(max(ms, _FASTEST_MS)) for ms, _ in points]
    left, right = floor(min(powers) - 0.02), ceil(max(powers) + 0.02)
    multiples = {1: (1, 2, 5), 2: (1, 3)}.get(right - left, (1,))
    times = [m * 10.0**power for power in range(left, right) for m in multiples] + [10.0**right]
    marks = [
        _mark((power - left) / (right - left), rate, 1)
        for power, (_, rate) in zip(powers, points, strict=True)
    ]
    ticks = [((log10(ms) - left) / (right - left), duration(ms)) for ms in times]
    return Scatter(marks, pareto_front([(ms, rate.value or 0) for ms, rate in points]), ticks)


def pareto_front(points: Sequence[tuple[float, float]]) -> list[int]:
    """Of (time, accuracy) points. One that is never right earns no place by being quick."""
    return [
        n
        for n, point in enumerate(points)
        if point[1]
        and not any(o != point and o[0] <= point[0] and o[1] >= point[1] for o in points)
    ]


def _mark(x: float, rate: Rate, span: float) -> Mark:
    y, top, bottom = ((1 - (share or 0)) / span for share in (rate.value, rate.high, rate.low))
    return Mark(x, y, top, bottom, rate)
