"""Having a language model write a whole plan, where the reader does not make it."""

from intent_gate.catalog import Catalog
from intent_gate.config import Config
from intent_gate.errors import Failure
from intent_gate.models import CallBudget, Completion, Model
from intent_gate.propose import json_plan
from intent_gate.records import Reading
from intent_gate.text import digest

MAX_CANDIDATES = 4
USUAL_FAULTS = ("cut_off", "invalid_parameter")
"""The reasons for a retry that a grammar does least to prevent."""


class Proposer:
    def __init__(self, config: Config, catalog: Catalog, model: Model) -> None:
        self._config = config
        self._catalog = catalog
        self._model = model
        self._shots = json_plan.first_shots(catalog)

    @property
    def fingerprint(self) -> str:
        return digest(json_plan.messages(self._catalog, self._shots, list(self._catalog), ""))

    def warm(self) -> None:
        """Have the opening of the prompt read and cached, and that of its usual retries."""
        decoding, names = self._config.decoding, list(self._catalog)
        notes = ["", *map(_note, USUAL_FAULTS if decoding.retries else ())]
        prompts = (json_plan.messages(self._catalog, self._shots, names, "", n) for n in notes)
        self._model.warm(prompts, decoding)

    def try_prompt(self, budget: CallBudget) -> None:
        """Have the model read a prompt of the usual length. Raises Failure if it cannot."""
        names = list(self._catalog)
        if self._config.screen.level != "off" and self._config.decoding.prompt == "routed":
            names = list(json_plan.listed(self._catalog, names[:MAX_CANDIDATES]))
        prompt = json_plan.messages(self._catalog, self._shots, names, json_plan.TALK[0])
        schema = json_plan.plan_schema(self._catalog, names, self._config.limits.steps)
        with self._model.use(budget) as backend:
            backend.complete(prompt, schema, self._config.decoding, budget)

    def propose(
        self, text: str, reading: Reading, budget: CallBudget, attempt: int, failure: Failure | None
    ) -> Completion:
        """`attempt` counts from 0. Each later one is told of the `failure`, and samples anew."""
        decoding, note = self._config.decoding, ""
        if failure is not None:
            note = _note(failure.reason)
            changes = {
                "seed": decoding.seed + attempt,
                "temperature": min(2, decoding.temperature + 0.3 * (attempt - 1)),
                "max_tokens": decoding.max_tokens * (2 if failure.reason == "cut_off" else 1),
            }
            decoding = decoding.model_copy(update=changes)
        likely = self._likely(reading)
        listed = json_plan.listed(self._catalog, likely)
        prompt = json_plan.messages(self._catalog, self._shots, listed, text, note)
        schema = None
        if decoding.prompt in ("routed", "schema"):
            schema = json_plan.plan_schema(self._catalog, likely, self._config.limits.steps)
        with self._model.use(budget) as backend:
            completion: Completion = backend.complete(prompt, schema, decoding, budget)
        return completion

    def _likely(self, reading: Reading) -> list[str]:
        """The actions that the model may choose from."""
        if not reading.routes or self._config.decoding.prompt != "routed":
            return list(self._catalog)
        names = {name for route in reading.routes for name, _ in route.candidates[:MAX_CANDIDATES]}
        return [name for name in self._catalog if name in names]


def _note(reason: str) -> str:
    return json_plan.RETRY.format(reason=reason.replace("_", " "))
