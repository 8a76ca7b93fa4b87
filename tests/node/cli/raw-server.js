// A stdio server with no SDK, so that it can say what an SDK would not. DECLARED is `{ tools, contents }`.
import { createInterface } from "node:readline";

const { tools = [], contents = {} } = JSON.parse(process.env.DECLARED ?? "{}");
const say = (line) => process.stdout.write(`${line}\n`);

for await (const line of createInterface(process.stdin)) {
  const { id, method, params } = JSON.parse(line);
  const answer = (result) => say(JSON.stringify({ jsonrpc: "2.0", id, result }));
  const refuse = (code, message) => say(JSON.stringify({ jsonrpc: "2.0", id, error: { code, message } }));
  if (method === "initialize") {
    const serverInfo = { name: "raw", version: "1" };
    answer({
      protocolVersion: params.protocolVersion,
      capabilities: { tools: {}, resources: {} },
      serverInfo,
    });
  } else if (method === "tools/list") {
    answer({ tools });
  } else if (method === "resources/read") {
    const { uri } = params;
    if (contents[uri]) answer({ contents: [{ uri, ...contents[uri] }] });
    else refuse(-32002, "No such resource");
  } else if (method === "tools/call") {
    const { template, letters = 0, noise = 0, hangs } = params.arguments;
    if (hangs) continue;
    for (let count = 0; count < noise; count++) say(`log line ${count}`);
    const result = JSON.stringify({ content: [{ type: "text", text: "é".repeat(letters) }] });
    say(
      (template ?? `{"jsonrpc":"2.0","id":ID,"result":RESULT}`).replace("ID", id).replace("RESULT", result),
    );
  } else if (id !== undefined) {
    refuse(-32601, "Method not found");
  }
}
