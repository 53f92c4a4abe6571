"""How figures, times and names are spelt and ordered on the page."""

import re
from collections.abc import Callable
from datetime import datetime
from urllib.parse import urlencode

from markupsafe import Markup

from intent_gate.evaluation import Change, Figures, Rate
from intent_gate.evaluation.comparison import RIGHT_PLAN, UNASKED, UNASKED_VALUE, WRONG_PLAN
from intent_gate.evaluation.results import Mistake
from intent_gate.text import printable

NOTHING = "–"

MISTAKES: dict[Mistake, str] = {
    "invented_action": "Invented an action",
    "pasted_input": "Pasted the input",
    "wrong_action": "Wrong action",
    "screened_out": "Screened out",
    "empty_plan": "Empty plan",
    "invented_value": "Invented a value",
    "wrong_value": "Wrong value",
    "placeholder": "Echoed a placeholder",
    "cut_off": "Cut off",
    "unusable": "Unusable output",
    "outage": "No answer",
}

_MISSES = {
    UNASKED: "wrong actions run unasked",
    UNASKED_VALUE: "wrong values run unasked",
    WRONG_PLAN: "wrong plans offered",
    RIGHT_PLAN: "right plans held back",
}
"""Every comparison counts hits, but these figures read better as their misses."""

_SHAPING = re.compile(
    # Joiners spell Persian and Indic words, and compose emoji. Beside ASCII they could only hide.
    "((?<=[^\x00-\x7f])[\u200c\u200d]+"
    "|(?<=\U0001f3f4)[\U000e0061-\U000e007a]{5}\U000e007f"  # the flag of a region
    "|[\u00a0\u202f\u3000])"
)


def readable(text: str) -> str:
    """Like `printable`, but it keeps the invisible characters that ordinary writing needs."""
    pieces = _SHAPING.split(text)
    pieces[::2] = map(printable, pieces[::2])
    return "".join(pieces)


def visible(value: object) -> object:
    """Escaping keeps text from being markup. This keeps it from hiding, or reordering the page."""
    return readable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def link(**filters: str) -> str:
    """The address of the cases that match."""
    return "#" + urlencode({name: readable(value) for name, value in filters.items()})


def percent(share: float | None) -> str:
    if share is None:
        return NOTHING
    # One miss in 10,000 must not read as none.
    return f"{share:.0%}" if share in (0, 1) else f"{min(max(share, 0.001), 0.999):.1%}"


def score(value: float | None) -> str:
    return NOTHING if value is None else f"{value:.3f}"


def interval(rate: Rate) -> str:
    return f"{percent(rate.low).removesuffix('%')}–{percent(rate.high)}" if rate.n else NOTHING


def points(change: Change) -> str:
    return shift(-change.fall / change.n)


def subject(change: Change) -> str:
    return sentence(_MISSES.get(change.name, change.name))


def movement(change: Change) -> str:
    """What follows the `subject` of a figure that got worse."""
    verb, counts = "fell", [change.before, change.after]
    if change.name in _MISSES:
        verb, counts = "rose", [change.n - hits for hits in counts]
    before, after = (percent(n / change.n) for n in counts)
    return f"{verb} from {before} to {after}"


def shift(share: float) -> str:
    return f"{100 * share:+.1f} points".replace("-", "−") if share else "no change"


def chance(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.2g}"


def duration(ms: float | None) -> str:
    if ms is None:
        return NOTHING
    return f"{ms / 1000:,.3g} s" if ms >= 999.5 else f"{ms:.{2 if ms < 10 else 3}g} ms"


def count(n: int, noun: str = "") -> str:
    return f"{n:,} {noun}{'s' * (n != 1)}" if noun else f"{n:,}"


def day(at: datetime) -> str:
    local = at.astimezone()
    return f"{local.day} {local:%b}"


def moment(at: datetime) -> str:
    return f"{day(at)} {at.astimezone():%Y, %H:%M %Z}"


def weakest_first(slices: dict[str, Figures]) -> list[tuple[str, Figures]]:
    def right(figures: Figures) -> tuple[float, float]:
        hits = figures.action_accuracy.hits + figures.no_action_accuracy.hits
        values = figures.right_parameters.value
        return hits / figures.cases, 1 if values is None else values

    return sorted(slices.items(), key=lambda item: right(item[1]))


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def place(share: float) -> str:
    """A coordinate. Charts are laid out in percentages, so their text keeps its size on a phone."""
    return f"{100 * share:.2f}%"


FILTERS: dict[str, Callable[..., str]] = {
    f.__name__: f
    for f in (
        *(percent, score, interval, points, chance, duration, count),
        *(day, moment, sentence, place, subject, movement),
    )
}
