import assert from "node:assert/strict";
import { test } from "../support/sandbox.ts";

const RULES = `- No TODO.
  <!-- bee: content="TODO" -->
- Note API changes.
  <!-- bee: path="api.ts" needs-change="CHANGES" before="git commit" deny -->
- Bump the version before pushing.
  <!-- bee: path="api.ts" needs-change="VERSION" before="git push" deny -->
- Test first.
  <!-- bee: path="api.ts" needs-run="make test" before="git commit" deny -->
`;

async function staged(box) {
  const { findings, warnings } = await box.json(["check", "--staged"]);
  return [...findings, ...warnings].map(({ code, path, line }) =>
    [code, path, line].filter(Boolean).join(" ")
  );
}

test.inProcess("--staged judges the index, and not the work tree", async (box) => {
  box.write("AGENTS.md", RULES);
  box.write("a.ts", "one\nTODO\n");
  await box.git(["add", "."]);
  box.write("a.ts", "one\n");
  box.write("unstaged.ts", "TODO\n");
  assert.deepEqual(await staged(box), ["rule_broken a.ts 2"], "on a branch without a commit");
  await box.git(["add", "a.ts"]);
  box.write("a.ts", "TODO\n");
  assert.deepEqual(await staged(box), []);
  assert.equal((await box.bee(["check", "--staged", "--base", "main"])).code, 2);
});

test.inProcess("A needed change may be staged or on the branch, but not unstaged or on main", async (box) => {
  box.write("AGENTS.md", RULES);
  box.write("CHANGES", "old");
  await box.commit();
  box.write("api.ts", "1");
  await box.git(["add", "."]);
  box.write("CHANGES", "new");
  assert.deepEqual(await staged(box), ["rule_broken api.ts", "run_not_checked"]);
  await box.git(["switch", "-qc", "work"]);
  await box.git(["add", "."]);
  assert.deepEqual(await staged(box), ["run_not_checked"]);
  await box.commit();
  box.write("api.ts", "2");
  await box.git(["add", "."]);
  assert.deepEqual(await staged(box), ["run_not_checked"]);
});

test.inProcess("What a merge brings in is not judged", async (box) => {
  box.write("AGENTS.md", RULES);
  await box.commit();
  await box.git(["switch", "-qc", "theirs"]);
  box.write("theirs.ts", "TODO\n");
  await box.commit();
  await box.git(["switch", "-q", "main"]);
  await box.git(["merge", "--no-ff", "--no-commit", "theirs"]);
  box.write("ours.ts", "TODO\n");
  await box.git(["add", "."]);
  assert.deepEqual(await staged(box), ["rule_broken ours.ts 1"]);
});
