// From a diagnostic's hint to the policy that follows it.
import { createHost, type Diagnostic, type Policy } from "../../src/js/page/core/index.js";
import { explain } from "../../src/js/cli/explain.js";
import { hostInfo } from "./backend.js";

export interface Grant {
  label: string;
  policy: Policy;
}

/** A script's error is left out, since a widget chooses its words. */
const REFUSALS = [
  "origin-refused",
  "origin-malformed",
  "permission-refused",
  "sandbox-flag-refused",
  "csp-violation",
  "modal-blocked",
];

const adding = (option: string, entry: string): Grant => ({
  label: `Add ${entry} to ${option}`,
  policy: { [option]: [entry] },
});

/** None where the server must change first, since a policy grants only what a resource declares. */
export function grantsFor({ code, message, hint }: Diagnostic): Grant[] {
  if (hint.includes("policy.unlistedTools"))
    return [{ label: "Set unlistedTools", policy: { unlistedTools: true } }];
  if (!REFUSALS.includes(code) || hint.startsWith("Declare")) return [];
  if (hint.includes("policy.dataImages on"))
    return [{ label: "Set dataImages", policy: { dataImages: true } }];
  const options = [...hint.matchAll(/\bpolicy\.(\w+)/g)].map(([, option = ""]) => option);
  if (code === "sandbox-flag-refused") {
    const flag = /"(allow-(?:forms|modals|downloads))"/.exec(message)?.[1];
    return flag ? [adding("sandbox", flag)] : [];
  }
  const words = [...hint.matchAll(/"([\w-]+)"/g)].map(([, word = ""]) => word);
  const wordOption = options.find((option) => option === "features" || option === "permissions");
  if (wordOption) return words.map((word) => adding(wordOption, word));
  const origin = /\b(?:https?|wss?):\/\/[^\s,]+/.exec(message)?.[0];
  return origin && hint.includes("Add it to") ? options.map((option) => adding(option, origin)) : [];
}

/** Lists are joined, and empty ones left out. Of other members, the later wins. */
export function merge(...policies: Policy[]): Policy {
  const merged = new Map<string, unknown>();
  for (const [option, value] of policies.flatMap((policy) => Object.entries(policy))) {
    if (!Array.isArray(value)) merged.set(option, value);
    else if (value.length > 0)
      merged.set(option, [...new Set([...((merged.get(option) ?? []) as unknown[]), ...value])]);
  }
  return Object.fromEntries(merged);
}

/** Throws what the core finds wrong with a policy. A host of its own is asked, so no widget is disturbed. */
export async function checkPolicy(policy: Policy): Promise<void> {
  const problems: Diagnostic[] = [];
  try {
    await (await createHost({ hostInfo, policy, onDiagnostic: (problem) => problems.push(problem) })).close();
  } catch (error) {
    problems.push(explain(error));
  }
  if (problems.length > 0) throw new Error(problems.map(({ message }) => message).join(" "));
}
