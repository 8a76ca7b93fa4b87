"""An MCP server with one widget: a packing list."""

from pathlib import Path

from mcp.server.mcpserver import MCPServer
from mcp.types import CallToolResult, TextContent

WIDGET = "ui://packing/list"
server = MCPServer("Packing", log_level="WARNING")
packed: set[str] = set()


@server.resource(WIDGET, mime_type="text/html;profile=mcp-app")
def widget() -> str:
    return (Path(__file__).parent / "packing_widget.html").read_text(encoding="utf-8")


@server.resource("notes://passport")
def passport() -> str:
    """A resource that is not for widgets."""
    return "Passport X1234567"


@server.tool(meta={"ui": {"resourceUri": WIDGET}})
def show_list(title: str, items: list[str]) -> CallToolResult:
    """Shows the user a packing list that they can tick."""
    text = TextContent(type="text", text=f"Showing {title}, with {len(items)} items.")
    return CallToolResult(content=[text], _meta={"tip": "Roll your clothes to save room."})


@server.tool(meta={"ui": {"visibility": ["app"]}})
def pack(changes: dict[str, bool] | None = None) -> dict[str, list[str]]:
    """Ticks or unticks items, and gives all that are packed."""
    for item, is_packed in (changes or {}).items():
        (packed.add if is_packed else packed.discard)(item)
    return {"packed": sorted(packed)}


@server.tool(meta={"ui": {"visibility": ["model"]}})
def count_packed() -> int:
    """Says how many items are packed. Only the model may ask."""
    return len(packed)


if __name__ == "__main__":
    server.run()
