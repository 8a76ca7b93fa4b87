// Runs the crate's wasm-bindgen tests in Chromium.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { join } from "node:path";
import { CHROMIUM_FLAGS, ensureBrowser } from "./browsers.mjs";
import { root, wasmTestRunner } from "./tools.mjs";

// In a burst, the runner's server (tiny_http 0.12) can leave a connection waiting until another
// closes, and the page then never loads. Through this proxy each closes after one request.
const proxy = createServer(({ url = "", method, headers }, response) => {
  if (!url.startsWith("http://127.0.0.1:")) return void response.destroy();
  request(url, { method, headers, agent: false }, (answer) =>
    answer.pipe(response.writeHead(answer.statusCode ?? 502, answer.headers)),
  )
    .on("error", () => response.destroy())
    .end();
});
await once(proxy.listen(0, "127.0.0.1"), "listening");
const { port } = /** @type {import("node:net").AddressInfo} */ (proxy.address());

const { browser, driver } = ensureBrowser("chromium");
const args = [...CHROMIUM_FLAGS, `--proxy-server=127.0.0.1:${port}`, "--proxy-bypass-list=<-loopback>"];
const capabilities = join(root, "build", "webdriver.json");
writeFileSync(capabilities, JSON.stringify({ "goog:chromeOptions": { binary: browser, args } }));

const cargo = spawn(
  "cargo",
  ["test", "--target", "wasm32-unknown-unknown", "--test", "api", "--test", "json"],
  {
    cwd: root,
    stdio: "inherit",
    env: {
      ...process.env,
      // The runner would spend most of its time reading the debug information.
      CARGO_PROFILE_TEST_DEBUG: "false",
      CHROMEDRIVER: driver,
      WASM_BINDGEN_TEST_WEBDRIVER_JSON: capabilities,
      WASM_BINDGEN_TEST_TIMEOUT: "120",
      CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUNNER: wasmTestRunner(),
    },
  },
);
const [code] = await once(cargo, "exit");
process.exit(code ?? 1);
