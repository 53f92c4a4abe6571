"""What may be kept of a decision. Whatever stores or exports one passes it through here.

When it cannot be told which part of a text is secret, all of the text is masked.
"""

import hmac
import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain
from typing import Any, TypeVar

from intent_gate import messages
from intent_gate.catalog import Catalog
from intent_gate.config.recording import JournalConfig
from intent_gate.decision import Decision, Step
from intent_gate.errors import ConfigError, Problem
from intent_gate.records import Call, Trace
from intent_gate.store.journal.spotting import Haystack, Needle
from intent_gate.text import words

MASKED = "[masked]"
DROPPED = "[dropped]"

_MIN_KEY = 16
_MAX_SECRETS = 64
"""Each is searched for in every text, so past this many the texts are masked whole."""
_CODES = frozenset(
    {"step", "action", "status", "verdict", "live", "rule", "policy", "decision", "exception"}
)
"""The keys of an event's detail whose values the gate chose. Any other may quote a person."""

CallT = TypeVar("CallT", Step, Call)


class Masker:
    """Applies the `journal.text` setting and the catalog's `sensitive` lists."""

    def __init__(self, config: JournalConfig, catalog: Catalog) -> None:
        self._catalog = catalog
        self._keeps = config.text == "keep"
        self._key = _read_key(config.key_env) if config.text == "hash" else None
        self._sensitive = {name: a.sensitive for name, a in catalog.items() if a.sensitive}
        names = {*self._sensitive, *chain.from_iterable(self._sensitive.values())}
        self._telltales = [Needle.of(name) for name in names]

    def decision(self, decision: Decision) -> Decision:
        """The decision with its steps and message as they may be kept."""
        return self._decision(decision, self._secrets(decision.steps))

    def context(
        self, context: Mapping[str, Any], decision: Decision, text: str | None = None
    ) -> dict[str, Any]:
        """A context made of JSON values, without what it repeats of the steps or the text."""
        return self._context(context, self._secrets(decision.steps), decision.steps, text)

    def trace(self, trace: Trace, *beside: Trace) -> Trace:
        """The whole trace, less its plan. `beside` are other readings of the same utterance."""
        traces = (trace, *beside)
        calls = [call for each in traces for call in _calls(each)]
        secrets = self._secrets(calls)
        unread = any(map(self._may_hold_unread_secret, traces))
        said, unplaced = trace.request.text, unread or trace.request.holds_secret
        context = self._context(trace.request.context, secrets, calls, said, unplaced)
        own = self._secrets(_calls(trace))
        return replace(
            trace,
            decision=self._decision(trace.decision, secrets, unread),
            request=replace(
                trace.request, text=self._text(said, secrets, secrets, unplaced), context=context
            ),
            output=self._text(trace.output, secrets, own, unread),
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
        message = decision.message
        if decision.verdict == "failed":
            message = messages.failure(decision.reason)  # the detail may quote the output
        elif steps != decision.steps and decision.verdict in ("allow", "confirm"):
            message = self._reworded(decision, steps)
        unheeded = tuple(self._excerpt(part, unread or not is_plain) for part in decision.unheeded)
        changes = {"steps": steps, "message": message, "unheeded": unheeded}
        return decision.model_copy(update=changes)

    def _excerpt(self, text: str, near_secret: bool) -> str:
        """Words that became no value. They may be a secret, or part of one, that no step shows."""
        if not self._keeps:
            return self._hide(text)
        return MASKED if near_secret else text

    def _reworded(self, decision: Decision, steps: tuple[Step, ...]) -> str:
        if any(step.action not in self._catalog for step in steps):
            return MASKED
        old, new = (
            messages.sentence(decision.verdict, s, self._catalog) for s in (decision.steps, steps)
        )
        return decision.message.replace(old, new) if old in decision.message else new

    def _call(self, call: CallT, secrets: set[Needle], unread: bool) -> CallT:
        parameters = self._values(call.action, call.parameters, secrets, unread)
        if isinstance(call, Call):
            is_named = call.action in self._catalog or self._keeps
            action = call.action if is_named else self._hide(call.action)
            return replace(call, action=action, parameters=parameters)
        names = dict(zip(call.parameters, parameters, strict=True))
        marks = {
            mark: tuple(names.get(name, name) for name in getattr(call, mark))
            for mark in ("ungrounded", "pasted", "carried")
        }
        near_secret = unread or bool(secrets) or call.action in self._sensitive
        questions = {name: self._excerpt(q, near_secret) for name, q in call.questions.items()}
        arguments = self._values(call.action, call.arguments, secrets, unread)
        values = {"parameters": parameters, "arguments": arguments, "questions": questions}
        return Step(**{**dict(call), **marks, **values})

    def _values(
        self, action: str, values: Mapping[str, Any], secrets: set[Needle], unread: bool
    ) -> dict[str, Any]:
        declared = self._catalog[action].properties if action in self._catalog else {}
        kept = {}
        for index, (name, value) in enumerate(values.items()):
            # A name that the catalog does not declare is the model's text, like any value.
            key = name if self._keeps or name in declared else f"{DROPPED}{index}"
            if self._is_sensitive(action, name):
                value = MASKED
            elif _is_choice(value, declared.get(name, {})):
                pass
            elif not self._keeps:
                value = self._hide(value)
            else:
                value = MASKED if unread else _map(value, lambda leaf: _scrub_leaf(leaf, secrets))
            kept[key] = value
        return kept

    def _context(
        self,
        context: Mapping[str, Any],
        secrets: set[Needle],
        calls: Iterable[Step | Call],
        text: str | None,
        unread: bool = False,
    ) -> dict[str, Any]:
        if not context or (self._keeps and not secrets and not unread):
            return dict(context)
        values = [leaf for call in calls for v in call.parameters.values() for leaf in _leaves(v)]
        said = set(words(" ".join([text or "", *values])))
        # Some scripts put no spaces between words, so one that is not ASCII may lie in another.
        runs = [word for word in said if not word.isascii()]

        def kept(leaf: Any) -> Any:
            echoes = any(
                word in said or (not word.isascii() and any(word in r or r in word for r in runs))
                for word in words(str(leaf))
            )
            if not self._keeps:
                return self._hide(leaf) if echoes else _scrub_leaf(leaf, secrets)
            if leaf == text:
                return self._text(text, secrets, secrets, unread)
            return MASKED if unread and echoes else _scrub_leaf(leaf, secrets)

        return {key: _map(value, kept) for key, value in context.items()}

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
            for leaf in ([json.dumps(value)] if isinstance(value, bool) else _leaves(value))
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

    def _hide(self, value: Any) -> str:
        if self._key is None:
            return DROPPED
        spelt = value if isinstance(value, str) else json.dumps(value, sort_keys=True, default=str)
        code = hmac.digest(self._key, spelt.encode(errors="surrogatepass"), "sha256")
        return f"hmac:{code[:16].hex()}"


def _calls(trace: Trace) -> tuple[Step | Call, ...]:
    return trace.decision.steps or trace.suppressed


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


def _leaves(value: Any) -> Iterator[str]:
    if isinstance(value, Mapping):
        value = list(value.values())
    if isinstance(value, list | tuple):
        for item in value:
            yield from _leaves(item)
    elif value is not None and not isinstance(value, bool) and str(value).strip():
        yield str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _map(value: Any, change: Callable[[Any], Any]) -> Any:
    if isinstance(value, Mapping):
        return {key: _map(item, change) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_map(item, change) for item in value]
    return value if value is None or isinstance(value, bool) else change(value)
