"""The manual is tested: its examples run, its links lead somewhere, and its commands exist.

CONTRIBUTING.md says how a page marks its examples.
"""

import ast
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path
from typing import get_args
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt
from typer.main import get_command

from intent_gate.cli.app import app
from intent_gate.config import Config, Document, Section
from intent_gate.config.model import PRESETS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]
COMMANDS = get_command(app)

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def tokens(page, *types):
    blocks = MarkdownIt().enable("table").parse(page.read_text("utf-8"))
    return [t for block in blocks for t in (block, *(block.children or ())) if t.type in types]


def title(fence):
    return found[1] if (found := re.search(r'title="([^"]+)"', fence.info)) else None


def runs(fence):
    return fence.info.split()[:1] == ["python"] and not title(fence) and "no-run" not in fence.info


def script(page):
    """A page's examples as one program, with each line where the page has it."""
    lines = []
    for fence in tokens(page, "fence"):
        lines += [""] * (fence.map[0] - len(lines))
        if name := title(fence):
            path = f"__import__('pathlib').Path({name!r})"
            lines.append(f"{path}.write_text({fence.content!r}, 'utf-8')")
        elif runs(fence):
            lines += ["", *fence.content.splitlines()]
    return "\n".join(lines)


@pytest.fixture
def small_model_environment(write):
    """Variables under which every preset is the smallest model, in child processes too."""
    smallest = (PRESETS / "smollm2-135m.yaml").read_text() + "threads: 1\n"
    for preset in PRESETS.glob("*.yaml"):
        folder = write(f"presets/{preset.name}", smallest).parent
    swap = (
        "import pathlib, intent_gate.config.model as m; m.PRESETS = pathlib.Path(__file__).parent"
    )
    write("presets/sitecustomize.py", swap)
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    imports = os.pathsep.join([str(folder), str(ROOT / "src")])
    return os.environ | {"PYTHONPATH": imports, "PATH": path}


@pytest.mark.model
@pytest.mark.parametrize(
    "page", [p for p in PAGES if any(map(runs, tokens(p, "fence")))], ids=lambda page: page.name
)
def test_the_examples_run(page, write, small_model_environment):
    for fence in reversed(tokens(page, "fence")):  # a file may be shown after the code that uses it
        if name := title(fence):
            write(f"scratch/{name}", fence.content)
    program = write(f"scratch/{page.stem}_md.py", script(page))
    run = subprocess.run(
        [sys.executable, program],
        cwd=program.parent,
        env=small_model_environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=900,
    )
    assert run.returncode == 0, f"the line numbers are those of {page.name}\n{run.stderr}"


def test_examples_get_the_smallest_model_by_default(small_model_environment):
    program = "from intent_gate.config import Config; print(Config().model.repo)"
    printed = subprocess.check_output([sys.executable, "-c", program], env=small_model_environment)
    assert b"135M" in printed


@each_page
def test_examples_that_do_not_run_are_still_well_formed(page):
    for fence in tokens(page, "fence"):
        content = "\n" * (fence.map[0] + 1) + fence.content
        if fence.info.startswith("python"):
            compile(content, page.name, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
        elif fence.info.startswith("yaml") and re.search(r"^[^#\n]", content, re.MULTILINE):
            document = Document.from_bytes(content.encode(), page.name)
            if title(fence) == "gate.yaml":
                document.parse(Config)


def anchors(page):
    parsed = MarkdownIt().parse(page.read_text("utf-8"))
    headings = [parsed[n + 1].content for n, t in enumerate(parsed) if t.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_relative_links_resolve(page):
    broken = []
    for token in tokens(page, "link_open", "image"):
        link = urlsplit(token.attrGet("href") or token.attrGet("src"))
        target = page.parent / unquote(link.path) if link.path else page
        if not link.scheme and (
            not target.exists()
            or (link.fragment and target.suffix == ".md" and link.fragment not in anchors(target))
        ):
            broken.append(link.geturl())
    assert broken == []


def invocations(page):
    """What follows `intent-gate` wherever the page shows it run."""
    start = r"(?:^|[$|&;=(]|/bin/|\bif|\bexec)\s*intent-gate +(.*)"
    for token in tokens(page, "fence", "code_inline"):
        if not token.info.startswith("python"):
            yield from re.findall(start, token.content.replace("\\\n", " "), re.MULTILINE)


def unknown_word(invocation):
    command = COMMANDS
    lexer = shlex.shlex(invocation, posix=True, punctuation_chars="|&;<>")
    lexer.whitespace_split = True
    for word in (word.strip("[]") for word in lexer):
        if word and word[0] in "|&;<>":
            break
        if re.match(r"--?[a-z]", word):
            flags = [f for p in command.params for f in (*p.opts, *p.secondary_opts)]
            if word.partition("=")[0] not in (*flags, "-h", "--help"):
                return word
        elif hasattr(command, "commands"):
            if word.isupper() or word in ("...", "…"):  # a placeholder for any command
                break
            if (command := command.commands.get(word)) is None:
                return word
    return None


@each_page
def test_commands_and_flags_exist(page):
    assert {shown: word for shown in invocations(page) if (word := unknown_word(shown))} == {}


@pytest.mark.parametrize(
    ("shown", "word"),
    [
        ("$ intent-gate model push", "push"),
        ("cat x | .venv/bin/intent-gate plan --batch - \\\n  --jsno", "--jsno"),
        ("intent-gate plan --json hello | jq --raw-output  # --nor-this", None),
    ],
)
def test_a_command_that_does_not_exist_would_be_noticed(write, shown, word):
    (invocation,) = invocations(write("page.md", f"```sh\n{shown}\n```"))
    assert unknown_word(invocation) == word


def command_names(group, prefix=""):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from command_names(command, f"{prefix}{name} ")
        elif not command.hidden:
            yield prefix + name


def test_every_command_is_in_the_reference():
    shown = [token.content for token in tokens(ROOT / "docs/cli.md", "code_inline")]
    listed = "\n".join(f"{code.removeprefix('intent-gate ')} " for code in shown)
    assert [n for n in command_names(COMMANDS) if not re.search(f"^{n} ", listed, re.M)] == []


def key_names(section, prefix=""):
    for name, field in section.model_fields.items():
        kinds = (field.annotation, *get_args(field.annotation))
        if inner := [k for k in kinds if isinstance(k, type) and issubclass(k, Section)]:
            yield from key_names(inner[0], f"{prefix}{name}.")
        else:
            yield prefix + name


def test_every_config_key_is_in_the_reference():
    shown = {token.content for token in tokens(ROOT / "docs/config.md", "code_inline")}
    assert [key for key in key_names(Config) if key not in shown] == []
