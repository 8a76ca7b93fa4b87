import type { ReactElement } from "react";
import type { ServerConversation } from "../state/server-conversation.js";
import { Problem } from "./parts.js";

function Trouble({
  server,
  followsEdits,
}: {
  server: ServerConversation;
  followsEdits: boolean;
}): ReactElement | undefined {
  const { ending } = server.connection;
  if (!ending) return server.failure && <Problem {...server.failure} />;
  if (ending.signInUrl) {
    return (
      <p className="notice">
        {ending.reason}{" "}
        <a href={ending.signInUrl} target="_blank" rel="noreferrer">
          Sign in at {new URL(ending.signInUrl).host}
        </a>
      </p>
    );
  }
  const hint = ending.mayReturn
    ? "Start the server. The playground connects as soon as it is up."
    : followsEdits && !server.source.isRemote
      ? "Mend the cause and save. The playground then starts the server again."
      : "Mend the cause, then click Reconnect.";
  return <Problem code="" message={ending.reason} hint={hint} />;
}

/** What is wrong with the connection. It has a row of its own, so it covers nothing. */
export function Banner({
  server,
  followsEdits,
}: {
  server?: ServerConversation;
  followsEdits: boolean;
}): ReactElement {
  return (
    <div role="alert" className="banner">
      {server && <Trouble server={server} followsEdits={followsEdits} />}
    </div>
  );
}
