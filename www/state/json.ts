// Reading what a user typed. A value is either exactly what the text says, or refused.
import type { JsonObject } from "../../src/js/page/core/index.js";

export const isObject = (value: unknown): value is JsonObject =>
  typeof value === "object" && value !== null && !Array.isArray(value);

const DECIMAL = /^[+-]?(?=\.?\d)(\d*)\.?(\d*)(?:e([+-]?\d+))?$/i;
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.e+-]*/gi;

/** The same text for every way to write one magnitude. */
function magnitude(text: string): string | undefined {
  const [, whole, fraction = "", exponent = "0"] = DECIMAL.exec(text) ?? [];
  if (whole === undefined) return undefined;
  const digits = (whole + fraction).replace(/^0+/, "");
  return digits && `${digits.replace(/0+$/, "")}e${Number(exponent) + digits.length - fraction.length}`;
}

export function parseNumber(text: string): number {
  const [typed, number] = [magnitude(text), Number(text)];
  if (typed === undefined) throw new Error("This is not a number. Write it like 12 or -0.5.");
  if (!Number.isFinite(number)) throw new Error(`${text} is too large for a host to send.`);
  if (magnitude(String(number)) !== typed) {
    throw new Error(`A host would round ${text} to ${number}. The tool must take such a value as a string.`);
  }
  return number;
}

export function parseJson(text: string): unknown {
  let value: unknown;
  try {
    value = JSON.parse(text.trim());
  } catch (error) {
    throw new Error(`This is not valid JSON: ${(error as Error).message}`, { cause: error });
  }
  for (const [token] of text.matchAll(STRING_OR_NUMBER)) if (!token.startsWith('"')) parseNumber(token);
  return value;
}

export function parseObject(text: string): JsonObject {
  const value = parseJson(text.trim() || "{}");
  if (!isObject(value)) throw new Error("This must be a JSON object.");
  return value;
}
