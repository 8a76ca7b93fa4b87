// A widget on the real SDK that does nothing by itself. Tests drive it through `window.app`.
import { App } from "@modelcontextprotocol/ext-apps";

window.heard = [];
window.violations = [];
addEventListener("securitypolicyviolation", (event) => violations.push(event.effectiveDirective));

const { capabilities = {}, autoResize = false } = window.puppet ?? {};
const app = new App({ name: "puppet", version: "1" }, capabilities, { autoResize });
for (const name of ["toolinputpartial", "toolinput", "toolresult", "toolcancelled", "hostcontextchanged"]) {
  app[`on${name}`] = (params) => void heard.push([name, params]);
}
app.fallbackNotificationHandler = async ({ method, params }) => void heard.push([method, params]);
app.onteardown = async () => (await window.onTeardown?.(), {});
window.beforeConnect?.(app);

window.all = (name) => heard.filter(([kind]) => kind === name).map(([, params]) => params);
/** The result of a request, or `{ code }` if it is refused. */
window.attempt = (promise) => promise.catch(({ code, message }) => ({ code, message }));
app.connect().then(() => (window.app = app));

let posted = 0;
/** Sends a message past the SDK, and gives the answer. */
window.post = (message) =>
  new Promise((resolve) => {
    const { id = `raw-${posted++}` } = message;
    addEventListener("message", ({ data }) => data.id === id && !data.method && resolve(data));
    parent.postMessage({ jsonrpc: "2.0", ...message, id }, "*");
  });
window.ask = (method, params) => post({ method, params }).then(({ result, error }) => result ?? error);
