import { type ReactElement, useRef, useState } from "react";
import type { Listed } from "../shared.js";

interface Props {
  chats: Listed[];
  currentId: string;
  onRemove(id: string): Promise<void>;
}

export function Chats({ chats, currentId, onRemove }: Props): ReactElement {
  const menu = useRef<HTMLElement>(null);
  const [problem, setProblem] = useState("");

  function remove({ id, title }: Listed): void {
    if (!confirm(`Delete “${title}” for good?`)) return;
    menu.current?.focus();
    onRemove(id).then(
      () => setProblem(""),
      (error) => setProblem(error.message),
    );
  }

  return (
    <>
      <button id="show-chats" popoverTarget="chats">
        Chats
      </button>
      <nav id="chats" className="menu" popover="auto" aria-label="Chats" tabIndex={-1} ref={menu}>
        {chats.length === 0 && <p className="quiet">Your chats will be listed here.</p>}
        <ul>
          {chats.map((chat) => (
            <li key={chat.id} className="row">
              <a
                href={`#${chat.id}`}
                dir="auto"
                aria-current={chat.id === currentId ? "page" : undefined}
                onClick={() => menu.current?.hidePopover()}
              >
                {chat.title}
              </a>
              <button aria-label={`Delete ${chat.title}`} onClick={() => remove(chat)}>
                Delete
              </button>
            </li>
          ))}
        </ul>
        {problem && (
          <p className="problem" role="alert">
            {problem}
          </p>
        )}
      </nav>
    </>
  );
}
