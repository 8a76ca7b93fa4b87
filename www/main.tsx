import { createRoot } from "react-dom/client";
import { loadConfig } from "./state/backend.js";
import { Playground } from "./state/playground.js";
import { App, Locked } from "./ui/app.js";

const root = createRoot(document.getElementById("app") as Element);
loadConfig().then(
  (config) => root.render(<App playground={new Playground(config)} />),
  (error: Error) => root.render(<Locked reason={error.message} />),
);
