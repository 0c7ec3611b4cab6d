import manifest from "../../../deno.json" with { type: "json" };
import type { Finding } from "../../model/finding.ts";
import type { Workspace } from "../../project/workspace.ts";
import { messageOf } from "../../util/errors.ts";
import { host } from "../../util/host.ts";
import { isObject, type JsonObject } from "../../util/json.ts";
import { within } from "../../util/loading.ts";
import type { Agent } from "../agent.ts";
import { fallsBackToPath, PLAIN_LINE, PORTABLE_LINE, wasInstalledByBee } from "../entries.ts";
import { PROBE_LINE, PROBE_VARIABLE, PROBE_VERSION } from "../setup.ts";
import { reinstallCommand, type TriedLine } from "./installer.ts";

/** The same time-out that the agents are given. */
const TIMEOUT_MS = 10_000;

/** The result of running a line: whether it works, and any finding about it. */
export interface ProbeResult {
  works: boolean;
  finding?: Finding;
}

interface Output {
  stdout: string;
  stderr: string;
}

/**
 * The note for a project hook that was not tested. Anyone can commit a hook, so `doctor` runs only
 * those that bee would write itself.
 */
export function untestedHookNote(agent: string, file: string): Finding {
  const message = `The hook in ${file} differs from what bee installs, so bee did not test it.`;
  return { code: "note", message, cure: reinstallCommand(agent, "project") };
}

/** Runs a hook line as its agent would at session start. The hook writes no file meanwhile. */
export async function probe(
  { cwd, home }: Workspace,
  agent: Agent,
  { file, level, command }: Omit<TriedLine, "works">,
): Promise<ProbeResult> {
  const cure = reinstallCommand(agent.name, level);
  const broken = (failure: string): ProbeResult => ({
    works: false,
    finding: {
      code: "hook_broken",
      message: `The hook in ${file} does not work: ${failure}.`,
      cure: level === "project" ? "Put bee on the PATH that the agent has." : cure,
    },
  });
  const payload = { ...agent.setup.probe, cwd };
  // The line hides stderr from the agent, but `doctor` needs it to explain a failure.
  const line = wasInstalledByBee(command) ? command.replaceAll(" 2>/dev/null", "") : command;
  let output: Output;
  try {
    output = await runShell(line, cwd, JSON.stringify(payload));
  } catch (error) {
    return broken(messageOf(error));
  }
  const firstError = output.stderr.trim().split("\n")[0].slice(0, 300);
  const reply = readProbeReply(agent, payload, output.stdout);
  if (!reply) {
    if (output.stdout !== "") return broken(`${agent.title} cannot read its reply`);
    if (/not found|no such file/i.test(firstError)) {
      return broken(`its program was not found (${firstError})`);
    }
    return broken(firstError ? `it printed no reply (${firstError})` : "it printed no reply");
  }
  if (reply.home !== String(home)) {
    const message =
      `The hook in ${file} uses the bee folder ${reply.home}, but this command uses ${home}.`;
    return { works: false, finding: { code: "other_home", message, cure } };
  }
  if (isOlder(reply.version)) {
    const finding: Finding = {
      code: "hook_outdated",
      message: `The hook in ${file} runs an older bee than this one (${manifest.version}), ` +
        "so it may skip rules and checks that this one shows as active.",
      cure: level === "project" ? "Upgrade the bee on the PATH that the agent has." : cure,
    };
    return { works: true, finding };
  }
  if (!firstError || level === "project" || !fallsBackToPath(command)) return { works: true };
  const message = `The hook in ${file} works only if bee is on the agent's PATH (${firstError}).`;
  return { works: true, finding: { code: "note", message, cure } };
}

/** A bee that reports no version predates all versions that report one. */
function isOlder(version: string | undefined): boolean {
  return !version || version.localeCompare(manifest.version, "en", { numeric: true }) < 0;
}

/** The bee folder and version that a reply names, if it has exactly the shape that the agent expects. */
function readProbeReply(
  agent: Agent,
  payload: JsonObject,
  stdout: string,
): { home: string; version?: string } | undefined {
  const leaves = (value: unknown): unknown[] =>
    isObject(value) ? Object.values(value).flatMap(leaves) : [value];
  try {
    const text = leaves(JSON.parse(stdout)).map(String).find((leaf) => leaf.includes(PROBE_LINE));
    if (!text || JSON.stringify(agent.reply(payload, text)) !== stdout.trim()) return undefined;
    const version = text.split("\n").findLast((line) => line.startsWith(PROBE_VERSION));
    return { home: text.split(PROBE_LINE).at(-1)!, version: version?.slice(PROBE_VERSION.length) };
  } catch {
    return undefined;
  }
}

function shellFor(line: string): string[] {
  if (Deno.build.os !== "windows") return ["/bin/sh", "-c"];
  return line.startsWith(PORTABLE_LINE.start) || PLAIN_LINE.test(line)
    ? ["powershell", "-NoProfile", "-Command"]
    : ["sh", "-c"];
}

async function runShell(line: string, cwd: string, input: string): Promise<Output> {
  // `doctor` may itself be run by an agent, whose variables would silence or misdirect the hook.
  const inherited = Object.entries(host().env.toObject())
    .filter(([name]) => !/_PROJECT_DIR$|^COPILOT_CLI$/.test(name));
  const [shell, ...flags] = shellFor(line);
  const child = new (host().Command)(shell, {
    args: [...flags, line],
    cwd,
    clearEnv: true,
    env: { ...Object.fromEntries(inherited), NO_COLOR: "1", [PROBE_VARIABLE]: "1" },
    stdin: "piped",
    stdout: "piped",
    stderr: "piped",
  }).spawn();
  const stdin = child.stdin.getWriter();
  // A write error can be ignored: a line that does not read stdin prints no reply either.
  stdin.write(new TextEncoder().encode(input)).then(() => stdin.close()).catch(() => {});
  const output = await within(TIMEOUT_MS, child.output());
  if (!output) {
    child.kill("SIGKILL");
    throw new Error(`it did not finish within ${TIMEOUT_MS / 1000} s`);
  }
  const decode = (bytes: Uint8Array): string => new TextDecoder().decode(bytes);
  return { stdout: decode(output.stdout), stderr: decode(output.stderr) };
}
