"""The route through which a page's widgets reach one MCP server.

Any script on the page can call it, so it gives every caller only what a widget may have.
It does not know who is asking: put your sign-in in front, and give each user their own toolset.
"""

import asyncio
import json
import logging
from typing import Any

from fastapi import HTTPException, Request
from fastapi.responses import JSONResponse
from mcp.types import Tool
from pydantic_ai.mcp import MCPError, MCPToolset

MOST_BYTES = 4 * 1024 * 1024
MOST_SECONDS = 60


def refuse_other_sites(request: Request) -> None:
    """The user's cookies go with a request from any site, and from a widget's own frame."""
    origin, site = request.headers.get("origin"), request.headers.get("sec-fetch-site")
    if site is not None:
        is_own = origin != "null" and site in ("same-origin", "none")
    else:
        is_own = origin is None or origin.partition("://")[2] == request.headers.get("host")
    if not is_own:
        raise HTTPException(403, "The request comes from another site.")


async def read_body(request: Request, most_bytes: int = MOST_BYTES) -> bytes:
    # Another site can send any other type with no preflight.
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        raise HTTPException(415, "The body must be application/json.")
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > most_bytes:
            raise HTTPException(413, "The body is too large.")
    return bytes(body)


async def read_json(request: Request) -> Any:
    body = await read_body(request)
    try:
        return json.loads(body)
    except (ValueError, RecursionError):
        raise HTTPException(400, "The body is not JSON.") from None


def listed(tool: Tool) -> dict[str, Any] | None:
    """What a page may know of a tool. Of a model-only one, that is just where its widget is."""
    match (tool.meta or {}).get("ui"):
        case {"visibility": [*audience]} if "app" in audience:
            pass
        case {"visibility": [*audience], "resourceUri": str(uri)} if "model" in audience:
            ui = {"resourceUri": uri, "visibility": ["model"]}
            return {"name": tool.name, "title": tool.title or tool.name, "_meta": {"ui": ui}}
        case {"visibility": visibility} if visibility is not None:
            return None
    return tool.model_dump(mode="json", by_alias=True, exclude_none=True)


async def answer(toolset: MCPToolset, message: Any) -> dict[str, Any]:
    """Each case passes on only the members that it has looked at."""
    match message:
        case {"method": "tools/list"}:
            return {"tools": [entry for tool in await toolset.list_tools() if (entry := listed(tool))]}
        case {"method": "tools/call", "params": {"name": str(name), **params}}:
            arguments: Any = params.get("arguments")
            for tool in await toolset.list_tools():
                if tool.name == name and "inputSchema" in (listed(tool) or {}):
                    return await toolset.call_tool_for_app(name, arguments)
            raise MCPError("That tool is not open to widgets.", -32602)
        case {"method": "resources/read", "params": {"uri": str(uri)}}:
            # read_resource_for_app itself reads any URI.
            if not uri.startswith("ui://"):
                raise MCPError("Only ui:// resources are open to widgets.", -32602)
            return await toolset.read_resource_for_app(uri)
    raise MCPError("The route does not offer that.", -32601)


async def answer_connected(toolset: MCPToolset, message: Any) -> dict[str, Any]:
    async with toolset:
        return await answer(toolset, message)


async def handle(request: Request, toolset: MCPToolset) -> JSONResponse:
    """Answers `remoteClient`. Send it GET and POST."""
    refuse_other_sites(request)
    if request.method == "GET":
        message = {"method": "resources/read", "params": {"uri": request.query_params.get("uri")}}
    else:
        message = await read_json(request)
    try:
        reply = {"result": await asyncio.wait_for(answer_connected(toolset, message), MOST_SECONDS)}
    except MCPError as error:
        reply = {"error": {"code": error.code, "message": error.message}}
    except Exception as error:
        # Its text can hold the server's address or a credential, so neither the page nor the log gets it.
        logging.getLogger(__name__).error("A widget's request failed with %s.", type(error).__name__)
        reply = {"error": {"code": -32603, "message": "The MCP server did not answer."}}
    return JSONResponse(reply, headers={"cache-control": "no-store", "x-content-type-options": "nosniff"})
