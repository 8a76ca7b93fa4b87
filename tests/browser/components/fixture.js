// A page's view of a small server, whose widget is the real SDK's `App`.
import { bundle } from "../../support/bundle.js";

const widget = await bundle(`
  import { App } from "@modelcontextprotocol/ext-apps";
  const app = (window.app = new App({ name: "widget", version: "1" }));
  window.seen = [];
  app.ontoolinputpartial = (input) => seen.push(["partial", input.arguments]);
  app.ontoolinput = (input) => seen.push(["input", input.arguments]);
  app.ontoolresult = (result) => seen.push(["result", result.content[0].text]);
  app.ontoolcancelled = ({ reason }) => seen.push(["cancelled", reason]);
  app.onteardown = async () => (await app.callServerTool({ name: "plain", arguments: { saved: true } }), {});
  app.connect();
`);

export const fixtureScript = `
  const html = ${JSON.stringify(`<!doctype html><p>Widget</p><script type="module">${widget}</script>`)};
  const tool = (name, resourceUri) => ({ name, inputSchema: { type: "object" }, _meta: resourceUri && { ui: { resourceUri } } });
  window.hostInfo = { name: "test", version: "1" };
  window.text = (text) => ({ content: [{ type: "text", text }] });
  window.calls = [];
  window.makeClient = (account) => ({
    listTools: async () => ({ tools: [tool("card", "ui://card"), tool("broken", "ui://broken"), tool("plain")] }),
    async readResource({ uri }) {
      await window.gate;
      if (uri === "ui://broken") throw new Error("No such resource");
      return { contents: [{ uri, mimeType: "text/html;profile=mcp-app", text: html }] };
    },
    callTool: async (call) => (calls.push({ account, ...call.arguments }), text("called")),
  });
`;

export const say = (frame, text) =>
  frame.run((text) => window.app.sendMessage({ role: "user", content: [{ type: "text", text }] }), text);

/** What the widget has been sent, once that is `count` things. */
export const seenBy = (frame, count) =>
  frame.until((count) => window.seen.length >= count && window.seen, count);
