// Installs and runs the real ContextForge gateway, on loopback with SQLite.
import { execFileSync, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { findFreePort } from "selenium-webdriver/net/portprober.js";
import { cache, onPath, run } from "../../scripts/tools.mjs";
import { until } from "../support/browser.js";

const VERSION = "1.0.7.post20260921";
const venv = join(cache, `contextforge-${VERSION}`);
const python = join(venv, "bin", "python");

function install() {
  if (existsSync(join(venv, "installed"))) return;
  const system = onPath("python3");
  if (!system) throw new Error("The gateway tests need Python 3.11 to 3.13, with venv.");
  console.error(`Installing mcp-contextforge-gateway ${VERSION}. This takes a few minutes, once.`);
  run(system, ["-m", "venv", "--clear", venv]);
  run(python, ["-m", "pip", "install", "--quiet", `mcp-contextforge-gateway==${VERSION}`]);
  writeFileSync(join(venv, "installed"), "");
}

const SECRETS = [
  "JWT_SECRET_KEY",
  "AUTH_ENCRYPTION_SECRET",
  "PLATFORM_ADMIN_PASSWORD",
  "BASIC_AUTH_PASSWORD",
  "DEFAULT_USER_PASSWORD",
];

/** A gateway with `upstreamUrl` behind the virtual server `serverId`. `emptyServerId` has nothing. */
export async function startGateway(upstreamUrl, settings = {}) {
  install();
  const cwd = mkdtempSync(join(tmpdir(), "casement-gateway-"));
  const log = join(cwd, "gateway.log");
  const port = String(await findFreePort("127.0.0.1"));
  const url = `http://127.0.0.1:${port}`;
  const env = {
    PATH: process.env.PATH,
    HOME: cwd,
    DATABASE_URL: "sqlite:///./gateway.db",
    CACHE_TYPE: "memory",
    RATE_LIMITING_REDIS_ENABLED: "false",
    MCPGATEWAY_CATALOG_ENABLED: "false",
    MCPGATEWAY_MCP_APPS_ENABLED: "true",
    // The upstream server is on loopback.
    SSRF_ALLOW_LOCALHOST: "true",
    ...Object.fromEntries(SECRETS.map((name) => [name, `Aa1-${randomBytes(32).toString("base64url")}`])),
  };

  let child;
  const kill = () => child.kill("SIGKILL");
  const isRunning = () => child.exitCode === null && child.signalCode === null;
  const stop = async () => isRunning() && kill() && (await once(child, "exit"));
  async function start(changes) {
    const stdio = ["ignore", ...Array(2).fill(openSync(log, "w"))];
    const args = ["-m", "uvicorn", "mcpgateway.main:app", "--host", "127.0.0.1", "--port", port];
    child = spawn(python, args, { cwd, env: { ...env, ...changes }, stdio });
    await until(async () => !isRunning() || (await fetch(`${url}/health`)).ok, "the gateway", 180_000);
    if (!isRunning())
      throw new Error(`The gateway did not start:\n${readFileSync(log, "utf8").slice(-3000)}`);
  }
  process.once("exit", kill);
  await start(settings);

  function mint(email, ...flags) {
    const args = ["-m", "mcpgateway.utils.create_jwt_token", "-u", email, "--exp", "120", ...flags];
    return execFileSync(python, args, { cwd, env, encoding: "utf8", stdio: "pipe" }).trim().split("\n").pop();
  }
  const token = mint("admin@example.com", "--admin");
  const request = (path, body, headers) =>
    fetch(url + path, {
      method: body ? "POST" : "GET",
      headers: { authorization: `Bearer ${token}`, "content-type": "application/json", ...headers },
      body: body && JSON.stringify(body),
    });
  async function api(path, body) {
    const response = await request(path, body);
    if (!response.ok) throw new Error(`${path}: ${response.status} ${await response.text()}`);
    return response.json();
  }

  await api("/gateways", { name: "demo", url: upstreamUrl, transport: "STREAMABLEHTTP" });
  const ids = async (path) => (await api(path)).map((item) => item.id);
  const contents = { associated_tools: await ids("/tools"), associated_resources: await ids("/resources") };

  return {
    url,
    token,
    serverId: (await api("/servers", { server: { name: "demo", ...contents } })).id,
    emptyServerId: (await api("/servers", { server: { name: "empty" } })).id,
    mint,
    request,
    api,
    stop,
    /** Keeps the database and the port. Sessions and rate limit counts are lost. */
    async restart(changes = settings) {
      await stop();
      await start(changes);
    },
    async close() {
      await stop();
      process.off("exit", kill);
      rmSync(cwd, { recursive: true });
    },
  };
}
