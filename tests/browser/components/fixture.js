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
  app.onteardown = async () => {
    parent.postMessage({ jsonrpc: "2.0", id: "last", method: "ui/set-view-state", params: { state: { last: true } } }, "*");
    await app.callServerTool({ name: "plain", arguments: { saved: true } });
    return {};
  };
  app.connect();
`);

export const fixtureScript = `
  const html = ${JSON.stringify(`<!doctype html><p>Widget</p><script type="module">${widget}</script>`)};
  // Its script is on an origin that no policy grants. \`startLate\` stands for one that comes after all.
  const blocked = '<script src="' + location.origin + '/app.js"></script>' + html.replace('type="module"', 'id="late" type="text/plain"') +
    '<script>startLate = () => document.body.append(Object.assign(document.createElement("script"), { type: "module", text: late.text }))</script>';
  const tool = (name, resourceUri) => ({ name, inputSchema: { type: "object" }, _meta: resourceUri && { ui: { resourceUri } } });
  window.hostInfo = { name: "test", version: "1" };
  window.text = (text) => ({ content: [{ type: "text", text }] });
  window.calls = [];
  // Its first sign-in fails, and the user never finishes the second.
  window.hostThatWantsSignIn = () => {
    let tries = 0;
    const signIn = () => (tries++ ? new Promise(() => {}) : Promise.reject(new Error("No new tab")));
    const error = Object.assign(new Error("Sign in"), { code: "sign-in-needed", account: { signIn, whenSignedIn() {} } });
    return { mount: () => Promise.reject(error) };
  };
  window.makeClient = (account) => ({
    listTools: async () => ({ tools: [tool("card", "ui://card"), tool("broken", "ui://broken"), tool("plain"), tool("blocked", "ui://blocked")] }),
    async readResource({ uri }) {
      await window.gate;
      if (uri === "ui://broken" && !window.isMended) throw new Error("No such resource");
      const text = uri === "ui://blocked" ? blocked : html;
      return { contents: [{ uri, mimeType: "text/html;profile=mcp-app", text }] };
    },
    callTool: async (call) => (calls.push({ account, ...call.arguments }), text("called")),
  });
`;

export const say = (frame, text) =>
  frame.run((text) => window.app.sendMessage({ role: "user", content: [{ type: "text", text }] }), text);

/** What the widget has been sent, once that is `count` things. */
export const seenBy = (frame, count) =>
  frame.until((count) => window.seen.length >= count && window.seen, count);
