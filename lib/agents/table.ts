import { BeeError } from "../core/errors.ts";
import type { Agent } from "./agent.ts";
import { claude } from "./claude.ts";
import { codex } from "./codex.ts";
import { copilot } from "./copilot.ts";
import { gemini } from "./gemini.ts";
import { qwen } from "./qwen.ts";

/** Every supported agent, the default first. */
export const AGENTS: readonly Agent[] = [claude, codex, gemini, copilot, qwen];

/** The agent of that name. */
export function agentNamed(name: string = AGENTS[0].name): Agent {
  const agent = AGENTS.find((known) => known.name === name);
  if (agent) return agent;
  const names = AGENTS.map((known) => known.name).join(", ");
  throw new BeeError("usage", `Unknown agent '${name}': use one of ${names}.`);
}
