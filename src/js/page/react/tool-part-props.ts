import type { ReactNode } from "react";
import type { ToolPart } from "../../shared/tool-part.js";
import type { Host } from "../../shared/types/host.js";
import type { ChatOfParts } from "../chat/parts.js";
import type { ShownCall } from "../element/presenter.js";
import type { Labels, ToolPartView } from "./tool-view.js";
import type { CasementWidgetProps } from "./widget.js";

export type Drawn = ReactNode | ((view: ToolPartView) => ReactNode);

export interface CasementToolPartProps extends Omit<
  CasementWidgetProps,
  Exclude<keyof ShownCall, "modelContext" | "restored"> | "fallback"
> {
  part: ToolPart;
  /** What `wireChat` gave. It stands for `hosts`, `stopped` and `onApproval`, and needs no provider. */
  chat?: ChatOfParts;
  /** The chat is no longer working on this message, so an unfinished call will never finish. */
  stopped?: boolean;
  /** `false` shows no widget until its call is known to run. Before that, a widget can only draw. */
  eager?: boolean;
  /** For several servers: a host for each key of `aiTools({ … })`. Default: the provider's host. */
  hosts?: Record<string, Host | undefined>;
  /** `addToolApprovalResponse` of `useChat`. With it, a call that awaits approval has buttons. */
  onApproval?(response: { id: string; approved: boolean }): unknown;
  /** Shown above the widget or the fallback. Default: a line that names the state, until the call is done. */
  status?: Drawn;
  /** Shown when there is no widget. Default: the tool's text. */
  fallback?: Drawn;
  /** The words of the default status. `{tool}` is filled in. */
  labels?: Partial<Labels>;
}
