// `branch`, through the hook.
import assert from "node:assert/strict";
import { assertRefusals } from "../support/refusals.ts";
import { test } from "../support/sandbox.ts";
import { workOn } from "../support/working.ts";

const NOT_ON_MAIN = 'command="git commit" branch="main,release/*" deny';

test.inProcess("A branch glob matches the whole name, and * matches a slash", async (box) => {
  const talk = await workOn(box, [NOT_ON_MAIN, 'command="make ship" branch="!main" deny']);
  const refusedOn = async (line) => {
    const found = [];
    for (const name of ["main", "fix/main", "maintain", "release/1/a", "--detach"]) {
      await box.git(["checkout", "-q", ...name[0] === "-" ? [] : ["-B"], name]);
      if (await talk.refuses(line)) found.push(name);
    }
    return found;
  };
  assert.deepEqual(await refusedOn("git commit -m x"), ["main", "release/1/a"]);
  assert.deepEqual(await refusedOn("make ship"), ["fix/main", "maintain", "release/1/a"]);
});

test.inProcess("A switch earlier in the line decides the branch", async (box) => {
  const talk = await workOn(box, NOT_ON_MAIN, { "web/a.ts": "a\n" });
  await box.init("other");
  const then = (lines) => lines.map((line) => `${line} git commit -m x`);
  await assertRefusals(talk, {
    refused: [
      "git commit -m x && git switch -c x",
      ...then([
        "git branch x &&",
        "git switch x ||",
        "git switch -c x && git switch - &&",
        "git switch -c x; git checkout main;",
        "git checkout -t origin/release/2 &&",
        "git checkout Makefile &&",
        "git checkout . &&",
        "git checkout x -- a.ts &&",
        "git -C ../other switch -c x &&",
        "cd web &&",
      ]),
    ],
    passed: then([
      "git switch -c x &&",
      "git checkout -qb x origin/main;",
      "git checkout x &&",
      "git switch x || git switch -c x;",
      "(cd web && git switch -c x) &&",
      'git checkout -b "fix/$(date +%s)" &&',
      "git switch --detach &&",
      "git branch -m x &&",
      "gh pr checkout 1 &&",
      "gh issue develop 1 --checkout &&",
      "git flow feature start x &&",
      'cd "$DIR" &&',
    ]),
  });
});

test.inProcess("Each worktree has its own branch", async (box) => {
  const talk = await workOn(box, NOT_ON_MAIN);
  await box.git(["worktree", "add", "-qb", "x", "../second"]);
  await box.git(["worktree", "add", "-qb", "release/1", "../third"]);
  await assertRefusals(talk, {
    refused: ["git commit -m x", "git -C ../third commit -m x"],
    passed: ["git -C ../second commit -m x", "cd ../second && git commit -m x"],
  });
});

test.inProcess("branch narrows a path, a line and a message", async (box) => {
  const talk = await workOn(box, [
    'path="db/**" branch="main" deny',
    'content="TODO" branch="main" deny',
    'message="WIP" branch="main" deny',
  ]);
  const lines = ["echo x > db/1.sql", "echo TODO > c.ts", "git commit -m WIP"];
  await assertRefusals(talk, {
    refused: [...lines, "echo x > db/1.sql && git switch -c x"],
    passed: lines.map((line) => `git switch -c x && ${line}`),
  });
  assert.equal((await talk.edit("db/1.sql")).refused, true);
  await box.git(["switch", "-qc", "x"]);
  assert.equal((await talk.edit("db/1.sql")).refused, false);
});

test.inProcess("branch narrows a need, and the lines that a script adds", async (box) => {
  const talk = await workOn(box, [
    'path="a.ts" needs-run="make test" before="git commit" before="finish" branch="main" deny',
    'path="b.ts" content="TODO" branch="main" deny',
  ]);
  await talk.edit("a.ts");
  box.write("b.ts", "TODO\n");
  const lines = ["git commit -m x a.ts", "git commit -m x b.ts"];
  await assertRefusals(talk, {
    refused: lines,
    passed: lines.map((line) => `git switch -c x && ${line}`),
  });
  await box.git(["switch", "-qc", "x"]);
  assert.equal(await talk.finish(), "");
});
