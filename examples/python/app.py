"""A chat on FastAPI and pydantic-ai. It has one user and no sign-in, so it listens on loopback only."""

import os
import sys
from pathlib import Path
from typing import Any

import uvicorn
from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.middleware.trustedhost import TrustedHostMiddleware
from fastapi.staticfiles import StaticFiles
from fastmcp import Client
from fastmcp.client.transports import StdioTransport
from mcp.client.extension import advertise
from pydantic import ValidationError
from pydantic_ai import Agent, UserError
from pydantic_ai.mcp import MCPToolset
from pydantic_ai.messages import ModelMessage, UserPromptPart
from pydantic_ai.ui import UIAdapter
from pydantic_ai.ui.ag_ui import AGUIAdapter
from pydantic_ai.ui.vercel_ai import VercelAIAdapter

import widgets
from scripted_model import scripted_model

HERE = Path(__file__).parent
MOST_CHAT_BYTES = 32 * 1024 * 1024
MOST_HISTORY_CHARACTERS = 500_000

# Without this, a server may not offer its widgets.
shows_widgets = advertise("io.modelcontextprotocol/ui", {"mimeTypes": ["text/html;profile=mcp-app"]})
# It keeps the server's process between requests, and starts another when that has died.
transport = StdioTransport(sys.executable, [str(HERE / "packing_server.py")], keep_alive=True)


def packing() -> MCPToolset:
    """A toolset for one request, since one that stays entered keeps a dead connection."""
    # The id becomes each event's serverId, by which the page picks a host.
    return MCPToolset(Client(transport, extensions=[shows_widgets]), id="packing")


agent = Agent(os.environ.get("MODEL") or scripted_model)
app = FastAPI(openapi_url=None)
# Another site could otherwise point a name of its own at this machine.
app.add_middleware(TrustedHostMiddleware, allowed_hosts=["127.0.0.1", "localhost"])


@app.api_route("/api/widgets", methods=["GET", "POST"])
async def widget_route(request: Request) -> Response:
    return await widgets.handle(request, packing())


def drop_oldest_turns(messages: list[ModelMessage]) -> None:
    """Half of the budget goes at once, and always the same turns, so most requests extend the last."""
    turns: list[list[ModelMessage]] = []
    sizes: list[int] = []
    for message in messages:
        if not turns or all(isinstance(part, UserPromptPart) for part in message.parts):
            if sum(sizes) > MOST_HISTORY_CHARACTERS:
                while sum(sizes) > MOST_HISTORY_CHARACTERS / 2:
                    del turns[0], sizes[0]
            turns.append([])
            sizes.append(0)
        turns[-1].append(message)
        sizes[-1] += sum(len(str(getattr(part, "content", ""))) for part in message.parts)
    messages[:] = [message for turn in turns for message in turn]


def has_approvals(adapter: UIAdapter[Any, Any, Any, Any, Any]) -> bool:
    try:
        return adapter.deferred_tool_results is not None
    except UserError:
        return True


async def run(request: Request, kind: type[UIAdapter[Any, Any, Any, Any, Any]], **options: Any) -> Response:
    widgets.refuse_other_sites(request)
    body = await widgets.read_body(request, MOST_CHAT_BYTES)
    try:
        run_input = kind.build_run_input(body)
    except ValidationError:
        raise HTTPException(400, "The body is not a turn of a chat.") from None
    # With no scheme allowed, the page cannot have this server or the provider fetch an address.
    adapter = kind(agent=agent, run_input=run_input, allowed_file_url_schemes=frozenset(), **options)
    # pydantic-ai runs any call that the page says was approved. This chat never asks for approval.
    if has_approvals(adapter):
        raise HTTPException(400, "This chat takes no approvals.")
    drop_oldest_turns(adapter.messages)
    return adapter.streaming_response(adapter.run_stream(toolsets=[packing()]))


@app.post("/api/ag-ui")
async def ag_ui(request: Request) -> Response:
    return await run(request, AGUIAdapter)


@app.post("/api/ai-sdk")
async def ai_sdk(request: Request) -> Response:
    return await run(request, VercelAIAdapter, sdk_version=6)


app.mount("/", StaticFiles(directory=HERE / "../../build/python", html=True))

if __name__ == "__main__":
    uvicorn.run(app, host="127.0.0.1", port=int(os.environ.get("PORT", "8000")), access_log=False)
