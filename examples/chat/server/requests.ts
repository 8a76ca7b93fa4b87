// What the page may send. It never writes the model's side of a conversation.
import { z } from "zod";

export const chatId = z.string().regex(/^[\w-]{1,64}$/);
const object = z.record(z.string(), z.unknown());

const userMessage = z.object({
  id: chatId,
  role: z.literal("user"),
  parts: z.array(z.object({ type: z.literal("text"), text: z.string() })).min(1),
  metadata: z.object({ fromWidget: z.string().max(200).optional() }).optional(),
});

/** What the page has added to a tool part of the last reply, which is at this place among its parts. */
const answer = z.object({
  at: z.int(),
  toolCallId: z.string(),
  approval: z.object({ id: z.string(), approved: z.boolean().optional() }).optional(),
  output: z.unknown().optional(),
  errorText: z.string().optional(),
});

export const turnRequest = z.object({
  id: chatId,
  /** The page names each request, so that it can stop it or join it again. */
  turnId: chatId.default(() => crypto.randomUUID()),
  /** The user's messages since the last reply. With none, the request goes on with the reply `replyId`. */
  said: z.array(userMessage).max(100),
  replyId: z.string().optional(),
  answers: z.array(answer).default([]),
  /** `wireChat` adds this, and `aiTurn` checks it. */
  casement: object.default({}),
});
export type TurnRequest = z.infer<typeof turnRequest>;

export const widgetRequest = z.object({
  key: z.string().max(300),
  context: object.optional(),
  view: object.nullish(),
});

/** A conversation that an earlier version kept in the browser. It is only ever history: no approval in it runs. */
export const importRequest = z.object({
  messages: z.array(
    z.looseObject({
      id: z.string(),
      role: z.enum(["user", "assistant"]),
      parts: z.array(z.looseObject({ type: z.string() })),
    }),
  ),
  widgets: z.record(z.string(), object),
});
