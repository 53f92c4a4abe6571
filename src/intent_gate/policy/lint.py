"""Warnings about rules that are valid, but can never matter or are easy to slip past."""

from collections.abc import Iterator

from intent_gate.decision import STRICTNESS
from intent_gate.errors import Problem
from intent_gate.policy.globs import weak_globs
from intent_gate.policy.language import Match, When
from intent_gate.policy.policy import CompiledRule, Policy
from intent_gate.policy.value_schema import ValueSchema
from intent_gate.policy.values import COMPARISONS

_Finding = tuple[str, str | None]


def warnings(policy: Policy) -> list[Problem]:
    """The first thing amiss with each rule, and its weak globs. A rule with none may be idle."""
    conditions = {r.written.id: {c.identity for c in r.open_checks} for r in policy.rules}
    shapes = {name: ValueSchema.of(action.parameters) for name, action in policy.catalog.items()}
    found = []
    for index, rule in enumerate(policy.rules):
        finding = (
            _unreachable(rule, policy)
            or _unasked(rule, policy)
            or _idle(rule, policy)
            or _shadowed(rule, policy, conditions)
            or _partial(rule, policy, shapes)
        )
        if finding:
            message = f"rule `{rule.written.id}` {finding[0]}"
            found.append(policy.document.problem(("rules", index), message, finding[1]))
        for weak in weak_globs(rule.written.when, ("rules", index, "when"), _permits(rule, policy)):
            found.append(policy.document.problem(weak.path, weak.message, weak.hint))
    return found


def _permits(rule: CompiledRule, policy: Policy) -> bool:
    """Whether a step may gain by matching the rule."""
    strictness = STRICTNESS[rule.written.then or "deny"]
    return any(strictness < STRICTNESS[policy.defaults.get(s, "allow")] for s in rule.sources or ())


def _unreachable(rule: CompiledRule, policy: Policy) -> _Finding | None:
    if not rule.actions:
        return "fits no action", "compare its `action` and `risk` with the catalog"
    if not policy.sources_of(rule):
        return "fits no source that has a default", "a source with no default is always denied"
    for subject, bounds in _bounds(rule.written.when).items():
        if _contradict(bounds):
            return f"is never true: no value of `{subject}` lies within its bounds", None
    return None


def _conjuncts(when: When) -> Iterator[When]:
    yield when
    for part in when.all:
        yield from _conjuncts(part)


def _bounds(whole: When) -> dict[str, list[tuple[str, float]]]:
    """The comparisons that must all hold, by what they compare."""
    scales: dict[str, list[tuple[str, float]]] = {
        "confidence": [("gte", 0), ("lte", 1)],
        "steps": [("gte", 1)],
    }
    for when in _conjuncts(whole):
        matches: dict[str, Match | None] = {"confidence": when.confidence, "steps": when.steps}
        matches |= {f"parameters.{name}": match for name, match in when.parameters.items()}
        matches |= {f"context.{key}": match for key, match in when.context.items()}
        for subject, match in matches.items():
            written = match.operators().items() if match else ()
            scales.setdefault(subject, []).extend(p for p in written if p[0] in COMPARISONS)
    return scales


def _contradict(bounds: list[tuple[str, float]]) -> bool:
    return any(
        not (COMPARISONS[lower](high, low) and COMPARISONS[upper](low, high))
        for lower, low in bounds
        for upper, high in bounds
        if lower.startswith("g") and upper.startswith("l")
    )


def _unasked(rule: CompiledRule, policy: Policy) -> _Finding | None:
    """Terms of approval ask nobody. They hold only where something else does."""
    written = rule.written
    if written.approvers is None and not written.standing:
        return None
    if written.then == "deny":
        return "sets terms of approval for steps that it denies", "nothing can approve those"
    unasked = sorted(s for s in policy.sources_of(rule) if policy.defaults[s] == "allow")
    if written.approvers and written.then is None and unasked:
        return (
            f"names approvers, but steps from `{unasked[0]}` need no approval by default",
            "add `then: confirm`, or name the sources that it is for",
        )
    return None


def _idle(rule: CompiledRule, policy: Policy) -> _Finding | None:
    then = rule.written.then
    if then is None:
        return None
    defaults = {policy.defaults[source] for source in policy.sources_of(rule)}
    if any(STRICTNESS[default] < STRICTNESS[then] for default in defaults):
        return None
    if rule.sources is not None and defaults != {then}:
        return None
    for other in policy.rules:
        looser = STRICTNESS[other.written.then or "deny"] < STRICTNESS[then]
        loosened = (other.sources or frozenset()) & policy.sources_of(rule)
        if looser and loosened and other.actions & rule.actions:
            return None
    if then not in defaults:
        return "can never change a verdict", "to loosen a default, it must name the source"
    if rule.written.message or rule.written.provisions:
        return None
    return "can never change a verdict", f"the default is `{then}` and no rule loosens it"


def _shadowed(
    rule: CompiledRule, policy: Policy, conditions: dict[str, set[tuple[object, ...]]]
) -> _Finding | None:
    written, sources = rule.written, policy.sources_of(rule)
    for other in policy.rules:
        if other is rule or (then := other.written.then) is None:
            continue
        covers = (
            rule.actions <= other.actions
            and conditions[other.written.id] <= conditions[written.id]
            and sources <= policy.sources_of(other)
        )
        if not covers:
            continue
        # Under a default of deny, it takes a rule that names the source to get as far as confirm.
        opens = other.sources is None and any(policy.defaults[s] == "deny" for s in sources)
        if then != "deny" and (opens or written.provisions):
            continue
        margin = STRICTNESS[then] - STRICTNESS[written.then or "allow"]
        if margin > 0 or (margin == 0 and not written.message):
            return (
                f"can never matter: `{other.written.id}` says `{then}` whenever it matches",
                "the strictest rule wins, whatever their order",
            )
    return None


def _partial(rule: CompiledRule, policy: Policy, shapes: dict[str, ValueSchema]) -> _Finding | None:
    if strangers := (rule.sources or frozenset()) - policy.defaults.keys():
        return f"names `{min(strangers)}`, which has no default", "such a source is always denied"
    when = rule.written.when
    for name, match in when.parameters.items() if when.action else ():
        lacking = [f"`{a}`" for a in sorted(rule.actions) if not shapes[a].child(name)]
        if lacking and match.exists is not False:
            more = f" and {len(lacking) - 3} more" if len(lacking) > 3 else ""
            return (
                f"never matches {', '.join(lacking[:3])}{more}: there is no parameter `{name}`",
                "name only the actions that have it, or give the others a rule of their own",
            )
    return None
