import { shortDigest } from "../../shared/bytes.js";

/** What OpenAI, Anthropic and Google all take as a function's name. */
const ACCEPTED = /^[a-zA-Z][\w-]{0,63}$/;

/**
 * A name that providers accept. It depends on this server and tool alone, so a stored conversation
 * keeps its meaning when others come and go. One that had to be altered ends in a hash.
 */
export async function providerName(server: string | undefined, tool: string): Promise<string> {
  const joined = server === undefined ? tool : `${server}__${tool}`;
  const isAmbiguous = /__|_$/.test(server ?? "");
  if (ACCEPTED.test(joined) && !isAmbiguous) return joined;
  // With no double underscore left, no other server's tool can take this name by choosing its own.
  const readable = joined.replace(/[^a-zA-Z0-9-]+/g, "_").replace(/^(?![a-zA-Z])/, "t");
  const hash = await shortDigest(JSON.stringify([server, tool]));
  return `${readable.slice(0, 51)}-${hash.slice(0, 12)}`;
}
