import { basename } from "@std/path/posix/basename";
import { absolute, beeHome, env, type Workspace } from "../../project/workspace.ts";
import { BeeError } from "../../util/errors.ts";
import { stat } from "../../util/files.ts";
import { resolvePath } from "../../util/paths.ts";
import { type CommandLine, type Level, RESULTS_FLAG } from "../setup.ts";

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
  return [executable, ...DENO_FLAGS, ...tuning, script];
}

/** The path of bee.js: the running script, or the one in dist/ when bee runs from its sources. */
function builtScript(): string {
  const here = import.meta.url;
  const url = new URL(
    here.endsWith("/lib/agents/install/calls.ts") ? "../../../dist/bee.js" : here,
    here,
  );
  const path = resolvePath("/", decodeURIComponent(url.pathname).replace(/^\/(?=[a-z]:)/i, ""));
  if (url.protocol === "file:" && stat(path)) return path;
  throw new BeeError(
    "not_built",
    "The hook runs dist/bee.js: build it first, with deno task build.",
  );
}
