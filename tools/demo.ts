// A tour of bee in a scratch repository and home. The README's picture and outputs come from here.
// The agent is scripted, but its calls go through the real, installed hook.
import { shellQuote } from "../lib/util/text.ts";
import { OWN_CHECKS, pastSessions, RULE_FILES, SOURCE_FILES, TEAM_RULES } from "./demo_data.ts";
import { Scratch } from "./scratch.ts";

const COMMIT = 'git commit -am "Add a total"';

using scratch = new Scratch();
if (Deno.env.get("NO_COLOR")) scratch.env.NO_COLOR = "1";

function write(path: string, text: string): void {
  Deno.mkdirSync(path.slice(0, path.lastIndexOf("/")), { recursive: true });
  Deno.writeTextFileSync(path, text);
}

function step(title: string): void {
  console.log(`\n%c# ${title}`, "font-weight: bold; color: yellow");
}

function show(...args: string[]): void {
  console.log(`\n%c$ bee ${args.map(shellQuote).join(" ")}`, "font-weight: bold");
  scratch.run(Deno.execPath(), [...scratch.beeArgs, ...args], "inherit");
}

for (const [name, text] of Object.entries({ ...RULE_FILES, ...SOURCE_FILES })) {
  write(`${scratch.repo}/${name}`, text);
}
for (const [name, text] of pastSessions(scratch.repo)) write(`${scratch.folder}/${name}`, text);
Deno.mkdirSync(`${scratch.folder}/.codex`);
scratch.run("git", ["add", "-A"]);
scratch.run("git", ["commit", "--quiet", "-m", "Start"]);

step("1. A repository with three rule files, before bee is set up");
show("status");

step("2. Install the hooks, and add checks to the rules");
show("init", "--agent", "claude", "--agent", "codex");
show("suggest", "--write", "--all");
step("Write two more rules and their checks yourself");
Deno.writeTextFileSync(`${scratch.repo}/AGENTS.md`, OWN_CHECKS, { append: true });
console.log(`\n$ cat AGENTS.md\n${Deno.readTextFileSync(`${scratch.repo}/AGENTS.md`).trimEnd()}`);
scratch.run("git", ["commit", "--quiet", "-am", "Add checks"]);

const hookLine = scratch.installHook();

/** Sends the hook one of Claude Code's events, and returns the reason if the call is blocked. */
function hook(hook_event_name: string, fields: object): string | undefined {
  const output = scratch.run("sh", scratch.feed(hookLine, { hook_event_name, ...fields }));
  return output ? JSON.parse(output).hookSpecificOutput?.permissionDecisionReason : undefined;
}

/** Plays one tool call. Unless the hook blocks it, `perform` runs and the call succeeds. */
function call(label: string, tool_name: string, tool_input: object, perform?: () => void): void {
  const fields = { tool_name, tool_input, tool_use_id: crypto.randomUUID() };
  const reason = hook("PreToolUse", fields);
  console.log(`agent> ${label.padEnd(32)}${reason ? "blocked" : "allowed"}`);
  if (reason) return console.log(reason);
  perform?.();
  hook("PostToolUse", { ...fields, tool_response: { stdout: "", stderr: "", interrupted: false } });
}

step("3. An agent forgets the linter\n");
const [file_path, content] = [`${scratch.repo}/src/cart.ts`, "export const total = 0;\n"];
call("edit src/cart.ts", "Write", { file_path, content }, () => write(file_path, content));
for (const command of [COMMIT, "pnpm lint", COMMIT]) call(command, "Bash", { command });
show("log");

step("4. What the checks would have caught in three made-up past sessions");
show("replay");

step(`5. With ${TEAM_RULES.length} stored rules and fixed delivery, some never reach the agent`);
scratch.bee("config", "set", "delivery", "fixed");
for (const rule of TEAM_RULES) scratch.bee("rule", "add", rule);
hook("SessionStart", { source: "startup" });
for (const prompt of ["Add a cart", "Add the tax"]) hook("UserPromptSubmit", { prompt });
show("steering");
show("budget");
