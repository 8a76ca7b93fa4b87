// The package outside a browser: importing it, and `casement sandbox`.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { after, test } from "node:test";
import { runSandbox } from "../support/stage.js";

const cli = (...args) => spawnSync(process.execPath, ["dist/cli.js", ...args], { encoding: "utf8" });

test("importing under Node does not throw, and createHost says where it belongs", async () => {
  const { createHost, CasementError } = await import("casement");
  const isExpected = (error) => error instanceof CasementError && error.code === "no-browser";
  await assert.rejects(createHost({ hostInfo: { name: "Server", version: "1" } }), isExpected);
});

test("casement sandbox needs an exact host origin", () => {
  for (const args of [[], ["--host-origin", "*"], ["--host-origin", "https://a.example/path"]]) {
    const { status, stderr } = cli("sandbox", ...args);
    assert.equal(status, 1);
    assert.match(stderr, /--host-origin/);
  }
});

test("casement sandbox sends the policy as a header that a query cannot break out of", async () => {
  const sandbox = await runSandbox("https://Chat.example.com/");
  after(() => sandbox.close());
  const get = (policy) => fetch(`http://127.0.0.1:${sandbox.port}/?${new URLSearchParams({ policy })}`);
  assert.equal(
    (await get("default-src 'none'")).headers.get("content-security-policy"),
    "default-src 'none'; frame-ancestors https://chat.example.com",
  );
  for (const policy of ["a\r\nset-cookie: b", "a, b", "frame-ancestors *", "report-uri /", "é"]) {
    assert.equal((await get(policy)).status, 400, policy);
  }
});
