// What each adapter reads from the events after a shell tool, and at the end of a turn.
import assert from "node:assert/strict";
import { agentNamed } from "../../lib/agents/table.ts";
import { ROOT, test } from "../support/sandbox.ts";

function captured(agent, name) {
  return JSON.parse(Deno.readTextFileSync(`${ROOT}/tests/fixtures/payloads/${agent}/${name}.json`));
}

function read(agent, name, changes = {}) {
  return agentNamed(agent).read({ ...captured(agent, name), ...changes }, () => undefined);
}

Deno.test("Each captured result is read as what the command did", () => {
  const results = {
    claude: {
      "post-tool-use.bash.true": "success",
      "post-tool-use.bash.no-match": "failure",
      "post-tool-use-failure.bash": "failure",
      "post-tool-use.bash.background": "background bpp1525o8",
    },
    gemini: {
      "after-shell-true": "success",
      "after-shell-false": "failure",
      "after-shell-background": "background",
    },
    copilot: {
      "post-bash-true": "success",
      "post-bash-false": "failure",
      "camel-post-bash-exit-3": "failure",
      "post-bash-background": "background bg",
    },
    qwen: {
      "post-shell-true": "success",
      "post-shell-no-match": "failure",
      "post-failure-shell-false": "failure",
      "post-shell-background": "background bg_44faa6a1",
    },
    opencode: {
      "after-bash": "success",
      "after-bash-false": "failure",
      "after-bash-timeout": "failure",
    },
  };
  for (const [agent, expected] of Object.entries(results)) {
    for (const [name, wanted] of Object.entries(expected)) {
      const { result, call, canRefuse, canSend } = read(agent, name);
      assert.equal(`${result.status} ${result.taskId ?? ""}`.trim(), wanted, name);
      assert.equal(call.shell.background, wanted.startsWith("background"), name);
      assert.deepEqual([canRefuse, canSend], [false, !/claude|copilot/.test(agent)], name);
    }
  }
  assert.equal(read("claude", "pre-tool-use.bash").id, read("claude", "post-tool-use.bash").id);
  assert.equal(read("claude", "post-tool-use.write"), undefined);
  assert.equal(read("qwen", "post-write-file").result, undefined);
});

Deno.test("A command's output cannot fake its exit code, and an interrupt is no success", () => {
  const gemini = (output, trailer) =>
    read("gemini", "after-shell-true", {
      tool_response: { llmContent: `Output: ${output}${trailer}`, returnDisplay: output },
    }).result.status;
  const group = "\nProcess Group PGID: 7";
  assert.equal(gemini(`ok${group}`, `\nExit Code: 2${group}`), "failure");
  assert.equal(gemini("log\nExit Code: 2", group), "success");
  assert.equal(gemini("log", `\nSignal: 9${group}`), "failure");

  const text = (agent, name, llmContent) =>
    read(agent, name, { tool_response: { llmContent } }).result.status;
  const cancelled = "Command was cancelled by user before it could complete.";
  assert.equal(text("gemini", "after-shell-true", `${cancelled}\nOutput: x${group}`), "failure");
  assert.equal(text("gemini", "after-shell-true", "A summary: all passed."), "unknown");
  const trailer = (code) => `\nExit Code: ${code}\nSignal: (none)${group}`;
  assert.equal(text("qwen", "post-shell-true", `Output: ${trailer(0)}${trailer(1)}`), "failure");
  assert.equal(
    text("qwen", "post-shell-true", `Output: ${trailer(1)}${trailer(0)}\n\nHint`),
    "success",
  );
  assert.equal(
    text("qwen", "post-shell-true", `Command timed out after 5ms${trailer(0)}`),
    "failure",
  );

  const copilot = (end) =>
    read("copilot", "post-bash-true", {
      tool_result: {
        result_type: "success",
        text_result_for_llm: `<shellId: 0 completed with exit code 0>\n${end}`,
      },
    }).result.status;
  assert.equal(copilot("<shellId: 0 completed with exit code 1>"), "failure");
  assert.equal(
    copilot("<command with shellId: 0 is still running after 30 seconds.>"),
    "background",
  );
  assert.equal(copilot("<something new>"), "unknown");

  const interrupted = { tool_response: { stdout: "", interrupted: true } };
  assert.equal(read("claude", "post-tool-use.bash.true", interrupted).result.status, "failure");
});

test.inProcess("Codex's exit code is read from its transcript, when it is asked for", (box) => {
  const transcript_path = `${box.folder}/rollout.jsonl`;
  const line = (id, exit_code, aggregated_output = "") =>
    JSON.stringify({
      payload: { item: { type: "CommandExecution", id, aggregated_output, exit_code } },
    });
  const result = (name) => read("codex", name, { transcript_path }).result;
  assert.equal(result("post-bash-true").status, "unknown");
  const [passed, failed] = [result("post-bash-true"), result("post-bash-false")];
  const fake = `${"x".repeat(200_000)}\n${line("call_3", 0)}\n`;
  box.write(transcript_path, `${line("call_1", 0)}\n${line("call_3", 1, fake)}\n{"half`);
  assert.deepEqual([passed.status, failed.status], ["success", "failure"]);
});

Deno.test("The end of a background command is read from a notification or a poll", () => {
  const name = "user-prompt-submit.background-failed";
  const { id } = read("claude", "post-tool-use.bash.background");
  assert.deepEqual(read("claude", name).ended, [{ id, status: "failure" }]);
  const { prompt } = captured("claude", name);
  const passed = prompt.replace(">failed<", ">completed<")
    .replace("failed with exit code 4", "completed (exit code 0)");
  const ended = (prompt) => read("claude", name, { prompt }).ended;
  assert.deepEqual(ended(`${passed}\n${prompt}`).map(({ status }) => status), [
    "success",
    "failure",
  ]);
  assert.deepEqual(ended(`<task-notification><task-id>m</task-id><event>${passed}</event>`), []);
  // A notification counts after another task's output, but not inside it, closed or not.
  const start = "<task-notification><task-id>m</task-id><result>";
  assert.deepEqual(ended(`${start}</result>${passed}</result></task-notification>\n${prompt}`), [
    { id, status: "failure" },
  ]);
  assert.deepEqual(ended(start + passed), []);
  assert.equal(ended(`Look at this: ${passed}`), undefined);
  assert.deepEqual(read("copilot", "post-read-bash").ended, [{ id: "bg", status: "failure" }]);
  const notice =
    '<system_notification>\nShell command "d" (shellId: 0) has exited with exit code 4.';
  assert.deepEqual(read("copilot", "prompt", { prompt: notice }).ended, [{
    id: "0",
    status: "failure",
  }]);
});

Deno.test("An MCP tool is a shell tool if it runs a shell line on this machine", () => {
  const shell = (tool, tool_input = { command: "make" }) =>
    read("claude", "pre-tool-use.bash", { tool_name: `mcp__${tool}`, tool_input }).call.shell;
  const names = (text) => text.split(/\s+/);
  const shells = `shell__run shell__run_command desktop-commander__start_process acp__Bash
    jetbrains__execute_terminal_command serena__execute_shell_command wcgw__BashCommand tools__exec`;
  for (const tool of names(shells)) assert.equal(shell(tool)?.line, "make", tool);
  const others =
    `redis__execute_command mysql__execute postgres__run_command ssh__exec memory__memory
    docker__run_command k8s__exec e2b-sandbox__run_command guard__check_shell_command gdb__exec`;
  for (const tool of names(others)) assert.equal(shell(tool), undefined, tool);
  assert.equal(shell("ops__run_command", { command: "make", hostName: "prod" }), undefined);
  assert.equal(shell("shell__run", { query: "make" }), undefined);
  assert.partialDeepStrictEqual(
    shell("shell__shell_execute", { command: ["git", "commit", "-m", "a b"], directory: "/r" }),
    { line: "git commit -m 'a b'", folder: "/r" },
  );

  const status = (tool_response) =>
    read("codex", "post-bash-true", { tool_name: "mcp__shell__run", tool_response }).result.status;
  assert.equal(status({ content: [{ type: "text", text: '{"exit_code": 0}' }] }), "unknown");
  assert.equal(status({ structuredContent: { exitCode: 0 } }), "success");
  assert.equal(status({ isError: true }), "failure");
});

Deno.test("A turn is not held while a subagent or a workflow runs", () => {
  for (const name of ["stop.workflow-running", "stop.subagent-running"]) {
    assert.equal(read("claude", name).canHold, false, name);
  }
  assert.partialDeepStrictEqual(read("claude", "stop.shell-running"), {
    canHold: true,
    runsCommands: true,
  });
  assert.equal(read("qwen", "stop-subagent-completed").canHold, true);
});

Deno.test("A turn that ends in a question is not held, even if options or a closing sentence follow", () => {
  const canHold = (last_assistant_message) =>
    read("claude", "stop", { last_assistant_message }).canHold;
  for (
    const question of [
      "Done. **Shall I go on?**",
      "Which one do you want?\n\n1. Keep it.\n2. Drop it.\n   That loses data.\n\nI would keep it.",
      "Which one?\n- **A**: fast\n- **B**: safe\n\nBoth work. Let me know.",
      "Should I migrate too? It takes a while.",
      "どちらにしますか？\n1. A\n2. B",
    ]
  ) assert.equal(canHold(question), false, question);
  for (
    const statement of [
      "Why did it fail? The import was wrong. I fixed it.",
      "## What changed?\n- a.ts\n- b.ts",
      "It calls `isReady?` now.",
      "See https://example.com/?q=1 for more.",
      "Now it reads:\n```ts\nconst a = b?\n  c : d;\n```",
      "I replaced a ? b : c.",
    ]
  ) assert.equal(canHold(statement), true, statement);
});
