import type { GlobPath } from "../glob/match.ts";
import type { Rule } from "../model/item.ts";
import type { OwnTool } from "../model/rule_file.ts";
import type { SimpleCommand } from "../shell/read.ts";

/** A file that a hook call concerns. */
export interface TouchedFile {
  /** The name to show. */
  name: string;
  /** From the root of the project whose rules look at it, as it is spelled and ready for globs. */
  relative: string;
  path: GlobPath;
  how: "write" | "read" | "name";
  /** The agent's own tool that touches it, if any. */
  tool?: OwnTool;
  /** The lines that a write adds, where its text is known. Worked out on first use. */
  added?(): readonly string[];
}

/** What the agent is doing, as the rules of one project see it. */
export interface Action {
  files: TouchedFile[];
  commands: readonly SimpleCommand[];
}

/** One way in which an action makes a rule fire. */
export interface Hit {
  /** The file concerned, if there is one. */
  file?: string;
  /** Tells this attempt from others. A gate lets an attempt pass that it has refused before. */
  attempt: string;
  /** Nothing is being changed yet, so it refuses nothing. */
  early: boolean;
  /**
   * The command or the line that breaks the rule. Such an attempt is judged by itself, where trying
   * one file again opens a path's gate for all.
   */
  breach?: string;
  /** Under a cap, the higher goes first. */
  narrowness: number;
}

/** One kind of thing that makes a rule fire. */
export interface Trigger {
  /** The rule's patterns of this kind; none if it has no such trigger. */
  patterns(rule: Rule): readonly string[];
  /** Loads what `fire` needs for this action. It throws if a pattern is of no use. */
  prepare?(rule: Rule, action: Action): Promise<void>;
  /** How an action fires a rule that has patterns. */
  fire(rule: Rule, action: Action): Hit[];
  /** What fires the rule, in words: "a write to src/**". */
  describe(rule: Rule): string;
}

/** One call is judged by this many attempts of a rule, so that its context stays small. */
export const MAX_ATTEMPTS = 100;
