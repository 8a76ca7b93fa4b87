// The first script of every widget document. It gives the widget a private port as `window.parent`,
// and makes what a sandbox takes from a page either work or speak. It runs in the widget's realm
// and grants nothing.
import { openChannel, post } from "./channel.js";
import { watchEscape } from "./escape.js";
import { watchFeatures } from "./features.js";
import { guardFocus, holdFocus } from "./focus.js";
import { watchForms } from "./forms.js";
import { proof } from "./gestures.js";
import { keepHistory } from "./history.js";
import { on, startListening } from "./hooks.js";
import { watchLinks } from "./links.js";
import { followHandshake, provideModelContext, servesTools } from "./page-tools.js";
import { watchBlockedCode, watchFaults } from "./reports.js";
import { watchRequests } from "./requests.js";
import { takesSize, watchSize } from "./size.js";
import { watchSound } from "./sound.js";
import { provideStorage } from "./storage.js";

const script = /** @type {HTMLScriptElement} */ (document.currentScript);
const colorScheme = /** @type {HTMLMetaElement} */ (script.previousElementSibling);
const { nonce, flags = "" } = script.dataset;
script.remove();

/** @type {(source: any) => boolean} */
const isInside = (source) =>
  source === window || (!!source && source.parent !== source && isInside(source.parent));

/** @type {(news: { theme?: string, isFocusHeld?: boolean | "given" }) => void} */
function takeNews({ theme, isFocusHeld }) {
  if (theme) colorScheme.content = theme;
  if (isFocusHeld !== undefined) holdFocus(isFocusHeld);
}

/** @type {(message: any) => boolean} */
function isTaken(message) {
  followHandshake(message);
  return takesSize(message);
}

openChannel({ nonce, proof }, takeNews, isTaken, servesTools);
// Many hand-written widgets do not check who a message is from.
on("message", (event) => event.isTrusted && !isInside(event.source) && event.stopImmediatePropagation());
on("pagehide", (event) => event.isTrusted && !event.persisted && post(0));
// Before watchFaults, so that it can explain an error first.
keepHistory();
watchFaults();
if (navigator.vendor.startsWith("Apple")) watchBlockedCode();
guardFocus();
watchForms(flags.includes("forms"));
watchLinks(flags.includes("downloads"));
watchFeatures(flags.includes("modals"));
watchRequests();
watchEscape();
watchSize();
watchSound();
provideStorage();
provideModelContext();
startListening();
