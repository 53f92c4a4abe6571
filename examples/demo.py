"""What `make demo` runs: real decisions on a few commands and some talk. It stores nothing.

python examples/demo.py [CONFIG]
"""

import json
import sys

from intent_gate import Gate, GateError
from intent_gate.cli.common import progress_bars, say

UTTERANCES = (
    "turn off the kitchen lights",
    "will it rain in Oslo tomorrow",
    "put oat milk on my shopping list",
    "send some money to my brother",
    "I had a long day",
    "the lights in that restaurant were lovely",
    "I wonder whether we should move to the coast",
)


def main(config: str | None = None) -> None:
    with Gate.from_config(config, store=None) as gate:
        with progress_bars() as progress:
            gate.warm(progress)
        for text in UTTERANCES:
            decision = gate.plan(text)
            say(f"> {text}")
            say(f"  {decision.verdict} ({decision.timings['total']:,.0f} ms): {decision.message}")
            for step in decision.steps:
                say(f"  {step.action} {json.dumps(step.parameters)}")
            say()


if __name__ == "__main__":
    try:
        main(*sys.argv[1:2])
    except GateError as error:
        sys.exit(str(error))
