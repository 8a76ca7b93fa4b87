import { CasementError } from "../../shared/error.js";
import type { Policy } from "../../shared/types/policy.js";

export interface ApostraPolicyOptions {
  /** Trusts the staging widget origin in place of the production one. */
  staging?: boolean;
  /** Default "new". */
  productBrand?: "new" | "legacy";
  /** "released" if the host draws nothing over a widget's top right corner. */
  hostCorner?: "reserved" | "released";
}

const ACCEPTED = new Map<string, unknown[]>([
  ["staging", [true, false]],
  ["productBrand", ["new", "legacy"]],
  ["hostCorner", ["reserved", "released"]],
]);

/** The policy that Apostra's host contract asks for. It grants a srcdoc fallback no network. */
export function apostraPolicy(options: ApostraPolicyOptions = {}): Policy {
  // `staging: "false"` from an environment variable must not choose the origin to trust.
  for (const [key, value] of Object.entries(options)) {
    if (value !== undefined && !ACCEPTED.get(key)?.includes(value)) {
      const known = [...ACCEPTED].map(([name, values]) => `${name} (${values.join(" or ")})`).join(", ");
      throw new CasementError(
        "invalid-option",
        `apostraPolicy cannot use this ${key}.`,
        `It takes ${known}.`,
      );
    }
  }
  const { staging, productBrand = "new", hostCorner } = options;
  return {
    pageOrigins: [staging ? "https://widgets.staging.apostra.com" : "https://widgets.apostra.com"],
    pageParams: { "product-brand": productBrand, ...(hostCorner && { "host-corner": hostCorner }) },
    reservedHostNames: ["Agentic UI", "Agentic host"],
  };
}
