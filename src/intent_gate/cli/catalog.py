"""`catalog`: what the gate made of each action."""

import typer

from intent_gate.cli.common import (
    ConfigOption,
    JsonOption,
    open_gate,
    progress_bars,
    say,
    say_json,
)

app = typer.Typer()


@app.command()
def catalog(as_json: JsonOption = False, config: ConfigOption = None) -> None:
    """Show how the gate reads each action, which ones it confuses, and what would help most."""
    from intent_gate.evaluation.catalog_review import review

    # At this level no language model is loaded, and the review needs none.
    with open_gate(config, store=None, screen="light") as gate, progress_bars() as progress:
        gate.components.filler(progress)
        gate.components.screen(progress)
        found = review(gate.components)
    if as_json:
        say_json(found)
        return
    for action in found.actions:
        say(f"{action.name}: {action.description or '(no description)'}")
        say(f"  {action.recognised:.0%} recognised by its name and {action.examples} examples")
        for name, filling in action.parameters.items():
            say(f"  {name}: {filling}")
    pairs = [f"{c.action} is taken for {c.mistaken_for}: {c.share:.0%}" for c in found.confusions]
    for title, lines in (("Confused", pairs), ("What would help most", found.advice)):
        say("")
        say(f"{title}:" if lines else f"{title}: nothing.")
        for line in lines:
            say(f"  {line}")
    say("")
    say("This tries only names and examples. To measure real wordings: intent-gate replay")
