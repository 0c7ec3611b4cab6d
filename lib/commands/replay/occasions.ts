// Which checkpoints of a past conversation count for an obligation, and which can be judged.
import { eventTraits, type HookEvent } from "../../agents/agent.ts";
import type { ObligationResult } from "../../engine/obligations/obligations.ts";
import type { AnyRule } from "../../model/rule_file.ts";

/** Follows the obligations through one conversation. */
export class Occasions {
  /** A program has run that may have written files which the transcript does not show. */
  mayHaveGenerated = false;
  /** The agent ran commands that the transcript does not show. */
  hasUnreadCalls = false;
  /** For each rule and kind of checkpoint, the latest change that has been counted. */
  readonly #counted = new Map<string, number>();

  /** The obligations for which an event is a checkpoint after a matching change. */
  at(
    event: HookEvent,
    { verdicts, unmet }: ObligationResult,
  ): Record<"judged" | "unjudged", AnyRule[]> {
    const found = { judged: new Set<AnyRule>(), unjudged: new Set<AnyRule>() };
    for (const { rule, hits, latestChange, isUnjudged } of verdicts) {
      const key = `${rule.id} ${!!eventTraits(event).tool}`;
      const isTold = unmet.some(([other]) => other === rule);
      // If the agent is not told about an unmet requirement now, count it later, when the agent is
      // told.
      if (hits.length > 0 ? !isTold : latestChange <= (this.#counted.get(key) ?? 0)) continue;
      if (latestChange < Infinity) this.#counted.set(key, latestChange);
      found[isUnjudged || (isTold && this.mayBeMetUnseen(rule)) ? "unjudged" : "judged"].add(rule);
    }
    return { judged: [...found.judged], unjudged: [...found.unjudged] };
  }

  /** Whether a need may be met in a way that the transcript does not show: by an older file, or a generator. */
  mayBeMetUnseen({ needsFile, needsChange }: AnyRule): boolean {
    return this.hasUnreadCalls || needsFile.length > 0 ||
      (needsChange.length > 0 && this.mayHaveGenerated);
  }
}
