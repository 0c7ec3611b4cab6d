// Triggers on the command line: what `rule add` and `rule edit` store, and what they say.
import assert from "node:assert/strict";
import { readItem } from "../../lib/model/item.ts";
import { applyChanges } from "../../lib/commands/rule/edit.ts";
import { Talk } from "../support/dialects.ts";
import { numbered, test } from "../support/sandbox.ts";

const shape = ({ scope, paths, commands, content, gate, deny }) =>
  [scope, ...paths, ...commands, ...content, gate && "gate", deny && "deny"].filter(Boolean)
    .join(" ");

const CONTENT = { paths: ["*.ts"], content: ["any"] };
const EDITS = [
  [{}, { commands: ["npm"] }, "always npm gate"],
  [{}, { commands: ["npm"], gate: false }, "always npm"],
  [{}, CONTENT, "always *.ts any gate"],
  [{ paths: ["*.ts"] }, { content: ["any"] }, "file *.ts any gate"],
  [{ paths: ["*.ts"] }, { commands: ["npm"], scope: "match" }, "match npm gate"],
  [{ paths: ["*.ts"], deny: true }, { scope: "session" }, "session"],
  [{ paths: ["*.ts"], deny: true }, { paths: ["*.js"] }, "file *.js deny"],
  [{ paths: ["*.ts"], gate: true }, { paths: [] }, "always"],
  [CONTENT, { scope: "session" }, "session *.ts any gate"],
  [CONTENT, { paths: ["*.js"] }, "match *.js any gate"],
  [CONTENT, { paths: [] }, "match any gate"],
  [CONTENT, { content: [], commands: ["npm"] }, "match npm gate"],
  [{ ...CONTENT, gate: false }, { content: ["all"] }, "match *.ts all"],
  [{ ...CONTENT, deny: true }, { content: [] }, "file *.ts"],
  [{ ...CONTENT, deny: true }, { deny: false }, "match *.ts any gate"],
  [{ ...CONTENT, deny: true }, { gate: false }, "match *.ts any"],
  [{ ...CONTENT, scope: "prompt" }, { content: [] }, "prompt"],
  [{ commands: ["npm"], deny: true }, { commands: [] }, "always"],
];

Deno.test("An edit leaves scope, paths and refusals that go together", () => {
  for (const [fields, changes, expected] of EDITS) {
    const old = readItem("rules", { id: "00000000", text: "x", ...fields }, "project");
    const rule = readItem("rules", { ...old, ...applyChanges(old, changes), text: "x" }, "project");
    assert.equal(shape(rule), expected, JSON.stringify([fields, changes]));
  }
});

test.inProcess("A trigger is added, softened and removed by flags", async (box) => {
  const said = await box.ok(["rule", "add", "No.", "--command", "git push -f", "--deny"]);
  assert.match(said, /It always blocks the command git push -f\./);
  assert.ok((await new Talk(box).shell("git push -f")).refused);
  const [id] = said.match(/\b[0-9a-f]{8}\b/);
  const edit = (...flags) => box.json(["rule", "edit", id, ...flags]);
  assert.equal(shape((await edit("--no-deny")).rule), "match git push -f gate");
  assert.deepEqual((await edit("--layer", "shared")).warnings, []);
  const { rule, warnings } = await edit("--no-command");
  assert.deepEqual([shape(rule), warnings], ["always", []]);
  assert.match((await edit("--content", "a(")).error.message, /'a\(' is malformed/);
});

test.inProcess("add refuses a trigger that cannot work, with the cause", async (box) => {
  await Promise.all([
    [["--content", "(?=a)"], /looks ahead/],
    [["--command", "npm", "--unless", "a("], /malformed/],
    [["--scope", "match"], /needs a --command/],
    [["--deny"], /needs a --path/],
    [["--command", "npm", "--deny", "--no-gate"], /not both/],
  ].map(async ([flags, cause]) => {
    const { error, exit } = await box.json(["rule", "add", "No.", ...flags]);
    assert.match(error.message, cause);
    assert.equal(exit, 2);
  }));
  assert.deepEqual((await box.json(["rule", "list"])).rules, []);
});

test.inProcess("add counts the lines that match today, in the text files of the rule's paths", async (box) => {
  box.write("src/a.ts", "ok\r\nx: any\r\ny: any\r\n");
  box.write("src/b.bin", "\0\nx: any\n");
  box.write("src/ignored.ts", "x: any\n");
  box.write(".gitignore", "ignored.ts\n");
  box.write("c.ts", "x: any\n");
  const add = (...flags) => box.json(["rule", "add", "No.", "--content", ...flags]);
  assert.deepEqual((await add(":\\s*any$", "--path", "src/")).matches, {
    lines: 2,
    files: 1,
    first: { path: "src/a.ts", line: 2 },
    examples: [{ path: "src/a.ts", line: 2, text: "x: any" }],
    complete: true,
  });
  const said = await box.ok(["rule", "add", "No.", "--content", "any", "--shared"]);
  assert.match(said, /3 lines of the repository match today, in 2 files/);
  box.write("large.txt", `${"z".repeat(1023)}\n`.repeat(3000));
  const { lines, complete } = (await add("zzz")).matches;
  assert.deepEqual([lines, complete], [2048, false]);
});

test.inProcess("A rule that denies takes no slot, so add blames it for no cap", async (box) => {
  box.write("src/a.ts");
  await box.seed(numbered(21).map((text) => ({ text, paths: ["src/**"] })));
  const add = async (...flags) => (await box.json(["rule", "add", "No.", ...flags])).warnings;
  assert.match((await add("--path", "*.ts", "--gate"))[0], /2 rules will be withheld/);
  assert.deepEqual(await add("--path", "src/a.ts", "--deny"), []);
});

test.inProcess("The Markdown export names a trigger's folders and its exception", async (box) => {
  await box.add("No.", "--command", "pnpm add", "--path", "apps/**");
  await box.add("No.", "--command", "git stash", "--unless", "stash list");
  assert.deepEqual((await box.ok(["export", "--format", "md"])).match(/^## .*/gm), [
    "## For the command `pnpm add` in `apps/**`",
    "## For the command `git stash`, unless it matches `stash list`",
  ]);
});
