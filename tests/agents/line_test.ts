// The hook line under sh. tests/e2e/agents/powershell_test.ts runs lines under PowerShell.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { AGENTS } from "../../lib/agents/table.ts";
import { shellQuote } from "../../lib/util/text.ts";
import { installLine, putOnPath, runCopy, sessionStart } from "../support/lines.ts";
import {
  HOOK_SCRIPT,
  IMPORT_FLAGS,
  items,
  readReply,
  ROOT,
  SCRIPT,
  test,
} from "../support/sandbox.ts";

async function run(box, line, env = {}, shell = "sh") {
  return readReply(await box.run([shell, "-c", line], { stdin: sessionStart(box), env }));
}

const sent = async (...args) => items((await run(...args)).text);

/** Writes the user-level entries of version 0.1 for Codex, and gives their line. */
function installVersion01(box, script) {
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

/** The user-level line that version 0.2 (commit 9deaf9b) wrote for Codex. */
function version02Line(script) {
  const flags = "run --quiet --no-config --no-lock --no-prompt --no-remote --no-npm";
  const v8 = "--v8-flags=--single-threaded,--max-opt=1," +
    "--baseline-batch-compilation-threshold=200000,--no-regexp-tier-up," +
    "--min-semi-space-size=8,--no-icu-timezone-data,--no-enable-lazy-source-positions";
  const args = `--allow-read --allow-write --allow-env '${script}' hook run --agent codex`;
  return `set \\'' <#'; cd /; MALLOC_TOP_PAD_=16000000 DENO_NO_UPDATE_CHECK=1 ` +
    `'${Deno.execPath()}' ${flags} ${v8} ${args} 2>/dev/null; if [ $? = 0 ]; then exit; fi; ` +
    `bee hook run --agent codex 2>/dev/null; exit 0 #>; trap { continue }; ` +
    `$env:DENO_NO_UPDATE_CHECK=1; & '${Deno.execPath()}' ${flags} ${args}; ` +
    `if ($LASTEXITCODE -eq 0) { exit 0 }; & bee hook run --agent codex; exit 0 # bee`;
}

test("A line delivers once, from its own program or else from bee on PATH", async (box) => {
  await box.add("Arrives.");
  const real = box.program;
  const copy = runCopy(box, "it's node #> 22,1=0");
  const line = await installLine(box, "claude");
  const project = await installLine(box, "claude", "--project");
  putOnPath(box);
  // The fallback must know the bee folder too.
  const env = { BEE_HOME: undefined };
  assert.deepEqual(await sent(box, line, env, "bash"), ["Arrives."]);
  // Deno will not start with a flag that its V8 does not know.
  box.write(`${copy}.env`, "DENO_V8_FLAGS=--no-such-flag\n");
  assert.deepEqual(await sent(box, line, { ...env, PATH: "/usr/bin:/bin" }), []);
  assert.deepEqual(await sent(box, line, env), ["Arrives."]);
  Deno.removeSync(copy);
  box.program = real;
  assert.deepEqual([await sent(box, line, env), await sent(box, project)], [["Arrives."], []]);
  const { findings, notes, failures } = await box.json(["doctor"]);
  assert.deepEqual([findings, failures], [[], []]);
  assert.match(notes[0].message, /only if bee is on the agent's PATH/);
});

test("The hook's own script loads its parts, and answers as the whole script does", async (box) => {
  box.write("AGENTS.md", '- No logs.\n  <!-- bee: content="console\\.\\w+" deny -->\n');
  box.write(`${box.home}/.codex/config.toml`, "project_doc_max_bytes = 100\n");
  await box.json(["config", "set", "ruleFiles", "follow"]);
  await box.json(["memory", "add", "Invoices are rounded per line."]);
  const line = await installLine(box, "codex");
  assert.ok(line.includes(HOOK_SCRIPT), line);
  const patch = "*** Begin Patch\n*** Add File: a.ts\n+console.log(1)\n*** End Patch";
  const calls = [
    [
      { hook_event_name: "PreToolUse", tool_name: "apply_patch", tool_input: { command: patch } },
      /deny/,
    ],
    [{ hook_event_name: "UserPromptSubmit", prompt: "How are invoices rounded?" }, /per line/],
  ];
  for (const [payload, expected] of calls) {
    const stdin = (id) => JSON.stringify({ ...payload, session_id: id + expected, cwd: box.repo });
    const own = await box.must(["sh", "-c", line], { stdin: stdin("one") });
    const args = ["hook", "run", "--agent", "codex", "--results"];
    assert.match(own, expected);
    assert.equal(own, (await box.bee(args, { stdin: stdin("two") })).stdout);
  }
});

test("A line does not run the hook's own script if that is from another build", async (box) => {
  const copy = runCopy(box, "copied");
  const beside = box.write(`${box.folder}/copied/hook/bee.js`, box.read(HOOK_SCRIPT));
  assert.ok((await installLine(box, "claude")).includes(` ${beside} hook run`));
  box.write(beside, box.read(beside).replace('const build = "', "$&0"));
  assert.ok((await installLine(box, "claude")).includes(` ${copy} hook run`));
});

test("A user's line is plain sh of at most 300 characters beside its paths", async (box) => {
  const agents = AGENTS.flatMap(({ name }) => ["--agent", name]);
  const installed = (await box.json(["hook", "install", ...agents])).agents;
  assert.equal(installed.length, AGENTS.length);
  for (const { command } of installed) {
    const paths = [`--env-file=${SCRIPT}.env`, HOOK_SCRIPT, Deno.execPath(), box.beeHome];
    const rest = paths.reduce((text, path) => {
      assert.ok(text.includes(shellQuote(path)), `${path} is not in ${command}`);
      return text.replaceAll(shellQuote(path), path.startsWith("--") ? "--env-file=" : "");
    }, command);
    assert.ok(rest.length <= 300, `${rest.length}: ${rest}`);
    assert.doesNotMatch(rest, /<#|#>|LASTEXITCODE/);
  }
});

test("A line works without its file of V8 flags, and doctor does not mind", async (box) => {
  await box.add("Arrives.");
  const copy = runCopy(box, "alone");
  const line = await installLine(box, "claude");
  Deno.removeSync(`${copy}.env`);
  assert.deepEqual(await sent(box, line), ["Arrives."]);
  const { findings, notes } = await box.json(["doctor"]);
  assert.deepEqual([findings, notes], [[], []]);
  assert.doesNotMatch(await installLine(box, "claude"), /env-file/);
});

test("A line has no network, may start only git, and ignores the Deno and npm files around it", async (box) => {
  const copy = runCopy(box, "app/node_modules/bee");
  const line = await installLine(box, "claude");
  for (const folder of [`${box.folder}/app`, `${box.folder}/app/node_modules/bee`, box.repo]) {
    for (const name of ["deno.json", "deno.lock", "package.json"]) {
      box.write(`${folder}/${name}`, "{ broken");
    }
  }
  box.write(
    copy,
    `const names = ["read", "write", "env", "net", "run", "ffi", "sys"];
    const granted = names.filter((name) => Deno.permissions.querySync({ name }).state === "granted");
    if (Deno.permissions.querySync({ name: "run", command: "git" }).state === "granted") granted.push("git");
    console.log(JSON.stringify({ granted, noUpdateCheck: Deno.env.get("DENO_NO_UPDATE_CHECK") }));`,
  );
  const before = box.snapshot(`${box.folder}/app`);
  assert.deepEqual((await run(box, line, { DENO_NO_UPDATE_CHECK: undefined })).reply, {
    granted: ["read", "write", "env", "git"],
    noUpdateCheck: "1",
  });
  assert.deepEqual(box.snapshot(`${box.folder}/app`), before);
});

test("A line delivers without git on PATH, and with LD_LIBRARY_PATH set", async (box) => {
  await box.add("Arrives.");
  const line = await installLine(box, "claude");
  for (const env of [{ PATH: "/nowhere" }, { LD_LIBRARY_PATH: "/nowhere" }]) {
    assert.deepEqual(await sent(box, line, env, "/bin/sh"), ["Arrives."]);
  }
});

test("A line delivers from a deleted folder", async (box) => {
  await box.add("Arrives.");
  const line = await installLine(box, "claude");
  assert.deepEqual(await sent(box, `mkdir gone; cd gone; rmdir ../gone; ${line}`), ["Arrives."]);
});

test("The line and bee on PATH each keep their code cache, and neither spoils the other's", async (box) => {
  const line = await installLine(box, "claude");
  const isCached = async (command, flags = []) => {
    const env = {
      DENO_DIR: `${box.folder}/deno`,
      DENO_V8_FLAGS: [...flags, "--profile-deserialization"].join(","),
    };
    const output = await box.must(["sh", "-c", command], { stdin: sessionStart(box), env });
    return /Deserializing from \d{6} bytes/.test(output);
  };
  // The variable takes the place of the one in the line's file.
  const lineFlags = box.read(`${SCRIPT}.env`).match(/--[\w=-]+/g);
  const round = async () => [
    await isCached(line, lineFlags),
    await isCached(`'${ROOT}/tools/bee' hook run`),
  ];
  assert.deepEqual([await round(), await round()], [[false, false], [true, true]]);
});

test("A line exits 0 in silence, whatever happens to bee", async (box) => {
  const copy = runCopy(box, "gone");
  const lines = [await installLine(box, "gemini"), await installLine(box, "gemini", "--project")];
  Deno.removeSync(copy);
  putOnPath(box, "echo broken >&2; exit 2");
  for (const line of lines) assert.equal((await run(box, line)).reply, undefined);
  putOnPath(box, "kill -KILL $$");
  assert.equal((await run(box, lines[0], {}, "bash")).reply, undefined);
});

test("Under Cursor, Claude's line prints {}, with bee or without", async (box) => {
  await box.add("Not for Cursor.");
  const cursor = { CURSOR_PROJECT_DIR: box.repo };
  const user = await installLine(box, "claude");
  const project = await installLine(box, "claude", "--project");
  const lines = [user, user.replaceAll("bee.js", "gone.js"), project];
  for (const line of lines) assert.deepEqual((await run(box, line, cursor)).reply, {});
  putOnPath(box);
  for (const line of lines) assert.deepEqual((await run(box, line, cursor)).reply, {});
  assert.deepEqual(
    (await box.hook({ hook_event_name: "preToolUse", cursor_version: "3" })).reply,
    {},
  );
  assert.deepEqual(
    readReply(await box.bee(["hook", "run"], { stdin: "?", env: cursor })).reply,
    {},
  );
});

test("Claude's line prints {} and logs nothing, however Cursor wraps it in sh", async (box) => {
  await box.add("Not for Cursor.");
  const lines = [await installLine(box, "claude"), await installLine(box, "claude", "--project")];
  putOnPath(box);
  const stdin = JSON.stringify({ cursor_version: "3", prompt: "$(touch ran) ` '" });
  const env = { CURSOR_PROJECT_DIR: box.repo };
  const before = box.snapshot();
  for (const line of lines) {
    const forms = [
      [line, stdin],
      [`${line} <<'CURSOR_HOOK_EOF'\n${stdin}\nCURSOR_HOOK_EOF`, ""],
      [`printf %s '${btoa(stdin)}' | base64 -d | ${line}`, ""],
    ];
    // zsh parses the whole text before it runs any of it.
    for (
      const shell of ["sh", "bash", "/usr/bin/zsh"].filter((name) =>
        name[0] !== "/" || existsSync(name)
      )
    ) {
      for (const [form, stdin] of forms) {
        assert.deepEqual(readReply(await box.run([shell, "-c", form], { stdin, env })).reply, {});
      }
    }
  }
  assert.deepEqual(box.snapshot(), before);
});

test("Under Devin, Claude's line is silent and logs nothing", async (box) => {
  await box.add("Not for Devin.");
  const line = await installLine(box, "claude");
  const before = box.snapshot();
  assert.equal((await run(box, line, { DEVIN_PROJECT_DIR: box.repo })).reply, undefined);
  assert.deepEqual(box.snapshot(), before);
});

test("Doctor finds a line that runs an older bee", async (box) => {
  const copy = runCopy(box, "older");
  await installLine(box, "claude");
  box.program = box.program.with(-1, SCRIPT);
  assert.deepEqual((await box.json(["doctor"])).findings, []);
  const { version } = JSON.parse(box.read(`${ROOT}/deno.json`));
  const script = box.read(copy);
  // Released versions name no version in their reply.
  for (
    const older of [script.replaceAll(version, "0.0.9"), script.replaceAll("[bee] version", "")]
  ) {
    box.write(copy, older);
    const { exit, findings } = await box.json(["doctor"]);
    assert.deepEqual([exit, findings.map(({ code }) => code)], [1, ["hook_outdated"]]);
  }
  await installLine(box, "claude");
  assert.deepEqual((await box.json(["doctor"])).findings, []);
});

test("A project's line speaks where the user's cannot run", async (box) => {
  await box.add("Arrives.");
  putOnPath(box);
  const codex = await installLine(box, "codex", "--project");
  const copy = box.write(`${box.folder}/old place/bee.js`, box.read(SCRIPT));
  installVersion01(box, copy);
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
  assert.deepEqual(await sent(box, installVersion01(box, SCRIPT)), ["Arrives."]);
  const { exit, notes } = await box.json(["doctor"]);
  assert.deepEqual([exit, notes.filter(({ cure }) => cure.startsWith("bee ")).length], [0, 1]);

  const install = ["hook", "install", "--agent", "codex", "--agent", "gemini"];
  assert.match((await box.ok(install)).trim().split("\n").at(-1), /^Codex.* approve them again/);
  assert.doesNotMatch(await box.ok(install), /again/);
  const [{ matcher, hooks: [hook] }] =
    JSON.parse(box.read(`${box.home}/.codex/hooks.json`)).hooks.PreToolUse;
  assert.deepEqual([new RegExp(matcher).test("mcp__fs__write_file"), hook.timeout], [true, 30]);
  assert.equal(hook.command, await installLine(box, "codex"));
});

test("A user's line of 0.2 works, gets a note in doctor, and is replaced or removed", async (box) => {
  await box.add("Arrives.");
  const { file, command } = (await box.json(["hook", "install", "--agent", "codex"])).agents[0];
  const project = await installLine(box, "codex", "--project");
  const current = box.read(file);
  const writeLine = (line) =>
    box.write(file, current.replaceAll(JSON.stringify(command), () => JSON.stringify(line)));
  const line = version02Line(SCRIPT);
  writeLine(line);
  assert.deepEqual(await sent(box, line), ["Arrives."]);
  putOnPath(box);
  const { findings, notes, hooks } = await box.json(["doctor"]);
  const [note, ...more] = notes.filter(({ cure }) => cure.startsWith("bee "));
  assert.deepEqual([findings, more], [[], []]);
  assert.match(note.message, /even for needs-pass.*git/);
  assert.deepEqual([hooks[0].command, hooks[0].works], [line, true]);

  // With its script gone it falls back to PATH, so the project's line must still stay silent.
  const moved = version02Line("/gone/bee.js");
  writeLine(moved);
  assert.deepEqual([await sent(box, moved), await sent(box, project)], [["Arrives."], []]);
  assert.match(await box.ok(["doctor"]), /only if bee is on/);

  assert.match(await box.ok(["hook", "install", "--agent", "codex"]), /approve them again/);
  assert.equal(box.read(file), current);
  writeLine(line);
  await box.ok(["hook", "uninstall"]);
  assert.ok(!existsSync(file));
});

test("A project's line stays the same, since a change makes a whole team approve it again", async (box) => {
  assert.equal(
    await installLine(box, "claude", "--project"),
    `set \\'' <#'; cd /; bee hook run --agent claude --results --project 2>/dev/null; ` +
      `if [ $? = 0 ]; then exit; fi; if [ "$CURSOR_PROJECT_DIR" ]; then echo '{}'; fi; exit 0; : '#>; ` +
      `trap { continue }; & bee hook run --agent claude --results --project; ` +
      `if ($LASTEXITCODE -eq 0) { exit 0 }; if ($env:CURSOR_PROJECT_DIR) { "{}" }; exit 0; <#'#>bee`,
  );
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
  const lines = box.read(`${ROOT}/docs/reference/agents.md`).match(/^deno run .*hook\.ts.*$/gm);
  const line = lines.find((line) => line.includes("--import-map") === IMPORT_FLAGS.length > 0);
  const env = {
    PATH: `${Deno.execPath().replace(/\/[^/]*$/, "")}:${box.env.PATH}`,
    DENO_DIR: await denoDir(),
  };
  const command = line.replace(/--import-map \S+/, IMPORT_FLAGS[0]).replaceAll(
    "/path/to/bee",
    ROOT,
  );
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
