import { type MutableRefObject, useInsertionEffect, useRef } from "react";

/** The value of the last committed render. It is current before any other effect runs. */
export function useLatest<Value>(value: Value): MutableRefObject<Value> {
  const ref = useRef(value);
  useInsertionEffect(() => void (ref.current = value));
  return ref;
}
