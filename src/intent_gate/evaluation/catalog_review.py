"""What the gate made of a catalog, and where a better description or a few examples would help."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np

from intent_gate.components import Components
from intent_gate.decision import Record
from intent_gate.fill.fields import Field
from intent_gate.language.saying import listed
from intent_gate.propose.json_plan import bare_request
from intent_gate.reader.inputs import Type
from intent_gate.text import spoken_name

MIN_CONFUSION = 0.1
"""The share of one action's trial requests that another must draw to be listed."""
MIN_RECOGNISED = 0.7
ENOUGH_EXAMPLES = 5
_MAX_TRIALS, _MAX_NAMED = 12, 5


class ActionReview(Record):
    name: str
    description: str
    examples: int
    recognised: float
    """Its probability, by descriptions alone, when it is asked for by name or in its examples."""
    parameters: dict[str, str]
    """How each is filled."""


class Confusion(Record):
    action: str
    mistaken_for: str
    share: float


class CatalogReview(Record):
    actions: tuple[ActionReview, ...]
    confusions: tuple[Confusion, ...]
    advice: tuple[str, ...]
    """What would help most comes first."""


def review(components: Components) -> CatalogReview:
    router = components.screen()
    assert router is not None
    catalog, filler, examples = components.catalog, components.filler(), defaultdict(list)
    for case in (*catalog.cases, *components.traffic):
        if len(case.expected) == 1:
            examples[case.expected[0].action].append(case.text)
    actions, confusions = [], []
    advice: list[tuple[float, str]] = []
    for index, (name, action) in enumerate(catalog.items()):
        trials = [spoken_name(name), bare_request(action), *examples[name]][:_MAX_TRIALS]
        chances = np.mean([router.by_description(text) for text in trials if text], axis=0)
        fields = filler.fields(name)
        found = ActionReview(
            name=name,
            description=action.description,
            examples=len(examples[name]),
            recognised=round(chances[index], 2),
            parameters={key: _filling(field) for key, field in fields.items()},
        )
        rivals = [
            Confusion(action=name, mistaken_for=other, share=round(chance, 2))
            for other, chance in zip(catalog, chances, strict=False)
            if other != name and chance >= MIN_CONFUSION
        ]
        actions.append(found)
        confusions += rivals
        advice += _advice(found, rivals, list(fields.values()), components.model is not None)
    if untried := [f"`{action.name}`" for action in actions if not action.examples]:
        which = listed(untried) if len(untried) <= _MAX_NAMED else f"{len(untried)} actions"
        advice.append((0, f"Give examples for {which}, which were tried only by name."))
    return CatalogReview(
        actions=tuple(actions),
        confusions=tuple(sorted(confusions, key=lambda each: -each.share)),
        advice=tuple(text for _, text in sorted(advice, key=lambda each: -each[0])),
    )


def _filling(field: Field) -> str:
    if field.is_written:
        return "written by the language model"
    if field.item is not None:
        return f"a list, each item {_filling(field.item)}"
    if field.is_strict:
        return f"one of {len(field.names)} names"
    if field.type == Type.ENUM:
        return f"one of {len(field.parameter.options)} choices"
    special = {
        Type.STRING: "the person's words",
        Type.BOOLEAN: "yes or no",
        Type.INTEGER: "a whole number",
    }
    return special.get(field.type, f"a {field.type.name.lower()}")


def _advice(
    action: ActionReview, rivals: list[Confusion], fields: list[Field], has_model: bool
) -> Iterator[tuple[float, str]]:
    """Each piece with how much it matters."""
    name, rival = action.name, max(rivals, key=lambda each: each.share, default=None)
    if len(action.description.split()) < 2:
        yield 1, f"Describe `{name}`: the gate has little more than its name to go by."
    if action.examples < ENOUGH_EXAMPLES and rival is not None:
        yield (
            0.4 + rival.share,
            f"Say what sets `{name}` apart from `{rival.mistaken_for}`, or give examples.",
        )
    elif action.examples < ENOUGH_EXAMPLES and action.recognised < MIN_RECOGNISED:
        yield (
            1 - action.recognised,
            f"Describe `{name}` in its users' words, or give a few examples.",
        )
    kinds = Counter(field.type for field in fields)
    bare = [f"`{f.name}`" for f in fields if kinds[f.type] > 1 and not f.parameter.description]
    if len(bare) > 1 and action.examples < ENOUGH_EXAMPLES:
        yield (
            0.3,
            f"Describe {' and '.join(bare)} of `{name}`: nothing but the names tells them apart.",
        )
    for field in fields:
        if field.is_nested and not has_model:
            yield 0.9, f"`{field.name}` of `{name}` has a structure, which needs a language model."
