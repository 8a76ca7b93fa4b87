import type { ToolPart, ToolState } from "../../shared/tool-part.js";
import type { HostState } from "./hosts.js";

/** What drawing a tool part needs of a wired chat. It names no type of the SDK's. */
export interface ChatOfParts {
  /** `state` is missing for a server that the chat does not have. `isChosen`: the part's own key picked it. */
  hostOf(part: ToolPart): { state?: HostState; isChosen: boolean };
  /** It is "stopped" once the chat has left the call behind, and for a question that was passed over. */
  stateOf(part: ToolPart): ToolState;
  /** The call came with a saved conversation, and did not run in this page. */
  isRestored(part: ToolPart): boolean;
  /** Where a part's question, or its task's status, is shown. Put it in the part, or a question is asked in a dialog. */
  placeOf(part: ToolPart): HTMLElement | undefined;
  answer(response: { id: string; approved: boolean }): unknown;
  /** Tells when a host, the queue or a part's state may have changed. Returns the way to stop. */
  subscribe(listener: () => void): () => void;
}
