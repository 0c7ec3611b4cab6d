import { BeeError } from "../util/errors.ts";
import type { Agent } from "./agent.ts";
import { claude } from "./claude/adapter.ts";
import { codex } from "./codex/adapter.ts";
import { copilot } from "./copilot/adapter.ts";
import { cursor } from "./cursor/adapter.ts";
import { gemini } from "./gemini/adapter.ts";
import { opencode } from "./opencode/adapter.ts";
import { pi } from "./pi/adapter.ts";
import { qwen } from "./qwen/adapter.ts";

/** Every supported agent, the default first. */
export const AGENTS: readonly Agent[] = [
  claude,
  codex,
  gemini,
  copilot,
  qwen,
  opencode,
  cursor,
  pi,
];

/** The agent of that name. */
export function agentNamed(name: string = AGENTS[0].name): Agent {
  const agent = AGENTS.find((known) => known.name === name);
  if (agent) return agent;
  const names = AGENTS.map((known) => known.name).join(", ");
  throw new BeeError("usage", `Unknown agent '${name}': use one of ${names}.`);
}
