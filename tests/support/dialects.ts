// One conversation with the hook, in the payloads of any agent.
import type { Sandbox } from "./sandbox.ts";

const CLAUDE = {
  prompt: "UserPromptSubmit",
  events: ["PreToolUse"],
  write: (file_path, content) => ["Write", { file_path, content }],
  read: (file_path) => ["Read", { file_path }],
  shell: "Bash",
};
const GEMINI = {
  prompt: "BeforeAgent",
  events: ["BeforeTool", "AfterTool"],
  write: (file_path, content) => ["write_file", { file_path, content }],
  read: (file_path) => ["read_file", { file_path }],
  shell: "run_shell_command",
};

export const DIALECTS = {
  claude: CLAUDE,
  codex: {
    ...CLAUDE,
    write: (path, content) => ["apply_patch", {
      command: `*** Begin Patch\n*** Add File: ${path}\n${
        content.replace(/^/gm, "+")
      }\n*** End Patch`,
    }],
    read: (path) => ["Bash", { command: `cat ${path}` }],
  },
  gemini: GEMINI,
  copilot: {
    ...CLAUDE,
    write: (path, file_text) => ["Write", { path, file_text }],
    read: (path) => ["Read", { path }],
  },
  qwen: { ...GEMINI, prompt: CLAUDE.prompt, events: ["PreToolUse", "PostToolUse"] },
  pi: {
    prompt: CLAUDE.prompt,
    events: ["PreToolUse", "PostToolUse"],
    write: (path, content) => ["write", { path, content }],
    read: (path) => ["read", { path }],
    shell: "bash",
  },
};

let conversations = 0;

export class Talk {
  fields;

  /** `fields` go into every payload. */
  constructor(readonly box: Sandbox, readonly agent = "claude", fields = {}) {
    this.fields = { session_id: `talk${++conversations}`, ...fields };
  }

  send(payload) {
    return this.box.hook({ ...this.fields, ...payload }, { agent: this.agent });
  }

  async start(source = "startup") {
    return (await this.send({ hook_event_name: "SessionStart", source })).text;
  }

  async prompt(prompt = "go on") {
    return (await this.send({ hook_event_name: DIALECTS[this.agent].prompt, prompt })).text;
  }

  /** The end of a turn. Gives the message that sends the agent back, or "". */
  async finish(more = {}) {
    const hook_event_name = this.agent === "gemini" ? "AfterAgent" : "Stop";
    return (await this.send({ hook_event_name, stop_hook_active: false, ...more })).text;
  }

  /** The hooks around one tool call. */
  async tool(tool_name, tool_input) {
    let reply;
    for (const hook_event_name of DIALECTS[this.agent].events) {
      reply = await this.send({ hook_event_name, tool_name, tool_input });
      if (reply.refused) break;
    }
    return reply;
  }

  write(file, content = "x") {
    return this.tool(...DIALECTS[this.agent].write(this.box.path(file), content));
  }

  read(file) {
    return this.tool(...DIALECTS[this.agent].read(this.box.path(file)));
  }

  shell(command) {
    return this.tool(DIALECTS[this.agent].shell, { command });
  }
}

/** Runs a cure as a user would paste it. */
export function paste(box: Sandbox, line: string) {
  return box.must(["sh", "-c", line.replaceAll(/(^|&& )bee /g, `$1${box.program.join(" ")} `)]);
}
