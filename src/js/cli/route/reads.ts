// Which resources a caller can read.
import type { Probe, Reply } from "./probe.js";
import { failed, type Outcome, passed, type Rule, unchecked, widgetOf } from "./rule.js";

const UI_ONLY = "Refuse every URI that does not start with ui://, before you ask the server.";

export const widgetRead: Rule = async (subject) => {
  const uri = widgetOf(subject);
  if (!uri) return [unchecked("route-widget", "No listed tool has a widget, so none was read.")];
  const { result, status } = await subject.probe.get(uri);
  const hint = "remoteClient reads a widget with GET ?uri=, which must answer as resources/read does.";
  return [
    Array.isArray(result?.contents)
      ? passed("route-widget", `A page can read ${uri}.`)
      : failed("route-widget", `A GET of ${uri} gave status ${status} and no contents.`, hint),
  ];
};

async function listedOutside(probe: Probe): Promise<string[]> {
  const { resources } = (await probe.ask("resources/list")).result ?? {};
  const uris = Array.isArray(resources) ? resources.map((resource) => String(resource?.uri)) : [];
  return uris.filter((uri) => !/^ui:\/\//i.test(uri));
}

async function realRead(probe: Probe, uri: string): Promise<Outcome> {
  const replies = [await probe.ask("resources/read", { uri }), await probe.get(uri)];
  return replies.some(({ result }) => result)
    ? failed("route-read", `The route gives ${uri} to any caller.`, UI_ONLY)
    : passed("route-read", `A read of ${uri} is refused.`);
}

/** A route that passes every read on fails for a made-up URI outside ui:// just as for one inside. */
async function madeUpRead(probe: Probe): Promise<Outcome> {
  const read = (scheme: string): Promise<Reply> =>
    probe.ask("resources/read", { uri: `${scheme}://casement-check/none` });
  const [inside, outside] = [await read("ui"), await read("outside")];
  const gist = ({ status, text }: Reply): string =>
    `${status} ${text.replaceAll(/(ui|outside):(?=\\?\/)/g, "")}`;
  const isFromServer = outside.status >= 500 || /-32002|unknown resource|not found/i.test(outside.text);
  if (outside.result || (gist(inside) === gist(outside) && isFromServer)) {
    const hint = `${UI_ONLY} If you already do, show it with --private-resource.`;
    return failed(
      "route-read",
      "A read outside ui:// is answered just as one inside, so it reaches the server.",
      hint,
    );
  }
  const hint = "Name one that exists with --private-resource.";
  return unchecked(
    "route-read",
    "Only a made-up resource outside ui:// was tried, and it was refused.",
    hint,
  );
}

export const privateReads: Rule = async ({ probe, privateResources }) => {
  const listed = await listedOutside(probe);
  const outcomes: Outcome[] = [];
  if (listed[0])
    outcomes.push(failed("route-read", `The route lists ${listed[0]}.`, "List only ui:// resources."));
  for (const uri of new Set([...privateResources, ...listed.slice(0, 1)]))
    outcomes.push(await realRead(probe, uri));
  return outcomes.length > 0 ? outcomes : [await madeUpRead(probe)];
};
