import assert from "node:assert/strict";
import { gitAction } from "../../lib/match/shell/git.ts";
import { readShell } from "../../lib/match/shell/read.ts";

const place = {
  cwd: "/r/web",
  isFolder: () => false,
  namesIn: (folder) => folder === "/r" ? [".git"] : [],
  projectFolder: () => "/r/start",
};
const lastRun = (line, dialect?) => readShell(line, place, dialect).steps.at(-1).runs.at(-1);
const actionOf = (line) => gitAction(lastRun(line));

Deno.test("git add, rm and mv stage the files that they name", () => {
  for (
    const [line, files, ...pathspecs] of [
      ["git add -A", "all"],
      ["git add :/", "all"],
      ["git add -u", "tracked"],
      ["git add", "none"],
      ["git add .", "all", "/r/web"],
      ["git -C .. add -u -- a '*.ts'", "tracked", "/r/a", "/r/*.ts"],
      ["git rm -r old", "tracked", "/r/web/old"],
      ["git mv a b", "all", "/r/web/a", "/r/web/b"],
      ["git add -p", "unknown"],
      ['git add "$F"', "unknown"],
      ["git add a.{ts,js}", "unknown"],
      ["git add . ':(glob)a'", "unknown"],
      ["ls | xargs git add", "unknown"],
      ["find . -exec git add {} +", "unknown"],
      ["cd $X && git add a", "unknown"],
      ["git apply --cached a.diff", "unknown"],
    ]
  ) assert.deepEqual(actionOf(line), { kind: "add", scope: { files, pathspecs } }, line);
});

Deno.test("A commit takes the index, the tracked files or its pathspecs", () => {
  for (
    const [line, files, includesIndex, amend, ...pathspecs] of [
      ['git commit -m "$(cat msg)"', "none", true, false],
      ["git commit -C HEAD --fixup abc -n", "none", true, false],
      ["rtk git commit -am x", "tracked", true, false],
      ["git commit -m x a.ts", "tracked", false, false, "/r/web/a.ts"],
      ["git commit -i -F - a.ts", "tracked", true, false, "/r/web/a.ts"],
      ["git commit --amend --no-edit", "none", true, true],
      ["git commit --amend --only", "none", false, true],
      ["git commit -m x $FILES", "unknown", true, false],
    ]
  ) {
    const expected = { kind: "commit", scope: { files, pathspecs }, includesIndex, amend };
    assert.deepEqual(actionOf(line), expected, line);
  }
});

Deno.test("Other git commands unstage, switch the work tree, or do neither", () => {
  const kinds = {
    unstage: "reset|reset HEAD a|reset a.ts|reset -- a|restore --staged .|rm --cached a",
    switch: "stash|stash pop|stash -m list|checkout main|checkout -b x main|switch -|restore a|" +
      "restore -SW a|reset --hard|reset HEAD~1|merge x|rebase x|pull|cherry-pick x|revert x|am",
    undefined: "status|stash list|checkout -b x|switch -c x HEAD|add -n .|commit --dry-run|" +
      "merge --help|log --grep commit|push",
  };
  for (const [kind, commands] of Object.entries(kinds)) {
    for (const command of commands.split("|")) {
      assert.equal(String(actionOf(`git ${command}`)?.kind), kind, command);
    }
  }
  assert.equal(actionOf("echo git commit"), undefined);
});

Deno.test("The work tree's root and an agent's project variable are known folders", () => {
  for (
    const [line, folder, dialect] of [
      ['cd "$(git rev-parse --show-toplevel)" && x', "/r"],
      ["cd `git rev-parse --show-toplevel`/api && x", "/r/api"],
      ['git -C "$CLAUDE_PROJECT_DIR" commit', "/r/start"],
      ['cd "${GEMINI_PROJECT_DIR:-.}/a" && x', "/r/start/a"],
      ["cd (git rev-parse --show-toplevel); x", "/r", "powershell"],
      ["cd $env:COPILOT_PROJECT_DIR; x", "/r/start", "powershell"],
      ['cd "$MY_PROJECT_DIR" && x', undefined],
      ['cd "$CLAUDE_PROJECT_DIR/$X" && x', undefined],
      ["poetry -C api run pytest", "/r/web/api"],
      ["uv run --directory api pytest", "/r/web/api"],
      ["nix develop -c make -C api test", "/r/web/api"],
      ["uv run tool --directory api", "/r/web"],
      ["git commit -C HEAD", "/r/web"],
    ]
  ) assert.equal(lastRun(line, dialect).folder, folder, line);
});
