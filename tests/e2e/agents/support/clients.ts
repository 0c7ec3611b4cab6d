// How to start each real client against the scripted model, and how its model calls its tools.

export const CLIENTS_FOLDER = Deno.env.get("AGENT_CLIENTS") ??
  `${Deno.env.get("TMPDIR") ?? "/tmp"}/agent-clients`;

const ARCH = Deno.build.arch === "x86_64" ? "x64" : "arm64";
const call = (tool: string, args: object) => ({ calls: [{ tool, args }] });
const quiet = { privacy: { usageStatisticsEnabled: false }, general: { enableAutoUpdate: false } };

/** `args` takes the model's address, the prompt, and whether to go on with the last conversation. */
export const CLIENTS = {
  claude: {
    program: `@anthropic-ai/claude-code-linux-${ARCH}/claude`,
    env: (url) => ({
      ANTHROPIC_API_KEY: "dummy",
      ANTHROPIC_BASE_URL: url,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    }),
    args: (_url, prompt, resume) => [
      ...["-p", prompt, ...resume ? ["--continue"] : []],
      ...["--permission-mode", "acceptEdits", "--allowedTools", "Bash"],
    ],
    write: (file_path) => call("Write", { file_path, content: "x\n" }),
    read: (file_path) => call("Read", { file_path }),
    shell: (command) => call("Bash", { command }),
    subagent: (prompt) =>
      call("Agent", {
        description: "part",
        prompt,
        subagent_type: "general-purpose",
        run_in_background: false,
      }),
  },
  codex: {
    program: ".bin/codex",
    env: () => ({ MOCK_KEY: "dummy" }),
    args: (url, prompt, resume) => [
      ..."exec --trust --dangerously-bypass-hook-trust -s workspace-write -m gpt-5.5".split(" "),
      ...[
        'model_provider="mock"',
        `model_providers.mock={name="mock",base_url="${url}/v1",env_key="MOCK_KEY",wire_api="responses"}`,
        ..."analytics.enabled feedback.enabled check_for_update_on_startup features.plugins features.apps"
          .split(" ").map((key) => `${key}=false`),
      ].flatMap((setting) => ["-c", setting]),
      ...resume ? ["resume", "--last"] : [],
      prompt,
    ],
    write: (path) => ({
      calls: [{
        tool: "apply_patch",
        input: `*** Begin Patch\n*** Add File: ${path}\n+x\n*** End Patch\n`,
      }],
    }),
    shell: (cmd) => call("exec_command", { cmd }),
  },
  gemini: {
    program: ".bin/gemini",
    settings: { ...quiet, security: { auth: { selectedType: "gemini-api-key" } } },
    env: (url) => ({
      GEMINI_API_KEY: "dummy",
      GOOGLE_GEMINI_BASE_URL: url,
      GEMINI_TELEMETRY_ENABLED: "false",
      GEMINI_CLI_NO_RELAUNCH: "true",
      GEMINI_CLI_TRUST_WORKSPACE: "true",
    }),
    args: (_url, prompt) => ["-m", "gemini-2.5-pro", "--yolo", "-p", prompt],
    write: (file_path) => call("write_file", { file_path, content: "x\n" }),
    read: (file_path) => call("read_file", { file_path }),
    shell: (command) => call("run_shell_command", { command }),
  },
  copilot: {
    program: ".bin/copilot",
    env: (url) => ({
      COPILOT_OFFLINE: "true",
      COPILOT_AUTO_UPDATE: "false",
      COPILOT_ALLOW_ALL: "true",
      COPILOT_MODEL: "claude-sonnet-4.5",
      COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
      COPILOT_PROVIDER_API_KEY: "dummy",
      COPILOT_PROVIDER_WIRE_API: "completions",
    }),
    args: (_url, prompt) => ["--allow-all-tools", "--no-color", "-p", prompt],
    write: (path) => call("create", { path, file_text: "x\n" }),
    read: (path) => call("view", { path }),
    shell: (command) => call("bash", { command, description: "write" }),
    subagent: (prompt) =>
      call("task", { name: "part", description: "part", prompt, agent_type: "general-purpose" }),
  },
  qwen: {
    program: ".bin/qwen",
    settings: { ...quiet, memory: { enableManagedAutoMemory: false } },
    env: (url) => ({
      OPENAI_API_KEY: "dummy",
      OPENAI_BASE_URL: `${url}/v1`,
      OPENAI_MODEL: "qwen3-coder-plus",
      QWEN_TELEMETRY_ENABLED: "false",
      QWEN_CODE_NO_RELAUNCH: "true",
    }),
    args: (_url, prompt) => ["--auth-type", "openai", "--yolo", "-p", prompt],
    write: (file_path) => call("write_file", { file_path, content: "x\n" }),
    read: (file_path) => call("read_file", { file_path }),
    shell: (command) => call("run_shell_command", { command, is_background: false }),
  },
  opencode: {
    program: `opencode-linux-${ARCH}/bin/opencode`,
    env: (url) => ({
      OPENCODE_DISABLE_AUTOUPDATE: "true",
      OPENCODE_DISABLE_MODELS_FETCH: "true",
      OPENCODE_DISABLE_LSP_DOWNLOAD: "true",
      // With any plugin it installs a package at start, and would wait a minute for that to fail.
      npm_config_offline: "true",
      OPENCODE_CONFIG_CONTENT: JSON.stringify({
        provider: {
          mock: {
            npm: "@ai-sdk/openai-compatible",
            options: { baseURL: `${url}/v1`, apiKey: "dummy" },
            models: { "claude-sonnet-4-5": { limit: { context: 200_000, output: 8000 } } },
          },
        },
        enabled_providers: ["mock"],
        model: "mock/claude-sonnet-4-5",
        share: "disabled",
      }),
    }),
    args: (_url, prompt, resume) => ["run", ...resume ? ["--continue"] : [], prompt],
    write: (filePath) => call("write", { filePath, content: "x\n" }),
    read: (filePath) => call("read", { filePath }),
    shell: (command) => call("bash", { command, description: "write" }),
    subagent: (prompt) => call("task", { description: "part", prompt, subagent_type: "general" }),
  },
  pi: {
    program: ".bin/pi",
    env: () => ({ PI_OFFLINE: "1", PI_TELEMETRY: "0" }),
    /** Only a file can give it the model's address. */
    prepare(url, { HOME, PI_CODING_AGENT_DIR: folder = `${HOME}/.pi/agent` }) {
      const models = [{ id: "mock", contextWindow: 200_000 }];
      const mock = { baseUrl: `${url}/v1`, api: "openai-completions", apiKey: "dummy", models };
      Deno.mkdirSync(folder, { recursive: true });
      Deno.writeTextFileSync(`${folder}/models.json`, JSON.stringify({ providers: { mock } }));
    },
    args: (_url, prompt, resume) => [
      ..."--provider mock --model mock --approve".split(" "),
      ...[...resume ? ["--continue"] : [], "-p", prompt],
    ],
    write: (path) => call("write", { path, content: "x\n" }),
    read: (path) => call("read", { path }),
    shell: (command) => call("bash", { command }),
  },
};
