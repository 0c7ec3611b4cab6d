import assert from "node:assert/strict";
import { numbered, test } from "../support/sandbox.ts";
import { assertSnapshot } from "../support/snapshot.ts";
import { tick, workOn } from "../support/working.ts";

const RULES = `# Rules

- Never force-push.
  <!-- bee: command="git push --force" deny -->
- Log through the logger.
  <!-- bee: path="*.ts" content="console[.]log" -->
- Run the tests before you commit.
  <!-- bee: path="*.ts" needs-run="make test" before="git commit" -->
`;

const summary = ({ events }) => events.map(({ action, text }) => `${action}: ${text}`);

test.inProcess("The log tells a conversation in order, with each rule's text, file and line", async (box) => {
  await box.seed([
    ...numbered(5, "Be brief"),
    { text: "Ask before you add a package.", commands: ["npm install"], gate: false },
  ]);
  await box.ok(["config", "set", "caps.session.rules", "4"]);
  const talk = await workOn(box, [], { "AGENTS.md": RULES });
  await tick();
  await talk.prompt();
  await tick();
  await talk.prompt();
  await talk.begin("git push --force");
  await talk.begin("npm install left-pad");
  await talk.edit("a.ts", "console.log(1)\n");
  await talk.edit("a.ts", "console.log(1)\n");
  await talk.run("git commit -am x");
  await talk.run("make test");
  await talk.run("git commit -am x");
  assertSnapshot("log", await box.ok(["log"]));
  const { time, id, ...blocked } = (await box.json(["log"])).events
    .find(({ action }) => action === "refused");
  assert.deepEqual(blocked, {
    agent: "claude",
    surface: "write",
    action: "refused",
    kind: "rule",
    caught: true,
    text: "Never force-push.",
    source: "AGENTS.md",
    line: 4,
    check: "the command git push --force",
    mode: "deny",
  });
  assert.equal((await box.json(["rule", "show", id])).rule.text, "Never force-push.");
  assert.ok(Date.parse(time) <= Date.now());
});

test.inProcess("The latest conversation includes its subagents, and --since every other one", async (box) => {
  box.write("AGENTS.md", RULES);
  await box.add("Be brief.", "--scope", "session");
  await box.start("startup", { session_id: "earlier" });
  await box.start();
  await box.tool("Bash", { command: "git push --force" }, { agent_id: "sub" });
  const expected = ["sent: Be brief.", "refused: Never force-push."];
  assert.deepEqual(summary(await box.json(["log"])), expected);
  assert.deepEqual(summary(await box.json(["log", "--since", "1h"])), [expected[0], ...expected]);
  assert.deepEqual((await box.json(["log", "--since", "2999-01-01"])).events, []);
  assert.equal((await box.json(["log", "--since", "soon"])).error.code, "usage");
});

test.inProcess("The log lists every catch that status counts", async (box) => {
  box.write("AGENTS.md", RULES);
  await box.add("Push rarely.", "--command", "git push", "--no-gate");
  await box.tool("Bash", { command: "git push --force" });
  assert.deepEqual(summary(await box.json(["log"])), [
    "refused: Never force-push.",
    "matched: Push rarely.",
  ]);
  assert.equal((await box.json(["status"])).catches.atLeast, 2);
});

test.inProcess("A conversation in which bee had nothing to do is not an empty log", async (box) => {
  box.write("AGENTS.md", RULES);
  await box.tool("Bash", { command: "git push --force" });
  await box.start("startup", { session_id: "later" });
  assert.match(await box.ok(["log"]), /^The hook ran at .* nothing to send or block[^]*--since 1d/);
});

test.inProcess("The log says when it is empty, when a check is gone, and when the hook failed", async (box) => {
  assertSnapshot("log_empty", await box.ok(["log"]));
  box.write("AGENTS.md", RULES);
  await box.tool("Bash", { command: "git push --force" });
  box.write("AGENTS.md", "Nothing is left.\n");
  await tick();
  await box.bee(["hook", "run"], { stdin: "{" });
  assertSnapshot("log_gone", await box.ok(["log"]));
  Deno.removeSync(box.path("AGENTS.md"));
  assert.match(await box.ok(["log"]), /Rule: +id a9e439a1\n/);
});
