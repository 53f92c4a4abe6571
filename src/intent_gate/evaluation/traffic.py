"""Recent live traffic against earlier traffic: a fixed dataset cannot show that users changed."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from math import sqrt

from intent_gate.config.replay import TrafficConfig
from intent_gate.decision import MODEL_SOURCE
from intent_gate.evaluation.records import Finding
from intent_gate.store.journal import Entry, Journal

SIGNIFICANCE = 0.001
"""For each of four tests. It is strict, because one user's utterances are not independent."""
MIN_DECISIONS = 20
"""Of confidences, or of answered prompts, in each window."""


@dataclass
class _Series:
    """A stream of numbers, in constant memory."""

    n: int = 0
    total: float = 0
    squares: float = 0

    def add(self, value: float) -> None:
        self.n += 1
        self.total += value
        self.squares += value * value

    @property
    def mean(self) -> float:
        return self.total / self.n

    @property
    def deviation(self) -> float:
        return sqrt(max(self.squares - self.total * self.mean, 1e-12) / (self.n - 1))


@dataclass
class _Window:
    abstention: _Series = field(default_factory=_Series)
    confidence: _Series = field(default_factory=_Series)
    failures: _Series = field(default_factory=_Series)
    rejections: _Series = field(default_factory=_Series)


def review(journal: Journal, config: TrafficConfig, now: datetime) -> tuple[list[Finding], str]:
    """What has shifted, and a sentence that says what was compared."""
    start, middle = (
        datetime.fromtimestamp(max(now.timestamp() - seconds, 0), UTC)
        for seconds in (config.recent + config.earlier, config.recent)
    )
    earlier, recent = (
        _tally(journal.entries(since=since, until=until, source=MODEL_SOURCE))
        for since, until in ((start, middle), (middle, now))
    )
    sizes = f"{recent.failures.n:,} recent decisions against {earlier.failures.n:,} earlier ones"
    if min(earlier.failures.n, recent.failures.n) < config.at_least:
        return [], f"Live traffic was not compared: {sizes}, and each needs {config.at_least}."
    return list(_shifts(earlier, recent, config.shift)), f"Live traffic was compared: {sizes}."


def _tally(entries: Iterable[Entry]) -> _Window:
    window = _Window()
    for entry in entries:
        window.abstention.add(entry.verdict == "no_action")
        window.failures.add(entry.verdict == "failed")
        if entry.confidence is not None:
            window.confidence.add(entry.confidence)
        # A prompt that expired, or was replaced, was not rejected by anyone.
        if answers := {event.kind for event in entry.events} & {"approved", "rejected"}:
            window.rejections.add("rejected" in answers)
    return window


def _shifts(earlier: _Window, recent: _Window, smallest: float) -> Iterator[Finding]:
    # Abstention is suspect whichever way it moves. The others have a good direction.
    for name, harm in (("abstention", 0), ("confidence", -1), ("failures", 1), ("rejections", 1)):
        old, new = getattr(earlier, name), getattr(recent, name)
        if min(old.n, new.n) < MIN_DECISIONS:
            continue
        shift = new.mean - old.mean
        if (harm * shift if harm else abs(shift)) < smallest:
            continue
        if (
            p := _p_of_means(old, new) if name == "confidence" else _p_of_shares(old, new)
        ) <= SIGNIFICANCE:
            detail = (
                f"{name} in live traffic: {old.mean:.1%} of {old.n:,} -> "
                f"{new.mean:.1%} of {new.n:,} (p = {p:.2g})"
            )
            yield Finding(kind="traffic", name=name, detail=detail)


def _p_of_shares(old: _Series, new: _Series) -> float:
    from scipy.stats import fisher_exact

    return float(fisher_exact([[int(s.total), s.n - int(s.total)] for s in (old, new)]).pvalue)


def _p_of_means(old: _Series, new: _Series) -> float:
    from scipy.stats import ttest_ind_from_stats

    samples = (old.mean, old.deviation, old.n, new.mean, new.deviation, new.n)
    return float(ttest_ind_from_stats(*samples, equal_var=False).pvalue)
