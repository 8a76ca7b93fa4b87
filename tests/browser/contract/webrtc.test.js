// What the guard and the proxy's Connection-Allowlist close, and that nothing granted is closed.
import assert from "node:assert/strict";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { createServer } from "node:net";
import { after, test } from "node:test";
import { WebSocketServer } from "ws";
import { engine, until } from "../../support/browser.js";
import { listener, serve } from "../../support/servers.js";
import { EVERY_CONTAINED_PATH, runSandbox, useStage } from "../../support/stage.js";

const { browser, widget, load, outside, site } = await useStage({
  browser: { flags: ["--allow-loopback-in-peer-connection"] },
});
const withWebRtc = { skip: engine === "webkit" && "WebKitGTK is built without WebRTC." };
const withHeader = { skip: engine !== "chromium" && "Only Chromium knows the header." };

/** A STUN port and a TURN port that count what arrives. */
async function iceListeners(t) {
  const heard = { stun: 0, turn: 0 };
  const udp = createSocket("udp4").on("message", () => heard.stun++);
  const tcp = createServer((socket) => (heard.turn++, socket.destroy()));
  await Promise.all([
    once(udp.bind(0, "127.0.0.1"), "listening"),
    once(tcp.listen(0, "127.0.0.1"), "listening"),
  ]);
  t.after(() => (udp.close(), tcp.close()));
  const iceServers = [
    { urls: `stun:127.0.0.1:${udp.address().port}` },
    { urls: `turn:127.0.0.1:${tcp.address().port}?transport=tcp`, username: "data", credential: "x" },
  ];
  return { heard, iceServers };
}

async function dial(iceServers) {
  window.peer = new RTCPeerConnection({ iceServers });
  peer.createDataChannel("out");
  await peer.setLocalDescription();
}

function dialFromFrame(code, iceServers) {
  const srcdoc = `<script>setTimeout(() => (${code})(${JSON.stringify(iceServers)}), 100)</script>`;
  document.body.append(Object.assign(document.createElement("iframe"), { srcdoc }));
}

for (const path of EVERY_CONTAINED_PATH) {
  test(
    `${path}: a widget that tries WebRTC gets an error and lives, and the host is told`,
    withWebRtc,
    async () => {
      await load(path);
      await browser.run(() => show());
      const refusals = await widget.run(() => {
        const kinds = [
          RTCPeerConnection,
          RTCPeerConnection.prototype.constructor,
          window.webkitRTCPeerConnection,
        ];
        return kinds.filter(Boolean).map((Kind) => {
          try {
            return String(new Kind());
          } catch (error) {
            return error.name;
          }
        });
      });
      assert.deepEqual([...new Set(refusals)], ["NotAllowedError"]);
      assert.deepEqual(await widget.run(() => ask("ping")), {});
      assert.match(await browser.until(() => diagnostic("method-unavailable")?.message), /WebRTC/);
    },
  );
}

test(
  "behind the proxy, a frame that has no guard sends nothing to a STUN or TURN server",
  withHeader,
  async (t) => {
    const attempt = (ice) => widget.run(dialFromFrame, String(dial), ice);
    await load("srcdoc");
    await browser.run(() => show());
    const control = await iceListeners(t);
    await attempt(control.iceServers);
    await until(() => control.heard.stun && control.heard.turn);

    for (const path of ["sandbox", "site"]) {
      const [closed, later] = [await iceListeners(t), await iceListeners(t)];
      await load(path);
      await browser.run(() => show());
      await attempt(closed.iceServers);
      // The page dials after the widget did, and STUN has had to repeat itself.
      await browser.run(dial, later.iceServers);
      await until(() => later.heard.stun > 2 && later.heard.turn);
      assert.deepEqual(closed.heard, { stun: 0, turn: 0 }, path);
    }
  },
);

for (const path of ["sandbox", "site"]) {
  test(`${path}: what is granted loads, through a wildcard, a WebSocket and a redirect`, async (t) => {
    const [refused, sockets] = [await listener(), new WebSocketServer({ host: "127.0.0.1", port: 0 })];
    await once(sockets, "listening");
    const redirector = await serve((_, response, { searchParams }) =>
      response.writeHead(302, { location: searchParams.get("to"), "access-control-allow-origin": "*" }).end(),
    );
    t.after(() => (refused.close(), sockets.close(), redirector.close()));
    const socket = `ws://127.0.0.1:${sockets.address().port}`;
    const connect = [`http://*.cdn.localhost:${outside.port}`, outside.origin, redirector.origin, socket];
    await load(path);
    await browser.run(
      (connect) => show({ ui: { csp: { connectDomains: connect } }, policy: { connect } }),
      connect,
    );
    const urls = [
      `http://a.b.cdn.localhost:${outside.port}/wild`,
      `${redirector.origin}/?to=${outside.origin}/redirected`,
      `${redirector.origin}/?to=${refused.origin}/leak`,
    ];
    await widget.run(
      async (urls, socket) => {
        await Promise.allSettled(urls.map((url) => fetch(url)));
        const opened = new WebSocket(socket);
        await new Promise((resolve, reject) => Object.assign(opened, { onopen: resolve, onerror: reject }));
        opened.close();
      },
      urls,
      socket,
    );
    assert.deepEqual([outside.requests.toSorted(), refused.requests], [["/redirected", "/wild"], []]);
  });
}

test("a whole policy that opens every host still loads from any", async () => {
  await load("sandbox");
  await browser.run(() => show({ policy: { csp: "default-src * 'unsafe-inline'" } }));
  assert.equal(await widget.run(async (url) => (await fetch(`${url}/a/b?c`)).status, outside.origin), 200);
});

test("a proxy that also lists a desktop shell's scheme serves a web page", async () => {
  const proxy = await runSandbox("tauri://localhost", site.origin);
  after(() => proxy.close());
  await load("srcdoc");
  await browser.run((sandboxUrl) => show({ sandboxUrl }), `http://localhost:${proxy.port}/`);
  assert.equal(await widget.run(() => origin), "null");
});
