/**
 * Whoever writes a widget's page with `document.write` leaves its text on the window under this
 * name. Browsers lose count of such a page's lines, and the guard needs the text to restore them.
 */
export const WRITTEN_SOURCE = "casement-source";
