import type { JSONRPCMessage, Transport } from "@modelcontextprotocol/client";

/** What `withGlobalTauri` gives the page. */
declare const __TAURI__: {
  core: {
    invoke(command: string, input: object): Promise<void>;
    Channel: new (onMessage: (line: string | null) => void) => object;
  };
};

/** Carries MCP messages over Tauri's IPC to the server that the shell runs. */
export class IpcTransport implements Transport {
  onmessage?: (message: JSONRPCMessage) => void;
  onclose?: () => void;
  #sent: Promise<unknown> = Promise.resolve();

  start(): Promise<void> {
    const lines = new __TAURI__.core.Channel((line) =>
      line === null ? this.onclose?.() : this.onmessage?.(JSON.parse(line)),
    );
    return __TAURI__.core.invoke("start_server", { lines });
  }

  send(message: JSONRPCMessage): Promise<void> {
    // Commands run side by side, and messages must keep their order.
    const sending = this.#sent.then(() =>
      __TAURI__.core.invoke("send_to_server", { line: JSON.stringify(message) }),
    );
    this.#sent = sending.catch(() => {});
    return sending;
  }

  async close(): Promise<void> {
    this.onclose?.();
  }
}
