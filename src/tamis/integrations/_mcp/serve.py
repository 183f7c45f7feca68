"""Tamis as an MCP server on standard input and output."""

from typing import Any

import anyio
import mcp_types as types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from tamis import __version__
from tamis._config.load import Config
from tamis.integrations._hooks.failure import explain
from tamis.integrations._mcp.tools import TOOLS, Tools


def build_server(config: Config) -> Server[Any]:
    """On the low-level API, whose errors are ours to word: the other's validation quotes the arguments."""
    tools = Tools.of(config)

    async def list_tools(context: object, params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[types.Tool.model_validate(tool) for tool in TOOLS])

    async def call_tool(context: object, params: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            answer = await anyio.to_thread.run_sync(tools.call, params.name, params.arguments or {})
        except Exception as error:
            return types.CallToolResult(content=[types.TextContent(text=explain(error))], is_error=True)
        return types.CallToolResult(content=[types.TextContent(text=answer.text)], structured_content=answer.data)

    return Server("tamis", version=__version__, on_list_tools=list_tools, on_call_tool=call_tool)


def serve(config: Config) -> None:
    async def run() -> None:
        server = build_server(config)
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    anyio.run(run)
