// Waits for a task by short requests, so that any instance of the route can answer the next.
import { pause } from "../../shared/pause.js";
import type { TaskStatus } from "../../shared/route.js";
import type { RequestOptions } from "../../shared/types/mcp.js";

const RETRY_MS = 2000;

export async function whileWorking(
  look: () => Promise<TaskStatus | undefined>,
  { signal, onprogress }: RequestOptions,
): Promise<void> {
  for (let polls = 1; ; polls++) {
    // The task goes on while the route restarts or the page is offline.
    const status = await look().catch(() => undefined);
    signal?.throwIfAborted();
    if (status && !status.isWorking) return;
    if (status) onprogress?.({ progress: polls, message: status.message });
    await pause(status?.pollMs ?? RETRY_MS, signal);
  }
}
