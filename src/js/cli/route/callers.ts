// Who may use the route, and how much they may send.
import { rpc } from "./probe.js";
import { failed, passed, type Rule, unchecked, widgetOf } from "./rule.js";

/** Past the 32 MiB that a host takes by default. */
const TOO_LARGE_MIB = 40;

export const otherSites: Rule = async (subject) => {
  const [{ probe }, widget] = [subject, widgetOf(subject)];
  const served: string[] = [];
  for (const origin of ["https://casement-check.invalid", "null"]) {
    const headers = { origin, "sec-fetch-site": "cross-site" };
    if ((await probe.post(rpc("tools/list"), headers)).result) served.push(`a POST from ${origin}`);
    if (widget && (await probe.get(widget, headers)).result) served.push(`a GET from ${origin}`);
  }
  const hint =
    "Answer 403 unless Sec-Fetch-Site, or else Origin, shows that the request is from your own page.";
  return [
    served.length > 0
      ? failed("route-other-site", `The route serves another site: it answered ${served.join(", ")}.`, hint)
      : passed("route-other-site", "Requests from another site and from an opaque frame are refused."),
  ];
};

export const contentType: Rule = async ({ probe }) => {
  const { result } = await probe.post(rpc("tools/list"), { "content-type": "text/plain" });
  const hint = "Any site can send that with no preflight. Answer 415 unless the type is application/json.";
  return [
    result
      ? failed("route-content-type", "The route runs a POST of type text/plain.", hint)
      : passed("route-content-type", "A POST that is not application/json is refused."),
  ];
};

export const boundedBodies: Rule = async ({ probe }) => {
  const body = new Blob([" ".repeat(TOO_LARGE_MIB * 2 ** 20), rpc("tools/list")]);
  const ways = { "with its length declared": body, "in chunks": body.stream() };
  const outcomes = [];
  for (const [way, sent] of Object.entries(ways)) {
    const { result, status } = await probe.post(sent, { connection: "close" });
    const what = `A body of ${TOO_LARGE_MIB} MiB, sent ${way},`;
    // A server that stops reading may close the connection before its answer arrives.
    const isRefused = status === 413 || (status === 0 && !!(await probe.ask("tools/list")).result);
    if (result) {
      const hint = "Count the bytes as they arrive, and answer 413 past your limit.";
      outcomes.push(failed("route-unbounded", `${what} was read and run.`, hint));
    } else if (isRefused) {
      outcomes.push(passed("route-unbounded", `${what} is refused.`));
    } else {
      const hint = "It may have been read whole first. Answer 413 past your limit.";
      outcomes.push(unchecked("route-unbounded", `${what} got status ${status}.`, hint));
    }
  }
  return outcomes;
};
