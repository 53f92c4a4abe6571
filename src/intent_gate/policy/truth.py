"""Three-valued logic, with room for a required parameter that has not been said yet.

A truth is two answers: the lowest and the highest that a condition can come to once the missing
parameters are filled in. Each takes two bits (false 00, unknown 01, true 11), which makes `&` and
`|` the AND and OR of SQL. When nothing is missing, the two answers are the same.
"""

from collections.abc import Iterable

Truth = int

FALSE = 0b00_00
UNKNOWN = 0b01_01
TRUE = 0b11_11
WAITING = 0b11_00

NOT_RULED_OUT = 0b00_01
"""Set when the condition is true or unknown, whatever is filled in."""
CAN_COME_TRUE = 0b10_00
"""Set when the condition is true, or some filling-in would make it so."""

# NOT turns each answer round and swaps the two, which is the complement read backwards.
_NEGATIONS = [int(f"{truth ^ TRUE:04b}"[::-1], 2) for truth in range(16)]


def negate(truth: Truth) -> Truth:
    return _NEGATIONS[truth]


def all_of(truths: Iterable[Truth]) -> Truth:
    result = TRUE
    for truth in truths:
        result &= truth
    return result


def any_of(truths: Iterable[Truth]) -> Truth:
    result = FALSE
    for truth in truths:
        result |= truth
    return result


def agreed(truths: Iterable[Truth]) -> Truth:
    """What several readings of one value come to: unknown, unless they all say the same."""
    answers = set(truths)
    return answers.pop() if len(answers) == 1 else UNKNOWN


def known(answer: bool | None) -> Truth:
    return UNKNOWN if answer is None else TRUE if answer else FALSE


def word(truth: Truth) -> str:
    return {TRUE: "true", FALSE: "false", UNKNOWN: "unknown"}.get(truth, "waiting")
