"""Five functions behind a gate. Copy this folder, edit handlers.py, and run `python assistant.py`.

`intent-gate chat --handlers handlers:HANDLERS` does the same, and shows the gate's reasons too.
"""

import sys
from pathlib import Path

from intent_gate import Gate, GateError


def respond(gate, text):
    exchange = gate.converse(text, session="keyboard")
    if exchange.outcome:
        return " ".join(step.error or step.result for step in exchange.outcome.steps)
    # On mere talk there is no message, and a real assistant hands the text to its chat model.
    return exchange.message or "Nothing was asked for."


def main():
    with Gate.from_config(Path(__file__).with_name("gate.yaml")) as gate:
        gate.warm()
        print("Ask about the to-do list, the lights or a message. Ctrl-D ends it.", file=sys.stderr)
        for line in sys.stdin:
            try:
                print(respond(gate, line.strip()), flush=True)
            except GateError as error:
                print(error, flush=True)


if __name__ == "__main__":
    main()
