import assert from "node:assert/strict";
import { items, numbered, test, texts } from "../support/sandbox.ts";

test.inProcess("A rule is added, shown, edited, moved, disabled and removed under one id", async (box) => {
  const rule = await box.add("Use tabs.");
  const { id, createdAt } = rule;
  assert.match(id, /^[0-9a-f]{8}$/);
  const fields = {
    scope: "always",
    paths: [],
    layer: "project",
    enabled: true,
    priority: 0,
    gate: false,
    commands: [],
    content: [],
    unless: [],
    deny: false,
  };
  const noNeeds = {
    use: [],
    message: [],
    needsMessage: [],
    branch: [],
    needsPass: [],
    needsRun: [],
    needsChange: [],
    needsFile: [],
    before: [],
  };
  assert.deepEqual(rule, {
    id,
    text: "Use tabs.",
    ...fields,
    ...noNeeds,
    author: "global-author",
    createdAt,
  });
  assert.deepEqual((await box.json(["hook", "rule", "show", id.slice(0, 4)])).rule, rule);

  const flags = ["--path", "*.ts,*.tsx", "--priority", "-2", "--gate", "--layer", "shared"];
  const edited = {
    ...rule,
    scope: "file",
    paths: ["*.ts", "*.tsx"],
    priority: -2,
    gate: true,
    layer: "shared",
  };
  assert.deepEqual((await box.json(["rule", "edit", id, ...flags])).rule, edited);
  assert.deepEqual((await box.json(["rule", "list"])).rules, [edited]);
  assert.equal((await box.json(["rule", "edit", id, "--no-gate"])).rule.gate, false);
  await box.ok(["rule", "edit", id, "--scope", "prompt", "--layer", "global"]);
  assert.deepEqual(box.snapshot(box.path(".bee")), {});
  assert.deepEqual(items(await box.prompt()), ["Use tabs."]);

  await box.ok(["rule", "disable", id]);
  assert.equal(await box.prompt(), "");
  await box.ok(["rule", "enable", id]);
  assert.deepEqual(texts((await box.json(["rule", "list", "--global"])).rules), ["Use tabs."]);
  await box.ok(["rule", "rm", id]);
  assert.deepEqual((await box.json(["rule", "list"])).rules, []);
});

test.inProcess("The same rule twice in one layer is one rule", async (box) => {
  const { id } = await box.add("Once.");
  assert.match(await box.ok(["rule", "add", "Once."]), new RegExp(`${id} already exists`));
  assert.notEqual((await box.add("Once.", "--global")).id, id);
  assert.notEqual((await box.add("Once.", "--scope", "session")).id, id);
});

test.inProcess("The order of globs makes no other rule, unless one is an exception", async (box) => {
  const add = async (globs) => (await box.add("Same.", "--path", globs)).id;
  assert.equal(await add("*.ts,*.js"), await add("*.js,*.ts"));
  assert.notEqual(await add("a/,!b,c"), await add("a/,c,!b"));
});

test.inProcess("The repository's author wins over the global one", async (box) => {
  await box.git(["config", "user.name", "local-author"]);
  await box.add("Mine.");
  assert.match(await box.ok(["rule", "list"]), /\tlocal-author\tMine\./);
});

test.inProcess("Ids that look like numbers stay ids, and an ambiguous prefix is refused", async (box) => {
  await box.seed(["00123456", "12345e78", "12345000"].map((id) => ({ id, text: `Rule ${id}` })));
  for (const id of ["00123456", "12345e78"]) {
    assert.equal((await box.json(["rule", "show", id])).rule.id, id);
  }
  assert.equal((await box.json(["rule", "rm", "00123456", "12345"])).error.code, "ambiguous_id");
  assert.equal((await box.json(["rule", "list"])).rules.length, 3);
});

test.inProcess("A text that starts with a dash goes after --, and the error says so", async (box) => {
  const { error } = await box.json(["rule", "add", "--force is banned"]);
  assert.match(error.message, /put it last, after --/);
  for (const text of ["--force is banned", "--json"]) await box.ok(["rule", "add", "--", text]);
  assert.deepEqual(items(await box.prompt()), ["--force is banned", "--json"]);
});

test.inProcess("A flag's value may look like a flag", async (box) => {
  const { id } = await box.add("Keep warnings on.");
  for (const text of ["-Werror=all must stay on", "-h"]) {
    assert.equal((await box.json(["rule", "edit", id, "--text", text])).rule.text, text);
  }
});

test.inProcess("add offers adaptive delivery only where it helps, and warns of a text that cannot fit", async (box) => {
  await box.seed(numbered(12).map((text) => ({ text, scope: "prompt" })));
  const add = async (...words) => (await box.json(["rule", "add", ...words])).warnings.join("\n");
  assert.match(await add("One more.", "--scope", "prompt"), /To fix it: bee why/);
  assert.match(await add("漢".repeat(3900), "--scope", "session"), /too long for Codex/);
});

test.inProcess("add, edit and enable name the cap that a rule is over, and list marks it", async (box) => {
  const ids = await box.seed([
    ...numbered(12),
    ...numbered(20, "Path").map((text) => ({ text, paths: ["src/**"] })),
  ]);
  const { rule, warnings } = await box.json(["rule", "add", "One more.", "--scope", "prompt"]);
  assert.equal(
    warnings[0],
    `1 rule will be withheld (over the limit of 12 rules per prompt): ${rule.id}`,
  );
  assert.match(await box.ok(["rule", "list"]), /over cap\t[^\n]*One more/);
  assert.match(
    await box.ok(["rule", "edit", rule.id, "--priority", "1"]),
    new RegExp(`rules per prompt.*${ids[11]}`),
  );
  await box.ok(["rule", "disable", rule.id]);
  assert.match(await box.ok(["rule", "enable", rule.id]), /rules per prompt/);
  const output = await box.ok(["rule", "add", "Narrow.", "--path", "src/new/*.ts"]);
  assert.match(output, /matches no file/);
  assert.match(
    output,
    new RegExp(`20 rules per write, for example on src/new/x.ts\\): ${ids.at(-1)}`),
  );
});

test.inProcess("A glob that matches a file draws no warning", async (box) => {
  box.write("src/a.ts");
  assert.deepEqual((await box.json(["rule", "add", "Fine.", "--path", "*.ts"])).warnings, []);
});

test.inProcess("Settings layer as shared, global, project", async (box) => {
  const key = "caps.prompt.rules";
  await box.seed(numbered(5));
  for (const [value, ...layer] of [["4", "--shared"], ["3", "--global"], ["2"]]) {
    await box.ok(["config", "set", key, value, ...layer]);
    assert.equal(items(await box.prompt()).length, Number(value));
  }
  assert.match(await box.ok(["config", "set", key, "9", "--shared"]), /project setting overrides/);
  await box.ok(["config", "unset", key]);
  assert.equal(await box.ok(["config", "get", key]), "3\n");
  assert.deepEqual(JSON.parse(box.read(".bee/config.json")), {
    version: 1,
    caps: { prompt: { rules: 9 } },
  });
  assert.equal((await box.json(["config"])).sources[key], "global");
});

test.inProcess("A command that changes a shared rule or note says that it changed the repository", async (box) => {
  for (const layer of [["--shared"], []]) {
    const { id } = await box.add("A rule.", ...layer);
    const { note } = await box.json(["memory", "add", "A note.", ...layer]);
    for (
      const words of [
        ["rule", "disable", id],
        ["rule", "enable", id],
        ["rule", "edit", id, "--priority", "3"],
        ["rule", "rm", id],
        ["memory", "edit", note.id, "--text", "Another."],
        ["memory", "rm", note.id],
      ]
    ) {
      const says = (await box.ok(words)).includes("changed the repository's .bee folder");
      assert.equal(says, layer.length > 0, words.join(" "));
    }
  }
});
