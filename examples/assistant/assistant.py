"""A to-do list and a calculator behind a gate. Run `python assistant.py` in this folder.

`intent-gate chat --handlers handlers:HANDLERS` does the same, and shows the gate's reasons too.
"""

import sys
from pathlib import Path

from handlers import HANDLERS

from intent_gate import Gate, GateError


class Assistant:
    def __init__(self, gate):
        self.gate = gate
        self.question = None

    def respond(self, text):
        question, self.question = self.question, None
        if question:
            answer = self.gate.reply(question.id, text, by="keyboard")
            match answer.kind:
                case "approved":
                    return self.run(question)
                case "revised":
                    return self.follow(answer.decision)
                case "rejected":
                    return answer.message
                case "unclear":
                    self.question = question
                    return answer.message
        return self.follow(self.gate.plan(text, session="keyboard"))

    def follow(self, decision):
        if decision.verdict == "allow":
            return self.run(decision)
        if decision.verdict in ("confirm", "clarify"):
            self.question = decision
        # On `no_action`, a real assistant hands the utterance to its chat model.
        return decision.message

    def run(self, decision):
        outcome = self.gate.execute(decision.id, HANDLERS)
        return " ".join(step.error or step.result for step in outcome.steps)


def main():
    with Gate.from_config(Path(__file__).with_name("gate.yaml")) as gate:
        print("Loading. The first run downloads a model.", file=sys.stderr)
        gate.warm()
        print("Ask about the to-do list, or for a sum. Ctrl-D ends it.", file=sys.stderr)
        assistant = Assistant(gate)
        for line in sys.stdin:
            try:
                print(assistant.respond(line.strip()), flush=True)
            except GateError as error:
                print(error, flush=True)


if __name__ == "__main__":
    main()
