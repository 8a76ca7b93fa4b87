// Finds the host for a tool part: the wired chat's, one of `hosts`, or the provider's.
import { type ReactElement, useSyncExternalStore } from "react";
import { toolOf } from "../../shared/tool-part.js";
import type { ChatOfParts } from "../chat/parts.js";
import { CasementContext } from "./provider.js";
import { Call } from "./tool-call.js";
import type { CasementToolPartProps } from "./tool-part-props.js";

const NO_HOST = {};

const useChatValue = <Value,>(chat: ChatOfParts, read: () => Value): Value =>
  useSyncExternalStore(chat.subscribe, read, read);

function WiredCall({
  chat,
  ...props
}: Omit<CasementToolPartProps, "hosts"> & { chat: ChatOfParts }): ReactElement {
  const { part } = props;
  const hostState = useChatValue(chat, () => chat.hostOf(part).state);
  const stopped = useChatValue(chat, () => chat.stateOf(part) === "stopped");
  return (
    <CasementContext.Provider value={hostState ?? NO_HOST}>
      <Call
        onApproval={chat.answer}
        restored={chat.isRestored(part)}
        {...props}
        stopped={stopped}
        isKnownOver={stopped}
        isHosted={!!hostState}
        placeOf={chat.placeOf}
        isChosen={chat.hostOf(part).isChosen}
      />
    </CasementContext.Provider>
  );
}

/** Draws one tool part of a `useChat` message, in any state. It calls no tool. */
export function CasementToolPart({ hosts, chat, ...props }: CasementToolPartProps): ReactElement {
  const { part } = props;
  const { server } = toolOf(part);
  // An approval keeps the call, though it changes the widget's key.
  const key = `${server} ${part.toolCallId} ${part.toolName ?? part.type}`;
  if (chat) return <WiredCall key={key} {...props} chat={chat} />;
  if (!hosts) return <Call key={key} {...props} isHosted />;
  const isHosted = server !== undefined && Object.hasOwn(hosts, server);
  return (
    <CasementContext.Provider value={{ host: isHosted ? hosts[server] : undefined }}>
      <Call key={key} {...props} isHosted={isHosted} isChosen />
    </CasementContext.Provider>
  );
}
