"""Units and currencies: their names, and which convert exactly into which."""

import re
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from intent_gate.text import name_words


class Unit(NamedTuple):
    name: str
    kind: str
    base: str
    """Units convert only within a base. A month has no size in days, nor a euro in dollars."""
    size: Fraction
    zero: Fraction = Fraction(0)


Units = tuple[Unit, ...]
"""All that a word may mean: "pounds" are money or mass."""

# Under each kind and base: a size, the name to speak, then other names. `~` is an optional `s`.
_TABLE = {
    ("time", "second"): "1/1000 millisecond~ ms; 1 second~ sec~ s; 60 minute~ min~ m;"
    "3600 hour~ hr~ h; 86400 day~ night~ d; 604800 week~ wk~ w; 1209600 fortnight~",
    ("time", "month"): "1 month~; 12 year~ yr~; 120 decade~",
    ("length", "metre"): "1e-9 nanometre~ nanometer~ nm; 0.001 millimetre~ millimeter~ mm mil~;"
    "0.01 centimetre~ centimeter~ cm; 1 metre~ meter~ m; 1000 kilometre~ kilometer~ km~;"
    "0.0254 inches inch; 0.3048 feet foot ft; 0.9144 yard~ yd~; 1609.344 mile~ mi",
    ("mass", "gram"): "1e-6 microgram~ mcg; 0.001 milligram~ mg; 1 gram~ g;"
    "1000 kilogram~ kilo~ kg~; 1e6 tonne~; 28.349523125 ounce~ oz; 453.59237 pound~ lb~;"
    "6350.29318 stone~",
    ("mass", "ton"): "1 ton~",
    ("volume", "litre"): "1e-6 microlitre~ microliter~; 0.001 millilitre~ milliliter~ ml mil~;"
    "0.01 centilitre~ centiliter~ cl; 1 litre~ liter~ l",
    # These differ between countries, so they convert only among themselves.
    ("volume", "pint"): "1 pint~; 2 quart~; 8 gallon~ gal",
    ("volume", "cup"): "1 cup~",
    ("volume", "spoon"): "1 teaspoon~ tsp; 3 tablespoon~ tbsp",
    ("volume", "ounce"): "1 ounce~ oz",
    ("data", "byte"): "1 byte~; 1024 kibibyte~ kib; 1048576 mebibyte~ mib;1073741824 gibibyte~ gib",
    # A gigabyte is 1,000 megabytes on a disk and 1,024 in memory.
    ("data", "kB"): "1 kilobyte~ kb",
    ("data", "MB"): "1 megabyte~ mb meg~",
    ("data", "GB"): "1 gigabyte~ gb gig~",
    ("data", "TB"): "1 terabyte~ tb",
    ("power", "watt"): "1 watt~ w; 1000 kilowatt~ kw",
    ("frequency", "hertz"): "1 hertz hz; 1000 kilohertz khz; 1e6 megahertz mhz",
    ("angle", "degree"): "1 degree~ deg °",
    ("angle", "radian"): "1 radian~ rad",
    ("share", "percent"): "1 percent % pct percentage",
    ("money", "USD"): "1 dollar~ usd buck~ $; 0.01 cent~ ¢",
    ("money", "CAD"): "1 dollar~ cad buck~ $; 0.01 cent~",
    ("money", "AUD"): "1 dollar~ aud buck~ $; 0.01 cent~",
    ("money", "EUR"): "1 euro~ eur €; 0.01 cent~",
    ("money", "GBP"): "1 pound~ gbp quid sterling £; 0.01 pence penny p",
    ("money", "JPY"): "1 yen jpy ¥",
    ("money", "CNY"): "1 yuan cny rmb ¥",
    ("money", "INR"): "1 rupee~ inr ₹",
    ("money", "CHF"): "1 franc~ chf",
    ("money", "MXN"): "1 peso~ mxn",
    ("money", "SEK"): "1 kronor krona sek",
    ("money", "NOK"): "1 kroner krone nok",
    ("money", "PLN"): "1 zloty~ pln",
    ("money", "BTC"): "1 bitcoin~ btc",
}


def _entries() -> Iterator[tuple[str, Unit]]:
    for (kind, base), rows in _TABLE.items():
        for size, *names in map(str.split, rows.split(";")):
            unit = Unit(names[0].replace("~", "s"), kind, base, Fraction(size))
            for name in names:
                yield from ((form, unit) for form in {name.rstrip("~"), name.replace("~", "s")})
            if size == "1" and base in _COUNTRIES:
                yield from ((f"{_COUNTRIES[base]} {form}", unit) for form in ("dollar", "dollars"))
    for spellings, size, zero in (
        ("Celsius centigrade c", "1", "273.15"),
        ("Fahrenheit f", "5/9", "45967/180"),
        ("kelvin kelvins", "1", "0"),
    ):
        unit = Unit(spellings.split()[0], "temperature", "kelvin", Fraction(size), Fraction(zero))
        for degrees in ("degrees ", "degree ", "deg ", "° ", "°", ""):
            yield from ((degrees + name, unit) for name in spellings.lower().split())
            if degrees and unit.name != "kelvin":
                yield degrees.strip(), unit


_COUNTRIES = {"USD": "us", "CAD": "canadian", "AUD": "australian"}
UNITS: dict[str, Units] = {}
for _name, _unit in dict.fromkeys(_entries()):
    UNITS[_name] = (*UNITS.get(_name, ()), _unit)
UNITS["per cent"] = UNITS["percent"]

_SPEEDS = {"mph": ("mi", "h"), "kph": ("km", "h"), "kmh": ("km", "h")}
_NAMES = "|".join(map(re.escape, sorted([*UNITS, *_SPEEDS], key=len, reverse=True)))
_UNIT = re.compile(
    rf"[ -]?(?:(?P<power>square|sq|cubic) ?)?(?P<name>{_NAMES})(?![^\W\d]|['’=])"
    rf"(?:(?: ?/ ?| per | an? )(?P<per>{_NAMES})(?!\w))?"
)


class Named(NamedTuple):
    """A unit as it stands in a text: "km", "square feet", "miles an hour"."""

    units: Units
    per: Units
    end: int


def unit_at(text: str, position: int) -> Named | None:
    """The unit that begins at a position of a text in lower case."""
    if not (found := _UNIT.match(text, position)):
        return None
    name, per = _SPEEDS.get(found["name"], (found["name"], found["per"]))
    units = UNITS[name]
    if found["power"]:
        power, word = (3, "cubic") if found["power"] == "cubic" else (2, "square")
        lengths = [unit for unit in units if unit.kind == "length"]
        units = tuple(Unit(f"{word} {u.name}", word, word, u.size**power) for u in lengths)
    return Named(units, UNITS.get(per, ()), found.end()) if units else None


def unit_of(about: str) -> Named | None:
    """The unit that a parameter asks for, from its name and then its description."""
    name, _, description = about.partition(" ")
    name = " ".join(name_words(name))
    mentions = [*_mentions(name, is_name=True), *_mentions(description.lower(), is_name=False)]
    if not mentions:
        return None
    first, *others = (named for _, named in sorted(mentions, key=lambda mention: mention[0]))
    for other in others:  # `amount_cents`, "in euros"; `degrees`, "in Celsius"
        bases = {unit.base for unit in other.units}
        same = [unit for unit in first.units if unit in other.units]
        narrowed = same or [unit for unit in first.units if unit.base in bases]
        first = first._replace(units=tuple(narrowed) or first.units)
    return first


def _mentions(text: str, *, is_name: bool) -> Iterator[tuple[int, Named]]:
    """With their rank. The "min" of `min_price` and the "second" of "second number" are none."""
    end = 0
    for word in re.finditer(r"[^\W\d]+|[%°$€£]", text):
        before = text[: word.start()]
        if word.start() < end or re.search(r"(\b(per|an?|each|every) |/)$", before):
            continue
        if not (named := unit_at(text, word.start())):
            continue
        end = named.end
        is_plain = word[0] in ("%", "usd", "eur", "gbp", "percentage") or (
            len(word[0]) > 3 and (word[0].endswith("s") or word[0] == named.units[0].name.lower())
        )
        if is_name and (is_plain or (end == len(text) and (before or len(text) > 1))):
            if not (before and word[0] == "min" and not re.search("dur|time|delay", before)):
                is_suffix = len(word[0]) == 1 and named.units[0].kind == "temperature"
                if not is_suffix or re.search("temp|target|heat|set", before):  # not `side_c`
                    yield (0 if before or is_plain else 2), named
        elif not is_name and re.search(r"(\bin (whole )?|\()$", before):
            yield 1, named
        elif not is_name and (is_plain or not (before + text[end:]).strip(" .")):
            yield 2, named


def convert(value: Fraction, said: Units, wanted: Units) -> Fraction | None:
    """None if there is no fixed rate between the two."""
    if set(said) & set(wanted):
        return value
    for old in said:
        for new in wanted:
            if old.base == new.base:
                return (value * old.size + old.zero - new.zero) / new.size
    return None
