// Reads which commands the repository's own git hooks run.
import { git } from "../../project/git.ts";
import { tryReadText } from "../../util/files.ts";
import { resolvePath } from "../../util/paths.ts";

/** The git hooks that can make an obligation redundant. */
export type GitHook = "pre-commit" | "pre-push";

const LEFTHOOK = ["lefthook.yml", "lefthook.yaml", ".lefthook.yml", ".lefthook.yaml"];

/** The words of each command that a hook runs, by its script or by a hook manager's settings. */
export function hookCommands(root: string, hook: GitHook): string[][] {
  const read = (path: string): string => tryReadText(resolvePath(root, path)) ?? "";
  // Without `--local`, git would answer with the hooks path that bee itself passes to it.
  const folder = git(root, ["config", "--local", "--path", "core.hooksPath"])?.trim() ??
    `${git(root, ["rev-parse", "--git-common-dir"])?.trim()}/hooks`;
  const installed = read(`${folder}/${hook}`);
  const lines = [
    installed,
    read(`.husky/${hook}`),
    // The hook script that pre-commit or prek installs is equivalent to their `run` command.
    /\bhook-impl\b/.test(installed) ? "pre-commit run\nprek run" : "",
    ...LEFTHOOK.flatMap((name) => read(name).split(/^(?=[\w-]+:)/m))
      .filter((section) => section.startsWith(`${hook}:`))
      .map((section) => section.replace(/^[ \t-]*(?:run:|[\w-]+:.*)/gm, "")),
    ...preCommitCommands(read(".pre-commit-config.yaml"), hook),
  ].flatMap((text) => text.replace(/(^|\s)#.*/g, "").split(/[\n\r;&|]+/));
  return lines.map((line) =>
    line.replace(/^\s*(?:(?:exec|if|!|\w+=\S*) )+/, "").match(/[^\s"']+/g) ?? []
  ).filter(({ length }) => length > 0);
}

/** A hook without an `entry` is usually named after its command: `mypy`, `ruff-format`. */
function preCommitCommands(config: string, hook: GitHook): string[] {
  const [defaults, ...hooks] = config.split(/^[ \t]*-[ \t]+id:/m);
  const stagesIn = (text: string): string | undefined =>
    /stages:(.*(?:\s+- [\w-]+$)*)/m.exec(text)?.[1];
  return hooks.filter((text) =>
    (stagesIn(text) ?? stagesIn(defaults) ?? "commit").includes(hook.slice("pre-".length))
  ).map((text) =>
    /\bentry:(.*)/.exec(text)?.[1] ??
      text.trim().split(/\s/, 1)[0].replace(/^ruff$/, "ruff-check").replace(
        /^(ruff|cargo|go)-/,
        "$1 ",
      )
  );
}
