// What writes cost, for a `budget` that was given no file.
import type { Agent } from "../../agents/agent.ts";
import { type Session, total, USUAL } from "../../forecast/cost.ts";
import { samplePaths } from "../../match/glob/match.ts";
import type { Item } from "../../model/item.ts";
import type { RuleSet } from "../../rules/rule_set.ts";

/** The estimated tokens that a conversation's first write to a file brings. */
export interface TypicalWrites {
  /** How many files were tried: one for each different list of globs, up to a limit. */
  files: number;
  /** The tokens of the middle one. */
  median: number;
  /** The costliest of them. */
  most: { path: string; tokens: number };
  /** A whole conversation with these many writes, spread over those files, in the mode in force. */
  conversation: { writes: number; tokens: number };
}

const MAX_FILES = 50;

/** Tries a write to a file of each item; null if none brings anything. */
export function typicalWrites(
  ruleSet: RuleSet,
  agent: Agent,
  items: readonly Pick<Item, "paths">[],
  talk: Pick<Session, "prompt" | "turns">,
): TypicalWrites | null {
  const all = [...new Set(items.flatMap(({ paths }) => paths.flatMap(samplePaths).slice(0, 1)))];
  const step = Math.ceil(all.length / MAX_FILES);
  const samples = all.filter((_, at) => at % step === 0).map((path) => ({ path }));
  const tokensOf = (session: Session): number =>
    total(ruleSet, agent, ruleSet.config.delivery, session).tokens;
  const start = tokensOf({ turns: 0, writes: 0, samples: [] });
  const costs = samples
    .map(({ path }) => ({
      path,
      tokens: tokensOf({ turns: 0, writes: 1, samples: [{ path }] }) - start,
    }))
    .sort((a, b) => b.tokens - a.tokens);
  if (!costs[0]?.tokens) return null;
  const { writes } = USUAL;
  return {
    files: costs.length,
    median: costs[Math.floor((costs.length - 1) / 2)].tokens,
    most: costs[0],
    conversation: { writes, tokens: tokensOf({ ...talk, writes, samples }) },
  };
}
