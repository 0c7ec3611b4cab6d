import assert from "node:assert/strict";
import { typoWarnings } from "../../lib/commands/common/typos.ts";
import { openWorkspace } from "../../lib/project/workspace.ts";
import { Catalog } from "../../lib/store/catalog.ts";
import { describeReadError } from "../../lib/store/read_error.ts";
import { tidyRepository } from "../../lib/store/atomic.ts";
import { items, REAL_PROCESS, test, texts } from "../support/sandbox.ts";

const open = (box) => openWorkspace({ cwd: box.repo, home: box.beeHome });
const load = (box, layers?) => new Catalog(open(box), layers).loadAll();
const short = (box, { message }) => message.replaceAll(`${box.repo}/.bee/`, "");
const damage = (box) => load(box).readErrors.map((found) => short(box, describeReadError(found)));
const warnings = (box) => typoWarnings(load(box)).map((warning) => short(box, warning));
const rule = (fields = {}) => JSON.stringify({ id: "aaaaaaaa", text: "Ours.", ...fields }, null, 2);

test.inProcess("A key that looks like a slip draws a warning with the real one, and a team's own does not", async (box) => {
  const slips = {
    path: "paths",
    globs: "paths",
    disabled: "enabled",
    Scope: "scope",
    prioirty: "priority",
    command: "commands",
  };
  for (const [key, meant] of Object.entries(slips)) {
    box.write(
      ".bee/rules/a.json",
      rule({ [key]: true, ticket: 7, comment: "", date: "", version: 1 }),
    );
    assert.deepEqual(warnings(box), [
      `rules/a.json: bee ignores the key "${key}" of aaaaaaaa. Did you mean "${meant}"?`,
    ]);
  }
  const { notes } = await box.json(["doctor"], REAL_PROCESS);
  assert.match(notes[0].message, /Did you mean "commands"/);
});

test.inProcess("A setting that looks like a slip draws a warning, in the layers that were opened", async (box) => {
  await box.ok(["config", "set", "agents", "claude, codex", "--shared"]);
  assert.deepEqual(warnings(box), []);
  const config = { caps: { prompt: { rule: 3 }, turn: 1 }, rule_files: "follow", colour: "on" };
  box.write(`${box.beeHome}/global/config.json`, JSON.stringify(config));
  assert.deepEqual(warnings(box).map((message) => message.split(" the key ")[1]), [
    '"caps.prompt.rule". Did you mean "caps.prompt.rules"?',
    '"caps.turn". To list the settings: bee config',
    '"rule_files". Did you mean "ruleFiles"?',
  ]);
  assert.deepEqual(typoWarnings(load(box, ["shared"])), []);
});

test.inProcess("An unknown agent is refused when typed, and is no damage when stored", async (box) => {
  assert.match((await box.json(["config", "set", "agents", "claude,codx"])).error.message, /codx/);
  box.write(".bee/config.json", '{"agents": ["claude", "newer"]}');
  assert.equal(await box.ok(["config", "get", "agents"]), "claude,newer\n");
});

test.inProcess("A file that bee skips draws a warning, and one that is not meant for it does not", (box) => {
  const quiet = ["README.md", "rules/.gitkeep", "rules/a.json.1.bak"];
  for (
    const file of ["rules/team/x.json", "rules/x.jsonc", "rules.json", "config.jsonc", ...quiet]
  ) {
    box.write(`.bee/${file}`, "{}");
  }
  for (const name of ["rules.json.txt", "log.jsonl"]) box.write(`${box.beeHome}/global/${name}`);
  assert.deepEqual(warnings(box), [
    `bee skips ${box.beeHome}/global/rules.json.txt: it reads rules.json.`,
    "bee skips config.jsonc: it reads .bee/config.json.",
    ...["rules.json", "rules/team", "rules/x.jsonc"]
      .map((name) => `bee skips ${name}: it reads .bee/rules/*.json, one entry per file.`),
  ]);
});

test.inProcess("Of two files with one id the original wins, and both are named", async (box) => {
  box.write(".bee/rules/aaaaaaaa.json", rule());
  for (const copy of ["aaaaaaaa copy.json", "00000000.json", "z.json"]) {
    const file = box.write(`.bee/rules/${copy}`, rule({ text: "Copy." }));
    assert.deepEqual(texts(load(box).items("rules")), ["Ours."]);
    assert.deepEqual(damage(box), [
      `rules/${copy}:2: The id aaaaaaaa is used twice; bee uses the one in rules/aaaaaaaa.json.`,
    ]);
    await Deno.remove(file);
  }
});

test.inProcess("A merge conflict is named at its line, and the other rules are read", async (box) => {
  const [id] = await box.seed(
    ["Fought over.", "Healthy."].map((text) => ({ text, layer: "shared" })),
  );
  await box.commit();
  for (const branch of ["a", "b"]) {
    await box.git(["checkout", "-q", "-b", branch, "main"]);
    box.write(`.bee/rules/${id}.json`, box.read(`.bee/rules/${id}.json`).replace("over", branch));
    await box.commit();
  }
  await box.run(["git", "merge", "a"]);
  const line = box.read(`.bee/rules/${id}.json`).split("\n").indexOf("<<<<<<< HEAD") + 1;
  assert.deepEqual(damage(box), [`rules/${id}.json:${line}: It has an unresolved merge conflict.`]);
  assert.deepEqual(texts(load(box).items("rules")), ["Healthy."]);
});

test.inProcess("A bad value or a missing comma is named at its own line", async (box) => {
  for (const bad of [{ scope: "Always" }, { paths: ["[a"] }, { priority: "1" }, { enabled: 0 }]) {
    box.write(".bee/rules/a.json", rule({ author: "", ...bad }));
    assert.match(damage(box)[0], /^rules\/a\.json:5: /);
  }
  box.write(".bee/rules/a.json", rule().replace(",", ""));
  assert.deepEqual(damage(box), ["rules/a.json:3: It is not valid JSON: comma expected."]);
  box.write(".bee/rules/a.json", rule());
  box.write(".bee/config.json", JSON.stringify({ caps: { prompt: { rules: -1 } } }, null, 2));
  assert.match((await box.json(["config"])).error.message, /config\.json:4: caps\.prompt\.rules/);
});

test.inProcess("An oversized shared file is refused unread, and bee writes none", async (box) => {
  const paths = Array.from({ length: 100 }, (_, n) => ["--path", `${"語".repeat(500)}${n}`]).flat();
  const { error } = await box.json(["rule", "add", "Wide.", "--shared", ...paths]);
  assert.deepEqual([error.code, await box.git(["status", "--short"])], ["limit", ""]);
  // A line in the message would show that the file was parsed.
  Deno.truncateSync(box.write(".bee/rules/huge.json", "["), 50 * 2 ** 20);
  assert.deepEqual(damage(box), ["rules/huge.json: It cannot be read: it is over 128 KiB."]);
});

test.inProcess("The temporary files of a killed command are removed, and no others", async (box) => {
  const mine = box.write(".bee/rules/mine.tmp");
  for (const next of [() => box.add("Personal."), () => tidyRepository(open(box))]) {
    for (const name of [".config.json.tmp", "rules/.a.json.tmp", "triggers/.a.json.1.bak.tmp"]) {
      box.write(`.bee/${name}`, "{");
    }
    await next();
    assert.deepEqual(Object.keys(box.snapshot(box.path(".bee"))), [mine]);
  }
});

test.inProcess("A ~ in BEE_HOME is the user's home", async (box) => {
  await box.ok(["rule", "add", "Mine.", "--global"], { env: { BEE_HOME: "~/x" } });
  assert.match(box.read(`${box.home}/x/global/rules.json`), /Mine/);
  assert.equal(await box.git(["status", "--short"]), "");
});

test.inProcess("A repository's fsmonitor setting starts no program through bee", async (box) => {
  box.write("a.ts");
  await box.commit();
  await box.git(["config", "core.fsmonitor", `echo ran >> '${box.folder}/marker' #`]);
  const marker = box.write(`${box.folder}/marker`);
  await box.add("Team.", "--shared", "--path", "*.ts");
  await box.ok(["check"]);
  assert.equal(box.read(marker), "");
  await box.git(["ls-files"]);
  assert.match(box.read(marker), /ran/);
});

test.inProcess("A catalog's copy has its own settings and rules, and reads nothing again", async (box) => {
  await box.seed(["Stored."], ["A note."]);
  const catalog = load(box, ["project"]);
  Deno.removeSync(box.beeHome, { recursive: true });
  const copy = catalog.with({ config: { repeatEvery: 3 } }).with({ rules: [] });
  const seen = (
    from,
  ) => [
    from.layers,
    from.config().repeatEvery,
    texts([...from.items("rules"), ...from.items("notes")]),
  ];
  assert.deepEqual(seen(copy), [["project"], 3, ["A note."]]);
  assert.deepEqual(seen(catalog), [["project"], 10, ["Stored.", "A note."]]);
});

test.inProcess("A setting's letter case is no fault, and a bad value costs only itself", async (box) => {
  box.write(".bee/config.json", '{"delivery": "Adaptive"}');
  assert.equal((await box.json(["config", "get", "delivery"])).value, "adaptive");
  await box.seed(["One.", "Two.", "Three."]);
  box.write(
    ".bee/config.json",
    '{\n"delivery": "fixd",\n"caps": {"prompt": {"notes": -1, "rules": 1}, "session": {"rules": 2}}}',
  );
  assert.equal(items(await box.start()).length, 2);
  assert.equal(items(await box.prompt()).length, 1);
  assert.match(
    (await box.bee(["check"])).stdout,
    /config\.json:2.*delivery must be fixed or adaptive/,
  );
});
