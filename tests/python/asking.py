"""A server on the official Python SDK whose tool asks the user.

Its arguments are a widget's HTML file and, to serve HTTP on a free port in place of stdio, --http.
"""

import sys
from pathlib import Path
from typing import Annotated

import uvicorn
from mcp.server.mcpserver import Elicit, ElicitationResult, MCPServer, Resolve
from pydantic import BaseModel

server = MCPServer("Python files")


class Sure(BaseModel):
    reason: str
    copies: int | None = None


def confirm(folder: str) -> Elicit[Sure]:
    return Elicit(f"Delete {folder}?", Sure)


@server.tool(title="Delete files")
def delete(folder: str, answer: Annotated[ElicitationResult[Sure], Resolve(confirm)]) -> str:
    if answer.action == "accept":
        return f"Deleted {folder}" if answer.data.reason == "old" else "Another reason came"
    return f"Kept {folder}: {answer.action}"


@server.tool(meta={"ui": {"resourceUri": "ui://files/list"}})
def show() -> str:
    return "Shown"


@server.resource("ui://files/list", mime_type="text/html;profile=mcp-app")
def widget() -> str:
    return Path(sys.argv[1]).read_text(encoding="utf-8")


if "--http" in sys.argv:
    uvicorn.run(server.streamable_http_app(), host="127.0.0.1", port=0, access_log=False)
else:
    server.run()
