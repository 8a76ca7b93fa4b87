// One tool of one server, as a turn offers it to the model and runs it.
import { CasementError } from "../../shared/error.js";
import {
  type KeySource,
  SEALED,
  type ToolOrigin,
  type ToolOutput,
  withoutSealed,
} from "../../shared/tool-output.js";
import { originOf, type ToolPart } from "../../shared/tool-part.js";
import type { SealedAnswer } from "../../shared/types/elicit.js";
import type { JsonObject, Tool, ToolCall } from "../../shared/types/mcp.js";
import type { CallNames } from "../call-record.js";
import { shortDigest } from "../../shared/bytes.js";
import { withDoubt } from "../doubt.js";
import { type Inside, insideOf } from "../inside.js";
import { recordedCall } from "../ledger.js";
import { withLiveApart } from "../live.js";
import { type Seen, UNWRITTEN } from "../store/change.js";
import type { ServerHost } from "../types.js";
import type { Attempt } from "./attempt.js";
import { toModelOutput } from "./output.js";
import { type ProviderSchema, providerSchema } from "./schema.js";
import { isSignedError, outputOf, signError, verified } from "./seal.js";
import type { Output } from "./types.js";
import { type OfferedTool, titleOf } from "./widget-tools.js";

export const newStep = (): string => crypto.randomUUID().replaceAll("-", "").slice(0, 12);

/** Providers use a call's id again, so the step is part of its record's name. */
export const recordIdOf = async (toolCallId: string, step: unknown): Promise<string> =>
  (await shortDigest(JSON.stringify([toolCallId, step]))).slice(0, 24);

/** The SDK gives an error's `toString()` to the model and the user. The server's own words help both. */
function inPlainWords(error: unknown): unknown {
  if (!(error instanceof CasementError)) return error;
  const { serverMessage = withDoubt(error) } = error;
  return Object.defineProperty(error, "toString", { value: () => serverMessage, configurable: true });
}

export interface Run extends CallNames {
  input: unknown;
  signal?: AbortSignal;
  takesQuestions?: boolean;
  answer?: SealedAnswer;
  /** Where the part will hold the key to its result, and that key. */
  keyFrom: KeySource;
  secret: string;
}

export class ServerTool implements OfferedTool {
  readonly name: string;
  readonly title?: string;
  readonly description?: string;
  readonly schema: JsonObject;
  readonly restore: ProviderSchema["restore"];
  readonly origin: ToolOrigin;
  readonly inside: Inside;
  #host: ServerHost;
  #resultCharacters?: number;
  #attempt?: Attempt;

  /** Throws for a schema that no provider can be given. */
  constructor(
    name: string,
    tool: Tool,
    server: string | undefined,
    host: ServerHost,
    { resultCharacters, attempt }: { resultCharacters?: number; attempt?: Attempt },
  ) {
    ({ schema: this.schema, restore: this.restore } = providerSchema(tool.inputSchema));
    this.name = name;
    this.title = titleOf(tool);
    this.description = tool.description;
    this.inside = insideOf(host);
    this.#host = host;
    this.#resultCharacters = resultCharacters;
    // A second run of a tool that only reads does no harm.
    this.#attempt = tool.annotations?.readOnlyHint === true ? undefined : attempt;
    const owner = this.inside.keys[0]?.id;
    this.origin = {
      server,
      serverId: host.server?.id ?? null,
      tool: tool.name,
      hasWidget: !!(tool._meta?.ui as JsonObject | undefined)?.resourceUri,
      key: crypto.randomUUID(),
      ...(owner && { owner }),
    };
  }

  #call(input: unknown): ToolCall {
    return { name: this.origin.tool, arguments: input as JsonObject };
  }

  async needsApproval(input: unknown): Promise<boolean> {
    // If the check cannot be made, the call makes it again before it leaves.
    return (await this.inside.needsApproval?.(this.#call(input)).catch(() => false)) ?? false;
  }

  /** Records a call that has yet to run. Without a record it never can, so a failure is only reported. */
  async record(id: string, event: "make" | "awaitApproval", input: unknown): Promise<Seen | undefined> {
    const call = await recordedCall(this.origin.tool, input);
    return this.inside.ledger
      .apply(id, { [event]: call }, UNWRITTEN)
      .catch((error) => void this.#host.report(error));
  }

  /** A call that goes on with an answer has no id here, and was entered when it began. */
  async #enter({ id, isApproved }: CallNames): Promise<void> {
    if (!id) return;
    await this.#attempt?.enter(this.inside.ledger, { id, name: this.name }, isApproved).catch((error) => {
      if (error.code === "store-failed") this.#host.report(error);
      throw error;
    });
  }

  async run({ input, signal, takesQuestions, answer, keyFrom, secret, ...names }: Run): Promise<ToolOutput> {
    try {
      await this.#enter(names);
      const outcome = await this.inside.call(this.#call(input), { signal, takesQuestions, answer }, names);
      const { liveNames, ledger } = this.inside;
      return await outputOf(
        { ...outcome, ...(await withLiveApart(outcome.result, liveNames, ledger)) },
        { tool: this.origin.tool, input },
        { keyFrom, secret, userKey: this.inside.keys[0] },
      );
    } catch (error) {
      throw inPlainWords(error);
    }
  }

  forModel(input: unknown, given: unknown): Output | Promise<Output> {
    const isResult = typeof given === "object" && given !== null;
    const output: ToolOutput = isResult
      ? (given as ToolOutput)
      : { content: [{ type: "text", text: String(given) }] };
    // A conversation from before Casement holds whole results.
    const result = output[SEALED] ? withoutSealed(output) : this.#host.modelResult(this.origin.tool, output);
    const { keys } = this.inside;
    if (keys.length === 0) return toModelOutput(result, this.#resultCharacters);
    return verified(output, result, { tool: this.origin.tool, input }, keys).then((checked) =>
      toModelOutput(checked, this.#resultCharacters),
    );
  }

  /** Nothing, on a host with no secret. */
  async signError(input: unknown, text: string): Promise<string | undefined> {
    const [key] = this.inside.keys;
    return key && signError(key, { tool: this.origin.tool, input }, text);
  }

  /** Makes a part of this tool's say that its call threw. */
  async fail(part: ToolPart, error: unknown): Promise<void> {
    const errorText = String(error);
    const casement = { ...originOf(part), signature: await this.signError(part.input, errorText) };
    Object.assign(part, {
      state: "output-error",
      output: undefined,
      preliminary: undefined,
      errorText,
      toolMetadata: { casement },
    });
  }

  async gaveError(input: unknown, text: string, signature: unknown): Promise<boolean> {
    const { keys } = this.inside;
    return keys.length === 0 || isSignedError(keys, { tool: this.origin.tool, input }, text, signature);
  }
}
