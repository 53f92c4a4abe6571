"""The cases of a replay."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from intent_gate.catalog import Case, Catalog, read_cases
from intent_gate.config import Config
from intent_gate.errors import ConfigError, Problem
from intent_gate.paths import BUNDLED
from intent_gate.text import digest

CURATED = BUNDLED / "datasets" / "replay.jsonl"

# These are no action only for the bundled catalog. Another one may well have an action for them.
_REQUESTS = ("unsupported", "state_question")


@dataclass(frozen=True, slots=True)
class Item:
    """A case, ready to be replayed."""

    id: str
    content: str
    """Changes when the question or its right answer does. A new category changes neither."""
    case: Case
    catalog: Catalog | None


@dataclass(frozen=True)
class Dataset:
    name: str
    """Each job has one baseline for each name."""
    cases: tuple[Case, ...]
    catalogs: Mapping[str, Catalog] = field(default_factory=dict)
    """By case id, for cases that bring their own actions."""
    public: bool = False
    """Nobody's own words, so the journal's privacy settings do not apply to them."""
    notes: tuple[str, ...] = ()

    @classmethod
    def load(cls, path: Path, catalog: Catalog) -> Self:
        if not (cases := read_cases(path, catalog)):
            raise ConfigError(Problem(str(path), "the dataset has no cases"))
        return cls(path.name, tuple(cases))

    @classmethod
    def default(cls, config: Config, catalog: Catalog) -> Self:
        """The config's dataset, or as much of the curated one as holds for this catalog."""
        if config.replay.dataset is not None:
            return cls.load(config.replay.dataset, catalog)
        bundled = Catalog.load(BUNDLED / "configs" / "catalog.yaml")
        cases = read_cases(CURATED, bundled)
        if _signatures(catalog) == _signatures(bundled):
            return cls("curated", tuple(cases), public=True)
        talk = tuple(c for c in cases if not c.expected and c.category not in _REQUESTS)
        note = (
            "The catalog is not the bundled one, so only the bundled talk was replayed. "
            "Give --dataset, or set `replay.dataset`, to replay commands of your own."
        )
        return cls("curated-talk", talk, public=True, notes=(note,))

    def items(self, secret: str = "") -> list[Item]:
        """The cases with their identities. With a `secret`, nobody else can work those out."""
        seen: Counter[str] = Counter()
        items = []
        for case in self.cases:
            catalog = self.catalogs.get(case.id or "")
            label = [(step.action, step.parameters) for step in case.expected]
            said = case.text if case.now is None else (case.text, case.now)
            content = digest(secret, said, label, catalog.digest if catalog else None)
            # A case with no id is named after its content, not after its line, which moves.
            seen[name := case.id or f"#{content[:8]}"] += 1
            id = name if seen[name] == 1 else f"{name}#{seen[name]}"
            items.append(Item(id, content, case, catalog))
        return items


def _signatures(catalog: Catalog) -> dict[str, set[str]]:
    return {name: set(action.properties) for name, action in catalog.items()}
