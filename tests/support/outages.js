// Ways to take from a widget what it needs.
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { WebSocket } from "ws";

/** A port that leads to `target` on loopback, and drops every connection while it is down. */
export async function gateTo(target) {
  const sockets = new Set();
  let isUp = true;
  const server = createServer((near) => {
    if (!isUp) return near.destroy();
    const far = connect(target, "127.0.0.1");
    for (const socket of [near, far]) {
      sockets.add(socket);
      socket.on("error", () => {}).on("close", () => (sockets.delete(socket), near.destroy(), far.destroy()));
    }
    near.pipe(far).pipe(near);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const down = () => ((isUp = false), sockets.forEach((socket) => socket.destroy()));
  return {
    port: server.address().port,
    down,
    up: () => (isUp = true),
    close: () => (down(), server.close()),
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
