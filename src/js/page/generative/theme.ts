import { defaultStyles } from "../core/index.js";
import { misuse } from "../embedder.js";
import type { HostContext } from "../../shared/types/host.js";
import type { ColorScheme, Theme } from "./types.js";

const SCHEMES: unknown[] = ["light", "dark", "system"];

/** Threat: a name or value that ends the declaration or the `<style>` adds CSS or markup of its own. */
const isSafe = ([name, value]: [string, unknown]): boolean =>
  /^--[\w-]+$/.test(name) && typeof value === "string" && !/[;{}<>]/.test(value);

export interface ResolvedTheme {
  colorScheme: ColorScheme;
  variables: Record<string, string>;
  /** The names of the variables that the filter took out. */
  dropped: string[];
}

/** What `theme` leaves out stays as in `before`. */
export function resolveTheme(theme: Theme = {}, before?: ResolvedTheme): ResolvedTheme {
  const given = typeof theme === "string" ? { colorScheme: theme } : { ...theme };
  const {
    colorScheme = before?.colorScheme ?? "system",
    variables = before?.variables ?? {},
    ...rest
  } = given;
  if (!SCHEMES.includes(colorScheme) || Object.keys(rest).length > 0) {
    throw misuse("A theme", '"light", "dark", "system" or { colorScheme, variables }');
  }
  const entries = Object.entries({ ...variables });
  return {
    colorScheme,
    variables: { ...defaultStyles.variables, ...Object.fromEntries(entries.filter(isSafe)) },
    dropped: entries.filter((entry) => !isSafe(entry)).map(([name]) => name),
  };
}

export const themeCss = ({ variables }: ResolvedTheme): string =>
  `:where(:root){${Object.entries(variables)
    .map(([name, value]) => `${name}:${value};`)
    .join("\n")}}`;

/** SDK widgets fail on a variable that is not the protocol's, so only those go into the context. */
export function themeContext({ colorScheme, variables }: ResolvedTheme): HostContext {
  const known = Object.entries(variables).filter(([name]) => name in defaultStyles.variables);
  return { theme: colorScheme, styles: { variables: Object.fromEntries(known) } };
}
