// Tries six loads, and keeps what the browser says it blocked.
import { App } from "@modelcontextprotocol/ext-apps";

const PIXEL = "data:image/gif;base64,R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw==";
const add = (tag, properties) =>
  document.body.appendChild(Object.assign(document.createElement(tag), properties));

window.violations = [];
addEventListener("securitypolicyviolation", ({ effectiveDirective, blockedURI }) => {
  window.violations.push({ directive: effectiveDirective, uri: blockedURI });
});

const app = (window.app = new App({ name: "probe", version: "1" }));
app.ontoolinput = ({ arguments: { cdn, api, other, run } }) => {
  if (!run) return;
  window.pixel = add("img", { src: PIXEL, alt: "" });
  add("img", { src: `${cdn}/${run}/image`, alt: "" });
  fetch(`${api}/${run}/fetch`).catch(() => {});
  fetch(`${other}/${run}/fetch`).catch(() => {});
  add("link", { rel: "stylesheet", href: `${other}/${run}/style.css` });
  add("iframe", { src: `${other}/${run}/frame` });
};
app.ontoolresult = (result) => (window.result = result);
app.connect();
