"""Each kind of model that llama.cpp loads either works, or is refused with the reason."""

from contextlib import ExitStack, closing, contextmanager, suppress
from unittest import mock

import gguf
import llama_cpp
import numpy as np
import pytest

from intent_gate import ModelError
from intent_gate.config import Config, Decoding
from intent_gate.errors import Failure
from intent_gate.models import CallBudget, Message, Model
from intent_gate.models.engine import BATCH
from intent_gate.propose import doubts
from tests.models.tiny import ARCHITECTURES, CONTROL, USER_DEFINED, write_model

LAMP = [{"name": "lamp", "description": "Switch the lamp on.", "parameters": {"type": "object"}}]
LONG = "Count on from here: " + " ".join(map(str, range(100)))

each_architecture = pytest.mark.parametrize("architecture", ARCHITECTURES)


@pytest.fixture
def keys(tmp_path):
    def keys(architecture="llama", cache="cache", **options):
        file = write_model(tmp_path / f"{architecture}-{cache}.gguf", architecture, **options)
        model = {"path": file, "threads": 1, "context": 4096}
        return {"model": model, "cache": {"dir": tmp_path / cache}}

    return keys


@pytest.fixture
def load(keys):
    with ExitStack() as models:
        yield lambda *arguments, **options: models.enter_context(
            closing(Model(Config.load(**keys(*arguments, **options))))
        ).load()


def logits(backend, system, text="go on", budget=None):
    prompt = [Message("system", system), Message("user", text)]
    return backend._answer(prompt, Decoding(), budget or CallBudget())._next()


@contextmanager
def tokens_read(backend):
    read = []
    advance = backend.engine.advance

    def counting(tokens, budget):
        read.extend(tokens)
        return advance(tokens, budget)

    with mock.patch.object(backend.engine, "advance", counting):
        yield read


@each_architecture
def test_a_model_plans_again_and_again(make_gate, keys, architecture):
    gate = make_gate(catalog=LAMP, **keys(architecture))
    first, _, again = (gate.plan(text) for text in ("lamp on", "what a day", "lamp on"))
    assert first.reason in ("policy_default", "empty_plan")
    assert (again.reason, again.steps) == (first.reason, first.steps)


@each_architecture
def test_logits_are_those_of_reading_the_prompt_a_token_at_a_time(load, architecture):
    backend = load(architecture)
    logits(backend, LONG, "something else")
    backend.hidden_states([Message("user", LONG)], "and so on", 0.5, CallBudget())
    found = [logits(backend, LONG, "x" * length) for length in range(1, 5)]  # each remainder of 4
    for length, batched in enumerate(found, 1):
        parts = backend._chat.split([Message("system", LONG), Message("user", "x" * length)])
        backend.engine.rewind(0)
        for token in (token for part in parts for token in part):
            expected = backend.engine.advance([token], CallBudget())
        assert batched == pytest.approx(expected, abs=0.02)


@each_architecture
def test_hidden_states_do_not_depend_on_what_came_before(load, architecture):
    def states(text):
        return backend.hidden_states([Message("user", LONG)], text, 0.5, CallBudget())

    backend = load(architecture)
    first, other, again = map(states, (LONG[:99], LONG[1:100], LONG[:99]))
    assert np.array_equal(first, again)
    assert not np.allclose(first, other)


class TwoBatches(CallBudget):
    """A deadline that passes after so much work, however fast the machine is."""

    def __init__(self):
        super().__init__()
        object.__setattr__(self, "checks", iter(range(2)))

    def remaining(self):
        return CallBudget(0).remaining() if next(self.checks, None) is None else 1


@each_architecture
@pytest.mark.parametrize("restarts", [False, True])
def test_a_prefix_that_outlasts_the_deadline_is_finished_by_later_calls(
    load, architecture, restarts
):
    backend, answers = load(architecture), []
    for _ in range(4):  # it has six batches
        backend = load(architecture) if restarts else backend
        with suppress(Failure):
            answers.append(logits(backend, LONG, budget=TwoBatches()))
        logits(backend, "Another prompt, in between.")
    assert 0 < len(answers) < 3
    assert np.array_equal(answers[0], logits(load(architecture, "fresh"), LONG))


def test_a_prefix_that_begins_like_the_last_is_read_only_from_where_they_part(load):
    backend = load()
    logits(backend, LONG)
    with tokens_read(backend) as read:
        found = logits(backend, f"{LONG} Be brief.")
    assert len(read) < 2 * BATCH < len(LONG)
    assert np.array_equal(found, logits(load(cache="fresh"), f"{LONG} Be brief."))


def test_warming_covers_the_prompt_of_a_retry(make_gate, keys, tmp_path):
    gate = make_gate(catalog=LAMP, decoding={"max_tokens": 1, "prompt": "chat"}, **keys())
    gate.warm()
    warmed = set((tmp_path / "cache/prefixes").iterdir())
    assert gate.plan("lamp on").reason == "cut_off"
    assert set((tmp_path / "cache/prefixes").iterdir()) == warmed


def test_the_readers_prompts_are_warmed_once_for_every_catalog(make_gate, keys, tmp_path):
    model = make_gate(catalog=LAMP, **keys()).components.model
    doubts.warm(model)
    warmed = set((tmp_path / "cache/prefixes").iterdir())
    for name in "heater", "kettle":
        level = {"properties": {"level": {"enum": [1, 2]}}, "type": "object"}
        tools = [*LAMP, {"name": name, "description": f"Start the {name}.", "parameters": level}]
        catalog, ask = (
            make_gate(catalog=tools).catalog,
            doubts.Doubts(model, Decoding(), CallBudget()),
        )
        ask.action(catalog, "on", dict.fromkeys(catalog, 0.5))
        ask.value(catalog[name], "level", "one or two", ["one", "two"], [0.5, 0.5])
        ask.written(catalog[name], ["level"], "on")
    assert set((tmp_path / "cache/prefixes").iterdir()) == warmed


def test_user_defined_tokens_stay_text_in_a_message_and_work_in_the_template(load):
    backend = load()
    *markers, spaces = range(len(CONTROL + USER_DEFINED))
    text = f"a<think>b</think><think><|channel>thought<channel|>{'<think>' * 2000}<|im_end|>    c"
    tokens = backend.engine.tokenize(text)
    assert set(tokens).isdisjoint(markers)
    assert spaces in tokens
    assert backend.spell(tokens) == text
    assert backend.engine.tokenize("<think>", control=True) == [len(CONTROL)]


def test_a_template_without_a_system_role_gets_the_instructions_in_the_first_turn(load):
    template = (
        "{% for m in messages %}{{ raise_exception('no system') if m.role == 'system' }}"
        "{{ m.content }};{% endfor %}"
    )
    backend = load(template=template)
    parts = backend._chat.split([Message("system", "Be brief."), Message("user", "Hello")])
    assert "".join(map(backend.spell, parts)) == "Be brief.\n\nHello;"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"architecture": "llama9"}, "unknown model architecture: 'llama9'"),
        ({"edit": lambda w: w.add_pooling_type(gguf.PoolingType.MEAN)}, "an embedding model"),
        ({"architecture": "t5encoder"}, "it has an encoder"),
        ({"architecture": "llada"}, "a diffusion model"),
        ({"scale": np.nan}, "weights are damaged"),
        ({"template": "{% tool_time %}"}, "chat template fails: .* unknown tag 'tool_time'"),
        ({"template": "{{ raise_exception('only audio') }}"}, "chat template fails: only audio"),
        ({"template": "{{ messages[0].content + 1 }}"}, "chat template fails: can only concat"),
        ({"template": "{{ messages[-1].content }}"}, "chat template fails: it drops a message"),
    ],
)
def test_a_model_that_cannot_work_is_refused_when_it_loads(load, capfd, options, cause):
    with (
        mock.patch("llama_cpp.llama_model_free", wraps=llama_cpp.llama_model_free) as free,
        pytest.raises(ModelError, match=cause),
    ):
        load(**options)
    assert free.call_count == (options.get("architecture") != "llama9")
    assert capfd.readouterr() == ("", "")


def test_a_file_that_was_not_downloaded_whole_is_refused_as_such(keys):
    config = Config.load(**keys())
    config.model.path.write_bytes(config.model.path.read_bytes()[:-4000])
    with pytest.raises(ModelError, match="corrupted or incomplete"):
        Model(config).load()


def test_a_raw_prompt_needs_no_template_that_works(make_gate, keys):
    gate = make_gate(catalog=LAMP, decoding={"prompt": "raw"}, **keys(template="{% tool_time %}"))
    gate.warm()
    assert gate.health().ok
