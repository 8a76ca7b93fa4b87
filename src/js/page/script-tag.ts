// What the global `Casement` holds.
import "./element/index.js";

export * from "./core/index.js";
