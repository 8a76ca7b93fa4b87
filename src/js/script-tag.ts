// What the global `Casement` holds.
export * from "./index.js";
