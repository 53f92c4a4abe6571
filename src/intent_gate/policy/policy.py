"""A policy, ready to judge plans."""

from pathlib import Path
from typing import Literal, Self

from intent_gate.catalog import Catalog
from intent_gate.config import Document, Section
from intent_gate.records import Plan, Ruling
from intent_gate.text import digest


class PolicyFile(Section):
    version: Literal[1]
    defaults: dict[str, Literal["allow", "confirm", "deny"]]


class Policy:
    def __init__(self, file: PolicyFile) -> None:
        self._defaults = file.defaults
        self.digest = digest(file.defaults)

    @classmethod
    def load(cls, path: str | Path, catalog: Catalog) -> Self:
        return cls(Document.load(path).parse(PolicyFile))

    def judge(self, plan: Plan) -> tuple[Ruling, ...]:
        return tuple(Ruling(self._defaults.get(plan.source, "deny")) for _ in plan.calls)
