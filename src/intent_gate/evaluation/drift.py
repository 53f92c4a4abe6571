"""Whether a replay is worse than another, or than it may be. Nothing here does any I/O."""

from collections.abc import Sequence

from intent_gate.config.replay import Floors
from intent_gate.evaluation.comparison import ACTION, NO_ACTION, UNASKED, RunComparison, compare
from intent_gate.evaluation.metrics import Figures
from intent_gate.evaluation.records import Finding, Replay
from intent_gate.evaluation.results import CaseResult
from intent_gate.evaluation.stats import shared_level

SMALLEST_SLICE = 10
"""A smaller slice can fall to zero by chance."""
OUTAGES_BORNE = 0.02
FEW_FAILURES = 5


def falls(comparison: RunComparison, false_alarms: float) -> list[Finding]:
    """What fell by more than chance. No-action accuracy has half of the error budget to itself."""
    changes = comparison.changes
    flips = [c.lost + c.gained for name, c in changes.items() if name != NO_ACTION]
    shared = shared_level(flips, false_alarms / 2)
    findings = []
    for name, change in changes.items():
        if change.n >= SMALLEST_SLICE and change.before and not change.after:
            findings.append(Finding(kind="zero", name=name, detail=f"{change}, a fall to zero"))
        elif change.p_worse <= (false_alarms / 2 if name == NO_ACTION else shared):
            findings.append(Finding(kind="fall", name=name, detail=str(change)))
    order = {UNASKED: 0, NO_ACTION: 1, ACTION: 2}
    return sorted(findings, key=lambda f: (order.get(f.name, 3), f.kind != "zero", f.name))


def below_floors(figures: Figures, floors: Floors) -> list[Finding]:
    findings = []
    for name, floor in floors:
        rate = getattr(figures, name)
        if rate.value is not None and rate.value < floor:
            detail = f"{name}: {rate}, under its floor of {floor:.1%}"
            findings.append(Finding(kind="floor", name=name, detail=detail))
    return findings


def breakage(results: Sequence[CaseResult]) -> str | None:
    """Why these results measure a fault instead of a model, if they do."""
    outages = [r for r in results if r.outage]
    if len(outages) > OUTAGES_BORNE * len(results):
        return f"{len(outages)} of {len(results)} cases got no answer ({_cause(outages)})"
    # The screen settles most talk by itself, which would hide a model that fails every time.
    asked = [r for r in results if not r.screened]
    failed = [r for r in asked if r.failed]
    telling = len(failed) >= FEW_FAILURES or any(r.expected for r in failed)
    if 2 * len(failed) > len(asked) and (telling or len(asked) == len(results)):
        return f"{len(failed)} of the {len(asked)} cases past the screen failed ({_cause(failed)})"
    return None


def regressions(
    before: Replay, after: Replay, *, false_alarms: float = 0.01, tolerance: float = 0.01
) -> list[str]:
    """The ways in which `after` is worse than `before`. None at all means that it is no worse.

    An alarm needs proof of harm. This asks more, as a promotion should: neither accuracy may
    fall by over `tolerance`, significant or not, and no more wrong actions may run unasked.
    """
    for name, replay in (("earlier", before), ("new", after)):
        if replay.unusable:
            return [f"the {name} replay cannot be judged: {replay.unusable}"]
    comparison = compare(before.results, after.results)
    if not comparison.pairs:
        return ["the replays have no cases in common"]
    worse = {finding.name: finding.detail for finding in falls(comparison, false_alarms)}
    for name, borne in ((UNASKED, 0), (NO_ACTION, tolerance), (ACTION, tolerance)):
        change = comparison.changes.get(name)
        if change and change.fall > borne * change.n:
            worse.setdefault(name, str(change))
    return list(worse.values())


def _cause(failed: Sequence[CaseResult]) -> str:
    reasons = [r.reason for r in failed]
    example = failed[reasons.index(max(dict.fromkeys(reasons), key=reasons.count))]
    return f"{example.reason}: {example.error}" if example.error else example.reason
