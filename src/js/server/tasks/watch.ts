// Looks at and cancels a task between its call's requests. Its id comes from the ledger, never from a page.
import type { Adapter } from "../../shared/adapter.js";
import type { TaskStatus } from "../../shared/route.js";
import { needsSignIn } from "../../shared/sign-in.js";
import { cancelTask, getTask, isGone, messageOf, pollMsOf, type Task, type TaskClient } from "./client.js";

const LOOK_MS = 10_000;

export class Tasks {
  #adapter?: Adapter;

  constructor(adapter: Adapter | undefined) {
    this.#adapter = adapter;
  }

  async status(taskId: string, hangUp: AbortSignal): Promise<TaskStatus> {
    const signal = AbortSignal.any([hangUp, AbortSignal.timeout(LOOK_MS)]);
    try {
      const send = (client: TaskClient): Promise<Task> => getTask(client, taskId, signal);
      const task: Task = await this.#adapter?.request("tasks/get", {}, { signal, send });
      return { isWorking: task.status === "working", message: messageOf(task), pollMs: pollMsOf(task) };
    } catch (error) {
      // A server that cannot be reached may be in the middle of a deploy.
      return { isWorking: !isGone(error) && !needsSignIn(error), pollMs: 5000 };
    }
  }

  async cancel(taskId: string): Promise<void> {
    const send = (client: TaskClient): Promise<unknown> => cancelTask(client, taskId);
    await this.#adapter?.request("tasks/cancel", {}, { send });
  }
}
