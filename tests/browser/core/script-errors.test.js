// A script's fault names its line or its file, as the playground's host is set up to show them.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { engine } from "../../support/browser.js";
import { send, serve } from "../../support/servers.js";
import { CONTAINED_PATHS, DIALECT_PATHS, useStage } from "../../support/stage.js";

const { browser, load } = await useStage();
const cdn = await serve((request, response, { pathname }) => {
  if (pathname === "/missing.js") return response.writeHead(404).end();
  const headers = pathname === "/cors.js" ? { "access-control-allow-origin": "*" } : {};
  send(response, "text/javascript", "\nnull.x", headers);
});
after(cdn.close);

async function reportOf(html, { path, scriptErrorText = true } = {}) {
  await load(path);
  const options = {
    html,
    scriptErrorText,
    ui: { csp: { resourceDomains: [cdn.origin] } },
    policy: { script: [cdn.origin] },
  };
  await browser.run(async (options) => void (await start(options), await mount()), options);
  return browser.until(() => diagnostic("script-error") ?? diagnostic("load-failed"));
}

const onLine13 = (code, type) =>
  `<!doctype html>\n<!-- A\ncomment -->\n<html\nlang="en">\n<head>\n<script>var first</script>\n</head>\n<body>\n<script type="${type}">\n\n\n${code}\n</script>`;

for (const path of [...CONTAINED_PATHS, ...DIALECT_PATHS]) {
  test(`an error has the line of the author's file, in async code too, on ${path}`, async () => {
    for (const html of [
      onLine13("null.x", "module").replaceAll("\n", "\r\n"),
      // In an opaque frame, WebKit withholds what a timer throws.
      ...(engine === "webkit" && !path.startsWith("site")
        ? []
        : [onLine13("setTimeout(() => null.x)", "module")]),
      onLine13("(async () => { await 0; null.x })()", "text/javascript"),
    ]) {
      assert.match(
        (await reportOf(html, { path })).message,
        /^An uncaught TypeError in the widget at line 13: /,
        html,
      );
    }
  });
}

test("where a browser leaves the script in doubt, the line is said to be a script's", async () => {
  const html = `\n\n<script type="module">\nsetTimeout(() => null.x)</script><script>\n// A comment that is long enough</script>`;
  const { message } = await reportOf(html, { path: "site" });
  assert.match(message, engine === "firefox" ? /at line 4: / : /at line 2 of one of its scripts: /);
});

test("a granted script that throws is named, with the way to see its error", async () => {
  const hidden = await reportOf(`<script src="${cdn.origin}/plain.js?key=secret"></script>`);
  assert.equal(hidden.message, `An uncaught error in the widget in a script from ${cdn.origin}/plain.js.`);
  assert.match(hidden.hint, /crossorigin="anonymous"/);
  const { message } = await reportOf(`<script src="${cdn.origin}/cors.js" crossorigin="anonymous"></script>`);
  assert.ok(
    message.startsWith(
      `An uncaught TypeError in the widget at line 2 in a script from ${cdn.origin}/cors.js: `,
    ),
    message,
  );
});

test("a script that is missing, or a module that CORS refuses, is named with the fix", async () => {
  for (const [html, file] of [
    [`<script src="${cdn.origin}/missing.js"></script>`, "missing.js"],
    [`<script type="module" src="${cdn.origin}/plain.js"></script>`, "plain.js"],
    [`<script type="module">import "${cdn.origin}/plain.js"</script>`, "plain.js"],
  ]) {
    const { message, hint } = await reportOf(html);
    assert.equal(message, `A script from ${cdn.origin}/${file} did not load in the widget.`);
    assert.match(hint, /has the file.*CORS/);
  }
});

test("a host that does not ask for error text is told only the file's origin", async () => {
  const { message } = await reportOf(`<script src="${cdn.origin}/secret.js"></script>`, {
    scriptErrorText: false,
  });
  assert.equal(message, `An uncaught error in the widget in a script from ${cdn.origin}.`);
});

for (const path of ["srcdoc", "site"]) {
  test(`an error that the SDK passes on has the line that threw, or none, on ${path}`, async () => {
    const setUp = `<script>\nbeforeConnect = (app) => {\napp.onerror = (error) => reportError(error);\napp.ontoolresult = () => null.x }</script>`;
    await load(path);
    await browser.run(
      (body) => show({ body, scriptErrorText: true }, { arguments: {}, result: { content: [] } }),
      setUp,
    );
    const { message } = await browser.until(() => diagnostic("script-error"));
    // In an opaque frame, WebKit withholds the text too.
    if (engine === "webkit" && path === "srcdoc") assert.equal(message, "An uncaught error in the widget.");
    else assert.match(message, /in the widget( at line 4( of one of its scripts)?)?: /);
  });
}
