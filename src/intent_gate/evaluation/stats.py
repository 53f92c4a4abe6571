"""The intervals and tests behind the figures."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import count
from statistics import fmean

from intent_gate.decision import Record

BINS = 10


class Rate(Record):
    """A share with its 95% Wilson interval. All three are None when nothing was measured."""

    value: float | None
    low: float | None
    high: float | None
    n: int
    hits: int

    def __str__(self) -> str:
        if self.value is None:
            return "unmeasured"
        return f"{self.value:.1%} ({self.low:.1%} to {self.high:.1%}) of {self.n}"


class Bin(Record):
    """One point of a calibration curve."""

    confidence: float
    """The mean confidence of the cases in the bin."""
    accuracy: Rate


def rate(marks: Iterable[bool]) -> Rate:
    listed = list(marks)
    return wilson(sum(listed), len(listed))


@lru_cache(maxsize=4096)
def wilson(hits: int, n: int) -> Rate:
    if not n:
        return Rate(value=None, low=None, high=None, n=0, hits=0)
    from scipy.stats import binomtest

    low, high = binomtest(hits, n).proportion_ci(method="wilson")
    return Rate(value=hits / n, low=low, high=high, n=n, hits=hits)


@lru_cache(maxsize=4096)
def mcnemar(lost: int, gained: int) -> float:
    """The exact, one-sided p-value: the chance of this many losses if each flip is a coin toss."""
    if not lost:
        return 1.0
    from scipy.stats import binomtest

    return float(binomtest(lost, lost + gained, alternative="greater").pvalue)


def shared_level(flips: Sequence[int], budget: float) -> float:
    """The level at which several McNemar tests, with so many flips each, stay within one budget.

    This is Tarone's form of the Bonferroni correction. A test with too few flips to reach the
    level cannot raise a false alarm, so it takes no share: fifty quiet slices do not blunt the
    test of the one that moved.
    """
    levels = ((shares, budget / shares) for shares in count(1))
    return next(level for k, level in levels if sum(0.5**n <= level for n in flips) <= k)


def calibration_curve(forecasts: Iterable[tuple[float, bool]]) -> tuple[Bin, ...]:
    """Confidence against accuracy, in bins of equal width. Empty bins are left out."""
    bins: list[list[tuple[float, bool]]] = [[] for _ in range(BINS)]
    for forecast in forecasts:
        bins[min(int(forecast[0] * BINS), BINS - 1)].append(forecast)
    return tuple(
        Bin(confidence=fmean(c for c, _ in held), accuracy=rate(right for _, right in held))
        for held in bins
        if held
    )


def ece(forecasts: Sequence[tuple[float, bool]]) -> float | None:
    """The expected calibration error."""
    curve = calibration_curve(forecasts)
    gap = sum(abs(b.confidence * b.accuracy.n - b.accuracy.hits) for b in curve)
    return gap / len(forecasts) if forecasts else None


def brier(forecasts: Sequence[tuple[float, bool]]) -> float | None:
    return fmean((c - right) ** 2 for c, right in forecasts) if forecasts else None


def brier_skill(forecasts: Sequence[tuple[float, bool]]) -> float | None:
    """How far the Brier score beats that of always stating the overall accuracy: 1 at best."""
    if (score := brier(forecasts)) is None:
        return None
    accuracy = fmean(right for _, right in forecasts)
    constant = accuracy * (1 - accuracy)
    return 1 - score / constant if constant else 0.0
