// What the ledger needs of any store.
import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { memoryStore, sqlStore } from "casement/server";
import Database from "libsql";
import { until } from "../../support/browser.js";
import { startPostgres } from "../../support/postgres.js";

const postgres = await startPostgres();
const folder = mkdtempSync(join(tmpdir(), "casement-sqlite-"));
after(() => postgres.close().finally(() => rmSync(folder, { recursive: true })));

const HOUR_MS = 3_600_000;
const later = () => Date.now() + HOUR_MS;

/** Each gives two drivers of one empty database, as two instances have, and a way to query it. */
const DATABASES = {
  async SQLite(t) {
    const file = join(folder, crypto.randomUUID());
    const drivers = [new Database(file), new Database(file)];
    t.after(() => drivers.forEach((driver) => driver.close()));
    return { drivers, rows: async (sql) => drivers[0].prepare(sql).all() };
  },
  async PostgreSQL() {
    await pools[0].query("DROP TABLE IF EXISTS casement_store_1");
    return { drivers: pools, rows: async (sql) => (await pools[0].query(sql)).rows };
  },
};
const pools = [postgres.pool(), postgres.pool()];

async function storesOf(kind, t) {
  if (kind === "memory") return Array(2).fill(memoryStore());
  return (await DATABASES[kind](t)).drivers.map((driver) => sqlStore(driver));
}

for (const kind of ["memory", ...Object.keys(DATABASES)]) {
  test(`a write happens only over the value that it expects, in ${kind}`, async (t) => {
    const [one, other] = await storesOf(kind, t);
    assert.equal(await one.get("key"), undefined);
    for (const [expected, value, isWritten, held] of [
      ["", "a", false, undefined],
      [undefined, "a", true, "a"],
      [undefined, "b", false, "a"],
      ["A", "b", false, "a"],
      ["a ", "b", false, "a"],
      ["a", "a", true, "a"],
      ["a", "", true, ""],
      [undefined, "b", false, ""],
      ["", "b", true, "b"],
    ]) {
      const outcome = [await one.compareAndSet("key", expected, value, later()), await other.get("key")];
      assert.deepEqual(outcome, [isWritten, held], `${expected} to ${value}`);
    }
    assert.equal(await other.get("KEY"), undefined);
  });

  test(`of many writes at once exactly one wins, from the first use on, in ${kind}`, async (t) => {
    const stores = await storesOf(kind, t);
    let expected;
    for (let round = 0; round < 10; round++) {
      const values = Array.from({ length: 16 }, (_, at) => `${round} ${at}`);
      const won = await Promise.all(
        values.map((value, at) => stores[at % 2].compareAndSet("key", expected, value, later())),
      );
      expected = await stores[0].get("key");
      assert.deepEqual(
        values.filter((_, at) => won[at]),
        [expected],
      );
    }
  });

  test(`a value that has expired is as if it were not there, and a write sets the time anew, in ${kind}`, async (t) => {
    const [one, other] = await storesOf(kind, t);
    let now = Date.now();
    t.mock.method(Date, "now", () => now);
    await one.compareAndSet("key", undefined, "a", now + 999.5);
    now += 999;
    assert.ok(await other.compareAndSet("key", "a", "b", now + 1000));
    now += 999;
    assert.equal(await one.get("key"), "b");
    now += 1;
    assert.deepEqual(
      [await one.get("key"), await one.compareAndSet("key", "b", "c", later())],
      [undefined, false],
    );
    const won = await Promise.all(
      [one, other].map((store) => store.compareAndSet("key", undefined, "d", later())),
    );
    assert.deepEqual([won.toSorted(), await one.get("key")], [[false, true], "d"]);
  });

  test(`keys and values stay the texts that they were, in ${kind}`, async (t) => {
    const [one, other] = await storesOf(kind, t);
    for (const text of [
      "'); DROP TABLE casement_store_1; --",
      "? $1 %_\\",
      "007",
      "1e3",
      "é😀\n",
      "__proto__",
    ]) {
      assert.ok(await one.compareAndSet(text, undefined, text, later()));
      assert.equal(await other.get(text), text);
      assert.ok(await other.compareAndSet(text, text, text.repeat(10_000), later()));
      assert.equal(await one.get(text), text.repeat(10_000));
    }
  });
}

for (const [kind, open] of Object.entries(DATABASES)) {
  test(`rows that have expired are deleted, in ${kind}`, async (t) => {
    const { drivers, rows } = await open(t);
    const store = sqlStore(drivers[0]);
    await store.compareAndSet("short", undefined, "a", later());
    await store.compareAndSet("long", undefined, "a", later() + 2 * HOUR_MS);
    const then = later() + HOUR_MS;
    t.mock.method(Date, "now", () => then);
    await store.get("any");
    await until(async () => (await rows("SELECT name FROM casement_store_1")).length === 1);
    assert.equal(await store.get("long"), "a");
  });
}

test("a store whose database is down fails, at its first use too, and works once that is back", async (t) => {
  const [used, unused] = await storesOf("PostgreSQL", t);
  await used.compareAndSet("key", undefined, "a", later());
  await postgres.stop();
  for (const store of [used, unused]) await assert.rejects(store.compareAndSet("key", "a", "b", later()));
  await postgres.start();
  assert.deepEqual([await used.get("key"), await unused.get("key")], ["a", "a"]);
});

test("a store in memory stays within its bound, and drops what would expire soonest", async () => {
  const store = memoryStore({ characters: 1000 });
  await store.compareAndSet("lasting", undefined, "a", later() + HOUR_MS);
  const keys = Array.from({ length: 100 }, (_, at) => String(at).padStart(50));
  for (const key of keys) await store.compareAndSet(key, undefined, key, later());
  const kept = (await Promise.all(keys.map(store.get))).filter(Boolean);
  assert.ok(kept.length <= 10 && kept.includes(keys.at(-1)));
  assert.equal(await store.get("lasting"), "a");
});

test("what is no driver is refused at once", () => {
  for (const driver of [undefined, "postgres://", {}])
    assert.throws(() => sqlStore(driver), { code: "invalid-option" });
});
