// What the commands say of obligations.
import assert from "node:assert/strict";
import { test } from "../support/sandbox.ts";

const LINT = ["Lint.", "--path", "*.go", "--needs-run", "make lint"];

test.inProcess("An obligation is a gate of scope match, and a plain rule again without its need", async (box) => {
  const { id, scope, gate, needsRun, needsChange, needsFile, before } = await box.add(
    ...LINT,
    "--shared",
  );
  assert.deepEqual([scope, gate, needsRun, needsChange, needsFile, before], [
    "match",
    true,
    ["make lint"],
    [],
    [],
    ["finish"],
  ]);
  assert.deepEqual(Object.keys(box.snapshot(box.path(".bee"))), [
    box.path(`.bee/rules/${id}.json`),
  ]);
  assert.equal((await box.add(...LINT, "--shared", "--before", "finish")).id, id);
  assert.match(await box.ok(["rule", "list"]), /\*\.go: run make lint before the end of the turn/);
  assert.match(
    await box.ok(["rule", "show", id]),
    /after a change to \*\.go, the agent must run make lint/,
  );

  const { rule } = await box.json(["rule", "edit", id, "--path", "*.rs", "--before", "git push"]);
  assert.deepEqual([rule.scope, rule.paths, rule.before, rule.gate], ["match", ["*.rs"], [
    "git push",
  ], true]);
  const plain = (await box.json(["rule", "edit", id, "--no-needs-run"])).rule;
  assert.deepEqual([plain.scope, plain.before, plain.gate], ["file", [], false]);
  assert.deepEqual(Object.keys(box.snapshot(box.path(".bee"))), [
    box.path(`.bee/rules/${id}.json`),
  ]);
  assert.doesNotMatch(box.read(`.bee/rules/${id}.json`), /needs|before/);
});

test.inProcess("Flags that make no obligation are refused with the cause", async (box) => {
  const wrong = [
    [["--needs-run", "x"], /needs a --path/],
    [["--path", "a", "--before", "git commit"], /--before needs a --needs-run/],
    [["--path", "a", "--needs-run", "x", "--needs-file", "y"], /one kind of requirement/],
    [["--path", "a", "--needs-run", "x", "--message", "y"], /cannot be combined with/],
    [["--path", "a", "--needs-run", "a && b"], /has a &/],
    [["--path", "a", "--needs-file", "{folder}/x"], /only \{dir\} and \{name\}/],
    [["--path", "a", "--needs-change", "[a"], /\[a/],
  ];
  for (const [flags, cause] of wrong) {
    const { exit, error } = await box.json(["rule", "add", "x", ...flags]);
    assert.equal(exit, 2);
    assert.match(error.message, cause);
  }
});

test.inProcess("An export with an obligation has version 3, and comes back whole", async (box) => {
  const rule = await box.add("Test it.", "--path", "*.vue", "--needs-file", "{dir}/{name}.test.ts");
  const file = box.write(`${box.folder}/all.json`, await box.ok(["export"]));
  assert.equal(JSON.parse(box.read(file)).version, 3);
  assert.match(
    await box.ok(["export", "--format", "md"]),
    /## After a change to `\*\.vue`, the agent must give each new file its `\{dir\}/,
  );
  await box.ok(["rule", "rm", rule.id]);
  assert.deepEqual((await box.json(["import", file])).rules, [rule]);
});

test.inProcess("why says how a change and a command bear on an obligation", async (box) => {
  const { id } = await box.add(...LINT, "--before", "git commit");
  const calls = [
    [["--path", "a.go"], "obliges", /makes it required/],
    [["--command", "make fmt lint"], "meets", /meets the requirement/],
    [["--command", "git commit -a"], "checks", /blocked once if the requirement is not met/],
    [["--path", "a.md"], undefined, /does not affect it/],
  ];
  for (const [flags, effect, words] of calls) {
    assert.equal((await box.json(["why", ...flags])).items[0]?.agents.claude, effect);
    assert.match((await box.json(["why", id, ...flags])).surfaces[2].message, words);
  }
});

test.inProcess("add, why and doctor say where the end of a turn cannot be held", async (box) => {
  await box.ok(["hook", "install", "--agent", "codex", "--agent", "claude", "--agent", "opencode"]);
  const gaps = (texts) =>
    texts.flatMap((text) => /(?<=^bee cannot block ).*?(?= at the end)/.exec(text) ?? []);
  assert.deepEqual(
    gaps((await box.json(["rule", "add", ...LINT, "--before", "git commit"])).warnings),
    [],
  );
  const { rule, warnings } = await box.json(["rule", "add", ...LINT]);
  const { ok, notes } = await box.json(["doctor"]);
  for (
    const texts of [
      warnings,
      (await box.json(["why", rule.id])).warnings,
      notes.map(({ message }) => message),
    ]
  ) {
    assert.deepEqual(gaps(texts), ["opencode run"]);
  }
  assert.ok(ok);
});

test.inProcess("check --base holds a branch against needed changes and files", async (box) => {
  for (const file of ["env.ts", ".env.example", "Old.vue", "a.go"]) box.write(file, "1\n");
  const env = await box.add(
    "List it.",
    "--path",
    "env.ts",
    "--needs-change",
    ".env.example",
    "--deny",
  );
  const tests = await box.add(
    "Test it.",
    "--path",
    "*.vue",
    "--needs-file",
    "{dir}/{name}.test.ts",
  );
  const lint = await box.add(...LINT);
  await box.commit();
  const check = async () => {
    const { exit, findings, warnings } = await box.json(["check", "--base", "HEAD"]);
    return [
      exit,
      ...[findings, warnings].map((list) => list.map(({ code, id, path }) => [code, id, path])),
    ];
  };
  Deno.utimeSync(box.path("env.ts"), 1, 1);
  assert.deepEqual(await check(), [0, [], []]);
  for (const file of ["env.ts", "Old.vue", "ui/New.vue", "a.go"]) box.write(file, "2\n");
  const unknown = ["run_not_checked", lint.id, undefined];
  assert.deepEqual(await check(), [1, [["rule_broken", env.id, "env.ts"]], [[
    "rule_broken",
    tests.id,
    "ui/New.vue",
  ], unknown]]);
  assert.match(
    (await box.bee(["check", "--base", "HEAD"])).stdout,
    /create ui\/New\.test\.ts for the new ui\/New\.vue/,
  );
  box.write(".env.example", "2\n");
  box.write("ui/New.test.ts");
  assert.deepEqual(await check(), [0, [], [unknown]]);
});
