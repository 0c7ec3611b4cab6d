// The main screens in full, as a newcomer meets them on a terminal of 80 columns.
import assert from "node:assert/strict";
import { AGENTS } from "../../lib/agents/table.ts";
import { shellQuote } from "../../lib/util/text.ts";
import { numbered, test } from "../support/sandbox.ts";
import { assertSnapshot } from "../support/snapshot.ts";
import { NO_SCRIPT, onTerminal } from "../support/terminal.ts";
import { ClaudeSession } from "../support/transcripts.ts";

const RULES = `- Use pnpm, not npm.
- Do not edit files in \`src/gen/\` by hand.
- Run \`pnpm lint\` before you commit.
- Never force-push.
  <!-- bee: use="no-force-push" deny -->
- Log through the logger in \`src/log.ts\`.
  <!-- bee: path="*.ts" content="console\\.log" no-gate -->
`;

/** A repository with Claude Code and Codex on the machine, a deleted path and one past session. */
async function shop(box) {
  for (const agent of ["claude", "codex"]) Deno.mkdirSync(`${box.home}/.${agent}`);
  box.write("AGENTS.md", RULES);
  box.write(".claude/rules/db.md", "---\npaths: db/**\n---\nEach migration has a down step.\n");
  box.write(".cursor/rules/style.mdc", "---\nalwaysApply: true\n---\nUse tabs.\n");
  for (const file of ["db/1.sql", "src/gen/api.ts", "src/log.ts"]) box.write(file);
  box.write("src/cart.ts", "console.log(1);\n");
  await box.commit();
  await box.git(["rm", "-q", "src/log.ts"]);
  await box.commit();
  new ClaudeSession(box).shell("npm install zod").edit("src/cart.ts").shell("git commit -am x")
    .edit("src/cart.ts").shell("pnpm lint").shell("git commit -am y").save();
}

/** The same after `init`, with the suggested checks. */
async function shopWithChecks(box) {
  await shop(box);
  await box.ok(["init"], { inProcess: false });
  await box.ok(["suggest", "--write", "--all"]);
}

/** Compares some commands and their screens with a snapshot. */
async function assertScreens(box, name, ...commands) {
  const screens = [];
  for (const words of commands) {
    screens.push(`$ bee ${words.map(shellQuote).join(" ")}\n${await onTerminal(box, words)}`);
  }
  assertSnapshot(name, screens.join("\n"));
}

test.inProcess("The screens of setting up: files, init, doctor, suggest and check", async (box) => {
  await shop(box);
  await assertScreens(box, "files_new", ["files"]);
  await assertScreens(box, "files_all", [
    "files",
    ...AGENTS.flatMap(({ name }) => ["--agent", name]),
  ]);
  await assertScreens(box, "init", ["init"]);
  await assertScreens(box, "files", ["files"]);
  // The sandbox's path varies in length, so a terminal would wrap these lines differently each time.
  assertSnapshot(
    "doctor",
    (await box.ok(["doctor"], { inProcess: false })).replaceAll(box.home, "~"),
  );
  await assertScreens(box, "suggest", ["suggest"], ["suggest", "--write", "--all"]);
  box.write("src/gen/api.ts", "export {};\n");
  box.write("src/cart.ts", "console.log(1);\nconsole.log(2);\n");
  await assertScreens(box, "check", ["check"], ["check", "--base", "main"]);
}, NO_SCRIPT);

test.inProcess("The screens about checks: why, test, replay and a refusal", async (box) => {
  await shopWithChecks(box);
  const { rules } = await box.json(["rule", "search", "migration"]);
  await assertScreens(
    box,
    "why",
    ["why", "--command", "npm install && git push --force"],
    ["why", "--command", "git commit -m x"],
    ["why", "--path", "src/cart.ts"],
    ["why", "--path", "db/2.sql"],
    ["why", rules[0].id],
  );
  box.write(
    "cases.txt",
    "refuse $ git push -f\nallow  src/gen/api.ts\nrefuse $ git stash\nrefuse a.ts: console.log(1)\n",
  );
  await assertScreens(box, "test", ["test", "cases.txt"]);
  await assertScreens(box, "replay", ["replay"]);

  await box.touch("src/cart.ts");
  box.write("src/cart.ts", "x");
  const refusals = [];
  for (const command of ["git push --force", "npm install", "git commit -am x"]) {
    const { refused, text } = await box.tool("Bash", { command });
    assert.ok(refused, command);
    refusals.push(`$ ${command}\n${text}\n`);
  }
  assertSnapshot("refusal", refusals.join("\n"));
}, NO_SCRIPT);

test.inProcess("The screens about too many rules: rule list, steering and budget", async (box) => {
  await shopWithChecks(box);
  await box.ok(["config", "unset", "delivery"]);
  const ids = await box.seed(numbered(13).map((text) => ({ text, author: "Ann" })));
  await box.start();
  await box.prompt();
  await box.tool("Bash", { command: "git push --force" });
  await assertScreens(box, "rule_list", ["rule", "list"]);
  await assertScreens(box, "why_withheld", ["why", ids.at(-1)]);
  await assertScreens(box, "steering", ["steering"]);
  await assertScreens(box, "budget", ["budget"]);
}, NO_SCRIPT);

test.inProcess("A check that bee had to skip is no hook error", async (box) => {
  await box.add("Name the ticket.", "--needs-message", "AB-[0-9]+");
  await box.tool("Bash", { command: 'git commit -m "$MESSAGE"' });
  for (const command of ["doctor", "steering"]) {
    const { failures, skippedChecks } = await box.json([command]);
    assert.deepEqual([failures, skippedChecks.length], [[], 1]);
    assert.match((await box.bee([command])).stdout, /\nSkipped checks:\n.*message was unknown/);
  }
  assert.equal((await box.json(["steering"])).log.failedCalls, 0);
  assert.deepEqual((await box.json(["status"])).problems, []);
  assert.deepEqual((await box.json(["log"])).events.map(({ action }) => action), ["skipped"]);
});
