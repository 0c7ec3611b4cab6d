// What `init` changes for each agent.
import { agentNamed } from "../../agents/table.ts";
import { Forecast } from "../../forecast/forecast.ts";
import type { FileState } from "../../forecast/outcomes.ts";
import type { Section } from "../../model/rule_file.ts";
import type { RuleSet } from "../../rules/rule_set.ts";
import { estimateTokens } from "../../util/tokens.ts";
import type { FileRow } from "../files/files.ts";

/** What one agent gets from bee after `init`, in numbers of rule files. */
export interface Gain {
  /** As in `--agent`. */
  agent: string;
  /** Before, it had no hook or the rule files were not followed. */
  isNew: boolean;
  /** The files that it gets, by itself or from bee. */
  files: number;
  /** Those that only bee gives it. */
  sent: number;
  /** Those that it loads itself, and that bee sends on the occasions that it misses. */
  completed: number;
  /** The files of which it still lacks something, for a cap or for having a main file of its own. */
  lacking: number;
  /** The large files that bee sends it in every session. */
  large: { source: string; tokens: number }[];
}

/** About 8,000 characters, which is most of what Claude Code or Codex takes in one reply. */
const LARGE_TOKENS = 2000;

/** Sums up one agent's column of `bee files`. */
export function gainOf(
  ruleSet: RuleSet,
  rows: readonly FileRow[],
  agent: string,
  isNew: boolean,
): Gain {
  const inState = (state: FileState): FileRow[] =>
    rows.filter(({ agents }) => agents[agent] === state);
  const [own, sent, completed] = (["agent", "bee", "both"] as const).map(inState);
  const start = new Forecast(ruleSet, [agentNamed(agent)], []);
  const isSentAtStart = ({ key }: Section): boolean =>
    start.summaryOf(agentNamed(agent), key).sent.has("start");
  const costs = ruleSet.followedFiles()
    .filter(({ source, applicability }) =>
      applicability.paths.length === 0 && sent.some((row) => row.source === source)
    )
    .map(({ source, sections }) => ({
      source,
      tokens: sections.filter(isSentAtStart).reduce(
        (sum, { text }) => sum + estimateTokens(text),
        0,
      ),
    }));
  return {
    agent,
    isNew,
    files: own.length + sent.length + completed.length,
    sent: sent.length,
    completed: completed.length,
    lacking: rows.filter(({ lacks }) => lacks[agent]).length,
    large: costs.filter(({ tokens }) => tokens >= LARGE_TOKENS),
  };
}
