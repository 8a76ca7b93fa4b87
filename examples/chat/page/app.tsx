import { type ReactElement, useEffect, useEffectEvent, useState, useSyncExternalStore } from "react";
import type { Listed, Session } from "../shared.js";
import { listChats, loadSession, removeChat } from "./api.js";
import { Chats } from "./chats.js";
import { openChat, type OpenChat } from "./conversation.js";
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
  function announce(): void {
    relist();
    otherTabs.postMessage("changed");
  }
  const open = useEffectEvent((signal: AbortSignal) => openChat(id, signal, announce));
  useEffect(() => {
    const leaving = new AbortController();
    void open(leaving.signal)
      .then(
        (chat) => ({ id, chat }),
        (error) => ({ id, error }),
      )
      .then((outcome) => leaving.signal.aborted || setOpened(outcome));
    return () => {
      leaving.abort();
      setOpened(undefined);
    };
  }, [id, attempt]);

  /** Adding or removing a server leaves the others' widgets running. */
  async function loadServers(): Promise<void> {
    const [next] = await Promise.all([loadSession(), chat?.wired.listServers()]);
    setSession(next);
  }

  const catchUp = useEffectEvent(() => {
    relist();
    void Promise.allSettled([loadServers(), chat?.refresh()]);
  });
  useEffect(() => {
    const listening = new AbortController();
    otherTabs.addEventListener("message", () => catchUp(), listening);
    document.addEventListener(
      "visibilitychange",
      () => {
        if (!document.hidden) catchUp();
      },
      listening,
    );
    return () => listening.abort();
  }, []);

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
          {session.modelName ?? "Demo"}
        </span>
        <Chats chats={chats} currentId={id} onRemove={remove} />
        <Servers
          session={session}
          hostOf={(id) => chat?.wired.hosts[id]}
          accountOf={(id) => chat?.wired.accountOf(id)}
          onChange={() => loadServers().then(announce)}
        />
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
