"""From an utterance to the actions that it asks for, or none, with calibrated probabilities."""

from collections.abc import Sequence
from dataclasses import replace
from math import prod

import numpy as np

from intent_gate.catalog import Case, Catalog
from intent_gate.config import Config
from intent_gate.decision import Screening, Step
from intent_gate.language.commands import VERBS
from intent_gate.language.opposites import can_undo, reverses, undoes
from intent_gate.language.tokens import is_other_script
from intent_gate.models import CallBudget, HiddenStates, Model
from intent_gate.models.arrays import ArrayCache
from intent_gate.progress import Progress, silent
from intent_gate.reader import Reader, Utterance
from intent_gate.reader.embeddings import embed
from intent_gate.reader.inputs import Kind
from intent_gate.reader.matching import Matcher
from intent_gate.reader.schemas import words_of
from intent_gate.records import Reading, Route
from intent_gate.route import clauses
from intent_gate.route.examples import Examples
from intent_gate.route.follow_ups import follow_up
from intent_gate.route.probing import find_probe
from intent_gate.route.rows import TALK, UNSUPPORTED, rows_of
from intent_gate.route.second_opinion import SecondOpinion, with_talk
from intent_gate.text import digest, name_words, words

MAY_BE_TALK, PLAIN_COMMAND = 0.2, 0.9
"""The probability of talk at which an utterance is read again without its opening words, and the
probability that one action must then reach."""
REVERSED = 0.01
"""What is left of an action's probability when the words ask for its reverse."""


class Router:
    """Arrays of probabilities here hold talk's, an unsupported request's, then each action's."""

    def __init__(
        self,
        config: Config,
        catalog: Catalog,
        traffic: Sequence[Case],
        model: Model | None,
        progress: Progress,
    ) -> None:
        """What must be fitted comes from the cache, or is fitted now."""
        cache = ArrayCache(config.cache_dir / "screen")
        self.actions = list(catalog)
        self._reader = reader = Reader.load()
        self._keep = config.screen.keep
        labels = [TALK, UNSUPPORTED, *catalog]
        self._examples = Examples(rows_of(catalog, traffic), labels, reader, cache, progress)
        self._described = [words_of(name, action) for name, action in catalog.items()]
        self._wording = [
            (name_words(name), words(f"{name} {action.description} {action.parameters}"))
            for name, action in catalog.items()
        ]
        vectors = embed([" ".join(each) for each in self._described], reader, cache, silent)
        self._matcher = Matcher(reader, self._described, vectors, self._examples.by_label[2:])
        shipped = self._matcher.threshold(self._keep)
        self.threshold = self._examples.threshold(self._keep, shipped)
        """The least probability of a command at which an utterance gets through."""
        self._second = None
        if config.screen.level == "full" and model is not None and model.can(HiddenStates):
            self._second = SecondOpinion(
                model,
                find_probe(model, reader, cache, progress),
                [action.description for action in catalog.values()],
                self.threshold,
                untaught=1 - self._examples.weights[1],
            )
            self._second.warm()

    @property
    def fingerprint(self) -> str:
        probe = self._second and self._second.probe.fingerprint
        weights = self._reader.manifest.weights
        return digest(self._examples.fingerprint, self._described, weights, self._keep, probe)

    @property
    def summary(self) -> str:
        return f"{'full' if self._second else 'light'}, keeping {self._keep:.0%} of commands"

    def read(
        self, text: str, budget: CallBudget, last: Sequence[Step] = (), whole: bool = False
    ) -> Reading:
        """`last` is the plan that a follow-up would continue. With `whole`, the text is not cut."""
        utterance = self._reader.read(text)
        if self._is_foreign(utterance) and not self._was_taught(utterance):
            return Reading(Screening(abstain=False, reason="other_language"))
        is_withdrawn = self._withdrawn(utterance) >= 0.5
        wanted = clauses.in_its_place(text)
        if wanted and (is_withdrawn or wanted.split()[0].lower() in VERBS):
            return self.read(wanted, budget, last, whole)
        chances = self.chances(text)
        if last and (route := follow_up(utterance, chances, self.actions, last)):
            return self._request(chances, [route])
        may_be_several = not whole and utterance.kinds[Kind.TALK] < 0.8 and not is_withdrawn
        if may_be_several and len(parts := clauses.split(utterance, self.chances)) > 1:
            reading = self._several(text, chances, parts)
            if reading is not None:
                return reading
        probed = False
        if (plain := self._behind_opening(utterance, chances)) is not None:
            chances = plain
        elif self._second and not is_withdrawn:
            chances, probed = self._second.consult(chances, utterance, budget)
        if chances[2:].sum() >= self.threshold:
            reading = self._request(chances, [self._route(text, chances)], probed)
        else:
            screening = Screening(
                abstain=True,
                reason="unsupported" if chances[1] > chances[0] else "conversation",
                probabilities=self._by_name(chances),
                confidence=chances[:2].sum(),
                probed=probed,
            )
            reading = Reading(screening)
        return replace(reading, follow_up=float(utterance.kinds[Kind.FOLLOW_UP]))

    def chances(self, text: str) -> np.ndarray:
        utterance = self._reader.read(text)
        if self._is_foreign(utterance) and self._was_taught(utterance):
            return self._examples.chances(utterance)
        *actions, unsupported = self._matcher.chances(utterance)
        withdrawn = self._withdrawn(utterance)
        talk = utterance.kinds[Kind.TALK] / (1 - utterance.kinds[Kind.WITHDRAWN])
        chances = self._examples.sharpen(
            with_talk(np.array([0, unsupported, *actions]), talk), utterance
        )
        self._turn_round(chances, utterance.said)
        # Examples go by an utterance's words, and most words of a withdrawn request ask for it.
        return with_talk(chances, withdrawn + (1 - withdrawn) * chances[0])

    def by_description(self, text: str) -> np.ndarray:
        """Each action's probability for a request, as if the catalog had no examples."""
        return self._matcher.chances(self._reader.read(text), with_examples=False)[:-1]

    def _withdrawn(self, utterance: Utterance) -> float:
        is_sure = not utterance.tokens or clauses.forbids_all(utterance.text)
        return 1 if is_sure else float(utterance.kinds[Kind.WITHDRAWN])

    def _turn_round(self, chances: np.ndarray, said: Sequence[str]) -> None:
        """Pass a reversed action's probability to its reverse, or else to "unsupported"."""
        is_undoing = any(undoes(said, name) for name, _ in self._wording)
        for index in np.flatnonzero(chances[2:] > REVERSED).tolist():
            own = self._wording[index]
            if is_undoing and not can_undo(own[1]):
                chances[1] += chances[2 + index] - REVERSED
                chances[2 + index] = REVERSED
            elif reverses(said, *own):
                others = (i for i, (name, _) in enumerate(self._wording, 2) if reverses(name, *own))
                chances[next(others, 1)] += chances[2 + index] - REVERSED
                chances[2 + index] = REVERSED

    def _is_foreign(self, utterance: Utterance) -> bool:
        return bool(utterance.kinds[Kind.FOREIGN] > 0.5) or is_other_script(utterance.tokens)

    def _was_taught(self, utterance: Utterance) -> bool:
        """Whether the catalog has examples in this utterance's language."""
        near = map(self._reader.read, self._examples.nearest(utterance, 5))
        known = {word for example in near if self._is_foreign(example) for word in example.said}
        return 2 * sum(word in known for word in utterance.said) >= len(utterance.said)

    def _several(self, text: str, whole: np.ndarray, parts: list[str]) -> Reading | None:
        """None where the cuts only set a request apart from the remarks around it."""
        found = [(part, self.chances(part)) for part in parts]
        routes = [self._route(p, each) for p, each in found if each[2:].sum() >= self.threshold]
        unsupported = tuple(
            part.rstrip(".!? ")
            for part, each in found
            if each[0] < 0.5 and each[2:].sum() < self.threshold
        )
        named = [route.candidates[0][0] for route in routes]
        if not routes or (named == [self.actions[whole[2:].argmax()]] and not unsupported):
            return None
        return replace(self._request(whole, routes), unsupported=unsupported)

    def _behind_opening(self, utterance: Utterance, chances: np.ndarray) -> np.ndarray | None:
        """The probabilities of "play Queen", where "can you play Queen" sounds like talk."""
        bare = clauses.without_opening(utterance.text) if chances[0] > MAY_BE_TALK else None
        if not bare or self._examples.has(utterance):
            return None
        plain = self.chances(bare)
        return plain if plain[2:].max() >= PLAIN_COMMAND else None

    def _request(self, chances: np.ndarray, routes: list[Route], probed: bool = False) -> Reading:
        actions, best = zip(*(route.candidates[0] for route in routes), strict=True)
        screening = Screening(
            abstain=False,
            reason="request",
            actions=actions,
            probabilities=self._by_name(chances),
            confidence=prod(best),
            probed=probed,
        )
        return Reading(screening, tuple(routes))

    def _by_name(self, chances: np.ndarray) -> dict[str, float]:
        named = dict(zip(self.actions, chances[2:].tolist(), strict=True))
        return named | {"none": float(chances[:2].sum())}

    def _route(self, text: str, chances: np.ndarray) -> Route:
        order = np.argsort(-chances[2:], kind="stable")
        return Route(text, tuple((self.actions[i], float(chances[2 + i])) for i in order))
