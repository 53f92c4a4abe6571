from threading import Event

import pytest
from sqlalchemy import func, select

from intent_gate import Gate
from intent_gate.catalog import Case, Catalog
from intent_gate.errors import Failure, UsageError
from intent_gate.evaluation import Dataset, History, Planner, assess, run_replay
from intent_gate.store.schema import metadata
from intent_gate.testing import ScriptedModel, calls


def stopped_after(lab, gate, cases):
    stop = Event()
    return lab.replay(gate, stop=stop, progress=lambda _, done, __: done == cases and stop.set())


def rows_by_table(gate):
    gate.journal.flush()
    with gate.database.read() as connection:
        return {
            name: rows
            for name, table in metadata.tables.items()
            if (rows := connection.scalar(select(func.count()).select_from(table)))
            and name != "ig_identity"
        }


def test_stored_replay_gives_back_its_cases_figures_and_assessment(lab, store_url):
    lab.rows = [*lab.rows[50:65], lab.row("odd\x00", "nul \x00 and \ud800", "odd\x00")]
    gate = lab.gate(lab.model({"talk-55": "?"}), store=store_url)
    history = History.of(gate)
    history.pin(lab.replay(gate).id)
    replay = lab.replay(gate)
    assessment = assess(gate, replay)

    stored = history.get(replay.id)
    assert [result.id for result in stored.results] == [row["id"] for row in lab.rows]
    assert stored.report == replay.report
    assert dict(stored.figures).items() <= dict(stored.report).items()
    assert (stored.assessment, assessment.status) == (assessment, "healthy")
    assert set(stored.fingerprints) == {
        *("model", "prompt", "decoding", "screen", "catalog", "policy", "dataset")
    }
    assert [(run.id, bool(run.pinned_at)) for run in history.runs()] == [(2, False), (1, True)]


def test_replay_touches_no_ticket_limit_or_traffic(lab):
    gate = lab.gate()
    lab.replay(gate)
    assert rows_by_table(gate) == {"ig_replays": 1, "ig_replay_cases": 90}


def test_stopped_replay_goes_on_where_it_was(lab, store_url):
    lab.rows = lab.rows[55:65]
    model = lab.model({"talk-56": Failure("model_error", "restarting")})
    half = stopped_after(lab, lab.gate(model, store=store_url), 4)
    assert (half.finished_at, len(half.results)) == (None, 4)

    model = lab.model()
    whole = lab.replay(lab.gate(model, store=store_url))
    assert (whole.id, whole.broken) == (half.id, None)
    assert [result.id for result in whole.results] == [row["id"] for row in lab.rows]
    assert len(model.prompts) == 6 + 1  # the case that met an outage is asked again


def test_halves_from_different_models_are_never_joined(lab):
    half = stopped_after(lab, lab.gate(), 4)
    assert lab.replay(lab.gate(lab.model(name="other"))).id != half.id
    assert lab.replay(lab.gate(), resume=False).id != half.id


def test_two_replays_that_resume_one_run_store_each_case_once(lab):
    first, second = lab.gate(), lab.gate()
    replay = lab.replay(first, progress=lambda _, done, __: done == 5 and lab.replay(second))
    assert len(replay.results) == 90
    assert rows_by_table(first) == {"ig_replays": 1, "ig_replay_cases": 90}


def test_unfinished_or_broken_run_cannot_be_pinned(lab):
    gate = lab.gate(ScriptedModel("?"))
    with pytest.raises(UsageError, match="has not finished"):
        History.of(gate).pin(stopped_after(lab, gate, 4).id)
    with pytest.raises(UsageError, match="90 of the 90"):
        History.of(gate).pin(lab.replay(gate).id)


def test_missing_model_is_a_stored_broken_run(lab, tmp_path):
    gate = lab.gate(str(tmp_path / "gone.gguf"))
    assessment = assess(gate, lab.replay(gate))
    assert assessment.status == "broken"
    assert "the model is unavailable" in assessment.text
    assert History.of(gate).runs()[0].assessment == assessment


def test_hung_model_does_not_cost_a_deadline_for_every_case(lab):
    replay = lab.replay(lab.gate(lab.model(delay=1), queue={"deadline": "5ms"}))
    assert (len(replay.results), replay.broken) == (5, "the model timed out 5 times in a row")


def test_pruning_spares_baselines_and_other_datasets(lab, store_url):
    lab.rows = lab.rows[:2]
    gate = lab.gate(store=store_url, replay={"max_runs": 2})
    history = History.of(gate)
    history.pin(lab.replay(gate).id)
    lab.replay(gate, "other.jsonl")
    for _ in range(4):
        lab.replay(gate)
    assert [run.id for run in history.runs()] == [6, 5, 2, 1]
    assert rows_by_table(gate)["ig_replay_cases"] == 8


def test_pin_replaces_only_the_baseline_of_the_same_dataset(lab):
    lab.rows = lab.rows[:2]
    gate = lab.gate()
    history = History.of(gate)
    for name in ("a.jsonl", "b.jsonl", "a.jsonl"):
        history.pin(lab.replay(gate, name).id)
    assert [run.id for run in history.runs() if run.pinned_at] == [3, 2]


def test_case_may_bring_its_own_catalog(lab):
    own = Catalog.from_tools([{"type": "function", "function": {"name": "tea.brew"}}])
    case = Case(id="tea", text="brew some tea", expected=[{"action": "tea.brew"}])
    dataset = Dataset("own", (case, case.model_copy(update={"id": "none"})), {"tea": own})
    replay = run_replay(lab.gate(ScriptedModel(calls(("tea.brew", {})))), dataset)
    assert [result.verdict for result in replay.results] == ["confirm", "failed"]


def test_a_job_without_a_language_model_is_named_after_the_reader(lab):
    lab.rows = lab.rows[:1]
    with Gate.from_config(model=None, **lab.keys) as gate:
        assert lab.replay(gate).job == "the reader"


def test_policy_is_given_the_configured_context(lab, write):
    rule = "{id: guests, when: {context: {role: guest}}, then: deny}"
    policy = write(
        "p.yaml", f"{{version: 1, defaults: {{cognitive.intent: confirm}}, rules: [{rule}]}}"
    )
    lab.rows = lab.rows[-1:]
    for role, verdict in (("guest", "deny"), ("owner", "confirm")):
        gate = lab.gate(policy=policy, replay={"context": {"role": role}})
        assert lab.replay(gate).results[0].verdict == verdict


@pytest.mark.parametrize(
    ("text", "hidden"),
    [
        ("keep", ["zebra47", "koala93", "otter15"]),
        ("hash", ["zebra47", "koala93", "otter15", "Tromso", "divorce"]),
        ("drop", ["zebra47", "koala93", "otter15", "Tromso", "divorce"]),
    ],
)
def test_stored_cases_are_private_and_still_score(lab, tmp_path, monkeypatch, text, hidden):
    monkeypatch.setenv("INTENT_GATE_JOURNAL_KEY", "a key that is long enough")
    lab.rows = [
        lab.row("right", "open with zebra47", None, ("door.unlock", {"code": "zebra47"})),
        lab.row("missed", "open with koala93", None, ("door.unlock", {"code": "koala93"})),
        lab.row("wrong", "open with otter15", None, ("door.unlock", {"code": "otter15"})),
        lab.row("ask", "snow in Tromso", None, ("weather.get", {"location": "Tromso"})),
        lab.row("talk", "the divorce is final"),
    ]
    instead = {
        "missed": calls(("weather.get", {"location": "koala93"})),
        "wrong": calls(("door.unlock", {"code": "open"})),
        "talk": calls(("weather.get", {"location": "divorce"})),
    }
    gate = lab.gate(lab.model(instead), journal={"text": text})
    assessment = assess(gate, lab.replay(gate))
    report = History.of(gate).get().report
    gate.close()

    assert (report.action_accuracy.value, report.right_parameters.value) == (3 / 4, 2 / 3)
    stored = b"".join(path.read_bytes() for path in tmp_path.glob("gate.db*")).decode("latin-1")
    assert [word for word in hidden if word in stored + assessment.text] == []
    assert ("snow in Tromso" in stored) == (text == "keep")


def test_bundled_catalog_gets_the_whole_curated_set_with_its_text(make_gate):
    gate = make_gate(journal={"text": "drop"})
    replay = run_replay(gate, planner=Planner("silent", lambda text: None, "1"))
    assert (replay.report.no_action_accuracy.n, replay.report.action_accuracy.n) == (560, 402)
    assert all(result.text for result in replay.results)


def test_own_catalog_gets_the_bundled_talk_only(lab):
    gate = lab.gate(ScriptedModel(calls()), store=None)
    replay = run_replay(gate)
    assert (replay.report.no_action_accuracy.n, replay.report.action_accuracy.n) == (475, 0)
    assert "unsupported" not in replay.report.by_category
    assert "Action accuracy is unmeasured" in assess(gate, replay).text
