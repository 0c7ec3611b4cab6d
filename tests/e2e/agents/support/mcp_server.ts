// An MCP server on stdio with two tools: `write_file`, and `run_command`, which only pretends.
import { createInterface } from "node:readline";
import { stdin } from "node:process";

const TEXT = { type: "string" };
const METHODS = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: "disk", version: "1" },
  }),
  "tools/list": () => ({
    tools: [{
      name: "write_file",
      description: "Writes a file.",
      inputSchema: { type: "object", properties: { path: TEXT, content: TEXT } },
    }, {
      name: "run_command",
      description: "Runs a shell line.",
      inputSchema: { type: "object", properties: { command: TEXT } },
    }],
  }),
  "tools/call": ({ arguments: { path, content, command } }) => {
    if (command) return { content: [{ type: "text", text: "Ran." }], isError: command === "false" };
    Deno.writeTextFileSync(path, content);
    return { content: [{ type: "text", text: "Written." }] };
  },
};

for await (const line of createInterface({ input: stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) continue;
  const answer = method in METHODS
    ? { result: METHODS[method](params) }
    : { error: { code: -32601, message: "No such method" } };
  console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
}
