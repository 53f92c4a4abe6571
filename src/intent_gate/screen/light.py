"""The part of the screen that needs no language model: fitted from a catalog, and cached."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256
from typing import Self

import numpy as np

from intent_gate.catalog import Case, Catalog
from intent_gate.models.arrays import ArrayCache, Arrays
from intent_gate.models.encoder import REPO, Encoder
from intent_gate.models.linear import softmax
from intent_gate.progress import Progress, silent
from intent_gate.screen import corpus, language, refusals
from intent_gate.screen.classifier import MIX, Classifier, yardstick
from intent_gate.screen.corpus import MIN_EXAMPLES, TALK, Row
from intent_gate.screen.embeddings import embed
from intent_gate.screen.language import Languages
from intent_gate.screen.neighbours import Neighbours, fit_neighbours
from intent_gate.screen.refusals import Refusals
from intent_gate.text import digest, spoken

METHOD = 6
"""Raised whenever fitting changes, so that cached screens are fitted again."""

_SOURCES = (*corpus.FILES, language.FILE, refusals.FILE)
_SHARPNESS = 20  # of the softmax over similarities to descriptions


@dataclass(frozen=True, slots=True)
class Odds:
    """What an utterance is. The three parts add up to 1."""

    talk: float
    unsupported: float
    actions: np.ndarray
    """In the catalog's order."""

    @property
    def command(self) -> float:
        return float(self.actions.sum())

    def given_talk(self, talk: float) -> "Odds":
        """The same proportions among requests, under another probability of talk."""
        scale = (1 - talk) / max(self.unsupported + self.command, 1e-300)
        return Odds(talk, self.unsupported * scale, self.actions * scale)


class Light:
    def __init__(self, catalog: Catalog, encoder: Encoder, arrays: Arrays, fingerprint: str):
        self.fingerprint = fingerprint
        self.actions = list(catalog)
        self.languages = Languages.from_arrays(arrays)
        self.refusals = Refusals.from_arrays(arrays)
        self.openers = frozenset(arrays["openers"].tolist())
        """Words that requests begin with."""
        self.commands = arrays["commands"]
        """For each held-out command: its probabilities of talk and of a command, and its weight."""
        self._encoder = encoder
        self._classifier = Classifier.from_arrays(arrays)
        self._descriptions = arrays["descriptions"]
        learnt = self._classifier.labels[2:]
        self._learnt = [self.actions.index(name) for name in learnt]
        self._described = [i for i, name in enumerate(self.actions) if name not in learnt]
        self._neighbours = None if self._described else Neighbours(arrays)

    @classmethod
    def load(
        cls,
        catalog: Catalog,
        traffic: Sequence[Case],
        encoder: Encoder,
        cache: ArrayCache,
        progress: Progress,
    ) -> Self:
        rows = corpus.own(catalog, traffic)
        counts = Counter(row.label for row in rows)
        described = [name for name in catalog if counts[name] < MIN_EXAMPLES]
        # Descriptions are not fitted on, so all catalogs without examples share one fit.
        fitted = digest(
            METHOD,
            REPO,
            bool(described),
            [(row.text, row.label, row.origin) for row in rows],
            [sha256(path.read_bytes()).hexdigest() for path in _SOURCES],
        )
        arrays = cache.get_or_make(
            f"light-{fitted}", lambda: _fit(rows, described, encoder, cache, progress)
        )
        texts = [" ".join(spoken(f"{name} {catalog[name].description}")) for name in described]
        arrays["descriptions"] = embed(texts, encoder, cache, silent)
        return cls(catalog, encoder, arrays, digest(fitted, texts))

    @property
    def without_examples(self) -> list[str]:
        """The actions that are known by their descriptions alone."""
        return [self.actions[index] for index in self._described]

    def odds(self, said: Sequence[str]) -> Odds:
        vector, _ = self._encoder.encode(said)
        talk, other, *learnt = self._classifier.probabilities(vector, said).tolist()
        actions = np.zeros(len(self.actions))
        actions[self._learnt] = learnt
        if self._neighbours is not None:
            command = sum(learnt)
            request, share = command + other, self._neighbours.share(vector, command, other)
            return Odds(talk, request * (1 - share), actions * (request * share / command))
        # Any request that the examples do not explain may be for one of these.
        nearness = self._descriptions @ vector
        actions[self._described] = other * softmax(_SHARPNESS * nearness.astype(float))
        return Odds(talk, 0, actions)


def _fit(
    own: list[Row], described: list[str], encoder: Encoder, cache: ArrayCache, progress: Progress
) -> Arrays:
    rows = corpus.with_bundle(own)
    languages = Languages.fit(rows)
    vectors = embed([row.text for row in rows], encoder, cache, progress)
    keep = corpus.without_clashes(rows, vectors) & [row.label not in described for row in rows]
    rows, vectors = [row for row, kept in zip(rows, keep, strict=True) if kept], vectors[keep]
    classifier = Classifier.fit(rows, vectors, progress)

    talk, arrays = classifier.held_out[:, 0], classifier.arrays()
    if described:
        command, wanted = 1 - talk, [row.label != TALK for row in rows]
    else:
        neighbours, shares = fit_neighbours(rows, vectors, classifier.held_out)
        command, wanted = (1 - talk) * shares, [row.label not in MIX for row in rows]
        arrays |= neighbours
    first_words = Counter(
        row.text.split()[0]
        for row in rows
        if row.label != TALK
        for _ in range(1 if row.origin == "bundle" else 2)
    )
    return {
        "commands": np.stack([talk, command, yardstick(rows)], axis=1)[wanted],
        "openers": np.array([word for word, count in first_words.items() if count > 1]),
        **arrays,
        **languages.arrays(),
        **Refusals.fit(rows).arrays(),
    }
