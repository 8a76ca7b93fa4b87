// A server builds the policy and the prompt too, so the entry must load without a browser.
import assert from "node:assert/strict";
import { test } from "node:test";
import { buildCsp, DEFAULT_CDN_ORIGINS, widgetPrompt, widgetTool } from "../../../dist/generative.js";

const directive = (name, options) =>
  buildCsp(options)
    .split("; ")
    .find((each) => each.startsWith(`${name} `))
    .split(" ")
    .slice(1);

test("the default admits no origin and no eval, and the model is told of none", () => {
  assert.deepEqual(directive("script-src"), ["'unsafe-inline'"]);
  for (const name of ["default-src", "connect-src", "frame-src"])
    assert.deepEqual(directive(name), ["'none'"]);
  for (const text of [buildCsp(), widgetPrompt(), widgetTool().description])
    assert.doesNotMatch(text, /https:/);
  assert.match(widgetPrompt(), /External scripts: blocked/);
});

test("the four CDNs are open to a host that names them", () => {
  const csp = { cdnOrigins: DEFAULT_CDN_ORIGINS };
  assert.equal(DEFAULT_CDN_ORIGINS.length, 4);
  assert.deepEqual(directive("script-src", csp), ["'unsafe-inline'", ...DEFAULT_CDN_ORIGINS]);
  for (const origin of DEFAULT_CDN_ORIGINS) assert.ok(widgetPrompt({ csp }).includes(origin));
});

test("only plain origins and five keywords pass the source filter", () => {
  const kept = [
    "https://a.test",
    "http://b.test:8080",
    "https://*.c.test",
    "'self'",
    "data:",
    "blob:",
    "https:",
  ];
  const dropped = [
    ["*", "https://*", "http:", "'unsafe-eval'", "javascript:", "a.test", "wss://a.test", "", null, 7],
    ["https://a.test/path", "https://u@a.test", "https://a.test?x", "https://a.*.test"],
    [
      "https://d.test; script-src *",
      "https://d.test *",
      "https://d.test,x",
      'https://d.test">',
      "https://d.test\nx",
    ],
  ].flat();
  assert.deepEqual(directive("connect-src", { connectOrigins: [...dropped, ...kept, "'none'"] }), kept);
  assert.deepEqual(directive("connect-src", { connectOrigins: [" HTTPS://A.test/ "] }), ["https://a.test"]);
});

test("a policy string is returned as it is, and a misshapen option is refused", () => {
  assert.equal(buildCsp("img-src *"), "img-src *");
  for (const options of [{ cdnOrigins: "https://a.test" }, { allowEval: "false" }, { fonts: [] }, null]) {
    assert.throws(() => buildCsp(options), { code: "invalid-option" });
  }
});
