// Draws its result, offers the model a tool, and logs when it has drawn itself in a panel.
import { App } from "@modelcontextprotocol/ext-apps";

const capabilities = { tools: {}, availableDisplayModes: ["inline", "fullscreen"] };
const app = new App({ name: "bench", version: "1" }, capabilities, { autoResize: false });
const report = (data) => requestAnimationFrame(() => app.sendLog({ level: "info", data }));

app.ontoolresult = ({ content }) => {
  document.body.append(content[0].text);
  report("drawn");
};
app.onhostcontextchanged = ({ displayMode }) => displayMode === "fullscreen" && report("in panel");
app.onlisttools = () => ({ tools: [{ name: "read", inputSchema: { type: "object" } }] });
app.oncalltool = () => ({ content: [{ type: "text", text: "Read" }] });
app.onteardown = () => ({});
app.connect();
