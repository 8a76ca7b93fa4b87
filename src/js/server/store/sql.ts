import { CasementError } from "../../shared/error.js";
import type { Store } from "./types.js";

type Value = string | number;

/** A pool or client of `pg`, or any driver with that method. Its parameters are `$1`, `$2` and so on. */
export interface PostgresDriver {
  query(sql: string, values: Value[]): Promise<{ rows: unknown[] }>;
}

/** A database of `node:sqlite`, `better-sqlite3` or `libsql`. */
export interface SqliteDriver {
  prepare(sql: string): { all(...values: Value[]): unknown[]; run(...values: Value[]): unknown };
}

type Query = (sql: string, values?: Value[]) => Promise<unknown[]>;

/** The number is the table's version, so that instances of two versions can run side by side. */
const TABLE = "casement_store_1";
const SWEEP_MS = 600_000;

const CREATE = `CREATE TABLE IF NOT EXISTS ${TABLE} (name TEXT PRIMARY KEY, value TEXT NOT NULL, expires BIGINT NOT NULL)`;
const SELECT = `SELECT value FROM ${TABLE} WHERE name = ? AND expires > ?`;
const INSERT = `INSERT INTO ${TABLE} (name, value, expires) VALUES (?, ?, ?) ON CONFLICT (name)
  DO UPDATE SET value = excluded.value, expires = excluded.expires WHERE ${TABLE}.expires <= ? RETURNING name`;
const UPDATE = `UPDATE ${TABLE} SET value = ?, expires = ? WHERE name = ? AND value = ? AND expires > ? RETURNING name`;
const SWEEP = `DELETE FROM ${TABLE} WHERE expires <= ?`;

function queryOf(driver: PostgresDriver | SqliteDriver): Query {
  if (typeof driver === "object" && driver && "prepare" in driver) {
    return async (sql, values = []) => {
      const statement = driver.prepare(sql);
      if (/SELECT|RETURNING/.test(sql)) return statement.all(...values);
      statement.run(...values);
      return [];
    };
  }
  if (typeof driver?.query !== "function") {
    const hint = "Give a pool of pg, or a database of node:sqlite, better-sqlite3 or libsql.";
    throw new CasementError("invalid-option", "sqlStore needs a driver with query or prepare.", hint);
  }
  return async (sql, values = []) => {
    let place = 0;
    const numbered = sql.replaceAll("?", () => `$${++place}`);
    return (await driver.query(numbered, values)).rows;
  };
}

/** A store in your own PostgreSQL or SQLite database. It makes its table when it is first used. */
export function sqlStore(driver: PostgresDriver | SqliteDriver): Store {
  const query = queryOf(driver);
  let creating: Promise<unknown> | undefined;
  let sweptAt = Date.now();

  async function create(): Promise<void> {
    try {
      // In PostgreSQL, one of two instances that do this at once fails, and finds the table the next time.
      await query(CREATE).catch(() => query(`SELECT 1 FROM ${TABLE} LIMIT 1`));
      await query(SWEEP, [Date.now()]);
    } catch (error) {
      creating = undefined;
      throw error;
    }
  }

  async function ready(): Promise<void> {
    await (creating ??= create());
    if (Date.now() - sweptAt < SWEEP_MS) return;
    sweptAt = Date.now();
    // An expired row is never read, so a sweep that fails costs only room.
    query(SWEEP, [sweptAt]).catch(() => {});
  }

  return {
    async get(key) {
      await ready();
      const [row] = (await query(SELECT, [key, Date.now()])) as { value: string }[];
      return row?.value;
    },
    async compareAndSet(key, expected, value, expiresAt) {
      await ready();
      const [expires, now] = [Math.ceil(expiresAt), Date.now()];
      const rows = await (expected === undefined
        ? query(INSERT, [key, value, expires, now])
        : query(UPDATE, [value, expires, key, expected, now]));
      return rows.length > 0;
    },
  };
}
