"""The gate's own planner: the reader fills each route, and a language model settles its doubts."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from intent_gate.catalog import Catalog
from intent_gate.fill import Filler, Filling, counts, numbers, steps
from intent_gate.language.pointers import points_back
from intent_gate.propose.doubts import Doubts
from intent_gate.reader.inputs import Type
from intent_gate.records import Heard, Reading, Route, ValidCall

SURE_ACTION, SURE_VALUE = 0.6, 0.65
"""The share of the probability at which the likeliest candidate is taken without asking."""
FOLLOWS_NOTHING = 0.8
"""The probability of a follow-up at which, with no last plan, the gate asks what is meant."""
MAX_CANDIDATES = 3
RIVAL = 0.2
"""The share of the likeliest candidate's probability that another needs to be offered."""


def plan(
    reading: Reading, catalog: Catalog, filler: Filler, doubts: Doubts | None, now: datetime
) -> list[Heard]:
    """A step for each route. Without a model, the reader's best guess stands."""
    heard: list[Heard] = []
    for route in reading.routes:
        action = _action(route, catalog, doubts)
        filling = filler.fill(action, route.text, now, route.follows)
        if doubts is None:
            step = steps.hear(action, filling, route.follows, now)
            heard.append(steps.with_pronouns(step, filling, heard))
            continue
        if doubts.can_write and (unsure := numbers.in_doubt(filling)):
            proposed = doubts.written(catalog[action], unsure, route.text)
            filling = numbers.dealt(filling, proposed, now)
        step = steps.hear(action, _settled(action, filling, catalog, doubts), route.follows, now)
        wanted = [n for n in filling.to_write() if doubts.can_write and n not in step.carried]
        written = doubts.written(catalog[action], wanted, route.text) if wanted else {}
        kept = {name: value for name, value in step.parameters.items() if name not in wanted}
        said = tuple(name for name in step.said if name not in wanted)
        step = replace(step, parameters=kept | written, said=said)
        heard.append(steps.with_pronouns(step, filling, heard))
    return heard


def adds_nothing(route: Route, filler: Filler, now: datetime) -> bool:
    """Whether a follow-up would only repeat the last plan, though nobody asked for it again."""
    action, last = route.candidates[0][0], route.follows
    filling = filler.fill(action, route.text, now, last)
    said, values = filling.utterance.said, filling.values
    held = last.parameters if last and last.action == action and last.risk != "read" else {}
    is_new = any(
        filling.is_sure(name) and (name not in held or values.get(name) != held[name])
        for name in filling.said
    )
    return not (is_new or points_back(said) or "again" in said or "another" in said)


def are_one_request(routes: Sequence[Route], filler: Filler, now: datetime) -> bool:
    """Whether clauses for one action add up to one step, because no two give the same parameter.
    The items of a list may be spread over several."""
    (action, *others) = {route.candidates[0][0] for route in routes}
    if others:
        return False
    fillings = [filler.fill(action, route.text, now) for route in routes]
    given = Counter(
        name
        for each in fillings
        for name in each.said
        if each.share(name) > SURE_VALUE and not each.fields[name].item
    )
    return max(given.values(), default=1) == 1


def by_kind(reading: Reading, filler: Filler) -> Reading:
    """With a route for each of "two adults and one child", where a step takes one kind."""
    routes = tuple(
        replace(route, text=text)
        for route in reading.routes
        for text in counts.apart(route.text, list(filler.fields(route.candidates[0][0]).values()))
    )
    if routes == reading.routes:
        return reading
    actions = tuple(route.candidates[0][0] for route in routes)
    screening = reading.screening.model_copy(update={"actions": actions})
    return replace(reading, screening=screening, routes=routes)


def refers_to_nothing(reading: Reading, calls: Sequence[ValidCall], filler: Filler) -> bool:
    """Whether a plan would guess at what "it" is. One that lacks a value asks for that anyway."""
    (route, *others), (call, *_) = reading.routes, calls
    if others or route.follows or call.missing:
        return False
    things = {
        name for name, field in filler.fields(call.action).items() if field.type == Type.STRING
    }
    is_open = call.risk != "read" and bool(things) and things.isdisjoint(call.parameters)
    points = is_open and points_back(filler.reader.read(route.text).said)
    return points or reading.follow_up >= FOLLOWS_NOTHING


def _action(route: Route, catalog: Catalog, doubts: Doubts | None) -> str:
    (best, chance), total = route.candidates[0], sum(p for _, p in route.candidates)
    rivals = {name: p for name, p in route.candidates[:MAX_CANDIDATES] if p >= RIVAL * chance}
    if doubts is None or chance >= SURE_ACTION * total or len(rivals) < 2:
        return best
    return doubts.action(catalog, route.text, rivals)


def _settled(action: str, filling: Filling, catalog: Catalog, doubts: Doubts) -> Filling:
    """With the model's vote on the extent of the value that the reader is least sure of.

    It is not asked whether a value was said, nor for a choice: there it is worse than the reader.
    """
    quoted = [
        n
        for n in filling.values
        if not (filling.fields[n].parameter.options or filling.fields[n].item)
    ]
    for name in sorted(quoted, key=filling.share):
        free = [each for each in filling.alternatives(name) if each.value is not None]
        rivals = [each for each in free[:MAX_CANDIDATES] if each.chance >= RIVAL * free[0].chance]
        chances = [each.chance for each in rivals]
        if filling.fields[name].is_written or filling.said[name] not in rivals:
            continue  # the grammar has settled it, or its words also show a choice
        if chances[0] < SURE_VALUE * sum(chances):
            shown = [filling.utterance.quote(each.spans[0]) for each in rivals]
            chosen = doubts.value(catalog[action], name, filling.utterance.text, shown, chances)
            return replace(filling, said={**filling.said, name: rivals[chosen]})
    return filling
