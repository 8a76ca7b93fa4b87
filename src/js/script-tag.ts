// What the global `Casement` holds.
import "./element/index.js";

export * from "./index.js";
