"""Which actions and sources a rule is about. That much is known before any plan arrives."""

import fnmatch
import re

from intent_gate.catalog import Catalog
from intent_gate.policy.language import When


def expand(pattern: str, catalog: Catalog) -> set[str]:
    if pattern in catalog:
        return {pattern}
    return set(filter(re.compile(fnmatch.translate(pattern)).match, catalog))


def selected(when: When, catalog: Catalog) -> frozenset[str]:
    """The actions that pass this level's `action` and `risk`."""
    names = set().union(*(expand(p, catalog) for p in when.action)) if when.action else catalog
    return frozenset([n for n in names if catalog[n].risk in when.risk] if when.risk else names)


def reach(when: When, catalog: Catalog) -> frozenset[str]:
    """The actions for which the conditions can be anything but false."""
    names = selected(when, catalog).intersection(*(reach(part, catalog) for part in when.all))
    if when.any:
        names &= frozenset().union(*(reach(part, catalog) for part in when.any))
    if when.not_ and when.not_.model_fields_set <= {"action", "risk"}:
        names -= selected(when.not_, catalog)
    return names


def named_sources(when: When) -> frozenset[str] | None:
    """The sources that the conditions are confined to by name; None if another could match."""
    limits = [named for part in when.all if (named := named_sources(part)) is not None]
    if when.source:
        limits.append(frozenset(when.source))
    branches = [named_sources(part) for part in when.any]
    if branches and None not in branches:
        limits.append(frozenset().union(*filter(None, branches)))
    return frozenset.intersection(*limits) if limits else None
