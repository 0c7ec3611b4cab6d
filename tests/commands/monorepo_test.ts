// The work of a forecast in a large repository is bounded, and the bound hides no withheld rule.
import assert from "node:assert/strict";
import { check } from "../../lib/commands/check/check.ts";
import { Forecast } from "../../lib/forecast/forecast.ts";
import { MAX_SETS, pickRepresentatives } from "../../lib/forecast/sample_files.ts";
import { globPath, matchPatterns } from "../../lib/match/glob/match.ts";
import { globsWithoutMatch, matchMany } from "../../lib/match/glob/match_many.ts";
import { AGENTS } from "../../lib/agents/table.ts";
import { Simulator } from "../../lib/forecast/simulator.ts";
import { openWorkspace } from "../../lib/project/workspace.ts";
import { openRuleSet } from "../../lib/rules/direct_loader.ts";
import { test } from "../support/sandbox.ts";

const upTo = (count) => [...Array(count).keys()];
const [PACKAGES, ENDINGS] = [upTo(30), upTo(20)];
/** Each file has a set of rules of its own: that of its package, and that of its ending. */
const FILES = PACKAGES.flatMap((p) => ENDINGS.map((e) => `p${p}/a.e${e}`));
const GLOBS = [...PACKAGES.map((p) => `p${p}/**`), ...ENDINGS.map((e) => `*.e${e}`)];

const workspaceOf = (box) => openWorkspace({ cwd: box.repo, home: box.beeHome });
const cursorRule = (glob, text) => `---\nglobs: ${glob}\n---\n${text}\n`;

Deno.test("Matching many globs at once gives what matching each on each gives", () => {
  const globs = "a/** /a a/ b a/*/c **/b/*.ts {a,b}/c/** A/B *.ts /*.ts a/**/c/ x/** c/d/e/f".split(
    " ",
  );
  const lists = [...globs.map((glob) => [glob]), ["**", "!a/b/**"], ["!a/**", "a/b/**"], ["!b"]];
  const names = ["a", "b", "c", "x.ts"];
  const deeper = (paths) => paths.flatMap((path) => names.map((name) => `${path}/${name}`));
  const files = [...names, ...deeper(names), ...deeper(deeper(names))];
  const expected = files.map((file) => [
    file,
    lists.map((list, index) => [index, matchPatterns(list, globPath(file))])
      .filter(([, literals]) => literals !== undefined),
  ]);
  assert.deepEqual([...matchMany(lists, files)], expected.filter(([, own]) => own.length > 0));
  assert.deepEqual([...globsWithoutMatch(globs, files)], ["x/**", "c/d/e/f"]);
});

Deno.test("Files with the same rules are tried once, and many sets once for each glob at most", () => {
  const items = GLOBS.map((glob) => ({ layer: "file", text: "Text.", paths: [glob] }));
  const alike = ["p1/a.e1", "p1/longest.e1", "p1/b.e1", "p1/a.e2", "other"];
  assert.deepEqual(pickRepresentatives(items, alike), [{ path: "p1/longest.e1" }, {
    path: "p1/a.e2",
  }]);
  assert.equal(pickRepresentatives(items, FILES.slice(0, MAX_SETS)).length, MAX_SETS);
  const paths = pickRepresentatives(items, FILES).map(({ path }) => path);
  assert.ok(paths.length <= GLOBS.length);
  assert.deepEqual([...globsWithoutMatch(GLOBS, paths)], []);
});

test.inProcess("Among more sets of rules than check tries, it finds the one file that is over a cap", async (box) => {
  for (const file of FILES) box.write(file);
  GLOBS.forEach((glob, at) => {
    const text = `Rule ${at}. ${"word ".repeat(["p3/**", "*.e4"].includes(glob) ? 300 : 1)}`;
    box.write(`.cursor/rules/r${at}.mdc`, cursorRule(glob, text));
  });
  await box.commit();
  await box.ok(["config", "set", "ruleFiles", "follow"]);
  await box.ok(["config", "set", "caps.files.chars", "2000"]);
  await box.ok(["config", "set", "caps.write.rules", "3"]);
  // The pair that takes the most slots is not the one with the most text.
  await box.seed([
    ...GLOBS.map((glob) => ({ text: "Short.", paths: [glob] })),
    ...["p7/**", "*.e8"].map((glob) => ({ text: "Also short.", paths: [glob] })),
    { text: "Long. ".repeat(50), paths: ["p9/**"] },
  ]);
  const steps = new Set();
  const { findings, warnings } = check({
    ...workspaceOf(box),
    onProgress: (text) => steps.add(text),
  });
  const places = (remarks) => remarks.map(({ code, path }) => `${code} ${path}`);
  assert.deepEqual(places(findings), ["rule_starves p7/a.e8", "rule_starves p9/a.e8"]);
  assert.deepEqual(places(warnings.slice(0, -1)), ["rule_file_withheld p3/a.e4"]);
  assert.equal(warnings.at(-1).code, "files_sampled");
  const calls = [...steps].filter((text) => text.startsWith("Forecasting"));
  assert.ok(calls.length > 0 && calls.length <= 3 * GLOBS.length, `${calls.length} calls`);
});

test.inProcess("A forecast's call goes through only the rule files that can apply to its file", async (box) => {
  box.write("AGENTS.md", "Always.\n");
  ENDINGS.forEach((e) => box.write(`.cursor/rules/r${e}.mdc`, cursorRule(`*.e${e}`, `Rule ${e}.`)));
  await box.ok(["config", "set", "ruleFiles", "follow"]);
  const ruleSet = openRuleSet(workspaceOf(box));
  const seen = [];
  const withFilesThat = ruleSet.withFilesThat.bind(ruleSet);
  ruleSet.withFilesThat = (isWanted) => {
    seen.push(ruleSet.all.files.filter(isWanted).map(({ source }) => source));
    return withFilesThat(isWanted);
  };
  const calls = [];
  new Forecast(ruleSet, AGENTS, [{ path: "a.e3" }], (call) => calls.push(call));
  assert.deepEqual(seen, [["AGENTS.md", ".cursor/rules/r3.mdc"]]);
  const { outcomes } = calls.find(({ path }) => path).reply;
  const results = outcomes.map(({ item, status }) => `${status}: ${item.text}`);
  assert.deepEqual(results, ["left: Always.", "sent: Rule 3."]);
});

test.inProcess("Only folders with a rule file are looked into, also where git ignores that file", async (box) => {
  box.write(".gitignore", "CLAUDE.local.md\n.cursor/\n**/.claude/*\n*.instructions.md\nbuild/\n");
  const sources = [
    "a/CLAUDE.local.md",
    "b/.cursor/rules/x/y.mdc",
    "c/.claude/rules/x.md",
    "d/.github/instructions/x.instructions.md",
    "e/f/AGENTS.md",
  ];
  for (const name of [...sources, "build/AGENTS.md", ...FILES]) box.write(name, "Text.\n");
  await box.ok(["config", "set", "ruleFiles", "follow"]);
  const { folders, all } = openRuleSet(workspaceOf(box));
  assert.deepEqual(folders, ["", "a", "b", "c", "d", "e/f"]);
  assert.deepEqual(all.files.map(({ source }) => source), sources);
});

test.inProcess("Rules that take several turns to arrive are followed to their end only once", async (box) => {
  ENDINGS.forEach((e) =>
    box.write(`.cursor/rules/r${e}.mdc`, cursorRule("*.ts", `${e} ${"word ".repeat(390)}`))
  );
  await box.ok(["config", "set", "ruleFiles", "follow"]);
  const ruleSet = openRuleSet(workspaceOf(box));
  const { take } = Simulator.prototype;
  const callsFor = (files) => {
    let count = 0;
    Simulator.prototype.take = function (event) {
      count++;
      return take.call(this, event);
    };
    try {
      const forecast = new Forecast(
        ruleSet,
        [AGENTS[0]],
        upTo(files).map((n) => ({ path: `${n}.ts` })),
      );
      assert.deepEqual(forecast.withheld, []);
      assert.ok(
        ruleSet.all.followed.every(({ section }) =>
          forecast.summaryOf(AGENTS[0], section.key).sent.has("write")
        ),
      );
    } finally {
      Simulator.prototype.take = take;
    }
    return count;
  };
  assert.equal(callsFor(11) - callsFor(1), 10);
});
