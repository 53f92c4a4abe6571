"""Rendering a model's own chat template, with thinking off and markers in place of the messages."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NoReturn

from jinja2 import TemplateError, nodes
from jinja2.ext import Extension, loopcontrols
from jinja2.parser import Parser
from jinja2.sandbox import ImmutableSandboxedEnvironment

NO_THINKING = {"enable_thinking": False, "thinking": False, "thinking_budget": 0}
"""The switch has another name in each family of models."""
TODAY = datetime(2026, 1, 1, tzinfo=UTC)
"""What a template is told. With the real date, answers and cached prefixes would change daily."""

_MARKER = re.compile("\x00([0-9]+)\x00")


class ChatFormat:
    def __init__(self, source: str, bos: str, eos: str) -> None:
        """Raises TemplateError, as `frame` does."""
        jinja = ImmutableSandboxedEnvironment(
            trim_blocks=True, lstrip_blocks=True, extensions=[loopcontrols, _Generation]
        )
        jinja.globals.update(NO_THINKING, bos_token=bos, eos_token=eos)
        jinja.globals.update(raise_exception=_refuse, strftime_now=TODAY.strftime)
        self._template = jinja.from_string(source)

    def frame(self, roles: Sequence[str]) -> list[str | int]:
        """The template's own text, and between its pieces the index of the message that goes there.

        The last piece ends where the answer begins.
        """
        *frame, opening = self._render(roles, add_generation_prompt=True)
        if not set(frame).issuperset(range(len(roles))) or frame[-1] != len(roles) - 1:
            _refuse("it drops a message")
        return [*frame, self._past_thinking(str(opening), roles)]

    def _past_thinking(self, opening: str, roles: Sequence[str]) -> str:
        """Some models have no switch, so their thinking is ended before it begins."""
        if opening.rstrip().endswith("<think>"):
            return f"{opening}\n</think>\n\n"
        try:
            further = str(self._render([*roles, "assistant"])[-3])
        except (TemplateError, IndexError):
            return opening
        # What the template writes before a finished answer may go further: to Harmony's `final`.
        goes_on = further.startswith(opening) and further[len(opening) :].strip()
        return further if goes_on else opening

    def _render(self, roles: Sequence[str], add_generation_prompt: bool = False) -> list[str | int]:
        messages = [{"role": role, "content": f"\x00{i}\x00"} for i, role in enumerate(roles)]
        try:
            text = self._template.render(
                messages=messages, add_generation_prompt=add_generation_prompt
            )
        except Exception as error:  # a template is a program, and may raise anything
            raise TemplateError(str(error)) from None
        return [int(part) if i % 2 else part for i, part in enumerate(_MARKER.split(text))]


class _Generation(Extension):
    """`{% generation %}` marks what a trainer should learn from. It changes no text."""

    tags = {"generation"}  # noqa: RUF012

    def parse(self, parser: Parser) -> list[nodes.Node]:
        next(parser.stream)
        return parser.parse_statements(("name:endgeneration",), drop_needle=True)


def _refuse(message: str) -> NoReturn:
    raise TemplateError(message)
