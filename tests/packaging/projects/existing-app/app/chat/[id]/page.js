import { headers } from "next/headers";
import { Suspense } from "react";
import { userIdOf } from "../../../lib/auth.js";
import { loadChat } from "../../../lib/db.js";
import { Conversation } from "./conversation.js";

async function Loaded({ params }) {
  const [{ id }, user] = [await params, userIdOf({ headers: await headers() })];
  const { owner = user, messages } = await loadChat(id);
  return <Conversation key={id} id={id} saved={messages} isOwner={owner === user} />;
}

export default function Page({ params }) {
  return (
    <Suspense>
      <Loaded params={params} />
    </Suspense>
  );
}
