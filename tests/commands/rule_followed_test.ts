// The rule commands on followed and imported rules.
import assert from "node:assert/strict";
import { Talk } from "../support/dialects.ts";
import { test, texts } from "../support/sandbox.ts";

const ALWAYS = "---\nalwaysApply: true\n---\n";
const marks = (text) => text.match(/\bM_\w+/g)?.join(" ") ?? "";
const start = async (box, agent = "claude") => marks(await new Talk(box, agent).start());
const rule = (box, ...words) => box.json(["rule", ...words]);
const write = (box, files) => Object.entries(files).forEach((file) => box.write(...file));
const overrides = (box) =>
  Object.entries(box.snapshot()).filter(([path]) => path.endsWith("/overrides.json"))
    .flatMap(([, text]) => JSON.parse(text).overrides);

function follow(box, files, settings = {}) {
  const config = { version: 1, ruleFiles: "follow", agents: ["claude", "codex"], ...settings };
  write(box, { ...files, ".bee/config.json": JSON.stringify(config) });
}

async function idsByMark(box, ...words) {
  const { rules } = await box.json(words.length > 0 ? words : ["rule", "list"]);
  return Object.fromEntries(rules.map(({ id, text }) => [marks(text), id]));
}

test.inProcess("list says of each followed rule which agent gets it, and how", async (box) => {
  follow(box, {
    "AGENTS.md": "M_agents",
    "CLAUDE.md": "\nM_claude",
    ".cursor/rules/a.mdc": `${ALWAYS}M_cursor`,
    ".cursor/rules/long.mdc": `${ALWAYS}M_long ${"word ".repeat(400)}`,
    ".cursor/rules/torn.mdc": "<<<<<<< a\nx\n=======\ny\n>>>>>>> b\n",
  }, { caps: { files: { chars: 1000 } } });
  const { rules, arrivals, warnings } = await rule(box, "list");
  assert.deepEqual(Object.fromEntries(rules.map(({ id, text }) => [marks(text), arrivals[id]])), {
    M_agents: { claude: "own_file", codex: "left" },
    M_claude: { claude: "left", codex: "own_file" },
    M_cursor: { claude: "sent", codex: "sent" },
    M_long: { claude: "file-cap", codex: "file-cap" },
  });
  assert.match(warnings.join(), /torn\.mdc.*conflict/);
  const { id, layer, source, line } = rules.find(({ text }) => text === "M_claude");
  assert.deepEqual([layer, source, line], ["file", "CLAUDE.md", 2]);
  const state = "left to the agent (claude), another main file (codex)";
  const rows = await box.ok(["rule", "list"]);
  assert.ok(rows.includes(`${id}\tsession\tfile\t0\t${state}\t\tM_claude\tCLAUDE.md:2\n`), rows);
  assert.match(rows, /\tover cap\t\tM_long/);
  assert.match(
    await box.ok(["rule", "show", id]),
    /CLAUDE.md:2\nstate +the agent loads it itself \(claude\), .*own file \(codex\)/,
  );
  for (const words of [["rm", id], ["edit", id, "--gate"]]) {
    assert.match((await rule(box, ...words)).error.message, /edit CLAUDE\.md:2 instead/);
  }
});

test.inProcess("enable undoes your disable, and otherwise sends a file to every agent", async (box) => {
  follow(box, { "AGENTS.md": "M_agents", "CLAUDE.md": "M_claude" });
  const { M_agents } = await idsByMark(box);
  const { rules, warnings } = await rule(box, "disable", M_agents);
  assert.equal(rules[0].enabled, false);
  assert.match(warnings[0], /stop Codex CLI from loading this text from AGENTS\.md/);
  assert.match(await box.ok(["rule", "list"]), /disabled, but the agent loads it \(codex\)/);
  assert.match((await rule(box, "enable", M_agents)).warnings[0], /Claude Code will not get/);
  assert.deepEqual([overrides(box), await start(box)], [[], ""]);
  assert.deepEqual((await rule(box, "enable", "--source", "AGENTS.md")).warnings, []);
  assert.equal(await start(box), "M_agents");
});

test.inProcess("--source covers a folder and later sections, and supersedes single ids", async (box) => {
  const [a, b] = [".cursor/rules/a.mdc", ".cursor/rules/b.mdc"];
  follow(box, { [a]: `${ALWAYS}## A\nM_a`, [b]: `${ALWAYS}M_b` });
  const { M_a } = await idsByMark(box);
  await rule(box, "enable", M_a);
  await box.ok(["rule", "disable", "--source", "rules"], { cwd: box.path(".cursor") });
  box.write(a, `${ALWAYS}## A\nM_a\n## Later\nM_later`);
  assert.equal(await start(box), "");
  await rule(box, "enable", M_a);
  assert.equal(await start(box), "M_a");
  await rule(box, "enable", "--source", a);
  assert.deepEqual(overrides(box), [{ source: b, enabled: false }]);
  assert.equal((await rule(box, "disable", "--source", "none.md")).error.code, "not_found");
});

test.inProcess("Your override beats the team's, and bee says so", async (box) => {
  follow(box, { ".cursor/rules/a.mdc": `${ALWAYS}M_a` });
  const { M_a } = await idsByMark(box);
  await rule(box, "disable", M_a, "--shared");
  assert.deepEqual([overrides(box), await start(box)], [[], ""]);
  await rule(box, "disable", M_a);
  await rule(box, "enable", M_a);
  assert.equal(await start(box), "M_a");
  assert.match((await rule(box, "disable", M_a, "--shared")).warnings[0], /keeps \w+ enabled/);
  const { id } = await box.add("Mine.");
  assert.match((await rule(box, "disable", id, "--shared")).error.message, /Only you have/);
});

test.inProcess("Disabling a file stops its text under the name of a link too", async (box) => {
  follow(box, { "AGENTS.md": "M_main @more.md", "more.md": "M_more" });
  Deno.symlinkSync("AGENTS.md", box.path("CLAUDE.md"));
  assert.equal(await start(box, "gemini"), "M_main M_more");
  await rule(box, "disable", "--source", "CLAUDE.md");
  assert.equal(await start(box, "gemini"), "");
});

test.inProcess("A rule whose globs were all refused is not enabled for every task", async (box) => {
  const text = "---\nglobs: ../docs/**\n---\nM_docs";
  write(box, { "other/docs.mdc": text });
  const { M_docs: stored } = await idsByMark(box, "import", "other/docs.mdc");
  assert.match((await rule(box, "enable", stored)).error.message, /every task.*\.\.\/docs\/\*\*/);
  await rule(box, "edit", stored, "--path", "docs/**");
  assert.equal((await rule(box, "enable", stored)).rules[0].enabled, true);

  follow(box, { ".cursor/rules/docs.mdc": `${text}2`, ".cursor/rules/manual.mdc": "M_manual" });
  const { M_docs2 } = await idsByMark(box);
  assert.match((await rule(box, "enable", M_docs2)).error.message, /\.\.\/docs\/\*\*/);
  const { rules, warnings } = await rule(box, "enable", "--source", ".cursor");
  assert.deepEqual(texts(rules), ["M_manual"]);
  assert.match(warnings[0], /\.\.\/docs\/\*\*/);
});

test.inProcess("Imported rules are left to the agent, disabled by file, and come back after rm", async (box) => {
  write(box, { "CLAUDE.md": "# A\nM_a\n# B\nM_b" });
  const { M_a } = await idsByMark(box, "import");
  assert.match(await box.ok(["rule", "list"]), /project\t0\tleft to the agent\t/);
  const { rules, warnings } = await rule(box, "disable", "--source", "CLAUDE.md");
  assert.deepEqual([rules.map(({ enabled }) => enabled), overrides(box)], [[false, false], []]);
  assert.match(warnings[0], /loading this text from CLAUDE\.md/);
  assert.match((await rule(box, "rm", M_a)).warnings[0], /next import.*again.*rule disable/);
});

test.inProcess("An imported rule's old id finds the followed one, which is listed once", async (box) => {
  write(box, { "CLAUDE.md": "# A\nM_79\n# B\nM_b" });
  const { M_79, M_b } = await idsByMark(box, "import");
  follow(box, { "CLAUDE.md": "# A\nM_100" });
  const { rules } = await rule(box, "list");
  assert.deepEqual(rules.map(({ layer, formerId }) => [layer, formerId]), [["file", M_79]]);
  assert.deepEqual((await rule(box, "show", M_79)).rule, rules[0]);
  assert.match((await rule(box, "show", M_b)).error.message, /no longer contains it/);
  assert.match((await rule(box, "rm", M_79)).error.message, /edit CLAUDE\.md:\d instead/);
  assert.match((await rule(box, "edit", M_79, "--priority", "1")).warnings[0], /stored copy/);
  assert.equal(await start(box, "codex"), "M_100");
  assert.match((await rule(box, "rm", M_79)).warnings[0], /uses the text in CLAUDE\.md/);
});
