// A model that reads only that a call failed will make it again. So it is told when the call may have run.
import { CasementError } from "../shared/error.js";

const IN_DOUBT = Symbol.for("casement.1.inDoubt");

/** With these the server has refused the call, or has answered it with a question. */
const isRefusal = ({ code }: CasementError): boolean =>
  ["client-unauthorized", "client-scope"].includes(code) || /^(elicit|sign-in)-/.test(code);

/** For the failure of a call that was cleared to leave. */
export function markInDoubt(error: unknown): void {
  if (error instanceof CasementError && !isRefusal(error))
    Reflect.defineProperty(error, IN_DOUBT, { value: true });
}

export const withDoubt = (error: CasementError): string =>
  IN_DOUBT in error ? `${error.message} The call may have run.` : error.message;
