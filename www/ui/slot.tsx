import { type ReactElement, useEffect, useLayoutEffect, useRef, useState } from "react";
import type { Turn } from "../state/turn.js";

/** A call that ends sooner was not waiting for a widget to draw. */
const WAKE_MS = 500;

/**
 * The place of a turn's widget. A browser stops drawing a frame that is out of view, and a tool may
 * wait for an earlier widget to draw. So while `isNeeded`, such a frame shows small in a corner.
 */
export function Slot({ turn, isNeeded }: { turn: Turn; isNeeded: boolean }): ReactElement {
  const slot = useRef<HTMLDivElement>(null);
  const [size, setSize] = useState<{ height: number; "--width": string }>();
  useLayoutEffect(() => slot.current?.append(turn.container), [turn]);

  useEffect(() => {
    if (!isNeeded) return;
    const observer = new IntersectionObserver((entries) => {
      const { isIntersecting, boundingClientRect } = entries.at(-1) as IntersectionObserverEntry;
      const isAsleep = !isIntersecting && turn.widget?.displayMode === "inline";
      setSize(
        isAsleep
          ? { height: boundingClientRect.height, "--width": `${turn.container.offsetWidth}px` }
          : undefined,
      );
    });
    const timer = setTimeout(() => slot.current && observer.observe(slot.current), WAKE_MS);
    return () => {
      clearTimeout(timer);
      observer.disconnect();
      setSize(undefined);
    };
  }, [isNeeded, turn]);

  return <div ref={slot} className={size ? "slot awake" : "slot"} style={size} />;
}
