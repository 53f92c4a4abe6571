"""The results of the `policy` commands, for a person to read."""

from collections.abc import Iterable, Sequence
from textwrap import shorten
from typing import TYPE_CHECKING

from intent_gate.cli.common import say, say_table
from intent_gate.cli.policy.trial import Checked, Trial, decider
from intent_gate.policy.explain import Finding, RuleAccount

if TYPE_CHECKING:
    from intent_gate.cli.policy.changes import Diff


def show_check(checked: Checked) -> None:
    for label, problems in (("warning: ", checked.warnings), ("", checked.failures)):
        for problem in problems:
            say(f"{problem.where}: {label}{problem.message}")
            if problem.hint:
                say(f"  help: {problem.hint}")
    say(
        f"{checked.file}: policy {checked.policy}, {_count(checked.rules, 'rule')}, "
        f"{_count(len(checked.warnings), 'warning')}, "
        f"{checked.tests - len(checked.failures)} of {_count(checked.tests, 'test')} passed"
    )


def show_explanation(trial: Trial, default: str | None, accounts: Sequence[RuleAccount]) -> None:
    if trial.verdict == "clarify":
        say(f"clarify, because this is missing: {', '.join(trial.plan.calls[0].missing)}")
    else:
        say(f"{trial.verdict}, by {decider(trial.ruling.rule)}")
    if default is None:
        say(f"`{trial.plan.source}` has no default, so it is always denied.")
    else:
        say(f"The default for `{trial.plan.source}` is {default}.")
    for account in accounts:
        say()
        say(f"{account.id} ({account.then}) {account.effect}")
        _show_findings(account.conditions, "  ")


def _show_findings(findings: Iterable[Finding], indent: str) -> None:
    for finding in findings:
        detail = f" {finding.wanted}; found {finding.found}" if finding.found else ""
        say(f"{indent}{finding.result:<8}{finding.subject}:{detail}")
        _show_findings(finding.parts, indent + "  ")


def show_diff(diff: "Diff") -> None:
    for edit in diff.edits:
        say(edit)
    if diff.changes:
        rows = [
            [
                change.direction,
                f"{change.before} -> {change.after}",
                ", ".join(change.actions),
                change.source,
                f"{change.rule_before or '(default)'} -> {change.rule_after or '(default)'}",
                change.id,
                shorten(change.text or "", 48, placeholder="..."),
            ]
            for change in diff.changes
        ]
        say_table(["change", "verdict", "actions", "source", "rule", "decision", "said"], rows)
    if hidden := diff.loosened + diff.tightened - len(diff.changes):
        say(f"and {hidden:,} more; `policy diff --limit` shows them")
    before = f"policy {diff.policy_before}" if diff.policy_before else "the recorded verdicts"
    say(
        f"{_count(diff.evaluated, 'plan')} compared with {before}: "
        f"{diff.loosened:,} loosened, {diff.tightened:,} tightened"
    )
    if diff.not_evaluable:
        cause = "redacted, or with an action that the catalog no longer has"
        say(f"{_count(diff.not_evaluable, 'plan')} not evaluable: {cause}")


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
