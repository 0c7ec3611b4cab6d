// What `bee steering` says of followed rules, imported ones and triggers.
import assert from "node:assert/strict";
import { ruleOpening } from "../../lib/commands/common/phrases.ts";
import { estimateTokens } from "../../lib/util/tokens.ts";
import { paste, Talk } from "../support/dialects.ts";
import { numbered, test, texts } from "../support/sandbox.ts";
import { follow, longFile } from "../support/steering_scenes.ts";

const sum = (rows, key) => rows.reduce((all, row) => all + row[key], 0);
const places = (rows) => rows.map(({ source, line }) => `${source}:${line}`);

test.inProcess("A followed rule over the files cap has its place, and a fix that delivers it", async (box) => {
  box.write("CLAUDE.md", longFile(5));
  await follow(box);
  await box.ok(["config", "set", "caps.files.chars", "3100"]);
  await new Talk(box, "codex").start();
  const { withheld, starved } = await box.json(["steering"]);
  assert.deepEqual(places(withheld), ["CLAUDE.md:10", "CLAUDE.md:13"]);
  assert.match(withheld[0].text, /^Part 4\..*\nword word/);
  const cure = "bee config set caps.files.chars 5000";
  assert.deepEqual(starved.map((rule) => rule.cure), [cure, cure]);
  assert.match(
    await box.ok(["steering"]),
    /\n {2}2 rules {2}CLAUDE.md, from line 10 {2}\(missed by Codex CLI\)\n {4}Fix: /,
  );

  // The same heading in another project has the same id.
  const cwd = await box.init(`${box.folder}/other`);
  box.write(`${cwd}/CLAUDE.md`, longFile(5).replaceAll("word", "else"));
  await box.ok(["config", "set", "ruleFiles", "follow"], { cwd });
  const all = await box.json(["steering", "--all"], { cwd });
  assert.partialDeepStrictEqual(all.starved[0], {
    text: withheld[0].text,
    cure: `cd ${box.repo} && ${cure}`,
  });
  assert.equal(all.unseen.length, 5);

  await paste(box, cure);
  assert.deepEqual((await box.json(["steering"])).starved[0].cure, `bee why ${starved[0].id}`);
  await new Talk(box, "codex").start();
  assert.deepEqual((await box.json(["steering"])).starved, []);
  Deno.removeSync(box.repo, { recursive: true });
  assert.equal((await box.json(["steering", "--all"], { cwd })).withheld[0].text, null);
});

test.inProcess("A higher files cap is no fix for a rule that then fits no block", async (box) => {
  // Qwen makes four characters of each.
  box.write("CLAUDE.md", `## A\n${"<".repeat(3900)}\n## B\nSmall.`);
  await follow(box);
  await box.ok(["config", "set", "caps.files.chars", "100"]);
  await new Talk(box, "qwen").start();
  const [large, small] = (await box.json(["steering"])).starved;
  assert.deepEqual([large.cure, small.cure], [
    `bee why ${large.id}`,
    "bee config set caps.files.chars 4000",
  ]);
});

test.inProcess("A rule that waited is withheld only until it is sent, in the days' counts too", async (box) => {
  box.write("CLAUDE.md", longFile(15));
  await follow(box);
  const talk = new Talk(box, "codex");
  const counts = async () => {
    const { withheld, days } = await box.json(["steering"]);
    return [sum(withheld, "atLeast"), sum(days, "withheld")];
  };
  const waiting = 15 - (await talk.start()).match(/Part \d/g).length;
  assert.ok(waiting > 0);
  assert.deepEqual(await counts(), [waiting, waiting]);
  assert.match((await box.json(["steering"])).starved[0].advice, /waiting for a later one/);
  await talk.prompt();
  assert.deepEqual(await counts(), [0, 0]);
});

test.inProcess("A followed rule takes no slot, and a call with two records counts once", async (box) => {
  box.write("CLAUDE.md", "Followed.");
  box.write("a.ts");
  await box.seed([...numbered(13), { text: "Named.", paths: ["a.ts"] }]);
  await follow(box);
  await box.ok(["config", "set", "delivery", "adaptive"]);
  await new Talk(box, "codex").prompt("change a.ts");
  const { log, days, tokens, withheld } = await box.json(["steering"]);
  const records = box.read(log.path).trim().split("\n").map((line) => JSON.parse(line));
  assert.deepEqual([log.inPeriod, log.calls, days[0].calls], [2, 1, 1]);
  assert.deepEqual(tokens, [{ agent: "codex", atLeast: sum(records, "tokens"), calls: 1 }]);
  assert.deepEqual(withheld.map(({ slotsNeeded }) => slotsNeeded), [13]);
  assert.match(await box.ok(["steering"]), /has 1 hook call since/);
});

test.inProcess("A rule that the agent loads, or has another main file for, is left to the agent", async (box) => {
  box.write("CLAUDE.md", "Claude's.");
  box.write("GEMINI.md", "Gemini's.");
  for (const name of ["a", "copy"]) {
    box.write(`.cursor/rules/${name}.mdc`, "---\nalwaysApply: true\n---\nCursor's.");
  }
  await follow(box);
  await box.start();
  const report = await box.json(["steering"]);
  assert.deepEqual(report.leftToAgent.map(({ text, agents }) => [text, agents]), [
    ["Claude's.", { claude: "agent" }],
    ["Gemini's.", { claude: "own_file" }],
  ]);
  assert.deepEqual(report.unseen, []);
  const shown = await box.ok(["steering"]);
  assert.match(shown, / not need to send 2 rules \(CLAUDE.md, GEMINI.md\): each agent loads/);
  assert.doesNotMatch(shown, /not in the log/);

  // Codex has run, and would need a rule that came after that.
  await new Talk(box, "codex").start();
  box.write("CLAUDE.md", "Claude's.\n## New\nLater.");
  assert.deepEqual(places((await box.json(["steering"])).unseen), ["CLAUDE.md:2"]);
});

test.inProcess("An imported rule is left to the agent too, and gives way to its followed file", async (box) => {
  box.write("CLAUDE.md", numbered(13).map((text) => `## ${text}\nDo it.\n`).join(""));
  const { rules } = await box.json(["import"]);
  await box.start();
  const left = await box.json(["steering"]);
  assert.deepEqual([texts(left.leftToAgent), left.unseen], [texts(rules), []]);
  await new Talk(box, "codex").start();
  assert.equal((await box.json(["steering"])).starved.length, 1);
  await follow(box);
  const { starved, unseen, leftToAgent } = await box.json(["steering"]);
  assert.deepEqual([starved, unseen, leftToAgent], [[], [], []]);
});

test.inProcess("Each check's catches are counted, and one that caught nothing needs no fix", async (box) => {
  const [gate, deny, quiet] = await box.seed([
    { text: "Use pnpm.", commands: ["npm i"], scope: "session" },
    { text: "Never force-push.", commands: ["git push -f"], deny: true },
    { text: "No any.", content: [": any"] },
  ]);
  const talk = new Talk(box);
  await talk.start();
  for (const line of ["npm i", "npm i", "git push -f", "git push -f", "git push -f origin"]) {
    await talk.shell(line);
  }
  const { caught, unseen, quietTriggers, projects } = await box.json(["steering"]);
  const [project] = Object.keys(projects);
  assert.deepEqual(caught, [
    {
      ...{ id: deny, project, atLeast: 3, afterSent: 2, retried: 1, met: 0 },
      ...{ text: "Never force-push.", check: "$ git push -f", mode: "deny", obligation: false },
    },
    {
      ...{ id: gate, project, atLeast: 1, afterSent: 1, retried: 1, met: 0 },
      ...{ text: "Use pnpm.", check: "$ npm i", mode: "gate", obligation: false },
    },
  ]);
  assert.deepEqual([unseen, quietTriggers], [
    [],
    [{ id: quiet, project, text: "No any.", check: "/: any/", mode: "gate", obligation: false }],
  ]);
  const shown = await box.ok(["steering"]);
  assert.ok(
    shown.includes(`\n${deny}\t3\t2\t1\t–\talways blocks: $ git push -f\tNever force-push.\n`),
  );
  assert.ok(shown.includes(`caught nothing:\n  ${quiet}  No any.  (blocks once: /: any/)\n`));
  for (const format of ["md", "html"]) {
    const text = await box.ok(["steering", "--format", format]);
    assert.match(
      text,
      /always blocks: .{1,2} git push -f[^]*caught nothing[^]*No any[^]*blocks once/,
    );
  }
});

test.inProcess("A rule with a > in its first line is shown from its start", async (box) => {
  const text = "Never merge if the drop > 2%.\nAsk first.";
  const [id] = await box.seed([text, "If latency > budget:\nstop."]);
  box.write(
    "CLAUDE.md",
    `${text}\n# Guide\n## Style\nUse tabs.\n## Prefer composition > inheritance\nAlways.`,
  );
  await follow(box);
  await box.ok(["config", "set", "caps.session.rules", "0"]);
  await box.ok(["config", "set", "caps.files.chars", "0"]);
  await new Talk(box, "codex").start();
  for (const words of [["steering"], ["steering", "--format", "html"], ["why", id]]) {
    assert.match(await box.ok(words), /Never merge if the drop (>|&#62;) 2%\. Ask first/);
  }
  const shown = await box.ok(["steering"]);
  assert.match(shown, /\tIf latency > budget: stop/);
  const { rules } = await box.json(["rule", "list", "--source", "CLAUDE.md"]);
  assert.deepEqual(rules.map((rule) => ruleOpening(rule)), [
    "Never merge if the drop > 2%. Ask first.",
    "Style: Use tabs.",
    "Prefer composition > inheritance: Always.",
  ]);
  assert.match(
    await box.ok(["steering", "--format", "html"]),
    /<bdi>Prefer composition &#62; inheritance: Always/,
  );
});

test.inProcess("A catch is after sent if the agent loaded the sentence, or bee sent it with its file", async (box) => {
  box.write(
    "CLAUDE.md",
    [
      `## Packages\n- Use pnpm.\n  <!-- bee: command="npm i" -->`,
      `## Lint\nLint first.\n\n<!-- bee: path="*.ts" needs-run="make lint" -->`,
    ].join("\n"),
  );
  box.write("web/CLAUDE.md", `No var.\n<!-- bee: content="var " -->`);
  await follow(box);
  for (const agent of ["claude", "codex"]) {
    const talk = new Talk(box, agent);
    await talk.start();
    await talk.shell("npm i");
    // Neither has seen the nested file before this write.
    await talk.write("web/a.js", "var a");
    await talk.write(`${agent}.ts`);
    box.write(`${agent}.ts`, "x");
    await talk.finish();
  }
  const { caught } = await box.json(["steering"]);
  assert.deepEqual(caught.map(({ text, atLeast, afterSent }) => [text, atLeast, afterSent]), [
    ["Use pnpm.", 2, 2],
    ["No var.", 2, 0],
    ["Lint first.", 2, 2],
  ]);
});

test.inProcess("The agent's own load counts for an imported rule too", async (box) => {
  box.write("CLAUDE.md", "Use pnpm.");
  const { rules: [{ id }] } = await box.json(["import"]);
  await box.ok(["rule", "edit", id, "--command", "npm i", "--scope", "session"]);
  const talk = new Talk(box);
  await talk.start();
  await talk.shell("npm i");
  assert.partialDeepStrictEqual((await box.json(["steering"])).caught, [{ id, afterSent: 1 }]);
});

test.inProcess("Rule files are ranked by what was sent of them, not by their size", async (box) => {
  box.write("AGENTS.md", longFile(8).replaceAll("word", "else"));
  box.write("CLAUDE.md", "Short.");
  box.write(".cursor/rules/big.mdc", `---\nglobs: *.sql\n---\n${longFile(2)}`);
  box.write(".cursor/rules/small.mdc", `---\nalwaysApply: true\n---\n${"often ".repeat(100)}`);
  await follow(box);
  await new Talk(box, "codex").write("a.sql");
  for (let session = 0; session < 6; session++) await new Talk(box, "codex").start();
  const { ruleFiles, tokens, log } = await box.json(["steering"]);
  assert.deepEqual(ruleFiles.map(({ source }) => source), [
    ".cursor/rules/small.mdc",
    ".cursor/rules/big.mdc",
  ]);
  // Only the headings are in no file's count.
  const share = sum(ruleFiles, "atLeast") / tokens[0].atLeast;
  assert.ok(share > 0.8 && share < 1, String(share));
  assert.match(
    await box.ok(["steering", "--format", "html"]),
    /id="files"[^]*small.mdc[^]*big.mdc/,
  );

  // What was sent stays what it was when the file is edited, or gone.
  box.write(".cursor/rules/small.mdc", "---\nalwaysApply: true\n---\noften");
  Deno.removeSync(box.path(".cursor/rules/big.mdc"));
  const later = [ruleFiles[0], { ...ruleFiles[1], source: null }];
  assert.deepEqual((await box.json(["steering"])).ruleFiles, later);
  // An older record has only the ids.
  box.write(log.path, box.read(log.path).replace(/,"followedTokens":\{.*?\}/g, ""));
  const [{ atLeast, sends }] = (await box.json(["steering"])).ruleFiles;
  assert.deepEqual([sends, atLeast], [ruleFiles[0].sends, sends * estimateTokens("- often\n")]);
});

test.inProcess("A check with only a path catches each write that it refuses", async (box) => {
  box.write("AGENTS.md", `Do not edit generated files.\n<!-- bee: path="src/gen/**" -->`);
  await follow(box);
  const talk = new Talk(box, "codex");
  const refused = [];
  for (const name of "abccd") refused.push((await talk.write(`src/gen/${name}.ts`)).refused);
  assert.deepEqual(refused, [true, true, true, false, false]);
  assert.partialDeepStrictEqual((await box.json(["steering"])).caught, [
    { atLeast: 3, afterSent: 2, retried: 1 },
  ]);
});

test.inProcess("A count that bee does not measure is a dash, and an unmet obligation is 0", async (box) => {
  const [need, reminder] = await box.seed([
    { text: "Lint.", paths: ["*.ts"], needsRun: ["make lint"], before: ["git commit"] },
    { text: "Use pnpm.", commands: ["npm i"], gate: false },
  ]);
  const talk = new Talk(box);
  await talk.write("a.ts");
  box.write("a.ts", "x");
  await talk.shell("git add -A && git commit -m a");
  await talk.shell("npm i");
  const shown = await box.ok(["steering"]);
  assert.ok(shown.includes("id\tcaught\talready had the rule\tretried\tthen complied\t"), shown);
  assert.ok(shown.includes(`${need}\t1\t0\t0\t0\t`), shown);
  assert.ok(shown.includes(`${reminder}\t1\t0\t–\t–\t`), shown);
});

test.inProcess("The catches of a check whose pattern was edited keep their file", async (box) => {
  const write = (pattern) =>
    box.write("AGENTS.md", `Use pnpm.\n<!-- bee: command="${pattern}" -->`);
  write("npm i");
  await follow(box);
  await new Talk(box).shell("npm i");
  write("npm {i,install}");
  const { caught, log } = await box.json(["steering"]);
  assert.partialDeepStrictEqual(caught, [{ text: null, source: "AGENTS.md", changed: true }]);
  assert.match(await box.ok(["steering"]), /\tAGENTS.md \(since changed\)\n/);
  assert.doesNotMatch(box.read(log.path), /AGENTS|npm/);
});

test.inProcess("Disabled checks are listed in every format, even if the log is empty", async (box) => {
  const [stored] = await box.seed([{ text: "Stored.", commands: ["rm"] }, {
    text: "Plain.",
    enabled: false,
  }]);
  box.write("AGENTS.md", `Never push.\n<!-- bee: command="git push" deny -->`);
  await follow(box);
  const disabled = async () => texts((await box.json(["steering"])).disabledChecks);
  assert.deepEqual(await disabled(), []);
  await box.ok(["rule", "disable", "--source", "AGENTS.md"]);
  await box.ok(["rule", "disable", stored]);
  assert.deepEqual(await disabled(), ["Stored.", "Never push."]);
  for (const words of [[], ["--format", "md"], ["--format", "html"]]) {
    assert.match(await box.ok(["steering", ...words]), /2 disabled checks[^]*Never push/);
  }
  await box.ok(["rule", "enable", "--source", "AGENTS.md"]);
  await box.ok(["config", "set", "ruleFiles", "off"]);
  assert.deepEqual(await disabled(), ["Stored.", "Never push."]);
});

test.inProcess("Followed rules beyond the 200 that the log names are starved too", async (box) => {
  box.write("CLAUDE.md", numbered(230).map((title) => `## ${title}\nDo it.\n`).join(""));
  await follow(box);
  await box.ok(["config", "set", "caps.files.chars", "0"]);
  await new Talk(box, "codex").start();
  const { starved, unnamed, unseen } = await box.json(["steering"]);
  assert.deepEqual([starved.length, unnamed, unseen], [230, 0, []]);
});

test.inProcess("An agent's attempt to disable a denial is a catch, with its text", async (box) => {
  const [id] = await box.seed([{ text: "Never push.", commands: ["git push"], deny: true }]);
  await new Talk(box).shell(`bee rule disable ${id}`);
  assert.match(await box.ok(["steering"]), /\nbee00000\t1\t.*\tThis command disables/);
});

test.inProcess("A private rule file that an agent is not sent is no missing rule", async (box) => {
  box.write(".cursor/rules/mine.mdc", "---\nalwaysApply: true\n---\nMine.");
  box.write(".claude/rules/a.local.md", "Mine too.");
  box.write(".gitignore", "mine.mdc");
  await follow(box);
  await new Talk(box, "codex").start();
  const { unseen, leftToAgent } = await box.json(["steering"]);
  assert.deepEqual([texts(unseen), texts(leftToAgent).includes("Mine too.")], [[], true]);
});
