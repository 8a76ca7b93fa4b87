import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { listChats, loadSession } from "./api.js";
import { App } from "./app.js";
import { Problem } from "./problem.js";
import { takeOverSaved } from "./take-over.js";

const root = createRoot(document.querySelector("#root")!);

async function start(): Promise<void> {
  try {
    const session = await loadSession();
    await takeOverSaved().catch(() =>
      console.warn("An earlier conversation could not be moved. It stays in this browser."),
    );
    const chats = await listChats();
    if (!location.hash) history.replaceState(null, "", `#${chats[0]?.id ?? crypto.randomUUID()}`);
    root.render(
      <StrictMode>
        <App firstSession={session} firstChats={chats} />
      </StrictMode>,
    );
  } catch (error) {
    root.render(
      <main className="failed">
        <Problem text={`The chat could not start. ${(error as Error).message}`} onRetry={start} />
      </main>,
    );
  }
}

await start();
