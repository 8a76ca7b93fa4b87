/**
 * Moves `element` out of sight and out of React's way, with its frames alive. Gives its new parent,
 * or nothing where the browser could only move it by reloading them.
 */
export function park(element: Element): Element | undefined {
  if (!element.isConnected || !element.firstChild || !("moveBefore" in Element.prototype)) return undefined;
  const place = element.ownerDocument.createElement("div");
  place.style.display = "none";
  element.ownerDocument.documentElement.append(place);
  place.moveBefore(element, null);
  return place;
}
