"""From a planner's output, in any form, to its calls."""

from collections.abc import Container

from intent_gate.config import Limits
from intent_gate.errors import Failure
from intent_gate.records import Recovered
from intent_gate.recovery import cursor
from intent_gate.recovery.content import read_content
from intent_gate.recovery.envelopes import Envelopes
from intent_gate.recovery.objects import check_plain, to_json, too_long
from intent_gate.recovery.scan import scan
from intent_gate.recovery.strict import parse_strict
from intent_gate.repairs import Repair
from intent_gate.text import is_encodable


def recover(
    output: object, limits: Limits, *, cut_off: bool = False, actions: Container[str] = ()
) -> Recovered:
    """Read text, parsed JSON or an SDK's object.

    `cut_off` is the backend's word, and is final. The names of the `actions` help to tell a call
    in an unknown form from words.
    """
    if cut_off:
        raise cursor.cut_off()
    repairs: list[Repair] = []
    envelopes = Envelopes(
        limits.nesting, repairs, lambda text: read_content(text, limits.nesting, repairs, actions)
    )
    if not isinstance(output, str):
        calls = envelopes.open(to_json(output, limits))
        check_plain([call.parameters for call in calls or ()])
    elif len(output) > limits.output_chars:
        raise too_long(limits)
    elif not is_encodable(output):
        raise Failure("unparseable", "the output has a lone surrogate")
    elif (value := parse_strict(output, limits.nesting)) is not None:
        calls = envelopes.open(value)
    else:
        calls = scan(output, envelopes, actions).calls
    if calls is None:
        raise Failure("no_call", "the output has neither a call nor an empty plan")
    if len(calls) > limits.steps:
        raise Failure("too_many_steps", f"the plan has more than {limits.steps} steps")
    return Recovered(calls, tuple(dict.fromkeys(repairs)))
