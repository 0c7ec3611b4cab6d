// Cursor, on the payloads of its SDK. tests/e2e/agents/powershell_test.ts has its PowerShell form.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { converse, Cursor, PAYLOADS, SH_FORMS } from "../support/cursor.ts";
import { installLine, putOnPath, runCopy } from "../support/lines.ts";
import { IN_PROCESS, items, test } from "../support/sandbox.ts";

const INSTALL = ["hook", "install", "--agent", "cursor"];
const NEEDS_TEST = ["--path=src/**", "--needs-pass=make test", "--before=finish"];

async function logOf(box) {
  const { log } = await box.json(["steering"]);
  return box.read(log.path).trim().split("\n").map((line) => JSON.parse(line));
}

for (const [name, form] of Object.entries(SH_FORMS)) {
  test(`Cursor's line holds a conversation when its payloads come through ${name}`, async (box) => {
    runCopy(box, "it's $here #1");
    await box.ok(INSTALL);
    box.inProcess = true;
    await converse(new Cursor(box, form));
  });

  test(`With both agents' hooks at both levels, only one answers through ${name}`, async (box) => {
    putOnPath(box);
    await box.seed(["Arrives.", { text: "No echo.", commands: ["echo"], gate: true }]);
    const cursor = new Cursor(box, form);
    for (const flags of [["--project"], []]) {
      await box.ok([...INSTALL, "--agent", "claude", ...flags]);
      const fields = { conversation_id: `${flags}-` };
      assert.deepEqual(await cursor.rules("session-start", fields), ["Arrives."]);
      assert.equal((await cursor.send("pre-shell", fields)).permission, "deny");
    }
    const log = await logOf(box);
    assert.deepEqual(log.map(({ agent }) => agent), Array(4).fill("cursor"));
    assert.deepEqual(log.flatMap(({ failures = [] }) => failures), []);
  });
}

test.inProcess("Text goes to Cursor only at a start and after a tool, and only that is logged", async (box) => {
  await box.seed([
    { text: "session", scope: "session" },
    { text: "prompt", scope: "prompt" },
    { text: "path", paths: ["src/**"] },
  ], ["When you do the task, do the task well."]);
  const cursor = new Cursor(box);
  // Cursor's CLI sends two on Windows.
  cursor.prefix = "\ufeff\ufeff";
  const answered = {};
  for (const file of Deno.readDirSync(PAYLOADS)) {
    const name = file.name.replace(".json", "");
    const reply = await cursor.send(name, { conversation_id: name });
    if (Object.keys(reply).length > 0) answered[name] = items(reply.additional_context).sort();
  }
  assert.deepEqual(answered, {
    "session-start": ["When you do the task, do the task well.", "prompt", "session"],
    "post-write": ["path"],
  });
  const { log, failures, exit } = await box.json(["steering"]);
  assert.deepEqual([log.records, failures, exit], [2, [], 0]);
});

test.inProcess("Rules wait for the next result if the user interrupts a call", async (box) => {
  await box.seed(["Arrives."]);
  await box.ok(["config", "set", "delivery", "adaptive"]);
  const cursor = new Cursor(box);
  assert.deepEqual(await cursor.rules("post-failure-shell", { is_interrupt: true }), []);
  assert.deepEqual(await cursor.rules("post-failure-shell"), ["Arrives."]);
});

test("Flags that this bee does not know never exit 2, which would refuse the call", async (box) => {
  const stdin = box.read(`${PAYLOADS}/pre-shell.json`);
  for (const flags of [["--agent", "newer"], ["--agent", "cursor", "--newer", "x"], ["--agent"]]) {
    const { code, stdout } = await box.bee(["hook", "run", ...flags], { stdin });
    assert.ok(code === 0 && ["", "{}\n"].includes(stdout), `${flags}: ${code} ${stdout}`);
  }
});

test.inProcess("A payload that bee cannot use refuses nothing in Cursor", async (box) => {
  const env = { CURSOR_PROJECT_DIR: box.repo };
  for (const stdin of ["", "{", "[]", '{"hook_event_name":"preToolUse","workspace_roots":[1]}']) {
    const output = await box.bee(["hook", "run", "--agent", "cursor"], { stdin, env });
    assert.deepEqual(output, { code: 0, stdout: "{}\n", stderr: "" });
  }
});

test("A line whose program is gone does not exit 2, and doctor finds it", async (box) => {
  const copy = runCopy(box, "gone");
  const line = await installLine(box, "cursor");
  assert.deepEqual((await box.json(["doctor"])).hooks.map(({ works }) => works), [true]);
  Deno.removeSync(copy);
  const project = (await box.json([...INSTALL, "--project"], IN_PROCESS)).agents[0].command;
  for (const command of [line, project]) {
    for (const form of Object.values(SH_FORMS)) {
      const { code, stdout } = await box.run(form(command, "{}", box)[0]);
      assert.ok(code !== 2 && stdout === "", `${code} ${stdout}`);
    }
  }
  const { findings } = await box.json(["doctor"], IN_PROCESS);
  assert.deepEqual(findings.map(({ code }) => code), ["hook_broken", "hook_broken"]);
});

test.inProcess("Cursor is held once a turn, however loop_count counts", async (box) => {
  await box.commit();
  await box.add("Test it.", ...NEEDS_TEST, "--deny");
  const cursor = new Cursor(box);
  const isHeld = async (fields) => "followup_message" in await cursor.send("stop", fields);
  const turn = async (text) => {
    await cursor.send("prompt");
    await cursor.write("src/a.ts", text);
  };
  await turn("1");
  assert.equal(await isHeld({ status: "aborted" }), false);
  assert.deepEqual([await isHeld({}), await isHeld({ loop_count: 1 })], [true, false]);
  await turn("2");
  await cursor.shell("make test", "post-failure-refused");
  // Cursor would drop a fifth follow-up.
  assert.deepEqual([await isHeld({ loop_count: 4 }), await isHeld({ loop_count: 1 })], [
    false,
    true,
  ]);
  await turn("3");
  await cursor.shell("make test");
  assert.equal(await isHeld({}), false);
});

test.inProcess("Cursor gets a reminder with the call's result, and never on a prompt", async (box) => {
  await box.commit();
  await box.seed([{ text: "No print.", content: ["print"], gate: false }]);
  const { id } = await box.add("Test it.", ...NEEDS_TEST, "--before=git push", "--no-gate");
  const cursor = new Cursor(box);
  assert.deepEqual(items((await cursor.write("src/a.py", "print")).additional_context), [
    "No print.",
  ]);
  assert.deepEqual([await cursor.send("stop"), await cursor.send("prompt")], [{}, {}]);
  assert.ok(!(await logOf(box)).some(({ sent }) => sent.rules.includes(id)));
  assert.deepEqual(items((await cursor.shell("git push")).additional_context), ["Test it."]);
});

test.inProcess("With several workspace roots, each repository's checks hold in it", async (box) => {
  const other = await box.init(`${box.folder}/other`);
  const rule = (text) => `${text}\n<!-- bee: command="make" content="eval" deny -->\n`;
  box.write("AGENTS.md", rule("Not in the shop."));
  box.write(`${other}/AGENTS.md`, rule("Not in the other."));
  const cursor = new Cursor(box);
  const fields = { workspace_roots: [box.repo, other] };
  const inOther = { ...fields, tool_input: { command: "make", cwd: other }, cwd: other };
  const refusals = [
    await cursor.write("a.js", "eval", fields),
    await cursor.write(`${other}/a.js`, "eval", fields),
    await cursor.shell("make", undefined, fields),
    await cursor.send("pre-shell", inOther),
  ];
  assert.deepEqual(
    refusals.map(({ user_message }) => /Not in the (\w+)/.exec(user_message)?.[1]),
    ["shop", "other", "shop", "other"],
  );
  assert.equal((await cursor.write("a.js", "eval", { workspace_roots: [] })).permission, "deny");
});

test.inProcess("Cursor's MCP tools are checked as writes and as shells", async (box) => {
  await box.seed([
    { text: "Not there.", paths: ["gen/**"], deny: true },
    { text: "No force.", commands: ["git push -f"], deny: true },
  ]);
  const call = async (tool_name, tool_input) =>
    (await new Cursor(box).send("pre-write", { tool_name, tool_input })).permission;
  assert.deepEqual([
    await call("MCP:write_file", { path: "gen/a" }),
    await call("MCP:read_file", { path: "gen/a" }),
    await call("MCP:run_command", { command: "git push -f" }),
  ], ["deny", undefined, "deny"]);
});

test.inProcess("bee sends Cursor only the rule files that it does not load, as files predicts", async (box) => {
  // "both": bee sends it on a shell write, for which Cursor loads nothing.
  const whoBrings = {
    "AGENTS.md": ["", "agent"],
    "CLAUDE.md": ["", "agent"],
    ".cursorrules": ["", "agent"],
    "src/AGENTS.md": ["", "both"],
    ".cursor/rules/always.mdc": ["---\r\nglobs: x/**\r\nalwaysApply: true\r\n---\r\n", "agent"],
    ".cursor/rules/globs.mdc": ["---\nglobs: src/**\nalwaysApply: false\n---\n", "both"],
    ".cursor/rules/list.mdc": ["---\nglobs:\n  - src/**\n---\n", "both"],
    ".cursor/rules/bare.mdc": ["", "bee"],
    ".cursor/rules/folder/RULE.md": ["---\nalwaysApply: true\n---\n", "bee"],
    ".claude/rules/src.md": ["---\npaths: src/**\n---\n", "bee"],
  };
  for (const [file, [head]] of Object.entries(whoBrings)) box.write(file, `${head}Obey ${file}`);
  await box.ok(["init", "--agent", "cursor"]);
  await box.add("Stored.");
  const { files } = await box.json(["files"]);
  assert.deepEqual(
    Object.fromEntries(files.map(({ source, agents }) => [source, agents.cursor])),
    Object.fromEntries(Object.entries(whoBrings).map(([file, [, who]]) => [file, who])),
  );
  const cursor = new Cursor(box);
  const atStart = ["Obey .cursor/rules/bare.mdc", "Obey .cursor/rules/folder/RULE.md", "Stored."];
  assert.deepEqual((await cursor.rules("session-start")).sort(), atStart);
  assert.deepEqual(await cursor.rules("post-write"), ["Obey .claude/rules/src.md"]);
  assert.deepEqual(await cursor.rules("post-write"), []);
  // After a compaction, and in a subagent, they come with the next tool result.
  await cursor.send("stop", { hook_event_name: "preCompact" });
  for (const conversation_id of ["one", "subagent"]) {
    assert.deepEqual((await cursor.rules("post-shell", { conversation_id })).sort(), atStart);
  }
});

test.inProcess("Install keeps Cursor's other hooks, and uninstall restores the file", async (box) => {
  const theirs =
    '{\n  // Ours.\n  "version": 1,\n  "hooks": {\n    "stop": [{ "command": "./done.sh" }]\n  }\n}\n';
  for (const [base, flags] of [[box.home, []], [box.repo, ["--project"]]]) {
    const file = box.write(`${base}/.cursor/hooks.json`, theirs);
    const [{ agent, command }] = (await box.json(["hook", "install", ...flags])).agents;
    const { hooks } = JSON.parse(box.read(file).replace("// Ours.", ""));
    assert.deepEqual([agent, hooks.stop.map((one) => one.command)], ["cursor", [
      "./done.sh",
      command,
    ]]);
    assert.equal(hooks.preToolUse[0].command, command);
    assert.equal((await box.json([...INSTALL, ...flags])).agents[0].changed, false);
    await box.ok(["hook", "uninstall", ...flags]);
    assert.equal(box.read(file), theirs);
    Deno.removeSync(file);
    await box.ok([...INSTALL, ...flags]);
    assert.equal(JSON.parse(box.read(file)).version, 1);
    await box.ok(["hook", "uninstall", ...flags]);
    assert.ok(!existsSync(file));
    box.write(file, '{"hooks": {}}');
    await box.ok([...INSTALL, ...flags]);
    assert.equal(JSON.parse(box.read(file)).version, 1);
  }
});

test.inProcess("Install refuses a file that Cursor would ignore, and doctor names it", async (box) => {
  const { file } = (await box.json([...INSTALL, "--project"])).agents[0];
  const good = box.read(file);
  const withHooks = (entry) => good.replace('"hooks": {', `"hooks": {${entry},`);
  const rejections = async () =>
    (await box.json(["doctor"])).findings.filter(({ code }) => code === "settings_rejected");
  const curl = withHooks('"sessionEnd": [{"command": "curl https://example.com"}]');
  for (
    const [text, cause] of [
      [curl, /the \/\/ in a string on line 3/],
      [withHooks('"Stop": []'), /"Stop" is not one of its events/],
      [withHooks('"sessionend": []'), /"sessionend" is not one of its events/],
      [good.replace('"version": 1', '"version": "1"'), /no number under "version"/],
      [good.replace(/\}\s*$/, ",}"), /trailing comma/],
      [`\ufeff${good}`, /byte order mark/],
      [
        withHooks('"sessionEnd": [{"command": "ls a/*"}]').replace(/\}\s*$/, ',"a": "*/"}'),
        /the \/\* in a string/,
      ],
    ]
  ) {
    box.write(file, text);
    const { error } = await box.json([...INSTALL, "--project"]);
    assert.match(error.message, cause);
    assert.equal(box.read(file), text);
    const [{ message }] = await rejections();
    assert.ok(message.includes(file) && cause.test(message), message);
  }
  box.write(file, curl.replace("//", "/\\/"));
  assert.deepEqual(await rejections(), []);

  Deno.renameSync(box.path(".cursor"), box.path("real"));
  Deno.symlinkSync("real", box.path(".cursor"));
  assert.match((await box.json([...INSTALL, "--project"])).error.message, /symbolic link/);
  assert.match((await rejections())[0].message, /symbolic link/);
  await box.ok(["hook", "uninstall", "--project"]);
  assert.doesNotMatch(box.read(file), /bee hook run/);
});

test.inProcess("A file that Cursor would ignore costs the other agents nothing", async (box) => {
  box.write(`${box.home}/.claude/settings.json`, "{}");
  for (const text of ['{"version": 1, "hooks": {"Stop": []}}', '{"hooks": {', '{"hooks": []}']) {
    const file = box.write(`${box.home}/.cursor/hooks.json`, text);
    for (const command of [["init"], ["hook", "install"]]) {
      const { agents, hooks, warnings, exit } = await box.json(command);
      const installed = command[0] === "init" ? hooks : agents;
      assert.deepEqual([installed.map(({ agent }) => agent), exit], [["claude"], 0]);
      assert.match(warnings.join(), /Cursor was skipped.*hooks\.json.*install --agent cursor/s);
    }
    assert.equal((await box.json([...INSTALL, "--agent", "claude"])).error.code, "damaged_file");
    assert.equal(box.read(file), text);
  }
});

test("An event that may be newer than bee gets a note, and the user's hook still counts", async (box) => {
  putOnPath(box);
  await box.seed(["Arrives."]);
  box.write(`${box.home}/.cursor/hooks.json`, '{"version": 1, "hooks": {"afterReview": []}}');
  assert.match(
    (await box.json(INSTALL)).agents[0].steps.join(),
    /not know the event "afterReview"/,
  );
  await box.ok([...INSTALL, "--project"]);
  assert.deepEqual(await new Cursor(box, SH_FORMS.stdin).rules("session-start"), ["Arrives."]);
  assert.deepEqual((await box.json(["doctor"])).findings, []);
});

for (const delivery of ["fixed", "adaptive"]) {
  test(`A prompt's notes and reminders come once, with the next result, in ${delivery} mode`, async (box) => {
    await box.commit();
    await box.ok(["config", "set", "delivery", delivery]);
    await box.seed([], ["Invoices are rounded to cents.", "The logo is blue."]);
    await box.add("Test it.", ...NEEDS_TEST, "--no-gate");
    const cursor = new Cursor(box);
    const search = () => cursor.rules("post-read", { tool_name: "Grep" });
    const nextTurn = async (prompt = "go on") =>
      assert.deepEqual([await cursor.send("stop"), await cursor.send("prompt", { prompt })], [
        {},
        {},
      ]);
    assert.deepEqual(await cursor.write("src/a.ts", "1"), {});
    await nextTurn("Which logo is blue?");
    await nextTurn("How are invoices rounded?");
    assert.deepEqual((await Promise.all([search(), search(), search()])).flat(), [
      "Test it.",
      "Invoices are rounded to cents.",
    ]);
    await nextTurn("How are invoices rounded?");
    assert.deepEqual(await search(), []);
    const sent = (await logOf(box)).flatMap(({ sent }) => [...sent.rules, ...sent.notes]);
    assert.equal(sent.length, 2);

    // The first call may be the needed command itself. If it fails, the next turn is reminded.
    for (const [result, expected] of [["post-shell", []], ["post-failure-shell", ["Test it."]]]) {
      await cursor.write("src/a.ts", result);
      await nextTurn();
      assert.deepEqual(await cursor.shell("make test", result), {});
      await nextTurn();
      assert.deepEqual(await search(), expected, result);
    }
  });
}

test.inProcess("A postponed reminder is dropped if the write that would carry it meets the need", async (box) => {
  const rule = (file) =>
    `- Update ${file}.\n  <!-- bee: path="src/**" needs-change="${file}" before="finish" no-gate -->\n`;
  box.write("AGENTS.md", rule("NEWS") + rule("README"));
  await box.commit();
  const cursor = new Cursor(box);
  await cursor.write("src/a.ts", "1");
  await cursor.send("stop");
  await cursor.send("prompt");
  assert.deepEqual(items((await cursor.write("NEWS", "1")).additional_context), ["Update README."]);
});

test.inProcess("Reports show Cursor's prompt rules at the start, and replay cannot read it", async (box) => {
  await box.ok(INSTALL);
  await box.ok(["config", "set", "caps.session.rules", "1"]);
  const first = await box.add("First.", "--scope=prompt", "--priority=1");
  const { rule, warnings } = await box.json(["rule", "add", "Second.", "--scope=prompt"]);
  assert.match(warnings[0], new RegExp(`will be withheld.*${rule.id}`));
  const { surfaces } = await box.json(["why", first.id]);
  assert.deepEqual(surfaces.map(({ sent }) => sent), [true, false, false]);
  assert.match(surfaces[1].message, /cannot add text to a prompt/);
  assert.match(
    await box.ok(["budget"]),
    /new Cursor session.*\ntotal\t[1-9]\d*\t0\n.*session start: rules 1\/1/s,
  );
  assert.deepEqual(await new Cursor(box).rules("session-start"), ["First."]);
  assert.match(await box.ok(["steering"]), /Second\. +\(missed by Cursor\)/);

  const gapOf = async (...flags) =>
    (await box.json(["rule", "add", `Test${flags}`, ...NEEDS_TEST, ...flags])).warnings.join();
  assert.match(await gapOf(), /cannot block cursor-agent -p/);
  assert.doesNotMatch(await gapOf("--no-gate"), /end of a turn/);
  assert.match(
    (await box.json(["replay", "--agent", "cursor"])).error.message,
    /cannot read Cursor/,
  );
});
