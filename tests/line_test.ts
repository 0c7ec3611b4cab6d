// The hook line under sh. tests/agents/powershell_test.ts runs the same line under PowerShell.
import assert from "node:assert/strict";
import { installLine, putOnPath, runCopy, sessionStart } from "./support/lines.ts";
import { IMPORT_FLAGS, items, readReply, ROOT, SCRIPT, test } from "./support/sandbox.ts";

async function run(box, line, env = {}, shell = "sh") {
  return readReply(await box.run([shell, "-c", line], { stdin: sessionStart(box), env }));
}

const sent = async (...args) => items((await run(...args)).text);

/** Writes the user-level entries of version 0.1 for Codex, and gives their line. */
function installFormer(box, script) {
  const command = `cd / && DENO_NO_UPDATE_CHECK=1 ${Deno.execPath()} run --quiet --no-config ` +
    `-A '${script}' hook run --agent codex 2>/dev/null || true # bee`;
  const hooks = [{ type: "command", command, timeout: 30 }];
  const plain = ["SessionStart", "SubagentStart", "UserPromptSubmit"].map((
    name,
  ) => [name, [{ hooks }]]);
  const events = {
    ...Object.fromEntries(plain),
    PreToolUse: [{ matcher: "apply_patch|Bash", hooks }],
  };
  box.write(`${box.home}/.codex/hooks.json`, JSON.stringify({ hooks: events }));
  return command;
}

test("A line delivers once, from its own program or else from bee on PATH", async (box) => {
  await box.add("Arrives.");
  const real = box.program;
  const copy = runCopy(box, "node #> 22.1.0");
  const line = await installLine(box, "claude");
  const project = await installLine(box, "claude", "--project");
  putOnPath(box);
  // The fallback must know the bee folder too.
  const env = { BEE_HOME: undefined };
  assert.deepEqual(await sent(box, line, env, "bash"), ["Arrives."]);
  assert.deepEqual(await sent(box, line.replace("--max-opt", "--no-such-flag"), env), ["Arrives."]);
  Deno.removeSync(copy);
  box.program = real;
  assert.deepEqual([await sent(box, line, env), await sent(box, project)], [["Arrives."], []]);
  const { findings, notes, failures } = await box.json(["doctor"]);
  assert.deepEqual([findings, failures], [[], []]);
  assert.match(notes[0].message, /only where bee is on the agent's PATH/);
});

test("The line and bee on PATH each keep their code cache, and neither spoils the other's", async (box) => {
  const line = await installLine(box, "claude");
  const options = {
    stdin: sessionStart(box),
    env: { DENO_DIR: `${box.folder}/deno`, DENO_V8_FLAGS: "--profile-deserialization" },
  };
  const isCached = async (command) =>
    /Deserializing from \d{6} bytes/.test(await box.must(["sh", "-c", command], options));
  const round = async () => [await isCached(line), await isCached(`'${ROOT}/tools/bee' hook run`)];
  assert.deepEqual([await round(), await round()], [[false, false], [true, true]]);
});

test("A line exits 0 whatever bee exits with", async (box) => {
  const line = await installLine(box, "gemini", "--project");
  putOnPath(box, "echo broken >&2; exit 2");
  assert.equal((await run(box, line)).reply, undefined);
});

test("Under Cursor, Claude's line prints {}, with bee or without", async (box) => {
  await box.add("Not for Cursor.");
  const cursor = { CURSOR_PROJECT_DIR: box.repo };
  const line = await installLine(box, "claude", "--project");
  assert.deepEqual((await run(box, line, cursor)).reply, {});
  putOnPath(box);
  assert.deepEqual((await run(box, line, cursor)).reply, {});
  assert.deepEqual(
    (await box.hook({ hook_event_name: "preToolUse", cursor_version: "3" })).reply,
    {},
  );
  assert.deepEqual(
    readReply(await box.bee(["hook", "run"], { stdin: "?", env: cursor })).reply,
    {},
  );
});

test("A project's line speaks where the user's cannot run", async (box) => {
  await box.add("Arrives.");
  putOnPath(box);
  const codex = await installLine(box, "codex", "--project");
  const copy = box.write(`${box.folder}/old place/bee.js`, box.read(SCRIPT));
  installFormer(box, copy);
  assert.deepEqual(await sent(box, codex), []);
  Deno.removeSync(copy);
  assert.deepEqual(await sent(box, codex), ["Arrives."]);

  await installLine(box, "codex");
  const approval = (folder) =>
    `[hooks.state."${folder}/.codex/hooks.json:session_start:0:0"]\ntrusted_hash = "sha256:0"\n`;
  box.write(`${box.home}/.codex/config.toml`, approval(box.repo));
  assert.deepEqual(await sent(box, codex), ["Arrives."]);
  box.write(`${box.home}/.codex/config.toml`, approval(box.repo) + approval(box.home));
  assert.deepEqual(await sent(box, codex), []);

  const copilot = await installLine(box, "copilot", "--project");
  box.write(`${box.home}/.copilot/hooks/bee.json`, '{"disableAllHooks": true}');
  await installLine(box, "copilot");
  assert.deepEqual(await sent(box, copilot), ["Arrives."]);
});

test("A line of 0.1 works, is a note in doctor, and is upgraded with Codex's approval named last", async (box) => {
  await box.add("Arrives.");
  assert.deepEqual(await sent(box, installFormer(box, SCRIPT)), ["Arrives."]);
  const { exit, notes } = await box.json(["doctor"]);
  assert.deepEqual([exit, notes.filter(({ cure }) => cure.startsWith("bee ")).length], [0, 1]);

  const install = ["hook", "install", "--agent", "codex", "--agent", "gemini"];
  assert.match((await box.ok(install)).trim().split("\n").at(-1), /^Codex.* approving again/);
  assert.doesNotMatch(await box.ok(install), /again/);
  const [{ matcher, hooks: [hook] }] =
    JSON.parse(box.read(`${box.home}/.codex/hooks.json`)).hooks.PreToolUse;
  assert.deepEqual([new RegExp(matcher).test("mcp__fs__write_file"), hook.timeout], [true, 30]);
  assert.equal(hook.command, await installLine(box, "codex"));
});

test("The library's line reads the workspace's bee folder", async (box) => {
  await box.add("Arrives.");
  const script = box.write(
    `${box.folder}/use.ts`,
    `import { installHooks, openWorkspace } from "${ROOT}/mod.ts";
    const workspace = openWorkspace({ home: ${JSON.stringify(box.beeHome)} });
    console.log((await installHooks(workspace, { agents: ["claude"] })).agents[0].command);`,
  );
  const env = { BEE_HOME: undefined, DENO_DIR: await denoDir() };
  const deno = [Deno.execPath(), "run", "-qA", `--config=${ROOT}/deno.json`, ...IMPORT_FLAGS];
  assert.deepEqual(await sent(box, await box.must([...deno, script], { env }), env), ["Arrives."]);
});

test("The documented line runs hook.ts from a checkout, and blocks nothing without one", async (box) => {
  await box.add("Arrives.");
  // The user's own project must not get in the way.
  box.write("deno.json", "{ broken");
  box.write("package.json", '{"dependencies": {"globrex": "99"}}');
  const lines = box.read(`${ROOT}/docs/agents.md`).match(/^deno run .*hook\.ts.*$/gm);
  const line = lines.find((line) =>
    line.includes("npm_imports") === /npm_imports/.test(IMPORT_FLAGS[0])
  );
  const env = {
    PATH: `${Deno.execPath().replace(/\/[^/]*$/, "")}:${box.env.PATH}`,
    DENO_DIR: await denoDir(),
  };
  const command = line.replaceAll("/path/to/bee", ROOT);
  assert.deepEqual(await sent(box, command, env), ["Arrives."]);
  const gone = await box.run(["sh", "-c", line], { env });
  assert.deepEqual([gone.code, gone.stdout], [0, ""]);

  const hooks = { SessionStart: [{ hooks: [{ type: "command", command }] }] };
  box.write(`${box.home}/.claude/settings.json`, JSON.stringify({ hooks }));
  assert.deepEqual((await box.json(["doctor"], { env })).hooks.map(({ works }) => works), [true]);
});

/** The JSR route needs the packages that this process has already fetched. */
async function denoDir() {
  if (IMPORT_FLAGS.length > 0) return undefined;
  const { stdout } = await new Deno.Command(Deno.execPath(), { args: ["info", "--json"] }).output();
  return JSON.parse(new TextDecoder().decode(stdout)).denoDir;
}
