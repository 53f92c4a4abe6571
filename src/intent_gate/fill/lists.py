"""Where each item of a list is said."""

from collections.abc import Iterator

import numpy as np

from intent_gate.fill.spans import runs
from intent_gate.language.tokens import Span
from intent_gate.reader import Utterance
from intent_gate.reader.inputs import COMMA_STYLE, Type

JOINERS = frozenset({"and", "or", "plus", "&"})
ARTICLES = frozenset({"a", "an", "the", "some"})
IN_LIST, JOINED = 0.4, 0.1
"""The probability of belonging to the list that a word needs: anywhere, and next to an item."""


def item_spans(
    utterance: Utterance, claims: np.ndarray, likely: dict[Span | None, float], kind: Type
) -> list[Span]:
    """`claims` has each word's probability of belonging to the list, and `likely` each span's.

    Items hang together by commas and joiners, so "eggs for the shopping list" has one.
    """
    said, commas = utterance.said, utterance.styles[:, COMMA_STYLE]
    spans = {span: chance for span, chance in likely.items() if span}
    claimed = claims > IN_LIST
    best = max(spans, key=lambda span: spans[span])
    claimed[best[0] : best[1] + 1] = True
    for index in range(2, len(said)):
        if claimed[index - 2] and said[index - 1] in JOINERS:
            claimed[index] |= claims[index] > JOINED
    for index in reversed(range(len(said) - 1)):
        if claimed[index + 1] and said[index] not in JOINERS and said[index] not in ARTICLES:
            claimed[index] |= claims[index] > JOINED

    chains: list[list[Span]] = []
    for first, last in _cut(utterance, claimed, spans, kind):
        end = chains[-1][-1][1] if chains else None
        between = said[end + 1 : first] if end is not None else []
        if end is None or (between and JOINERS.isdisjoint(between) and not commas[end:first].any()):
            chains.append([])
        chains[-1].append((first, last))
    return max(chains, key=lambda chain: sum(claims[a : b + 1].max() for a, b in chain))


def _cut(
    utterance: Utterance, claimed: np.ndarray, spans: dict[Span, float], kind: Type
) -> Iterator[Span]:
    """Runs of claimed words, cut at commas and wherever the reader sees a value of its own."""
    said, commas = utterance.said, utterance.styles[:, COMMA_STYLE]
    sure = [span for span, chance in spans.items() if chance > max(spans.values()) / 5]
    starts, ends = ({span[side] for span in sure} for side in (0, 1))
    for first, last in runs(claimed):
        for index in range(first, last + 1):
            is_number = kind in (Type.INTEGER, Type.NUMBER) and said[index][-1].isdigit()
            is_joined = index + 2 <= last and said[index + 1] in JOINERS
            may_part = is_joined or not commas[claimed].any()  # commas would show every cut
            apart = may_part and index in ends and index + 1 + is_joined in starts
            if index == last or commas[index] or is_number or apart:
                yield first + (said[first] in JOINERS and first < index), index
                first = index + 1
