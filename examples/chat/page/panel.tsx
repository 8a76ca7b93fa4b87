// The place beside the chat where one widget stays open. On a phone it is a sheet above the composer.
import type { Widget } from "casement";
import { type ReactElement, useSyncExternalStore } from "react";
import { focusComposer } from "./composer.js";

export class Panel {
  box: HTMLElement | null = null;
  #widget?: Widget;
  #listeners = new Set<() => void>();

  read = (): Widget | undefined => this.#widget;
  subscribe = (listener: () => void) => {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  };

  #set(widget: Widget | undefined): void {
    this.#widget = widget;
    for (const listener of this.#listeners) listener();
  }

  async show(widget: Widget): Promise<void> {
    if (!this.box || this.#widget === widget) return;
    this.#set(widget);
    // The box must have its size now, which is before React draws.
    this.box.closest("aside")!.hidden = false;
    await widget.present(this.box).catch(() => {});
    // The user, the widget or another widget can end it.
    const watching = new AbortController();
    const check = (event?: Event): void => {
      if (widget.panel && event?.type !== "close") return;
      watching.abort();
      if (this.#widget === widget) this.#set(undefined);
    };
    for (const type of ["displaymode", "close"]) widget.addEventListener(type, check, watching);
    check();
  }
}

export function SidePanel({ panel }: { panel: Panel }): ReactElement {
  const widget = useSyncExternalStore(panel.subscribe, panel.read);
  function close(): void {
    void widget?.present(null);
    focusComposer();
  }
  return (
    <aside className="panel" aria-labelledby="panel-title" hidden={!widget}>
      <div className="row">
        <h2 id="panel-title">
          <bdi>{widget?.server?.name ?? widget?.title}</bdi>
        </h2>
        <button id="close-panel" onClick={close}>
          Close
        </button>
      </div>
      <div className="box" ref={(box) => void (panel.box = box)} />
    </aside>
  );
}
