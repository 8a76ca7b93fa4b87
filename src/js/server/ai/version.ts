// The SDK is imported whole everywhere, since a missing name would fail before this can say why.
import * as ai from "ai";
import { CasementError } from "../../shared/error.js";

export function checkVersion(): void {
  if ("toUIMessageStream" in ai) return;
  throw new CasementError(
    "ai-version",
    "casement/ai needs version 7 of ai, and an older one is installed.",
    "Run npm install ai@7 @ai-sdk/react@4. On Node 20, npm picks an older one unless it is named.",
  );
}
