// The recipes of the docs that run `bee check --staged` from a git hook, taken from the page.
import assert from "node:assert/strict";
import { putOnPath } from "../../support/lines.ts";
import { ROOT, test } from "../../support/sandbox.ts";
import { CLIENTS_FOLDER } from "./support/clients.ts";

function recipe(start) {
  const page = Deno.readTextFileSync(`${ROOT}/docs/teams.md`);
  return [...page.matchAll(/^```\w+\n(.*?)^```/gms)].find(([, text]) => text.startsWith(start))[1];
}

const HOOKS = {
  "A plain git hook"(box) {
    Deno.chmodSync(box.write(".git/hooks/pre-commit", recipe("#!/bin/sh")), 0o755);
  },
  async lefthook(box) {
    box.write("lefthook.yml", recipe("pre-commit:"));
    box.env.PATH += `:${CLIENTS_FOLDER}/lefthook/node_modules/.bin:${CLIENTS_FOLDER}/node22/bin`;
    await box.must(["sh", "-c", "lefthook install"]);
  },
};

for (const [name, install] of Object.entries(HOOKS)) {
  test(`${name} blocks a commit that breaks a check, and only such a commit`, async (box) => {
    box.write("AGENTS.md", '- No TODO.\n  <!-- bee: content="TODO" deny -->\n');
    box.write("a.ts", "one\n");
    box.write("b.ts", "one\n");
    await box.commit();
    putOnPath(box);
    await install(box);
    box.write("a.ts", "one\nTODO\n");
    box.write("b.ts", "two\n");

    // With -a or a path, git hands the hook a temporary index.
    const { code, stdout, stderr } = await box.run(["git", "commit", "-am", "both"]);
    assert.equal(code, 1);
    assert.match(stdout + stderr, /a\.ts:2/);
    await box.git(["add", "a.ts"]);
    await box.git(["commit", "-m", "only b", "b.ts"]);
    assert.equal((await box.run(["git", "commit", "-m", "staged a"])).code, 1);
    assert.equal(await box.git(["log", "--format=%s"]), "only b\nchange\n");
  });
}
