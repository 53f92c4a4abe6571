"""A matrix as Markdown tables."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import yaml

from intent_gate.bench.records import TASK_SUITES, CellResult, MatrixResult, PairedTest, SuiteResult
from intent_gate.evaluation import Rate
from intent_gate.evaluation.cost import Cost
from intent_gate.evaluation.stats import wilson

Row = Sequence[str]
Scored = list[tuple[str, SuiteResult]]

_MARKUP = re.compile(r"[\\|<\[*`]|(?<![^\W_])_")
_NOTHING = "-"
_TITLES = {"curated": "Curated set", "copy": "Copy test", "bfcl": "BFCL"}
_TITLES |= {"decisions": "Decision tasks", "vision": "Vision ladder"}
_COST = "cost of 1,000"


def markdown(matrix: MatrixResult) -> Iterator[str]:
    """Line by line. A table is left out when the matrix has nothing for it."""
    cells = matrix.cells
    yield f"# {_text(matrix.name)}"
    yield ""
    yield f"{matrix.machine}. In brackets are 95% intervals, and the number of cases."
    header = ["cell", "file MB", "peak MB", "load s", "tokens/s", "cases s"]
    yield from _table("Memory and time", header, map(_resources, cells))
    broken = [(cell.label, cell.error) for cell in cells if cell.error]
    yield from _table("Cells that did not finish", ["cell", "why"], broken)
    for name, details in (("curated", _failures), ("copy", _copy), ("bfcl", _bfcl)):
        if scored := [(cell.label, cell.suites[name]) for cell in cells if name in cell.suites]:
            yield from _accuracy(name, cells)
            yield from details(scored)
    yield from _repeats(cells)
    for name in TASK_SUITES:
        yield from _tasks(name, cells)
    yield from _usage(cells)
    yield from _tests(cells, matrix.tests)
    yield from _recommendation(matrix)


def _resources(cell: CellResult) -> Row:
    sizes = (_number(size and size / 2**20) for size in (cell.file_bytes, cell.peak_bytes))
    speeds = _number(cell.load_seconds, 1), _number(cell.tokens_per_second, 1)
    return cell.label, *sizes, *speeds, _number(cell.seconds)


def _accuracy(name: str, cells: Sequence[CellResult]) -> Iterator[str]:
    header = ["cell", "no action", "action", "wholly right", "failed", "ECE", "p50 ms", "p95 ms"]
    rows = []
    for cell in cells:
        if suite := cell.suites.get(name):
            f = suite.figures
            rates = map(_rate, (f.no_action_accuracy, f.action_accuracy, suite.solved_by_pass[0]))
            costs = _number(f.p50_ms), _number(f.p95_ms), _amount(cell.costs[name])
            rows.append([cell.label, *rates, _count(f.failures), _number(f.ece, 3), *costs])
    return _table(_TITLES[name], [*header, _COST], rows)


def _failures(scored: Scored) -> Iterator[str]:
    totals = [sum(map(Counter, s.shapes.values()), Counter[str]()) for _, s in scored]
    shapes = [shape for shape, _ in sum(totals, Counter[str]()).most_common()]
    rows = [[c, *(str(t[s]) for s in shapes)] for (c, _), t in zip(scored, totals, strict=True)]
    header = ["cell", *(shape.replace("_", " ") for shape in shapes)]
    yield from _table("Curated set: wrong cases by shape", header, rows if shapes else [])
    sizes = Counter(r.category or "uncategorised" for r in scored[0][1].results)
    rows = [
        [kind, str(size), *(str(sum(s.shapes.get(kind, {}).values())) for _, s in scored)]
        for kind, size in sorted(sizes.items())
    ]
    header = ["kind", "cases", *(label for label, _ in scored)]
    yield from _table("Curated set: wrong cases by kind", header, rows)


def _copy(scored: Scored) -> Iterator[str]:
    rows = []
    for label, suite in scored:
        scores = suite.tools.values()
        strict = wilson(sum(score.strict.hits for score in scores), len(suite.results))
        each = (f"{score.strict.hits}, {_count(score.recovered)}" for score in scores)
        rows.append([label, _rate(strict), _rate(suite.solved_by_pass[0]), *each])
    header = ["cell", "strict", "recovered", *scored[0][1].tools]
    return _table("Copy test: strict and recovered success, by tool", header, rows)


def _bfcl(scored: Scored) -> Iterator[str]:
    header = ["cell", "file", "irrelevance, BFCL's way", "irrelevance, ours", "right calls"]
    rows = [
        [label, file, *map(_rate, (score.irrelevance_bfcl, score.irrelevance, score.right_calls))]
        for label, suite in scored
        for file, score in suite.files.items()
    ]
    return _table("BFCL: by file", header, rows)


def _repeats(cells: Sequence[CellResult]) -> Iterator[str]:
    rows = [
        [cell.label, name, _rate(suite.determinism), ", ".join(map(_count, suite.solved_by_pass))]
        for cell in cells
        for name, suite in cell.suites.items()
        if suite.repeats
    ]
    return _table("Repeats", ["cell", "suite", "same in every pass", "wholly right, by pass"], rows)


def _tasks(name: str, cells: Sequence[CellResult]) -> Iterator[str]:
    rows, slices, unscored = [], [], []
    header = ["model", "accuracy", "chance", "Brier", "ECE", "p50 ms", "p95 ms", _COST]
    names: list[str] = []
    for cell in cells:
        if d := cell.tasks.get(name):
            scores = f"{d.chance:.0%}", _number(d.brier, 3), _number(d.ece, 3)
            costs = _number(d.p50_ms), _number(d.p95_ms), _amount(cell.costs[name])
            rows.append([cell.weights, _rate(d.accuracy), *scores, *costs])
            each = [*d.by_type.values(), *d.by_category.values()]
            slices.append([cell.weights, *map(_count, each)])
            names = [*d.by_type, *d.by_category]
        elif why := cell.not_scored.get(name):
            unscored.append([cell.weights, why])
    yield from _table(_TITLES[name], header, rows)
    yield from _table(f"{_TITLES[name]}: by type and category", ["model", *names], slices)
    yield from _table(f"{_TITLES[name]}: not scored", ["model", "why"], unscored)


def _usage(cells: Sequence[CellResult]) -> Iterator[str]:
    header = ["cell", "suite", "CPU s here", "server's tokens in", "out", "cost"]
    rows = []
    for cell in cells:
        for name, cost in cell.costs.items():
            tokens = _number(cost.input_tokens), _number(cost.output_tokens)
            rows.append([cell.label, name, _number(cost.cpu_seconds, 1), *tokens, str(cost)])
    return _table("What 1,000 decisions use", header, rows)


def _tests(cells: Sequence[CellResult], tests: Sequence[PairedTest]) -> Iterator[str]:
    axes = {c.label: ((c.model, c.quantization), c.decoding, c.pipeline) for c in cells}
    rows: dict[tuple[str, str, str], list[str]] = {}
    for test in tests:
        differences = sum(a != b for a, b in zip(axes[test.first], axes[test.second], strict=True))
        if differences == 1 or test.suite in TASK_SUITES:
            change = test.change
            rows.setdefault((test.suite, test.first, test.second), []).append(
                f"{change.name.removesuffix(' accuracy')} +{change.gained} -{change.lost}, "
                f"p {test.p:.2g} ({test.p_adjusted:.2g})"
            )
    header = ["suite", "from", "to", "cases gained and lost, p (adjusted)"]
    listed = [[*pair, "; ".join(changes)] for pair, changes in rows.items()]
    return _table("McNemar tests between cells that differ in one way", header, listed)


def _recommendation(matrix: MatrixResult) -> Iterator[str]:
    advice = matrix.recommendation
    yield from _table("Passed over", ["cell", "why"], advice.passed_over.items())
    yield from ("", "## Recommendation", "")
    if advice.cell is None:
        yield advice.why
        return
    yield f"**{_text(advice.cell)}**. {advice.why}"
    if advice.tied:
        yield f"These cases cannot tell it from: {_text('; '.join(advice.tied))}."
    (config,) = (cell.config for cell in matrix.cells if cell.label == advice.cell)
    yield from ("", "```yaml", *yaml.safe_dump(config, sort_keys=False).splitlines(), "```")


def _table(title: str, header: Row, rows: Iterable[Row]) -> Iterator[str]:
    head, *body = ([_text(value) for value in row] for row in (header, *rows))
    if not body:
        return
    widths = [max(3, *map(len, column)) for column in zip(head, *body, strict=True)]
    yield from ("", f"## {title}", "")
    for row in (head, ["-" * width for width in widths], *body):
        yield f"| {' | '.join(v.ljust(width) for v, width in zip(row, widths, strict=True))} |"


def _text(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text)


def _rate(rate: Rate) -> str:
    if rate.value is None or rate.low is None or rate.high is None:
        return _NOTHING
    return f"{rate.value:.0%} ({100 * rate.low:.0f}-{100 * rate.high:.0f}, n={rate.n})"


def _amount(cost: Cost) -> str:
    return _NOTHING if cost.amount is None else str(cost)


def _count(rate: Rate) -> str:
    return f"{rate.hits} of {rate.n}"


def _number(value: float | None, places: int = 0) -> str:
    return _NOTHING if value is None else f"{value:,.{places}f}"
