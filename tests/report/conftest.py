import shutil
from datetime import UTC, datetime

import pytest

from intent_gate.bench import CellResult, MatrixResult
from intent_gate.bench.records import Recommendation
from intent_gate.bench.scoring import score_suite
from intent_gate.evaluation import History, assess
from intent_gate.report import write_report
from intent_gate.testing import calls
from tests.evaluation.conftest import lab  # noqa: F401

INVENTED = calls(("weather.get", {}))


@pytest.fixture
def night(lab):  # noqa: F811
    """Replay the lab's rows and judge the run. `instead` has the wrong answers, by id."""

    def run(instead=None, *, pin=False, job=None, **keys):
        gate = lab.gate(lab.model(instead), **keys)
        replay = lab.replay(gate, job=job)
        assess(gate, replay)
        if pin:
            History.of(gate).pin(replay.id)
        return gate

    return run


@pytest.fixture
def drifted(night):
    """A gate whose second night invented a read for 12 of 60 remarks, and missed one command."""
    night(pin=True)
    return night({f"talk-{n}": INVENTED for n in range(12)} | {"lights-3": calls()})


@pytest.fixture
def matrix(lab, write):  # noqa: F811
    """A small model that always acts, the same with the gate, and a larger one that is worse."""

    def cell(model, pipeline, wrong, ms):
        instead = {f"talk-{n}": INVENTED for n in range(wrong)}
        results = lab.replay(lab.gate(lab.model(instead), store=None)).results
        timed = [result.model_copy(update={"timings": {"total": ms}}) for result in results]
        return CellResult(
            label=f"{model} {pipeline}",
            model=model,
            quantization="Q4_0",
            decoding="greedy",
            pipeline=pipeline,
            config={},
            suites={"curated": score_suite("curated", [timed])},
        )

    cells = cell("small", "chat", 60, 9), cell("small", "gate", 3, 40), cell("big", "gate", 6, 900)
    result = MatrixResult(
        name="trial",
        machine="2 cores",
        finished_at=datetime.now(UTC),
        cells=cells,
        recommendation=Recommendation(cell="small gate", suite="curated", why="it is best"),
    )
    return write("results/matrix.json", result.model_dump_json())


# Playwright holds an event loop open, which must be gone before any test of asyncio code.
@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])


@pytest.fixture
def show(browser, tmp_path):
    """Write a gate's report and open it. No page may make a request, or log anything."""
    path, trouble, pages = tmp_path / "report.html", [], []

    def show(gate, hash="", *, browsing=None, **options):
        write_report(gate, path, **options)
        pages.append(page := browser.new_page(offline=True, **browsing or {}))
        page.set_default_timeout(20_000)
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", trouble.append)
        page.on("request", lambda r: r.url.startswith(path.as_uri()) or trouble.append(r.url))
        page.goto(path.as_uri() + hash)
        return page

    show.trouble = trouble
    yield show
    for page in pages:
        page.close()
    assert trouble == []
