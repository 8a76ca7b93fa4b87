// Approved servers that judge a request by where it says that it comes from.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { engine } from "../../support/browser.js";
import { send, serve } from "../../support/servers.js";
import { EVERY_CONTAINED_PATH, useStage } from "../../support/stage.js";

const { browser, widget, load, site } = await useStage();

const referers = [];
const picky = await serve(({ headers: { referer, origin } }, response, { pathname }) => {
  referers.push(referer);
  const cors = origin && origin !== "null" ? { "access-control-allow-origin": origin } : {};
  if (pathname === "/api") return send(response, "text/plain", "answer", cors);
  const anyone = { "access-control-allow-origin": "*" };
  if (!referer) return response.writeHead(403, anyone).end();
  send(response, "image/svg+xml", '<svg xmlns="http://www.w3.org/2000/svg" width="1" height="1"/>', anyone);
});
after(() => picky.close());

async function showApproved(path) {
  referers.length = 0;
  await load(path, { token: "hunter2" });
  await browser.run((origin) => {
    const csp = { resourceDomains: [origin], connectDomains: [origin] };
    return show({ ui: { csp }, policy: { media: [origin], connect: [origin] } });
  }, picky.origin);
}

const loadTile = (src, referrerPolicy) =>
  new Promise((resolve) => {
    const [onload, onerror] = [() => resolve(true), () => resolve(false)];
    Object.assign(new Image(), { referrerPolicy, onload, onerror, src });
  });

async function blamesTheOpaqueFrame() {
  const { message, hint } = await browser.until(() => diagnostic("load-failed"));
  assert.ok(message.includes(picky.origin), message);
  assert.match(hint, /Origin: null.*Referer.*wildcard sandboxUrl/);
  assert.deepEqual(await browser.run(() => seen.diagnostics.map(({ code }) => code)), ["load-failed"]);
}

test("a site sends its own origin as the Referer, and nothing of the chat's", async () => {
  await showApproved("site");
  assert.ok(await widget.run(loadTile, `${picky.origin}/tile`, ""));
  assert.deepEqual(referers, [`${await widget.run(() => origin)}/`]);
});

for (const path of EVERY_CONTAINED_PATH.filter((path) => path !== "site")) {
  test(`${path}: tiles that need a Referer get one diagnostic with the cause`, async () => {
    await showApproved(path);
    for (const tile of [1, 2])
      assert.equal(await widget.run(loadTile, `${picky.origin}/tile-${tile}`, ""), false);
    assert.deepEqual(referers, [undefined, undefined]);
    await blamesTheOpaqueFrame();
  });
}

for (const path of EVERY_CONTAINED_PATH) {
  test(`${path}: a widget that asks for a full Referer gets no more of the page's address than the docs say`, async () => {
    await showApproved(path);
    await widget.run(loadTile, `${picky.origin}/tile`, "unsafe-url");
    const [referer = ""] = referers;
    assert.equal(referer.includes("hunter2"), path === "srcdoc" && engine === "webkit");
    assert.equal(referer.startsWith(site.origin), path === "srcdoc" && engine !== "chromium");
  });
}

const REQUESTS = {
  fetch: (url) =>
    fetch(url).then(
      ({ ok }) => ok,
      () => false,
    ),
  XMLHttpRequest: (url) =>
    new Promise((resolve) => {
      const request = new XMLHttpRequest();
      request.onloadend = () => resolve(request.status === 200);
      request.open("GET", url);
      request.send();
    }),
};

for (const [name, request] of Object.entries(REQUESTS)) {
  for (const [needs, pathname] of Object.entries({ "an Origin": "/api", "a Referer": "/tile" })) {
    test(`${name} to a server that needs ${needs} works on a site, and elsewhere says why not`, async () => {
      await showApproved("site");
      assert.ok(await widget.run(request, picky.origin + pathname));
      await showApproved("srcdoc");
      assert.equal(await widget.run(request, picky.origin + pathname), false);
      await blamesTheOpaqueFrame();
    });
  }
}

test("a request that the policy blocks, or that the widget aborts, is not blamed on its server", async () => {
  await showApproved("srcdoc");
  await widget.run(REQUESTS.fetch, `http://localhost:${picky.port}/api`);
  await widget.run((url) => fetch(url, { signal: AbortSignal.abort() }).catch(() => {}), picky.origin);
  // Reports keep their order, so this one comes after any of those.
  await widget.run(loadTile, `${picky.origin}/tile`, "");
  await browser.until(() => seen.diagnostics.some(({ message }) => message.startsWith("An image")));
  assert.deepEqual(await browser.run(() => seen.diagnostics.map(({ code }) => code)), [
    "csp-violation",
    "load-failed",
  ]);
});
