/** Keeps what a process remembers within a bound. */
export function forgetOldest(remembered: Map<string, unknown> | Set<string>, most = 100_000): void {
  for (const oldest of remembered.keys()) {
    if (remembered.size <= most) return;
    remembered.delete(oldest);
  }
}
