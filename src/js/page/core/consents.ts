// Keeps stored consents apart by user, and takes a revocation to the user's other tabs.
import { type KnowsRoute, ROUTE_USER } from "../../shared/route.js";
import type { ConsentStore, StoredConsent } from "../../shared/types/consent.js";
import type { HostOptions } from "../../shared/types/host.js";

export const userOf = async ({ user, client }: HostOptions): Promise<string | undefined> =>
  user ?? (await (client as KnowsRoute | undefined)?.[ROUTE_USER]?.())?.user;

/** Answers that were stored with no user pass to the first who comes, and are no longer shared after that. */
function storeOfUser(store: ConsentStore, options: HostOptions): ConsentStore {
  async function keyOf(shared: string): Promise<string> {
    const user = await userOf(options);
    return user === undefined ? shared : `${JSON.stringify(user)}/${shared}`;
  }
  return {
    async get(shared) {
      const key = await keyOf(shared);
      const own = await store.get(key);
      const earlier = own == null && key !== shared ? await store.get(shared) : undefined;
      if (earlier == null) return own;
      await store.set(key, earlier);
      await store.delete(shared);
      return earlier;
    },
    set: async (shared, value) => store.set(await keyOf(shared), value),
    async delete(shared) {
      const key = await keyOf(shared);
      // Left in the store, the earlier answers would pass to this user, who has just revoked them.
      if (key !== shared) await store.delete(shared);
      await store.delete(key);
    },
  };
}

/** What the core takes in place of `consent.store`. Nothing, where that is missing. */
export function consentStoreOf(options: HostOptions): ConsentStore | undefined {
  const store = options?.consent?.store;
  return store && storeOfUser(store, options);
}

/** A `grant` of `undefined` stands for all that the user had allowed. */
type Revocation = { user?: string; server?: string; grant?: object };

export interface OtherTabs {
  tell(revoked: StoredConsent | undefined): Promise<void>;
  close(): void;
}

/** Hosts with no store share no answers. */
export function otherTabs(
  options: HostOptions,
  onRevoked: (grant: object | undefined) => void,
): OtherTabs | undefined {
  if (!options.consent?.store) return undefined;
  const channel = new BroadcastChannel("casement/revocations/1");
  const server = options.server?.id;
  channel.onmessage = async ({ data }: MessageEvent<Revocation>) => {
    if (data?.server === server && data.user === (await userOf(options).catch(() => data.user)))
      onRevoked(data.grant);
  };
  return {
    async tell(revoked) {
      const grant = revoked && (revoked.kind === "grant" ? revoked.grant : {});
      channel.postMessage({ user: await userOf(options), server, grant } satisfies Revocation);
    },
    close: () => channel.close(),
  };
}
