import numpy as np
import pytest

from intent_gate.fill.spans import _marginals, _sides
from intent_gate.language.tokens import locate, tokenize


def test_the_linear_pass_agrees_with_listing_every_span():
    scores = np.random.default_rng(0).normal(size=(1, 6, 3))
    (s,) = scores
    odds = {
        (i, j): np.exp(s[i, 0] + s[j, 1] + s[i : j + 1, 2].sum())
        for i in range(6)
        for j in range(i, 6)
    }
    total = 1 + sum(odds.values())
    first, last, normaliser = _marginals(*_sides(scores))
    assert np.exp(normaliser[0]) == pytest.approx(total)
    for side, found in enumerate((first, last)):
        expected = [sum(o for span, o in odds.items() if span[side] == k) / total for k in range(6)]
        assert found[0] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("delete /tmp/Old.log, please", "/tmp/Old.log"),
        ('email "ana@example.org".', "ana@example.org"),
        ('search(query="bleeding a radiator")', "bleeding a radiator"),
        ("subject:“Q3 plan”,urgent", "Q3 plan"),
        ('post I said "no" twice', 'I said "no" twice'),
        ("plot f(x) for [1, 2, -4]?", "f(x)"),
        ("plot f(x) for [1, 2, -4]?", "-4"),
        ("add milk,eggs", "eggs"),
        ("read Mum’s mail", "Mum"),
        ("wake me at 5:30pm!", "5:30pm"),
        ("把客厅的灯关掉", "客厅"),
    ],
)
def test_a_value_is_quoted_exactly_as_it_was_said(text, value):
    tokens = tokenize(text)
    first, last = locate(value.lower(), tokens)
    assert text[tokens[first].start : tokens[last].end] == value
