// Files that start as their formats do. The stand-in reads no further.
import { createHash, randomBytes } from "node:crypto";

const media = (start, size) => Buffer.concat([Buffer.from(start, "hex"), randomBytes(size)]);

export const jpeg = media("ffd8ffe000104a464946", 700_000);
export const mp4 = media("000000186674797069736f6d", 1_500_000);
export const wav = media("524946460000000057415645", 1000);
export const sha256 = (bytes) => createHash("sha256").update(bytes).digest("hex");
