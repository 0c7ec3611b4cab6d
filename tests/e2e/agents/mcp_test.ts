// Writes and shell lines through a real MCP server, whose tools each client names in its own way.
import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { test } from "../../support/sandbox.ts";
import { CLIENTS } from "./support/clients.ts";
import { converse, inLane } from "./support/converse.ts";
import { arrivals, headed, init } from "./support/project.ts";
import { recordEvents } from "./support/recorder.ts";

const command = Deno.execPath();
const args = [
  "run",
  "-A",
  "--no-config",
  fileURLToPath(import.meta.resolve("./support/mcp_server.ts")),
];
const servers = (more = {}) => ({ mcpServers: { disk: { command, args, ...more } } });

/** The tool's name, and the files in the home folder that make it known and allowed. */
const SET_UPS = {
  claude: [{ tool: "mcp__disk__write_file" }, {
    ".claude.json": servers({ alwaysLoad: true }),
    ".claude/settings.json": { permissions: { allow: ["mcp__disk"] } },
  }],
  codex: [{ namespace: "mcp__disk", tool: "write_file" }, {
    ".codex/config.toml": `[mcp_servers.disk]
      command = ${JSON.stringify(command)}
      args = ${JSON.stringify(args)}
      required = true
      default_tools_approval_mode = "approve"`,
  }],
  gemini: [{ tool: "mcp_disk_write_file" }, {
    ".gemini/settings.json": { ...CLIENTS.gemini.settings, ...servers() },
  }],
  copilot: [{ tool: "disk-write_file" }, { ".copilot/mcp-config.json": servers({ tools: ["*"] }) }],
  qwen: [{ tool: "mcp__disk__write_file" }, {
    ".qwen/settings.json": { ...CLIENTS.qwen.settings, ...servers({ alwaysLoadTools: true }) },
  }],
  opencode: [{ tool: "disk_write_file" }, {
    ".config/opencode/opencode.json": {
      mcp: { disk: { type: "local", command: [command, ...args] } },
    },
  }],
  pi: [{ tool: "mcp__disk__write_file" }, {
    ".pi/agent/mcp.json": servers({ exposure: "direct" }),
  }],
};

function inHome(box, files) {
  return Object.fromEntries(
    Object.entries(files).map((
      [file, data],
    ) => [`${box.home}/${file}`, typeof data === "string" ? data : JSON.stringify(data)]),
  );
}

for (const [agent, [tool, files]] of Object.entries(SET_UPS)) {
  test(`${agent}'s MCP write meets a content rule, and brings its path rule`, async (box) => {
    await box.seed([{ text: "M_content", scope: "match", content: [": any"], gate: true }]);
    await init(box, agent, {
      ".claude/rules/ts.md": headed("paths", "*.ts", "M_path"),
      ...inHome(box, files),
    });
    const path = box.path("a.ts");
    const steps = ["let a: any;", "let a: 1;"].map((content) => ({
      calls: [{ ...tool, args: { path, content } }],
    }));
    const requests = inLane(await converse(box, agent, steps, { watch: [path] }));
    assert.deepEqual(requests.map(({ existing }) => existing), [[], [], [path]]);
    assert.equal(arrivals([requests[2]])[0], "content path");
    assert.match(requests[1].text, /matched: a.ts: let a: any;/);
  });

  test(`${agent} reports the end of a line in an MCP shell tool`, async (box) => {
    await init(box, agent, inHome(box, files));
    const recorded = await recordEvents(box, agent);
    const shell = { ...tool, tool: tool.tool.replace("write_file", "run_command") };
    await converse(
      box,
      agent,
      ["true", "false"].map((command) => ({ calls: [{ ...shell, args: { command } }] })),
    );
    const seen = recorded().filter(({ call }) => call?.shell)
      .map(({ call, result }) => `${call.shell.line} ${result?.status ?? "starts"}`);
    // These two fire no event after an MCP tool's error.
    const failure = /codex|opencode/.test(agent) ? [] : ["false failure"];
    assert.deepEqual(seen, ["true starts", "true unknown", "false starts", ...failure]);
  });
}
