import { useChat } from "@ai-sdk/react";
import { type ReactElement, useEffect, useState } from "react";
import type { Session } from "../shared.js";
import { Composer } from "./composer.js";
import { useHosts } from "./hosts.js";
import { forgetViewStates, load, type Message, save } from "./saved.js";
import { Servers } from "./servers.js";
import { Transcript } from "./transcript.js";

const SUGGESTIONS = [
  "Draw a 3D knot",
  "How is this machine doing?",
  "Show customer retention",
  "What time is it?",
];

export function App({ firstSession }: { firstSession: Session }): ReactElement {
  const [session, setSession] = useState(firstSession);
  const [saved] = useState(load);
  const [contexts, setContexts] = useState(saved.contexts);
  const chat = useChat<Message>({ messages: saved.messages });
  const { messages, status } = chat;
  const isBusy = status === "submitted" || status === "streaming";
  useEffect(() => save({ messages, contexts }), [messages, contexts]);

  function send(text: string, fromWidget?: string): void {
    const modelContext = Object.values(hosts).flatMap((host) => host?.modelContext() ?? []);
    void chat.sendMessage({ text, metadata: { fromWidget } }, { body: { modelContext } });
  }

  const hosts = useHosts(session.servers, ({ content }, server) => {
    if (!isBusy) send(content.map(({ text }) => text).join("\n"), server.name);
    return !isBusy;
  });

  async function startAgain(): Promise<void> {
    await chat.stop();
    chat.clearError();
    chat.setMessages([]);
    setContexts({});
    forgetViewStates();
    // A widget that closed itself has its context given once more, which must not reach the new chat.
    for (const host of Object.values(hosts)) host?.modelContext();
  }

  return (
    <>
      <header>
        <h1>Example chat</h1>
        <span id="model" className="badge">
          {session.modelName ?? "Scripted model"}
        </span>
        <Servers session={session} hosts={hosts} onChange={setSession} />
        <button id="new-chat" onClick={startAgain}>
          New chat
        </button>
      </header>
      <main data-status={status} aria-label="Conversation" tabIndex={0}>
        <div className="column">
          {messages.length === 0 && (
            <section className="welcome">
              <h2>What would you like to see?</h2>
              <p>
                {session.modelName
                  ? "Answers can be live widgets from MCP servers."
                  : "The replies follow a script, since no model is set. The servers and their widgets are real."}
              </p>
              <div className="suggestions">
                {SUGGESTIONS.map((text) => (
                  <button key={text} onClick={() => send(text)}>
                    {text}
                  </button>
                ))}
              </div>
            </section>
          )}
          <Transcript
            messages={messages}
            isBusy={isBusy}
            hosts={hosts}
            savedContexts={saved.contexts}
            onContext={(id, update) => setContexts((others) => ({ ...others, [id]: update }))}
          />
          {status === "submitted" && (
            <p className="quiet" role="status">
              Thinking…
            </p>
          )}
          {chat.error && (
            <p className="problem" role="alert">
              The reply failed: {chat.error.message}
            </p>
          )}
        </div>
      </main>
      <Composer isBusy={isBusy} onSend={send} onStop={chat.stop} />
    </>
  );
}
