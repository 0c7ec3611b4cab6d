import assert from "node:assert/strict";
import { TRANSCRIPT_READERS } from "../../lib/agents/transcript_table.ts";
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
      output: JSON.stringify({ output: "", metadata: { exit_code: 1 } }),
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
