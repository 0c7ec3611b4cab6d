// Checks that stand in rule files, as the hook and the commands see them.
import assert from "node:assert/strict";
import { DIALECTS } from "../support/dialects.ts";
import { items, test } from "../support/sandbox.ts";
import { Working } from "../support/working.ts";

const RULES = `# Rules

- Use pnpm.
  <!-- bee: command="npm {install,i}" deny -->
- Use the logger.
  <!-- bee: content="console\\.log" path="src/**" -->
- Leave the client alone.
  <!-- bee: path="gen/**" deny -->
- Lint before you commit.
  <!-- bee: path="*.go" needs-run="make lint" before="git commit" -->
`;

async function begin(box, files, agent = "claude") {
  for (const [file, text] of Object.entries(files)) box.write(file, text);
  await box.ok(["config", "set", "ruleFiles", "follow"]);
  const talk = new Working(box, agent);
  return [talk, await talk.start()];
}

/** The sentences that refuse a call. */
const reasons = ({ refused, text }) => refused ? items(text) : [];
const checksOf = async (box) =>
  (await box.json(["rule", "list"])).rules.filter(({ scope }) => scope === "match");

for (const agent of Object.keys(DIALECTS)) {
  test.inProcess(`Each kind of check stops ${agent}, whatever file it loads itself`, async (box) => {
    const [talk, start] = await begin(
      box,
      { "AGENTS.md": RULES, "CLAUDE.md": "Be brief.\n" },
      agent,
    );
    assert.doesNotMatch(start, /<!--/);
    assert.deepEqual(reasons(await talk.shell("npm i")), ["Use pnpm."]);
    assert.deepEqual(reasons(await talk.write("src/a.ts", "console.log(1)")), ["Use the logger."]);
    assert.deepEqual(reasons(await talk.write("gen/a.ts")), ["Leave the client alone."]);
    await talk.edit("a.go");
    assert.deepEqual(reasons(await talk.shell("git add . && git commit")), [
      "Lint before you commit.",
    ]);
    box.write("AGENTS.md", RULES.replace("npm {install,i}", "yarn"));
    assert.deepEqual(reasons(await talk.shell("npm i")), []);
    assert.deepEqual(reasons(await talk.shell("yarn")), ["Use pnpm."]);
  });
}

test.inProcess("A comment with only a path is a gate, and is not sent again", async (box) => {
  const [talk] = await begin(box, { "CLAUDE.md": 'Careful.\n<!-- bee: path="db/**" -->\n' });
  assert.equal((await talk.read("db/a")).text, "");
  assert.deepEqual(reasons(await talk.write("db/a")), ["Careful."]);
  assert.deepEqual([(await talk.write("db/a")).text, (await talk.write("db/b")).text], ["", ""]);
});

test.inProcess("In a nested file, checks hold for that folder", async (box) => {
  const [talk] = await begin(box, {
    "web/AGENTS.md":
      `- A\n  <!-- bee: command="npm i" deny -->\n- B\n  <!-- bee: path="/gen/**" deny -->
- C\n  <!-- bee: needs-run="make lint" -->\n`,
  });
  assert.deepEqual(reasons(await talk.shell("npm i")), []);
  assert.deepEqual(reasons(await talk.shell("cd web && npm i")), ["A"]);
  assert.deepEqual(reasons(await talk.write("gen/a")), []);
  assert.deepEqual(reasons(await talk.write("web/gen/a")), ["B"]);
  await talk.edit("a.ts");
  assert.equal(await talk.finish(), "");
  await talk.edit("web/src/a.ts");
  assert.deepEqual(items(await talk.finish()), ["C"]);
  await talk.prompt();
  await talk.edit("web/src/a.ts");
  await talk.run("make lint", "true");
  assert.equal(await talk.finish(), "");
});

test.inProcess("A nested file's glob with no literal start matches no deleted folder", async (box) => {
  const [talk] = await begin(box, {
    "web/AGENTS.md": '- A\n  <!-- bee: path="*.lock" path="vendor" path="gen/*.ts" deny -->\n',
    ...{ "web/dist/a": "", "web/a/vendor/b": "", "web/gen/a.ts": "" },
  });
  assert.deepEqual(reasons(await talk.shell("cd web && rm -rf dist")), []);
  for (const path of ["a.lock", "a/vendor", "gen"]) {
    assert.deepEqual(reasons(await talk.shell(`rm -rf web/${path}`)), ["A"], path);
  }
});

test.inProcess("files says which checks hold, and which are switched off", async (box) => {
  box.write("AGENTS.md", RULES);
  assert.match(await box.ok(["files"]), /^Checks, which run for every agent: 4 in AGENTS\.md/m);
  await begin(box, {});
  await box.ok(["rule", "disable", (await checksOf(box))[0].id]);
  assert.match(await box.ok(["files"]), /every agent: 3 in AGENTS.*switched off: 1 in AGENTS/s);
});

test.inProcess("A check keeps its id when reworded, fires once when copied, and can be switched off", async (box) => {
  const comment = (more) => `<!-- bee: command="npm i" deny ${more} -->\n`;
  const [talk] = await begin(box, { "AGENTS.md": `Use pnpm.\n${comment("")}` });
  const [{ id, source, line }] = await checksOf(box);
  assert.deepEqual([source, line], ["AGENTS.md", 2]);
  box.write("AGENTS.md", `Only pnpm.\n${comment('unless="-g"')}`);
  box.write("GEMINI.md", `Only pnpm.\n${comment("")}`);
  assert.deepEqual((await checksOf(box)).map((rule) => rule.id), [id]);
  assert.deepEqual(reasons(await talk.shell("npm i")), ["Only pnpm."]);
  assert.deepEqual((await box.json(["check"])).warnings.map(({ code }) => code), [
    "duplicate_check",
  ]);
  await box.ok(["rule", "disable", id]);
  assert.deepEqual(reasons(await talk.shell("npm i")), []);
  await box.ok(["rule", "enable", id]);
  assert.deepEqual(reasons(await talk.shell("npm i")), ["Only pnpm."]);
});

test.inProcess("A bad check costs only itself, and is named everywhere", async (box) => {
  const [talk, start] = await begin(box, {
    "AGENTS.md": `${RULES}- Oops.\n  <!-- bee: comand="x" -->\n`,
  });
  assert.match(start, /invalid and do not run.*AGENTS\.md:12/);
  assert.ok(await talk.refuses("npm i"));
  const { findings, exit } = await box.json(["check"]);
  assert.partialDeepStrictEqual(findings, [{ code: "bad_check", source: "AGENTS.md", line: 12 }]);
  assert.equal(exit, 1);
  assert.match(await box.ok(["files"]), /4 in AGENTS\.md.*AGENTS\.md:12: .*Did you mean command/s);
  assert.equal((await box.json(["files"])).files[0].checks, 4);
  assert.match(JSON.stringify((await box.json(["doctor"])).findings), /bad_check.*AGENTS\.md:12/);
});

test.inProcess("With ruleFiles off, checks do not run, doctor says so, and an import keeps them", async (box) => {
  await box.ok(["config", "set", "ruleFiles", "off"]);
  box.write("AGENTS.md", RULES);
  const notes = async () => JSON.stringify((await box.json(["doctor"])).notes);
  const refusal = async () => reasons(await new Working(box).shell("npm i"));
  assert.deepEqual(await refusal(), []);
  assert.match(await notes(), /does not run the checks in AGENTS\.md/);
  await box.ok(["import", "AGENTS.md"]);
  assert.deepEqual(await refusal(), ["Use pnpm."]);
  assert.doesNotMatch(await notes(), /does not run/);
  await box.ok(["config", "set", "ruleFiles", "follow"]);
  assert.deepEqual(await refusal(), ["Use pnpm."]);
  box.write("AGENTS.md", RULES.replace(/.*npm \{.*\n/, ""));
  assert.deepEqual(await refusal(), []);
});

test.inProcess("why answers for a check, and for the line that a write adds", async (box) => {
  await begin(box, { "AGENTS.md": RULES });
  const [command, content, path] = (await checksOf(box)).map(({ id }) => id);
  const answer = async (...args) => (await box.json(["why", ...args])).surfaces.at(-1).message;
  assert.match(await answer(command, "--command", "npm i"), /always blocks that command/);
  assert.match(await answer(path, "--path", "gen/a"), /always blocks that write/);
  assert.match(await answer(path, "--path", "a"), /does not match/);
  assert.match(
    await answer(content, "--path", "src/a", "--content", "console.log()"),
    /write once/,
  );
  assert.match(await answer(content, "--path", "src/a", "--content", "log()"), /does not match/);
  const effects = async (...args) =>
    (await box.json(["why", "--agent", "claude", "--path", "src/a", ...args])).items
      .map(({ id, agents }) => [id, agents.claude]);
  assert.deepEqual(await effects(), [[content, "watches"]]);
  assert.deepEqual(await effects("--content", "console.log()"), [[content, "refuses"]]);
  assert.deepEqual(await effects("--content", "log()"), []);
  assert.equal((await box.json(["why", "--content", "x"])).exit, 2);
});

test.inProcess("why says when a check cannot be read, or ruleFiles is off", async (box) => {
  box.write("AGENTS.md", '- A.\n  <!-- bee: comand="a" -->\n- B.\n  <!-- bee: command="b" -->\n');
  const warnings = async (line) => (await box.json(["why", "--command", line])).warnings.join("\n");
  assert.match(await warnings("a"), /^AGENTS\.md:2: Unknown key 'comand'/);
  assert.doesNotMatch(await warnings("b"), /ruleFiles is off/);
  await box.ok(["config", "set", "ruleFiles", "off"]);
  assert.match(await warnings("b"), /ruleFiles is off.*ruleFiles checks$/);
});
