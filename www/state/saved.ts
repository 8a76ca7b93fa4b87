// What a server's conversation keeps through a reload. It stays in this tab, and ends with it.
import type { PresetName } from "../../src/js/cli/presets.js";
import type { JsonObject, Policy } from "../../src/js/page/core/index.js";
import { token } from "./backend.js";
import { Turn } from "./turn.js";

/** A browser gives a tab about five million characters, for all its servers. */
const TURN_CHARACTERS = 1_000_000;

/** The arguments that the user has entered for a tool. */
export interface Draft {
  value: JsonObject;
  /** The text of each field that does not yet hold a value, by the field's id. */
  unfinished: Record<string, string>;
  /** The members with no field that the user wrote in the JSON view. */
  extras?: string[];
  /** Set while they are edited as JSON. */
  json?: string;
}

export interface Choices {
  preset?: PresetName;
  customPolicy?: Policy;
  tool?: string;
  drafts: [tool: string, Draft][];
}

function read<Value>(key: string): Partial<Value> {
  const saved = JSON.parse(sessionStorage.getItem(key) ?? "{}");
  return saved.version === 1 ? saved : {};
}

const write = (key: string, value: object): void =>
  sessionStorage.setItem(key, JSON.stringify({ version: 1, ...value }));

export const loadChoices = (sourceId: string): Choices => ({
  drafts: [],
  ...read<Choices>(`casement-choices-${sourceId}`),
});

/** Widgets get new keys at a reload, so a choice among them would then name none, or another. */
const withoutWidgetChoice = (draft: Draft): Draft => ({
  ...draft,
  value: { ...draft.value, _widget: undefined },
});

export function saveChoices(sourceId: string, choices: Choices): void {
  const drafts = choices.drafts.map(([tool, draft]) => [tool, withoutWidgetChoice(draft)]);
  write(`casement-choices-${sourceId}`, { ...choices, drafts });
}

const lasting = ({
  tool,
  isForWidget,
  input,
  outcome,
  failure,
  stopped,
  running,
  messages,
  viewState,
  modelContext,
}: Turn) => ({
  tool,
  isForWidget,
  input,
  outcome,
  failure,
  messages,
  viewState,
  modelContext,
  stopped: running ? "Cancelled by the reload" : stopped,
});

export function loadTurns(sourceId: string): Turn[] {
  const { run, turns = [] } = read<{ run: string; turns: ReturnType<typeof lasting>[] }>(
    `casement-turns-${sourceId}`,
  );
  // Another run on the same port may be another server, whose widgets must not get these results.
  return run === token ? turns.map((saved) => Object.assign(new Turn(saved.tool, saved.input), saved)) : [];
}

/** The newest results have the first claim on the room. */
export function saveTurns(sourceId: string, turns: Turn[]): void {
  let room = TURN_CHARACTERS;
  const kept = turns.toReversed().map((turn) => {
    const whole = lasting(turn);
    const size = JSON.stringify(whole).length;
    if (size > room) return { tool: turn.tool, input: {}, stopped: "Too large to keep through a reload" };
    room -= size;
    return whole;
  });
  write(`casement-turns-${sourceId}`, { run: token, turns: kept.toReversed() });
}
