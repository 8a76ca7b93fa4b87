import { CasementError } from "../../shared/error.js";
import { type RouteMessage, LINES, LISTS_HEADER, TTL_HEADER } from "../../shared/route.js";
import type { Progress } from "../../shared/types/mcp.js";

/** A response that is not the route's own answer. Its body is not quoted, since it may be anything. */
export function httpError({ status }: Response): CasementError {
  const error =
    status === 401
      ? new CasementError(
          "client-unauthorized",
          "The widgets' route answered 401.",
          "Have the user sign in, then try again.",
        )
      : new CasementError(
          "route-failed",
          `The widgets' route gave status ${status} and no answer from Casement.`,
          "Check the URL, and that both GET and POST there reach the server host's handle.",
        );
  return Object.assign(error, { status });
}

async function lastLine(
  body: ReadableStream,
  onProgress?: (progress: Progress) => void,
): Promise<RouteMessage> {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let [unfinished, answer]: [string, RouteMessage | undefined] = ["", undefined];
  // To the end of the stream, so that the connection can be used again.
  for (let chunk; !(chunk = await reader.read()).done;) {
    const [first, ...others] = chunk.value.split("\n");
    const texts = [unfinished + first, ...others];
    unfinished = texts.pop() as string;
    for (const line of texts.map((text): RouteMessage => JSON.parse(text))) {
      if (line.progress) onProgress?.(line.progress);
      else answer = line;
    }
  }
  if (!answer) throw new Error("The stream ended early.");
  return answer;
}

export async function readAnswer(
  response: Response,
  onProgress?: (progress: Progress) => void,
): Promise<RouteMessage> {
  if (response.ok && response.body && response.headers.get("content-type")?.startsWith(LINES)) {
    return lastLine(response.body, onProgress);
  }
  if (response.status === 401) throw httpError(response);
  const text = await response.text();
  try {
    const answer: RouteMessage = JSON.parse(text);
    const isOurs = response.ok
      ? answer.result || typeof answer.error?.code === "number"
      : answer.problem?.code;
    const ttl = response.headers.get(TTL_HEADER);
    if (ttl && answer.result) Object.assign(answer.result, { ttlMs: Number(ttl) });
    if (isOurs) return { ...answer, lists: JSON.parse(response.headers.get(LISTS_HEADER) ?? "null") };
  } catch {
    // A sign-in page or a proxy's error page, which the status describes best.
  }
  throw httpError(response);
}
