"""Decision tasks and the vision ladder, on scripted servers. The figures here test the logic."""

import json
from base64 import b64decode
from collections import Counter

import pytest

from intent_gate.bench import load_matrix
from intent_gate.bench.suites.decisions import read_tasks
from intent_gate.bench.suites.vision import LADDER, VisionTask, why_blind
from intent_gate.errors import ConfigError, Failure
from tests.models.test_server import send, server  # noqa: F401

TASKS = read_tasks(LADDER, VisionTask)
ANSWERS = {task.image.read_bytes(): task.answer for task in TASKS}
ANSWERS |= {LADDER.with_name(f"{name}.png").read_bytes(): name for name in ("red", "blue")}


def decision_model(handler):
    """`eyes` knows every picture. `blind` ignores them, and says that they are blue."""
    body = handler.body
    ((id, question),) = body["questions"].items()
    images = [
        b64decode(url.removeprefix("data:image/png;base64,")) for url in body.get("images", ())
    ]
    chosen = ANSWERS[images[0]] if images and body["model"] == "eyes" else "blue"
    chances = {option: float(option == chosen) for option in question.get("criteria", ())}
    answers = {id: {"probabilities": chances, "noul": 0.5}}
    send({"answers": answers, "usage": {"input_tokens": 200, "output_tokens": 0}})(handler)


def test_only_a_model_that_sees_is_scored_on_the_ladder(server, cli, write, tmp_path):  # noqa: F811
    server.script = [decision_model]
    models = [
        {"url": server.url, "name": name, "scores": "systemone"} for name in ("eyes", "blind")
    ]
    matrix = write("m.yaml", json.dumps({"models": models, "suites": ["vision"]}))
    config = write("gate.yaml", "store: null\nprices: {models: {eyes: {input: 3, output: 9}}}")
    run = cli("bench", matrix, "-o", tmp_path / "out", "--config", config)
    assert run.returncode == 0
    eyes, blind = load_matrix(tmp_path / "out").cells
    assert [rate.hits for rate in eyes.vision.by_category.values()] == [4] * 5
    assert eyes.costs["vision"].amount == pytest.approx(1000 * 200 * 3 / 1e6)
    assert (blind.vision, blind.costs, blind.error) == (None, {}, None)
    assert "| blind | no vision: it cannot tell red from blue |" in run.stdout
    assert "| 0.60 USD " in run.stdout.split("## Vision ladder\n")[1].split("##")[0]

    options = "--matrix", tmp_path / "out", "--config", config
    assert cli("report", "--verify", *options).returncode == 0
    assert cli("report", "-o", tmp_path / "r.html", *options).returncode == 0
    section = (tmp_path / "r.html").read_text().split('id="tasks"')[1].split("</section>")[0]
    assert "0.60 USD" in section
    assert "blind is not scored (no vision" in section


def test_a_refused_image_means_no_vision_unless_the_server_is_down_or_slow():
    def failing(reason, is_up):
        def ask(question):
            if question.image or not is_up:
                raise Failure(reason, "501")
            return {"red": 0.5, "blue": 0.5}

        return ask

    assert why_blind(failing("model_error", True)) == "no vision: 501"
    for fault in (failing("model_unavailable", False), failing("deadline_exceeded", True)):
        with pytest.raises(Failure):
            why_blind(fault)


def test_the_ladder_has_five_levels_and_no_position_gives_away_its_answers():
    places = Counter((task.category, task.options.index(task.answer)) for task in TASKS)
    assert (len(TASKS), len(places), len(ANSWERS)) == (20, 20, 22)


@pytest.mark.parametrize(
    ("image", "complaint"),
    [("none.png", "own.jsonl:1: .*cannot be read"), ("own.jsonl", "neither a PNG nor a JPEG")],
)
def test_a_task_whose_image_cannot_be_sent_is_refused(write, image, complaint):
    task = {"id": "a", "type": "yes_no", "state": "", "question": "Lit?", "answer": "yes"}
    with pytest.raises(ConfigError, match=complaint):
        read_tasks(write("own.jsonl", json.dumps(task | {"image": image})), VisionTask)


def test_a_result_is_stale_once_its_image_changes(write):
    task = TASKS[0].model_copy(update={"image": write("a.png", TASKS[0].image.read_bytes())})
    assert task.content == TASKS[0].content
    write("a.png", TASKS[1].image.read_bytes())
    assert task.content != TASKS[0].content
