// The three values of `ruleFiles`, and the scan that keeps the default one fast.
import assert from "node:assert/strict";
import { openWorkspace } from "../../lib/project/workspace.ts";
import { mayHaveChecks } from "../../lib/rules/markdown/check_scan.ts";
import { readRuleFilesIn } from "../../lib/rules/markdown/read_rule_files.ts";
import { test } from "../support/sandbox.ts";

const RULES = '- Be brief.\n\n# Git\n\n- No pushing.\n  <!-- bee: command="git push" deny -->\n';

for (const value of [undefined, "checks", "follow", "off"]) {
  test.inProcess(`The commands agree with the hook when ruleFiles is ${value ?? "not set"}`, async (box) => {
    box.write(".roorules", RULES);
    await box.commit();
    if (value) await box.ok(["config", "set", "ruleFiles", value]);
    const [sends, runs] = [value === "follow", value !== "off"];
    assert.equal((await box.start()).includes("Be brief"), sends);
    assert.equal((await box.tool("Bash", { command: "git push" })).refused, runs);

    const { items } = await box.json(["why", "--command", "git push", "--agent", "claude"]);
    assert.deepEqual(items.map(({ agents }) => agents.claude), runs ? ["denies"] : []);
    const { followed, runsChecks } = await box.json(["files"]);
    assert.deepEqual([followed, runsChecks], [sends, runs]);
    const { rules } = await box.json(["rule", "list"]);
    assert.equal(rules.length, (sends ? 2 : 0) + (runs ? 1 : 0));
    const { notes } = await box.json(["doctor"]);
    assert.equal(notes.some(({ message }) => /does not run the checks/.test(message)), !runs);
    const { counts } = await box.json(["check"]);
    assert.deepEqual([counts.followed, counts.checks], [2, 1]);
  });
}

test.inProcess("By default, a check can be disabled by its id or by its file", async (box) => {
  box.write("AGENTS.md", RULES);
  const [{ id }] = (await box.json(["rule", "list"])).rules;
  for (const which of [[id], ["--source", "AGENTS.md"]]) {
    await box.ok(["rule", "disable", ...which]);
    assert.equal((await box.tool("Bash", { command: "git push" })).refused, false);
    await box.ok(["rule", "enable", ...which]);
    assert.equal((await box.tool("Bash", { command: "git push" })).refused, true);
  }
});

test("By default, rule files without a check are neither parsed nor cached", async (box) => {
  box.write("AGENTS.md", "Use `@types/node`. It has been so since @alice said it.\n");
  box.write("web/AGENTS.md", '- No.\n  <!-- bee: path="gen/**" deny -->\n');
  assert.equal(await box.start(), "");
  const isCached = () => Object.keys(box.snapshot()).some((path) => path.includes("rule-files"));
  assert.equal(isCached(), false);
  assert.equal((await box.touch("web/gen/a.ts")).refused, true);
  assert.equal(isCached(), true);
});

test.inProcess("The scan finds every check that the reader finds", (box) => {
  const comments = ["<!-- bee:", "<!--BEE :", "<!–\u200bbee：", "<!---\nbee\n:", "<!-- bee"]
    .map((opening) => `No.\n${opening} command="x" -->\n`);
  const routes = [
    "@a.md",
    "See @docs/b.md.",
    "(@a.md)",
    "> @a.md",
    "`x`@a.md",
    "- @link",
    "`@a.md`",
  ];
  const utf16 = (text: string) =>
    new Uint8Array(Uint16Array.from(`\ufeff${text}`, (char) => char.charCodeAt(0)).buffer);
  box.write("docs/b.md", "@../a.md\n");
  Deno.symlinkSync("a.md", box.path("link"));
  const workspace = openWorkspace({ cwd: box.repo, home: box.beeHome });
  let found = 0;
  for (const comment of comments.flatMap((text) => [text, utf16(text)])) {
    box.write("a.md", comment);
    for (const main of [comment, ...routes]) {
      box.write("CLAUDE.md", main);
      const [{ checks, badChecks }] = readRuleFilesIn(workspace, [""]);
      if (checks.length + badChecks.length === 0) continue;
      found++;
      assert.ok(mayHaveChecks(box.repo, "", []), `${main} ${comment}`);
    }
  }
  assert.ok(found >= 60, `${found}`);
});

test.inProcess("Rule files past the limit on reading are one finding, and the hook logs them", async (box) => {
  for (let n = 1000; n < 3000; n++) {
    box.write(`rules/${n}.md`, `Rule ${n}. ${"word ".repeat(500)}\n`);
  }
  box.write("rules/z.md", RULES);
  await box.ok(["config", "set", "ruleFolders", "rules"]);
  await box.tool("Bash", { command: "git push" });
  const [check, doctor] = [await box.json(["check"]), await box.json(["doctor"])];
  assert.deepEqual(check.findings.map(({ code }) => code), ["rule_files_too_large"]);
  assert.equal(doctor.findings.filter(({ code }) => code === "rule_files_too_large").length, 1);
  assert.doesNotMatch(JSON.stringify([check.warnings, doctor.notes]), /was not read/);
  assert.match(JSON.stringify(doctor.failures), /too many or too large/);
});

test.inProcess("doctor lists disabled checks, and the log a check that cannot be read", async (box) => {
  box.write("AGENTS.md", RULES);
  box.write("web/AGENTS.md", '- No.\n  <!-- bee: comand="x" -->\n');
  const [{ id }] = (await box.json(["rule", "list"])).rules;
  await box.ok(["rule", "disable", id]);
  assert.equal((await box.touch("web/a.ts")).text, "");
  const { notes, failures } = await box.json(["doctor"]);
  assert.match(JSON.stringify(notes), new RegExp(`check ${id} .AGENTS.md:6. is disabled`));
  assert.match(JSON.stringify(failures), /web\/AGENTS\.md:2 could not be read/);
});

for (const value of ["checks", "follow"]) {
  test(`Deleting a folder meets the checks of the rule files inside it, with ${value}`, async (box) => {
    box.write("apps/web/AGENTS.md", '- Keep it.\n  <!-- bee: path="gen/**" deny -->\n');
    box.write("apps/web/gen/a.ts");
    box.write("apps/api/AGENTS.md", '- No logs.\n  <!-- bee: path="*.log" deny -->\n');
    await box.ok(["config", "set", "ruleFiles", value]);
    const rows = { "rm -r apps": true, "mv apps old": true, "rm -r apps/api": false };
    for (const [command, refused] of Object.entries(rows)) {
      assert.equal((await box.tool("Bash", { command })).refused, refused, command);
    }
    const { items } = await box.json(["why", "--command", "rm -r apps"]);
    assert.deepEqual(items.map(({ text }) => text), ["Keep it."]);
  });
}

test.inProcess("An exception that cannot be compiled lets the call pass, and is reported", async (box) => {
  const rule = { id: "0000000a", text: "No.", commands: ["rm"], unless: ["-(?=i)"], deny: true };
  box.write(".bee/rules/0000000a.json", JSON.stringify(rule));
  assert.equal((await box.tool("Bash", { command: "rm -i a" })).refused, false);
  assert.match((await box.json(["doctor"])).failures[0].message, /^rule 0000000a: /);
  assert.deepEqual((await box.json(["check"])).findings.map(({ code }) => code), ["bad_pattern"]);
});
