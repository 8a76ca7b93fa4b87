import type { HostOptions } from "../../shared/types/host.js";
import { createLazyHost, type LazyHost } from "./host.js";

export type { LazyHost };

/** A host that is there at once, and downloads the core only when a method needs it. */
export const lazyHost = (options: HostOptions): LazyHost => createLazyHost(options);
