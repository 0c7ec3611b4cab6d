// `init` and `files`, and what `why`, `budget` and `doctor` say of followed rules and triggers.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { paste, Talk } from "../support/dialects.ts";
import { finalScreen, items, numbered, test } from "../support/sandbox.ts";

const BOTH = ["--agent", "claude", "--agent", "codex"];
const FILES = {
  "AGENTS.md": "For Codex.",
  "CLAUDE.md": "For Claude.",
  ".claude/rules/ts.md": "---\npaths: '*.ts'\n---\nNo any.",
  ".cursor/rules/all.mdc": "---\nalwaysApply: true\n---\nUse tabs.",
  ".cursor/rules/manual.mdc": "---\ndescription: On request\n---\nDeploy like so.",
  "pkg/AGENTS.md": "In the package.",
};
const write = (box) => Object.entries(FILES).forEach((file) => box.write(...file));
const states = ({ files }) =>
  Object.fromEntries(files.map(({ source, agents }) => [source, Object.values(agents).join(" ")]));
const idOf = async (box, source) =>
  (await box.json(["why", "--path", "pkg/a.ts", "--agent", "gemini"])).items
    .find(({ text }) => text === FILES[source].split("\n").at(-1)).id;

test.inProcess("init installs, sets, tests and shows; it is idempotent, and its undo undoes it", async (box) => {
  write(box);
  const repository = box.snapshot(box.repo);
  const dry = await box.json(["init", ...BOTH, "--dry-run"]);
  assert.deepEqual([existsSync(box.beeHome), existsSync(`${box.home}/.claude`)], [false, false]);
  const first = await box.json(["init", ...BOTH]);
  assert.deepEqual([first.exit, first.doctor.ok, first.files], [0, true, dry.files]);
  assert.deepEqual(states(first), {
    "AGENTS.md": "own_file agent",
    "CLAUDE.md": "both own_file",
    ".claude/rules/ts.md": "both bee",
    ".cursor/rules/all.mdc": "bee bee",
    ".cursor/rules/manual.mdc": "off off",
    "pkg/AGENTS.md": "bee bee",
  });
  assert.deepEqual((await box.json(["files"])).files, first.files);
  assert.deepEqual(box.snapshot(box.repo), repository);

  const stored = box.snapshot();
  assert.deepEqual([(await box.json(["init"])).undo, box.snapshot()], [[], stored]);
  await paste(box, first.undo.join(" && "));
  assert.partialDeepStrictEqual((await box.json(["config"])).config, {
    delivery: "fixed",
    ruleFiles: "checks",
  });
  assert.ok(!existsSync(`${box.home}/.claude`));
  assert.partialDeepStrictEqual(states(await box.json(["files", "--agent", "claude"])), {
    "CLAUDE.md": "agent",
    ".cursor/rules/all.mdc": "off",
  });
});

test.inProcess("init words a dry run and a second run differently", async (box) => {
  write(box);
  box.write("AGENTS.md", "Never run `make clean`.");
  const lines = async (...flags) => (await box.ok(["init", ...BOTH, ...flags])).split("\n");
  assert.match(
    (await lines("--dry-run"))[1],
    /^Codex CLI is missing 3 of 4 rule files, and would get/,
  );
  await lines();
  await box.ok(["suggest", "--write", "--all"]);
  const again = (await lines()).join("\n");
  assert.match(again, /^Claude Code gets 2 of 4 rule files from bee, as before\./);
  assert.match(again, /\n1 check in the rule files runs.*\n\nNext: .*bee replay\n/);
});

test.inProcess("init names Cursor, a fault, and a large file only where it newly sends it always", async (box) => {
  const long = numbered(700, "A sentence of the rule").join("\n\n");
  box.write(".cursor/rules/big.mdc", `---\nalwaysApply: true\n---\n${long}`);
  box.write("pkg/CLAUDE.md", long.replaceAll("rule", "package"));
  box.write("AGENTS.md", long.replaceAll("rule", "root"));
  const first = await box.ok(["init", "--agent", "codex"]);
  assert.deepEqual(first.match(/\S+(?= is large)/g), [".cursor/rules/big.mdc"]);
  assert.doesNotMatch(first, /fault/);

  box.write("AGENTS.md", "Be brief.\n<!-- bee: oops -->");
  const { code, stdout: again } = await box.bee(["init", "--agent", "codex"]);
  assert.equal(code, 1);
  assert.match(again, /The rule files have 1 error/);
  assert.doesNotMatch(again, /is large/);
});

test.inProcess("init counts a check or a fault once, however many files lead to it", async (box) => {
  box.write("AGENTS.md", `Use pnpm.\n<!-- bee: command="npm i" -->\n<!-- bee: comand="yarn" -->`);
  box.write("CLAUDE.md", "@AGENTS.md");
  const output = await box.ok(["init", "--agent", "claude", "--dry-run"]);
  assert.match(output, /^1 check in the rule files would run/m);
  assert.match(output, /^The rule files have 1 error\./m);
});

test.inProcess("init claims no gain where there is none", async (box) => {
  const first = async () =>
    (await box.ok(["init", "--agent", "codex", "--dry-run"])).split("\n")[0];
  assert.equal(
    await first(),
    "Codex CLI would run bee's hook. There is no rule file for it here yet.",
  );
  box.write("AGENTS.md", "Be brief.");
  assert.equal(await first(), "Codex CLI loads its rule file itself, and would run bee's hook.");
  await box.ok(["config", "set", "ruleFiles", "off"]);
  assert.match(await first(), /sends no rule files, because ruleFiles is off/);
});

test.inProcess("init says when bee sends a file that the agent loads itself", async (box) => {
  box.write("CLAUDE.md", "Be brief.");
  assert.match(
    await box.ok(["init", "--agent", "claude"]),
    /^Claude Code loads its rule file itself, so bee now sends a copy only in subagents that load no rule files\./,
  );
});

test.inProcess("init keeps what you have set, and --shared commits the agents", async (box) => {
  await box.ok(["config", "set", "delivery", "fixed", "--global"]);
  assert.match(
    await box.ok(["init", "--agent", "codex"]),
    /bee still repeats stored rules on each prompt \(global setting delivery\)/,
  );
  await box.ok(["init", "--agent", "claude", "--shared"]);
  await box.ok(["init", "--agent", "codex", "--shared"]);
  assert.deepEqual(JSON.parse(box.read(".bee/config.json")), {
    version: 1,
    delivery: "adaptive",
    ruleFiles: "follow",
    agents: ["claude", "codex"],
  });
  assert.ok(!existsSync(box.path(".claude")));
  Deno.removeSync(box.path(".bee/config.json"));
  assert.match(
    await box.ok(["init", "--shared"]),
    /now repeats .* \(shared setting delivery\)[^]*Your global setting of delivery overrides/,
  );
});

test.inProcess("init names the stored rules whose delivery it changes", async (box) => {
  box.write(".cursorrules", "Imported.");
  const [imported] = (await box.json(["import"])).rules;
  const ids = await box.seed([...numbered(13), { text: "Each.", scope: "prompt", priority: 1 }]);
  await box.add("Keep out.", "--path", "gen/**", "--deny");
  const { changedRules } = await box.json(["init", "--agent", "claude"]);
  assert.deepEqual(changedRules, [
    { id: imported.id, change: "follows_file" },
    ...ids.slice(0, 13).map((id, at) => ({ id, change: at < 12 ? "less_often" : "arrives" })),
  ]);
});

test.inProcess("files says what an agent lacks, and the offer sends it", async (box) => {
  write(box);
  await box.ok(["init", ...BOTH]);
  const [, offer] = /Codex CLI misses 1 section .* of CLAUDE.md.*\n +(bee .*)/.exec(
    await box.ok(["files"]),
  );
  await paste(box, offer);
  assert.ok(items(await new Talk(box, "codex").start()).includes("For Claude."));
  assert.equal(states(await box.json(["files"]))["CLAUDE.md"], "both bee");
  await box.ok(["rule", "disable", "--source", "CLAUDE.md"]);
  await box.ok(["hook", "uninstall", "--agent", "codex"]);
  const report = await box.json(["files"]);
  assert.equal(states(report)["CLAUDE.md"], "agent off");
  assert.match(report.warnings[0], /nothing to Codex CLI until its hook is installed/);
});

test.inProcess("A main file that another pulls in is the agent's own", async (box) => {
  box.write("AGENTS.md", "For all.");
  box.write("CLAUDE.md", "@AGENTS.md");
  const report = await box.json(["init", ...BOTH]);
  assert.equal(states(report)["AGENTS.md"], "both agent");
  assert.deepEqual(report.files.flatMap(({ lacks }) => Object.keys(lacks)), []);
});

test("With a hundred files and six agents, init fits one screen of 80 columns", async (box) => {
  for (const name of numbered(50, "a-package-with-a-long-name")) {
    box.write(`${name}/CLAUDE.md`, name);
    box.write(`.cursor/rules/${name}mdc`, `---\nglobs: ${name}/**\n---\nIn ${name}`);
  }
  write(box);
  const agents = "claude codex gemini copilot qwen opencode".replace(/\w+/g, "--agent $&");
  const line = `stty cols 80; ${box.program.join(" ")} init ${agents}`;
  const screen = finalScreen(
    await box.must(["script", "-qec", line, "/dev/null"], { env: { NO_COLOR: "1" } }),
  );
  const lines = screen.split("\n").filter((line) => !line.includes("bee hook uninstall"));
  assert.match(screen, /^Claude Code was missing 52 of 104 rule files, and now gets them\./);
  assert.ok(lines.every((line) => line.length <= 80) && lines.length <= 32, screen);
}, Deno.build.os !== "linux");

test.inProcess("why says who sends a rule of a file, and what applies to a write or a command", async (box) => {
  write(box);
  const [deny, content] = await box.seed([
    { text: "No force.", commands: ["git push -f"], deny: true },
    { text: "No print.", content: ["print"], paths: ["*.ts"] },
  ]);
  await box.ok(["init", ...BOTH]);
  const ts = await idOf(box, ".claude/rules/ts.md");
  assert.match(
    await box.ok(["why", ts, "--path", "a.ts"]),
    /Codex CLI: bee sends it.*Claude Code: The agent loads it itself.*bee sends it on a shell write/,
  );
  const effects = async (...flags) =>
    (await box.json(["why", ...flags])).items.map(({ id, agents }) => [id, agents]);
  assert.deepEqual(await effects("--path", "a.ts"), [
    [ts, { claude: "left", codex: "sent" }],
    [content, { claude: "watches", codex: "watches" }],
  ]);
  assert.deepEqual(await effects("--command", "ls && git push -f"), [[deny, {
    claude: "denies",
    codex: "denies",
  }]]);
  assert.deepEqual(await effects("--command", "echo git push -f"), []);
  const onWrite = async (...words) => (await box.json(["why", ...words])).surfaces[2].sent;
  assert.deepEqual([
    await onWrite(deny),
    await onWrite(deny, "--command", "git push -f"),
    await onWrite(deny, "--command", "git push"),
    await onWrite(content, "--command", "echo print > a.ts"),
    await onWrite(content, "--path", "a.py"),
  ], [null, true, false, true, false]);
  assert.equal((await box.json(["why"])).exit, 2);
});

test.inProcess("why says that an imported rule is left to the agent, and names a refused glob", async (box) => {
  box.write("CLAUDE.md", "Loaded.");
  box.write(".cursor/rules/docs.mdc", "---\nglobs: ../docs/**\n---\nDocs.");
  const { rules } = await box.json(["import"]);
  const [loaded, docs] = ["Loaded.", "Docs."].map((text) => rules.find((r) => r.text === text).id);
  assert.match(
    await box.ok(["why", loaded]),
    /At session start: The agent loads its rule file itself/,
  );
  for (const follow of ["off", "follow"]) {
    await box.ok(["config", "set", "ruleFiles", follow]);
    const answer = await box.ok(["why", docs]);
    assert.match(answer, /docs.mdc has no glob.*'\.\.\/docs\/\*\*'/);
    assert.doesNotMatch(answer, /rule enable/);
  }
});

test.inProcess("budget counts followed rules, and its text is the hook's", async (box) => {
  write(box);
  box.write("AGENTS.md", numbered(30, `## Part\n${"word ".repeat(200)}`).join("\n"));
  await box.ok(["init", "--agent", "gemini", "--agent", "codex"]);
  await box.ok(["rule", "enable", "--source", "AGENTS.md"]);
  const { surfaces, totals } = await box.json(["budget", "--agent", "claude", "--path", "a.ts"]);
  assert.deepEqual(surfaces.map(({ text }) => text), [
    await new Talk(box).start(),
    await new Talk(box).prompt(),
    (await new Talk(box).write("a.ts")).text,
  ]);
  const [{ delivered, waiting, components }] = surfaces;
  assert.equal(delivered.length + waiting.length, 31);
  assert.deepEqual([components.at(-1).name, totals.adaptive.starved], ["rule files", []]);
});

test.inProcess("doctor notes a changed source until it is followed, and names the measured version", async (box) => {
  box.write("CLAUDE.md", "Wrap at 79.");
  await box.ok(["import"]);
  await box.ok(["hook", "install", "--agent", "claude"]);
  box.write("CLAUDE.md", "Wrap at 100.");
  assert.match(
    await box.ok(["doctor"]),
    /tested with version 2\.1\.358[^]*source_changed: CLAUDE.md/,
  );
  await box.ok(["init"]);
  assert.doesNotMatch(await box.ok(["doctor"]), /source_changed/);
  box.write("CLAUDE.md", "<<<<<<< a\nx\n=======\ny\n>>>>>>> b\n");
  assert.match(await box.ok(["doctor"]), /Warning: CLAUDE.md:1.*conflict/);
});
