import { createAnthropic } from "@ai-sdk/anthropic";
import * as ai from "ai";
import { z } from "zod";
import { userIdOf } from "../../../lib/auth.js";
import { loadChat, saveChat } from "../../../lib/db.js";
import { tools } from "../../../lib/tools.js";

const model = createAnthropic()("claude-stand-in");
const toolApproval = { saveNote: "user-approval" };
const schema = z.object({
  id: z.string(),
  message: z.object({ id: z.string(), role: z.string(), parts: z.array(z.unknown()) }),
});

export async function POST(request) {
  const user = userIdOf(request);
  const body = schema.parse(await request.json());
  const { owner = user, messages: earlier } = await loadChat(body.id);
  if (!user || owner !== user) return new Response("This is not your chat.", { status: 403 });
  const messages = [...earlier.filter(({ id }) => id !== body.message.id), body.message];
  const stream = ai.createUIMessageStream({
    originalMessages: messages,
    async execute({ writer }) {
      writer.write({ type: "data-status", data: "started", transient: true });
      const prompt = await ai.convertToModelMessages(messages, { tools });
      const reply = ai.streamText({ model, toolApproval, tools, prompt, stopWhen: ai.stepCountIs(5) });
      writer.merge(ai.toUIMessageStream({ stream: reply.stream, tools }));
    },
    onEnd: (end) => saveChat(body.id, user, end.messages),
  });
  return ai.createUIMessageStreamResponse({ stream });
}
