import { basename } from "@std/path/posix/basename";
import type { Agent } from "../agents/agent.ts";
import { MARK } from "../agents/entries.ts";
import { BeeError } from "../base/errors.ts";
import { resolvePath } from "../base/paths.ts";
import { shellQuote } from "../base/text.ts";
import { stat } from "../store/files.ts";
import { absolute } from "../store/workspace.ts";
import type { Level } from "./places.ts";

const V8_FLAGS = [
  // Helper threads and optimising compilers cost a run this short more than they save.
  "--single-threaded",
  "--max-opt=1",
  // Nearly all that the hook allocates lives to its end, so collecting garbage early only copies it.
  "--min-semi-space-size=8",
  // Every `stat` makes dates, and the first date would load a megabyte of time zone code.
  "--no-icu-timezone-data",
];

/** Deno must not read the user's project files, write a lock file, ask, or reach the network. */
const DENO_FLAGS = "run --quiet --no-config --no-lock --no-prompt --no-remote --no-npm " +
  `--v8-flags=${V8_FLAGS.join(",")} --allow-read --allow-write --allow-env`;

/**
 * The POSIX shell line that an agent runs. Deno refuses to start in a deleted folder, hence `cd /`.
 * Agents block on some exit codes, such as a missing program's, hence `|| true`.
 *
 * @param home The bee folder to use where the agent's environment has no `BEE_HOME`.
 */
export function hookLine({ name }: Agent, level: Level, home?: string): string {
  const call = level === "project"
    ? `bee hook run --agent ${name} --project`
    : `${program()} hook run --agent ${name}${home ? ` --home ${shellQuote(home)}` : ""}`;
  return `cd / && ${call} 2>/dev/null || true${MARK}`;
}

function program(): string {
  const executable = absolute(Deno.execPath());
  // Before Deno 2.3, only its name tells a compiled binary from Deno itself.
  const { standalone = !/^deno(\.exe)?$/.test(basename(executable)) } = Deno.build as {
    standalone?: boolean;
  };
  if (standalone) return shellQuote(executable);
  return `DENO_NO_UPDATE_CHECK=1 ${shellQuote(executable)} ${DENO_FLAGS} ${shellQuote(script())}`;
}

/** The single-file build: this very file when bundled, else the one that the sources build. */
function script(): string {
  const here = import.meta.url;
  const url = new URL(here.endsWith("/lib/installing/line.ts") ? "../../dist/bee.js" : here, here);
  const path = resolvePath("/", decodeURIComponent(url.pathname).replace(/^\/(?=[a-z]:)/i, ""));
  if (url.protocol === "file:" && stat(path)) return path;
  throw new BeeError(
    "not_built",
    "The hook runs dist/bee.js: build it first, with deno task build.",
  );
}
