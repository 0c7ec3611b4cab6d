// The main job in a scratch repository and home: more rules than fit, a refusal, and the reports.
import { TEAM_RULES } from "./demo_rules.ts";
import { Scratch } from "./scratch.ts";

const PROMPTS = 14;

using scratch = new Scratch();
if (Deno.env.get("NO_COLOR")) scratch.env.NO_COLOR = "1";

function show(...args: string[]): void {
  console.log(`\n$ bee ${args.map((arg) => /[ *]/.test(arg) ? `'${arg}'` : arg).join(" ")}`);
  scratch.run(Deno.execPath(), [...scratch.beeArgs, ...args], "inherit");
}

console.log(`Adding ${TEAM_RULES.length} rules to a scratch repository. The cap is 12.`);
for (const rule of TEAM_RULES.slice(0, -1)) scratch.bee("rule", "add", rule);
show("rule", "add", TEAM_RULES.at(-1)!);
show("rule", "add", "Prices come from the pricing module.", "--path", "src/**/*.ts");
show("rule", "add", "Never force-push.", "--command", "git push {--force,-f}", "--deny");

const line = scratch.installHook();
function hook(payload: object): string {
  const reply = JSON.parse(scratch.run("sh", scratch.feed(line, payload))).hookSpecificOutput;
  return reply.permissionDecisionReason ?? reply.additionalContext;
}

function tool(tool_name: string, tool_input: object): string {
  return hook({ hook_event_name: "PreToolUse", tool_name, tool_input });
}

hook({ hook_event_name: "SessionStart", source: "startup" });
const blocks = Array.from(
  { length: PROMPTS },
  () => hook({ hook_event_name: "UserPromptSubmit", prompt: "add a cart" }),
);
console.log(
  `\nWhat the installed hook gave the agent on the last of ${PROMPTS} prompts:\n${blocks.at(-1)}`,
);
console.log(`\nOn a write:\n${tool("Write", { file_path: `${scratch.repo}/src/cart.ts` })}`);
const push = { command: "npm test && git push -f" };
console.log(`\nThe agent tries \`${push.command}\` twice, and is refused each time:`);
tool("Bash", push);
console.log(tool("Bash", push));

show("steering");
show("budget", "--path", "src/cart.ts");
