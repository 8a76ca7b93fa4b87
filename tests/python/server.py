"""A server as its author would write it, on the official Python SDK and Pydantic."""

from enum import Enum
from typing import Annotated, Literal

from mcp.server.mcpserver import MCPServer
from pydantic import BaseModel, Field

server = MCPServer("Python trips")

PAGE = """<!doctype html>
<html>
<head></head>
<body>
<script>
const say = (message) => parent.postMessage({ jsonrpc: "2.0", ...message }, "*");
addEventListener("message", ({ data }) => {
  if (data.id === 1) say({ method: "ui/notifications/initialized" });
  if (data.method === "ui/notifications/tool-result") document.body.append(JSON.stringify(data.params.structuredContent));
});
const appInfo = { name: "trip", version: "1" };
say({ id: 1, method: "ui/initialize", params: { appInfo, appCapabilities: {}, protocolVersion: "2026-01-26" } });
</script>
"""


class Pace(str, Enum):
    slow = "slow"
    fast = "fast"


class Stop(BaseModel):
    city: str
    nights: int = 1
    side_trip: "Stop | None" = None


class Train(BaseModel):
    by: Literal["train"]
    first_class: bool = False


class Car(BaseModel):
    by: Literal["car"]
    seats: int


class Trip(BaseModel):
    stops: list[Stop]
    travel: Train | Car
    pace: Pace | None
    budget: float | None
    notes: str


@server.resource("ui://trips/plan", mime_type="text/html;profile=mcp-app")
def page() -> str:
    return PAGE


@server.tool(meta={"ui": {"resourceUri": "ui://trips/plan"}})
def plan(
    stops: list[Stop],
    travel: Annotated[Train | Car, Field(discriminator="by")],
    pace: Pace | None = None,
    budget: float | None = 100,
    notes: Annotated[str, Field(description="Anything else, at any length.")] = "",
) -> Trip:
    """Plans a trip."""
    return Trip(stops=stops, travel=travel, pace=pace, budget=budget, notes=notes)


@server.tool(meta={"ui": {"resourceUri": "ui://trips/plna"}})
def mistyped() -> str:
    return "No widget"


server.run()
