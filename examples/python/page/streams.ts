// The same conversation over either of pydantic-ai's streams. A product needs only one.
import { HttpAgent, type Message } from "@ag-ui/client";
import { DefaultChatTransport, readUIMessageStream, type UIMessage } from "ai";
import type { StreamMessage } from "casement/ag-ui";

export interface Turn {
  history: readonly StreamMessage[];
  said: { id: string; text: string }[];
  onMessages(messages: readonly StreamMessage[]): void;
}

export async function agUi({ history, said, onMessages }: Turn): Promise<void> {
  const agent = new HttpAgent({ url: "/api/ag-ui", initialMessages: history as Message[] });
  for (const { id, text } of said) agent.addMessage({ id, role: "user", content: text });
  onMessages(agent.messages);
  let failure: string | undefined;
  await agent.runAgent(
    {},
    {
      onMessagesChanged: ({ messages }) => onMessages(messages),
      onRunErrorEvent: ({ event }) => void (failure = event.message),
    },
  );
  if (failure !== undefined) throw new Error(failure);
}

export async function aiSdk({ history, said, onMessages }: Turn): Promise<void> {
  const added = said.map(({ id, text }): UIMessage => ({
    id,
    role: "user",
    parts: [{ type: "text", text }],
  }));
  const messages = [...(history as UIMessage[]), ...added];
  onMessages(messages);
  const stream = await new DefaultChatTransport({ api: "/api/ai-sdk" }).sendMessages({
    trigger: "submit-message",
    chatId: "example",
    messageId: undefined,
    messages,
    abortSignal: undefined,
  });
  const message: UIMessage = { id: crypto.randomUUID(), role: "assistant", parts: [] };
  for await (const reply of readUIMessageStream({ message, stream, terminateOnError: true })) {
    onMessages([...messages, reply]);
  }
}

export function textOf({ role, content, parts = [] }: StreamMessage): string {
  if (typeof content === "string") return role === "user" || role === "assistant" ? content : "";
  return (parts as UIMessage["parts"])
    .flatMap((part) => (part.type === "text" ? [part.text] : []))
    .join("\n");
}
