"""What `make demo` runs: real decisions on the five functions in assistant/handlers.py.

python examples/demo.py            # the reader alone
python examples/demo.py MODEL      # what a language model adds: a preset, or a .gguf file
"""

import sys
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from intent_gate import Gate, GateError
from intent_gate.cli.common import progress_bars, say

CONFIG = Path(__file__).resolve().parent / "assistant" / "gate.yaml"

UTTERANCES = (
    "turn off the kitchen lights",
    "the lights in that restaurant were lovely",
    "book me a flight to Oslo",
    "turn on the bedroom lights at midnight",
    "turn off the garage lights",
)
CONVERSATION = (
    "turn on the lights",
    "the kitchen",
    "no, the hall",
    "yes please",
    "add call the dentist to my to-do list",
    "sure",
    "what's on my list?",
)
FOR_THE_MODEL = (
    "send Ana a message to wish her a happy birthday",
    "message Ben and ask if he wants to come to dinner",
    "I wonder whether Ben got my message",
    "turn off the kitchen lights",
)


def decide(gate: Gate, utterances: tuple[str, ...]) -> None:
    for text in utterances:
        decision = gate.plan(text)
        say(f"> {text}")
        say(f"  {decision.verdict} ({decision.timings['total']:,.0f} ms): {decision.reason}")
        for step in decision.steps:
            arguments = ", ".join(f"{name}={value!r}" for name, value in step.arguments.items())
            say(f"  {step.action}({arguments})")
        if decision.unheeded:
            say(f"  which would leave out: {', '.join(decision.unheeded)}")
        elif decision.verdict in ("clarify", "failed"):
            say(f"  {decision.message}")


def converse(gate: Gate, utterances: tuple[str, ...]) -> None:
    for text in utterances:
        exchange = gate.converse(text, session="demo")
        say(f"> {text}")
        if exchange.outcome is None:
            say(f"  {exchange.message or '(That asks for nothing.)'}")
        else:
            for step in exchange.outcome.steps:
                say(f"  ran {step.action}: {step.error or step.result}")


def heading(text: str) -> None:
    say()
    say(text)
    say("-" * len(text))


def main(model: str | None = None) -> None:
    with TemporaryDirectory() as scratch:
        gate = Gate.from_config(CONFIG, model=model, store=f"sqlite:///{scratch}/gate.db")
        with chdir(scratch), gate:  # the to-do file is thrown away too
            with progress_bars() as progress:
                gate.warm(progress)
            if model is None:
                heading("The reader alone, on the functions in examples/assistant/handlers.py")
                decide(gate, UTTERANCES)
                heading("A conversation")
                converse(gate, CONVERSATION)
            else:
                heading(f"With {model}, which writes the messages that the reader can only quote")
                decide(gate, FOR_THE_MODEL)
    say()


if __name__ == "__main__":
    try:
        main(*sys.argv[1:2])
    except GateError as error:
        sys.exit(str(error))
