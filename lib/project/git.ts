// Runs git, read-only and without starting any program that the repository configures. The hook
// uses `timedGit`, which has a time limit. Commands use `runGit` and the helpers around it.
import { BeeError } from "../util/errors.ts";
import { host } from "../util/host.ts";
import { resolvePath } from "../util/paths.ts";
import { shellQuote } from "../util/text.ts";
import { within } from "../util/loading.ts";
import { env, type Workspace } from "./workspace.ts";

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
const SAFE_OPTIONS: readonly string[] = [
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
const DROPPED_VARIABLES = /^(LD_|DYLD_|GIT_(?!CONFIG_|EXEC_PATH$))/;

/** A runner for one hook call. All its commands share one time limit. */
export function timedGit(limitMs: number = TIME_LIMIT_MS): GitRunner {
  let deadline: number | undefined;
  return async (root, args, variables) => {
    deadline ??= Date.now() + limitMs;
    const tooSlow = new GitError(`git took over ${limitMs / 1000} seconds`);
    if (Date.now() >= deadline) throw tooSlow;
    const child = spawnGit(root, args, variables);
    const output = await within(deadline - Date.now(), child.output());
    if (output) return decodeRun(output);
    // A subprocess of git may keep the pipes open. The hook must not wait for it.
    child.unref();
    child.kill("SIGKILL");
    throw tooSlow;
  };
}

function spawnGit(
  root: string,
  args: readonly string[],
  variables?: Record<string, string>,
): Deno.ChildProcess {
  const { Command, env } = host();
  const inherited = Object.entries(env.toObject()).filter(([name]) =>
    !DROPPED_VARIABLES.test(name)
  );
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
function decodeRun({ code, stdout, stderr }: Deno.CommandOutput): GitRun {
  const decoder = new TextDecoder();
  return { code, stdout: decoder.decode(stdout), stderr: decoder.decode(stderr) };
}

/** Runs git with some more variables, and waits for as long as it takes. Throws if it cannot be started. */
export function runGit(
  cwd: string,
  args: readonly string[],
  env: Record<string, string> = {},
): GitRun {
  return decodeRun(outputOf(cwd, args, env));
}

/** The bytes of a file at a commit. Empty if the commit has no such file. */
export function fileAt(root: string, commit: string, path: string): Uint8Array {
  return outputOf(root, ["cat-file", "blob", `${commit}:${path}`]).stdout;
}

function outputOf(
  cwd: string,
  args: readonly string[],
  env?: Record<string, string>,
): Deno.CommandOutput {
  const { Command } = host();
  return new Command("git", { args: [...SAFE_OPTIONS, ...args], cwd, env, stdin: "null" })
    .outputSync();
}

/** git's stdout, or undefined if git fails or is not installed. */
export function git(cwd: string, args: string[], env?: Record<string, string>): string | undefined {
  try {
    const { code, stdout } = runGit(cwd, args, env);
    return code === 0 ? stdout : undefined;
  } catch {
    return undefined;
  }
}

/** The path of a file in the `.git` folder. The file need not exist. */
export function gitPath(root: string, name: string): string {
  return resolvePath(
    root,
    git(root, ["rev-parse", "--git-path", name])?.replace(/\n$/, "") ?? name,
  );
}

/** git's `user.name`, else the login name. */
export function authorOf({ project }: Workspace): string {
  return git(project.root, ["config", "user.name"])?.trim() ||
    (env("USER") ?? env("USERNAME") ?? "");
}

/** Whether git ignores a path, which need not exist. */
export function isIgnored({ project }: Workspace, path: string): boolean {
  return git(project.root, ["check-ignore", "--quiet", "--", path]) !== undefined;
}

/**
 * The repository's files, from its root; undefined without git or a repository.
 *
 * @param evenIgnored Patterns, as in `.gitignore`, for files that count as not ignored.
 */
export function repositoryFiles(
  { project }: Workspace,
  which: "tracked" | "not ignored",
  evenIgnored: readonly string[] = [],
): string[] | undefined {
  if (project.kind !== "git") return undefined;
  const untracked = which === "tracked"
    ? []
    : ["--others", "--exclude-standard", ...evenIgnored.map((glob) => `--exclude=!${glob}`)];
  const listing = git(project.root, ["ls-files", "-z", "--cached", ...untracked]);
  // A file with a merge conflict is listed once for each side.
  return listing?.split("\0").filter((path, at, all) => path !== "" && path !== all[at - 1]);
}

/** The error to throw when `repositoryFiles` returns undefined. It gives the cause and the fix. */
export function noGitError({ project: { kind, root } }: Workspace, command: string): BeeError {
  const error = (cause: string): BeeError => new BeeError("no_git", `${command} needs ${cause}`);
  if (kind !== "git") {
    return error(`a git repository, and ${root} is in none. To make one: git init`);
  }
  let stderr: string;
  try {
    ({ stderr } = runGit(root, ["ls-files"]));
  } catch {
    return error("git, which could not be started. Install it, or put it on PATH.");
  }
  return error(
    stderr.includes("safe.directory")
      ? `git, which refuses ${root} because another user owns it.\n` +
        `If you trust that user: git config --global --add safe.directory ${shellQuote(root)}`
      : `git, which cannot list the files of ${root}:\n${stderr.trim()}`,
  );
}

/** The roots of the repository's work trees, the longest first, so that a nested one is found first. */
export function worktreeRoots({ project }: Workspace): string[] {
  const listing = project.kind === "git" && git(project.root, ["worktree", "list", "--porcelain"]);
  return (listing || "").split("\n").flatMap((line) => /^worktree (.+)/.exec(line)?.[1] ?? [])
    .sort((a, b) => b.length - a.length);
}

/** The tracked files that a sparse checkout leaves out of the work tree. */
export function sparseFiles({ project: { kind, root } }: Workspace): string[] {
  const isSparse = kind === "git" &&
    git(root, ["config", "--bool", "core.sparseCheckout"]) === "true\n";
  const listing = isSparse && git(root, ["ls-files", "-z", "-t"]) || "";
  return listing.split("\0").filter((entry) => entry.startsWith("S ")).map((entry) =>
    entry.slice(2)
  );
}
