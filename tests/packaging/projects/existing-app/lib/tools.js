import { tool } from "ai";
import { z } from "zod";
import { pool } from "./db.js";

export const tools = {
  saveNote: tool({
    inputSchema: z.object({ text: z.string() }),
    async execute({ text }) {
      await pool.query("INSERT INTO notes VALUES ($1)", [text]);
      return { editKey: "planted-in-own" };
    },
    toModelOutput: () => ({ type: "text", value: "The note is saved." }),
  }),
  // The page gives this one its output.
  getLocale: tool({ inputSchema: z.object({}) }),
};
