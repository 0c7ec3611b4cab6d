import type { GlobPath } from "../glob/match.ts";
import type { Rule } from "../model/item.ts";

/** A file that a hook call concerns. */
export interface TouchedFile {
  /** The name to show. */
  name: string;
  /** From the root of the project whose rules look at it. */
  path: GlobPath;
  how: "write" | "read";
}

/** What the agent is doing, as the rules of one project see it. */
export interface Action {
  files: TouchedFile[];
}

/** One way in which an action makes a rule fire. */
export interface Hit {
  /** The file concerned. */
  file: string;
  /** Tells this attempt from others. A gate lets an attempt pass that it has refused before. */
  attempt: string;
  /** Trying it again opens the gate for every other attempt too. */
  opensGate: boolean;
  /** Nothing is being changed yet, so it refuses nothing. */
  early: boolean;
  /** Under a cap, the higher goes first. */
  narrowness: number;
}

/** One kind of thing that makes a rule fire. */
export interface Trigger {
  /** The rule's patterns of this kind; none if it has no such trigger. */
  patterns(rule: Rule): readonly string[];
  /** How an action fires a rule that has patterns. */
  fire(rule: Rule, action: Action): Hit[];
  /** What fires the rule, in words: "a write to src/**". */
  describe(rule: Rule): string;
}
