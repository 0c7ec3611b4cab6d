import assert from "node:assert/strict";
import { AGENTS } from "../../lib/agents/table.ts";
import { widthOf } from "../../lib/cli/width.ts";
import { numbered, test } from "../support/sandbox.ts";
import { assertSnapshot } from "../support/snapshot.ts";

const FORCE = '- Never force-push.\n  <!-- bee: command="git push --force" deny -->\n';
/** About 50 KB, which is more than Codex loads. */
const LONG = numbered(100, "## Part").map((head, at) =>
  `${head}\n\n${`Keep module ${at} small and plain. `.repeat(16)}\n`
).join("\n");

/** A repository with Claude Code and Codex on the machine, and one stale path. */
async function newcomer(box) {
  for (const agent of ["claude", "codex"]) Deno.mkdirSync(`${box.home}/.${agent}`);
  box.write("src/db.ts");
  box.write("AGENTS.md", `- Query in \`src/db.ts\`.\n\n${LONG}`);
  box.write(".cursor/rules/style.mdc", "---\nalwaysApply: true\n---\nUse tabs.\n");
  await box.commit();
  await box.git(["rm", "-q", "src/db.ts"]);
  await box.commit();
}

test.inProcess("Before init, status shows what each agent misses, and bee alone does the same", async (box) => {
  await newcomer(box);
  const screen = await box.ok(["status"]);
  assertSnapshot("status_new", screen);
  assert.equal(await box.ok([]), screen);
  assert.deepEqual(await box.json([]), await box.json(["status"]));
  assert.equal(await box.ok([], { cwd: box.home }), await box.ok(["--help"]));
  assert.equal((await box.json(["status"], { cwd: box.home })).error.code, "no_git");
});

test("After init, status agrees with the commands that it sums up, and writes nothing", async (box) => {
  await newcomer(box);
  box.write(".cursor/rules/git.mdc", `---\nalwaysApply: true\n---\n${FORCE}`);
  await box.ok(["init"]);
  await box.tool("Bash", { command: "git push --force" });
  const files = () => ({ ...box.snapshot(box.repo), ...box.snapshot() });
  const before = [files(), Deno.statSync(box.beeHome).mtime];
  assertSnapshot("status_in_use", await box.ok(["status"]));
  assert.deepEqual([files(), Deno.statSync(box.beeHome).mtime], before);

  const { agents, stale, catches } = await box.json(["status"]);
  const { loadedByAgent, totals } = await box.json(["budget", "--agent", "codex"]);
  assert.deepEqual(agents[1].tokens, { own: loadedByAgent.tokens, bee: totals.adaptive.tokens });
  const { warnings } = await box.json(["check"]);
  assert.equal(stale[0].message, warnings.find(({ code }) => code === "stale_reference").message);
  assert.equal(catches.atLeast, (await box.json(["steering"])).caught[0].atLeast);
});

test.inProcess("The next step follows the state of the repository", async (box) => {
  const next = async () => (await box.json(["status"])).next.command;
  assert.match((await box.json(["status"])).next.reason, /AGENTS.md/);
  box.write("CLAUDE.md", "Be brief.\n");
  assert.equal(await next(), "bee init --agent NAME");
  await box.ok(["hook", "install", "--agent", "claude"], { inProcess: false });
  assert.equal(await next(), "bee suggest");
  box.write("CLAUDE.md", FORCE);
  assert.equal(await next(), "bee replay");
  await box.ok(["config", "set", "ruleFiles", "off"]);
  assert.deepEqual((await box.json(["status"])).checks, { on: 0, off: 1, broken: 0 });
  await box.ok(["config", "unset", "ruleFiles"]);
  box.write("CLAUDE.md", `${FORCE}- Broken.\n  <!-- bee: comand="x" -->\n`);
  const { checks, problems } = await box.json(["status"]);
  assert.deepEqual([checks, problems.length], [{ on: 1, off: 0, broken: 1 }, 1]);
  assert.equal(await next(), "bee check");
  const settings = `${box.home}/.claude/settings.json`;
  box.write(settings, JSON.stringify({ ...JSON.parse(box.read(settings)), disableAllHooks: true }));
  assert.equal((await box.json(["status"])).agents[0].hook, "broken");
  assert.equal(await next(), "bee doctor");
});

test.inProcess("A check that has been corrected is no longer a problem", async (box) => {
  box.write("CLAUDE.md", FORCE.replace("command", "comand"));
  await box.tool("Bash", { command: "ls" });
  box.write("CLAUDE.md", FORCE);
  const { problems, hookErrors, next } = await box.json(["status"]);
  assert.deepEqual([problems, next.command], [[], "bee init"]);
  assert.match(hookErrors.join(), /CLAUDE.md:2 could not be read/);
  assert.match(await box.ok(["status"]), /^Hook errors .*\n +the check at CLAUDE.md:2/m);
});

test.inProcess("With every agent and much to say, status fits 25 lines of 80 columns", async (box) => {
  const names = numbered(5, "漢字 \x1b".repeat(20));
  box.write("Makefile", "all:\n");
  box.write(
    "AGENTS.md",
    `${FORCE}${names.map((_, at) => `- Run \`make t${at}\`.\n`).join("")}${LONG}`,
  );
  for (const name of names) {
    box.write(`${name}/CLAUDE.md`, `- ${name}\n  <!-- bee: comand="x" -->\n`);
    box.write(`.cursor/rules/${name}.mdc`, `---\nglobs: none/**\n---\nOn ${name}\n`);
    await box.tool("Bash", { command: "git push --force" });
  }
  await box.commit();
  await box.ok(["config", "set", "agents", AGENTS.map(({ name }) => name).join()]);
  const screen = await box.ok(["status"]);
  const lines = screen.trimEnd().split("\n");
  assert.equal(lines.length, 25);
  assert.deepEqual(lines.filter((line) => widthOf(line) > 80 || line.includes("\x1b")), []);
  for (const { title } of AGENTS) assert.match(screen, new RegExp(`^${title} `, "m"));
  assert.match(lines.at(-1), /^Next, .*: bee check$/);
});

test.inProcess("budget shows what the agent loads by itself, up to Codex's cut", async (box) => {
  assert.deepEqual((await box.json(["budget"])).loadedByAgent, { tokens: 0, sources: [] });
  box.write("AGENTS.md", LONG);
  box.write("CLAUDE.md", "@AGENTS.md\n");
  box.write("web/CLAUDE.md", "Only loaded later.\n");
  const { tokens } = (await box.json(["files"])).files.find(({ source }) => source === "AGENTS.md");
  assert.deepEqual((await box.json(["budget"])).loadedByAgent, { tokens, sources: ["AGENTS.md"] });
  assert.match(
    await box.ok(["budget"]),
    /^Claude Code loads about [\d,]+ tokens by itself .*AGENTS/,
  );
  const cut = (await box.json(["budget", "--agent", "codex"])).loadedByAgent.tokens;
  assert.ok(Math.abs(cut / tokens - 32_768 / LONG.length) < 0.02, `${cut} of ${tokens}`);
});

test("Where an agent loads every rule itself, status says that bee has nothing to add", async (box) => {
  box.write("CLAUDE.md", "Be brief.");
  await box.ok(["init", "--agent", "claude"]);
  assert.match(await box.ok(["status"]), /^Claude Code .* ~\d+ \(bee has nothing to add\)$/m);
});
