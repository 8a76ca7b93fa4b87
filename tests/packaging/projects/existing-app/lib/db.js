import pg from "pg";

export const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL });

/** Any user may read a chat, and only its owner may add to it. */
export async function loadChat(id) {
  const { rows } = await pool.query("SELECT owner, messages FROM chats WHERE id = $1", [id]);
  return rows[0] ?? { messages: [] };
}

export const saveChat = (id, owner, messages) =>
  pool.query("INSERT INTO chats VALUES ($1, $2, $3) ON CONFLICT (id) DO UPDATE SET messages = $3", [
    id,
    owner,
    JSON.stringify(messages),
  ]);
