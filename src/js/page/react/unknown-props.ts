import { useEffect, useRef } from "react";
import { unknownOptions } from "../../shared/options.js";
import type { Diagnostic } from "../../shared/types/widget.js";

/** Reports each prop that `taker` ignores, once. */
export function useUnknownProps<Props extends object>(
  taker: string,
  props: Props,
  known: readonly (keyof Props & string)[],
  report: (diagnostic: Diagnostic) => unknown,
): void {
  const told = useRef(new Set<string>()).current;
  useEffect(() => {
    for (const found of unknownOptions(taker, props, known)) {
      if (!told.has(found.message)) report(found);
      told.add(found.message);
    }
  });
}
