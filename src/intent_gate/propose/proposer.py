"""Getting a plan out of the model."""

from intent_gate.catalog import Catalog
from intent_gate.config import Config
from intent_gate.errors import Failure
from intent_gate.models import Completion, Model, Turn
from intent_gate.progress import Progress
from intent_gate.propose import whole
from intent_gate.records import Reading
from intent_gate.text import digest


class Proposer:
    def __init__(self, config: Config, catalog: Catalog, model: Model) -> None:
        self._config = config
        self._catalog = catalog
        self._model = model

    @property
    def fingerprint(self) -> str:
        return digest(whole.INSTRUCTIONS)

    def warm(self, progress: Progress) -> None:
        self._model.load(progress)

    def propose(
        self, text: str, reading: Reading, turn: Turn, attempt: int, failure: Failure | None
    ) -> Completion:
        names = list(self._catalog)
        schema = whole.plan_schema(self._catalog, names, self._config.limits.steps)
        prompt = whole.messages(self._catalog, names, text)
        with self._model.use(turn) as backend:
            return backend.complete(prompt, schema, self._config.decoding, turn)
