"""Routing, on the real reader. These are promises; tests/test_accuracy.py has the floors."""

import json
from pathlib import Path

import pytest
import yaml

from intent_gate import Catalog, Gate
from intent_gate.catalog import read_cases
from intent_gate.config import Config
from intent_gate.evaluation.dataset import CURATED
from intent_gate.reader import Reader
from intent_gate.route import serving
from intent_gate.store.journal.reader import read_entries
from intent_gate.testing import ScriptedModel, calls
from tests import garden

pytestmark = pytest.mark.model

BANK = Path(__file__).parents[2] / "benchmarks/data/bank-catalog.yaml"
SMALL = {"preset": "smollm2-135m", "threads": 1}
TALK = "I had a long day, and my feet are killing me"
SEARCH = calls(("web.search", {"query": TALK}))


@pytest.fixture(scope="module")
def light():
    with Gate.from_config(model=None, store=None, screen="light") as gate:
        yield gate


def test_probabilities_cover_the_actions_and_none(light):
    screening = light.screen("turn off the kitchen lights")
    assert screening.probabilities.keys() == {*Catalog.load(Config().catalog), "none"}
    assert sum(screening.probabilities.values()) == pytest.approx(1)
    assert screening.actions == ("lights.set",)
    assert screening.confidence == screening.probabilities["lights.set"] > 0.9


def test_typing_style_makes_no_difference(light):
    assert light.screen("Will it RAIN, tomorrow?!") == light.screen("will it rain tomorrow")


def test_what_the_catalog_cannot_do_has_its_own_reason(light):
    assert light.screen("how many calories are in a boiled egg").reason == "unsupported"
    assert light.screen(TALK).reason == "conversation"


def test_every_entry_point_abstains_alike_and_asks_no_planner(make_gate, tmp_path):
    model, asked = ScriptedModel(SEARCH), []
    gate = make_gate(model=model, screen="light", store=f"sqlite:///{tmp_path}/gate.db")
    decisions = gate.plan(TALK), gate.wrap(asked.append)(TALK), gate.check(SEARCH, TALK)
    assert len({(d.verdict, d.reason, d.confidence, d.steps) for d in decisions}) == 1
    assert (decisions[0].verdict, asked, model.prompts) == ("no_action", [], [])
    gate.journal.flush()
    (entry,) = read_entries(gate.database, id=decisions[2].id)
    assert [call.action for call in entry.suppressed] == ["web.search"]


def test_only_a_models_plans_are_screened(light):
    assert light.check(SEARCH, TALK, source="planner.rule").verdict == "allow"


def test_a_step_that_was_not_asked_for_lowers_the_confidence(light):
    said = "will it rain in Oslo"
    weather, delete = ("weather.get", {"location": "Oslo"}), ("file.delete", {"path": "Oslo"})
    assert light.check(calls(weather), said).confidence > 0.9
    for steps in [delete], [weather, delete], [weather, weather], []:
        assert light.check(calls(*steps), said).confidence < 0.1


@pytest.mark.parametrize(
    ("text", "actions"),
    [
        ("put on some jazz and then dim the lights", "media.play lights.set"),
        ("Wake me at six. Will it rain tomorrow?", "alarm.set weather.get"),
        ("turn on the hall light and turn off the porch light", "lights.set lights.set"),
        ("mute the speaker, check my inbox and book a cab", "volume.set email.read taxi.book"),
        ("what's the weather in Trinidad and Tobago", "weather.get"),
        ("add milk, eggs and flour to the shopping list", "todo.add"),
        ("don't play anything, just dim the lights", "lights.set"),
        ("dim the lights but don't play any music", "lights.set"),
        ("don't book a cab, set an alarm or play anything", ""),
        ("email Sam and tell him that I am running late", "email.send"),
        ('tweet "turn off the lights and play some jazz"', "social.post"),
    ],
)
def test_requests_are_told_apart_and_values_are_not(light, text, actions):
    assert light.screen(text).actions == tuple(actions.split())


@pytest.mark.parametrize(
    "text",
    ["schalte bitte die Lampe im Flur ein", "¿va a llover esta tarde?", "把灯关掉", "выключи свет"],
)
def test_another_language_is_passed_on_without_a_confidence(light, text):
    screening = light.screen(text)
    assert (screening.abstain, screening.reason) == (False, "other_language")
    assert screening.confidence is None


def test_a_foreign_name_leaves_a_sentence_english(light):
    assert light.screen("what's the weather like in São José dos Campos").actions == (
        "weather.get",
    )


def test_keeping_more_commands_lowers_the_threshold(make_gate):
    gates = [make_gate(screen={"level": "light", "keep": keep}) for keep in (0.9, 0.95, 0.99)]
    thresholds = [gate.components.screen().threshold for gate in gates]
    assert thresholds[0] > thresholds[1] > thresholds[2]


def test_a_catalog_with_examples_serves_its_own_actions_and_no_others(make_gate):
    gate = make_gate(catalog=BANK, screen="light")
    assert gate.screen("how much is in my account").actions == ("account.balance",)
    assert gate.screen("send thirty dollars to Priya").actions == ("transfer.send",)
    assert gate.screen("turn off the kitchen lights").reason == "unsupported"
    assert gate.screen(TALK).reason == "conversation"


def test_a_close_neighbour_of_an_action_can_be_taught_as_unsupported(make_gate, write):
    near = ["freeze my gym membership", "find a post office near me", "dispute my parking ticket"]
    rows = (json.dumps({"text": t, "expected": [], "category": "unsupported"}) for t in near)
    learned = write("learned.jsonl", "\n".join(rows))
    gate = make_gate(catalog=BANK, screen={"level": "light", "learned": learned})
    assert [gate.screen(text).reason for text in near] == ["unsupported"] * 3
    assert gate.screen("please freeze my card").actions == ("card.freeze",)


def test_descriptions_alone_give_actions_confidence_and_both_kinds_of_abstention(make_gate):
    gate = make_gate(catalog=garden.ACTIONS, screen="light")
    assert gate.screen(TALK).reason == "conversation"
    assert gate.screen("turn off the kitchen lights").reason == "unsupported"
    heard = gate.screen("give the tomatoes some water and then open the side gate")
    assert heard.actions == ("water_bed", "open_gate")
    assert 0.5 < heard.confidence < 1


def test_examples_sharpen_an_action_by_degrees(make_gate):
    wordings = [
        "give the lawn a haircut",
        "the lawn needs a trim",
        "tidy up the turf",
        "shave the green",
    ]
    chances = [
        make_gate(
            catalog=garden.catalog(book_mowing={"examples": wordings[:count]}), screen="light"
        )
        .screen("give the green a shave")
        .probabilities["book_mowing"]
        for count in (0, 1, 4)
    ]
    assert chances[0] < chances[1] < chances[2]


def test_an_action_without_examples_changes_nothing_for_the_others(make_gate):
    bank = Catalog.load(BANK)
    gates = [
        make_gate(catalog=catalog, screen="light")
        for catalog in (bank, Catalog({**bank, "water_bed": garden.catalog()["water_bed"]}))
    ]
    for text in ("please freeze my card", "turn off the kitchen lights", TALK):
        before, after = (gate.screen(text) for gate in gates)
        assert (after.reason, after.actions) == (before.reason, before.actions)
        assert after.confidence == pytest.approx(before.confidence, abs=0.02)
    assert gates[1].screen("water the roses").actions == ("water_bed",)


@pytest.mark.parametrize("key", ["examples", "description"])
def test_an_edit_encodes_what_was_edited_and_nothing_else(
    make_gate, write, monkeypatch, tmp_path, key
):
    cache = {"dir": tmp_path / "cache"}
    catalog = yaml.safe_load(BANK.read_text())
    catalog["actions"] = dict(list(catalog["actions"].items())[:2])
    make_gate(catalog=write("a.yaml", yaml.safe_dump(catalog)), screen="light", cache=cache).warm()
    novel = "how flush is the kitty"
    edited = catalog["actions"]["account.balance"]
    edited[key] = [*edited[key], novel] if key == "examples" else novel
    encoded, vector = [], Reader.vector
    monkeypatch.setattr(Reader, "vector", lambda r, w: encoded.append(w) or vector(r, w))
    gate = make_gate(catalog=write("b.yaml", yaml.safe_dump(catalog)), screen="light", cache=cache)
    gate.warm()
    (words,) = encoded
    assert novel in " ".join(words)
    assert gate.screen(novel).actions == ("account.balance",)


def test_the_probe_is_asked_only_where_it_could_change_the_answer(make_gate):
    gate = make_gate(model=SMALL, screen="full")
    assert not gate.screen(TALK).probed
    assert not gate.screen("set an alarm for seven tomorrow").probed
    texts = (case.text for case in read_cases(CURATED, gate.catalog))
    probed = next(s for s in map(gate.screen, texts) if s.probed)
    assert sum(probed.probabilities.values()) == pytest.approx(1)


def test_the_models_word_on_an_action_turns_only_a_close_call(make_gate, monkeypatch):
    gate = make_gate(model=SMALL, screen="full", catalog=BANK)
    texts = [
        case.text for case in read_cases(BANK.with_name("bank-cases.jsonl"), gate.catalog)[::3]
    ]

    def abstains(score):
        monkeypatch.setattr(serving, "serving_score", lambda *_: score)
        return {text for text in texts if gate.screen(text).abstain}

    under_yes, under_no = abstains(20), abstains(-20)
    assert under_yes < under_no
    assert len(under_no - under_yes) < len(texts) / 5


@pytest.mark.parametrize(
    ("text", "actions"),
    [
        ("don't book a taxi to the harbour", ""),
        ("there is no need to turn on the attic light", ""),
        ("I'd rather you didn't email the landlord", ""),
        ("don't, whatever you do, turn on the attic light", ""),
        ("don't book a taxi, email the landlord instead", "email.send"),
        ("don't forget to book a taxi to the harbour", "taxi.book"),
        ("I can't see a thing, turn on the attic light", "lights.set"),
        ("email the landlord that I won't be in", "email.send"),
    ],
)
def test_a_refusal_is_told_from_a_request_with_the_same_words(light, text, actions):
    screening = light.screen(text)
    assert screening.actions == tuple(actions.split())
    assert screening.reason == ("request" if actions else "conversation")
    assert screening.confidence > 0.5
