"""Servers that want another request, answer in another place, or cut a prompt in silence."""

import json

import pytest

from intent_gate import ConfigError
from intent_gate.config import Config, ModelConfig
from intent_gate.models.server import ServerBackend
from tests.models.test_server import PLAN, TEXT, gate_on, says, send, server  # noqa: F401

# ruff: noqa: F811


def answers(message=None, finish_reason="stop", **rest):
    choice = {"message": message or {"content": PLAN}, "finish_reason": finish_reason}
    return send({"choices": [choice], **rest})


def refusing(errors, status=400):
    """A server that objects to the first of these fields that a request has."""

    def respond(handler):
        error = next((error for field, error in errors.items() if field in handler.body), None)
        (says(PLAN) if error is None else send(error, status))(handler)

    return respond


def openai(param, message):
    return {"error": {"message": message, "type": "invalid_request_error", "param": param}}


REASONING_MODEL = {
    "chat_template_kwargs": openai("chat_template_kwargs", "Unknown parameter."),
    "max_tokens": openai("max_tokens", "Not supported. Use 'max_completion_tokens' instead."),
    "temperature": openai("temperature", "Only the default (1) value is supported."),
    "reasoning_effort": openai("reasoning_effort", "This model does not support 'none'."),
}


def test_thinking_is_turned_off_in_the_words_of_each_server(gate_on, server):
    gate_on().plan(TEXT)
    assert server.seen[0].body["reasoning_effort"] == "none"
    assert server.seen[0].body["chat_template_kwargs"] == {"enable_thinking": False}


def test_refused_fields_are_given_up_and_not_sent_again(gate_on, server):
    gate = gate_on(refusing(REASONING_MODEL))
    assert [gate.plan(TEXT).verdict for _ in range(2)] == ["confirm", "confirm"]
    assert len(server.seen) == len(REASONING_MODEL) + 2
    body = server.seen[-1].body
    assert body.keys() == {"model", "messages", "seed", "max_completion_tokens", "response_format"}
    assert body["max_completion_tokens"] == 256


def test_refusal_is_understood_in_any_shape(gate_on, server):
    error = {"detail": [{"type": "extra_forbidden", "loc": ["body", "seed"]}]}
    assert gate_on(refusing({"seed": error}, 422)).plan(TEXT).verdict == "confirm"
    assert server.seen[0].body.keys() - server.seen[1].body.keys() == {"seed"}


@pytest.mark.parametrize("field", ["response_format", "max_tokens"])
def test_the_schema_and_the_token_limit_are_never_given_up(gate_on, server, field):
    decision = gate_on(refusing({field: openai(field, "Not here.")})).plan(TEXT)
    assert (decision.reason, len(server.seen)) == ("model_error", 1)


def test_an_error_that_only_mentions_a_field_teaches_nothing(gate_on, server):
    error = send({"error": "no such model, in {temperature: 0}"}, 400)
    gate = gate_on(error, error, says(PLAN))
    assert "no such model" in gate.plan(TEXT).message
    assert gate.plan(TEXT).verdict == "confirm"
    assert server.seen[-1].body["temperature"] == 0


def test_extra_body_adds_replaces_and_removes(gate_on, server):
    gate_on(extra_body={"top_k": 1, "reasoning_effort": "low", "seed": None}).plan(TEXT)
    body = server.seen[0].body
    assert (body["top_k"], body["reasoning_effort"], "seed" in body) == (1, "low", False)


def test_a_field_that_the_owner_set_is_never_given_up(gate_on, server):
    errors = {"temperature": REASONING_MODEL["temperature"]}
    decision = gate_on(refusing(errors), extra_body={"temperature": 0}).plan(TEXT)
    assert "Only the default" in decision.message
    assert len(server.seen) == 1


def test_extra_body_is_part_of_the_fingerprint(server):
    plain, thinking = (
        ServerBackend(ModelConfig(url=server.url, extra_body=fields)).fingerprint
        for fields in ({}, {"reasoning_effort": "high"})
    )
    assert plain != thinking


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        ({"url": "http://localhost/v1", "extra_body": {"stream": True}}, "cannot set `stream`"),
        ({"preset": "smollm2-135m", "extra_body": {"top_k": 1}}, "no effect without `url`"),
    ],
)
def test_extra_body_that_cannot_work_is_refused(model, cause):
    with pytest.raises(ConfigError, match=cause):
        Config.load(model=model)


@pytest.mark.parametrize(
    ("content", "thought", "ending", "verdict"),
    [
        ("", PLAN, "stop", "confirm"),
        (None, PLAN, "stop", "confirm"),
        ("", PLAN, "length", "failed"),
        ("", f"Maybe {PLAN}, but no.", "stop", "failed"),
        ('{"steps": []}', PLAN, "stop", "no_action"),
    ],
)
def test_an_answer_filed_as_reasoning_counts_and_a_draft_does_not(
    gate_on, content, thought, ending, verdict
):
    gate = gate_on(answers({"content": content, "reasoning_content": thought}, ending))
    assert gate.plan(TEXT).verdict == verdict


def test_reasoning_is_never_an_answer_without_a_schema(make_gate, server):
    server.script = [answers({"content": "", "reasoning_content": PLAN})]
    gate = make_gate(model={"url": server.url}, decoding={"prompt": "chat"})
    assert gate.plan(TEXT).verdict == "failed"


@pytest.mark.parametrize(
    "error", [{"type": "exceed_context_size_error"}, {"code": "context_length_exceeded"}]
)
def test_a_prompt_that_the_server_finds_too_long_is_named_so(gate_on, error):
    assert gate_on(send({"error": error}, 400)).plan(TEXT).reason == "context_exceeded"


@pytest.mark.parametrize(("share", "verdict"), [(1, "confirm"), (0.35, "failed"), (0, "confirm")])
def test_a_prompt_that_was_read_only_in_part_fails(gate_on, share, verdict):
    def counts(handler):
        tokens = len(json.dumps(handler.body["messages"])) / 4
        answers(usage={"prompt_tokens": int(share * tokens)})(handler)

    decision = gate_on(counts).plan(TEXT)
    assert decision.verdict == verdict
    assert (decision.reason == "context_exceeded") == (verdict == "failed")


@pytest.mark.parametrize(
    ("read", "written", "verdict"),
    [(3000, 20, "confirm"), (4096, 20, "failed"), (4060, 20, "failed"), (3870, 250, "failed")],
    ids=["fits", "start cut", "example dropped", "answer outgrew it"],
)
def test_ollama_is_asked_for_its_context(gate_on, server, read, written, verdict):
    usage = {"prompt_tokens": read, "completion_tokens": written}
    loaded = {"other:latest": 2048, "tiny:latest": 4096}
    gate = gate_on(
        answers(usage=usage, model="tiny", system_fingerprint="fp_ollama"),
        send({"models": [{"name": name, "context_length": n} for name, n in loaded.items()]}),
    )
    decision = gate.plan(TEXT)
    assert (decision.verdict, server.seen[1].path) == (verdict, "/api/ps")
    assert ("OLLAMA_CONTEXT_LENGTH" in decision.message) == (verdict == "failed")
