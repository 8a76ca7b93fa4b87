// The same conversation over either of pydantic-ai's streams. A product needs only one.
import { HttpAgent, type Message } from "@ag-ui/client";
import { DefaultChatTransport, readUIMessageStream, type UIMessage } from "ai";
import type { agUiContext, StreamMessage } from "casement/ag-ui";

export interface Turn {
  history: readonly StreamMessage[];
  text: string;
  context: ReturnType<typeof agUiContext>;
  onMessages(messages: readonly StreamMessage[]): void;
}

export async function agUi({ history, text, context, onMessages }: Turn): Promise<void> {
  const agent = new HttpAgent({ url: "/api/ag-ui", initialMessages: history as Message[] });
  agent.addMessage({ id: crypto.randomUUID(), role: "user", content: text });
  onMessages(agent.messages);
  let failure: string | undefined;
  await agent.runAgent(
    { context },
    {
      onMessagesChanged: ({ messages }) => onMessages(messages),
      onRunErrorEvent: ({ event }) => void (failure = event.message),
    },
  );
  if (failure !== undefined) throw new Error(failure);
}

export async function aiSdk({ history, text, context, onMessages }: Turn): Promise<void> {
  const said: UIMessage = { id: crypto.randomUUID(), role: "user", parts: [{ type: "text", text }] };
  const messages = [...(history as UIMessage[]), said];
  onMessages(messages);
  const stream = await new DefaultChatTransport({ api: "/api/ai-sdk", body: { context } }).sendMessages({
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
