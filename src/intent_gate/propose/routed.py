"""The fast path: the screen has named the action, so only its parameters are left to find."""

import json
from collections.abc import Sequence
from contextlib import ExitStack
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING, cast

from intent_gate.catalog import Case, Catalog
from intent_gate.config import Config
from intent_gate.models import CallBudget, Completion, Message, Model
from intent_gate.progress import Progress
from intent_gate.propose import forms, menus, whole
from intent_gate.propose.fields import ABSENT, Utterance
from intent_gate.propose.fill import Filler
from intent_gate.propose.tagger import Guess, Tagger
from intent_gate.records import Reading, Route
from intent_gate.text import digest

if TYPE_CHECKING:
    from intent_gate.models.answer import Answer
    from intent_gate.models.llama import LlamaBackend

SURE = 0.6
"""The share of the actions' probability at which the likeliest is taken without asking."""
FEW = 4
CLOSE = 0.1
"""The share of the likeliest action's probability that a rival needs, if none is described."""
TRUST = 0.5
"""The power to which the model's probabilities are raised when it joins a calibrated screen."""
NONE = 0.03
"""The prior of "none", against the likeliest action's. The model says it far too readily."""


class Routed:
    def __init__(
        self, config: Config, catalog: Catalog, traffic: Sequence[Case], model: Model
    ) -> None:
        self._config = config
        self._catalog = catalog
        self._model = model
        self._is_small = len(catalog) <= whole.LISTED
        cases = (*catalog.cases, *traffic)
        self.tagger = Tagger(config, catalog, cases)
        self._form = cache(lambda name: forms.form(name, catalog[name], cases))

    @cached_property
    def fingerprint(self) -> str:
        return digest(forms.SOURCE, menus.SOURCE, self.tagger.fingerprint)

    def warm(self, progress: Progress) -> None:
        """Evaluate the prompts ahead of need, as far as the disk cache has room for them."""
        prompts = [
            self._form(n).messages for n, action in self._catalog.items() if action.properties
        ]
        names = list(self._catalog)
        prompts.insert(
            0, menus.listed(self._catalog, names) if self._is_small else menus.unlisted()
        )
        room, budget = self._config.cache.prefix_disk_mb * 2**20, CallBudget(background=True)
        for done, prompt in enumerate(prompts, 1):
            with self._model.use(budget) as backend:
                llama = cast("LlamaBackend", backend)
                size, is_new = llama.store_prefix(prompt, self._config.decoding, budget)
            if is_new:
                progress("preparing prompts", done, len(prompts))
            if not size or (room := room - size) < 4 * size:
                break

    def propose(self, reading: Reading, budget: CallBudget) -> Completion:
        english = reading.screening.reason != "other_language"
        calibrated = reading.screening.confidence is not None
        with ExitStack() as held:
            session = _Session(self._config, self._model, budget, held)
            steps = []
            for route in reading.routes:
                if (name := self._choose(route, calibrated, session)) is None:
                    continue
                utterance = Utterance(route.text)
                guesses = self.tagger.guesses(name, utterance) if english else [Guess()]
                form = self._form(name)
                ask = partial(session.open, form.messages, f" {utterance.text}")
                filler = Filler(self._catalog[name], utterance, guesses, ask, form.unsaid)
                steps.append({"action": name, "parameters": filler.fill()})
        return Completion(
            json.dumps({"steps": steps}, ensure_ascii=False),
            cut_off=any(answer.cut_off for answer in session.answers),
            tokens=sum(answer.generated for answer in session.answers),
        )

    def _choose(self, route: Route, calibrated: bool, session: "_Session") -> str | None:
        (best, chance), total = route.candidates[0], sum(p for _, p in route.candidates)
        if calibrated and chance >= SURE * total:
            return best
        if calibrated and not self._is_small:
            rivals = [(name, p) for name, p in route.candidates[:FEW] if p >= CLOSE * chance]
            menu = menus.unlisted()
        else:
            rivals = list(route.candidates[: FEW if calibrated else whole.LISTED])
            listed = whole.listed(self._catalog, [name for name, _ in rivals[: 2 * FEW]])
            rivals = [(name, p) for name, p in rivals if name in listed]
            menu = menus.listed(self._catalog, listed)
        options = {f"{name}\n": p + 1e-9 for name, p in rivals}
        if not calibrated:  # then nothing else can say that the catalog has no such action
            options[f"{ABSENT}\n"] = chance * NONE
        answer = session.open(menu, route.text)
        chosen = answer.choose(options, TRUST if calibrated else 1).strip()
        return None if chosen == ABSENT else chosen


class _Session:
    """One utterance's use of the model, which it queues for only once it needs it."""

    def __init__(self, config: Config, model: Model, budget: CallBudget, held: ExitStack) -> None:
        self.answers: list[Answer] = []
        self._backend = cache(lambda: cast("LlamaBackend", held.enter_context(model.use(budget))))
        self._decoding = config.decoding
        self._budget = budget

    def open(self, prompt: Sequence[Message], text: str) -> "Answer":
        self.answers.append(self._backend().answer(prompt, text, self._decoding, self._budget))
        return self.answers[-1]
