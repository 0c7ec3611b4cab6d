// `content` beside a need: the need applies only if the change adds such a line.
import assert from "node:assert/strict";
import { assertRefusals } from "../support/refusals.ts";
import { test } from "../support/sandbox.ts";
import { workOn } from "../support/working.ts";

const NEW_VARIABLE = 'path="**" content="env\\.[A-Z]+" unless="env\\.CI"';
const DOCUMENTED = `${NEW_VARIABLE} needs-change="README.md" before="git commit" deny`;

test.inProcess("Only a matching new line makes the need apply, and the line is allowed", async (box) => {
  const talk = await workOn(box, DOCUMENTED, { "a.ts": "env.OLD\n" });
  await talk.edit("a.ts", "env.OLD\nenv.CI\nmore\n");
  assert.equal(await talk.reason(), "");
  assert.equal((await talk.edit("b.ts", "env.NEW\n")).refused, false);
  assert.match(await talk.reason(), /update README\.md, which has not changed along with b\.ts\./);
  assert.equal(await talk.reason("git commit -m x a.ts"), "");
  await talk.edit("README.md");
  assert.equal(await talk.reason(), "");
});

test.inProcess("A line counts whether the commit's own line, a script or a move wrote it", async (box) => {
  const talk = await workOn(box, DOCUMENTED, { "old.ts": "env.OLD\none\ntwo\n" });
  await assertRefusals(talk, {
    refused: ["echo env.NEW > c.ts && git add . && git commit -m x"],
    passed: ["echo plain >> old.ts && git commit -am x"],
  });
  await talk.run("git mv old.ts new.ts");
  assert.equal(await talk.reason(), "");
  await talk.run("./generate", "echo env.NEW >> a.ts");
  await assertRefusals(talk, {
    refused: ["git commit -am x", "echo plain >> a.ts && git commit -am x"],
  });
});

test.inProcess("The end of a turn asks for a run only after a matching line", async (box) => {
  const talk = await workOn(box, `${NEW_VARIABLE} needs-run="make test"`);
  await talk.edit("a.ts");
  assert.equal(await talk.finish(), "");
  await talk.prompt();
  await talk.edit("b.ts", "env.NEW\n");
  await talk.run("git commit -qam x");
  assert.match(await talk.finish(), /run `make test`.* b\.ts\./);
});
