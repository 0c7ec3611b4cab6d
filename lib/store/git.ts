// What commands ask of git itself. The hook never starts it.
import { env, type Workspace } from "./workspace.ts";

function git(cwd: string, args: string[]): string | undefined {
  try {
    // A repository's config must not be able to start a program through bee.
    const { success, stdout } = new Deno.Command("git", {
      args: ["-c", "core.fsmonitor=false", ...args],
      cwd,
      stdin: "null",
      stderr: "null",
    }).outputSync();
    return success ? new TextDecoder().decode(stdout) : undefined;
  } catch {
    return undefined;
  }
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

/** The repository's files, from its root; undefined without git or a repository. */
export function repositoryFiles(
  { project }: Workspace,
  which: "tracked" | "not ignored",
): string[] | undefined {
  if (project.kind !== "git") return undefined;
  const untracked = which === "tracked" ? [] : ["--others", "--exclude-standard"];
  const listing = git(project.root, ["ls-files", "-z", "--cached", ...untracked]);
  return listing === undefined ? undefined : [...new Set(listing.split("\0").filter(Boolean))];
}
