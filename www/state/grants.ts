// From a diagnostic's fixes to the policy that follows them.
import { createHost, type Diagnostic, type Policy } from "../../src/js/page/core/index.js";
import { explain } from "../../src/js/cli/explain.js";
import { hostInfo } from "./backend.js";

export interface Grant {
  label: string;
  policy: Policy;
}

/** None where the server must change first, since a policy grants only what a resource declares. */
export const grantsFor = ({ fixes = [] }: Diagnostic): Grant[] =>
  fixes.map((policy) => ({
    label: Object.entries(policy)
      .map(([option, value]) =>
        Array.isArray(value) ? `Add ${value.join(", ")} to ${option}` : `Set ${option}`,
      )
      .join(", "),
    policy,
  }));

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
