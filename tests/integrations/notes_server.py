"""An MCP server over stdio. It lists the tools in a JSON file two to a page, and logs each call."""

import json
import sys
from pathlib import Path

import anyio
from mcp.server import Server
from mcp.server.stdio import stdio_server
from mcp.types import CallToolResult, ListToolsResult, TextContent, Tool


def serve(folder):
    async def list_tools(_, params):
        tools = [Tool.model_validate(t) for t in json.loads((folder / "tools.json").read_text())]
        start = int(params and params.cursor or 0)  # noqa: RUF021
        more = str(start + 2) if start + 2 < len(tools) else None
        # The long lifetime invites the client to cache a list that will go out of date.
        return ListToolsResult(tools=tools[start : start + 2], next_cursor=more, ttl_ms=3_600_000)

    async def call_tool(_, params):
        with (folder / "calls.jsonl").open("a") as log:
            print(json.dumps([params.name, params.arguments]), file=log)
        broken = params.name == "sync"
        text = "the disk is full" if broken else f"{params.name} done"
        return CallToolResult(content=[TextContent(text=text)], is_error=broken)

    return Server("notes", on_list_tools=list_tools, on_call_tool=call_tool)


async def main():
    server = serve(Path(sys.argv[1]))
    async with stdio_server() as streams:
        await server.run(*streams, server.create_initialization_options())


if __name__ == "__main__":
    anyio.run(main)
