"""A scripted model, for testing what is built on a gate without loading a real one."""

import json
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from intent_gate.config import Decoding
from intent_gate.errors import Failure
from intent_gate.models import CallBudget, Completion, Message

__all__ = ["ScriptedModel", "calls", "cut_off"]


def calls(*steps: tuple[str, Mapping[str, Any]]) -> str:
    """A well-formed plan: `calls(("lights.set", {"change": "off"}))`, or `calls()` for none."""
    return json.dumps({"steps": [{"action": a, "parameters": dict(p)} for a, p in steps]})


def cut_off(text: str) -> Completion:
    """An answer that ran out of tokens."""
    return Completion(text, cut_off=True)


class ScriptedModel:
    """Stands in for the language model: `Gate.from_config(model=ScriptedModel(…), screen="off")`.

    The script is one answer for everything, a list of answers whose last one repeats, a mapping
    from utterance to answer, or a function of the utterance. An answer that is an exception is
    raised.
    """

    def __init__(
        self,
        script: str | Sequence[Any] | Mapping[str, Any] | Callable[[str], Any],
        *,
        delay: float = 0,
        name: str = "scripted",
    ) -> None:
        self._script = [script] if isinstance(script, str) else script
        self._delay = delay
        self.fingerprint = name
        self.prompts: list[Sequence[Message]] = []
        """The messages of each call so far."""

    def complete(
        self,
        messages: Sequence[Message],
        schema: Mapping[str, Any] | None,
        decoding: Decoding,
        budget: CallBudget,
    ) -> Completion:
        self.prompts.append(messages)
        if self._delay:
            time.sleep(min(self._delay, budget.remaining()))
            budget.remaining()
        answer = self._answer(messages[-1].content)
        if isinstance(answer, BaseException):
            raise answer
        return answer if isinstance(answer, Completion) else Completion(answer)

    def close(self) -> None:
        """There is nothing to free."""

    def _answer(self, utterance: str) -> Any:
        if callable(self._script):
            return self._script(utterance)
        if not isinstance(self._script, Mapping):
            return self._script[min(len(self.prompts), len(self._script)) - 1]
        if utterance not in self._script:
            raise Failure("model_error", f"the script has no answer for {utterance!r}")
        return self._script[utterance]
