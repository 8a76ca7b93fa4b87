/** Where the records of calls are kept. Instances that share one run each call once between them. */
export interface Store {
  /** Nothing, for a key that is not there or has expired. */
  get(key: string): Promise<string | undefined>;
  /**
   * Stores `value` only if the key now holds `expected`, where `undefined` stands for no value or an
   * expired one. That must be one atomic step. `expiresAt` is in milliseconds since 1970.
   */
  compareAndSet(
    key: string,
    expected: string | undefined,
    value: string,
    expiresAt: number,
  ): Promise<boolean>;
}
