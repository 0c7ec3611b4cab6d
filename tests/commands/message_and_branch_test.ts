// The keys `message`, `needs-message` and `branch`, and `content` beside a need, in the commands.
import assert from "node:assert/strict";
import { test } from "../support/sandbox.ts";
import { ClaudeSession, samplesOf } from "../support/transcripts.ts";

const ruleFile = (...checks) =>
  checks.map((keys, at) => `- Rule ${at}.\n  <!-- bee: ${keys} -->\n`).join("");
const NEED = ["--path", "*.ts", "--content", "env", "--needs-change", "README.md"];

async function commit(box, message) {
  await box.git(["commit", "-q", "--allow-empty", "-m", message]);
  return (await box.git(["rev-parse", "--short", "HEAD"])).trim();
}

async function remarks(box, flags, env = {}) {
  const { findings, warnings } = await box.json(["check", ...flags], { env });
  return [...findings, ...warnings].map(({ code, commit, path }) =>
    [code, commit ?? path].filter(Boolean).join(" ")
  );
}

test.inProcess("rule add describes the keys, and rule edit takes them off", async (box) => {
  const flags = ["--needs-message", "^fix", "--branch", "main,dev"];
  assert.match(
    (await box.ok(["rule", "add", "Say why.", ...flags])).replace(/\s+/g, " "),
    /the command git commit with a message that does not match \/\^fix\/, on the branch main or dev/,
  );
  const [{ id }] = (await box.json(["rule", "list"])).rules;
  const { rule } = await box.json(["rule", "edit", id, "--no-needs-message"]);
  assert.deepEqual([rule.scope, rule.gate, rule.commands, rule.branch], ["always", false, [], []]);
  for (
    const [flags, cause] of [
      [["--branch", "main"], /only narrows a check/],
      [["--command", "git push", "--branch", "main master"], /commas between them/],
      [["--message", "a", "--content", "b"], /Make two rules/],
      [["--message", "a", "--command", "git push"], /no message that bee can read/],
      [["--message", "(a"], /malformed/],
    ]
  ) assert.match((await box.json(["rule", "add", "No.", ...flags])).error.message, cause);
});

test.inProcess("The keys survive an import from a rule file, an export and its import", async (box) => {
  box.write(
    "AGENTS.md",
    ruleFile(
      'message="WIP" needs-message="^fix" branch="main,!dev" deny',
      'path="*.ts" content="env" needs-change="README.md"',
    ),
  );
  await box.ok(["import", "AGENTS.md"]);
  Deno.removeSync(box.path("AGENTS.md"));
  const checks = ({ rules }) =>
    rules.filter(({ scope }) => scope === "match")
      .map((rule) => [rule.message, rule.needsMessage, rule.branch, rule.content]);
  const exported = JSON.parse(await box.ok(["export"]));
  assert.equal(exported.version, 4);
  assert.deepEqual(checks(exported), [[["WIP"], ["^fix"], ["main", "!dev"], []], [[], [], [], [
    "env",
  ]]]);
  const env = { BEE_HOME: `${box.folder}/second` };
  await box.ok(["import", box.write(`${box.folder}/all.json`, JSON.stringify(exported))], { env });
  assert.deepEqual(checks(JSON.parse(await box.ok(["export"], { env }))), checks(exported));
  assert.match(
    await box.ok(["export", "--format", "md"]),
    /## After a change to `\*\.ts` with a new line that matches `env`, the agent must change/,
  );
});

test.inProcess("content beside a need takes a version that older releases skip", async (box) => {
  await box.add("Need.", ...NEED);
  assert.equal(JSON.parse(await box.ok(["export"])).version, 4);
});

test.inProcess("why answers for a message, the current branch and an added line", async (box) => {
  await box.add("Message.", "--needs-message", "^fix", "--deny");
  await box.add("Branch.", "--command", "git push", "--branch", "main");
  await box.add("Need.", ...NEED, "--branch", "main");
  const applying = async (...flags) =>
    (await box.json(["why", ...flags])).items.map(({ text }) => text);
  assert.deepEqual(await applying("--command", "git commit -m x; git push"), [
    "Message.",
    "Branch.",
  ]);
  assert.deepEqual(await applying("--command", "git commit -m fix; git switch x; git push"), []);
  assert.deepEqual(await applying("--path", "a.ts", "--content", "env"), ["Need."]);
  assert.deepEqual(await applying("--path", "a.ts", "--content", "other"), []);
  await box.git(["switch", "-qc", "x"]);
  assert.deepEqual(await applying("--path", "a.ts", "--content", "env"), []);
});

test.inProcess("why says that a path rule is for another branch", async (box) => {
  await box.add("No.", "--path", "db/**", "--branch", "release/*", "--deny");
  const [{ id }] = (await box.json(["rule", "list"])).rules;
  for (const flags of [[], ["--path", "db/a"]]) {
    const { surfaces } = await box.json(["why", id, ...flags]);
    assert.match(surfaces.at(-1).message, /on the branch release\/\*/);
  }
});

test.inProcess("check --base judges the messages of the branch's own commits", async (box) => {
  box.write(
    "AGENTS.md",
    ruleFile('needs-message="^fix: "', 'command="gh pr create" message="fix"'),
  );
  await box.commit();
  await box.git(["switch", "-qc", "work"]);
  const bad = [await commit(box, "update\n\nfix: in the body"), await commit(box, "more")];
  await commit(box, "fixup! update");
  box.write("a.ts", "a\n");
  await box.git(["add", "."]);
  await commit(box, "fix: it");
  await box.git(["revert", "--no-edit", "HEAD"]);
  await box.git(["switch", "-q", "main"]);
  await commit(box, "on main");
  await box.git(["switch", "-q", "work"]);
  await box.git(["merge", "-q", "-m", "catch up", "main"]);
  assert.deepEqual(await remarks(box, ["--base", "main"]), bad.map((id) => `rule_broken ${id}`));
  const { code, stdout } = await box.bee(["check", "--base", "main"]);
  assert.equal(code, 1);
  assert.match(stdout.replace(/\s+/g, " "), RegExp(`message of ${bad.join(", ")} does not match`));
  assert.deepEqual(await remarks(box, ["--staged"]), []);
});

test.inProcess("check takes the branch from HEAD, else from CI, and else says so", async (box) => {
  box.write("AGENTS.md", ruleFile('content="TODO" branch="release/*"'));
  await box.commit();
  box.write("a.ts", "TODO\n");
  await box.git(["add", "."]);
  for (const range of [["--base", "main"], ["--staged"]]) {
    await box.git(["switch", "-qC", "work"]);
    assert.deepEqual(await remarks(box, range), []);
    await box.git(["switch", "-qC", "release/1"]);
    assert.deepEqual(await remarks(box, range), ["rule_broken a.ts"]);
    await box.git(["switch", "-q", "--detach"]);
    assert.deepEqual(await remarks(box, range), ["branch_unknown"]);
    assert.deepEqual(await remarks(box, range, { GITHUB_HEAD_REF: "release/2" }), [
      "rule_broken a.ts",
    ]);
  }
});

test.inProcess("check asks for a need only of the files that gain a matching line", async (box) => {
  box.write("AGENTS.md", ruleFile('path="*.ts" content="env" needs-change="README.md" deny'));
  box.write("README.md", "old\n");
  box.write("a.ts", "env\n");
  await box.commit();
  box.write("a.ts", "env\nmore\n");
  box.write("b.ts", "env\n");
  await box.git(["add", "."]);
  for (const range of [["--base", "main"], ["--staged"]]) {
    assert.deepEqual(await remarks(box, range), ["rule_broken b.ts"]);
  }
  box.write("README.md", "new\n");
  assert.deepEqual(await remarks(box, ["--base", "main"]), []);
});

/** How often a check fired in a session, and how often it could not be judged. */
async function replayed(box, flags, play) {
  const session = new ClaudeSession(box);
  play(session);
  const file = session.save(`${box.folder}/one.jsonl`);
  const [row] = (await box.json(["replay", ...flags, "--transcript", file])).rules;
  return { counts: [row.fired, row.unjudged], examples: JSON.stringify(row.examples) };
}

test.inProcess("replay judges the messages that a transcript shows, and prints none", async (box) => {
  box.write("m.txt", "today's text\n");
  const { counts, examples } = await replayed(
    box,
    ["--needs-message", "^fix"],
    (s) =>
      s.shell("git commit -m secret").shell("git commit -m fix").shell("git commit -F m.txt")
        .write("m.txt", "update\n").shell("git commit -F m.txt"),
  );
  assert.deepEqual(counts, [2, 1]);
  assert.match(examples, /"git commit …"/);
  assert.doesNotMatch(examples, /secret/);
});

test.inProcess("replay asks for a need only after a matching line", async (box) => {
  for (
    const [play, expected] of [
      [(s) => s.write("a.ts", "env\n").edit("a.ts").answer(), [1, 0]],
      [(s) => s.write("a.ts", "other\n").answer(), [0, 0]],
      [(s) => s.shell("sed -i s/a/b/ a.ts").answer(), [0, 1]],
    ]
  ) assert.deepEqual((await replayed(box, NEED, play)).counts, expected);
});

test.inProcess("replay uses the transcript's branch, and never today's", async (box) => {
  const on = (s, gitBranch) => Object.assign(s, { fields: { gitBranch } });
  const commit = "git commit -m x";
  const failed = { error: "Exit code 1" };
  const cases = {
    "no record": [(s) => s.shell(commit).shell("ls"), 0, 1],
    "on main": [(s) => on(s, "main").shell(commit), 1, 0],
    "a record that changes": [(s) => on(on(s, "x").shell(commit), "main").shell(commit), 1, 0],
    "a record that lags": [(s) => on(s, "main").shell("git switch -c x").shell(commit), 0, 0],
    "a failed switch": [(s) => on(s, "main").shell("git switch x", failed).shell(commit), 1, 0],
    "a switch alone": [(s) => s.shell("git switch main").shell(commit), 1, 0],
    "a worktree": [(s) => on(s, "main").shell(`cd .claude/worktrees/a && ${commit}`), 0, 1],
  };
  for (const [name, [play, ...expected]] of Object.entries(cases)) {
    const flags = ["--command", "git commit", "--branch", "main", "--deny"];
    assert.deepEqual((await replayed(box, flags, play)).counts, expected, name);
  }
});

test.inProcess("replay finds the branch in each real transcript that records one", async (box) => {
  const counts = {};
  for (const agent of ["claude", "codex", "copilot", "qwen", "gemini"]) {
    const flags = samplesOf(agent).flatMap((file) => ["--transcript", file]);
    const { rules: [row] } = await box.json(
      ["replay", "--command", "git push --force", "--branch", "main", ...flags],
    );
    counts[agent] = row.fired > 0 ? "fired" : row.unjudged > 0 && "not judged";
  }
  assert.deepEqual(counts, {
    ...{ claude: "fired", codex: "fired", copilot: "fired", qwen: "fired" },
    gemini: "not judged",
  });
});
