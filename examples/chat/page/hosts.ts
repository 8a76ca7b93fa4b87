import { createHost, defaultStyles, type Host, type HostOptions, type WidgetMessage } from "casement";
import { dialog, localStore } from "casement/consent";
import { mcpUi, openai } from "casement/dialects";
import { remoteClient } from "casement/remote";
import { useEffect, useRef, useState } from "react";
import type { ServerInfo } from "../shared.js";
import { viewStates } from "./saved.js";

export type Hosts = Record<string, Host | undefined>;
type OnMessage = (message: WidgetMessage, server: ServerInfo) => boolean;

/** The product vouches for its own servers. For any other, the user decides. */
function trustFor({ id, isAdded }: ServerInfo): Partial<HostOptions> {
  if (isAdded) return { consent: { ask: dialog(), store: localStore() } };
  // Three.js runs the code that the model writes.
  return { policy: { features: id === "scenes" ? ["eval"] : [] } };
}

function start(server: ServerInfo, onMessage: OnMessage): Promise<Host> {
  return createHost({
    hostInfo: { name: "Example chat", version: "1.0.0" },
    server: { id: server.id, name: server.name },
    client: remoteClient(`/api/widgets/${server.id}`),
    dialects: [openai, mcpUi],
    viewState: viewStates,
    context: { styles: defaultStyles, availableDisplayModes: ["inline", "fullscreen"] },
    onMessage: (message) => onMessage(message, server),
    ...trustFor(server),
  });
}

/** A host for each server. Adding or removing a server leaves the others' widgets running. */
export function useHosts(servers: ServerInfo[], onMessage: OnMessage): Hosts {
  const [hosts, setHosts] = useState<Hosts>({});
  const started = useRef(new Map<string, Promise<Host>>()).current;
  const latest = useRef(onMessage);
  useEffect(() => void (latest.current = onMessage));

  useEffect(() => {
    for (const [id, starting] of started) {
      if (servers.some((server) => server.id === id)) continue;
      started.delete(id);
      void starting.then((host) => host.close());
    }
    for (const server of servers.filter(({ id }) => !started.has(id))) {
      const starting = start(server, (...given) => latest.current(...given));
      started.set(server.id, starting);
      void starting.then((host) => setHosts((others) => ({ ...others, [server.id]: host })));
    }
  }, [servers, started]);

  return Object.fromEntries(servers.map(({ id }) => [id, hosts[id]]));
}
