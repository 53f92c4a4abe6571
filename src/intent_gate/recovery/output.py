"""From a planner's output, in any form, to its calls."""

from intent_gate.config import Limits
from intent_gate.errors import Failure
from intent_gate.records import Recovered
from intent_gate.recovery import cursor
from intent_gate.recovery.envelopes import Calls, Envelopes
from intent_gate.recovery.markers import attempts_call
from intent_gate.recovery.objects import to_json, too_long
from intent_gate.recovery.scan import scan
from intent_gate.recovery.strict import parse_strict
from intent_gate.repairs import Repair
from intent_gate.text import is_encodable


def recover(output: object, limits: Limits, *, cut_off: bool = False) -> Recovered:
    """Read text, parsed JSON or an SDK's object. `cut_off` is the backend's word, and is final."""
    if cut_off:
        raise cursor.cut_off()
    repairs: list[Repair] = []

    def read_content(text: str) -> Calls:
        if not attempts_call(text):
            return ()  # an answer in words, whatever braces or code it has
        found: list[Repair] = []
        calls = scan(text, Envelopes(limits.nesting, found, _refuse_inner_message))
        if calls:
            repairs.extend(("call_in_content", *found))
        return calls or ()

    envelopes = Envelopes(limits.nesting, repairs, read_content)
    if not isinstance(output, str):
        calls = envelopes.open(to_json(output, limits))
    elif len(output) > limits.output_chars:
        raise too_long(limits)
    elif not is_encodable(output):
        raise Failure("unparseable", "the output has a lone surrogate")
    elif (value := parse_strict(output, limits.nesting)) is not None:
        calls = envelopes.open(value)
    else:
        calls = scan(output, envelopes)
    if calls is None:
        raise Failure("no_call", "the output has neither a call nor an empty plan")
    if len(calls) > limits.steps:
        raise Failure("too_many_steps", f"the plan has more than {limits.steps} steps")
    return Recovered(calls, tuple(dict.fromkeys(repairs)))


def _refuse_inner_message(_: str) -> Calls:
    # Each level would read the same text once more.
    raise Failure("unparseable", "a message's text holds another message")
