import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { items, ROOT, test } from "../support/sandbox.ts";

const ALL = ["claude", "codex", "gemini", "copilot", "qwen"].flatMap((agent) => ["--agent", agent]);

const edit = (file, change) => (box) =>
  box.write(`${box.home}/${file}`, change(box.read(`${box.home}/${file}`)));
const addKey = (file, field) => edit(file, (text) => text.replace("{", `{${field},`));
const handWritten = (box) =>
  JSON.stringify({
    hooks: {
      SessionStart: [{
        hooks: [{ type: "command", command: `${box.program.join(" ")} hook run` }],
      }],
    },
  });

// A fault, the finding that it must give, and how to cause it.
const FAULTS = [
  ["no hook", "no_hook", (box) => box.ok(["hook", "uninstall"])],
  [
    "a program that is gone",
    "hook_broken",
    edit(".claude/settings.json", (t) => t.replaceAll("bee.js", "gone.js")),
  ],
  [
    "another agent's reply",
    "hook_broken",
    edit(".codex/hooks.json", (t) => t.replaceAll("agent codex", "agent copilot")),
  ],
  [
    "a line for an agent with the same reply",
    "hook_broken",
    edit(".claude/settings.json", (t) => t.replaceAll("agent claude", "agent gemini")),
  ],
  ["an event that only the silent project line has", "hook_incomplete", async (box) => {
    await box.ok(["hook", "install", "--agent", "qwen", "--project"]);
    box.write(`${box.folder}/bin/bee`, `#!/bin/sh\nexec ${box.program.join(" ")} "$@"`);
    Deno.chmodSync(`${box.folder}/bin/bee`, 0o755);
    box.env.PATH += `:${box.folder}/bin`;
    edit(".qwen/settings.json", (t) => t.replace("UserPromptSubmit", "Stop"))(box);
  }],
  ["a second Copilot file in the other spelling", "double_delivery", (box) => {
    const { hooks } = JSON.parse(box.read(`${box.home}/.copilot/hooks/bee.json`));
    const mine = { version: 1, hooks: { userPromptSubmitted: hooks.UserPromptSubmit } };
    box.write(`${box.home}/.copilot/hooks/mine.json`, JSON.stringify(mine));
  }],
  ["a second line that runs hook.ts", "double_delivery", (box) => {
    const hooks = { SessionStart: [{ hooks: [{ command: `deno run -A ${ROOT}/hook.ts` }] }] };
    box.write(".claude/settings.local.json", JSON.stringify({ hooks }));
  }],
  ["a damaged receipt", "damaged_file", (box) => box.write(`${box.beeHome}/installs.json`, "{")],
  [
    "a missing event",
    "hook_incomplete",
    edit(".qwen/settings.json", (t) => t.replace("UserPromptSubmit", "Stop")),
  ],
  [
    "a narrowed matcher",
    "hook_incomplete",
    edit(".claude/settings.json", (t) => t.replace("Write|", "")),
  ],
  [
    "a file in place of the contexts",
    "context_unwritable",
    (box) => box.write(`${box.beeHome}/contexts`),
  ],
  ["a comment", "settings_rejected", edit(".claude/settings.json", (text) => `// mine\n${text}`)],
  ["a syntax error", "settings_rejected", edit(".gemini/settings.json", (text) => `${text}}`)],
  ["a wrong type", "settings_rejected", addKey(".claude/settings.json", '"model": 5')],
  [
    "a permission that is not a list",
    "settings_rejected",
    addKey(".claude/settings.json", '"permissions": {"allow": "Bash"}'),
  ],
  [
    "Codex's switch under its older name",
    "hooks_disabled",
    (box) => box.write(`${box.home}/.codex/config.toml`, "[features]\ncodex_hooks = false\n"),
  ],
  [
    "Copilot's switch in local settings",
    "hooks_disabled",
    (box) => box.write(".github/copilot/settings.local.json", '{"disableAllHooks": true}'),
  ],
  [
    "Copilot's switch in bee's own file",
    "hooks_disabled",
    addKey(".copilot/hooks/bee.json", '"disableAllHooks": true'),
  ],
  [
    "a key that Codex does not know",
    "settings_rejected",
    addKey(".codex/hooks.json", '"extra": 1'),
  ],
  [
    "Claude's switch",
    "hooks_disabled",
    (box) => box.write(".claude/settings.local.json", '{"disableAllHooks": true}'),
  ],
  [
    "Gemini's switch",
    "hooks_disabled",
    addKey(".gemini/settings.json", '"hooksConfig": {"enabled": false}'),
  ],
  [
    "Codex's switch",
    "hooks_disabled",
    (box) => box.write(`${box.home}/.codex/config.toml`, "[features]\nhooks = false\n"),
  ],
  [
    "a second line",
    "double_delivery",
    (box) => box.write(".claude/settings.local.json", handWritten(box)),
  ],
  [
    "a second Copilot file",
    "double_delivery",
    (box) => box.must(["cp", "bee.json", "b.json"], { cwd: `${box.home}/.copilot/hooks` }),
  ],
  [
    "a damaged store",
    "damaged_file",
    async (box) => box.write(await box.stored("rules.json"), "{"),
  ],
  [
    "a log that is a folder",
    "log_unwritable",
    async (box) => box.write(`${await box.stored("log.jsonl")}/a`),
  ],
  [
    "a changed remote",
    "remote_changed",
    (box) => box.git(["remote", "set-url", "origin", "git@example.com:new/shop"]),
  ],
];

for (const [fault, code, cause] of FAULTS) {
  test.inProcess(`doctor finds ${fault}`, async (box) => {
    await box.add("Kept.");
    Deno.mkdirSync(`${box.home}/.claude`);
    await box.ok(["hook", "install", ...ALL]);
    await cause(box);
    const { findings, exit } = await box.json(["doctor"]);
    assert.deepEqual([exit, findings.map((finding) => finding.code)], [1, [code]]);
    assert.ok((await box.bee(["doctor"])).stdout.includes(`Fix: ${findings[0].cure}`));
    if (!findings[0].cure.startsWith("bee ")) return;
    await box.ok(findings[0].cure.split(" ").slice(1));
    assert.deepEqual((await box.json(["doctor"])).findings, []);
    assert.deepEqual(items(await box.start()), ["Kept."]);
  });
}

test.inProcess("Copilot's borrowed settings count, unless they link out of the repository", async (box) => {
  await box.ok(["hook", "install", "--agent", "copilot"]);
  const codes = async () => (await box.json(["doctor"])).findings.map(({ code }) => code);
  const file = box.write(".claude/settings.json", '{"disableAllHooks": true}');
  assert.deepEqual(await codes(), ["hooks_disabled"]);
  Deno.renameSync(file, `${box.folder}/outside.json`);
  Deno.symlinkSync(`${box.folder}/outside.json`, file);
  assert.deepEqual(await codes(), []);
});

test("doctor passes a healthy set-up, and leaves no trace", async (box) => {
  await box.seed(["A rule."], ["A note."]);
  await box.ok(["hook", "install", ...ALL]);
  // This switch covers only the file that it stands in.
  box.write(".github/hooks/other.json", '{"version": 1, "disableAllHooks": true, "hooks": {}}');
  const before = box.snapshot();
  const { ok, hooks, notes, exit } = await box.json(["doctor"]);
  assert.deepEqual([ok, exit, hooks.map(({ works }) => works)], [true, 0, Array(5).fill(true)]);
  assert.match(notes[0].message, /do not seem to be approved/);
  assert.deepEqual(box.snapshot(), before);
});

test.inProcess("doctor suspects a move in a clone where nothing was stored, and its cure brings all", async (box) => {
  await box.add("Kept.");
  await box.ok(["config", "set", "repeatEvery", "3"]);
  const clone = { cwd: await box.init(`${box.folder}/clone`, "git@example.com:new/shop") };
  const [{ cure }] = (await box.json(["doctor"], clone)).notes;
  await box.must(["sh", "-c", cure.replaceAll(/(^|&& )bee/g, `$1${box.program.join(" ")}`)], clone);
  assert.deepEqual(items(await box.prompt("go", clone)), ["Kept."]);
  assert.equal((await box.json(["config", "get", "repeatEvery"], clone)).value, 3);
});

test.inProcess("doctor notes a rule that is stored twice, and would keep the team's", async (box) => {
  await box.add("Same.", "--shared");
  await box.add("Same.", "--global");
  await box.seed([{ text: "Gate.", paths: ["a"], gate: true }, {
    text: "Gate.",
    paths: ["a"],
    layer: "shared",
  }]);
  const { id } = await box.add("Same.");
  assert.deepEqual((await box.json(["doctor"])).notes.map(({ cure }) => cure), [
    `bee rule rm ${id}`,
  ]);
});

test.inProcess("doctor notices a line that reads another bee folder", async (box) => {
  await box.ok(["hook", "install", "--agent", "claude"]);
  assert.equal(
    (await box.json(["doctor"], { env: { BEE_HOME: undefined } })).findings[0].code,
    "other_home",
  );
});

test.inProcess("doctor does not run a line that a repository made up, nor someone else's hook", async (box) => {
  const command = `touch ${box.folder}/ran; bee hook run # bee`;
  box.write(
    ".claude/settings.json",
    JSON.stringify({ hooks: { SessionStart: [{ hooks: [{ command }] }] } }),
  );
  const foreign = { Stop: [{ hooks: [{ command: `touch ${box.folder}/ran # bee` }] }] };
  box.write(`${box.home}/.claude/settings.json`, JSON.stringify({ hooks: foreign }));
  assert.match((await box.json(["doctor"])).notes[0].message, /did not test it/);
  assert.ok(!existsSync(`${box.folder}/ran`));
});

test.inProcess("doctor gives each agent's last call, and notes one that has not called since the install", async (box) => {
  const state = async (options?) => {
    const { hooks, notes, exit } = await box.json(["doctor"], options);
    const silent = notes.filter(({ message }) => /has not called/.test(message));
    return [exit, hooks.map(({ lastCall }) => lastCall !== null), silent.map(({ agent }) => agent)];
  };
  const install = ["hook", "install", "--agent", "claude", "--agent", "qwen"];
  await box.ok(install);
  // Neither Copilot's nor Cursor's use of Claude's line is a call of Claude's.
  await box.hook({ hook_event_name: "SessionStart" }, { env: { COPILOT_CLI: "1" } });
  await box.start("startup", { cursor_version: "3" });
  assert.deepEqual(await state(), [0, [false, false], ["claude", "qwen"]]);

  const before = new Date(Date.now() - 1).toISOString();
  assert.equal((await box.tool("Bash", { command: "true" })).reply, undefined);
  await box.ok(install);
  assert.deepEqual(await state(), [0, [true, false], ["qwen"]]);
  const [{ lastCall }] = (await box.json(["doctor"])).hooks;
  assert.ok(before <= lastCall && lastCall <= new Date().toISOString(), lastCall);
  assert.match(
    await box.ok(["doctor"]),
    /Claude Code\n.*agent: 2\d+-.*Qwen Code\n.*agent: none recorded/s,
  );

  edit(".claude/settings.json", (text) => text.replaceAll("bee.js", "old.js"))(box);
  await box.ok(install);
  assert.deepEqual(await state(), [0, [true, false], ["claude", "qwen"]]);
  const colleague = { HOME: `${box.folder}/colleague`, CLAUDE_CONFIG_DIR: `${box.home}/.claude` };
  assert.deepEqual(await state({ env: colleague }), [0, [false], ["claude"]]);
});

test.inProcess("A call that cannot be recorded is answered all the same", async (box) => {
  await box.add("Kept.");
  box.write(`${box.beeHome}/calls`);
  assert.deepEqual(items(await box.start()), ["Kept."]);
});

test.inProcess("doctor calls no import stale whose file is followed, even if that is empty now", async (box) => {
  const notes = async () => (await box.bee(["doctor"])).stdout;
  box.write("CLAUDE.md", "Use tabs.\n");
  await box.ok(["import"]);
  box.write("CLAUDE.md", "");
  assert.match(await notes(), /source_changed: CLAUDE.md/);
  await box.ok(["config", "set", "ruleFiles", "follow"]);
  assert.doesNotMatch(await notes(), /source_changed/);
});

test("doctor says where an agent gives no result", async (box) => {
  await box.ok(["hook", "install", "--agent", "gemini"]);
  assert.deepEqual(Object.keys((await box.json(["doctor"])).limits), ["gemini", "all"]);
  assert.match(await box.ok(["doctor"]), /Gemini CLI\n[^]*A background command never counts/);
});
