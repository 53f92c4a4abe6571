"""What the reader is not shown, or does not weigh enough, added to its scores."""

from collections.abc import Iterator, Sequence

import numpy as np

from intent_gate.decision import Step
from intent_gate.fill.fields import Field
from intent_gate.fill.spans import runs
from intent_gate.language.tokens import Span, locate
from intent_gate.reader import Scores, Utterance
from intent_gate.reader.inputs import QUOTED_STYLE, Role, Type

UNUSUAL = 0.4
WAS_ASKED, NEEDED_NUMBER, QUOTES = 1, 2, 1
"""What a span gains in log-odds: for the parameter that was asked about, for a number that the
action cannot do without, and for each end that lies at a quotation mark."""
ALIAS = 6
"""What an option gains where the catalog's own other words for it are said."""
LISTED = 8
"""What one of the application's names gains, where the action cannot do without one."""
DENIED = 12
"""What an option loses where it follows "not"."""
_MAX_NAME_WORDS = 4


def add_priors(
    scores: Scores, fields: Sequence[Field], utterance: Utterance, before: Step | None
) -> None:
    quoted = np.array(runs(utterance.styles[:, QUOTED_STYLE] > 0), int).reshape(-1, 2)
    for spans, options, field in zip(scores.spans, scores.options, fields, strict=False):
        is_number = field.type in (Type.INTEGER, Type.NUMBER)
        was_asked = before is not None and field.name in before.missing
        spans[:, 0] += WAS_ASKED * was_asked
        spans[:, 0] += NEEDED_NUMBER * (before is None and is_number and field.is_needed)
        spans[quoted[:, 0], 0] += QUOTES
        spans[quoted[:, 1], 1] += QUOTES
        for index, word, place in _options_said(field, utterance):
            if is_denied(place, utterance):
                options[index] -= DENIED
                spans[place[0] : place[1] + 1, 2] -= DENIED
            elif word != field.parameter.options[index] and not _is_ruled_out(place, scores):
                options[index] += ALIAS
                spans[place, (0, 1)] += ALIAS / 2
        if field.is_strict and field.is_needed and (before is None or was_asked):
            places = [p for p in _names_said(field, utterance) if not _is_ruled_out(p, scores)]
            if len(places) == 1 and not is_denied(places[0], utterance):
                spans[places[0], (0, 1)] += LISTED / 2


def _options_said(field: Field, utterance: Utterance) -> Iterator[tuple[int, str, Span]]:
    """An option's position, its name or alias that was said, and where."""
    for index, option in enumerate(field.parameter.options):
        for word in (option, *field.names.get(option, ())) if isinstance(option, str) else ():
            if place := locate(word, utterance.tokens):
                yield index, word, place


def _names_said(field: Field, utterance: Utterance) -> list[Span]:
    """The longest runs of words that are a listed name, letter for letter."""
    names = {name.casefold() for key, others in field.names.items() for name in (key, *others)}
    size = len(utterance.tokens)
    every = ((a, b) for a in range(size) for b in range(a, min(a + _MAX_NAME_WORDS, size)))
    found = [span for span in every if utterance.quote(span).casefold() in names]
    return [s for s in found if not any(o != s and o[0] <= s[0] and s[1] <= o[1] for o in found)]


def is_denied(place: Span, utterance: Utterance) -> bool:
    return place[0] > 0 and utterance.said[place[0] - 1] in ("not", "isn't", "wasn't", "aren't")


def _is_ruled_out(place: Span, scores: Scores) -> bool:
    return bool(scores.roles[place[0], [Role.UNHEEDED, Role.OVERRULED]].sum() > UNUSUAL)
