// The main job in a scratch repository and home: more rules than fit, the real hook, and the reports.
import { BEE, Scratch } from "./scratch.ts";

const RULES = [
  "Run the tests before you commit.",
  "Keep each commit to one change.",
  "Use the logger, never console.log.",
  "Store money as whole cents.",
  "Keep all times in UTC.",
  "Validate input at the API's edge.",
  "Ask before adding a dependency.",
  "Give exported functions a return type.",
  "Never edit generated files.",
  "Put each migration in its own file.",
  "Name tests after the behaviour.",
  "Prefer early returns to nesting.",
  "Never log card numbers.",
  "Never push to main.",
  "Update the docs with the code.",
];
const PROMPTS = 14;

using scratch = new Scratch();
if (Deno.env.get("NO_COLOR")) scratch.env.NO_COLOR = "1";

function show(...args: string[]): void {
  console.log(`\n$ bee ${args.map((arg) => /[ *]/.test(arg) ? `'${arg}'` : arg).join(" ")}`);
  scratch.run(Deno.execPath(), [...BEE, ...args], "inherit");
}

console.log(`Adding ${RULES.length} rules to a scratch repository. The cap is 12.`);
for (const rule of RULES.slice(0, -1)) scratch.bee("rule", "add", rule);
show("rule", "add", RULES.at(-1)!);
show("rule", "add", "Prices come from the pricing module.", "--path", "src/**/*.ts");

const line = scratch.installHook();
function hook(payload: object): string {
  const reply = scratch.run("sh", scratch.feed(line, payload));
  return JSON.parse(reply).hookSpecificOutput.additionalContext;
}

hook({ hook_event_name: "SessionStart", source: "startup" });
const blocks = Array.from(
  { length: PROMPTS },
  () => hook({ hook_event_name: "UserPromptSubmit", prompt: "add a cart" }),
);
console.log(
  `\nWhat the installed hook gave the agent on the last of ${PROMPTS} prompts:\n${blocks.at(-1)}`,
);
const write = { tool_name: "Write", tool_input: { file_path: `${scratch.repo}/src/cart.ts` } };
console.log(`\nAnd on a write:\n${hook({ hook_event_name: "PreToolUse", ...write })}`);

show("steering");
show("budget", "--path", "src/cart.ts");
