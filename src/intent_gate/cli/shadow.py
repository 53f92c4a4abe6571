"""`shadow summary`: what the gate would have done."""

from typing import TYPE_CHECKING

import typer

from intent_gate.cli.common import ConfigOption, JsonOption, say, say_json, say_table
from intent_gate.cli.log import SinceOption, SourceOption, UntilOption, open_store, parse_time

if TYPE_CHECKING:
    from intent_gate.shadow.summary import Candidate, Summary

shadow = typer.Typer(help="See what the gate would have done.", no_args_is_help=True)
app = typer.Typer()
app.add_typer(shadow, name="shadow")


@shadow.command()
def summary(
    since: SinceOption = None,
    until: UntilOption = None,
    source: SourceOption = None,
    as_json: JsonOption = False,
    config: ConfigOption = None,
) -> None:
    """Show agreement with the planner, suppressed plans, prompts, latency and candidates."""
    from intent_gate.shadow.summary import summarise

    start, end = parse_time(since, "--since"), parse_time(until, "--until")
    with open_store(config) as database:
        figures = summarise(database, since=start, until=end, source=source)
    if as_json:
        say_json(figures)
        return
    _show_traffic(figures)
    for candidate in figures.candidates:
        _show_candidate(candidate)


def _show_traffic(figures: "Summary") -> None:
    if figures.first is None or figures.last is None:
        say("No shadow traffic was recorded. Use `gate.shadow(planner)` or `mode: shadow`.")
        return
    first, last = (f"{at.astimezone():%Y-%m-%d %H:%M}" for at in (figures.first, figures.last))
    say(f"Utterances: {figures.utterances:,}, from {first} to {last}; {figures.dropped:,} dropped")
    say(f"Planner's plans that the screen would suppress: {figures.suppressed:,}")
    if figures.agreement is None:
        say("Agreement: not measured, because no plan of the gate's was set beside a planner's")
    else:
        say(f"Agreement: {figures.agreement:.1%} of {figures.compared:,}")
        say()
        kinds = figures.disagreements.items()
        rows = [[kind, f"{n:,}", f"{n / figures.compared:.1%}"] for kind, n in kinds]
        say_table(["disagreement", "count", "share"], rows)

    sides = {"planner's plans": figures.planner, "gate's own plans": figures.own}
    sides = {name: side for name, side in sides.items() if side.prompts_per_100 is not None}
    rows = [
        [verdict, *(f"{side.counts[verdict]:,}" for side in sides.values())]
        for verdict in figures.planner.counts
    ]
    rows.append(["prompts per 100", *(f"{side.prompts_per_100:.1f}" for side in sides.values())])
    say()
    say_table(["would have been", *sides], rows)

    times = {
        "planner": figures.planner_latency,
        "gate, on the planner's plan": figures.planner.latency,
        "gate, own plan": figures.own.latency,
    }
    say()
    rows = [[name, f"{t.p50_ms:g}", f"{t.p95_ms:g}"] for name, t in times.items() if t]
    say_table(["latency", "p50 ms", "p95 ms"], rows)


def _show_candidate(candidate: "Candidate") -> None:
    changed = sum(change.count for change in candidate.changes)
    say()
    say(f"Candidate policy {candidate.policy}: {changed:,} of {candidate.judged:,} verdicts differ")
    rows = [
        [
            "loosened" if change.loosened else "tightened",
            change.live,
            change.candidate,
            change.rule or "(default)",
            f"{change.count:,}",
        ]
        for change in candidate.changes
    ]
    if rows:
        say_table(["change", "live", "candidate", "rule", "count"], rows)
