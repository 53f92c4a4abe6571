"""What the gate makes of a person's next words, with no language model.

Without arguments, the held-out yeses and hedges each answer a question about a payment. A file of
cases has on each line `text`, `category`, the call that came `before`, and the `changes` that the
text should make to its parameters: none for a yes. In the category `follow_up`, that call has run.
"""

import argparse
from collections import Counter, defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

from intent_gate import Gate
from intent_gate.catalog import read_rows
from intent_gate.config import Config
from intent_gate.evaluation.parameter_scoring import same_value

UNSEEN = Path(__file__).parent / "data" / "unseen"
PAYMENT = {"action": "payment.send", "parameters": {"to": "Bob", "amount": 50}}


def held_out():
    for name in ("approvals", "non-approvals"):
        for row in read_rows(UNSEEN / f"{name}.jsonl"):
            yield {"text": row.data["text"], "category": name, "before": PAYMENT, "changes": {}}


def outcome(gate, case, session):
    before = case["before"]
    ticket = gate.check(before, session=session)
    if case["category"] == "follow_up":
        gate.approve(ticket.id)
        gate.execute(ticket.id, {before["action"]: lambda **_: None})
        decision = gate.plan(case["text"], session=session)
    elif (answer := gate.reply(ticket.id, case["text"])).kind == "revised":
        decision = answer.decision
    else:
        return answer.kind
    if [step.action for step in decision.steps] != [before["action"]]:
        return "another action" if decision.steps else "no plan"
    got, wanted = decision.steps[0].parameters, before["parameters"] | case["changes"]
    is_right = got.keys() == wanted.keys() and all(same_value(got[n], wanted[n]) for n in wanted)
    return "right values" if is_right else "other values"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path, nargs="?")
    parser.add_argument("--catalog", default=Config().catalog)
    arguments = parser.parse_args()
    cases = (row.data for row in read_rows(arguments.cases)) if arguments.cases else held_out()

    outcomes = defaultdict(Counter)
    with (
        TemporaryDirectory() as folder,
        Gate.from_config(
            catalog=arguments.catalog, model=None, store=f"sqlite:///{folder}/gate.db"
        ) as gate,
    ):
        for number, case in enumerate(cases):
            outcomes[case["category"]][outcome(gate, case, str(number))] += 1
    for category, counts in sorted(outcomes.items()):
        listed = ", ".join(f"{count} {name}" for name, count in counts.most_common())
        print(f"{category}, of {counts.total()}: {listed}")


if __name__ == "__main__":
    main()
