// One widget for several calls. Each call has its own place in the page; the first holds the widget,
// and the later ones hand their calls to it.
import { type KnowsSessions, SESSION_OF } from "../../shared/sessions.js";
import type { FrameOptions, Host } from "../../shared/types/host.js";
import { type Audience, Presenter, type ShownCall, type WidgetView } from "./presenter.js";

export interface SharingOptions extends FrameOptions {
  /** Later calls of the tool go to the open widget. With a name, only those that have the same name. */
  reuse?: boolean | string;
}

interface Group {
  name: string;
  members: SharingPresenter[];
  holder?: SharingPresenter;
  /** The member whose call the widget shows. */
  current?: SharingPresenter;
}

const groupsByHost = new WeakMap<Host, Map<string, Group>>();

function groupName(host: Host, call: ShownCall, { reuse }: SharingOptions): string | undefined {
  const which = reuse || (call.result && (host as KnowsSessions)[SESSION_OF]?.(call.result));
  const tool = call.tool ?? call.resourceUri;
  return which && tool ? JSON.stringify([tool, which]) : undefined;
}

/** The node and the shadow hosts around it, the outermost first. */
function hostsOf(node: Node): Node[] {
  const root = node.getRootNode();
  return root instanceof ShadowRoot ? [...hostsOf(root.host), node] : [node];
}

function inPageOrder(first: Node, second: Node): number {
  const others = hostsOf(second);
  const [a, b] =
    hostsOf(first)
      .map((node, depth) => [node, others[depth]] as const)
      .find(([a, b]) => a !== b) ?? [];
  return a && b && a.compareDocumentPosition(b) & Node.DOCUMENT_POSITION_FOLLOWING ? -1 : 1;
}

/** A `Presenter` that shares its widget where the embedder or the server has asked for that. */
export class SharingPresenter {
  #container: Element;
  #audience: Audience;
  #presenter: Presenter;
  #host?: Host;
  #call: ShownCall = {};
  #frame: FrameOptions = {};
  #group?: Group;
  #view: WidgetView = { state: "idle" };

  constructor(container: Element, audience: Audience) {
    this.#container = container;
    this.#audience = audience;
    this.#presenter = new Presenter(container, {
      onEvent: audience.onEvent,
      onView: (view) => {
        this.#enter(view);
        if (this.#group) SharingPresenter.#settleSoon(this.#group);
      },
    });
  }

  show(host: Host | undefined, call: ShownCall, { reuse, ...frame }: SharingOptions): void {
    const name = host && groupName(host, call, { reuse });
    if (host !== this.#host || name !== this.#group?.name) this.#leave();
    [this.#host, this.#call, this.#frame] = [host, call, frame];
    if (!host || !name) return this.#presenter.show(host, call, frame);
    SharingPresenter.#settleSoon((this.#group ??= this.#join(host, name)));
  }

  retry(): void {
    (this.#group?.holder ?? this).#presenter.retry();
  }

  stop(): Promise<void> {
    this.#leave();
    return this.#presenter.stop();
  }

  #enter(view: WidgetView): void {
    this.#audience.onView((this.#view = view));
  }

  /** A widget that has ended takes no more calls, so the next one opens another. */
  #join(host: Host, name: string): Group {
    const groups = groupsByHost.get(host) ?? new Map<string, Group>();
    let group = groups.get(name);
    if (!group || (group.holder && group.holder.#hasEnded())) group = { name, members: [] };
    groupsByHost.set(host, groups.set(name, group));
    group.members.push(this);
    return group;
  }

  #leave(): void {
    const [group, groups] = [this.#group, this.#host && groupsByHost.get(this.#host)];
    if (!group) return;
    this.#group = undefined;
    group.members = group.members.filter((member) => member !== this);
    if (group.holder === this) group.holder = group.current = undefined;
    if (group.members.length === 0 && groups?.get(group.name) === group) groups.delete(group.name);
    SharingPresenter.#settleSoon(group);
  }

  #hasEnded = (): boolean => ["closed", "error", "text"].includes(this.#view.state);

  static #unsettled = new Set<Group>();

  /** The calls of a restored conversation come together, and only the last of them is shown. */
  static #settleSoon(group: Group): void {
    if (this.#unsettled.has(group)) return;
    this.#unsettled.add(group);
    queueMicrotask(() => {
      this.#unsettled.delete(group);
      group.members.sort((a, b) => inPageOrder(a.#container, b.#container));
      const holder = (group.holder ??= group.members[0]);
      if (!holder) return;
      holder.#hold(group);
      for (const member of group.members) if (member !== holder) member.#follow(holder);
    });
  }

  /** Calls go to the widget in their order, each once the one before it has ended. */
  #hold(group: Group): void {
    const { members } = group;
    const give = (member: SharingPresenter): void => {
      const isNext = !!group.current && group.current !== member;
      // What the widget last told the model was saved with the holder's call.
      const call = { ...member.#call, modelContext: this.#call.modelContext };
      group.current = member;
      this.#presenter.show(this.#host, call, this.#frame, isNext ? "next" : "reuse");
    };
    const first =
      members.find((member) => member === group.current) ?? members.findLast((member) => member.#call.result);
    give(first ?? this);
    for (const next of members.slice(members.indexOf(first ?? this) + 1)) {
      const { result, cancelled } = (group.current ?? this).#call;
      if (!this.#view.widget || this.#hasEnded() || !(result || cancelled != null || next.#call.result))
        break;
      if (!next.#call.held) give(next);
    }
  }

  #follow(holder: SharingPresenter): void {
    void this.#presenter.stop();
    const { widget } = holder.#view;
    // With no widget to go to, each call shows its own text.
    const state = holder.#hasEnded() ? "text" : "joined";
    if (this.#view.state === state && this.#view.widget === widget) return;
    const reveal = (): void => {
      (widget?.panel ?? holder.#container).scrollIntoView({ block: "nearest" });
      widget?.frame.focus();
    };
    this.#enter({ state, widget, reveal });
  }
}
