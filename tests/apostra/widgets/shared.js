import { App } from "@modelcontextprotocol/ext-apps";

const CAPABILITY = "scope3/storefront-v3-page-capability";

export const app = new App({ name: document.title, version: "1" });
/** What the host has sent, for tests to read. */
export const seen = (window.seen = { contextChanges: [], results: [] });
window.app = app;

export const $ = (selector) => document.querySelector(selector);
export const say = (text) => ($("#status").textContent = text);
export const sayFailure = (error) => say(`Failed: ${error.message}`);

export function card(content, hue) {
  const item = document.createElement("li");
  item.style.setProperty("--hue", hue);
  item.append(content);
  return item;
}

export async function call(params) {
  const result = await app.callServerTool(params);
  seen.results.push(result);
  if (result.isError) throw Object.assign(new Error(), result.structuredContent.error);
  return result;
}

/** Connects, and hands the first result to `draw`, with a way to call the page's own tools. */
export async function start(launchTool, draw) {
  const applyTheme = ({ theme }) => theme && (document.documentElement.style.colorScheme = theme);
  let capability;

  const withCapability = (name, input) =>
    call({
      name,
      arguments: { ...input, _scope3PageCapability: capability },
      _meta: { [CAPABILITY]: capability },
    });
  const pageCall = (name, input) =>
    withCapability(name, input).catch(async (error) => {
      if (error.code !== "ACCESS_DENIED") throw error;
      capability = (await call({ name: launchTool, arguments: seen.input }))._meta[CAPABILITY];
      return withCapability(name, input);
    });

  app.ontoolinput = (input) => (seen.input = input.arguments);
  app.ontoolresult = (result) => {
    if (seen.launch) return;
    seen.launch = result;
    capability = result._meta?.[CAPABILITY];
    if (seen.input && capability && result.structuredContent) draw(result.structuredContent, pageCall);
    else say("Launch failed.");
  };
  app.onhostcontextchanged = (change) => {
    seen.contextChanges.push(change);
    applyTheme(change);
  };
  app.onteardown = async () => {
    await app.sendLog({ level: "info", data: "teardown" });
    return {};
  };
  await app.connect();
  applyTheme(app.getHostContext());
}
