"""The route that one writes first, with the example's own MCP server behind it."""

import os
import sys
from pathlib import Path

import uvicorn
from fastapi import FastAPI, Request

sys.path.insert(0, str(Path(__file__).parents[2] / "examples/python"))
from app import packing as new_toolset

packing = new_toolset()
app = FastAPI()


@app.get("/api/widgets")
async def read(uri: str):
    return {"result": await packing.read_resource_for_app(uri)}


@app.post("/api/widgets")
async def post(request: Request):
    body = await request.json()
    params = body.get("params", {})
    if body["method"] == "tools/list":
        tools = await packing.list_tools()
        return {"result": {"tools": [tool.model_dump(by_alias=True, exclude_none=True) for tool in tools]}}
    if body["method"] == "tools/call":
        return {"result": await packing.call_tool_for_app(params["name"], params.get("arguments"))}
    return await read(params["uri"])


uvicorn.run(app, host="127.0.0.1", port=int(os.environ["PORT"]), access_log=False)
