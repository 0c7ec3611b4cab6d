// The README's tour, in a scratch repository and home with a made-up past.
import { shellQuote } from "../lib/util/text.ts";
import { pastSessions, RULE_FILES, TEAM_RULES } from "./demo_data.ts";
import { Scratch } from "./scratch.ts";

const PROMPTS = 14;

using scratch = new Scratch();
if (Deno.env.get("NO_COLOR")) scratch.env.NO_COLOR = "1";

function write(path: string, text: string): void {
  Deno.mkdirSync(path.slice(0, path.lastIndexOf("/")), { recursive: true });
  Deno.writeTextFileSync(path, text);
}

function show(...args: string[]): void {
  console.log(`\n$ bee ${args.map(shellQuote).join(" ")}`);
  scratch.run(Deno.execPath(), [...scratch.beeArgs, ...args], "inherit");
}

for (const [name, text] of Object.entries(RULE_FILES)) write(`${scratch.repo}/${name}`, text);
for (const [name, text] of pastSessions(scratch.repo)) write(`${scratch.folder}/${name}`, text);
show("init", "--agent", "claude", "--agent", "codex");
show("suggest", "--write", "--all");
console.log(`\n$ cat AGENTS.md\n${Deno.readTextFileSync(`${scratch.repo}/AGENTS.md`).trimEnd()}`);

const line = scratch.installHook();
function hook(payload: object): string {
  const output = scratch.run("sh", scratch.feed(line, payload));
  const reply = output ? JSON.parse(output).hookSpecificOutput : {};
  return reply.permissionDecisionReason ?? reply.additionalContext ?? "";
}

function tool(tool_name: string, tool_input: object): string {
  return hook({ hook_event_name: "PreToolUse", tool_name, tool_input });
}

const [file_path, content] = [`${scratch.repo}/src/cart.ts`, "export const total = 0;\n"];
tool("Write", { file_path, content });
write(file_path, content);
console.log("\nThe agent edits src/cart.ts and tries to commit. The installed hook tells it:");
console.log(tool("Bash", { command: "git add -A && git commit -m 'Add a total'" }));

show("replay");

console.log(`\nNow ${TEAM_RULES.length} stored rules, delivered in the default way.`);
show("config", "unset", "delivery");
for (const rule of TEAM_RULES.slice(0, -1)) scratch.bee("rule", "add", rule);
show("rule", "add", TEAM_RULES.at(-1)!);
hook({ hook_event_name: "SessionStart", source: "startup" });
const blocks = Array.from(
  { length: PROMPTS },
  () => hook({ hook_event_name: "UserPromptSubmit", prompt: "add a cart" }),
);
console.log(`\nWhat the hook gave the agent on the last of ${PROMPTS} prompts:\n${blocks.at(-1)}`);

show("steering");
show("budget");
