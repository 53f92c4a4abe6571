import json
import stat
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from intent_gate.config.recording import JournalConfig
from intent_gate.decision import Screening
from intent_gate.errors import ConfigError
from intent_gate.records import Reading
from intent_gate.store.journal.masking import Masker
from intent_gate.store.journal.value_search import Haystack, Needle
from intent_gate.testing import ScriptedModel, calls

SECRET = 'José\'s "zebra" 7391'
SAID = f"email sam that {SECRET} please"
EMAIL = calls(("email.send", {"to": "sam", "body": SECRET}))
NESTED = json.dumps({"name": "email.send", "arguments": json.dumps({"to": "sam", "body": SECRET})})


def script_screen(monkeypatch, gate, screening):
    screen = SimpleNamespace(read=lambda *_: Reading(screening))
    monkeypatch.setattr(gate.components, "screen", lambda *_: screen)


@pytest.fixture
def recorded(make_gate, sqlite_url, monkeypatch):
    """Check an output in shadow mode, where no ticket holds it, and return its entry."""
    monkeypatch.setenv("INTENT_GATE_JOURNAL_KEY", "k" * 32)

    def record(output, text=SAID, setting="keep", context=None, screening=None):
        gate = make_gate(store=sqlite_url, mode="shadow", journal={"text": setting})
        if screening:
            script_screen(monkeypatch, gate, screening)
        decision = gate.check(output, text, context=context)
        gate.close()
        return next(gate.journal.entries(id=decision.id))

    return record


@pytest.fixture
def on_disk(tmp_path):
    return lambda: b"".join(file.read_bytes() for file in tmp_path.glob("gate.db*")).lower()


TALK = Screening(abstain=True, reason="conversation")


def test_a_sensitive_value_is_masked_and_the_rest_is_kept(recorded):
    entry = recorded(EMAIL, context={"user": "u1", "heard": [SAID]})

    assert entry.text == "email sam that [masked] please"
    assert entry.output == calls(("email.send", {"to": "sam", "body": "[masked]"}))
    assert entry.steps[0].parameters == {"to": "sam", "body": "[masked]"}
    assert '(to: "sam", body: "[masked]")' in entry.message
    assert entry.context == {"user": "u1", "heard": [entry.text]}
    assert entry.redacted == ("text", "output", "parameters", "context")
    assert not entry.plan_is_exact


@pytest.mark.parametrize("screening", [None, TALK], ids=["judged", "suppressed"])
@pytest.mark.parametrize(
    "output",
    [
        EMAIL,
        json.loads(EMAIL),
        NESTED,
        f"[email.send(to='sam', body={SECRET!r})]",
        f"<think>They said {SECRET.upper()}</think>{EMAIL}",
        EMAIL.replace("zebra", "\\u007aebra"),
        EMAIL[:-8],
        EMAIL.replace("body", "bdy"),
        EMAIL.replace("email.send", "email.sned"),
        EMAIL.replace('"sam"', "[1]"),
        EMAIL + " " * 70_000,
        calls(("email.send", {"to": "sam", "subject": f"re {SECRET}", "body": SECRET})),
        calls(("todo.add", {"item": SECRET}), ("email.send", {"to": "sam", "body": SECRET})),
    ],
    ids=lambda _: "",
)
def test_no_spelling_of_a_sensitive_value_reaches_the_disk(recorded, on_disk, output, screening):
    entry = recorded(output, context={"heard": SAID}, screening=screening)

    assert "text" in entry.redacted
    assert entry.id.encode() in on_disk()
    assert b"ebra" not in on_disk()


def test_an_utterance_that_holds_the_secret_in_other_words_is_masked_whole(recorded):
    output = calls(("email.send", {"to": "sam", "body": "The code is 7391."}))
    assert recorded(output, "tell sam seven three nine one").text == "[masked]"


def test_a_failure_that_involves_nothing_sensitive_is_kept_for_debugging(recorded):
    entry = recorded('{"action": "weather.get", "somebody', "weather")
    assert (entry.verdict, entry.redacted) == ("failed", ())


def test_a_model_that_fails_on_a_sensitive_request_leaves_no_utterance(
    make_gate, sqlite_url, monkeypatch
):
    gate = make_gate(store=sqlite_url, model=ScriptedModel([RuntimeError("down")]))
    screening = Screening(abstain=False, reason="request", actions=("email.send",))
    script_screen(monkeypatch, gate, screening)
    gate.plan(SAID)
    assert [entry.text for entry in gate.journal.entries()] == ["[masked]"]


def test_a_secret_that_only_the_gate_noticed_is_masked_in_the_planners_plan(
    make_gate, sqlite_url, on_disk
):
    gate = make_gate(store=sqlite_url, model=ScriptedModel(EMAIL))
    gate.shadow(lambda text: calls(("web.search", {"query": text})))(SAID)
    gate.close()

    [entry] = gate.journal.entries()
    assert entry.steps[0].parameters == {"query": "email sam that [masked] please"}
    assert b"ebra" not in on_disk()


@pytest.mark.parametrize("setting", ["hash", "drop"])
@pytest.mark.parametrize("screening", [None, TALK], ids=["judged", "suppressed"])
@pytest.mark.parametrize(
    "output",
    [
        calls(("lights.set", {"change": "off", "room": "zebra room"})),
        calls(("lights.set", {"room": "zebra room"})),
        calls(("lights.set", {"change": "zebra"})),
        calls(("lights.set", {"change": "off", "zebra": {"zebra": 1}})),
        calls(("zebra", {})),
        "zebra {",
    ],
    ids=lambda _: "",
)
def test_hidden_text_leaves_no_copy(recorded, on_disk, setting, screening, output):
    context = {"user": "u1", "last": {"room": "Zebra"}}
    entry = recorded(output, "zebra room lights off", setting, context, screening)

    assert entry.context["user"] == "u1"
    assert entry.id.encode() in on_disk()
    assert b"zebra" not in on_disk()


def test_choices_from_the_catalog_survive_so_the_plan_can_be_judged_again(recorded):
    entry = recorded(calls(("lights.set", {"change": "off"})), "lights off", "drop")

    assert (entry.text, entry.output, entry.redacted) == (None, None, ("text", "output"))
    assert entry.plan_is_exact
    assert (entry.plan.grounded, entry.plan.calls[0].parameters) == (True, {"change": "off"})


def test_hashes_match_for_the_same_text_and_key_only(recorded, monkeypatch):
    first, again, other = (recorded(None, text, "hash").text for text in ("a", "a", "b"))
    monkeypatch.setenv("INTENT_GATE_JOURNAL_KEY", "another key, long enough")

    assert first == again
    assert len({first, other, recorded(None, "a", "hash").text}) == 3


def test_hashing_without_a_key_is_refused_at_set_up(make_gate, sqlite_url, monkeypatch):
    monkeypatch.delenv("INTENT_GATE_JOURNAL_KEY", raising=False)
    with pytest.raises(ConfigError, match="INTENT_GATE_JOURNAL_KEY"):
        make_gate(store=sqlite_url, journal={"text": "hash"})


def test_a_closed_ticket_and_its_events_leave_no_secret(make_gate, sqlite_url, on_disk):
    def send(**parameters):
        raise ValueError(f"could not send {parameters['body']}")

    gate = make_gate(store=sqlite_url)
    decision = gate.check(EMAIL, SAID, context={"heard": SAID})
    assert decision.steps[0].parameters["body"] == SECRET
    gate.approve(decision.id, by="tablet")
    gate.execute(decision.id, {"email.send": send})
    gate.journal.record_event(decision.id, "noted", detail={"step": 0, "note": SECRET})
    gate.close()

    assert b"ebra" not in on_disk()
    [entry] = gate.journal.entries()
    assert entry.events[-1].detail == {"step": 0, "note": "[masked]"}


def test_the_files_are_readable_by_their_owner_alone(make_gate, sqlite_url, tmp_path):
    make_gate(store=sqlite_url).check(EMAIL)
    assert {stat.S_IMODE(file.stat().st_mode) for file in tmp_path.glob("gate.db*")} == {0o600}


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.text(min_size=1), st.booleans())
def test_any_value_is_found_in_its_json_form(value, ascii_only):
    assert Haystack(json.dumps({"": value}, ensure_ascii=ascii_only)).find(Needle.of(value))


@pytest.mark.parametrize(
    ("text", "value", "masked"),
    [
        ("card 4111-1111 ok", "4111 1111", "card # ok"),
        ("pay 5 of 150", "5", "pay # of 150"),
        ("a cat", "a", "# cat"),
        ("it is hunter2!!", "hunter2!!", "it is #"),
        ("<p>Tom &amp; Jerry</p>", "Tom & Jerry", "<p>#</p>"),
        ("密码是芝麻开门吧", "芝麻", "密码是#开门吧"),
    ],
)
def test_just_the_value_is_covered(text, value, masked):
    haystack = Haystack(text)
    assert haystack.cover(haystack.find(Needle.of(value)), "#") == masked


def test_a_secret_that_was_edited_away_stays_masked_in_the_context(make_gate, sqlite_url):
    gate = make_gate(store=sqlite_url)
    decision = gate.check(EMAIL, SAID, context={"user": "u1", "heard": SAID})
    for body in ("hello", "goodbye"):
        decision = gate.revise(decision.id, parameters={"body": body})
        entry = next(gate.journal.entries(id=decision.id))
        assert (entry.text, entry.context) == ("[masked]", {"user": "u1", "heard": "[masked]"})
        assert {"text", "context"} <= set(entry.redacted)


@pytest.mark.parametrize(
    ("output", "setting", "kept"),
    [
        (calls(("weather.get", {})), "keep", "on the 30th"),
        (calls(("weather.get", {})), "drop", "[dropped]"),
        (EMAIL, "keep", "[masked]"),
    ],
)
def test_unheeded_words_and_questions_are_as_private_as_the_utterance(
    make_gate, output, setting, kept
):
    gate = make_gate()
    decision = gate.check(output)
    step = decision.steps[0].model_copy(update={"questions": {"date": "on the 30th"}})
    decision = decision.model_copy(update={"steps": (step,), "unheeded": ("on the 30th",)})

    masked = Masker(JournalConfig(text=setting), gate.catalog).decision(decision)

    assert masked.unheeded == (kept,)
    assert masked.steps[0].questions == {"date": kept}
