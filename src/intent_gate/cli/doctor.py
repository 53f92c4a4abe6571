"""`doctor`."""

from dataclasses import asdict

import typer

from intent_gate.cli.common import ConfigOption, JsonOption, say, say_json

app = typer.Typer()


@app.command()
def doctor(as_json: JsonOption = False, config: ConfigOption = None) -> None:
    """Check this machine and set-up, and say what to fix.

    It downloads nothing and loads no model. It exits with 1 if a check fails.
    """
    from intent_gate.cli.checkup import examine

    findings = []
    for finding in examine(config):
        findings.append(finding)
        if not as_json:
            first, *rest = finding.detail.split("\n")
            say(f"{finding.status:<4}  {finding.name:<8}  {first}")
            for line in [*rest, f"fix: {finding.fix}"] if finding.fix else rest:
                say(f"{'':<16}{line}")
    ok = all(finding.status != "fail" for finding in findings)
    if as_json:
        say_json({"ok": ok, "checks": [asdict(finding) for finding in findings]})
    raise typer.Exit(0 if ok else 1)
