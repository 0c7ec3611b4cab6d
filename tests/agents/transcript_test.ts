import assert from "node:assert/strict";
import { TRANSCRIPT_READERS } from "../../lib/agents/transcript_table.ts";
import { hookCallsOf } from "../../lib/commands/replay/hook_calls.ts";
import { readJsonLines } from "../../lib/util/json_lines.ts";
import { samplesOf } from "../support/transcripts.ts";

/** What some lines record, in a few words each. A call is named when its result comes. */
function storyOf(agent, lines, header = { session: "a" }) {
  const readLine = TRANSCRIPT_READERS.find((one) => one.agent.name === agent).open(header);
  const calls = new Map();
  return lines.flatMap((line) => {
    const { events = [], subagent } = readLine(line) ?? {};
    return events.flatMap((event) => {
      if (event.type === "call") calls.set(event.id, event.call);
      if (event.type === "call") return [];
      const { shell, writes } = calls.get(event.id) ?? {};
      const what = shell?.line ?? writes?.map(({ path }) => path.replace(/.*\//, "")).join();
      if (event.type === "result" && !what) return [];
      return (subagent ? "subagent " : "") + (what ? `${event.end}: ${what}` : event.type);
    });
  });
}

const SAMPLE_ENDS = {
  claude: ["answer", "compacted", "prompt", "answer"],
  codex: ["done: git status --short", "compacted", "answer"],
  gemini: [
    "done: git status --short",
    "answer",
    "prompt",
    "answer",
    "compacted",
    "prompt",
    "answer",
  ],
  copilot: [
    ...["subagent prompt", "subagent done: grep -r total src", "subagent answer"],
    ...["done: git status --short", "answer", "compacted", "prompt", "answer"],
  ],
  qwen: ["done: git status --short", "compacted", "answer"],
  pi: ["done: grep -r total src", "done: git status --short", "compacted", "answer"],
};

for (const [agent, end] of Object.entries(SAMPLE_ENDS)) {
  Deno.test(`A real transcript of ${agent} is known by its reader alone, and read in order`, () => {
    const files = samplesOf(agent).map((path) => {
      const lines = [...readJsonLines(path)];
      const found = TRANSCRIPT_READERS.flatMap((reader) => {
        const header = lines.map((line) => reader.header(line, path)).find(Boolean);
        return header ? { ...header, agent: reader.agent.name, lines } : [];
      });
      assert.deepEqual(found.map((one) => [one.agent, one.folder]), [[agent, "/home/dev/shop"]]);
      return found[0];
    });
    assert.equal(new Set(files.map(({ session }) => session)).size, 1);
    const [main, ...others] = files.filter(({ subagent }) => !subagent);
    assert.deepEqual(others, []);
    assert.deepEqual(storyOf(agent, main.lines), [
      "prompt",
      ...agent === "codex" ? ["done: cat src/cart.ts"] : [],
      ...[
        "done: cart.ts",
        "done: tax.ts",
        "failed: echo FAIL; exit 3",
        "refused: git push --force",
      ],
      ...end,
    ]);
  });
}

Deno.test("Older Claude Code keeps a subagent's calls in its parent's file", () => {
  const nested = (type, block) => ({
    type: "progress",
    data: {
      type: "agent_progress",
      agentId: "a",
      message: { type, message: { content: [block] } },
    },
  });
  const lines = [
    nested("assistant", { type: "tool_use", id: "1", name: "Bash", input: { command: "ls" } }),
    nested("user", { type: "tool_result", tool_use_id: "1" }),
  ];
  assert.deepEqual(storyOf("claude", lines), ["subagent done: ls"]);
});

Deno.test("Codex's calls are read in their older shapes, and from its JavaScript tool", () => {
  const call = (call_id, name, args, output) => [
    { type: "function_call", call_id, name, arguments: JSON.stringify(args) },
    { type: "function_call_output", call_id, output },
  ];
  const item = (item) => ({ type: "item_completed", item });
  const patch = "*** Begin Patch\n*** Delete File: a.ts\n*** End Patch";
  const moved = { type: "update", unified_diff: "@@ -1 +1 @@\n-a\n+b\n", move_path: "/r/c.ts" };
  const payloads = [
    { type: "user_message", message: "Go on." },
    ...call("1", "shell", { command: ["bash", "-lc", "make"] }, "Exit code: 2"),
    ...call("2", "shell", { command: ["echo", "a b"] }, "Exit code: 0"),
    ...call("3", "apply_patch", { input: patch }, "apply_patch verification failed"),
    item({ type: "CommandExecution", id: "4", command: ["sh", "-c", "ls"], status: "failed" }),
    item({ type: "FileChange", id: "5", changes: { "/r/b.ts": moved } }),
    { type: "local_shell_call", call_id: "6", action: { command: ["bash", "-lc", "false"] } },
    {
      type: "function_call_output",
      call_id: "6",
      output: JSON.stringify({ output: "[rejected]", metadata: { exit_code: 1 } }),
    },
    { type: "turn_aborted" },
  ];
  assert.deepEqual(storyOf("codex", payloads.map((payload) => ({ payload }))), [
    ...["prompt", "failed: make", "done: 'echo' 'a b'", "refused: a.ts", "failed: ls"],
    ...["done: b.ts,c.ts", "failed: false", "interrupted"],
  ]);
});

Deno.test("A stop hook's reason is no prompt", () => {
  const asked = { type: "user", content: [{ text: "Go on." }] };
  const reason = { type: "user", content: [{ text: "Lint." }], displayContent: asked.content };
  assert.deepEqual(storyOf("gemini", [asked, reason]), ["prompt"]);
  assert.deepEqual(
    storyOf("copilot", [
      { type: "user.message", data: { content: "Go on." } },
      { type: "hook.end", data: { output: { decision: "block", reason: "Lint." } } },
      { type: "user.message", data: { content: "Lint.", delivery: "queued" } },
    ]),
    ["prompt"],
  );
});

Deno.test("A call that Qwen Code makes through tool_call is the inner tool's", () => {
  const args = { name: "monitor", arguments: { command: "make" } };
  const parts = [
    ["assistant", { functionCall: { id: "1", name: "tool_call", args } }],
    ["tool_result", { functionResponse: { id: "1", response: {} } }],
  ];
  const lines = parts.map(([type, part]) => ({ type, message: { parts: [part] } }));
  assert.deepEqual(storyOf("qwen", lines), ["done: make"]);
});

Deno.test("pi's calls count on every branch, in scripts, and however the model wrote its edits", () => {
  const edit = { oldText: "a", newText: "b" };
  const call = (id, name, args) => ({ type: "toolCall", id, name, arguments: args });
  const nested = (id, command, error) => ({ ...call(id, "bash", { command }), error });
  const calls = [nested("2/1", "make", "FAIL"), nested("2/2", "git push", "[bee] No."), {}];
  const lines = [
    { role: "assistant", content: [call("1", "bash", { command: "sleep 9" })] },
    { role: "toolResult", toolCallId: "1", isError: true, content: [{ text: "Command aborted" }] },
    { role: "assistant", stopReason: "aborted", content: [] },
    { role: "toolResult", toolCallId: "2", nestedCalls: { calls, complete: false } },
    { role: "user", content: "Try another way." },
  ].map((message, at) => ({ type: "message", id: at, parentId: [null, 0, 1, 2, 0][at], message }));
  assert.deepEqual(storyOf("pi", lines), [
    ...["failed: sleep 9", "interrupted", "failed: make", "refused: git push", "unreadable"],
    ...["compacted", "prompt"],
  ]);
  const { open } = TRANSCRIPT_READERS.find(({ agent }) => agent.name === "pi");
  for (const args of [edit, { edits: edit }, { edits: JSON.stringify([edit]) }]) {
    const message = { role: "assistant", content: [call("1", "edit", { path: "a", ...args })] };
    const [event] = open()({ type: "message", parentId: null, message }).events;
    assert.deepEqual(event.call.writes[0].edits, [{ old: "a", new: "b", all: false }]);
  }
});

/** What the hook would have been told of shell results and background commands. */
function resultsOf(agent, lines) {
  const reader = TRANSCRIPT_READERS.find((one) => one.agent.name === agent);
  const readLine = reader.open({ session: "a" });
  const events = lines.flatMap((line) => readLine(line)?.events ?? [])
    .map((event) => ({ event, time: 0 }));
  return [...hookCallsOf(reader, events, 0, new Map())].flatMap(({ event }) => [
    ...event.result ? [`${event.result.status}: ${event.call.shell.line}`] : [],
    ...event.ended?.map(({ id, status }) => `${id} ended in ${status}`) ?? [],
    ...event.type === "finish" && !event.canHold ? ["waits"] : [],
  ]);
}

for (const agent of Object.keys(SAMPLE_ENDS)) {
  Deno.test(`${agent}'s sample has a result for each command that ran`, () => {
    const results = resultsOf(agent, samplesOf(agent).flatMap((path) => [...readJsonLines(path)]));
    assert.deepEqual(results.filter((one) => !/cat src|git status/.test(one)).sort(), [
      "failure: echo FAIL; exit 3",
      "success: grep -r total src",
    ]);
  });
}

Deno.test("Claude Code's background command is waited for until its notification", () => {
  const started = [
    ["assistant", { type: "tool_use", id: "c1", name: "Bash", input: { command: "make" } }],
    ["user", {
      type: "tool_result",
      tool_use_id: "c1",
      content: "Command running in background with ID: b1.",
    }],
  ].map(([type, block]) => ({ type, message: { content: [block] } }));
  const answer = { type: "assistant", message: { content: "Done." } };
  const prompt = "<task-notification><tool-use-id>c1</tool-use-id><status>failed</status>";
  assert.deepEqual(resultsOf("claude", [...started, answer]), ["background: make", "waits"]);
  for (
    const notice of [
      { type: "user", message: { content: prompt } },
      { type: "attachment", attachment: { commandMode: "task-notification", prompt } },
    ]
  ) {
    assert.deepEqual(resultsOf("claude", [...started, notice, answer]), [
      "background: make",
      "c1 ended in failure",
    ]);
  }
});

Deno.test("Codex's long command gets its result when it is polled, and an MCP shell tool has one", () => {
  const call = (call_id, name, args, output, ...between) => [
    { type: "function_call", call_id, name, arguments: JSON.stringify(args) },
    ...between,
    { type: "function_call_output", call_id, output },
  ];
  const running = (id) => `Process running with session ID ${id}\nOutput:\nExit code: 0`;
  const payloads = [
    ...call("1", "exec_command", { cmd: "make test" }, running(7)),
    ...call("2", "exec_command", { cmd: "make serve" }, running(8)),
    ...call("3", "write_stdin", { session_id: 7 }, running(7)),
    ...call("4", "mcp__shell__run_command", { command: "make lint" }, "", {
      type: "mcp_tool_call_end",
      call_id: "4",
      result: { Ok: { structuredContent: { exit_code: 0 } } },
    }),
    ...call("5", "write_stdin", { session_id: 7 }, "Process exited with code 2"),
  ];
  assert.deepEqual(resultsOf("codex", payloads.map((payload) => ({ payload }))), [
    "success: make lint",
    "failure: make test",
  ]);
});

Deno.test("Copilot's background command ends with a poll or a notification", () => {
  const call = (toolCallId, toolName, args, content) => [
    { type: "tool.execution_start", data: { toolCallId, toolName, arguments: args } },
    { type: "tool.execution_complete", data: { toolCallId, success: true, result: { content } } },
  ];
  const content =
    '<system_notification>\nShell command "x" (shellId: b) has completed successfully.';
  const lines = [
    ...call("1", "bash", { command: "make" }, "<command started in background with shellId: a>"),
    ...call("2", "read_bash", { shellId: "a" }, "<shellId: a completed with exit code 1>"),
    { type: "system.notification", data: { content } },
  ];
  assert.deepEqual(resultsOf("copilot", lines), [
    "background: make",
    "a ended in failure",
    "b ended in success",
  ]);
});
