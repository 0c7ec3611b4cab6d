// Runs a real agent client against a scripted model, with a scratch home, an empty environment and a
// network that holds only loopback. Needs Linux, `unshare` and `ip`.
import { fileURLToPath } from "node:url";
import type { Sandbox } from "../../../support/sandbox.ts";
import { CLIENTS, CLIENTS_FOLDER } from "./clients.ts";
import type { Request, Step } from "./model.ts";

/** Gives the agent the settings that it needs to run offline, then runs `bee hook install`. */
export async function install(box: Sandbox, agent: string, ...flags: string[]) {
  const { settings } = CLIENTS[agent];
  if (settings) box.write(`${box.home}/.${agent}/settings.json`, JSON.stringify(settings, null, 2));
  await box.ok(["hook", "install", "--agent", agent, ...flags]);
}

/** Codex's sandbox allows no commit by default. Call this before `install`. */
export function allowCommits(box: Sandbox, agent: string) {
  if (agent !== "codex") return;
  const roots = `writable_roots = ["${box.path(".git")}"]`;
  box.write(`${box.home}/.codex/config.toml`, `[sandbox_workspace_write]\n${roots}\n`);
}

interface Options {
  prompts?: string[];
  /** The steps of each subagent, under a marker in its task. */
  subagents?: Record<string, Step[]>;
  watch?: string[];
  env?: Record<string, string>;
  cwd?: string;
  /** Drives `opencode serve`. For each prompt, the main lane's requests to wait for, in all. */
  served?: number[];
}

/** Gives every request that the model got. The prompts share one conversation and one list of steps. */
export async function converse(
  box: Sandbox,
  agent: string,
  main: Step[],
  { prompts = ["do the task"], subagents = {}, watch = [], env = {}, cwd = box.repo, served }:
    Options = {},
): Promise<Request[]> {
  box.write(`${box.home}/tmp/.keep`);
  const job = {
    agent,
    program: `${CLIENTS_FOLDER}/${agent}/node_modules/${CLIENTS[agent].program}`,
    cwd,
    // BEE_HOME is left out on purpose: the installed line must find the bee folder by itself.
    env: {
      HOME: box.home,
      TMPDIR: `${box.home}/tmp`,
      PATH: `${box.folder}/bin:${CLIENTS_FOLDER}/node22/bin:/usr/bin:/bin`,
      LANG: "C.UTF-8",
      SHELL: "/bin/bash",
      DO_NOT_TRACK: "1",
      ...env,
    },
    prompts,
    lanes: { main, ...subagents },
    watch,
    served,
  };
  const stdout = await box.must([
    ...[
      "unshare",
      Deno.uid() === 0 ? "-n" : "-rn",
      "--pid",
      "--fork",
      "--kill-child",
      "--mount-proc",
    ],
    ...["sh", "-c", 'ip link set lo up && exec "$@"', "sh"],
    ...[
      Deno.execPath(),
      "run",
      "-A",
      "--no-config",
      fileURLToPath(import.meta.resolve("./inside.ts")),
    ],
  ], { stdin: JSON.stringify(job), env: { PATH: "/usr/sbin:/usr/bin:/sbin:/bin" } });
  return JSON.parse(stdout);
}

/** How often each marker stands in a request. */
export function counts({ text }: Request, ...markers: string[]) {
  return markers.map((marker) => text.split(marker).length - 1);
}

export function inLane(requests: Request[], lane = "main") {
  return requests.filter((request) => request.lane === lane);
}
