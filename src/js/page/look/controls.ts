// Declarations that the dialogs and the pieces in the page share.
import { ACCENT, BORDER, ON_ACCENT, RADIUS } from "../glue/tokens.js";

export const CONTROL_RADIUS = `calc(${RADIUS} * 2 / 3)`;

export const BUTTON = `box-sizing: border-box; margin: 0; padding: 5px 12px; font: inherit; color: inherit;
  background: none; border: 1px solid ${BORDER}; border-radius: ${CONTROL_RADIUS}; cursor: pointer`;

export const PRIMARY = `color: ${ON_ACCENT}; background: ${ACCENT}; border-color: transparent; font-weight: 500`;

export const FOCUS_RING = `outline: 2px solid ${ACCENT}; outline-offset: 2px`;
