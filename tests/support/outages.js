// Ways to take from a widget what it needs.
import { request as forward } from "node:http";
import { WebSocket } from "ws";
import { serve } from "./servers.js";

/** A port that leads to `target` on loopback, and drops each request while it is down. Nothing behind it is cached. */
export async function gateTo(target) {
  let isUp = true;
  const refused = [];
  const server = await serve(({ url: path, headers, socket }, response) => {
    if (!isUp) return (refused.push(path), socket.destroy());
    forward({ host: "127.0.0.1", port: target, path, headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, { ...answer.headers, "cache-control": "no-store" })),
    )
      .on("error", () => socket.destroy())
      .end();
  });
  return {
    port: server.port,
    refused,
    down: () => (isUp = false),
    up: () => (isUp = true),
    close: server.close,
  };
}

/** Chromium only: crashes the process of one of the page's frames, as running out of memory would. */
export async function crashFrame(browser, choose) {
  // Past the driver, which waits minutes for a frame that has gone meanwhile.
  const { debuggerAddress } = (await browser.driver.getCapabilities()).get("goog:chromeOptions");
  const targets = await (await fetch(`http://${debuggerAddress}/json`)).json();
  const target = choose(targets.filter(({ type }) => type === "iframe"));
  if (!target) return false;
  const socket = new WebSocket(target.webSocketDebuggerUrl).on("error", () => {});
  socket.on("open", () => socket.send(JSON.stringify({ id: 1, method: "Page.crash" }), () => socket.close()));
  await new Promise((resolve) => socket.on("close", resolve));
  return true;
}
