// Signing in to a server, on a real authorization server.
import assert from "node:assert/strict";
import { test } from "node:test";
import { inspect } from "node:util";
import { wholeResult } from "casement/remote";
import { memoryStore } from "casement/server";
import { SECRETS } from "../../support/account-server.js";
import { until } from "../../support/browser.js";
import { protectedServer } from "../../support/protected-server.js";
import { listener } from "../../support/servers.js";
import { taskServer } from "../../support/task-server.js";
import { as, pageOf, productOn, ROUTE, SECRET } from "./product.js";

const QUESTION = "casement/question";
const NEEDED = { code: "sign-in-needed" };

async function setUp(t, { bank, provider, ...shared } = {}) {
  const [product, server] = [await productOn(t), await protectedServer(provider)];
  t.after(server.close);
  const written = [];
  const inner = memoryStore();
  const store = {
    ...inner,
    compareAndSet: (...write) => (written.push(write[2]), inner.compareAndSet(...write)),
  };
  const instance = (more) =>
    product.instance({ servers: { bank: { url: server.url, ...bank } }, store, ...shared, ...more });
  const [one, two] = [instance(), instance()];

  const post = (user, step, { at = one, route = ROUTE, headers } = {}) =>
    as(user, at.hosts.handle)(`${route}?${new URLSearchParams({ server: "bank", oauth: step, route })}`, {
      method: "POST",
      headers: { "content-type": "application/json", ...headers },
      body: "{}",
    });
  /** Goes as far as the address that the authorization server sends the user back to. */
  async function begin(user, answer = { user }, options) {
    const response = await post(user, "start", options);
    const { result, problem } = await response.json();
    assert.equal(problem, undefined, inspect(product.diagnostics.at(-1)?.cause));
    const cookie = response.headers.get("set-cookie").split(";")[0];
    return { page: new URL(result.url), callback: await server.visit(result.url, answer), cookie };
  }
  const arrive = async (user, callback, headers) =>
    (await as(user, two.hosts.handle)(callback, { headers })).status;
  const signIn = async (user) => assert.equal(await arrive(user, (await begin(user)).callback), 200);
  const echo = async (user, at = one, name = "echo") =>
    (await (await at.hosts.of(user)).bank.callFromModel({ name })).result.content[0].text;
  return { ...product, server, written, instance, one, two, post, begin, arrive, signIn, echo };
}

function answer(page, action = "accept") {
  const { requestState } = page.part().output[QUESTION];
  const toolAnswers = [{ requestState, inputResponses: { signIn: { action } } }];
  return page.chat.sendMessage(undefined, { body: { toolAnswers } });
}

test("each user signs in for themselves, on any instance, and no token is kept or reported in the clear", async (t) => {
  const { server, one, two, signIn, echo, written, diagnostics } = await setUp(t, {
    bank: { headers: { "x-team": "ours" } },
  });
  await assert.rejects(echo("ada"), NEEDED);
  await signIn("ada");
  await assert.rejects(echo("bob"), NEEDED);
  await signIn("bob");
  assert.deepEqual([await echo("ada", two), await echo("bob", one)], ["echo for ada", "echo for bob"]);
  assert.equal(server.issued.filter(Boolean).length, 4);
  for (const token of server.issued)
    assert.ok(!inspect([written, diagnostics], { depth: 9 }).includes(token));
  assert.ok(server.headersSeen.length > 0 && server.headersSeen.every((headers) => !headers["x-team"]));
});

test("a callback that is forged, replayed or another user's signs nobody in", async (t) => {
  const { server, begin, arrive, echo } = await setUp(t);
  const { callback } = await begin("ada");
  const changed = (name, value) => {
    const url = new URL(callback);
    url.searchParams.set(name, value);
    return url;
  };
  const bobs = await begin("bob");
  const attempts = [
    ["ada", changed("state", "guessed")],
    ["ada", changed("code", "guessed")],
    ["ada", changed("iss", "https://other.example")],
    ["ada", changed("server", "other")],
    ["bob", callback],
    [undefined, callback],
    [undefined, callback, { cookie: bobs.cookie }],
    ["ada", bobs.callback, { cookie: bobs.cookie }],
  ];
  for (const attempt of attempts) assert.equal(await arrive(...attempt), 400, inspect(attempt));
  assert.deepEqual(server.issued, []);
  for (const user of ["ada", "bob"]) await assert.rejects(echo(user), NEEDED);

  const statuses = await Promise.all([arrive("ada", callback), arrive("ada", callback)]);
  assert.deepEqual([statuses.toSorted(), await arrive("ada", callback)], [[200, 400], 400]);
  assert.equal(
    await echo("ada"),
    "echo for ada",
    "the replay did not reach the provider, which would end the grant",
  );
});

test("a callback that carries none of the product's credentials is known by the cookie of its start", async (t) => {
  const { begin, arrive, echo } = await setUp(t);
  const { callback, cookie } = await begin("ada");
  assert.equal(await arrive(undefined, callback, { cookie: `${cookie.slice(0, -8)}AAAAAAAA` }), 400);
  assert.equal(await arrive(undefined, callback, { cookie }), 200);
  assert.equal(await echo("ada"), "echo for ada");
});

test("another site can neither start a sign-in nor sign a user out", async (t) => {
  const { one, post, signIn, echo } = await setUp(t);
  await signIn("ada");
  for (const step of ["start", "end"]) {
    assert.equal((await post("ada", step, { headers: { origin: "https://other.example" } })).status, 403);
    assert.equal((await as("ada", one.hosts.handle)(`${ROUTE}?server=bank&oauth=${step}`)).status, 405);
    assert.equal((await post(undefined, step)).status, 401);
  }
  assert.equal(await echo("ada"), "echo for ada");
});

test("two instances that meet an expired token at once refresh it once", async (t) => {
  const { server, one, two, signIn, echo } = await setUp(t);
  await signIn("ada");
  await Promise.all([echo("ada", one), echo("ada", two)]);
  await server.expire("ada");
  const before = server.mcp.requests.length;
  // The refresh is held until every call has been refused.
  server.beforeAuth = () => until(() => server.mcp.requests.length >= before + 4);
  const texts = await Promise.all([one, two, one, two].map((at) => echo("ada", at)));
  assert.deepEqual(texts, Array(4).fill("echo for ada"));
  assert.deepEqual(server.exchanges, ["authorization_code", "refresh_token"]);
  assert.equal(server.accountOf("ada").calls.length, 6);
});

test("an authorization server that is down signs nobody out, and one that refuses has the user asked", async (t) => {
  const { server, signIn, echo } = await setUp(t);
  await signIn("ada");
  await server.expire("ada");
  for (const [authStatus, authBody] of [
    [503],
    [500, `{"error":"Oops"}`],
    [429, `{"error":"rate_limited"}`],
  ]) {
    Object.assign(server, { authStatus, authBody });
    await assert.rejects(echo("ada"), { code: "sign-in-failed" });
  }
  server.authStatus = undefined;
  assert.equal(await echo("ada"), "echo for ada");
  await server.expire("ada");
  Object.assign(server, { authStatus: 401, authBody: "Unauthorized" });
  await assert.rejects(echo("ada"), NEEDED);
});

test("a server that also serves anyone gets a signed-in user's token from every instance", async (t) => {
  const { server, two, signIn, instance, echo } = await setUp(t);
  await signIn("ada");
  server.takesAnyone = true;
  assert.deepEqual(
    [await echo("ada", instance()), await echo("bob", two)],
    ["echo for ada", "echo for anyone"],
  );
});

test("a callback that is under way does not undo a sign-out", async (t) => {
  const { server, post, begin, arrive, echo } = await setUp(t);
  const { callback } = await begin("ada");
  server.beforeAuth = ({ url }) => url === "/token" && post("ada", "end");
  assert.equal(await arrive("ada", callback), 400);
  await assert.rejects(echo("ada"), NEEDED);
  assert.equal(await server.provider.RefreshToken.find(server.issued[1]), undefined);
});

test("a scope that the server no longer names is not asked for", async (t) => {
  const { server, begin, echo } = await setUp(t);
  for (server.scope of ["old", "read"]) await assert.rejects(echo("ada"), NEEDED);
  assert.equal((await begin("ada")).page.searchParams.get("scope"), "read offline_access");
});

test("the model is offered a sign-in in place of the tools, and the turn goes on with them", async (t) => {
  const { server, provider, one, two, signIn, diagnostics } = await setUp(t);
  const page = pageOf("ada", one);
  await page.call("request_sign_in");
  const [first] = provider.received.map(({ body }) => body);
  assert.match(first, /needs the user to sign in/);
  assert.doesNotMatch(first, /bank__echo/);

  await answer(page);
  assert.ok(page.part().output[QUESTION], "it asks again, since nobody has signed in");
  await signIn("ada");
  page.at = two;
  provider.replies.push({ tool: "bank__echo" });
  await answer(page);
  assert.match(provider.received.at(-1).body, /Signed in\..*echo for ada/);
  const told = provider.received.map(({ body }) => body).join();
  for (const secret of [...server.issued, server.auth.origin, server.mcp.origin])
    assert.ok(!told.includes(secret));
  assert.doesNotMatch(told, /Unverified/);
  assert.deepEqual(diagnostics, []);
});

for (const [where, isCold] of [
  ["the same instance", false],
  ["a new instance", true],
]) {
  test(`an approved call that meets a revoked token on ${where} waits for the sign-in, and then runs once`, async (t) => {
    const { server, provider, instance, one, two, signIn } = await setUp(t, {
      bank: { policy: { needsApproval: () => true } },
    });
    await signIn("ada");
    const page = pageOf("ada", one);
    await page.call("card");
    await server.revoke("ada");
    if (isCold) page.at = instance();
    assert.ok((await page.decide(true)).output[QUESTION]);
    await signIn("ada");
    const copy = pageOf("ada", one, page.chat.messages);
    page.at = two;
    await answer(page);
    assert.match(provider.received.at(-1).body, /card of ada/);
    assert.ok(page.part().toolMetadata.casement.hasWidget);
    assert.equal((await wholeResult(page.part(), page.client)).structuredContent.balance, 12);
    await answer(copy);
    assert.deepEqual(server.accountOf("ada").calls, ["card"]);
  });

  test(`an offer to sign in is declined at once on ${where}, and the call did not run`, async (t) => {
    const { server, provider, instance, one, signIn } = await setUp(t);
    await signIn("ada");
    const page = pageOf("ada", one);
    await page.call("echo");
    await server.revoke("ada");
    await page.call("echo");
    if (isCold) page.at = instance();
    await answer(page, "decline");
    assert.equal(page.part().output[QUESTION], undefined);
    assert.match(provider.received.at(-1).body, /was declined, so the call did not run/);
    assert.deepEqual(server.accountOf("ada").calls, ["echo"]);
  });

  test(`a task whose token is revoked while it works is collected after a sign-in from ${where}, and ran once`, async (t) => {
    const [{ server, provider, instance, one, two, signIn }, tasks] = [await setUp(t), await taskServer()];
    t.after(tasks.close);
    server.listener = tasks.listener;
    await signIn("ada");
    const page = pageOf("ada", one);
    const task = (await page.call("report", {})).output[QUESTION];
    await server.revoke("ada");
    if (isCold) page.at = instance();
    await page.client.waitForTask(task);
    await page.chat.sendMessage(undefined, { body: { toolAnswers: [{ requestState: task.requestState }] } });
    assert.ok(page.part().output[QUESTION].inputRequests.signIn);
    tasks.finish();
    await signIn("ada");
    page.at = two;
    await answer(page);
    assert.match(provider.received.at(-1).body, /42 rows/);
    assert.deepEqual(tasks.log, ["started", "finished"]);
  });
}

test("a user who types past the offer leaves a call that did not run, and the model is told", async (t) => {
  const { server, one, signIn } = await setUp(t);
  await signIn("ada");
  const page = pageOf("ada", one);
  await page.call("echo");
  await server.revoke("ada");
  await page.call("echo");
  assert.match(await page.goOn(), /must sign in to this server/);
  assert.deepEqual(server.accountOf("ada").calls, ["echo"]);
});

test("a page learns whom the route serves though the server lists nothing", async (t) => {
  const { one, signIn, post } = await setUp(t);
  await signIn("ada");
  const part = await pageOf("ada", one).call("card");
  await post("ada", "end");
  const { client } = pageOf("ada", one);
  await assert.rejects(client.listTools(), NEEDED);
  assert.equal((await wholeResult(part, client))._meta.token, SECRETS.meta);
});

test("a wider scope is asked for beside the one that the user has", async (t) => {
  const { one, post, begin, arrive, signIn, echo } = await setUp(t);
  await signIn("ada");
  await assert.rejects(echo("ada", one, "publish"), NEEDED);
  assert.equal(await echo("ada"), "echo for ada");
  assert.deepEqual((await (await post("ada", "state")).json()).result, { isSignedIn: true, isNeeded: true });
  const { page, callback } = await begin("ada");
  assert.equal(page.searchParams.get("scope"), "read write offline_access");
  await arrive("ada", callback);
  assert.equal(await echo("ada", one, "publish"), "publish for ada");
});

test("signing out holds on every instance, and revokes the grant", async (t) => {
  const { server, one, two, signIn, echo } = await setUp(t);
  await signIn("ada");
  await signIn("bob");
  await echo("ada", two);
  await pageOf("ada", one).client.account.signOut();
  for (const at of [one, two]) await assert.rejects(echo("ada", at), NEEDED);
  const isLive = async (token) => !!(await server.provider.RefreshToken.find(token));
  assert.deepEqual([await isLive(server.issued[1]), await isLive(server.issued[3])], [false, true]);
});

test("the page's last tools stand in for a refused list, across a sign-in and until a sign-out", async (t) => {
  const { server, one, signIn } = await setUp(t);
  const { client } = pageOf("ada", one);
  const refuse = async () => (await server.revoke("ada"), (await one.hosts.of("ada")).bank.dropCache());
  await signIn("ada");
  const { tools } = await client.listTools();
  await refuse();
  assert.deepEqual((await client.listTools()).tools, tools);

  const visit = async (url) => as("ada", one.hosts.handle)(await server.visit(url, { user: "ada" }));
  Object.assign(globalThis, { window: { open: () => ({ location: { replace: visit } }) }, document: {} });
  const isSignedIn = await client.account.signIn().finally(() => {
    delete globalThis.window;
    delete globalThis.document;
  });
  assert.equal(isSignedIn, true);
  await refuse();
  assert.deepEqual((await client.listTools()).tools, tools);
  await client.account.signOut();
  await assert.rejects(client.listTools(), NEEDED);
});

test("a sign-in outlasts a new secret, and does not follow its key to another address", async (t) => {
  const { instance, signIn, echo } = await setUp(t);
  await signIn("ada");
  const newer = "fedcba9876543210".repeat(2);
  assert.equal(await echo("ada", instance({ secret: [newer, SECRET] })), "echo for ada");
  await assert.rejects(echo("ada", instance({ secret: newer })), NEEDED);
  assert.equal(await echo("ada"), "echo for ada", "an instance that cannot open it has left it alone");

  const other = await protectedServer();
  t.after(other.close);
  await assert.rejects(echo("ada", instance({ servers: { bank: { url: other.url } } })), NEEDED);
  assert.equal(other.mcp.requests.length, 1, "it was not tried again with a token");
  await assert.rejects(echo("ada"), NEEDED, "the token of the earlier address is gone");
});

test("on https the host introduces itself by a document, and does not register", async (t) => {
  const route = "https://chat.example/api/widgets";
  const features = { clientIdMetadataDocument: { enabled: true } };
  // The provider reads the document as nobody, from the route's own handler.
  const provider = { features, fetch: (url) => as(undefined, product.two.hosts.handle)(url) };
  const product = await setUp(t, { provider });
  const { page, callback, cookie } = await product.begin("ada", undefined, { route });
  assert.equal(page.searchParams.get("client_id"), `${route}?server=bank&oauth=client`);
  assert.match(cookie, /^__Host-/);
  await product.arrive("ada", callback);
  await product.server.expire("ada");
  assert.equal(await product.echo("ada"), "echo for ada");
  assert.ok(!product.server.auth.requests.includes("/reg"));
});

test("a client that the product has registered is used, with its secret", async (t) => {
  const client = {
    client_id: "ours",
    client_secret: "known-to-both",
    redirect_uris: [`${ROUTE}?server=bank&oauth=callback`],
    grant_types: ["authorization_code", "refresh_token"],
  };
  const { server, one, signIn, echo } = await setUp(t, {
    bank: { oauth: { clientId: "ours", clientSecret: client.client_secret } },
    provider: { clients: [client], features: { registration: { enabled: false } } },
  });
  await signIn("ada");
  assert.equal(await echo("ada"), "echo for ada");
  await (await one.hosts.of("ada")).bank.signOut();
  assert.equal(await server.provider.RefreshToken.find(server.issued[1]), undefined);
});

test("with a token of the product's, or oauth: false, a refusal is no offer to sign in", async (t) => {
  for (const bank of [{ headers: { authorization: "Bearer ours" } }, { oauth: false }]) {
    const { post, echo } = await setUp(t, { bank });
    await assert.rejects(echo("ada"), { code: "client-unauthorized" });
    assert.equal((await (await post("ada", "start")).json()).problem.code, "sign-in-failed");
  }
});

test("the addresses that discovery gives are held to the same networks as the server's", async (t) => {
  const inside = await listener();
  t.after(inside.close);
  const reached = [];
  // The name leads to loopback's other address, which the second list opens.
  const dns = process.getBuiltinModule("node:dns/promises");
  t.mock.method(dns, "lookup", async () => [
    { address: "127.0.0.1", family: 4 },
    { address: "127.0.0.2", family: 4 },
  ]);
  for (const privateNetworks of [["127.0.0.1/32"], ["127.0.0.0/8"]]) {
    const { server, post } = await setUp(t, { bank: { privateNetworks } });
    server.about = { authorization_servers: [`http://inside.localhost:${inside.port}`] };
    const { problem } = await (await post("ada", "start")).json();
    reached.push([problem.code, inside.requests.length > 0]);
  }
  assert.deepEqual(reached, [
    ["address-refused", false],
    ["sign-in-failed", true],
  ]);
});

test("a sign-in page that is no web address is never given to the page", async (t) => {
  const { server, post, diagnostics } = await setUp(t);
  server.provider.use(async (context, next) => {
    await next();
    if (context.body?.authorization_endpoint) context.body.authorization_endpoint = "ftp://localhost/";
  });
  assert.equal((await (await post("ada", "start")).json()).problem.code, "sign-in-failed");
  assert.match(diagnostics.at(-1).cause.message, /neither https nor on this machine/);
});
