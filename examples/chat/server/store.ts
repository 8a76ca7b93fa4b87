// Conversations, in SQLite. The file holds the secret that opens every result's `_meta`, so guard it as you would a credential.
import { randomBytes } from "node:crypto";
import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { sqlStore, type Store as CallStore } from "casement/server";
import Database from "libsql";
import type { Conversation, Listed, Message, WidgetState } from "../shared.js";
import { idOfToken } from "./user.js";

/** Each entry brings the schema to the next version. Add to the end, and change none. */
const MIGRATIONS: ((db: Database.Database) => unknown)[] = [
  (db) =>
    db.exec(`CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
   CREATE TABLE chats (user TEXT, id TEXT, title TEXT NOT NULL, updated INTEGER NOT NULL, PRIMARY KEY (user, id));
   CREATE TABLE messages (user TEXT, chat TEXT, id TEXT, json TEXT NOT NULL, place INTEGER PRIMARY KEY, UNIQUE (user, chat, id));
   CREATE TABLE widgets (user TEXT, chat TEXT, key TEXT, kind TEXT, json TEXT NOT NULL, PRIMARY KEY (user, chat, key, kind));`),
  (db) => {
    db.exec("CREATE TABLE servers (user TEXT, url TEXT, PRIMARY KEY (user, url))");
    // Version 1 knew a user by their cookie.
    for (const { user } of db.prepare("SELECT DISTINCT user FROM chats").all() as { user: string }[])
      for (const table of ["chats", "messages", "widgets"])
        db.prepare(`UPDATE ${table} SET user = ? WHERE user = ?`).run([idOfToken(user), user]);
  },
];

/** A chat's id means nothing without its user, so nobody can name another's. */
export type ChatKey = [user: string, id: string];

export class Store {
  /** The records of calls, in a table of Casement's own. */
  readonly calls: CallStore;
  #db: Database.Database;

  constructor(path: string) {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    this.#db = new Database(path);
    this.#db.exec("PRAGMA busy_timeout = 5000; PRAGMA journal_mode = WAL");
    this.calls = sqlStore(this.#db);
    const migrate = (): void => {
      const version = this.#rows<{ user_version: number }>("PRAGMA user_version")[0]!.user_version;
      if (version > MIGRATIONS.length)
        throw new Error(`${path} was written by a newer version of this chat.`);
      for (const migration of MIGRATIONS.slice(version)) migration(this.#db);
      this.#db.exec(`PRAGMA user_version = ${MIGRATIONS.length}`);
    };
    this.#db.transaction(migrate).immediate();
  }

  #rows<Row>(sql: string, values: unknown[] = []): Row[] {
    return this.#db.prepare(sql).all(values) as Row[];
  }

  #run(sql: string, values: unknown[]): void {
    this.#db.prepare(sql).run(values);
  }

  /** A real product keeps this apart from its database, in the environment. */
  secret(): string {
    this.#run("INSERT OR IGNORE INTO settings VALUES ('approval-secret', ?)", [
      randomBytes(32).toString("hex"),
    ]);
    return this.#rows<{ value: string }>("SELECT value FROM settings WHERE name = 'approval-secret'")[0]!
      .value;
  }

  addedUrls(user: string): string[] {
    const sql = "SELECT url FROM servers WHERE user = ? ORDER BY rowid";
    return this.#rows<{ url: string }>(sql, [user]).map(({ url }) => url);
  }

  /** Whether it is new. */
  addUrl(user: string, url: string): boolean {
    return this.#db.prepare("INSERT OR IGNORE INTO servers VALUES (?, ?)").run([user, url]).changes > 0;
  }

  removeUrl(user: string, url: string): void {
    this.#run("DELETE FROM servers WHERE user = ? AND url = ?", [user, url]);
  }

  list(user: string): Listed[] {
    return this.#rows("SELECT id, title FROM chats WHERE user = ? ORDER BY updated DESC", [user]);
  }

  has(chat: ChatKey): boolean {
    return this.#rows("SELECT 1 FROM chats WHERE user = ? AND id = ?", chat).length > 0;
  }

  messages(chat: ChatKey): Message[] {
    const sql = "SELECT json FROM messages WHERE user = ? AND chat = ? ORDER BY place";
    return this.#rows<{ json: string }>(sql, chat).map(({ json }) => JSON.parse(json));
  }

  widgets(chat: ChatKey): Map<string, WidgetState> {
    const widgets = new Map<string, WidgetState>();
    const sql = "SELECT key, kind, json FROM widgets WHERE user = ? AND chat = ? ORDER BY rowid";
    for (const { key, kind, json } of this.#rows<Record<"key" | "kind" | "json", string>>(sql, chat)) {
      widgets.set(key, { ...widgets.get(key), [kind]: JSON.parse(json) });
    }
    return widgets;
  }

  load(chat: ChatKey): Conversation {
    return { messages: this.messages(chat), widgets: Object.fromEntries(this.widgets(chat)) };
  }

  /** Adds a message, or replaces the one with its id. The first gives the chat its title. */
  saveMessage(chat: ChatKey, message: Message): void {
    const title = message.parts.find((part) => part.type === "text")?.text.slice(0, 80) || "Untitled";
    this.#run("INSERT INTO chats VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET updated = excluded.updated", [
      ...chat,
      title,
      Date.now(),
    ]);
    this.#run(
      "INSERT INTO messages (user, chat, id, json) VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET json = excluded.json",
      [...chat, message.id, JSON.stringify(message)],
    );
  }

  saveWidget(chat: ChatKey, key: string, state: WidgetState): void {
    for (const kind of ["context", "view"] as const) {
      if (state[kind] === undefined) continue;
      this.#run("INSERT OR REPLACE INTO widgets VALUES (?, ?, ?, ?, ?)", [
        ...chat,
        key,
        kind,
        JSON.stringify(state[kind]),
      ]);
    }
  }

  /** Stores all of a conversation or none of it, unless that chat is already there. */
  adopt(chat: ChatKey, { messages, widgets }: Conversation): void {
    this.#db
      .transaction(() => {
        if (this.has(chat)) return;
        for (const message of messages) this.saveMessage(chat, message);
        for (const [key, state] of Object.entries(widgets)) this.saveWidget(chat, key, state);
      })
      .immediate();
  }

  remove(chat: ChatKey): void {
    this.#db
      .transaction(() => {
        this.#run("DELETE FROM chats WHERE user = ? AND id = ?", chat);
        for (const table of ["messages", "widgets"])
          this.#run(`DELETE FROM ${table} WHERE user = ? AND chat = ?`, chat);
      })
      .immediate();
  }
}
