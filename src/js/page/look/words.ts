/** `get_weather` and `startDate` read as "Get weather" and "Start date". */
export function inWords(name: string): string {
  const words = name
    .replace(/[-_]+/g, " ")
    .replace(/(?<=[a-z])[A-Z](?=[a-z])/g, (first) => ` ${first.toLowerCase()}`);
  return words.trim().replace(/^[a-z]/, (first) => first.toUpperCase()) || name;
}
