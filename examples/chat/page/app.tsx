import { type ReactElement, useEffect, useEffectEvent, useState, useSyncExternalStore } from "react";
import type { Listed, Session } from "../shared.js";
import { listChats, removeChat } from "./api.js";
import { Chats } from "./chats.js";
import { openChat, type OpenChat, optionsFor } from "./conversation.js";
import { Problem } from "./problem.js";
import { Servers } from "./servers.js";
import { Thread } from "./thread.js";

const otherTabs = new BroadcastChannel("example-chat");

function onHashChange(listener: () => void): () => void {
  addEventListener("hashchange", listener);
  return () => removeEventListener("hashchange", listener);
}

export function App({
  firstSession,
  firstChats,
}: {
  firstSession: Session;
  firstChats: Listed[];
}): ReactElement {
  const [session, setSession] = useState(firstSession);
  const [chats, setChats] = useState(firstChats);
  const id = useSyncExternalStore(onHashChange, () => location.hash.slice(1));
  const [attempt, setAttempt] = useState(0);
  const [opened, setOpened] = useState<{ id: string; chat?: OpenChat; error?: Error }>();
  const { chat, error } = opened?.id === id ? opened : {};

  const relist = (): void => void listChats().then(setChats, () => {});
  const announce = (): void => (relist(), otherTabs.postMessage("changed"));
  const open = useEffectEvent(() => openChat(id, session.servers, announce));
  useEffect(() => {
    let isCurrent = true;
    const opening = open().then(
      (chat) => ({ id, chat }),
      (error) => ({ id, chat: undefined, error }),
    );
    void opening.then((outcome) => isCurrent && setOpened(outcome));
    return () => {
      isCurrent = false;
      setOpened(undefined);
      void opening.then(({ chat }) => chat?.wired.close());
    };
  }, [id, attempt]);

  const catchUp = useEffectEvent(() => (relist(), chat?.refresh().catch(() => {})));
  useEffect(() => {
    const listening = new AbortController();
    otherTabs.addEventListener("message", () => catchUp(), listening);
    document.addEventListener("visibilitychange", () => document.hidden || catchUp(), listening);
    return () => listening.abort();
  }, []);

  /** Adding or removing a server leaves the others' widgets running. */
  function changeServers(next: Session): void {
    const lacks = ({ servers }: Session, id: string): boolean => !servers.some((server) => server.id === id);
    for (const { id } of session.servers) if (lacks(next, id)) void chat?.wired.setServer(id);
    for (const server of next.servers)
      if (lacks(session, server.id)) void chat?.wired.setServer(server.id, optionsFor(server));
    setSession(next);
  }

  const startNew = (): void => void (location.hash = crypto.randomUUID());
  async function remove(gone: string): Promise<void> {
    if (gone === id) startNew();
    await removeChat(gone);
    announce();
  }

  return (
    <>
      <header>
        <h1>Example chat</h1>
        <span id="model" className="badge">
          {session.modelName ?? "Scripted model"}
        </span>
        <Chats chats={chats} currentId={id} onRemove={remove} />
        <Servers session={session} hostOf={(id) => chat?.wired.hosts[id]} onChange={changeServers} />
        <button id="new-chat" onClick={startNew}>
          New chat
        </button>
      </header>
      {chat ? (
        <Thread key={id} open={chat} session={session} />
      ) : (
        <main className="failed" data-status="opening">
          {error && (
            <Problem
              text={`This chat could not be opened. ${error.message}`}
              onRetry={() => setAttempt(attempt + 1)}
            />
          )}
        </main>
      )}
    </>
  );
}
