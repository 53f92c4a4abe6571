"""Calls against the catalog: what is invalid, what is missing, and what was never said."""

from collections.abc import Iterable, Sequence
from typing import Any

from jsonschema import ValidationError

from intent_gate.catalog import Catalog
from intent_gate.catalog.functions import defaults_of
from intent_gate.catalog.schema import Schema
from intent_gate.errors import ConfigError, Failure, Problem
from intent_gate.records import Call, ValidCall
from intent_gate.repairs import Repair
from intent_gate.validation.checker import Checker
from intent_gate.validation.defaults import Defaults
from intent_gate.validation.error_messages import ErrorMessages, Path
from intent_gate.validation.flat import FlatSchema
from intent_gate.validation.grounding import Wording
from intent_gate.validation.normalizer import Normalizer
from intent_gate.validation.shape import Shape


class Validator:
    """Threads may share one. A schema that cannot be checked safely is a ConfigError."""

    def __init__(self, catalog: Catalog, nesting: int = 32) -> None:
        self._actions = {name: _Rules(name, catalog, nesting) for name in catalog}

    def validate(
        self, calls: Iterable[Call], text: str | None
    ) -> tuple[tuple[ValidCall, ...], tuple[str, ...]]:
        """The calls as they may run, and the repairs that this took. One bad call fails all."""
        valid: list[ValidCall] = []
        repairs: list[Repair] = []
        for call in calls:
            if (rules := self._actions.get(call.action)) is None:
                raise Failure("unknown_action", f"`{call.action:.80}` is not a known action")
            valid.append(rules.apply(call, text, repairs))
        return tuple(valid), tuple(dict.fromkeys(repairs))


class _Rules:
    """All that is checked for one action."""

    def __init__(self, name: str, catalog: Catalog, nesting: int) -> None:
        action, handler = catalog[name], catalog.handlers.get(name)
        try:
            self._checker = Checker(action.parameters)
        except ValueError as error:
            hint = "patterns run on RE2: no backreferences, and lookahead only just after `^`"
            raise ConfigError(Problem(f"catalog: {name}", str(error), hint)) from None
        self._shape = Shape([self._checker.schema], self._checker.schema)
        self._flat = FlatSchema(action.parameters)
        self._messages = ErrorMessages(name, action.sensitive)
        self._action = action
        self._nesting = nesting
        self._conversion = catalog.conversions.get(name)
        self._handler_defaults = defaults_of(handler, action) if handler else {}
        self._defaults = Defaults(self._checker, self._narrowed)

    def apply(self, call: Call, text: str | None, repairs: list[Repair]) -> ValidCall:
        for key in call.beside:
            if key in self._shape.properties and key not in call.parameters:
                raise self._messages.about([key], "stands outside the parameters", "ambiguous")
        normalizer = Normalizer(
            self._messages, self._nesting, text, call.untyped, repairs, self._action.destination
        )
        parameters = normalizer.members(call.parameters, self._shape)
        missing = () if self._flat.surely_accepts(parameters) else self._check(parameters)
        ungrounded, pasted = self._ground(normalizer.leaves, text)
        return ValidCall(
            action=call.action,
            parameters=parameters,
            risk=self._action.risk,
            missing=missing,
            ungrounded=ungrounded,
            pasted=pasted,
            call_id=call.call_id,
            arguments=self._arguments(parameters, complete=not missing),
        )

    def _arguments(self, parameters: dict[str, Any], complete: bool) -> dict[str, Any]:
        """What the handler will receive."""
        if self._conversion is None or not complete:
            filled: dict[str, Any] = self._defaults.fill(parameters, self._shape)
            left = self._handler_defaults.items() if complete else ()
            return filled | {name: value for name, value in left if name not in filled}
        try:
            return self._conversion.arguments(parameters)
        except Exception as error:  # a validator is the program's own code, and may raise anything
            raise self._messages.not_converted(error) from None

    def _narrowed(self, shape: Shape, value: Any) -> Shape:
        return shape.narrowed(lambda schema: self._holding(schema, value, partly=False))

    def _check(self, parameters: dict[str, Any]) -> tuple[str, ...]:
        """The parameters that are missing. Any other fault is a Failure."""
        missing: list[str] = []
        for error in self._checker.errors(parameters):
            if (absent := _absent(error)) is None:
                raise self._messages.broken_rule(error)
            missing += absent
        self._check_branches(parameters, self._shape, ())
        return tuple(dict.fromkeys(missing))

    def _check_branches(self, value: Any, shape: Shape, path: Path) -> None:
        """Refuse a key that only a branch which does not hold declares: nothing has checked it."""
        if shape.branches:
            shape = shape.narrowed(lambda schema: self._holding(schema, value, partly=not path))
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            if isinstance(key, str) and not shape.allows(key):
                raise self._messages.undeclared((*path, key))
            if isinstance(item, dict | list):
                inner = shape.member(key) if isinstance(key, str) else shape.item(key)
                self._check_branches(item, inner, (*path, key))

    def _holding(self, schema: Schema, value: Any, partly: bool) -> list[Any]:
        """The branches that a value fits. With `partly`, failing that, those it may yet fit."""
        holding = [s for key, s in schema.get("dependentSchemas", {}).items() if key in value]
        if "if" in schema:
            failed = self._checker.errors(value, schema["if"])
            holding += [schema.get("else")] if failed else [schema["if"], schema.get("then")]
        for keyword in ("anyOf", "oneOf"):
            tried = [(b, self._checker.errors(value, b)) for b in schema.get(keyword, ())]
            holding += [branch for branch, errors in tried if not errors] or [
                branch for branch, errors in tried if partly and None not in map(_absent, errors)
            ]
        return holding

    def _ground(
        self, leaves: Sequence[tuple[str, str | float]], text: str | None
    ) -> tuple[tuple[str, ...], tuple[str, ...]]:
        if text is None or not leaves:
            return (), ()
        utterance = Wording(text)
        ungrounded: dict[str, None] = {}
        pasted: dict[str, None] = {}
        for name, value in leaves:
            if isinstance(value, str):
                wording = Wording(value)
                said = not value.strip() or utterance.has(wording)
                if wording.has(utterance):
                    pasted[name] = None
            else:
                said = utterance.has_number(value)
            if not said and name not in self._action.composed:
                ungrounded[name] = None
        return tuple(ungrounded), tuple(pasted)


def _absent(error: ValidationError) -> list[str] | None:
    """The parameters that an error asks for; None if it is about anything else."""
    rule: Any = error.validator_value
    given: Any = error.instance
    if error.absolute_path:
        return None
    if error.validator == "required":
        return [key for key in rule if key not in given]
    if error.validator in ("dependentRequired", "dependencies"):
        needs = (keys for key, keys in rule.items() if key in given and isinstance(keys, list))
        return [key for keys in needs for key in keys if key not in given]
    # Of a union's branches, ask for the one that is nearest to being met.
    branches: dict[object, list[list[str] | None]] = {}
    for inner in error.context or ():
        branches.setdefault(next(iter(inner.schema_path), None), []).append(_absent(inner))
    options = [
        list(dict.fromkeys(key for keys in found for key in keys or ()))
        for found in branches.values()
        if None not in found
    ]
    return min(options, key=len, default=None)
