"""The reader finds where a date or a duration is said. The grammar knows how far it goes."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from intent_gate.fill.candidates import Candidate, Finder
from intent_gate.fill.fields import Field
from intent_gate.fill.spans import sure_runs
from intent_gate.language.dates import LEADING_WORDS
from intent_gate.language.numbers import find_numbers
from intent_gate.language.roles import role
from intent_gate.language.tokens import Span
from intent_gate.reader.inputs import Type

REACH = 6
"""How many words a moment may gain on each side."""
CLAIMED = 0.9
EDGES = frozenset({*LEADING_WORDS, "the", "of"})
"""Words that may stand beside a value, and add nothing to it."""
_BY_ROLE: dict[str | None, Type] = {"day": Type.DATE, "time": Type.TIME, "moment": Type.DATETIME}


def widened(
    finders: Sequence[Finder], chosen: Sequence[Candidate], overruled: Collection[int]
) -> list[Candidate]:
    """ "Tomorrow" is not the value where "the day after tomorrow" was said."""
    found = list(chosen)
    for index, (finder, candidate) in enumerate(zip(finders, chosen, strict=True)):
        if (typed := _as_moment(finder.field)) is None:
            continue
        taken = {*overruled, *(word for each in found for word in each.words)}
        if candidate.spans:
            part = candidate.spans[0]
            wider = sorted(_around(part, finder.utterance.said, taken), key=lambda s: s[0] - s[1])
            whole = next((span for span in wider if _is_whole(finder, typed, span, part)), None)
        else:
            whole = _overlooked(finder, taken)
        if whole:
            found[index] = finder.at(whole, candidate.chance)
    return found


def _is_whole(finder: Finder, typed: Field, span: Span, part: Span) -> bool:
    if typed is finder.field:
        return finder.at(span).is_understood
    # A string gains only the numbers that were cut from its end: the "nine" of "May nine".
    gained = span[0] == part[0] and find_numbers(finder.utterance.quote((part[1] + 1, span[1])))
    return bool(gained) and finder.at(span, field=typed).value is not None


def _as_moment(field: Field) -> Field | None:
    """A plain string called `date` keeps the person's words, but they are a date's words."""
    if field.type >= Type.DATE:
        return field
    kind = _BY_ROLE.get(role(field.name, field.schema))
    if kind is None or field.type != Type.STRING or field.names:
        return None
    return replace(field, parameter=replace(field.parameter, type=kind))


def _overlooked(finder: Finder, taken: Collection[int]) -> Span | None:
    """Examples that seldom say a time can outvote the reader. To drop one would mean "now"."""
    claims = finder.claims.copy()
    claims[list(taken)] = 0
    return next(iter(sure_runs(claims, CLAIMED)), None)


def _around(span: Span, said: Sequence[str], taken: Collection[int]) -> Iterator[Span]:
    def ends(start: int, step: int) -> Iterator[int]:
        yield start
        for index in range(start + step, start + step * (REACH + 1), step):
            if not 0 <= index < len(said) or index in taken:
                return
            if said[index] not in EDGES:
                yield index

    for first in ends(span[0], -1):
        # "For a week from Monday" may give a length and a start, and not the day a week later.
        is_length = said[first - 1 : first] == ["for"] and "from" in said[first : span[0]]
        if not is_length:
            yield from ((first, last) for last in ends(span[1], 1) if (first, last) != span)
