import { useEffect, useInsertionEffect, useMemo, useSyncExternalStore } from "react";
import { fingerprint, withLatestFunctions } from "../../shared/live-options.js";
import { createWiring, type WiredChat, type WireOptions } from "../chat/wire.js";
import { useHostContext } from "./provider.js";

/**
 * `wireChat` for a component. Another `chat.id`, or any other option but a function or `context`, gives
 * another chat. Its hosts and widgets close when the component unmounts, and come back if it does.
 */
export function useWiredChat<Init extends object, Chat>(
  Chat: new (init: Init) => Chat,
  { chat: init, context, ...options }: WireOptions<NoInfer<Init>>,
): WiredChat<Chat> {
  const id: unknown = Reflect.get(init ?? {}, "id");
  const settings = fingerprint(options);
  const made = useMemo(() => {
    // Each chat has its own latest, so that one which still streams never reaches the next one's handlers.
    const latest = { init, options };
    const live = withLatestFunctions(() => latest.options);
    return { latest, ...createWiring(Chat, { ...live, context }, () => latest.init ?? {}) };
  }, [Chat, id, settings]);
  useInsertionEffect(() => void Object.assign(made.latest, { init, options }));
  useEffect(() => {
    made.start();
    return () => void made.suspend();
  }, [made]);

  const { wired } = made;
  useHostContext(wired, context);
  const read = (): string => `${wired.isBusy} ${wired.queued} ${Object.keys(wired.hosts)}`;
  useSyncExternalStore(wired.subscribe, read, read);
  return wired;
}
