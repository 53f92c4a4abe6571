"""The answer that the page opens with."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from intent_gate.evaluation import Assessment, Change, Replay, ReplaySummary, diagnose
from intent_gate.evaluation.comparison import FLOORED, OVERALL, UNASKED, UNASKED_VALUE
from intent_gate.evaluation.diagnosis import is_mostly_compared, shortfalls, slowdowns
from intent_gate.report.formats import count, duration, movement, percent, points, sentence, subject
from intent_gate.report.overview import moved

Tone = Literal["good", "warn", "bad", "open"]


class Rating(NamedTuple):
    word: str
    tone: Tone
    title: str
    past_title: str
    """For a run that a later one has superseded."""

    @property
    def alarm(self) -> bool:
        return self.tone == "bad"

    @property
    def harm(self) -> bool:
        return self.alarm or self.word == "worse"


_RATINGS = {
    rating.word: rating
    for rating in (
        Rating("healthy", "good", "The gate is healthy", "was healthy"),
        Rating("worse", "warn", "The gate has got worse", "was worse than its baseline"),
        Rating("too few cases", "warn", "Too few cases to tell", "had too few cases to tell"),
        Rating("drift", "bad", "The gate has drifted", "had drifted"),
        Rating("below floor", "bad", "The gate is under its floor", "was under its floor"),
        Rating("traffic shifted", "bad", "Live traffic has shifted", "saw live traffic shift"),
        Rating("broken", "bad", "The replay broke", "broke"),
        Rating("baseline", "open", "The baseline is set", "is the baseline"),
        Rating("no baseline", "open", "There is no baseline yet", "had no baseline"),
        Rating("not judged", "open", "This run was not judged", "was not judged"),
    )
}


@dataclass(frozen=True)
class Headline:
    title: str
    tone: Tone
    lede: str
    advice: tuple[tuple[str, str], ...] = ()
    """What to do next: why, and the command."""


def rating(run: ReplaySummary) -> Rating:
    judged = run.assessment
    if run.broken or judged is None:
        return _RATINGS["broken" if run.broken else "not judged"]
    kinds = {finding.kind for finding in judged.findings}
    if kinds == {"floor"} or (judged.baseline is None and "floor" in kinds):
        return _RATINGS["below floor"]
    if judged.baseline is None and (kinds or run.pinned_at):
        return _RATINGS["traffic shifted" if kinds else "baseline"]
    return _RATINGS[diagnose(judged).replace("_", " ")]


def headline(run: Replay | None, finished: Sequence[ReplaySummary], *, stored: bool) -> Headline:
    if run is None:
        lede = "A replay scores the gate on labelled utterances, and none has finished."
        if not stored:
            lede = "The config names no store, so no replay is kept. Give it one first."
        steps = ("Score the gate", "replay"), ("Accept that run", "baseline pin")
        return Headline("Nothing is measured yet", "open", lede, steps)
    judged, latest = run.assessment, run.superseded_by(finished) is None
    if run.broken:
        lede = f"{sentence(run.broken).rstrip('.')}. That is a fault, so quality is unknown."
        advice = [("Check the set-up", "doctor")]
    elif judged is None:
        lede = "It was scored, but held against neither a baseline nor the floors."
        advice = [("Replay and judge", "replay")]
    else:
        lede = " ".join([*_harm(run, judged), *_setting(run, judged, latest)])
        advice = list(_advice(run, judged, finished))
    _, tone, title, past_title = rating(run)
    if latest:
        return Headline(title, tone, lede, tuple(advice))
    # Green would speak for the gate as it is today, which an earlier run knows nothing of.
    return Headline(f"Run {run.id} {past_title}", "open" if tone == "good" else tone, lede)


def _harm(run: Replay, judged: Assessment) -> Iterator[str]:
    if judged.unasked:
        now = "now " if judged.baseline else ""
        yield f"{count(len(judged.unasked), 'wrong action')} would {now}run unasked."
    elif known := run.report.wrong_unasked.hits:
        yield f"As at the baseline, {count(known, 'wrong action')} would run unasked."
    if values := sum(change.lost for change in judged.changes if change.name == UNASKED_VALUE):
        yield f"{count(values, 'plan')} would now run unasked with a wrong value."
    falls = [(c, tone) for c, tone in moved(judged) if c.name not in (UNASKED, UNASKED_VALUE)]
    if falls and falls[0][1] in ("bad", "warn"):
        yield _fall(*falls[0])
    elif slips := [f"{c.name} ({points(c)})" for c, _ in falls if c.fall > 0 and c.name in OVERALL]:
        yield f"{sentence(slips[0])} slipped, by too little to count."
    elif judged.baseline and diagnose(judged) == "healthy":
        yield "No overall figure fell."
    for time in slowdowns(judged)[:1]:
        before, after = duration(time.before_ms), duration(time.after_ms)
        yield f"The {time.name} time rose from {before} to {after}."
    if floors := [finding.name for finding in judged.findings if finding.kind == "floor"]:
        share = percent(getattr(run.report, floors[0]).value)
        yield f"At {share}, {FLOORED[floors[0]]} is lower than the config allows."
    if shifts := [finding.name for finding in judged.findings if finding.kind == "traffic"]:
        yield f"In live traffic, {_listed(shifts)} moved by more than chance."


def _fall(change: Change, tone: str) -> str:
    doubt = "" if tone == "bad" else ", too little for an alarm on this many cases"
    return f"{subject(change)} {movement(change)}{doubt}."


def _setting(run: Replay, judged: Assessment, latest: bool) -> Iterator[str]:
    if judged.baseline is None:
        if run.pinned_at:
            yield "Later replays are compared with this run."
        elif latest:
            yield "Until a run is pinned, drift cannot be seen."
        else:
            yield "No pinned run had any of its cases."
        return
    yield from shortfalls(judged)
    if judged.changed:
        yield f"Since the baseline, the {_listed(list(judged.changed))} changed."
    else:
        yield "The model and the set-up are the same as at the baseline."
    if run.pinned_at:
        yield "This run has since been accepted as the baseline."


def _advice(
    run: Replay, judged: Assessment, finished: Sequence[ReplaySummary]
) -> Iterator[tuple[str, str]]:
    kinds = {finding.kind for finding in judged.findings}
    if "traffic" in kinds:
        yield "Read recent traffic", "log"
    # A pin made after this run was a choice, which the advice must not undo.
    if any(
        (other.job, other.dataset) == (run.job, run.dataset) and other.pinned_at >= run.finished_at
        for other in finished
        if other.pinned_at and run.finished_at
    ):
        return
    if judged.baseline is None:
        yield "Accept this run", f"baseline pin {run.id}"
    elif kinds & {"fall", "zero"} or diagnose(judged) == "worse" or not is_mostly_compared(judged):
        yield "If this was meant, accept it", f"baseline pin {run.id}"


def _listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
