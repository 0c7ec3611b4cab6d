import assert from "node:assert/strict";
import { items, numbered, test } from "../support/sandbox.ts";

test.inProcess("Each scope goes to its surfaces", async (box) => {
  await box.seed([
    ...["always", "session", "prompt"].map((scope) => ({ text: scope, scope })),
    { text: "file", paths: ["src/**"] },
  ]);
  for (const source of ["startup", "resume", "clear", "compact"]) {
    assert.equal(await box.start(source), "[bee] Rules for this session:\n- always\n- session");
  }
  const subagent = await box.hook({ hook_event_name: "SubagentStart", agent_id: "a" });
  assert.deepEqual(items(subagent.text), ["always", "session"]);
  assert.equal(await box.prompt(), "[bee] Rules for this prompt:\n- always\n- prompt");
  assert.deepEqual((await box.touch("src/a.ts")).reply, {
    hookSpecificOutput: {
      hookEventName: "PreToolUse",
      additionalContext: "[bee] Rules for src/a.ts:\n- file",
    },
  });
  assert.equal((await box.touch("README.md")).reply, undefined);
  assert.equal((await box.tool("Read", { file_path: box.path("src/a.ts") })).reply, undefined);
  assert.deepEqual(items((await box.tool("Bash", { command: "cd src && echo > b" })).text), [
    "file",
  ]);
});

test.inProcess("The order is priority, layer, narrowness, age", async (box) => {
  const path = (text, fields = {}) => ({ text, paths: ["*.ts"], ...fields });
  await box.seed([
    path("low", { priority: -1, layer: "shared" }),
    path("global", { layer: "global", paths: ["src/a.ts"] }),
    path("newer", { createdAt: "2026-06-01" }),
    path("older"),
    path("narrow", { paths: ["src/*.ts"] }),
    path("shared", { layer: "shared" }),
    path("high", { priority: 1, layer: "global" }),
  ]);
  const { text } = await box.touch("src/a.ts");
  assert.deepEqual(items(text), ["high", "shared", "narrow", "older", "newer", "global", "low"]);
});

test.inProcess("The overflow line names at most ten ids", async (box) => {
  const ids = await box.seed(numbered(25));
  const block = await box.prompt();
  assert.deepEqual(items(block), numbered(12));
  assert.equal(
    block.split("\n").at(-1),
    `… 13 more rule(s) over the per-turn budget: ${ids.slice(12, 22).join(", ")} and 3 more`,
  );
});

test.inProcess("Items go whole within each agent's own unit of size", async (box) => {
  const long = ["а", "б", "в"].map((letter) => letter.repeat(4000));
  const ids = await box.seed([...long, "Small."]);
  const prompt = { hook_event_name: "UserPromptSubmit", prompt: "go" };
  assert.deepEqual(items((await box.hook(prompt)).text), [long[0], long[1], "Small."]);
  assert.deepEqual(items((await box.hook(prompt, { agent: "codex" })).text), [long[0], "Small."]);
  assert.deepEqual(items((await box.hook(prompt, { agent: "copilot" })).text), [...long, "Small."]);
  const { withheld } = await box.json(["steering"]);
  assert.deepEqual(withheld.map(({ id, reason, atLeast }) => [id, reason, atLeast]), [
    [ids[2], "size-cap", 2],
    [ids[1], "size-cap", 1],
  ]);
});

test.inProcess("After a shell line, Gemini takes what fits the end of the result that it keeps", async (box) => {
  await box.seed(numbered(20).map((name) => ({ text: name.padEnd(2000, "x"), paths: ["*.log"] })));
  const { text } = await box.hook({
    hook_event_name: "AfterTool",
    tool_name: "run_shell_command",
    tool_input: { command: "seq 20000 | tee big.log" },
    tool_response: { llmContent: "y".repeat(108_965) },
  }, { agent: "gemini" });
  assert.equal(items(text).length, 15);
});

test.inProcess("Gemini's limit counts the tool's own result", async (box) => {
  await box.seed([{ text: "x".repeat(1000), paths: ["*.ts"] }]);
  const after = (length) =>
    box.hook({
      hook_event_name: "AfterTool",
      tool_name: "write_file",
      tool_input: { file_path: "a.ts" },
      tool_response: { llmContent: "y".repeat(length) },
    }, { agent: "gemini" });
  assert.equal(items((await after(60_000)).text).length, 1);
  assert.equal((await after(70_000)).text, "");
  assert.equal((await box.json(["steering"])).withheld[0].reason, "size-cap");
});

test.inProcess("budget's text is the hook's, its components add up, and it writes nothing", async (box) => {
  await box.seed(
    [...numbered(15), { text: "Path.", paths: ["src/**"], layer: "shared" }, {
      text: "Mine.",
      layer: "global",
      priority: 1,
    }],
    [...numbered(9, "Redis note"), { text: "Path note.", paths: ["*.ts"] }],
  );
  const before = box.snapshot();
  const { surfaces } = await box.json([
    "budget",
    "--path",
    "src/a.ts",
    "--prompt",
    "restart redis",
  ]);
  assert.deepEqual(box.snapshot(), before);
  assert.deepEqual(surfaces.map(({ text }) => text), [
    await box.start("startup", { session_id: "a" }),
    await box.prompt("restart redis", { session_id: "b" }),
    (await box.touch("src/a.ts", { session_id: "c" })).text,
  ]);
  for (const { components, tokens, chars, text, delivered } of surfaces) {
    assert.equal(components.reduce((sum, component) => sum + component.tokens, 0), tokens);
    assert.deepEqual([chars, delivered.length], [text.length, items(text).length]);
  }
  const names = ["heading", "global rules", "project rules", "overflow line", "notes"];
  assert.deepEqual(surfaces[0].components.map(({ name }) => name), names);
});

test.inProcess("Under a gate, budget's text is the refusal, and the retry follows", async (box) => {
  await box.seed([{ text: "Gate.", paths: ["*.ts"], gate: true }, {
    text: "Plain.",
    paths: ["*.ts"],
  }]);
  const { text, retry } = (await box.json(["budget", "--path", "a.ts"])).surfaces[2];
  assert.deepEqual([text, retry.text], [
    (await box.touch("a.ts")).text,
    (await box.touch("a.ts")).text,
  ]);
  assert.match(
    await box.ok(["budget", "--path", "a.ts"]),
    /blocked write:.*rules 1\/20.*\n.*retry:.*rules 2\/20/,
  );
});

test.inProcess("why names the cause on each surface, and the last send", async (box) => {
  const ids = await box.seed([...numbered(13), { text: "Path.", paths: ["*.ts"] }, {
    text: "Off.",
    enabled: false,
  }]);
  const reasons = async (...args) =>
    (await box.json(["why", ...args])).surfaces.map((s) => s.reason ?? s.sent);
  assert.deepEqual(await reasons(ids[0]), [true, true, "scope"]);
  assert.deepEqual(await reasons(ids[13]), ["scope", "scope", "needs-path"]);
  assert.deepEqual(await reasons(ids[13], "--path", "a.js"), ["scope", "scope", "no-match"]);
  assert.deepEqual(await reasons(ids[13], "--path", "a.ts"), ["scope", "scope", true]);
  assert.deepEqual(await reasons(ids[14]), ["disabled", "disabled", "disabled"]);
  assert.match(
    await box.ok(["why", ids[12]]),
    /withheld: it is number 13 of 13.*limit is 12[^]*no record/,
  );
  await box.prompt();
  assert.equal((await box.json(["why", ids[0]])).lastSent.surface, "prompt");
});
