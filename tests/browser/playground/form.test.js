// The server gets what was typed, or the field says why not.
import assert from "node:assert/strict";
import { test } from "node:test";
import { By, Key } from "selenium-webdriver";
import { useProbe } from "./setup.js";

const { browser, page, status } = await useProbe();
const field = (path) => `[data-argument="${path}"]`;
const member = (path) => `[data-member="${path}"]`;
const sent = async () => (await page.submit(), page.result());

test("the form gives each argument its type, and keeps the lines of pasted text", async () => {
  await page.pick("echo");
  await page.paste(field("text"), "12\nsecond line");
  await browser.type(field("optional"), "plain words");
  await browser.click(`${field("flag")} [value=false]`);
  await browser.click(`${field("size")} [value='"large"']`);
  await browser.type(field("list"), "[1,");
  await page.shows(member("list"), "not valid JSON");
  await browser.type(field("list"), "2]");
  assert.deepEqual(await sent(), {
    text: "12\nsecond line",
    count: 3,
    flag: false,
    size: "large",
    optional: "plain words",
    list: [1, 2],
  });
});

test("a number that would change on its way is refused at its field, in the form and in JSON", async () => {
  await page.pick("echo");
  for (const [typed, reason] of [
    ["1234567890123456789", "would round 1234567890123456789 to 1234567890123456800"],
    ["1e999", "1e999 is too large"],
    ["1e-999", "would round 1e-999 to 0"],
    ["1,5", "not a number"],
  ]) {
    await page.paste(field("count"), typed);
    await page.shows(member("count"), reason);
    await browser.click("[type=submit]");
    assert.equal(await page.valueOf(field("count")), typed);
  }
  await page.paste(field("count"), "1.50e3");
  await page.choose("mode", "json");
  await page.paste("[name=json]", `{"list": [{"id": 1234567890123456789}]}`);
  await browser.click("[type=submit]");
  await page.shows(".composer [role=alert]", "would round");
  assert.equal(await page.turns(), 0);
  const exact = { text: "1234567890123456789", list: [9007199254740991, 0.1, -1e21] };
  await page.paste("[name=json]", JSON.stringify(exact));
  assert.deepEqual(await sent(), exact);
});

test("going from JSON to the form changes nothing", async () => {
  const given = { text: null, optional: "", size: "huge", flag: "yes", list: { a: 1 }, unlisted: [0] };
  await page.call("echo", given);
  await page.choose("mode", "form");
  await page.shows(".arguments", "Also sent, and shown in the JSON view: unlisted");
  assert.deepEqual(await sent(), given);
  await browser.type(field("count"), "7");
  assert.deepEqual(await sent(), { ...given, count: 7 });
});

test("the form follows zod's unions, nullables, records and a schema that contains itself", async () => {
  await page.pick("draw");
  await browser.type(field("shape.radius"), "2.5");
  await browser.click(`${member("note")} [data-toggle=null]`);
  assert.deepEqual(await sent(), { shape: { kind: "circle", radius: 2.5 }, note: null });

  await browser.click(`${member("shape")} .variant option:last-child`);
  await browser.type(field("shape.text"), "Hello");
  await browser.click(`${member("note")} [data-toggle='""']`);
  await browser.click(`${member("limit")} [name=set]`);
  await browser.click(`${member("limit")} .variant option:last-child`);
  await browser.type(field("limit"), "10");
  await browser.click(`${member("tree")} [name=set]`);
  await browser.type(field("tree.label"), "root");
  await browser.click(`${member("tree.children")} [name=set]`);
  for (const index of [0, 1]) {
    await browser.click(`${member("tree.children")} > .group > [name=add-item]`);
    await browser.type(field(`tree.children.${index}.label`), `leaf ${index}`);
  }
  await browser.click("[name=remove-item]");
  await browser.type(field("extra"), `{"a": 1}`);
  assert.deepEqual(await sent(), {
    shape: { kind: "label", text: "Hello" },
    note: "",
    limit: "10",
    tree: { label: "root", children: [{ label: "leaf 1" }] },
    extra: { a: 1 },
  });
});

test("a union that requires itself can be ended, and a list's empty item is not sent as null", async () => {
  await page.pick("sum");
  await browser.click(`${member("sum")} > .group > .variant option:last-child`);
  await browser.type(field("sum"), "5");
  await browser.click(`${member("tags")} option:last-child`);
  await browser.click(`${member("sizes")} [name=add-item]`);
  await browser.click("[type=submit]");
  await page.shows(member("sizes"), "Give this item a value");
  assert.equal(await page.turns(), 0);
  await browser.type(field("sizes.0"), "0");
  assert.deepEqual(await sent(), { sum: 5, tags: ["b"], sizes: [0] });
});

test("a schema that makes no form says so, and its tool can still be called", async () => {
  await page.pick("bad_schema");
  await page.shows(".arguments", "use the JSON view");
  await page.call("bad_schema", { lost: 1 });
  assert.deepEqual(await page.result(), { lost: 1 });
});

test("typed arguments, finished or not, survive a change of tool, a reconnect and a reload", async () => {
  await page.pick("status");
  await page.choose("mode", "json");
  await page.paste("[name=json]", `{"half`);
  await page.pick("echo");
  await browser.type(field("text"), "kept");
  await page.paste(field("count"), "1e");
  for (const disturb of [
    async () => (await page.pick("grow"), page.pick("echo")),
    () => browser.click("[name=reconnect]"),
    () => browser.driver.navigate().refresh(),
  ]) {
    await disturb();
    await page.connected();
    assert.deepEqual([await page.valueOf(field("text")), await page.valueOf(field("count"))], ["kept", "1e"]);
  }
  await browser.click("[name=start-over]");
  assert.deepEqual(await sent(), { count: 3 });
  await page.pick("status");
  assert.equal(await page.valueOf("[name=json]"), `{"half`);
});

test("a double click calls once", async () => {
  await page.pick("release");
  const button = await browser.driver.findElement(By.css("[type=submit]"));
  await browser.driver.actions().doubleClick(button).perform();
  await page.result();
  assert.deepEqual((await status()).calls, ["release"]);
});

test("a record stays one box while it is typed and edited key by key", async () => {
  const left = (count) => Key.ARROW_LEFT.repeat(count);
  const press = (keys) => browser.driver.actions().sendKeys(keys).perform();
  await page.pick("draw");
  await browser.type(field("extra"), `{}${left(1)}`);
  await press(`"a":125,"b":3`);
  assert.deepEqual((await sent()).extra, { a: 125, b: 3 });
  await browser.type(field("extra"), `${Key.END}${left(1)}`);
  await press(`${Key.BACK_SPACE}47,"c":0`);
  assert.deepEqual((await sent()).extra, { a: 125, b: 47, c: 0 });
});

test("a new item of a list starts as the arguments themselves do", async () => {
  await page.pick("order");
  await browser.click(`${member("lines")} [name=set]`);
  await browser.click("[name=add-item]");
  assert.deepEqual(await sent(), { lines: [{ count: 1 }] });
});

test("a required set can be sent empty", async () => {
  await page.pick("sum");
  assert.deepEqual((await sent()).tags, []);
});

test("alternatives that only say what is required leave each field in place", async () => {
  await page.pick("find");
  await browser.type(field("id"), "7");
  await browser.type(field("mail"), "ada@example.com");
  assert.equal(await page.text(".arguments .variant"), undefined);
  assert.deepEqual(await sent(), { id: "7", mail: "ada@example.com" });
});

test("arguments that are a record point to the JSON view, and keep what is written there", async () => {
  await page.pick("scores");
  await page.shows(".arguments", "JSON view");
  await page.call("scores", { ada: 3 });
  await page.choose("mode", "form");
  assert.deepEqual(await sent(), { ada: 3 });
});
