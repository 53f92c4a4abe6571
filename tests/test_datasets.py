from collections import Counter, defaultdict

import pytest

from intent_gate import Catalog
from intent_gate.catalog import read_cases
from intent_gate.config import Config
from intent_gate.evaluation.dataset import CURATED
from intent_gate.text import words
from training import corpus

CATALOG = Catalog.load(Config().catalog)
REPLAY = read_cases(CURATED, CATALOG)
TRAINING = CATALOG.cases


def near_copies(cases, others):
    """Pairs that share four fifths of their words."""
    having = defaultdict(list)
    bags = [frozenset(words(other)) for other in others]
    for index, bag in enumerate(bags):
        for word in bag:
            having[word].append(index)
    found = []
    for text in cases:
        bag = frozenset(words(text))
        rarest = sorted(bag, key=lambda word: len(having[word]))[: len(bag) // 5 + 1]
        for index in {index for word in rarest for index in having[word]}:
            if len(bag & bags[index]) >= 0.8 * len(bag | bags[index]):
                found.append((text, others[index]))
    return found


def test_nothing_that_is_fitted_on_is_in_the_replay_set_or_nearly_so():
    fitted = [case.text for case in TRAINING] + corpus.read_phrases()["refusals"]
    assert near_copies([case.text for case in REPLAY], fitted) == []


def test_a_near_copy_would_be_noticed():
    assert near_copies(["Please dim the hall lights now!"], ["x", "dim the hall lights please"])


def test_the_replay_set_covers_every_action_and_kind_of_talk():
    commands = Counter(case.expected[0].action for case in REPLAY if len(case.expected) == 1)
    talk = Counter(case.category for case in REPLAY if not case.expected)
    assert min(commands[action] for action in CATALOG) >= 15
    assert talk.total() >= 500
    assert len(talk) >= 15
    assert min(talk.values()) >= 25


@pytest.mark.parametrize("cases", [REPLAY, TRAINING], ids=["replay", "training"])
def test_every_parameter_is_labelled_and_quoted_values_were_said(cases):
    faults = []
    for case in cases:
        for step in case.expected:
            assert step.parameters.keys() == CATALOG[step.action].properties.keys()
            for name, schema in CATALOG[step.action].properties.items():
                is_quoted = schema["type"] == "string" and "enum" not in schema
                if is_quoted and (step.parameters[name] or "") not in case.text:
                    faults.append(case.text)
    assert faults == []
