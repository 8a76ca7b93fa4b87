// The hosts that the playground can imitate, and that `casement check` judges by.
import type { Policy, Requested } from "../shared/types/policy.js";

export interface Preset {
  label: string;
  about: string;
  /** Without one, the policy is the server's own or the user's. */
  policy?(resource: { requested: Requested }): Policy;
  cacheResources: boolean;
  /** Whether a changed tool list is read at once, or when the user asks. */
  followsListChanges: boolean;
}

/** Both hosts grant what a resource declares, and let its resource domains serve scripts too. */
const declared = (requested: Requested): Policy => ({
  connect: requested.connectDomains,
  script: requested.resourceDomains,
  frame: requested.frameDomains,
  baseUri: requested.baseUriDomains,
});

const casement = { cacheResources: true, followsListChanges: true };

export const PRESETS = {
  needed: {
    label: "What this example needs",
    about: "Only the grants that it cannot work without.",
    ...casement,
  },
  strict: {
    label: "Casement default",
    about: "No grants: no network and no eval.",
    policy: (): Policy => ({}),
    ...casement,
  },
  inspector: {
    label: "Like Inspector",
    about: "Declared domains. No eval or data: images. Reads the widget on every call.",
    policy: ({ requested }): Policy => ({ ...declared(requested), dataImages: false, features: ["forms"] }),
    cacheResources: false,
    followsListChanges: false,
  },
  claude: {
    label: "Like Claude",
    about: "Declared domains, eval, blob: and data:. Reads the widget once per connection.",
    policy: ({ requested }): Policy => ({
      ...declared(requested),
      features: ["eval", "blob-scripts", "data-scripts", "forms"],
    }),
    cacheResources: true,
    followsListChanges: true,
  },
  custom: { label: "Custom", about: "The policy option of createHost, as JSON.", ...casement },
} satisfies Record<string, Preset>;

export type PresetName = keyof typeof PRESETS;
