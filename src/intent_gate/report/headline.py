"""The answer that the page opens with."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from intent_gate.evaluation import ACTION, NO_ACTION, Assessment, Replay, ReplaySummary
from intent_gate.report.formats import count, percent, points, sentence

Tone = Literal["good", "bad", "open"]


class Standing(NamedTuple):
    word: str
    title: str
    tone: Tone

    @property
    def alarm(self) -> bool:
        return self.tone == "bad"


@dataclass(frozen=True)
class Headline:
    title: str
    tone: Tone
    lede: str
    advice: tuple[tuple[str, str], ...] = ()
    """What to do next: why, and the command."""


def standing(run: ReplaySummary) -> Standing:
    judged = run.assessment
    if run.broken:
        return Standing("broken", "The replay broke", "bad")
    if judged is None:
        return Standing("not judged", "This run was not judged", "open")
    kinds = {finding.kind for finding in judged.findings}
    if judged.status == "drift" and kinds != {"floor"}:
        return Standing("drift", "The gate has drifted", "bad")
    if judged.status == "healthy":
        return Standing("healthy", "The gate is healthy", "good")
    if "floor" in kinds:
        return Standing("under a floor", "The gate is under its floor", "bad")
    if judged.findings:
        return Standing("traffic shifted", "Live traffic has shifted", "bad")
    title = "The baseline is set" if run.pinned_at else "There is no baseline yet"
    return Standing("no baseline", title, "open")


def headline(run: Replay | None, *, stored: bool) -> Headline:
    if run is None:
        lede = "A replay scores the gate on labelled utterances, and none has finished."
        if not stored:
            lede = "The config names no store, so no replay is kept. Give it one first."
        advice = ("Score the gate", "replay"), ("Accept that run", "baseline pin")
        return Headline("Nothing is measured yet", "open", lede, advice)
    _, title, tone = standing(run)
    judged = run.assessment
    if run.broken:
        lede = f"{sentence(run.broken).rstrip('.')}. That is a fault, so quality is unknown."
        return Headline(title, tone, lede, (("Check the set-up", "doctor"),))
    if judged is None:
        lede = "It was scored, but held against neither a baseline nor the floors."
        return Headline(title, tone, lede, (("Replay and judge", "replay"),))
    return Headline(title, tone, " ".join(_story(run, judged)), _advice(run, judged))


def _story(run: Replay, judged: Assessment) -> list[str]:
    lines = []
    if judged.unasked:
        now = "now " if judged.baseline else ""
        lines.append(f"{count(len(judged.unasked), 'wrong action')} would {now}run unasked.")
    changes = {change.name: change for change in judged.changes}
    falls = [changes[f.name] for f in judged.findings if f.kind in ("fall", "zero")]
    floors = [f.name for f in judged.findings if f.kind == "floor"]
    shifts = [f.name for f in judged.findings if f.kind == "traffic"]
    if falls:
        before, after = (percent(hits / falls[0].n) for hits in (falls[0].before, falls[0].after))
        lines.append(f"{sentence(falls[0].name)} fell from {before} to {after}.")
    elif floors:
        name = floors[0].replace("no_", "no-").replace("_", " ")
        share = percent(getattr(run.report, floors[0]).value)
        lines.append(f"At {share}, {name} is lower than the config allows.")
    elif shifts:
        lines.append(f"In live traffic, {_listed(shifts)} moved by more than chance.")
    elif judged.baseline:
        lines.append(_slips(judged))

    if judged.baseline is None:
        later = "Later replays will be compared with this run."
        lines.append(later if run.pinned_at else "Until a run is pinned, drift cannot be seen.")
    elif judged.changed:
        lines.append(f"Since the baseline, the {_listed(list(judged.changed))} changed.")
    else:
        lines.append("The model and the set-up are the same as at the baseline.")
    return lines


def _slips(judged: Assessment) -> str:
    """A small dataset needs a large fall to raise an alarm, so a lesser one is still named."""
    slips = [
        f"{change.name} ({points(change)})"
        for change in judged.changes
        if change.name in (NO_ACTION, ACTION) and change.lost > change.gained
    ]
    if not slips:
        return "Neither accuracy fell, and no alarm was raised."
    return f"{sentence(_listed(slips))} slipped, but not enough to raise an alarm."


def _advice(run: Replay, judged: Assessment) -> tuple[tuple[str, str], ...]:
    kinds = {finding.kind for finding in judged.findings}
    advice = [("Read recent traffic", "log")] if "traffic" in kinds else []
    if not run.pinned_at and (judged.baseline is None or kinds & {"fall", "zero"}):
        why = "If this was meant, accept it" if judged.baseline else "Accept this run"
        advice.append((why, f"baseline pin {run.id}"))
    return tuple(advice)


def _listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
