import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { loadSession } from "./api.js";
import { App } from "./app.js";

const root = createRoot(document.querySelector("#root")!);
const session = await loadSession();
root.render(
  <StrictMode>
    <App firstSession={session} />
  </StrictMode>,
);
