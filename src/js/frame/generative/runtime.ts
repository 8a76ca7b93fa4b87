// The one script of the bootstrap document. To the host it is an ordinary MCP App.
import type { JsonObject } from "../../shared/types/mcp.js";
import { CODE, DONE, FAULT, THEME } from "../../shared/generative-methods.js";
import { announce, exposeApi, facts, learn, startEvents } from "./api.js";
import { listen, notify, request } from "../client.js";
import { Page } from "./page.js";
import { followSize, reportSize, takeRoom } from "./size.js";

/** A frame that is out of view gets no animation frames, yet must grow and finish. */
const UNSEEN_UPDATE_MS = 250;
/** Violations and rejections are reported a few tasks after their cause. */
const LATE_REPORTS_MS = 50;

const themeSheet = document.querySelector("style[data-theme]") as HTMLStyleElement;
let page: Page;
let unread = "";
let isLast = false;
let isScheduled = false;

async function update(): Promise<void> {
  page.write(unread);
  unread = "";
  reportSize();
  if (!isLast) return;
  await page.end();
  startEvents();
  reportSize();
  setTimeout(() => notify(DONE), LATE_REPORTS_MS);
}

function schedule(): void {
  if (isScheduled) return;
  isScheduled = true;
  const run = (): void => {
    cancelAnimationFrame(frame);
    clearTimeout(timer);
    isScheduled = false;
    void update();
  };
  const frame = requestAnimationFrame(run);
  const timer = setTimeout(run, UNSEEN_UPDATE_MS);
}

function takeContext(context: JsonObject): void {
  learn("theme", context.theme);
  learn("displayMode", context.displayMode);
  takeRoom(context);
}

listen((method, params) => {
  if (method === CODE && !isLast) {
    unread += params.text as string;
    isLast = params.isLast as boolean;
    schedule();
  } else if (method === THEME && themeSheet.textContent !== params.css) {
    themeSheet.textContent = params.css as string;
    announce("theme");
  } else if (method === "ui/notifications/host-context-changed") takeContext(params);
  else if (method === "ui/notifications/tool-input") learn("toolInput", params.arguments);
  else if (method === "ui/notifications/tool-result") learn("toolResult", params);
});

async function start(): Promise<void> {
  page = new Page((fault) => notify(FAULT, fault));
  const { hostContext } = await request("ui/initialize", {
    appInfo: { name: "casement-generative", version: "1" },
    appCapabilities: {},
    protocolVersion: "2026-01-26",
  });
  takeContext(hostContext as JsonObject);
  facts.widgetState = (hostContext as JsonObject).viewState ?? null;
  notify("ui/notifications/initialized");
  followSize();
}

exposeApi();
// Zod, and so the SDK, tries eval as it loads. That violation would ask the model for a needless repair.
Object.assign(window, { __zod_globalConfig: { jitless: true } });
document.currentScript?.remove();
// After the real load event, so that widget code hears only the one that follows its scripts.
addEventListener("load", start, { once: true });
