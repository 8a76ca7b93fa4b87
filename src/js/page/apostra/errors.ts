import { type CasementError, makeError } from "../../shared/error.js";
import type { ToolResult } from "../../shared/types/mcp.js";

const FAILURES = {
  "upload-wrong-account": ["The signed-in account is not a buyer account.", "Sign in with a buyer account."],
  "upload-denied": ["Apostra denied the upload.", "Ask for write access. For an MP4, ask for managed video."],
  "upload-invalid": ["The upload's options are not valid.", "Correct the option that the message names."],
  "upload-type": [
    "The advertiser does not accept this type of file.",
    "Convert the file, or set contentType.",
  ],
  "upload-size": ["The file's size is outside the limits.", "Upload a file within the limit."],
  "upload-unreadable": [
    "The file cannot be read.",
    "Check that it exists and does not change during the upload.",
  ],
  "upload-unsupported": ["This deployment does not take this kind of file.", "Upload another kind."],
  "upload-incomplete": [
    "Apostra did not find the whole file in storage.",
    "Check the connection and try again.",
  ],
  "upload-mismatch": [
    "The stored bytes are not the file's.",
    "Check that nothing changes the file or the request.",
  ],
  "upload-expired": [
    "The reservation kept expiring.",
    "Use a connection that sends the file in five minutes.",
  ],
  "upload-not-found": ["The advertiser or asset is not this account's.", "Check advertiserId."],
  "upload-rejected": ["Inspection rejected the file.", "Fix the file and upload it again."],
  "upload-unavailable": ["Apostra's storage is not available.", "Try again later."],
  "upload-storage": [
    "Storage did not take the file.",
    "Check the connection. In a browser, the bucket must list this page's origin; if it does not, upload from a server.",
  ],
  "upload-timeout": [
    "Inspection is still running.",
    "Call finalizeAsset with error.assetRef, or raise inspectionMs.",
  ],
  "upload-connection": [
    "A call to Apostra failed.",
    "Check the client's connection and sign-in; error.cause has more.",
  ],
  "upload-failed": ["Apostra's answer is not one that its contract describes.", "Try again, or ask Apostra."],
} as const;

export type Failure = keyof typeof FAILURES;

export function failure(code: Failure, detail = "", cause?: unknown): CasementError {
  const [message, hint] = FAILURES[code];
  return makeError(code, `${message} ${detail}`.trim(), hint, cause);
}

/** The contract's words for each failure. Those that narrow an `INVALID_REQUEST` come first. */
const WORDS: [RegExp, Failure][] = [
  [/\bUPLOAD_INCOMPLETE\b/, "upload-incomplete"],
  [/\bASSET_MISMATCH\b/, "upload-mismatch"],
  [/\b(UPLOAD|ASSET)_EXPIRED\b/, "upload-expired"],
  [/\bprocessing_?[sS]tate\W+(rejected|revoked|deleting|deleted)\b/, "upload-rejected"],
  [/\bWRONG_ACCOUNT\b/, "upload-wrong-account"],
  [/\bACCESS_DENIED\b/, "upload-denied"],
  [/\bVALIDATION_FAILED\b/, "upload-invalid"],
  [/\bUNSUPPORTED_FEATURE\b/, "upload-unsupported"],
  [/\bNOT_FOUND\b/, "upload-not-found"],
  [/\bSERVICE_UNAVAILABLE\b/, "upload-unavailable"],
];

/** The contract names the codes but not where a result holds them, so all of it is searched. */
export function failureOf(result: ToolResult): CasementError {
  const text = (result.content ?? []).map((block) => block.text ?? "").join(" ");
  const whole = `${JSON.stringify({ ...result, content: undefined })} ${text}`;
  const [, code = "upload-failed"] = WORDS.find(([words]) => words.test(whole)) ?? [];
  return failure(code, text.trim() && `Apostra said: ${quote(text)}`);
}

/** The server's words on one line, less any that could be a signed URL or a part of one. */
function quote(text: string): string {
  const words = text.slice(0, 2000).trim().split(/\s+/);
  const kept = words.map((word) => (/:\\?\/|[=%]|[\w+/-]{40}/.test(word) ? "…" : word));
  return JSON.stringify(kept.join(" ").slice(0, 300));
}
