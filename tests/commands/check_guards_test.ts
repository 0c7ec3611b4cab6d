// `check --base` on checks in rule files, and on what a branch does to the guards themselves.
import assert from "node:assert/strict";
import { test } from "../support/sandbox.ts";

const RULES = `- Use the logger.
  <!-- bee: content="console\\.log" -->
- Leave the client alone.
  <!-- bee: path="gen/**" deny -->
- Each part has a test.
  <!-- bee: path="src/*.ts" needs-file="tests/{name}_test.ts" deny -->
`;

async function commit(box, files) {
  for (const [file, text] of Object.entries(files)) box.write(file, text);
  await box.must(["git", "add", "-A"]);
  await box.must(["git", "commit", "-qm", "Base"]);
}

const brief = (remarks) => remarks.map(({ code, path, source }) => `${code} ${path ?? source}`);
const warnings = async (box) => brief((await box.json(["check", "--base", "HEAD"])).warnings);

test("A fresh clone with no .bee and no home is held to the comments", async (box) => {
  await commit(box, { "AGENTS.md": RULES, "gen/a.ts": "" });
  await box.must(["git", "clone", "-q", ".", "../clone"]);
  box.write("../clone/src/a.ts", "console.log(1)\n");
  box.write("../clone/gen/a.ts", "edited\n");
  const line =
    `cd ../clone && env -u HOME -u BEE_HOME "$@" check --base HEAD --json; echo "$?" > ../exit`;
  const { stdout } = await box.run(["sh", "-c", line, "sh", ...box.program]);
  const report = JSON.parse(stdout);
  assert.deepEqual(brief(report.findings), ["rule_broken src/a.ts", "rule_broken src/a.ts"]);
  assert.deepEqual(brief(report.warnings), ["protected_changed gen/a.ts"]);
  assert.equal(box.read("../exit"), "1\n");
});

test.inProcess("A denial may guard a file that git ignores", async (box) => {
  await commit(box, { ".gitignore": ".env\n" });
  await box.add("No.", "--path", ".env", "--deny", "--shared");
  assert.partialDeepStrictEqual(await box.json(["check"]), { ok: true, counts: { warnings: 0 } });
});

test.inProcess("A check that a branch changes, removes or switches off is a warning", async (box) => {
  const { id } = await box.add("No.", "--command", "git push", "--shared");
  const included = 'No npm.\n<!-- bee: command="npm" -->\n';
  await commit(box, {
    "AGENTS.md": RULES,
    "CLAUDE.md": "@docs/more.md\n",
    "docs/more.md": included,
  });
  box.write(
    "AGENTS.md",
    `${RULES.replace("the logger", "our logger")}- New.\n  <!-- bee: command="x" -->\n`,
  );
  assert.deepEqual(await warnings(box), []);
  for (
    const [source, change] of [
      ["AGENTS.md", () => box.write("AGENTS.md", RULES.replace('log"', 'log" unless="."'))],
      ["AGENTS.md", () => box.write("AGENTS.md", RULES.replace(/.*gen.*\n/, ""))],
      ["docs/more.md", () => box.write("CLAUDE.md", "Nothing.\n")],
      [`.bee/rules/${id}.json`, () => box.ok(["rule", "disable", id])],
    ]
  ) {
    await box.must(["git", "checkout", "-q", "."]);
    await change();
    assert.deepEqual(await warnings(box), [`check_changed ${source}`]);
  }
});

test.inProcess("A branch that stops following the rule files switches their checks off", async (box) => {
  await box.ok(["config", "set", "ruleFiles", "follow", "--shared"]);
  await box.add("No.", "--command", "git push", "--shared");
  await commit(box, { "AGENTS.md": 'No npm.\n<!-- bee: command="npm" -->\n' });
  await box.ok(["config", "set", "delivery", "adaptive", "--shared"]);
  assert.deepEqual(await warnings(box), []);
  await box.ok(["config", "set", "ruleFiles", "off", "--shared"]);
  assert.deepEqual(await warnings(box), ["check_changed AGENTS.md"]);
});

test.inProcess("A check that a sparse checkout leaves out is not taken for a removed one", async (box) => {
  const check = 'No npm.\n<!-- bee: command="npm" -->\n';
  await commit(box, { "here/AGENTS.md": check, "absent/AGENTS.md": check });
  await box.must(["git", "sparse-checkout", "set", "here"]);
  box.write("here/AGENTS.md", "No npm.\n");
  assert.deepEqual(await warnings(box), ["check_changed here/AGENTS.md"]);
});

test.inProcess("A removed check is noticed behind a link, and two @files deep", async (box) => {
  Deno.symlinkSync("docs/a.md", box.path("AGENTS.md"));
  await commit(box, {
    "docs/a.md": 'A\n<!-- bee: command="a" -->\n',
    "CLAUDE.md": "@docs/b.md\n",
    "docs/b.md": "@c.md\n",
    "docs/c.md": 'C\n<!-- bee: command="c" -->\n',
  });
  box.write("README.md", "Unrelated.\n");
  assert.deepEqual(await warnings(box), []);
  box.write("docs/a.md", "A\n");
  box.write("docs/c.md", "C\n");
  assert.deepEqual((await warnings(box)).sort(), [
    "check_changed AGENTS.md",
    "check_changed docs/c.md",
  ]);
});

test.inProcess("An imported check and its comment count as one rule", async (box) => {
  await commit(box, { "AGENTS.md": RULES });
  assert.match(await box.ok(["check"]), /Checked 1 rule file section and 3 check comments against/);
  await box.ok(["import", "AGENTS.md"]);
  assert.equal((await box.json(["check"])).counts.rules, 4);
});
