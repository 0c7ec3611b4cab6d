// Stores in the layout of 747ce6d, which kept rules with a check in `triggers` and `checks`.
import assert from "node:assert/strict";
import { CHECK_KEYS } from "../../lib/model/checks.ts";
import { openWorkspace } from "../../lib/project/workspace.ts";
import { Catalog } from "../../lib/store/catalog.ts";
import { Talk } from "../support/dialects.ts";
import { released, restoreStores } from "../support/release.ts";
import { test } from "../support/sandbox.ts";

const RELEASE = "747ce6d";
const PROJECT = "projects/d85567a5be9da586";
const byId = (rules) => Object.fromEntries(rules.map((rule) => [rule.id, rule]));
const exported = async (box) => byId(JSON.parse(await box.ok(["export"])).rules);
const idOf = (box, text) => released(box, "export", RELEASE).rules.find((r) => r.text === text).id;
const namesIn = (box, folder) =>
  Object.keys(box.snapshot(folder)).map((path) => path.slice(folder.length + 1)).sort();
const oldLists = (box) => namesIn(box, box.beeHome).filter((name) => /triggers|checks/.test(name));
const refuses = async (box, command) => (await new Talk(box).shell(command)).refused;

/** Repeats the calls whose results the release recorded. */
async function assertSameVerdicts(box) {
  const expected = released(box, "calls", RELEASE);
  const actual = [];
  for (const call of expected) {
    const talk = new Talk(box);
    const reply =
      await (call.command ? talk.shell(call.command) : talk.write(call.file, call.content));
    actual.push({ ...call, refused: reply.refused });
  }
  assert.deepEqual(actual, expected);
}

test.inProcess("Each old rule matches what it did, before and after it is migrated", async (box) => {
  restoreStores(box, RELEASE);
  const [before, lists] = [await exported(box), oldLists(box)];
  await assertSameVerdicts(box);
  await box.ok(["import", "--dry-run"]);
  assert.deepEqual(oldLists(box), lists, "neither the hook nor a dry run migrates");

  await box.ok(["memory", "add", "A note."]);
  assert.deepEqual(oldLists(box), ["global/checks.json", "global/triggers.json"]);
  await box.ok(["config", "set", "delivery", "fixed", "--global"]);
  assert.deepEqual(oldLists(box), []);
  const shared = Object.values(before).filter(({ layer }) => layer === "shared");
  await box.ok(["rule", "enable", ...shared.map(({ id }) => id)]);
  assert.deepEqual(
    namesIn(box, box.path(".bee")).filter((name) => !/^(rules|notes)\//.test(name)),
    [],
  );
  assert.deepEqual(await exported(box), before);
  assert.deepEqual((await box.json(["rule", "list"])).warnings, []);
  await assertSameVerdicts(box);
});

test.inProcess("A kill at any step of a migration loses no rule, and the next change completes it", async (box) => {
  restoreStores(box, RELEASE);
  const before = await exported(box);
  // The hardest case: one rule of each of the project's files also moves to another old layer.
  const moved = ["Answer in English.", "Never force-push.", "Use ruff."].map((text) =>
    idOf(box, text)
  );
  const command = ["rule", "edit", ...moved, "--layer", "global"];
  const states = [];
  const { renameSync, removeSync } = Deno;
  // What is on disk after each rename or removal is what a kill at that moment would leave.
  const recording = (step) => (...args) => {
    step(...args);
    states.push(box.snapshot());
  };
  Object.assign(Deno, { renameSync: recording(renameSync), removeSync: recording(removeSync) });
  try {
    await box.ok(command);
  } finally {
    Object.assign(Deno, { renameSync, removeSync });
  }
  const after = await exported(box);
  assert.ok(states.length >= 6);
  for (const state of states) {
    Deno.removeSync(box.beeHome, { recursive: true });
    for (const [path, text] of Object.entries(state)) box.write(path, text);
    const found = await exported(box);
    for (const id of moved) found[id].layer = before[id].layer;
    assert.deepEqual(found, before);
    await box.ok(command);
    await box.ok(["config", "set", "delivery", "fixed"]);
    assert.deepEqual([await exported(box), oldLists(box)], [after, []]);
  }
});

test.inProcess("A migrated branch merges with one that added and edited rules in the old folders", async (box) => {
  restoreStores(box, RELEASE);
  await box.commit();
  const [vitest, changelog] = ["Use vitest.", "Note it in the changelog."].map((text) =>
    idOf(box, text)
  );
  await box.git(["checkout", "-q", "-b", "unmigrated"]);
  const file = `.bee/checks/${vitest}.json`;
  const added = {
    ...JSON.parse(box.read(file)),
    id: "0000000c",
    text: "No ava.",
    commands: ["... ava"],
  };
  box.write(".bee/checks/0000000c.json", JSON.stringify(added));
  box.write(file, box.read(file).replace("... jest", "... karma"));
  await box.commit();
  await box.git(["checkout", "-q", "main"]);
  await box.ok(["rule", "edit", vitest, changelog, "--priority", "3"]);
  await box.commit();

  // git sees that the folder was renamed. It can leave the new file in it, or move that too.
  for (const [moves, folder] of [[false, "checks"], [true, "rules"]]) {
    await box.git(["checkout", "-q", "--detach", "main"]);
    await box.git([
      "-c",
      `merge.directoryRenames=${moves}`,
      "merge",
      "-q",
      "--no-edit",
      "unmigrated",
    ]);
    assert.ok(box.read(`.bee/${folder}/0000000c.json`));
    assert.partialDeepStrictEqual((await exported(box))[vitest], {
      priority: 3,
      commands: ["... karma"],
    });
    assert.deepEqual([await refuses(box, "npx ava"), await refuses(box, "npx karma")], [
      true,
      true,
    ]);
  }
});

test.inProcess("A migration keeps comments and unknown keys, and leaves a damaged list alone", async (box) => {
  restoreStores(box, RELEASE);
  const [triggers, checks, rules] = ["triggers", "checks", "rules"]
    .map((name) => `${box.beeHome}/${PROJECT}/${name}.json`);
  const commented = box.read(triggers).replace("{", '{ // Mine.\n"owner": "me",');
  box.write(triggers, commented);
  const damaged = box.read(checks).replace('"Use ruff."', '""');
  box.write(checks, damaged);
  const { warnings } = await box.json(["memory", "add", "A note."]);
  assert.equal(box.read(warnings[0].split(": ").at(-1)), commented);
  assert.equal(box.read(checks), damaged);
  assert.partialDeepStrictEqual(JSON.parse(box.read(rules)), {
    owner: "me",
    rules: [{ ticket: 7 }],
  });
  const catalog = new Catalog(openWorkspace({ cwd: box.repo, home: box.beeHome }));
  assert.ok(catalog.items("rules").some(({ text }) => text === "Lint first."));
});

test.inProcess("A file has the lowest version that covers its rules, and no unused key", async (box) => {
  const cases = [
    [1, []],
    [1, ["--path", "a/", "--gate"]],
    [2, ["--path", "a/", "--deny"]],
    [2, ["--command", "npm"]],
    [3, ["--command", "... jest"]],
    [3, ["--command", "npm", "--path", "a/"]],
    [3, ["--path", "a/", "--needs-run", "make"]],
  ];
  const personal = await box.stored("rules.json");
  await box.add("Plain.");
  for (const [version, flags] of cases) {
    const { id } = await box.add("Rule.", ...flags, "--shared");
    const stored = JSON.parse(box.read(`.bee/rules/${id}.json`));
    assert.deepEqual([stored.version, CHECK_KEYS.filter((key) => stored[key]?.length === 0)], [
      version,
      [],
    ]);
    await box.ok(["rule", "edit", id, "--layer", "project"]);
    assert.equal(JSON.parse(box.read(personal)).version, version);
    await box.ok(["rule", "rm", id]);
    assert.equal(JSON.parse(box.read(personal)).version, 1);
  }
});

test.inProcess("A plain ... stays one when another rule raises its file's version", async (box) => {
  const rules = [{ id: "0000000a", text: "Plain word.", commands: ["... mocha"], deny: true }];
  box.write(await box.stored("rules.json"), JSON.stringify({ version: 1, rules }));
  assert.match((await box.json(["rule", "list"])).warnings.join(), /plain word.*"version" to 3/);
  await box.add("Wildcard.", "--command", "... jest", "--deny");
  assert.deepEqual([await refuses(box, "npx mocha"), await refuses(box, "npx jest")], [
    false,
    true,
  ]);
  assert.deepEqual((await box.json(["rule", "list"])).warnings, []);
});

test.inProcess("A check that was imported before a key existed still ends with its comment", async (box) => {
  // As the release wrote it. `settings` is a hash of the check's keys.
  const imported = {
    text: "7b2942c8655d5a93",
    settings: "a9f6062f66b10c74",
    section: "cbf29ce484222325",
    check: "4cac0271",
  };
  const rule = { id: "b7d117dd", text: "Never push.", commands: ["git push"], deny: true };
  const triggers = [{ ...rule, source: "AGENTS.md", imported }];
  box.write(await box.stored("triggers.json"), JSON.stringify({ version: 1, triggers }));
  box.write("AGENTS.md", '- Never push.\n  <!-- bee: command="git push" deny -->\n');
  assert.equal(await refuses(box, "git push"), true);
  box.write("AGENTS.md", "- Never push.\n");
  assert.equal(await refuses(box, "git push"), false);
});
