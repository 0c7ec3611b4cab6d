import { marked } from "marked";
import assert from "node:assert/strict";
import { numbered, test } from "../support/sandbox.ts";

const codes = (remarks) => remarks.map(({ code }) => code);
const sections = (count, size = 0, name = "Part") =>
  numbered(count, name).map((title) => `## ${title}\n\n${title} ${"word ".repeat(size / 5)}\n`)
    .join("\n");
const cursorRule = (globs, body) => `---\nglobs: "${globs}"\n---\n${body}`;

function share(box, folder, fields) {
  box.write(`.bee/${folder}/${fields.id ?? "one"}.json`, JSON.stringify({ format: 1, ...fields }));
}

function follow(box, settings = {}) {
  box.write(".bee/config.json", JSON.stringify({ format: 1, ruleFiles: "follow", ...settings }));
}

test.inProcess("check says why it sees no file before the first git add", async (box) => {
  box.write("AGENTS.md", "- Be brief.\n");
  assert.match(await box.ok(["check"]), /0\stracked\sfiles[^]*git\sadd/);
  await box.commit();
  assert.doesNotMatch(await box.ok(["check"]), /git\sadd/);
});

test.inProcess("A glob for files that git ignores is not dead, except in a need", async (box) => {
  box.write(".gitignore", "node_modules\n/dist/\nout/\n");
  box.write(
    "AGENTS.md",
    '- Hands off.\n  <!-- bee: path="**/node_modules/**" path="dist/" path="gone/**" -->\n' +
      '- Pack it.\n  <!-- bee: path="out/**" needs-run="make pack" -->\n',
  );
  await box.commit();
  await box.add("Built files.", "--path", "dist/**");
  const { findings, warnings } = await box.json(["check"]);
  assert.deepEqual([findings, warnings.map(({ glob }) => glob)], [[], ["gone/**", "out/**"]]);
});

test.inProcess("A dead glob is one warning, and fails only a stored rule that has no live one", async (box) => {
  follow(box);
  box.write("src/jobs/a.ts");
  box.write(".cursor/rules/jobs.mdc", cursorRule("**/jobs/**/*.ts, **/jobs/**/*.js", sections(34)));
  await box.commit();
  const first = await box.json(["check"]);
  assert.partialDeepStrictEqual(first, {
    ok: true,
    counts: { rules: 34, followed: 34, findings: 0, warnings: 1 },
    warnings: [{ code: "glob_unmatched", glob: "**/jobs/**/*.js" }],
  });
  assert.equal(first.exit, 0);

  box.write(".cursor/rules/gone.mdc", cursorRule("*.go, *.mod", sections(3, 0, "Go")));
  const ids = await box.seed([
    { text: "Half.", paths: ["*.ts", "*.rs"] },
    { text: "Half too.", paths: ["*.rs", "src/"] },
    { text: "Dead.", paths: ["*.c", "*.h", "!x.c"] },
    { text: "Off.", paths: ["*.py"], enabled: false },
  ]);
  const { findings, warnings } = await box.json(["check"]);
  assert.deepEqual(findings.map(({ code, id }) => [code, id]), [["glob_unmatched", ids[2]]]);
  assert.deepEqual(warnings.map(({ glob }) => glob), ["*.rs", "*.go", "*.mod", "**/jobs/**/*.js"]);
  const { stdout } = await box.bee(["check"]);
  assert.match(
    stdout,
    /matches '\*\.go', '\*\.mod' in \.cursor\/rules\/gone\.mdc\. \(2 warnings\)\n/,
  );
});

test.inProcess("Whatever is wrong with a followed file is a warning, with the agents that it hits", async (box) => {
  follow(box, { agents: ["claude", "codex"], caps: { files: { chars: 3000 } } });
  box.write("CLAUDE.md", sections(5, 1000));
  box.write("web/AGENTS.md", "Fine.\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n");
  box.write(".cursor/rules/odd.mdc", cursorRule("../up/**", "Odd."));
  share(box, "overrides", { id: "0000000f", enabled: false });
  share(box, "overrides", { source: "GONE.md", enabled: false });
  share(box, "rules", { id: "0000000a", text: "Slip.", scope: "prompt", disabled: true });
  box.write(".bee/rules/notes.txt");
  await box.commit();
  const { exit, warnings, surfaces } = await box.json(["check", "--max-tokens", "100"]);
  assert.equal(exit, 0);
  assert.deepEqual(warnings.map(({ code, source, line }) => [code, source, line]), [
    ["glob_refused", ".cursor/rules/odd.mdc", undefined],
    ["unreadable_rule_file", "web/AGENTS.md", 2],
    ["override_unmatched", ".bee/overrides/0000000f.json", undefined],
    ["override_unmatched", ".bee/overrides/one.json", undefined],
    ["unknown_key", ".bee/rules/0000000a.json", undefined],
    ["skipped_file", undefined, undefined],
    ["rule_file_withheld", "CLAUDE.md", 9],
    ["over_max_tokens", undefined, undefined],
  ]);
  assert.match(
    warnings[6].message,
    /CLAUDE\.md .* start for Codex CLI and the Explore subagent of Claude Code, .*\(3,000\)/,
  );
  assert.match(warnings[7].message, /for Codex CLI, including rule files, over the limit of 100/);
  assert.equal(surfaces[0].withheld.length, 3);
  const tight = await box.json(["check", "--max-tokens", "3"]);
  assert.deepEqual(tight.findings.map(({ message }) => /on a prompt/.test(message)), [true]);
});

test.inProcess("Files that are over the cap only together, on one real file, draw a warning", async (box) => {
  follow(box, { caps: { files: { chars: 3000 } } });
  box.write("src/a.ts");
  box.write(".cursor/rules/a.mdc", cursorRule("*.ts", sections(2, 1000, "Types")));
  box.write(".cursor/rules/b.mdc", cursorRule("src/**", sections(2, 1200, "Source")));
  await box.commit();
  assert.partialDeepStrictEqual((await box.json(["check"])).warnings, [
    { code: "rule_file_withheld", source: ".cursor/rules/b.mdc", path: "src/a.ts" },
  ]);
});

test.inProcess("An edited source is a warning until it is followed, and then its imports do not count", async (box) => {
  box.write(".cursor/rules/a.mdc", cursorRule("*.none", "Lines end at 79."));
  box.write("docs/gone.md", "Deleted later.");
  await box.ok(["import", ".cursor/rules/a.mdc", "docs/gone.md", "--shared"]);
  box.write(".cursor/rules/a.mdc", cursorRule("*.none", "Lines end at 100."));
  Deno.removeSync(box.path("docs/gone.md"));
  await box.commit();
  const imported = await box.json(["check"]);
  assert.deepEqual([imported.findings, imported.warnings].map(codes), [
    ["glob_unmatched"],
    ["source_changed"],
  ]);
  assert.match(imported.warnings[0].message, /bee import \.cursor\/rules\/a\.mdc --shared$/);
  follow(box);
  const { findings, warnings, counts } = await box.json(["check"]);
  assert.deepEqual([findings, codes(warnings), counts.rules], [[], ["glob_unmatched"], 2]);
});

test.inProcess("A content pattern that cannot be compiled is a finding", async (box) => {
  share(box, "triggers", { id: "0000000a", text: "No.", scope: "match", content: ["a+", "(?=b)"] });
  const { findings } = await box.json(["check"]);
  assert.deepEqual(codes(findings), ["bad_pattern"]);
  assert.match(findings[0].message, /'\(\?=b\)' looks ahead/);
  assert.equal(findings[0].source, ".bee/triggers/0000000a.json");
});

test.inProcess("check --shared gives on a developer's machine what it gives in a fresh clone", async (box) => {
  follow(box, { agents: ["claude"] });
  box.write("CLAUDE.md", sections(2, 200));
  box.write(".cursor/rules/a.mdc", cursorRule("*.md, *.none", "Short."));
  await box.seed([{ text: "Personal.", paths: ["*.gone"] }]);
  await box.ok(["config", "set", "caps.files.chars", "1"]);
  box.write(".bee/notes/bad.json", "{");
  box.write(".gitignore", "mine.mdc\n");
  await box.commit();
  await box.git(["clone", "-q", box.repo, "clone"], box.folder);
  const inCi = await box.json(["check"], {
    cwd: `${box.folder}/clone`,
    env: { BEE_HOME: `${box.folder}/empty` },
  });

  const excludes = JSON.stringify({ claudeMdExcludes: ["**/CLAUDE.md"] });
  box.write(`${box.home}/.claude/settings.json`, excludes);
  box.write(".claude/settings.local.json", excludes);
  box.write("CLAUDE.local.md", "Mine.");
  box.write(".cursor/rules/mine.mdc", cursorRule("*.md, *.mine", sections(3, 300, "Mine")));
  const off = { format: 1, overrides: [{ source: ".cursor/rules/a.mdc", enabled: false }] };
  box.write(await box.stored("overrides.json"), JSON.stringify(off));
  assert.deepEqual(await box.json(["check", "--shared"]), inCi);
  assert.notDeepEqual((await box.json(["check"])).surfaces, inCi.surfaces);

  box.write(".claude/settings.json", excludes);
  await box.git(["add", ".claude/settings.json"]);
  const { surfaces } = await box.json(["check", "--shared"]);
  assert.ok(surfaces[0].tokens > inCi.surfaces[0].tokens + 50, "committed settings count");
});

test.inProcess("Like findings are printed as one, and many unlike ones are counted", async (box) => {
  const dead = numbered(30, "Dead").map((text, at) => ({ text, paths: [`*.x${at}`] }));
  const ids = await box.seed([...numbered(40), ...dead]);
  const { stdout, code } = await box.bee(["check"]);
  const lines = stdout.split("\n");
  assert.equal(code, 1);
  assert.deepEqual(lines.filter((line) => line.startsWith("rule_starves")), [
    `rule_starves: ${ids.slice(12, 17).join(", ")} and 23 more would be starved: ` +
    "over the limit of 12 rules per prompt. (28 findings)",
  ]);
  assert.match(stdout, /^glob_unmatched: And 22 more, which --json lists\.$/m);
  assert.ok(lines.length < 24);
});

test.inProcess("Stored text and file names stay text in Markdown and in annotations", async (box) => {
  await box.commit();
  const text = "No <b>x</b> **here** 100%0A\n::error::[a](b)\n# Title";
  const rule = { text, scope: "match", content: ["bad"], layer: "shared" };
  const [hard, soft, dead] = await box.seed([
    { ...rule, gate: true },
    { ...rule, text: "Soft.", gate: false },
    { text: "Dead.", paths: ["__<i>__/*"], layer: "shared" },
  ]);
  box.write("a,b:c\n%_d_.ts", "fine\nbad\n");
  const said = "No <b>x</b> **here** 100%250A ::error::[a](b) # Title";
  const [file, place] = ["a%2Cb%3Ac%0A%25_d_.ts", "a,b:c%0A%25_d_.ts:2"];
  const github = await box.bee(["check", "--base", "main", "--format", "github"]);
  assert.equal(github.code, 1);
  assert.deepEqual(github.stdout.split("\n").slice(0, -2), [
    `::error file=${file},line=2,title=bee rule_broken::${place} breaks ${hard}: ${said}`,
    `::error file=.bee/rules/${dead}.json,line=1,title=bee glob_unmatched::` +
    `${dead} is never sent, because no tracked file matches '__<i>__/*'.`,
    `::warning file=${file},line=2,title=bee rule_broken::${place} breaks ${soft}: Soft.`,
  ]);

  const html = marked.parse((await box.bee(["check", "--base", "main", "--format", "md"])).stdout);
  assert.deepEqual(html.match(/<(h\d|b|i|a|em|strong)[ >].*/g), [
    "<h2>bee check failed</h2>",
    "<h3>Findings</h3>",
    "<h3>Warnings</h3>",
  ]);
  assert.match(html, /No &lt;b&gt;x&lt;\/b&gt; \*\*here\*\*[^]*<li>a,b:c\\n%_d_\.ts:2</);
  const both = await box.json(["check", "--format", "md"]);
  assert.deepEqual([both.exit, both.error.code], [2, "usage"]);
});

test.inProcess("Every broken rule is among the first annotations, however often another is broken", async (box) => {
  await box.commit();
  const rule = (word) => ({ text: "No.", scope: "match", content: [word], gate: true });
  const ids = await box.seed(["often", "rare", "last"].map(rule));
  numbered(12).forEach((name) => box.write(`.bee/rules/${name}json`, "{"));
  box.write("a.ts", `${"often\n".repeat(120)}rare\nlast\n`);
  const { stdout } = await box.bee(["check", "--base", "main", "--format", "github"]);
  const shown = stdout.split("\n").slice(0, 5).map((line) =>
    /breaks (\w+)|damaged_file/.exec(line)
  );
  assert.deepEqual(shown.map(([code, id]) => id ?? code), [...ids, "damaged_file", ids[0]]);
});

test.inProcess("No file name or rule is printed so that a CI runner would obey it", async (box) => {
  await box.commit();
  const names = [
    "::error::x.ts",
    " ::Add-Mask a::x.ts",
    "a\n::error::x.ts",
    "a##[error]x.ts",
    "##vso[task.x].ts",
  ];
  follow(box);
  for (const name of names) {
    box.write(name, "bad\n");
    box.write(`${name}.d/AGENTS.md`, `${name.replace("#", "x #")}\n<!-- bee: path="*" what -->\n`);
  }
  await box.seed([{ text: names[0], scope: "match", content: ["bad"], gate: true }, ...names]);
  const commands = [
    ["check", "--base", "main"],
    ["check", "--base", "main", "--format", "md"],
    ["check", "--base", "main", "--json"],
    ["files"],
    ["doctor"],
    ["export"],
    ["rule", "list"],
    ...names.flatMap((
      name,
    ) => [["rule", "list", "--path", name], ["why", "--path", name], ["import", name + 1]]),
  ];
  for (const command of commands) {
    const { stdout, stderr } = await box.bee(command);
    assert.doesNotMatch(`${stdout}\n${stderr}`, /^\s*::|##\[|##vso\[/m, command.join(" "));
  }
  const { stdout } = await box.bee(commands[0]);
  assert.match(stdout, /^ +\\u003a:error::x\.ts:1$/m);
  const { findings } = await box.json(commands[0]);
  assert.deepEqual(findings.flatMap(({ path }) => path ?? []).sort(), names.toSorted());
  await box.add("Write\n::std::move(a) in full.");
  assert.match(await box.ok(["export", "--format", "md"]), /::std::move/);
});

test.inProcess("The table of the surfaces is shown only where sizes or caps matter", async (box) => {
  const hasTable = async (...flags) =>
    (await box.bee(["check", ...flags])).stdout.includes("estimated tokens");
  const everywhere = async (
    ...flags
  ) => [await hasTable(...flags), await hasTable("--format", "md", ...flags)];
  await box.add("Dead.", "--path", "*.none");
  assert.deepEqual(await everywhere(), [false, false]);
  assert.deepEqual(await everywhere("--max-tokens", "1000"), [true, true]);
  await box.seed(numbered(40));
  assert.deepEqual(await everywhere(), [true, true]);
});
