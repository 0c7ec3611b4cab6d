// Rules with a trigger, through the hook.
import assert from "node:assert/strict";
import { DIALECTS, Talk } from "../support/dialects.ts";
import { IN_PROCESS, items, numbered, test } from "../support/sandbox.ts";

const PNPM = { text: "Use pnpm.", commands: ["npm {install,i,ci}"] };
const FORCE = { text: "Never force-push.", commands: ["git push {--force,-f}"], deny: true };
const ANY = { text: "No any.", paths: ["*.ts"], content: [":\\s*any\\b"] };

/** Whether each of some calls is refused, made one after another. */
async function refusals(...calls) {
  const refused = [];
  for (const call of calls) refused.push((await call()).refused);
  return refused;
}

for (const agent of Object.keys(DIALECTS)) {
  test.inProcess(`${agent} is denied every time, gated once an attempt, and told after the rest`, async (box) => {
    const [, force] = await box.seed([PNPM, FORCE, ANY, {
      text: "Log.",
      content: ["print"],
      gate: false,
    }]);
    const talk = new Talk(box, agent);
    const [push, install] = ["ls && git push -f", "npm i"].map((line) => () => talk.shell(line));
    assert.match(
      (await push()).text,
      new RegExp(`force-push.\n.*Rule ${force} matched: git push -f$`),
    );
    assert.deepEqual(await refusals(push, install, () => talk.shell("npm ci")), [true, true, true]);
    assert.deepEqual([(await install()).reply, (await talk.shell("echo npm i")).reply], [
      undefined,
      undefined,
    ]);
    assert.ok((await talk.shell("npm i zod")).refused, "a retry opens no other attempt");

    const { refused, text } = await talk.write("a.ts", "ok\nlet a: any;");
    assert.ok(refused && text.endsWith("matched: a.ts: let a: any;"), text);
    const [before, after = before] = DIALECTS[agent].events;
    const [tool_name, tool_input] = DIALECTS[agent].write(box.path("b.py"), "print(1)");
    let reply = await talk.send({ hook_event_name: before, tool_name, tool_input });
    box.write("b.py", "print(1)");
    if (after !== before) {
      reply = await talk.send({ hook_event_name: after, tool_name, tool_input });
    }
    assert.deepEqual([reply.refused, reply.text], [false, "[bee] Rules for b.py:\n- Log."]);
  });
}

// In process, an earlier call may have compiled the pattern already.
test("A fresh hook loads the engine for a pattern that needs it", async (box) => {
  await box.seed([ANY], [], IN_PROCESS);
  const { refused, text } = await new Talk(box).write("a.ts", "ok\nlet a: any;");
  assert.ok(refused && text.endsWith("matched: a.ts: let a: any;"), text);
});

test.inProcess("A rule that waited for a write which never happened comes with no other file", async (box) => {
  await box.seed([{ text: "Log.", content: ["print"], gate: false }]);
  const talk = new Talk(box, "gemini");
  const tool_input = { file_path: "a.py", content: "print(1)" };
  await talk.send({ hook_event_name: "BeforeTool", tool_name: "write_file", tool_input });
  assert.equal((await talk.write("README.md")).text, "");
});

test.inProcess("Only a line that a call adds is caught, by any tool", async (box) => {
  const [id] = await box.seed([{ ...ANY, deny: true }]);
  const file = box.write("a.ts", "let a: any;\nlet b: number;\n");
  const edit = (old, text) => ({ file_path: file, old_string: old, new_string: text });
  const patch = (lines) => `*** Begin Patch\n*** Update File: a.ts\n@@\n${lines}\n*** End Patch`;
  const table = [
    [true, "claude", "Edit", edit("number", "any")],
    [false, "claude", "Edit", edit("let a: any;", "// kept\nlet a: any;")],
    [false, "claude", "Edit", edit("any", "string")],
    [true, "claude", "MultiEdit", {
      file_path: file,
      edits: [edit("b", "c"), edit("number", "any")],
    }],
    [false, "claude", "Write", { file_path: file, content: "let a: any;\r\nmore\r\n" }],
    [true, "claude", "Write", { file_path: file, content: "let a: any;\nlet a: any;\n" }],
    [false, "claude", "Write", { file_path: file, content: `let c: any; // bee-allow ${id}` }],
    [false, "claude", "Write", { file_path: box.path("a.md"), content: "let c: any;" }],
    [true, "claude", "Bash", { command: "cat > c.ts <<E\nlet c: any;\nE" }],
    [true, "claude", "Bash", { command: "echo 'let c: any;' >> a.ts" }],
    [false, "claude", "Bash", { command: "grep 'c: any' a.ts > b.ts" }],
    [true, "claude", "mcp__fs__edit_file", {
      path: "a.ts",
      edits: [{ oldText: "number", newText: "any" }],
    }],
    [true, "codex", "apply_patch", { command: patch("-let b: number;\n+let b: any;") }],
    [false, "codex", "apply_patch", {
      command: patch("-let a: any;\n let b: number;\n+let a: any;"),
    }],
    [true, "gemini", "replace", edit("number", "any")],
    [true, "qwen", "edit", edit("number", "any")],
    [true, "copilot", "Edit", { path: "a.ts", old_str: "number", new_str: "any" }],
    [true, "copilot", "Edit", patch("+let c: any;")],
  ];
  await Promise.all(table.map(async ([expected, agent, tool, input]) => {
    const { refused } = await new Talk(box, agent).tool(tool, input);
    assert.equal(refused, expected, `${agent} ${JSON.stringify(input)}`);
  }));
});

test.inProcess("Each kind of write brings its path rule and meets its gate", async (box) => {
  box.write("src/a.ts");
  await box.seed([{ text: "Gate.", paths: ["src/**"], gate: true }]);
  const diff = "<<'E'\n--- a/src/a.ts\n+++ b/src/a.ts\n@@ -1 +1 @@\n-old\n+new\nE";
  const powerShell = { command: "'x' | Set-Content src/a.ts" };
  const calls = [
    ...[
      "perl -pi -e 's/old/new/' src/a.ts",
      "bash -lc 'echo new > src/a.ts'",
      "git -C src mv a.ts b.ts",
      'echo new > "$PWD/src/a.ts"',
      `git apply ${diff}`,
      `patch -p1 ${diff}`,
    ].map((command) => ["claude", "Bash", { command }]),
    ["claude", "mcp__fs__write_file", { path: "src/a.ts" }],
    ["codex", "mcp__serena__replace_symbol_body", { relative_path: "src/a.ts", name_path: "A/b" }],
    ["gemini", "mcp_fs_write_file", { path: "src/a.ts" }],
    ["copilot", "fs-write_file", { path: "src/a.ts" }],
    ["claude", "PowerShell", powerShell],
    ["copilot", "powershell", powerShell],
    ["qwen", "notebook_edit", { notebook_path: box.path("src/n.ipynb") }],
  ];
  await Promise.all(calls.map(async ([agent, tool, input]) => {
    const talk = new Talk(box, agent);
    const [first, second] = [await talk.tool(tool, input), await talk.tool(tool, input)];
    assert.deepEqual(
      [first.refused, second.refused, items(second.text)],
      [true, false, ["Gate."]],
      JSON.stringify(input),
    );
  }));
  const failed = await new Talk(box, "qwen").send({
    hook_event_name: "PostToolUseFailure",
    tool_name: "run_shell_command",
    tool_input: { command: "echo x > src/a.ts && false" },
  });
  assert.deepEqual(items(failed.text), ["Gate."]);
  assert.equal((await new Talk(box).shell(`git apply --check ${diff}`)).text, "");
  assert.equal(
    (await new Talk(box).tool("mcp__fs__get_edit_history", { path: "src/a.ts" })).text,
    "",
  );
});

test.inProcess("A global gate leaves the agent's own plan file alone", async (box) => {
  await box.seed([{ text: "Gate.", paths: ["*.md"], gate: true, layer: "global" }]);
  assert.equal((await box.touch(`${box.home}/.claude/plans/a.md`)).reply, undefined);
  assert.ok((await box.touch(`${box.home}/notes/a.md`)).refused);
});

test.inProcess("A rule that denies needs no slot and no context, and works on a plain path", async (box) => {
  const gate = { text: "Gate.", paths: ["*.sql"], gate: true };
  await box.seed([{ text: "Generated.", paths: ["gen/"], deny: true }, FORCE, PNPM, gate]);
  const alone = new Talk(box, "claude", { session_id: undefined });
  assert.deepEqual(
    await refusals(
      () => alone.shell("git push -f"),
      () => alone.write("gen/a"),
      () => alone.write("a.sql"),
    ),
    [true, true, false],
  );
  assert.equal((await alone.shell("npm i")).text, "[bee] Rules for this call:\n- Use pnpm.");
  await box.ok(["config", "set", "caps.write.rules", "0"]);
  const talk = new Talk(box);
  assert.deepEqual(
    await refusals(() => talk.write("gen/a"), () => talk.write("gen/a"), () => talk.shell("npm i")),
    [true, true, false],
  );
});

test.inProcess("With another scope a rule also goes out as usual, and refuses only what breaks it", async (box) => {
  await box.seed([{ ...PNPM, scope: "session" }, { ...ANY, scope: "file", deny: true }]);
  const talk = new Talk(box);
  assert.deepEqual(items(await talk.start()), ["Use pnpm."]);
  assert.partialDeepStrictEqual(await talk.write("a.ts"), {
    refused: false,
    text: "[bee] Rules for a.ts:\n- No any.",
  });
  assert.deepEqual(await refusals(() => talk.write("a.ts", "a: any"), () => talk.shell("npm i")), [
    true,
    true,
  ]);
});

test.inProcess("A write with very many matching lines passes on its retry", async (box) => {
  await box.seed([ANY]);
  const talk = new Talk(box);
  const write = () => talk.write("a.ts", numbered(30_000, "let a: any; //").join("\n"));
  assert.deepEqual(await refusals(write, write), [true, false]);
});

test("A malformed pattern in an edited file costs only its own rule, and is logged", async (box) => {
  const [id] = await box.seed([{ text: "Broken.", content: ["BROKEN"] }, {
    text: "No secret.",
    content: ["secre+t"],
  }]);
  const file = await box.stored("rules.json");
  box.write(file, box.read(file).replace("BROKEN", "a(?=b)"));
  assert.deepEqual(items((await new Talk(box).write("a.ts", "ab secret")).text), ["No secret."]);
  const { failures, log } = await box.json(["steering"]);
  assert.match(failures[0].message, new RegExp(`${id}.*looks ahead`));
  assert.doesNotMatch(box.read(log.path), /secret/);
});
