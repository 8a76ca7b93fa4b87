// Storage that takes one signed, create-only PUT for each reservation.
import { createHash } from "node:crypto";
import { serve } from "../support/servers.js";
import { sign } from "./accounts.js";

const CREATE_ONLY = "x-goog-if-generation-match";
/** What an HTTP client adds by itself. Any other header was not signed. */
const TRANSPORT =
  /^(host|connection|content-length|accept(-.*)?|user-agent|origin|referer|sec-.*|priority|pragma|cache-control|dnt)$/;

async function measure(body) {
  const hash = createHash("sha256");
  let [size, head] = [0, Buffer.alloc(0)];
  for await (const chunk of body) {
    if (size < 16) head = Buffer.concat([head, chunk.subarray(0, 16)]);
    hash.update(chunk);
    size += chunk.length;
  }
  return { size, head, sha256: hash.digest("hex") };
}

function judge({ method, headers }, url, upload) {
  const { "content-type": type, "content-length": length, [CREATE_ONLY]: generation, ...others } = headers;
  const isSigned =
    method === "PUT" &&
    url.searchParams.get("X-Goog-Signature") === sign(url.pathname) &&
    type === upload?.content_type &&
    generation === "0" &&
    Object.keys(others).every((name) => TRANSPORT.test(name));
  if (!isSigned) return [403, "SignatureDoesNotMatch"];
  if (upload.expires <= Date.now()) return [400, "ExpiredToken"];
  if (Number(length) !== upload.size_bytes) return [400, "IncompleteBody"];
}

export async function startBucket({ tls }) {
  const bucket = {
    /** The browser origins that may send. */
    origins: new Set(),
    uploads: new Map(),
    /** Every PUT, as `{ headers, status }`. */
    puts: [],
    /** Functions that each run once, after a PUT is stored. A returned status replaces its answer. */
    before: [],
  };

  const server = await serve(
    async (request, response, url) => {
      const { origin } = request.headers;
      if (origin !== undefined && !bucket.origins.has(origin)) return response.writeHead(403).end();
      if (origin) response.setHeader("access-control-allow-origin", origin);
      if (request.method === "OPTIONS") {
        const allowed = {
          "access-control-allow-methods": "PUT",
          "access-control-allow-headers": `content-type, ${CREATE_ONLY}`,
        };
        return response.writeHead(204, allowed).end();
      }
      const put = { headers: request.headers };
      bucket.puts.push(put);
      const upload = bucket.uploads.get(url.pathname.slice(1));
      const fault = judge(request, url, upload);
      const body = await measure(request);
      const [status, code] = fault ?? (upload.stored ? [412, "PreconditionFailed"] : [200]);
      if (status === 200) upload.stored = body;
      put.status = (await bucket.before.shift()?.(upload, request)) ?? status;
      // Storage errors quote the request, signature and all.
      response
        .writeHead(put.status)
        .end(code && `<Error><Code>${code}</Code><Details>${request.url}</Details></Error>`);
    },
    { tls },
  );

  return Object.assign(bucket, server, {
    reserve(id, upload) {
      bucket.uploads.set(id, upload);
      return {
        upload_url: `${server.origin}/${id}?X-Goog-Signature=${sign(`/${id}`)}`,
        upload_headers: { "Content-Type": upload.content_type, [CREATE_ONLY]: "0" },
      };
    },
  });
}
