// A conversation whose tool calls really happen, unless the hook refuses them.
import { DIALECTS, Talk } from "./dialects.ts";

let count = 0;

/** File times are coarser than the clock, and a hook call in this process is quicker than their step. */
export const tick = () => new Promise((done) => setTimeout(done, 11));

const RESULTS = {
  claude: (code) =>
    code === 0
      ? { hook_event_name: "PostToolUse", tool_response: { stdout: "" } }
      : { hook_event_name: "PostToolUseFailure", error: `Exit code ${code}` },
  codex: () => ({ hook_event_name: "PostToolUse", tool_response: "" }),
  gemini: (code) => ({
    hook_event_name: "AfterTool",
    tool_response: {
      llmContent: `Output: (empty)\n${code ? `Exit Code: ${code}\n` : ""}Process Group PGID: 1`,
    },
  }),
  copilot: (code) => ({
    hook_event_name: "PostToolUse",
    tool_result: {
      result_type: "success",
      text_result_for_llm: `\n<shellId: 0 completed with exit code ${code}>`,
    },
  }),
  pi: (exit_code) => ({
    hook_event_name: "PostToolUse",
    tool_response: { isError: exit_code !== 0, structuredContent: { exit_code } },
  }),
  qwen: (code) => ({
    hook_event_name: code === 0 ? "PostToolUse" : "PostToolUseFailure",
    [code === 0 ? "tool_response" : "error"]: code === 0
      ? {
        llmContent:
          "Output: (empty)\nError: (none)\nExit Code: 0\nSignal: (none)\nProcess Group PGID: 1",
      }
      : `Output: (empty)\nError: (none)\nExit Code: ${code}\nSignal: (none)\nProcess Group PGID: 1`,
  }),
};

export class Working extends Talk {
  /** The flags of the installed hook line. */
  flags = ["--results"];
  env = {};

  override send(payload) {
    const { agent, flags, env } = this;
    return this.box.hook({ ...this.fields, ...payload }, { agent, flags, env });
  }

  /** Writes a file through the agent's write tool, by default with a new text. */
  async edit(file, content = `edit ${++count}\n`) {
    const reply = await this.write(file, content);
    if (!reply.refused) this.box.write(file, content);
    return reply;
  }

  /** Only the hook call before a shell line. `end` gives the call after it. */
  async begin(command, input = {}, tool_name = DIALECTS[this.agent].shell) {
    const call = { tool_name, tool_input: { command, ...input }, tool_use_id: `call${++count}` };
    await tick();
    const reply = await this.send({ hook_event_name: DIALECTS[this.agent].events[0], ...call });
    await tick();
    const end = async (code = 0, more = {}) => {
      const after = await this.send({ ...call, ...RESULTS[this.agent](code), ...more });
      await tick();
      return after;
    };
    return { ...reply, id: call.tool_use_id, end };
  }

  /** Runs a shell line between its two hook calls. `script` is what really runs, if that differs. */
  async run(line, script = line) {
    const { end, ...reply } = await this.begin(line);
    if (reply.refused) return reply;
    const { code } = await this.box.run(["bash", "-c", script], { env: this.env });
    const after = await end(code);
    return { ...reply, text: reply.text || after.text, code };
  }

  /** The reason for which a line would be refused, or "". The line is not run. */
  async reason(line = "git commit -am x") {
    const { refused, text } = await this.begin(line);
    return refused ? text : "";
  }

  async refuses(line) {
    return await this.reason(line) !== "";
  }

  /** The same conversation, as one of its subagents. */
  subagent(agent_id = "sub") {
    const { session_id } = this.fields;
    const own = this.agent === "copilot" && { session_id: agent_id, parent_agent_id: session_id };
    return new Working(this.box, this.agent, { session_id, agent_id, ...own });
  }
}

/**
 * Commits a rule file with these checks, some sources, and a Makefile whose `test` fails while there
 * is a file `broken`. Gives a conversation that has had its first prompt.
 */
export async function workOn(box, checks, files = {}, agent = "claude") {
  const rules = [checks].flat().map((keys, at) => `- Rule ${at + 1}.\n  <!-- bee: ${keys} -->\n`);
  const all = {
    "AGENTS.md": rules.join(""),
    Makefile: "test:\n\t@test ! -e broken\n",
    ".gitignore": "broken\nbuild/\n.env\n",
    "README.md": "read me\n",
    "a.ts": "a\n",
    "b.ts": "b\n",
    ...files,
  };
  for (const [file, text] of Object.entries(all)) box.write(file, text);
  await box.commit();
  const talk = new Working(box, agent);
  await talk.start();
  await talk.prompt();
  return talk;
}
