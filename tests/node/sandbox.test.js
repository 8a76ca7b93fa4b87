import assert from "node:assert/strict";
import { test } from "node:test";
import { sandboxHandler } from "casement/sandbox";
import { siteUrl } from "../support/sites.js";

const HOST = "https://chat.example.com";
const handle = sandboxHandler({ hostOrigins: [HOST, "Tauri://localhost/"] });
const get = (url, init) => handle(new Request(url, init));
const under = (policy) => get(`https://sandbox.example.net/?${new URLSearchParams({ policy })}`);

test("only the listed origins can frame the proxy, on a shell's scheme too", async () => {
  const response = await get("widgets://localhost");
  assert.match(response.headers.get("content-security-policy"), /frame-ancestors \S+ tauri:\/\/localhost$/);
  assert.match(await response.text(), /content="https:\/\/chat\.example\.com tauri:\/\/localhost"/);
});

test("what is no exact origin, or gives a page none, cannot be listed", () => {
  const origins = [
    "null",
    "*",
    "file://",
    "file://host",
    "data://a",
    "app:",
    "app://",
    "app://*",
    "app://a/b",
  ];
  for (const origin of [
    ...origins,
    "https://*.a.com",
    'app://a"b',
    "app://u@a",
    "app://a;b",
    "wss://a.com",
    1,
  ]) {
    assert.throws(() => sandboxHandler({ hostOrigins: [origin] }), { code: "invalid-option" }, origin);
  }
  for (const options of [
    undefined,
    { hostOrigins: [] },
    { hostOrigins: HOST },
    { hostOrigins: [HOST], port: 1 },
  ]) {
    assert.throws(() => sandboxHandler(options), { code: "invalid-option" });
  }
});

test("the allowlist is as wide as the policy", async () => {
  const lists = {
    "default-src 'none'; img-src data: blob:": "()",
    "default-src 'none'; img-src https://*.a.com; connect-src wss://b.com:8443 https://*.a.com":
      '("*://*.a.com/*" "*://b.com:8443/*")',
    "default-src a.com:*/path/ http://b.com:80": '("*://a.com:*/*" "*://b.com/*" "*://b.com:80/*")',
    "default-src https:": '("*://*:*/*")',
    "img-src 'none'": '("*://*:*/*")',
    'default-src https://a.com") response-origin\\': "()",
  };
  for (const [policy, list] of Object.entries(lists)) {
    assert.equal(
      (await under(policy)).headers.get("connection-allowlist"),
      `${list};redirects=allow`,
      policy,
    );
  }
});

test("a site's name fixes its policy, wherever a framework puts the name", async () => {
  const own = siteUrl("tauri://localhost");
  const wider = new URL(own);
  wider.search = new URLSearchParams({ policy: "default-src *" });
  const rewritten = ({ host, search }) => get(`http://localhost:3000/${search}`, { headers: { host } });
  const answers = [
    get(own),
    rewritten(own),
    get(wider),
    rewritten(wider),
    get(siteUrl("https://other.example")),
  ];
  assert.deepEqual(
    (await Promise.all(answers)).map(({ status }) => status),
    [200, 200, 403, 403, 403],
  );
});

test("the proxy is at one path, and is only read", async () => {
  const mounted = sandboxHandler({ hostOrigins: [HOST], path: "/proxy" });
  const status = async (path, method) =>
    (await mounted(new Request(`https://a.net${path}`, { method }))).status;
  assert.deepEqual(
    [await status("/proxy"), await status("/"), await status("/proxy", "POST")],
    [200, 404, 405],
  );
  assert.equal(await (await get("https://a.net/", { method: "HEAD" })).text(), "");
});

test("a listed page may keep the proxy's page, and no other may", async () => {
  const kept = async (referer, url = "https://sandbox.example.net/") =>
    (await get(url, { headers: { referer } })).headers.get("cache-control");
  assert.equal(await kept(`${HOST}/`), "private, max-age=86400");
  assert.equal(await kept("https://other.example/"), "no-store");
  assert.equal(await kept(`${HOST}/`, "https://sandbox.example.net/?policy=a,b"), "no-store");
});
