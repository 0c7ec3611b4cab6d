// `--unless`, `...`, `--path` on a command, deletes, and the rules of a repository beside the agent's.
import assert from "node:assert/strict";
import { agentNamed } from "../../lib/agents/table.ts";
import { shellEvent, Simulator } from "../../lib/forecast/simulator.ts";
import { step } from "../../lib/engine/step.ts";
import { Context } from "../../lib/model/context.ts";
import { openWorkspace } from "../../lib/project/workspace.ts";
import { openRuleSet } from "../../lib/rules/direct_loader.ts";
import { Talk } from "../support/dialects.ts";
import { items, test } from "../support/sandbox.ts";

/** Holds each line against the hook, in a conversation of its own. */
async function assertRefusals(box, { refused = [], passed = [] }) {
  const got = [];
  for (const line of [...refused, ...passed]) {
    if ((await new Talk(box).shell(line)).refused) got.push(line);
  }
  assert.deepEqual(got, refused);
}

test.inProcess("Deleting, truncating or moving a protected file away is refused", async (box) => {
  for (const file of ["db/1.sql", "a", "src/a.ts"]) box.write(file, "x");
  Deno.symlinkSync(box.path("db/1.sql"), box.path("link"));
  await box.add("No.", "--path", "db/**", "--deny");
  await box.add("No.", "--path", "*.ts", "--deny");
  await assertRefusals(box, {
    refused: [
      "rm db/1.sql",
      "git rm db/1.sql",
      "mv db/1.sql x",
      "truncate -s 0 db/1.sql",
      "rm -r db",
      "install a db/b",
      "dd of=db/b",
      "echo x > link",
    ],
    // A glob with no literal start matches no deleted folder.
    passed: ["cat db/1.sql", "cp db/1.sql x", "rm link", "rm -r src", "rm a"],
  });
});

test.inProcess("--unless exempts a command as written, a line, or the command that writes", async (box) => {
  await box.add("No.", "--command", "git stash", "--unless", "stash (list|show)", "--deny");
  await box.add("No.", "--command", "npm publish", "--unless", "^DRY=1 ", "--deny");
  await box.add("No.", "--content", "console\\.log", "--unless", "// debug$", "--deny");
  await box.add("No.", "--path", "gen/**", "--unless", "^rm ", "--deny");
  await assertRefusals(box, {
    refused: [
      "git stash",
      "git stash list && git stash",
      "npm publish",
      "echo 'console.log(1)' > a.js",
      "echo x > gen/a",
      "rm gen/a; echo x > gen/a",
    ],
    passed: [
      "git stash list",
      "DRY=1 npm publish",
      "echo 'console.log(1) // debug' > a.js",
      "rm gen/a",
    ],
  });
  assert.ok((await new Talk(box).write("gen/a")).refused);
});

test.inProcess("... stands for operands, and at the start for a runner", async (box) => {
  const said = await box.ok(["rule", "add", "No.", "--command", "pytest", "--deny"]);
  assert.match(said, /--command '\.\.\. pytest'/);
  await box.add(
    "No.",
    "--command",
    "... prisma migrate reset",
    "--command",
    "rm ... .env",
    "--deny",
  );
  await assertRefusals(box, {
    refused: ["npx prisma migrate reset", "prisma migrate reset", "rm a b .env", "pytest"],
    passed: ["uv run pytest", "echo prisma migrate reset", "rm a b"],
  });
});

test.inProcess("In a rule that 0.2 stored, ... stays a plain word, also after an edit", async (box) => {
  const rule = { text: "No.", commands: ["go test ..."], deny: true };
  box.write(".bee/triggers/0000000a.json", JSON.stringify({ id: "0000000a", ...rule }));
  const lines = { refused: ["go test ..."], passed: ["go test ./a"] };
  await assertRefusals(box, lines);
  await box.ok(["rule", "edit", "0000000a", "--text", "Never."]);
  await assertRefusals(box, lines);
});

test.inProcess("--path narrows a command to folders, and the reason shows the folder", async (box) => {
  box.write("apps/web/a.ts", "");
  await box.add("No.", "--command", "pnpm add", "--path", "apps/**", "--deny");
  await box.add("No.", "--command", "git clean", "--path", "!apps/**", "--deny");
  await assertRefusals(box, {
    refused: ["cd apps/web && pnpm add zod", "cd apps; pnpm add a", "git clean -f"],
    passed: ["pnpm add zod", "cd $X && pnpm add a", "git -C apps/web clean -f", "cd $X; git clean"],
  });
  const { text } = await new Talk(box).shell("cd apps/web && pnpm add zod");
  assert.match(text, /matched: pnpm add zod \(in apps\/web\)/);
});

test.inProcess("A rule file may name what a content rule forbids", async (box) => {
  await box.add("No.", "--content", "eval\\(", "--deny");
  const refused = async (file) => (await new Talk(box).write(file, "Never call eval(x).")).refused;
  assert.deepEqual([await refused("CLAUDE.md"), await refused("notes.md")], [false, true]);
});

test.inProcess("A refusal says which rule denies, and does not use up a gate", async (box) => {
  const denial = await box.add("Never.", "--command", "git push", "--deny");
  const gate = await box.add("Careful.", "--command", "git commit");
  const talk = new Talk(box);
  const { text } = await talk.shell("git commit && git push");
  assert.match(text, new RegExp(`${denial.id} always blocks.*${gate.id} blocks once`, "s"));
  assert.deepEqual(items((await talk.shell("git commit")).text), ["Careful."]);
  assert.ok(!(await talk.shell("git commit")).refused);
});

test.inProcess("A call that was made before a refusal is no retry of it", async (box) => {
  await box.add("Careful.", "--command", "git push");
  const agent = agentNamed("claude");
  const ruleSet = openRuleSet(openWorkspace({ cwd: box.repo, home: box.beeHome }));
  const push = shellEvent("git push");
  const candidates = new Simulator(ruleSet, agent).collect(push);
  const context = new Context();
  const refuses = (started, judged) => {
    const reply = step(agent, { ...candidates, times: { started, judged } }, context, push.event);
    for (const entry of reply.entries) context.apply(entry);
    return reply.refused;
  };
  assert.deepEqual([refuses(50_000, 50_030), refuses(50_010, 50_060)], [true, true]);
  // The last one comes after the clock was set back.
  assert.deepEqual([refuses(50_040, 50_070), refuses(1000, 1030)], [false, false]);
});

test.inProcess("A repository's rules hold for an agent that was started above it", async (box) => {
  await box.add("Never.", "--command", "git push", "--deny", "--shared");
  box.write(".bee/config.json", '{"ruleFiles": "follow"}');
  box.write("AGENTS.md", '- Use tabs.\n  <!-- bee: command="npm i" deny -->\n');
  const talk = new Talk(box, "claude", { cwd: box.path("..") });
  const refused = async (line) => (await talk.shell(line)).refused;
  for (const line of ["cd shop && git push", "git -C shop push", "cd shop && npm i"]) {
    assert.ok(await refused(line), line);
  }
  assert.ok(!await refused("git push"));
  assert.match((await talk.write("a.ts")).text, /Rules from shop\/AGENTS\.md:\n- .*Use tabs/);
  assert.equal((await talk.write("a.ts")).text, "");
});

test.inProcess("A denial holds for Codex in a submodule's folder", async (box) => {
  await box.add("Never.", "--command", "git push", "--deny", "--shared");
  await box.must(["git", "init", "-q", "--separate-git-dir", box.path(".git/sub"), "sub"]);
  assert.ok((await new Talk(box, "codex", { cwd: box.path("sub") }).shell("git push")).refused);
});
