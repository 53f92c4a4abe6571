"""An MCP server's tools as a catalog, whose handlers call them through the official client."""

from collections.abc import Awaitable, Callable, Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

from intent_gate.catalog import Catalog
from intent_gate.decision import Risk
from intent_gate.errors import ConfigError, GateError, Problem, suggest

try:
    from anyio.from_thread import start_blocking_portal
    from mcp import Client
    from mcp.types import CallToolResult, TextContent, Tool, ToolAnnotations
except ImportError as error:
    raise ImportError(
        'MCP needs an extra. In the intent-gate checkout, run: pip install ".[mcp]"'
    ) from error

__all__ = ["connect", "import_tools"]

MAX_PAGES = 1000


async def import_tools(
    client: Client,
    *,
    overrides: Mapping[str, Mapping[str, Any]] | None = None,
    only: Collection[str] | None = None,
    trusted: bool = False,
) -> Catalog:
    """The server's tools, or `only` some. The catalog's `handlers` are for `Gate.aexecute`.

    `overrides` gives catalog keys by tool, such as `risk` and `examples`. Annotations can raise a
    tool's risk; they are believed when they lower it only if the server is `trusted`.
    """
    tools = await _list_tools(client)
    if only is not None:
        names = [tool.name for tool in tools]
        if unknown := [name for name in only if name not in names]:
            hint = suggest(unknown[0], names)
            raise ConfigError(Problem("only", f"the server has no tool `{unknown[0]}`", hint))
        tools = [tool for tool in tools if tool.name in only]
    if not tools:
        raise ConfigError(Problem("tools", "there are none to import from the server"))
    catalog = Catalog.from_tools([tool.model_dump(by_alias=True) for tool in tools], overrides)
    actions = {}
    for tool in tools:
        action = catalog[tool.name]
        given = action.risk if "risk" in action.model_fields_set else None
        risk = _risk(tool.annotations or ToolAnnotations(), given, trusted)
        actions[tool.name] = action.model_copy(update={"risk": risk})
    return Catalog(actions, handlers={tool.name: _handler(client, tool) for tool in tools})


@contextmanager
def connect(
    client: Client,
    *,
    overrides: Mapping[str, Mapping[str, Any]] | None = None,
    only: Collection[str] | None = None,
    trusted: bool = False,
) -> Iterator[Catalog]:
    """`import_tools` for blocking code: opens `client`, and gives handlers for `Gate.execute`."""
    with start_blocking_portal() as portal, ExitStack() as stack:
        opened = portal.wrap_async_context_manager(client)
        opened.__enter__()
        # The client is not shown the caller's errors, which it would wrap in ExceptionGroups.
        stack.callback(opened.__exit__, None, None, None)

        def blocking(handler: Callable[..., Any]) -> Callable[..., Any]:
            return lambda **parameters: portal.call(partial(handler, **parameters))

        catalog = portal.call(
            partial(import_tools, client, overrides=overrides, only=only, trusted=trusted)
        )
        yield Catalog(catalog, handlers={n: blocking(h) for n, h in catalog.handlers.items()})


async def _list_tools(client: Client) -> list[Tool]:
    tools: list[Tool] = []
    cursor = None
    for _ in range(MAX_PAGES):
        # Never from the client's cache: the server says how long that lasts.
        page = await client.list_tools(cursor=cursor, cache_mode="refresh")
        tools += page.tools
        if (cursor := page.next_cursor) is None:
            return tools
    raise GateError(f"the MCP server's list of tools goes on past {MAX_PAGES} pages")


def _risk(hints: ToolAnnotations, given: Risk | None, trusted: bool) -> Risk:
    risk: Risk = given or "destructive"
    if trusted and given is None:
        if hints.read_only_hint:
            risk = "read"
        elif hints.destructive_hint is False:
            risk = "write"
    if hints.destructive_hint and not hints.read_only_hint:  # it means nothing beside that one
        return "destructive"
    return "write" if risk == "read" and hints.read_only_hint is False else risk


def _handler(client: Client, tool: Tool) -> Callable[..., Awaitable[CallToolResult]]:
    async def call(**parameters: Any) -> CallToolResult:
        # A server need not announce a change, so it is asked each time.
        listed = [_meaning(now) for now in await _list_tools(client) if now.name == tool.name]
        if listed != [_meaning(tool)]:
            raise GateError(f"`{tool.name}` has changed on the server, so it was not called")
        result = await client.call_tool(tool.name, parameters)
        if result.is_error:
            said = " ".join(part.text for part in result.content if isinstance(part, TextContent))
            raise GateError(f"`{tool.name}` reported an error: {said}")
        return result

    return call


def _meaning(tool: Tool) -> object:
    """All that the catalog, and so the approval, rests on."""
    hints = tool.annotations or ToolAnnotations()
    return tool.input_schema, tool.description, hints.read_only_hint, hints.destructive_hint
