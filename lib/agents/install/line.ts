// The hook line: the shell command that an agent runs. It tries each call until one exits 0, and
// always exits 0 itself, because agents block on some exit codes, such as a missing program's.
// In sh it first changes to `/`, because Deno refuses to start in a deleted folder.
//
// Cursor may put a pipe before a line, or a here-document or a closing brace after it. So its own line
// is one simple command, and no line ends in a comment, since Cursor also runs Claude Code's.
import { basename } from "@std/path/posix/basename";
import { dirname } from "@std/path/posix/dirname";
import { absolute, beeHome, env, type Workspace } from "../../project/workspace.ts";
import { BeeError } from "../../util/errors.ts";
import { stat, tryReadText } from "../../util/files.ts";
import { resolvePath } from "../../util/paths.ts";
import { shellQuote } from "../../util/text.ts";
import { PORTABLE_LINE, SH_LINE } from "../entries.ts";
import { type CommandLine, type Level, RESULTS_FLAG, type SettingsSetup } from "../setup.ts";

/**
 * Makes glibc grow the heap in one step, so that Deno's copies of the script reuse the same pages.
 * Unused pages cost nothing, and other C libraries ignore the variable.
 */
const TOP_PAD = "MALLOC_TOP_PAD_=16000000";

/** The line of a built script that identifies its build (tools/join.ts). */
const BUILD_LINE = /^const build = "\w+";$/m;

/** The line for one level of an agent's settings. */
export function settingsLine(
  workspace: Workspace,
  { name, setup }: { name: string; setup: SettingsSetup },
  level: Level,
): string {
  const calls = hookCalls(workspace, name, level);
  if (setup.plainLine) return plainLine(calls[0]);
  return hookLine(calls, level, setup.needsJsonReply?.variable);
}

/**
 * A line that tries each call. It is plain sh unless it can reach Windows, as a committed line does
 * through teammates.
 *
 * @param callerVariable If this variable is set and no call works, the line prints `{}`.
 */
export function hookLine(
  calls: readonly CommandLine[],
  level: Level,
  callerVariable?: string,
): string {
  const canReachWindows = level === "project" || Deno.build.os === "windows";
  return (canReachWindows ? portableLine : shLine)(calls, callerVariable);
}

/** One simple command. It needs no guard, because its agent blocks only on exit code 2. */
function plainLine(call: CommandLine): string {
  if (Deno.build.os !== "windows") return shCommand(call, shellQuote);
  const [program, ...args] = call.map((word) =>
    /^[\w:/=.-]+$/.test(word) ? word : `'${word.replace(/['‘’‚‛]/g, "$&$&")}'`
  );
  // PowerShell needs `&` before a quoted program. Without it, Git Bash can run the line too.
  return [program.startsWith("'") ? `& ${program}` : program, ...args].join(" ");
}

/** People read this line before they approve it, so a test limits its length. */
function shLine(calls: readonly CommandLine[], callerVariable?: string): string {
  const steps = calls.map((call) => shCommand(call, shellQuote));
  if (callerVariable) steps.push(`[ ! "$${callerVariable}" ] || echo {}`);
  return SH_LINE.start + steps.join(" || ") + SH_LINE.end;
}

function shCommand(call: CommandLine, quote: (word: string) => string): string {
  return `${isDeno(call) ? `${TOP_PAD} DENO_NO_UPDATE_CHECK=1 ` : ""}${call.map(quote).join(" ")}`;
}

/**
 * One text for both sh and PowerShell, since most agents take a single command for every system.
 * PowerShell sees the sh half as a comment, and sh sees the PowerShell half as a quoted word.
 * Changing a project's line makes every teammate approve it again in Codex.
 *
 * In `set \'' <#'`, sh reads two quoted words, and PowerShell an empty string and the start of a
 * comment. To both, `set` is a command that prints nothing. In `: '#>`, sh opens a quote and
 * PowerShell ends its comment. `<#'#>` closes that quote, after both shells have exited.
 */
function portableLine(calls: readonly CommandLine[], callerVariable?: string): string {
  const halves = `${shHalf(calls, callerVariable)}; : '#>; ${
    powerShellHalf(calls, callerVariable)
  }`;
  return PORTABLE_LINE.start + halves + PORTABLE_LINE.end;
}

function shHalf(calls: readonly CommandLine[], callerVariable?: string): string {
  // A `#>` in a path would end PowerShell's comment.
  const quote = (word: string): string => shellQuote(word).replaceAll("#>", "#''>");
  const steps = calls.map((call) => `${shCommand(call, quote)} 2>/dev/null`);
  if (callerVariable) steps.push(`if [ "$${callerVariable}" ]; then echo '{}'; fi`);
  return `cd /; ${steps.join("; if [ $? = 0 ]; then exit; fi; ")}; exit 0`;
}

/**
 * Windows PowerShell 5.1 has no `&&` or `||`. Stderr is not redirected here, because 5.1 would then
 * change the encoding of the program's output.
 */
function powerShellHalf(calls: readonly CommandLine[], callerVariable?: string): string {
  // A single quote would end sh's quote. PowerShell also ends a string at a typographic quote.
  const quote = (word: string): string =>
    /^[a-z-]+$/.test(word)
      ? word
      : `"${word.replace(/["“”„`$]/g, "`$&").replaceAll("'", () => "$([char]39)")}"`;
  const steps = calls.map((call) =>
    `${isDeno(call) ? "$env:DENO_NO_UPDATE_CHECK=1; " : ""}& ${call.map(quote).join(" ")}`
  );
  if (callerVariable) steps.push(`if ($env:${callerVariable}) { "{}" }`);
  return `trap { continue }; ${steps.join("; if ($LASTEXITCODE -eq 0) { exit 0 }; ")}; exit 0`;
}

function isDeno(call: CommandLine): boolean {
  return call[1] === "run";
}

/**
 * `--no-config` keeps Deno away from the user's deno.json, package.json and lock file, and
 * `--cached-only` forbids downloads. `-RWE` allows reading, writing and environment variables, but
 * no network, and git is the only program that the hook may start. Deno cannot prompt for more,
 * because its stdin is not a terminal.
 */
const DENO_FLAGS = ["run", "-q", "--no-config", "--cached-only", "-RWE", "--allow-run=git"];

/**
 * The commands that start the hook, in the order to try them: the running program, then `bee` on
 * PATH in case that has moved or will not start. A project's hook names no path of this machine.
 */
export function hookCalls({ home }: Workspace, agent: string, level: Level): CommandLine[] {
  const args = ["hook", "run", "--agent", agent, RESULTS_FLAG];
  if (level === "project") return [["bee", ...args, "--project"]];
  // The agent may be started without BEE_HOME.
  if (home && (env("BEE_HOME") || home !== beeHome())) args.push("--home", home);
  return [[...program(), ...args], ["bee", ...args]];
}

function program(): string[] {
  const executable = absolute(Deno.execPath());
  // Before Deno 2.3, only its name tells a compiled binary from Deno itself.
  const { standalone = !/^deno(\.exe)?$/.test(basename(executable)) } = Deno.build as {
    standalone?: boolean;
  };
  if (standalone) return [executable];
  const script = builtScript();
  // The build writes V8's flags there (tools/v8_flags.ts). Without them the hook is only slower.
  const tuning = stat(`${script}.env`) ? [`--env-file=${script}.env`] : [];
  return [executable, ...DENO_FLAGS, ...tuning, hookOnlyScript(script) ?? script];
}

/** The path of the smaller hook-only script, if one from the same build is next to `script`. */
function hookOnlyScript(script: string): string | undefined {
  const path = `${dirname(script)}/hook/bee.js`;
  const [own, other] = [script, path].map((file) => tryReadText(file)?.match(BUILD_LINE)?.[0]);
  return own && own === other ? path : undefined;
}

/** The path of bee.js: the running script, or the one in dist/ when bee runs from its sources. */
function builtScript(): string {
  const here = import.meta.url;
  const url = new URL(
    here.endsWith("/lib/agents/install/line.ts") ? "../../../dist/bee.js" : here,
    here,
  );
  const path = resolvePath("/", decodeURIComponent(url.pathname).replace(/^\/(?=[a-z]:)/i, ""));
  if (url.protocol === "file:" && stat(path)) return path;
  throw new BeeError(
    "not_built",
    "The hook runs dist/bee.js: build it first, with deno task build.",
  );
}
