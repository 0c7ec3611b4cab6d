import type { Agent } from "../agents/agent.ts";
import { MARK } from "../agents/entries.ts";
import { messageOf } from "../base/errors.ts";
import { asString, dig, type JsonObject } from "../base/json.ts";
import { PROBE_LINE, PROBE_VARIABLE } from "../hook/run.ts";
import { within } from "../store/within.ts";
import type { Workspace } from "../store/workspace.ts";

/** As long as the agents wait. */
const TIMEOUT_MS = 10_000;

/** Runs a hook line as an agent would at session start. The hook writes no file meanwhile. */
export async function probe(
  { cwd }: Workspace,
  agent: Agent,
  command: string,
): Promise<{ home: string } | { failure: string }> {
  const payload = { hook_event_name: "SessionStart", session_id: "probe", source: "startup", cwd };
  let output: { stdout: string; stderr: string };
  try {
    // The line hides its errors from the agent, but they are what `doctor` is after.
    const line = command.endsWith(MARK) ? command.replace(" 2>/dev/null", "") : command;
    output = await runShell(line, cwd, JSON.stringify(payload));
  } catch (error) {
    return { failure: messageOf(error) };
  }
  const text = replyText(agent, payload, output.stdout);
  const last = text?.split("\n").at(-1);
  if (last?.startsWith(PROBE_LINE)) return { home: last.slice(PROBE_LINE.length) };
  if (output.stdout !== "") return { failure: `its reply is not one that ${agent.title} reads` };
  const said = output.stderr.trim().split("\n")[0].slice(0, 300);
  if (/not found|no such file/i.test(said)) return { failure: `its program is gone (${said})` };
  return { failure: said ? `it printed no reply (${said})` : "it printed no reply" };
}

/** The text in a reply, if the reply has just the shape that the agent reads. */
function replyText(agent: Agent, payload: JsonObject, stdout: string): string | undefined {
  try {
    const reply: unknown = JSON.parse(stdout);
    const text = asString(dig(dig(reply, "hookSpecificOutput") ?? reply, "additionalContext"));
    return text && JSON.stringify(agent.reply(payload, text)) === stdout.trim() ? text : undefined;
  } catch {
    return undefined;
  }
}

async function runShell(
  line: string,
  cwd: string,
  input: string,
): Promise<{ stdout: string; stderr: string }> {
  // `doctor` may itself be run by an agent, whose variables would silence or misdirect the hook.
  const inherited = Object.entries(Deno.env.toObject())
    .filter(([name]) => !/_PROJECT_DIR$|^COPILOT_CLI$/.test(name));
  const child = new Deno.Command(Deno.build.os === "windows" ? "sh" : "/bin/sh", {
    args: ["-c", line],
    cwd,
    clearEnv: true,
    env: { ...Object.fromEntries(inherited), NO_COLOR: "1", [PROBE_VARIABLE]: "1" },
    stdin: "piped",
    stdout: "piped",
    stderr: "piped",
  }).spawn();
  const stdin = child.stdin.getWriter();
  // A line that does not read its input fails in other ways too.
  stdin.write(new TextEncoder().encode(input)).then(() => stdin.close()).catch(() => {});
  const output = await within(TIMEOUT_MS, child.output());
  if (!output) {
    child.kill("SIGKILL");
    throw new Error(`it did not end within ${TIMEOUT_MS / 1000} s`);
  }
  const decode = (bytes: Uint8Array): string => new TextDecoder().decode(bytes);
  return { stdout: decode(output.stdout), stderr: decode(output.stderr) };
}
