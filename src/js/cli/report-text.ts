import type { Diagnostic } from "../shared/types/widget.js";

export const count = (amount: number, noun: string): string => `${amount} ${noun}${amount === 1 ? "" : "s"}`;

export const entry =
  (label: string) =>
  ({ code, message, hint }: Diagnostic): string[] => [
    `  ${label} [${code}] ${message}`,
    ...(hint ? [`    ${hint}`] : []),
  ];
