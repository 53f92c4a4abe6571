"""Getting a plan out of the model, by the fastest way that the set-up allows."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Self

from intent_gate.catalog import Case, Catalog
from intent_gate.config import Config
from intent_gate.errors import Failure
from intent_gate.models import CallBudget, Completion, Model
from intent_gate.progress import Progress
from intent_gate.propose import whole
from intent_gate.records import Reading
from intent_gate.text import digest

if TYPE_CHECKING:
    from intent_gate.propose.routed import Routed

_CANDIDATES = 4


class Proposer:
    def __init__(
        self, config: Config, catalog: Catalog, model: Model, routed: "Routed | None" = None
    ) -> None:
        self._config = config
        self._catalog = catalog
        self._model = model
        self._routed = routed
        self._shots = whole.first_shots(catalog)

    @classmethod
    def load(
        cls,
        config: Config,
        catalog: Catalog,
        traffic: Sequence[Case],
        model: Model,
        progress: Progress,
    ) -> Self:
        """With the fast path, if there are routes from a screen and logits from the model."""
        screened = config.screen.level != "off"
        if not (config.decoding.prompt == "routed" and screened and model.in_process):
            return cls(config, catalog, model)
        from intent_gate.propose.routed import Routed

        routed = Routed(config, catalog, traffic, model)
        routed.tagger.load(progress)
        return cls(config, catalog, model, routed)

    @property
    def fingerprint(self) -> str:
        prompt = whole.messages(self._catalog, self._shots, list(self._catalog), "")
        return digest(prompt, self._routed and self._routed.fingerprint)

    def warm(self, progress: Progress) -> None:
        self._model.load(progress)
        if self._routed:
            self._routed.warm(progress)

    def propose(
        self, text: str, reading: Reading, budget: CallBudget, attempt: int, failure: Failure | None
    ) -> Completion:
        """`attempt` counts from 0. Each later one is told of the `failure`, and samples anew."""
        if self._routed and failure is None:
            return self._routed.propose(reading, budget)
        decoding, note = self._config.decoding, ""
        if failure is not None:
            note = whole.RETRY.format(reason=failure.reason.replace("_", " "))
            changes = {
                "seed": decoding.seed + attempt,
                "temperature": min(2, decoding.temperature + 0.3 * (attempt - 1)),
                "max_tokens": decoding.max_tokens * (2 if failure.reason == "cut_off" else 1),
            }
            decoding = decoding.model_copy(update=changes)
        likely = self._likely(reading)
        listed = whole.listed(self._catalog, likely)
        prompt = whole.messages(self._catalog, self._shots, listed, text, note)
        schema = None
        if decoding.prompt in ("routed", "schema"):
            schema = whole.plan_schema(self._catalog, likely, self._config.limits.steps)
        with self._model.use(budget) as backend:
            return backend.complete(prompt, schema, decoding, budget)

    def _likely(self, reading: Reading) -> list[str]:
        """The actions that the model may choose from."""
        if not reading.routes or self._config.decoding.prompt != "routed":
            return list(self._catalog)
        count = whole.LISTED if reading.screening.confidence is None else _CANDIDATES
        names = {name for route in reading.routes for name, _ in route.candidates[:count]}
        return [name for name in self._catalog if name in names]
