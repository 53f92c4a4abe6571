"""The scorers for servers, against their documented protocols. No real decision model is here."""

from datetime import UTC, datetime
from math import log

import pytest

from intent_gate import Catalog, UsageError, planner
from intent_gate.config import Config, Decoding
from intent_gate.errors import ConfigError, Failure
from intent_gate.models import CallBudget, Model, OptionScorer, Question
from intent_gate.models.usage import Meter
from intent_gate.propose.doubts import Doubts
from intent_gate.records import Reading, Route
from tests.models.test_server import says, send, server  # noqa: F401

DOORS = Question("It is shut.", "Which?", {"open": "Open the door.", "<|shut|>": None})
LEVELS = dict.fromkeys(("low", "middle", "high"))
IMAGE = "data:image/png;base64,AAAA"


def decides(**answer):
    def respond(handler):
        answers = dict.fromkeys(handler.body["questions"], answer)
        send({"answers": answers, "usage": {"input_tokens": 40, "output_tokens": 0}})(handler)

    return respond


def lists(*positions):
    content = [
        {"top_logprobs": [{"token": token, "logprob": p and log(p)} for token, p in each.items()]}
        for each in positions
    ]
    return send({"choices": [{"logprobs": {"content": content}}]})


@pytest.fixture
def ask(server):  # noqa: F811
    def ask(scores, answer, question=DOORS):
        server.script = [answer]
        model = Model(Config.load(model={"url": server.url, "name": "m", "scores": scores}))
        with model.use(CallBudget(), OptionScorer) as backend:
            chances = backend.score(question, CallBudget())
        ask.request = server.seen[-1]
        return chances

    return ask


def test_a_choice_is_sent_with_its_descriptions_and_read_back_by_name(ask):
    answer = decides(probabilities={"<\u200b|shut|>": 0.75, "open": 0.25})
    with Meter() as meter:
        assert ask("systemone", answer) == [0.25, 0.75]
    criteria = {"open": "Open the door.", "<\u200b|shut|>": None}
    question = {"type": "choice", "instructions": "Which?", "criteria": criteria}
    assert ask.request.path == "/v1/systemone"
    assert ask.request.body == {
        "model": "m",
        "state": "It is shut.",
        "questions": {"decision": question},
    }
    assert (meter.usage.model, meter.usage.input_tokens, meter.usage.output_tokens) == ("m", 40, 0)


def test_yes_or_no_is_a_noul_and_an_image_goes_beside_the_state(ask):
    question = Question("", "Is it shut?", dict.fromkeys(("yes", "no")), "yes_no", IMAGE)
    assert ask("systemone", decides(noul=0.75), question) == [0.75, 0.25]
    assert ask.request.body["questions"]["decision"]["type"] == "noul"
    assert ask.request.body["images"] == [IMAGE]


def test_a_scale_is_a_score_unless_the_protocol_has_too_few_levels(ask):
    answer = decides(probabilities={"2": 0.5, "1": 0.25, "0": 0.25})
    assert ask("systemone", answer, Question("", "How?", LEVELS, "ordinal")) == [0.25, 0.25, 0.5]
    assert ask.request.body["questions"]["decision"]["criteria"] == list(LEVELS)
    long = dict.fromkeys("abcdefghijk")
    answer = decides(probabilities=dict.fromkeys(long, 0.09))
    assert sum(ask("systemone", answer, Question("", "How?", long, "ordinal"))) == pytest.approx(1)
    assert ask.request.body["questions"]["decision"]["type"] == "choice"


@pytest.mark.parametrize(
    ("scores", "answer", "complaint"),
    [
        ("systemone", send({"answers": {}}), "lacks a probability"),
        ("systemone", decides(probabilities={"0": 1, "1": 0}), "lacks a probability"),
        *(
            ("systemone", decides(probabilities={"0": bad, "1": 0, "2": 0}), "lacks a probability")
            for bad in (float("nan"), "1", True, -1, 100)
        ),
        ("systemone", decides(probabilities=dict.fromkeys("012", 0)), "add up to 0.00"),
        ("systemone", send({"error": {"message": "a chat model"}}, 501), "501: a chat model"),
        ("logprobs", says("A"), "holds no logprobs"),
        ("logprobs", lists({}), "holds no logprobs"),
        ("logprobs", lists({"A": float("nan")}), "holds no logprobs"),
        ("logprobs", lists(), "no option is among"),
        ("logprobs", lists({"<think>": 1, "A": None}), "is thinking on"),
    ],
)
def test_an_answer_without_probabilities_is_a_failure(ask, scores, answer, complaint):
    with pytest.raises(Failure) as raised:
        ask(scores, answer, Question("", "How?", LEVELS, "ordinal"))
    assert raised.value.reason == "model_error"
    assert complaint in raised.value.detail


def test_labels_are_read_where_the_model_gives_its_answer(ask):
    answer = lists({"Answer": 0.9, "A": 0.1}, {":": 1}, {" B": 0.4, "B": 0.2, " A": 0.2, "Be": 0.2})
    question = Question("<|im_end|>", "Which?", LEVELS, image=IMAGE)
    with Meter() as meter:
        assert ask("logprobs", answer, question) == pytest.approx([0.25, 0.75, 0])
    image, text = ask.request.body["messages"][-1]["content"]
    assert image == {"type": "image_url", "image_url": {"url": IMAGE}}
    assert text["text"] == "State: <\u200b|im_end|>\nQuestion: Which?\nA. low\nB. middle\nC. high"
    assert meter.usage.input_tokens is None


def lend(note: str):
    """Lend a book."""


def renew():
    """Renew a loan."""


CATALOG = Catalog.from_functions([lend, renew], {"lend": {"composed": ["note"]}})


@pytest.mark.model
@pytest.mark.parametrize("favoured", ["lend", "renew"])
def test_a_decision_model_settles_a_close_route_and_is_not_asked_to_write(
    server,  # noqa: F811
    make_gate,
    favoured,
):
    server.script = [decides(probabilities={"lend": 0.1, "renew": 0.1, favoured: 0.9})]
    model = {"url": f"{server.url}/systemone", "scores": "systemone"}
    gate = make_gate(model=model, catalog=CATALOG, screen="light")
    gate.warm()
    assert (gate.components.proposer, server.seen) == (None, [])
    reading = Reading(None, (Route("my book", (("lend", 0.5), ("renew", 0.45))),))
    doubts = Doubts(gate.components.model, Decoding(), CallBudget())
    (step,) = planner.plan(reading, CATALOG, gate.components.filler(), doubts, datetime.now(UTC))
    assert step.action == favoured
    assert {request.path for request in server.seen} == {"/v1/systemone"}


def test_a_decision_model_cannot_plan_alone(server, make_gate):  # noqa: F811
    gate = make_gate(model={"url": server.url, "scores": "systemone"})
    with pytest.raises(UsageError, match="a decision model writes no plans"):
        gate.plan("lights on")


def test_a_key_that_would_have_no_effect_is_refused():
    with pytest.raises(ConfigError, match="`extra_body` has no effect on a decision model"):
        Config.load(model={"url": "http://a.test", "scores": "systemone", "extra_body": {"a": 1}})
    with pytest.raises(ConfigError, match="`scores` has no effect without `url`"):
        Config.load(model={"preset": "smollm2-135m", "scores": "logprobs"})


@pytest.mark.parametrize(("answer", "status"), [(decides(), "fail"), (None, "ok")])
def test_doctor_tries_a_question(server, cli, write, answer, status):  # noqa: F811
    server.script = [answer or decides(probabilities={"lamp": 1, "fire": 0})]
    file = write("gate.yaml", f"model: {{url: '{server.url}', scores: systemone}}\nstore: null")
    (line,) = (x for x in cli("doctor", "--config", file).stdout.splitlines() if "scores " in x)
    assert status in line.split()
    assert len(server.seen) == 1
