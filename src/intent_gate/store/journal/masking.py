"""What may be kept of a decision. Whatever stores or exports one passes it through here.

When it cannot be told which part of a text is secret, all of the text is masked.
"""

import hmac
import json
import os
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any, TypeVar

from intent_gate import messages
from intent_gate.catalog import Catalog
from intent_gate.config.recording import JournalConfig
from intent_gate.decision import Decision, Step
from intent_gate.errors import ConfigError, Problem
from intent_gate.records import Call, Trace
from intent_gate.store.journal.repeated_text import RepeatedText
from intent_gate.store.journal.value_search import Haystack, Needle, unescaped

MASKED = "[masked]"
DROPPED = "[dropped]"

_MIN_KEY = 16
_MAX_SECRETS = 64
"""Each is searched for in every text, so past this many the texts are masked whole."""
_CODES = frozenset(
    {"step", "action", "status", "verdict", "live", "rule", "policy", "decision", "exception"}
    | {"standing"}
)
"""The keys of an event's detail whose values the gate chose. Any other may quote a person."""

CallT = TypeVar("CallT", Step, Call)


class Masker:
    """Applies the `journal.text` setting and the catalog's `sensitive` lists."""

    def __init__(self, config: JournalConfig, catalog: Catalog) -> None:
        self._catalog = catalog
        self._keeps = config.text == "keep"
        self._key = _read_key(config.key_env) if config.text == "hash" else None
        self.key_env = config.key_env
        self._sensitive = {name: a.sensitive for name, a in catalog.items() if a.sensitive}
        names = {*self._sensitive, *chain.from_iterable(self._sensitive.values())}
        self._telltales = [Needle.of(name) for name in names]

    def decision(self, decision: Decision, replaced: Iterable[Call] = ()) -> Decision:
        """The decision with its steps and message as they may be kept."""
        return self._decision(decision, self._secrets([*decision.steps, *replaced]))

    def legible(self, kept: Step) -> Step:
        """A step as it was kept, with each value that may have been changed marked as missing."""
        declared = self._catalog[kept.action].properties
        values = {
            name: value
            for name, value in kept.parameters.items()
            if _is_choice(value, declared.get(name, {})) or (self._keeps and not _is_hidden(value))
        }
        lost = tuple(name for name in kept.parameters if name not in values)
        return kept.model_copy(update={"parameters": values, "missing": lost})

    def trace(self, trace: Trace, *beside: Trace, left_out: str = "") -> Trace:
        """The whole trace, less its plan. `beside` are other readings of the same utterance.

        `left_out` is an utterance that was too long to keep, and that the context may repeat.
        """
        traces, request = (trace, *beside), trace.request
        calls = [*chain.from_iterable(map(_calls, traces)), *request.replaced]
        secrets = self._secrets(calls)
        unread = any(map(self._may_hold_unread_secret, traces))
        unplaced = unread or request.holds_secret
        text = self._text(request.text, secrets, secrets, unplaced)
        context = dict(request.context)
        if context and (secrets or unplaced or left_out or not self._keeps):
            values = (_leaves([*c.parameters.values()], self._names(c.action)) for c in calls)
            outputs = [each for each in traces if _is_unread(each)]
            repeated = RepeatedText(
                [
                    request.text or left_out,
                    *chain.from_iterable(values),
                    *(unescaped(each.output or "") for each in outputs),
                ],
                incomplete=unread and any(each.output is None for each in outputs),
            )
            # If the text is masked whole, no secret could be placed in it, nor in a copy of it.
            whole = unplaced or text == MASKED or bool(left_out)
            context = self._context(context, secrets, repeated, whole)
        return replace(
            trace,
            decision=self._decision(trace.decision, secrets, unread),
            request=replace(request, text=text, context=context, replaced=()),
            output=self._text(trace.output, secrets, self._secrets(_calls(trace)), unread),
            suppressed=tuple(self._call(call, secrets, unread) for call in trace.suppressed),
            plan=None,
        )

    def detail(self, detail: Mapping[str, Any], decision: Decision | None) -> dict[str, Any]:
        """An event's detail. Without the decision, any sensitive action may be among its steps."""
        actions = self._sensitive if decision is None else [step.action for step in decision.steps]
        secret = any(action in self._sensitive for action in actions)

        def kept(key: str, value: Any) -> Any:
            if key in _CODES or value is None or isinstance(value, bool):
                return value
            return MASKED if secret else value if self._keeps else self._hide(value)

        return {key: kept(key, value) for key, value in detail.items()}

    def keyed(self, text: str) -> str | None:
        """A digest that only the key can check a guess against; None if no key is set."""
        with suppress(ConfigError):
            return hmac.digest(self._key or _read_key(self.key_env), text.encode(), "sha256").hex()
        return None

    @staticmethod
    def codes(detail: Mapping[str, Any]) -> dict[str, Any]:
        """The part of an event's detail that is never private."""
        return {key: value for key, value in detail.items() if key in _CODES}

    def _text(
        self, text: str | None, secrets: set[Needle], expected: set[Needle], unread: bool
    ) -> str | None:
        if text is None:
            return None
        if not self._keeps:
            return self._hide(text) if self._key else None
        return MASKED if unread else _scrub(text, secrets, expected)

    def _decision(self, decision: Decision, secrets: set[Needle], unread: bool = False) -> Decision:
        # A sensitive argument may be a default, and so among nobody's secrets.
        is_plain = not secrets and all(s.action not in self._sensitive for s in decision.steps)
        if self._keeps and is_plain and not unread:
            return decision
        steps = tuple(self._call(step, secrets, unread) for step in decision.steps)
        unheeded = tuple(self._excerpt(part, unread or not is_plain) for part in decision.unheeded)
        message = decision.message
        if decision.verdict == "failed":
            message = messages.failure(decision.reason)  # the detail may quote the output
        elif decision.verdict != "deny" and (steps, unheeded) != (
            decision.steps,
            decision.unheeded,
        ):
            message = self._reworded(decision, steps, unheeded)
        changes = {"steps": steps, "message": message, "unheeded": unheeded}
        return decision.model_copy(update=changes)

    def _excerpt(self, text: str, near_secret: bool) -> str:
        """Words that became no value. They may be a secret, or part of one, that no step shows."""
        if not self._keeps:
            return self._hide(text)
        return MASKED if near_secret else text

    def _reworded(
        self, decision: Decision, steps: tuple[Step, ...], unheeded: tuple[str, ...]
    ) -> str:
        if any(step.action not in self._catalog for step in steps):
            return MASKED
        old = messages.sentence(decision.verdict, decision.steps, self._catalog, decision.unheeded)
        new = messages.sentence(decision.verdict, steps, self._catalog, unheeded)
        return decision.message.replace(old, new) if old in decision.message else new

    def _call(self, call: CallT, secrets: set[Needle], unread: bool) -> CallT:
        parameters = self._values(call.action, call.parameters, secrets, unread)
        if isinstance(call, Call):
            is_named = call.action in self._catalog or self._keeps
            action = call.action if is_named else self._hide(call.action)
            is_safe = self._keeps and not unread
            beside = tuple(_scrub(key, secrets) for key in call.beside if is_safe)
            return replace(call, action=action, parameters=parameters, beside=beside)
        names = dict(zip(call.parameters, parameters, strict=True))
        marks = {
            mark: tuple(names.get(name, name) for name in getattr(call, mark))
            for mark in ("ungrounded", "pasted", "carried")
        }
        near_secret = unread or bool(secrets) or call.action in self._sensitive
        quoting = {
            key: {
                name: self._excerpt(text, near_secret) for name, text in getattr(call, key).items()
            }
            for key in ("questions", "unclear")
        }
        arguments = self._values(call.action, call.arguments, secrets, unread)
        values = {"parameters": parameters, "arguments": arguments, **quoting}
        return Step(**{**dict(call), **marks, **values})

    def _values(
        self, action: str, values: Mapping[str, Any], secrets: set[Needle], unread: bool
    ) -> dict[str, Any]:
        declared = self._catalog[action].properties if action in self._catalog else {}
        kept, scrub = {}, partial(_scrub_leaf, secrets=secrets)
        for index, (name, value) in enumerate(values.items()):
            # A name that the catalog does not declare is the model's text, like any value.
            is_kept = name in declared or (self._keeps and not unread and scrub(name) == name)
            key = name if is_kept else f"{DROPPED}{index}"
            if self._is_sensitive(action, name):
                value = MASKED
            elif _is_choice(value, declared.get(name, {})):
                pass
            elif not self._keeps:
                value = self._hide(value)
            else:
                value = MASKED if unread else _map(value, scrub, scrub)
            kept[key] = value
        return kept

    def _context(
        self, context: Mapping[str, Any], secrets: set[Needle], repeated: RepeatedText, whole: bool
    ) -> dict[str, Any]:
        def kept(leaf: Any, repeats: Callable[[str], bool]) -> Any:
            if (whole or not self._keeps) and repeats(str(leaf)):
                return MASKED if self._keeps else self._hide(leaf)
            return _scrub_leaf(leaf, secrets)

        value, key = (
            partial(kept, repeats=repeated.in_value),
            partial(kept, repeats=repeated.in_key),
        )
        return dict(_map(context, value, key))

    def _is_sensitive(self, action: str, name: str) -> bool:
        if action not in self._catalog:
            return bool(self._sensitive)  # it may be a sensitive action, misspelt or since renamed
        listed = self._sensitive.get(action, ())
        return name in listed or (bool(listed) and name not in self._catalog[action].properties)

    def _secrets(self, calls: Iterable[Step | Call]) -> set[Needle]:
        return {
            Needle.of(leaf)
            for call in calls
            for name, value in call.parameters.items()
            if self._is_sensitive(call.action, name)
            for leaf in _leaves(
                json.dumps(value) if isinstance(value, bool) else value, self._names(call.action)
            )
        }

    def _may_hold_unread_secret(self, trace: Trace) -> bool:
        """Whether a sensitive action was in play, though no call says what its values were."""
        if not self._sensitive or _calls(trace):
            return False
        if trace.screening and not self._sensitive.keys().isdisjoint(trace.screening.actions):
            return True
        if trace.output is None:
            return trace.parsed is not None  # there was output, too large to look at
        output = Haystack(trace.output)
        return any(output.find(name, whole_word=True) for name in self._telltales)

    def _names(self, action: str) -> set[str]:
        """The keys that its schema declares. Any other key of an object is somebody's text."""
        known = self._catalog.get(action)
        return set(_declared(known.parameters)) if known else set()

    def _hide(self, value: Any) -> str:
        if self._key is None:
            return DROPPED
        spelt = value if isinstance(value, str) else json.dumps(value, sort_keys=True, default=str)
        code = hmac.digest(self._key, spelt.encode(errors="surrogatepass"), "sha256")
        return f"hmac:{code[:16].hex()}"


def _calls(trace: Trace) -> tuple[Step | Call, ...]:
    return trace.decision.steps or trace.suppressed


def _is_unread(trace: Trace) -> bool:
    """Whether there was output, and no call says what is in it."""
    return trace.parsed is not None and not _calls(trace)


def _read_key(variable: str) -> bytes:
    key = os.fsencode(os.environ.get(variable, ""))
    if len(key) < _MIN_KEY:
        message = f"`text: hash` needs a key of at least {_MIN_KEY} characters in ${variable}"
        raise ConfigError(Problem("journal", message, "make one with `openssl rand -hex 32`"))
    return key


def _scrub(text: str, secrets: set[Needle], expected: Iterable[Needle] = ()) -> str:
    """Mask the secrets. One that is `expected` and not found is there in other words."""
    if not secrets:
        return text
    if len(secrets) > _MAX_SECRETS:
        return MASKED
    haystack = Haystack(text)
    found = {secret: haystack.find(secret) for secret in secrets}
    if not all(found[secret] for secret in expected):
        return MASKED
    return haystack.cover((span for spans in found.values() for span in spans), MASKED)


def _scrub_leaf(leaf: Any, secrets: set[Needle]) -> Any:
    scrubbed = _scrub(str(leaf), secrets)
    return leaf if scrubbed == str(leaf) else scrubbed


def _is_choice(value: Any, schema: Mapping[str, Any]) -> bool:
    """Whether the value is one of a few that the catalog offers, and so nobody's words."""
    return value is None or isinstance(value, bool) or value in schema.get("enum", ())


def _declared(schema: Any) -> Iterator[str]:
    if isinstance(schema, Mapping):
        if isinstance(properties := schema.get("properties"), Mapping):
            yield from properties
        schema = list(schema.values())
    if isinstance(schema, list | tuple):
        for part in schema:
            yield from _declared(part)


def _leaves(value: Any, declared: Container[str]) -> Iterator[str]:
    if isinstance(value, Mapping):
        value = [*(key for key in value if key not in declared), *value.values()]
    if isinstance(value, list | tuple):
        for item in value:
            yield from _leaves(item, declared)
    elif value is not None and not isinstance(value, bool) and str(value).strip():
        yield str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _map(value: Any, change: Callable[[Any], Any], rename: Callable[[str], str]) -> Any:
    if isinstance(value, Mapping):
        mapped = {}
        for index, (key, item) in enumerate(value.items()):
            name = rename(key)
            mapped[name if name == key else f"{name}{index}"] = _map(item, change, rename)
        return mapped
    if isinstance(value, list | tuple):
        return [_map(item, change, rename) for item in value]
    return value if value is None or isinstance(value, bool) else change(value)


def _is_hidden(value: Any) -> bool:
    return any(mark in repr(value) for mark in (MASKED, DROPPED))
