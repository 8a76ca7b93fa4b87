"""A chat on FastAPI and pydantic-ai. It has one user and no sign-in, so it listens on loopback only."""

import os
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import uvicorn
from fastapi import Depends, FastAPI, Request, Response
from fastapi.middleware.trustedhost import TrustedHostMiddleware
from fastapi.staticfiles import StaticFiles
from fastmcp import Client
from fastmcp.client.transports import StdioTransport
from mcp.client.extension import advertise
from pydantic import BaseModel
from pydantic_ai import Agent
from pydantic_ai.mcp import MCPToolset
from pydantic_ai.messages import ModelRequest, UserPromptPart
from pydantic_ai.ui import UIAdapter
from pydantic_ai.ui.ag_ui import AGUIAdapter
from pydantic_ai.ui.vercel_ai import VercelAIAdapter

import widgets
from scripted_model import scripted_model

HERE = Path(__file__).parent

# Without this, a server may not offer its widgets.
shows_widgets = advertise("io.modelcontextprotocol/ui", {"mimeTypes": ["text/html;profile=mcp-app"]})
transport = StdioTransport(sys.executable, [str(HERE / "packing_server.py")])
# The id becomes each event's serverId, by which the page picks a host.
packing = MCPToolset(Client(transport, extensions=[shows_widgets]), id="packing")
agent = Agent(os.environ.get("MODEL") or scripted_model, toolsets=[packing])


@asynccontextmanager
async def connected(_: FastAPI) -> AsyncIterator[None]:
    async with packing:
        yield


app = FastAPI(lifespan=connected, openapi_url=None)
# Another site could otherwise point a name of its own at this machine.
app.add_middleware(TrustedHostMiddleware, allowed_hosts=["127.0.0.1", "localhost"])


@app.api_route("/api/widgets", methods=["GET", "POST"])
async def widget_route(request: Request) -> Response:
    return await widgets.handle(request, packing)


class Context(BaseModel):
    description: str
    value: str


class Turn(BaseModel):
    context: list[Context] = []


def run(adapter: UIAdapter[Any, Any, Any, Any, Any], turn: Turn) -> Response:
    """No adapter gives `context` to the model. Widgets wrote it, so it is no part of the instructions."""
    last = adapter.messages[-1] if adapter.messages else None
    if isinstance(last, ModelRequest):
        notes = [UserPromptPart(f"{entry.description}\n{entry.value}") for entry in turn.context]
        last.parts = [*last.parts, *notes]
    return adapter.streaming_response(adapter.run_stream())


@app.post("/api/ag-ui", dependencies=[Depends(widgets.refuse_other_sites)])
async def ag_ui(request: Request, turn: Turn) -> Response:
    return run(await AGUIAdapter.from_request(request, agent=agent), turn)


@app.post("/api/ai-sdk", dependencies=[Depends(widgets.refuse_other_sites)])
async def ai_sdk(request: Request, turn: Turn) -> Response:
    return run(await VercelAIAdapter.from_request(request, agent=agent, sdk_version=6), turn)


app.mount("/", StaticFiles(directory=HERE / "../../build/python", html=True))

if __name__ == "__main__":
    uvicorn.run(app, host="127.0.0.1", port=int(os.environ.get("PORT", "8000")), access_log=False)
