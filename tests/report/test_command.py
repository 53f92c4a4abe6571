"""The file, what it may hold, and `--verify`."""

import json
import os
import stat
from dataclasses import replace

import pytest
from sqlalchemy import delete, select, update

from intent_gate.errors import Failure
from intent_gate.evaluation import Dataset, Planner, run_replay
from intent_gate.report import write_report
from intent_gate.report.charts import pareto_front
from intent_gate.report.formats import percent
from intent_gate.store.tables.replays import replay_cases, replays
from intent_gate.testing import calls


@pytest.fixture
def report(cli, lab, write, tmp_path, monkeypatch):
    """The command, on the lab's store. Its model does not exist, so loading it would fail."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        keys = lab.keys | {"model": {"path": "missing.gguf"}}
        return cli("report", "-c", write("lab.yaml", json.dumps(keys, default=str)), *arguments)

    return run


@pytest.fixture
def html(tmp_path):
    def html(gate):
        write_report(gate, tmp_path / "page.html")
        return (tmp_path / "page.html").read_text("utf-8")

    return html


def test_it_reports_and_verifies_on_each_database(lab, night, report, store_url, tmp_path):
    lab.keys["store"] = store_url
    night(pin=True)
    night({"lights-1": calls()})
    done = report("--verify", "--output", "out/page.html")
    assert (done.returncode, "of 2 runs: all agree" in done.stdout) == (0, True)
    assert "The gate is healthy" in (tmp_path / "out/page.html").read_text("utf-8")


def test_only_the_owner_can_read_it_even_when_it_replaces_a_public_file(report, write):
    page = write("report.html", "old")
    page.chmod(0o644)
    assert report().stdout == "Wrote report.html\n"
    assert stat.S_IMODE(page.stat().st_mode) == 0o600
    assert not list(page.parent.glob(".report-*"))


def test_writing_it_loads_no_model(drifted, lab, html):
    gate = lab.gate({"path": "missing.gguf"}, screen="full", downloads=False)
    assert "The gate has drifted" in html(gate)


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["--output", "."], "is not a file"),
        (["--output", "cases.jsonl"], "is not a report"),
        (["--output", "cases.jsonl/page.html"], "cannot be written"),
        (["--run", "7"], "there is no run 7"),
        (["--matrix", "cases.jsonl"], "not the results of a matrix"),
    ],
)
def test_bad_arguments_are_named_and_cost_no_file(lab, report, arguments, complaint):
    before = (cases := lab.file()).read_bytes()
    done = report(*arguments)
    assert (done.returncode, complaint in done.stderr) == (2, True)
    assert cases.read_bytes() == before
    assert not cases.with_name("report.html").exists()


@pytest.mark.parametrize("stored", ["keep", "same"])
@pytest.mark.parametrize("setting", ["hash", "drop"])
def test_words_stay_out_whenever_the_setting_was_made(
    lab, night, html, monkeypatch, stored, setting
):
    monkeypatch.setenv("INTENT_GATE_JOURNAL_KEY", os.urandom(16).hex())
    faults = {f"talk-{n}": Failure("model_error", "choked on nice day") for n in range(9)}
    gate = night(faults, journal={"text": setting if stored == "same" else stored})
    private = ["nice day", "town7", "room3", "choked"]
    assert all(word in html(gate) for word in private) == (stored == "keep")
    page = html(lab.gate(journal={"text": setting}))
    assert [word for word in private if word in page] == []
    assert "weather-7" in page


@pytest.mark.parametrize("answer", [{}, {"door": "door.unlock(code='zq81"}, {"door": calls()}])
@pytest.mark.parametrize("declared", ["before", "after"])
def test_a_sensitive_value_stays_out_whenever_it_was_declared(
    lab, night, html, write, declared, answer
):
    lab.rows.append(lab.row("door", "open up with zq81", None, ("door.unlock", {"code": "zq81"})))
    catalog = lab.keys["catalog"]
    if declared == "after":
        catalog = write("lax.yaml", catalog.read_text().replace("sensitive: code", "risk: write"))
    assert ("zq81" in html(night(answer, catalog=catalog))) == (declared == "after")
    page = html(lab.gate())
    assert "zq81" not in page
    assert "nice day number 7" in page


@pytest.mark.parametrize(
    ("label", "kept"), [({"floor": 3}, True), ({"code": None}, True), ({}, False)]
)
def test_a_dropped_command_keeps_its_words_if_its_label_holds_no_secret(
    lab, night, html, label, kept
):
    lab.rows = [lab.row("door", "open up on floor 3", None, ("door.unlock", label))]
    assert ("open up on floor 3" in html(night({"door": calls()}))) == kept


def test_curated_cases_are_nobodys_words_and_stay(make_gate, lab, html):
    gate = make_gate(store=lab.keys["store"], journal={"text": "drop"})
    curated = Dataset.default(gate.config, gate.catalog)
    plain = next(case for case in curated.cases if case.text.replace(" ", "").isalnum())
    run_replay(gate, replace(curated, cases=(plain,)), planner=Planner("no", lambda _: None, "1"))
    assert plain.text in html(gate)


def edit(gate, column, change, **key):
    with gate.database.write() as connection:
        value = connection.scalar(select(column).filter_by(**key))
        change(value)
        connection.execute(update(column.table).filter_by(**key).values({column: value}))


@pytest.mark.parametrize(
    ("column", "key", "change", "figure"),
    [
        (
            replays.c.figures,
            {"id": 1},
            lambda figures: figures["action_accuracy"].update(low=0.99),
            "run 1: action_accuracy.low is stored as 0.99",
        ),
        (
            replay_cases.c.result,
            {"replay_id": 2, "position": 40},
            lambda result: result.update(verdict="failed"),
            "run 2: no_action_accuracy.hits is stored as 48, but its cases give 47",
        ),
        (
            replays.c.assessment,
            {"id": 2},
            lambda assessment: assessment["changes"][0].update(lost=1),
            "run 2: change in no-action accuracy.lost is stored as 1, but its cases give 12",
        ),
    ],
)
def test_verify_names_a_figure_that_its_cases_do_not_give(
    drifted, report, tmp_path, column, key, change, figure
):
    assert report("--verify").returncode == 0
    edit(drifted, column, change, **key)
    done = report("--verify", "--output", "report.html")
    assert (done.returncode, figure in done.stdout) == (1, True)
    assert not (tmp_path / "report.html").exists()


def test_a_pruned_baseline_is_named_as_unchecked_and_the_page_does_without(drifted, report, html):
    with drifted.database.write() as connection:
        connection.execute(delete(replay_cases).filter_by(replay_id=1))
        connection.execute(delete(replays).filter_by(id=1))
    done = report("--verify")
    assert (done.returncode, "Not checked: run 2 against run 1" in done.stdout) == (0, True)
    assert "13 cases got worse" in html(drifted)


def test_verify_covers_a_matrix(report, matrix):
    assert report("--verify", "--matrix", matrix).returncode == 0
    data = json.loads(matrix.read_text())
    data["cells"][2]["suites"]["curated"]["figures"]["p95_ms"] = 1
    matrix.write_text(json.dumps(data))
    assert json.loads(report("--verify", "--matrix", matrix, "--json").stdout)["verified"][
        "mismatches"
    ] == [{"where": "big gate on curated", "figure": "p95_ms", "stored": 1, "recomputed": 900}]


def test_the_front_keeps_ties_and_drops_what_is_beaten_or_never_right():
    points = [(1, 0), (5, 0.4), (5, 0.6), (5, 0.6), (9, 0.6), (20, 0.9), (30, 0.8)]
    assert pareto_front(points) == [2, 3, 5]


def test_a_share_is_not_rounded_to_all_or_nothing():
    assert [percent(share) for share in (0, 1e-4, 0.9999, 1)] == ["0%", "0.1%", "99.9%", "100%"]
