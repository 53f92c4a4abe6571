"""What is public is kept for good, and public_api.txt lists it.

A line may be added there. One that changes or goes breaks somebody's program. After an addition:

    python tests/test_public_api.py > tests/public_api.txt
"""

import inspect
import json
import re
from importlib import import_module
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Literal, Union, get_args, get_origin

from pydantic import BaseModel
from typer.main import get_command

from intent_gate.bench import MatrixResult
from intent_gate.bench.matrix import MatrixFile
from intent_gate.catalog import Case
from intent_gate.catalog.catalog import CatalogFile
from intent_gate.cli.app import app
from intent_gate.cli.policy.changes import Diff
from intent_gate.cli.policy.trial import Checked
from intent_gate.config import Config
from intent_gate.evaluation import CaseResult, ReplaySummary, Report
from intent_gate.evaluation.catalog_review import CatalogReview
from intent_gate.policy.language import PolicyFile
from intent_gate.repairs import Repair
from intent_gate.report.verify import Verification
from intent_gate.shadow.summary import Summary
from intent_gate.store.journal import Entry

SNAPSHOT = Path(__file__).with_name("public_api.txt")
MODULES = ["", ".errors", ".testing", ".nightly", ".report"]
MODULES += [".integrations.langchain", ".integrations.mcp", ".integrations.pydantic_ai"]
FILES = [Config, CatalogFile, PolicyFile, MatrixFile, Case]
PRINTED = [Entry, Summary, Report, ReplaySummary, CaseResult, Checked, Diff, Verification]
PRINTED += [MatrixResult, CatalogReview]
# Reachable, but the manual does not show them: their arguments or results are internal.
INTERNAL = {"Gate.__init__", "Catalog.__init__", "Catalog.cases", "Catalog.digest"}
INTERNAL |= {"ScriptedModel.complete", "ScriptedModel.close", "Catalog.of"}


def signature(function):
    """Without annotations, whose spelling differs between versions of Python."""
    found = inspect.signature(function)
    kept = [p.replace(annotation=p.empty) for p in found.parameters.values() if p.name != "self"]
    text = str(found.replace(parameters=kept, return_annotation=found.empty))
    return re.sub(r"<function .*?>", "...", text)


def spell(kind, reached):
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is Annotated:
        return spell(arguments[0], reached)
    if origin is Literal:
        return " | ".join(map(json.dumps, arguments))
    if origin in (Union, UnionType):
        return " | ".join(spell(argument, reached) for argument in arguments)
    if origin is not None:
        inner = ", ".join(spell(argument, reached) for argument in arguments if argument is not ...)
        return f"{origin.__name__}[{inner}]"
    if isinstance(kind, type) and issubclass(kind, BaseModel) and kind not in reached:
        reached.append(kind)
    return "null" if kind is NoneType else kind.__name__


def fields(models, *, defaults=False):
    """The fields of these models, and of all that they hold."""
    reached = list(models)
    for model in reached:
        yield model.__name__
        for name, field in model.model_fields.items():
            line = f"  {field.alias or name}: {spell(field.annotation, reached)}"
            if defaults and field.is_required():
                line += " (required)"
            elif defaults and isinstance(field.default, str | int | float):
                line += f" = {json.dumps(field.default)}"
            yield line
        for name, field in model.model_computed_fields.items():
            yield f"  {name}: {spell(field.return_type, reached)}"


def members(cls):
    for name in sorted(vars(cls)):
        hidden = name.startswith("_") and not re.fullmatch(r"__(init|a?enter)__", name)
        if not hidden and f"{cls.__name__}.{name}" not in INTERNAL:
            yield "  " + (call(name, found) if callable(found := getattr(cls, name)) else name)


def call(name, function):
    return ("async " if inspect.iscoroutinefunction(function) else "") + name + signature(function)


def names(records):
    for suffix in MODULES:
        module = import_module(f"intent_gate{suffix}")
        yield f"\n## {module.__name__}"
        for name in module.__all__:
            if not isinstance(found := getattr(module, name), type):
                yield call(name, found)
            elif issubclass(found, BaseModel):
                records.append(found)
                yield f"record {name}"
            else:
                yield f"class {name}({found.__base__.__name__})".replace("(object)", "")
                yield from members(found)


def commands(command, name):
    yield name
    for parameter in command.params:
        is_option = parameter.param_type_name == "option"
        line = "  " + " ".join([*parameter.opts, *parameter.secondary_opts])
        line = line if is_option else line.upper()
        line += " VALUE" if is_option and not parameter.is_flag else ""
        line += "..." if parameter.multiple or parameter.nargs == -1 else ""
        if parameter.required:
            line += " (required)"
        elif str(parameter.default) not in ("None", "False", ""):
            line += f" = {parameter.default}"
        yield line
    for word, inner in sorted(getattr(command, "commands", {}).items()):
        yield from commands(inner, f"{name} {word}")


def describe():
    records = []
    yield "# The public surface. tests/test_public_api.py says how this file may change."
    yield from names(records)
    yield "\n## Commands"
    yield from commands(get_command(app), "intent-gate")
    yield "\n## Keys of configs, catalogs, policies, matrices and datasets"
    yield from fields(FILES, defaults=True)
    yield "\n## Records, as returned and as printed by --json"
    yield from fields([*records, *PRINTED])
    yield "\n## Repairs"
    yield from sorted(get_args(Repair))


def test_the_public_surface_is_as_listed():
    assert "\n".join(describe()).splitlines() == SNAPSHOT.read_text("utf-8").splitlines()


def test_commands_that_compose_their_json_keep_its_keys(cli, write, tmp_path, monkeypatch):
    def keys(*arguments):
        return " ".join(json.loads(cli(*arguments, "--json").stdout.splitlines()[0]))

    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    assert keys("init") == "files"
    write("gate.yaml", "{model: null, screen: off, catalog: catalog.yaml, policy: policy.yaml}")
    write("new.yaml", Path("policy.yaml").read_text("utf-8"))
    write("matrix.yaml", "models: [smollm2-135m]")
    write("silent_planner.py", "def plan(text): pass")
    replay = " ".join([*Report.model_fields, "run", "assessment"])

    assert keys("doctor") == "ok checks"
    assert keys("model", "pull") == "model encoder"
    assert keys("fit") == "screen learned_rows undone"
    assert keys("policy", "explain", "weather.get") == "verdict rule default policy rules"
    assert keys("policy", "apply", "new.yaml") == "applied file backup check diff"
    assert keys("replay", "--dataset=dataset.jsonl", "--planner=silent_planner:plan") == replay
    assert keys("runs", "1") == f"{replay} results"
    assert keys("runs") == keys("baseline", "pin") == " ".join(ReplaySummary.model_fields)
    assert keys("report") == "output verified"
    assert keys("bench", "matrix.yaml", "--dry-run") == "cell suites done cases"


if __name__ == "__main__":
    print(*describe(), sep="\n")
