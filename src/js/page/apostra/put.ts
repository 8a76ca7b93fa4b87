import { chunks } from "./file.js";

export interface Put {
  url: string;
  headers: Record<string, string>;
  blob: Blob;
  onBytes: (loaded: number) => void;
  signal: AbortSignal | undefined;
}

/** `status` is 0 if no answer came. The body can quote the signed URL, so only a verdict leaves. */
export interface PutOutcome {
  status: number;
  expired: boolean;
}

const outcome = (status: number, body = ""): PutOutcome => ({
  status,
  expired: body.includes("ExpiredToken"),
});

/** A browser reports upload progress only through XMLHttpRequest, which Node lacks. */
export async function put(request: Put): Promise<PutOutcome> {
  request.signal?.throwIfAborted();
  const send = typeof XMLHttpRequest === "function" ? fromBrowser : fromServer;
  // The platform's own errors can quote the URL too.
  const result = await send(request).catch(() => outcome(0));
  request.signal?.throwIfAborted();
  return result;
}

async function fromBrowser({ url, headers, blob, onBytes, signal }: Put): Promise<PutOutcome> {
  const request = new XMLHttpRequest();
  const abort = () => request.abort();
  request.open("PUT", url);
  for (const [name, value] of Object.entries(headers)) request.setRequestHeader(name, value);
  request.upload.addEventListener("progress", ({ loaded }) => onBytes(loaded));
  signal?.addEventListener("abort", abort);
  await new Promise((resolve) => {
    request.addEventListener("loadend", resolve);
    request.send(blob);
  });
  signal?.removeEventListener("abort", abort);
  return outcome(request.status, request.responseText);
}

async function fromServer({ url, headers, blob, onBytes, signal }: Put): Promise<PutOutcome> {
  const response = await fetch(url, {
    method: "PUT",
    headers: { ...headers, "content-length": String(blob.size) },
    body: chunks(blob, onBytes, signal),
    duplex: "half",
    signal,
    // Without these two, Node keeps a copy of the whole body in case of a redirect.
    redirect: "error",
    window: null,
  } as unknown as RequestInit);
  return outcome(response.status, await response.text());
}
