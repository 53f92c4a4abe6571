"""Which of some known names a few words mean. A near spelling is never a match."""

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache

from intent_gate.text import words

_Words = tuple[str, ...]

_DETERMINERS = frozenset({"the", "a", "an", "my", "our", "your", "his", "her", "their"})
_TITLES = frozenset({"dr", "mr", "mrs", "ms", "miss", "prof", "professor", "doctor"})
_NEGATIONS = frozenset({"not", "no", "non", "except", "without", "but"})
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_SYMBOLS = str.maketrans({"+": " plus ", "#": " sharp ", "&": " and "})


def match_name(said: str, names: Mapping[str, Sequence[str]]) -> list[str]:
    """The keys of `names` that the words mean: none, one, or several if they are ambiguous.

    Each key comes with its aliases. Only the closest kind of match that any name has counts.
    """
    for same in (str.strip, lambda text: text.strip().casefold()):
        for forms in ({name: [name] for name in names}, names):
            if found := [name for name in names if same(said) in map(same, forms[name])]:
                return found
    if not (heard := _words(said)):
        return []
    known = [(name, form) for name in names for form in map(_words, (name, *names[name])) if form]
    for matches in _TIERS:
        if found := [name for name, form in known if matches(heard, form)]:
            return list(dict.fromkeys(found))
    return _standing_inside(heard, known)


@lru_cache(maxsize=8192)
def _words(text: str) -> _Words:
    text = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).translate(_SYMBOLS)
    text = re.sub(r"(?<!\w)-(?=\d)|(?<=\w)-(?!\S)", " minus ", text)
    # Only Latin accents go: in other scripts a mark makes another word.
    text = re.sub("(?<=[A-Za-z])[\u0300-\u036f]+", "", unicodedata.normalize("NFD", text))
    return tuple(words(re.sub("['’]", "", text.casefold().translate(_PLAIN_LETTERS))))


@lru_cache(maxsize=8192)
def _joined(name: _Words) -> str:
    """Without spaces, so that "wi-fi" is "wifi". But 1.5 is not 15."""
    return re.sub(r"(?<!\d) | (?!\d)", "", " ".join(name))


def _bare(name: _Words, leading: frozenset[str] = _DETERMINERS) -> _Words:
    return name[1:] if len(name) > 1 and name[0] in leading else name


def _same_but_for_plural(one: str, other: str) -> bool:
    short, long = sorted((one, other), key=len)
    if not long.startswith(short[:-1]):
        return False
    plurals = (f"{short}s", re.sub("(s|x|z|h|o)$", r"\1es", short), re.sub("y$", "ies", short))
    return short == long or (len(short) > 1 and long in plurals)


def _is_first_name(heard: _Words, name: _Words) -> bool:
    heard, person = _bare(heard), _bare(_bare(name), _TITLES)
    with_title = _bare(heard, _TITLES) == person[-1:] and heard[0] == name[0]
    return heard == person[: len(heard)] or with_title


_TIERS: tuple[Callable[[_Words, _Words], bool], ...] = (
    lambda heard, name: _joined(heard) == _joined(name),
    lambda heard, name: _joined(_bare(heard)) == _joined(_bare(name)),
    lambda heard, name: _same_but_for_plural(_joined(_bare(heard)), _joined(_bare(name))),
    _is_first_name,
)


def _standing_inside(heard: _Words, known: Sequence[tuple[str, _Words]]) -> list[str]:
    """In "the master bedroom lights", "master bedroom" counts and "bedroom" does not."""
    if _NEGATIONS.intersection(heard):
        return []
    places = [
        (name, set(range(start, start + len(form))))
        for name, form in known
        for start in range(len(heard) - len(form) + 1)
        if form[0] not in _DETERMINERS or len(form) > 1
        if _same_but_for_plural(" ".join(heard[start : start + len(form)]), " ".join(form))
    ]
    longest = (name for name, place in places if not any(place < other for _, other in places))
    return list(dict.fromkeys(longest))
