// How the hook asks git a question: read-only, within a time limit, and without starting any
// program that the repository configures.
import { host } from "../util/host.ts";
import { within } from "../util/timeout.ts";

/** The exit code and output of git. */
export interface GitRun {
  code: number;
  stdout: string;
  stderr: string;
}

/** Runs git in a work tree, with some more environment variables. Fails with a `GitError`. */
export type GitRunner = (
  root: string,
  args: readonly string[],
  variables?: Record<string, string>,
) => GitRun | Promise<GitRun>;

/** git gave no usable answer. The message holds no path or content, so it can go into the log. */
export class GitError extends Error {
  /** @param detail What git printed, for a person. */
  constructor(message: string, readonly detail: string = "") {
    super(message);
  }
}

/** Options that keep git from taking the index lock, or running a hook or a monitor. */
export const SAFE_OPTIONS: readonly string[] = [
  "--no-optional-locks",
  ...["core.fsmonitor=false", "core.hooksPath=/dev/null"]
    .flatMap((setting) => ["-c", setting]),
];

/** Agents give a hook 10 seconds. */
const TIME_LIMIT_MS = 4000;

/**
 * Deno starts no program with a loader variable such as `LD_LIBRARY_PATH` under `--allow-run=git`.
 * git's own variables could point it at another repository or index than the one that bee asks about.
 */
const LEFT_OUT = /^(LD_|DYLD_|GIT_(?!CONFIG_|EXEC_PATH$))/;

/** A runner for one hook call. All its commands share one time limit. */
export function timedGit(limitMs: number = TIME_LIMIT_MS): GitRunner {
  let deadline: number | undefined;
  return async (root, args, variables) => {
    deadline ??= Date.now() + limitMs;
    const tooSlow = new GitError(`git took over ${limitMs / 1000} seconds`);
    if (Date.now() >= deadline) throw tooSlow;
    const child = start(root, args, variables);
    const output = await within(deadline - Date.now(), child.output());
    if (output) return decodeRun(output);
    // A child of git's may keep the pipes open, and must not keep the hook waiting.
    child.unref();
    child.kill("SIGKILL");
    throw tooSlow;
  };
}

function start(
  root: string,
  args: readonly string[],
  variables?: Record<string, string>,
): Deno.ChildProcess {
  const { Command, env } = host();
  const inherited = Object.entries(env.toObject()).filter(([name]) => !LEFT_OUT.test(name));
  try {
    return new Command("git", {
      args: ["-C", root, ...SAFE_OPTIONS, ...args],
      clearEnv: true,
      // With no protocol allowed, a partial clone fetches nothing.
      env: { ...Object.fromEntries(inherited), GIT_ALLOW_PROTOCOL: "", ...variables },
      stdin: "null",
      stdout: "piped",
      stderr: "piped",
    }).spawn();
  } catch {
    throw new GitError("git could not be started");
  }
}

/** A finished process, with its output as text. */
export function decodeRun({ code, stdout, stderr }: Deno.CommandOutput): GitRun {
  const decoder = new TextDecoder();
  return { code, stdout: decoder.decode(stdout), stderr: decoder.decode(stderr) };
}
