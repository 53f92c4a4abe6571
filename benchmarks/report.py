"""How long Chromium takes to open a report of 10,000 cases, beside one of 100.

The cases are the curated ones over and over, and the answers are scripted: what is measured is the
page. It is open once its table has rows and a frame has been drawn. Exits 1 if that takes over 2 s.
"""

import argparse
import shutil
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser, sync_playwright

from intent_gate import Gate
from intent_gate.evaluation import Dataset, History, Planner, assess, run_replay
from intent_gate.evaluation.metrics import figures
from intent_gate.report import write_report
from intent_gate.store.tables.replays import replay_cases
from intent_gate.testing import calls

BUDGET_MS = 2000
DRAWN = (
    "new Promise(done => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))"
)
SEARCH = """() => {
  const start = performance.now(), field = document.querySelector("[name=q]");
  field.value = "weather";
  field.dispatchEvent(new Event("input", { bubbles: true }));
  document.body.offsetHeight;
  return performance.now() - start;
}"""


def fill(gate: Gate, count: int) -> None:
    """Store a judged run of `count` cases, a tenth of them wrong, in one transaction."""
    curated = Dataset.default(gate.config, gate.catalog)
    answers = {
        case.text: calls(("web.search", {"query": case.text}))
        if n % 10 == 0
        else calls(*((step.action, step.parameters) for step in case.expected))
        for n, case in enumerate(curated.cases)
    }
    with Gate.from_config(model=None, screen="off", store=None) as storeless:
        once = run_replay(storeless, curated, planner=Planner("scripted", answers.get, "1"))
    results = tuple(
        result.model_copy(update={"id": f"{result.id}-{n}"})
        for n, result in enumerate(islice(cycle(once.results), count))
    )
    history = History.of(gate)
    whole = {"cases": count, "results": results, "figures": figures(results)}
    run, _ = history.begin(once.model_copy(update=whole), resume=False)
    rows = [
        {"replay_id": run.id, "position": n, "result": result.model_dump(exclude_defaults=True)}
        for n, result in enumerate(results)
    ]
    assert gate.database is not None
    with gate.database.write() as connection:
        connection.execute(replay_cases.insert(), rows)
    assess(gate, history.pin(run.id))


def open_and_search(browser: Browser, path: Path, count: int) -> tuple[float, float]:
    with browser.new_page(offline=True) as page:
        page.goto(path.as_uri())
        opened = page.evaluate(DRAWN)
        assert page.inner_text("#matches") == f"{count:,} of {count:,} cases"
        return opened, page.evaluate(SEARCH)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=10_000)
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        parser.error("Chromium is not on PATH")

    print(" cases     MB  write s  open ms  slowest  first search ms")
    medians, paths = [], {}
    with tempfile.TemporaryDirectory() as folder:
        for count in (100, arguments.cases):
            store, path = f"sqlite:///{folder}/{count}.db", Path(folder, f"{count}.html")
            with Gate.from_config(model=None, screen="off", store=store) as gate:
                fill(gate, count)
                start = time.perf_counter()
                write_report(gate, path)
                paths[count] = path, time.perf_counter() - start
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])
            for count, (path, seconds) in paths.items():
                trials = [open_and_search(browser, path, count) for _ in range(arguments.repeats)]
                opens, searches = zip(*trials, strict=True)
                medians.append(median(opens))
                print(
                    f"{count:6,} {path.stat().st_size / 1e6:6.1f} {seconds:8.1f} "
                    f"{medians[-1]:8.0f} {max(opens):8.0f} {median(searches):16.0f}"
                )
    print(f"The larger takes {medians[-1] / medians[0]:.1f} times as long to open.")
    return int(medians[-1] > BUDGET_MS)


if __name__ == "__main__":
    sys.exit(main())
