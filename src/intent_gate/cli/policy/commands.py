"""`policy check`, `explain`, `diff` and `apply`, and `schema`."""

import json
import os
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from intent_gate.cli.common import ConfigOption, JsonOption, load_config, note, say, say_json
from intent_gate.errors import Failure, StoreError, UsageError, suggest

if TYPE_CHECKING:
    from intent_gate.config import Config
    from intent_gate.policy import Policy

app = typer.Typer()
group = typer.Typer(help="Check, explain, compare and apply policies.", no_args_is_help=True)
app.add_typer(group, name="policy")

_SHOWN = 50

NewPolicy = Annotated[Path, typer.Argument(help="The new policy file.", show_default=False)]


@group.command()
def check(
    file: Annotated[Path | None, typer.Argument(help="By default, the config's policy.")] = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Validate a policy, warn of idle rules and weak globs, and run its tests."""
    from intent_gate.cli.policy.output import show_check
    from intent_gate.cli.policy.trial import check_policy

    checked = check_policy(_load(file, load_config(config)))
    (say_json if as_json else show_check)(checked)
    raise typer.Exit(0 if checked.ok else 1)


@group.command()
def explain(
    action: Annotated[str, typer.Argument(help="The action of the call.")],
    parameters: Annotated[str, typer.Argument(help="JSON or YAML: '{amount: 600}'.")] = "{}",
    source: Annotated[str | None, typer.Option(help="By default, cognitive.intent.")] = None,
    text: Annotated[str | None, typer.Option(help="The utterance.")] = None,
    confidence: Annotated[float | None, typer.Option(help="From 0 to 1.")] = None,
    context: Annotated[str, typer.Option(help="JSON or YAML: '{user: u-17}'.")] = "{}",
    repair: Annotated[list[str] | None, typer.Option(help="A repair. May be repeated.")] = None,
    steps: Annotated[int, typer.Option(help="How many steps the plan has.")] = 1,
    at: Annotated[str | None, typer.Option(help="Like 2030-06-01T23:00+02:00; else now.")] = None,
    policy: Annotated[Path | None, typer.Option(help="By default, the config's.")] = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show why each rule does or does not match a call."""
    from intent_gate.cli.policy.output import show_explanation
    from intent_gate.cli.policy.trial import Trial
    from intent_gate.config import Document
    from intent_gate.policy.explain import explain as account_for
    from intent_gate.policy.language import Scenario
    from intent_gate.validation import Validator

    loaded = _load(policy, load_config(config))
    if action not in loaded.catalog:
        hint = suggest(action, loaded.catalog)
        raise UsageError(f"unknown action {action!r}" + (f"\n  help: {hint}" if hint else ""))
    given: dict[str, Any] = {
        "action": action,
        "parameters": Document.from_bytes(os.fsencode(parameters), "parameters").data,
        "context": Document.from_bytes(os.fsencode(context), "--context").data,
        "text": text,
        "confidence": confidence,
        "repairs": repair or (),
        "steps": steps,
        "at": at or datetime.now(UTC),
        **({} if source is None else {"source": source}),
    }
    scenario = Document("the call", given).parse(Scenario)
    try:
        trial = Trial.of(scenario, loaded, Validator(loaded.catalog))
    except Failure as failure:
        note(f"The call is `failed` before the policy sees it: {failure.detail}")
        raise typer.Exit(2) from None
    default, accounts = loaded.defaults.get(scenario.source), account_for(loaded, trial.plan)
    if as_json:
        decided = {"verdict": trial.verdict, "rule": trial.ruling.rule, "default": default}
        say_json({**decided, "policy": loaded.digest, "rules": [a.model_dump() for a in accounts]})
    else:
        show_explanation(trial, default, accounts)


@group.command()
def diff(
    new: NewPolicy,
    limit: Annotated[
        int, typer.Option("--limit", "-n", min=0, help="Changes to list in each direction.")
    ] = _SHOWN,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """List the verdicts in the journal that a new policy would change, loosened ones first."""
    from intent_gate.cli.policy.changes import diff_journal
    from intent_gate.cli.policy.output import show_diff

    settings = load_config(config)
    found = diff_journal(settings, _load(new, settings), new, limit)
    (say_json if as_json else show_diff)(found)


@group.command()
def apply(new: NewPolicy, config: ConfigOption = None, as_json: JsonOption = False) -> None:
    """Check, test and diff a new policy, then swap it in atomically and keep the old file."""
    from intent_gate.catalog import Catalog
    from intent_gate.cli.policy.changes import diff_journal
    from intent_gate.cli.policy.output import show_check, show_diff
    from intent_gate.cli.policy.trial import check_policy
    from intent_gate.config.document import MAX_BYTES, Document, read_bounded
    from intent_gate.paths import BUNDLED
    from intent_gate.policy import Policy
    from intent_gate.policy.install import install

    settings = load_config(config)
    target = settings.policy
    if target.resolve().is_relative_to((BUNDLED / "policies").resolve()):
        raise UsageError("a bundled policy is in force; set `policy:` to a file of your own")
    if target.resolve() == new.resolve():
        raise UsageError("that is the file in force; edit a copy of it, and apply the copy")

    content = read_bounded(new, MAX_BYTES)  # read once, so that what is checked is what goes in
    policy = Policy(Document.from_bytes(content, str(new)), Catalog.load(settings.catalog))
    checked, found, kept = check_policy(policy), None, None
    if not as_json:
        show_check(checked)
    if checked.ok:
        try:
            found = diff_journal(settings, policy, new, _SHOWN)
        except (StoreError, UsageError) as error:
            note(f"No diff: {error}")  # an urgent rule must not wait for the store
        if found and not as_json:
            show_diff(found)
        kept = install(content, target)

    if as_json:
        parts = {"check": checked, "diff": found}
        dumped = {key: part and part.model_dump(mode="json") for key, part in parts.items()}
        say_json({"applied": checked.ok, "file": target, "backup": kept, **dumped})
    elif checked.ok:
        say(f"Applied to {target}." + (f" The old file is kept as {kept}." if kept else ""))
    else:
        say("Not applied.")
    raise typer.Exit(0 if checked.ok else 1)


@app.command()
def schema(kind: Annotated[Literal["policy", "catalog", "config"], typer.Argument()]) -> None:
    """Print the JSON Schema of a policy, catalog or config file, for an editor."""
    from intent_gate.policy.schemas import json_schema

    typer.echo(json.dumps(json_schema(kind), indent=2))


def _load(path: Path | None, config: "Config") -> "Policy":
    from intent_gate.catalog import Catalog
    from intent_gate.policy import Policy

    return Policy.load(path or config.policy, Catalog.load(config.catalog))
