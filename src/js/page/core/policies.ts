import { ASKS_NOBODY } from "../../shared/route.js";
import type { Policy, Requested, SandboxFlag } from "../../shared/types/policy.js";

const FLAGS: SandboxFlag[] = ["allow-forms", "allow-modals", "allow-downloads"];

const approve = ({ requested }: { requested: Requested }): Policy => ({
  connect: requested.connectDomains,
  script: requested.resourceDomains,
  frame: requested.frameDomains,
  baseUri: requested.baseUriDomains,
  permissions: requested.permissions,
  sandbox: FLAGS,
  features: ["eval", "wasm", "blob-scripts", "data-scripts", "blob-media", "forms"],
});

/**
 * The policy for a server that you trust: all that a resource declares, and the features that
 * widgets commonly need and cannot declare.
 */
export const approveDeclared: typeof approve = /* @__PURE__ */ Object.assign(approve, {
  [ASKS_NOBODY]: approve,
});
