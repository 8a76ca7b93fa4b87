// Who may do what, and the page capability that proves a launch.
import { createHmac, randomBytes } from "node:crypto";

export const CAPABILITY = "scope3/storefront-v3-page-capability";

/** Becomes a tool result with `isError`. */
export class Refusal extends Error {
  constructor(code, message, details = {}) {
    super(message);
    this.result = refusal(code, message, details);
  }
}

/** The contract names these fields but not the object around them, which is the stand-in's own. */
export const refusal = (code, message, details) => ({
  isError: true,
  content: [{ type: "text", text: `${code}: ${message}` }],
  structuredContent: { error: { code, message, details } },
});

const creative = (name, kind, hue) => ({ id: name.toLowerCase().replaceAll(" ", "-"), name, kind, hue });

export function createAccounts() {
  const account = (name, items, rights) => [
    name,
    {
      name,
      advertiserId: `adv-${name}`,
      sessionId: `session-${name}`,
      items,
      buyer: true,
      writes: true,
      ...rights,
    },
  ];
  const acme = [
    creative("Spring banner", "image", 140),
    creative("Summer spot", "video", 35),
    creative("Autumn banner", "image", 10),
  ];
  return new Map([
    account("acme", acme, { video: true, audio: true, engines: true }),
    account("birch", [creative("Birch poster", "image", 210)]),
    account("reader", [], { writes: false }),
    account("seller", [], { buyer: false }),
  ]);
}

export function checkAdvertiser(account, advertiserId) {
  if (!account.buyer) throw new Refusal("WRONG_ACCOUNT", "This is not a buyer account.");
  if (advertiserId !== account.advertiserId) throw new Refusal("NOT_FOUND", "No such advertiser.");
}

const key = randomBytes(32);
export const sign = (...facts) => createHmac("sha256", key).update(JSON.stringify(facts)).digest("base64url");

export function issueCapability(account, widget, lifetimeMs) {
  const expires = String(Date.now() + lifetimeMs);
  return `cap.${expires}.${sign(account.name, account.advertiserId, widget, expires)}`;
}

export function checkCapability(capability, account, widget) {
  const [, expires, signature] = String(capability).split(".");
  if (
    signature !== sign(account.name, account.advertiserId, widget, expires) ||
    Number(expires) <= Date.now()
  ) {
    throw new Refusal("ACCESS_DENIED", "The page capability is missing, expired or not for this page.");
  }
}
