import { digest } from "./bytes.js";

/**
 * The DNS label of a widget's site, as the proxy and its server work it out to check the host's.
 * @type {(parts: string[]) => Promise<string>}
 */
export const siteLabel = async (parts) => (await digest(JSON.stringify(parts))).slice(0, 32);
