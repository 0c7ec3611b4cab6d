// Many rules: finding them, changing several, and what a terminal shows.
import assert from "node:assert/strict";
import { test, texts } from "../support/sandbox.ts";
import { NO_SCRIPT, onTerminal } from "../support/terminal.ts";

test.inProcess("Rules are found by words, by the file that they are for and by their source", async (box) => {
  await box.seed([
    "Write a migration for each change.",
    { text: "Migrations need a rollback.", paths: ["db/**", "!db/seed.sql"] },
    { text: "No prints.", content: ["print"] },
    { text: "Use pnpm.", commands: ["npm install"], source: "docs/tools.md" },
  ]);
  box.write("db/a.sql");
  const found = async (words, cwd) =>
    texts((await box.json(["rule", ...words.split(" ")], { cwd })).rules);
  assert.deepEqual(await found("search rollback migrations"), [
    "Migrations need a rollback.",
    "Write a migration for each change.",
  ]);
  assert.deepEqual(await found("search install"), ["Use pnpm."]);
  assert.deepEqual(await found("list --path a.sql", box.path("db")), [
    "Migrations need a rollback.",
    "No prints.",
  ]);
  assert.deepEqual(await found("list --path db/seed.sql"), ["No prints."]);
  assert.deepEqual(await found("list --source docs"), ["Use pnpm."]);
  assert.deepEqual(await found("list --source doc"), []);
  assert.deepEqual(await found("list --source docs/tools.md", box.path("db")), ["Use pnpm."]);
  assert.deepEqual(await found("list --source .", box.path("db")), []);
});

test.inProcess("edit changes several rules, or none of them", async (box) => {
  const ids = await box.seed([{ text: "A.", paths: ["a"] }, "B."]);
  const edit = (...words) => box.json(["rule", "edit", ...ids, ...words]);
  assert.equal((await edit("--gate")).exit, 2);
  assert.match((await edit("--text", "Same.")).error.message, /changes one rule/);
  const { rules } = await edit("--priority", "3");
  assert.deepEqual(rules.map(({ priority, gate }) => [priority, gate]), [[3, false], [3, false]]);
});

test("edit with no flag opens the editor on a terminal, and loses no text", async (box) => {
  const [id] = await box.seed(["Use tabs."]);
  const edit = (env) => onTerminal(box, ["rule", "edit", id], env);
  const VISUAL = "sed -i 's/tabs./spaces.\\r/'";
  assert.equal((await box.json(["rule", "edit", id], { env: { VISUAL } })).exit, 2);
  assert.match(await edit({ VISUAL, EDITOR: "false" }), /Changed rule/);
  assert.match(await edit({ EDITOR: "true" }), /unchanged/);
  assert.match(await edit({ EDITOR: "false" }), /exited with 1/);
  const [, kept] = (await edit({ EDITOR: "seq 2000 >" })).match(/4,000[^]*text is in (.*)/);
  assert.match(box.read(kept), /\n2000\n$/);
  assert.equal((await box.json(["rule", "show", id])).rule.text, "Use spaces.");
}, NO_SCRIPT);

test(
  "At 80 columns list shows the glob and the text, and says once what rows share",
  async (box) => {
    const text = "Use the logger in every component, and never the console, whatever the reason.";
    await box.seed(["src/components/**/*.tsx", "packages/server/src/**/*.ts"].map((glob) => (
      { text, paths: [glob], author: "Alexander Petrov" }
    )));
    box.write("CLAUDE.md", text);
    box.write(".bee/config.json", '{"ruleFiles": "follow"}');
    const screen = await onTerminal(box, ["rule", "list"]);
    assert.match(
      screen,
      /│ packages\/server\/src\/\*\*\/\*\.ts +│ Use the logger in every component/,
    );
    assert.match(screen, /\n2 rules · layer: project · state: on · author: Alexander Petrov\n/);
    assert.match(
      screen,
      /│ CLAUDE\.md · session · the agent loads it itself +│\n│ \w{8} │ +1 │ Use the/,
    );
    assert.deepEqual(
      screen.split("\n").filter((line) => /^[┌│├└]/.test(line) && line.length !== 80),
      [],
    );
  },
  NO_SCRIPT,
);

test("On a terminal, list counts many followed rules and shows the stored ones", async (box) => {
  await box.seed([{ text: "Keep it short." }]);
  for (let n = 0; n < 41; n++) {
    box.write(`.cursor/rules/r${n}.mdc`, `---\nglobs: a/**\n---\nRule ${n}.`);
  }
  box.write(".bee/config.json", '{"ruleFiles": "follow"}');
  const screen = await onTerminal(box, ["rule", "list"]);
  assert.match(screen, /Keep it short[^]*\n41 rules come from 41 rule files/);
  assert.doesNotMatch(screen, /Rule 40/);
  assert.match(await onTerminal(box, ["rule", "list", "--source", ".cursor"]), /Rule 40/);
  assert.match(await box.ok(["rule", "list"]), /Rule 40/);
}, NO_SCRIPT);

test("With a damaged file, list fails but shows the healthy rules, and warns of typos", async (box) => {
  box.write(".bee/rules/0000000a.json", '{"id": "0000000a", "text": "Whole.", "path": ["a"]}');
  box.write(".bee/triggers/0000000b.json", "<<<<<<< a\n{}\n=======\n{}\n>>>>>>> b\n");
  const { rules, error, warnings, exit } = await box.json(["rule", "list"]);
  assert.deepEqual([texts(rules), error.code, exit], [["Whole."], "damaged_file", 1]);
  assert.match(warnings.join(), /^[^<]*Did you mean "paths"/);
  const { stdout, stderr, code } = await box.bee(["rule", "list"]);
  assert.deepEqual([stdout.includes("\tWhole.\n"), code], [true, 1]);
  assert.match(stderr, /0000000b\.json:1: .*merge conflict/);
  assert.equal((await box.json(["rule", "rm", "--source", "a.md"])).error.code, "damaged_file");
  assert.equal((await box.json(["rule", "list", "--global"])).exit, 0);
});

test.inProcess("After the remote changed, list points to the rules left behind", async (box) => {
  await box.add("Mine.");
  await box.git(["remote", "set-url", "origin", "git@example.com:acme/store.git"]);
  assert.match(
    await box.ok(["rule", "list"]),
    /^No rules found.\n.*still has 1 rule.*bee import /,
  );
});
