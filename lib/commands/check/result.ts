// The options and the result of `check`.
import type { Surface } from "../../model/config.ts";
import type { Kind, Reason } from "../../model/log_record.ts";

/** What to check. */
export interface CheckOptions {
  /**
   * Ignore personal items, overrides and settings, including the agents' own settings, as CI does.
   */
  shared?: boolean;
  /** The most estimated tokens that one block may have. */
  maxTokens?: number;
  /** Also run the checks on what changed since the merge base with this branch or commit. */
  base?: string;
  /** Run the checks on what is staged, and nothing else. */
  staged?: boolean;
  /** A warning fails the check too. */
  strict?: boolean;
}

/** What findings and warnings have in common. */
export interface CheckRemark {
  /** The id of the rule or note concerned, if any. If there are several, the first. */
  id: string | null;
  /** What is wrong, as a sentence. */
  message: string;
  /**
   * The file that breaks a rule, or an example file for a problem with writes. Relative to the
   * root.
   */
  path?: string;
  /** The file of the repository that holds the rule or the fault. Relative to the root. */
  source?: string;
  /** The line in `source`, or for a broken or exempted rule in `path`. */
  line?: number;
  /** The short id of the commit whose message breaks a rule. */
  commit?: string;
  /** For a warning about a glob that matches nothing: the glob. */
  glob?: string;
}

/** Something that should fail a build. */
export interface CheckFinding extends CheckRemark {
  /** The kind of finding. */
  code:
    | "rule_broken"
    | "rule_starves"
    | "glob_unmatched"
    | "bad_pattern"
    | "bad_check"
    | "damaged_file"
    | "newer_format"
    | "sparse_checkout"
    | "rule_folder_missing"
    | "rule_files_too_large"
    | "over_max_tokens";
}

/** Something to look at, which does not fail a build. */
export interface CheckWarning extends CheckRemark {
  /** The kind of warning. */
  code:
    | "rule_broken"
    | "glob_unmatched"
    | "glob_refused"
    | "front_matter"
    | "unread_check"
    | "mixed_triggers"
    | "bad_encoding"
    | "drifted_copy"
    | "unreadable_rule_file"
    | "rule_file_withheld"
    | "files_sampled"
    | "over_max_tokens"
    | "override_unmatched"
    | "source_changed"
    | "unknown_key"
    | "skipped_file"
    | "stale_reference"
    | "history_not_checked"
    | "run_not_checked"
    | "file_not_checked"
    | "branch_unknown"
    | "duplicate_check"
    | "protected_changed"
    | "rule_exempted"
    | "check_changed";
}

/** The largest block of one surface, and every item that any block of that surface withholds. */
export interface CheckedSurface {
  /** When the block is sent. */
  surface: Surface;
  /** The estimated tokens of the largest block, including followed rules. */
  tokens: number;
  /** The withheld items, without duplicates. */
  withheld: {
    /** A rule or a note. */
    kind: Kind;
    /** The item's id. */
    id: string;
    /** The cap that withholds the item. */
    reason: Reason;
  }[];
  /** On a write, the file with the largest block. */
  path?: string;
}

/** How much was checked, and found. */
export interface CheckCounts {
  /**
   * The number of stored and followed rules. An imported rule that its followed file supersedes
   * counts once.
   */
  rules: number;
  /** How many of the rules are followed. */
  followed: number;
  /** The `<!-- bee: … -->` checks, which count among `rules` too, followed or not. */
  checks: number;
  /** Stored notes. */
  notes: number;
  /** Tracked files. */
  files: number;
  /** The length of `findings`. */
  findings: number;
  /** The length of `warnings`. */
  warnings: number;
  /** With `base` or `staged`, the content rules that are on. */
  contentRules?: number;
  /** With `base` or `staged`, the added lines of the files that those rules watch. */
  addedLines?: number;
}

/** The result of `check`. */
export interface Check {
  /** There is no finding, and with `strict` no warning. */
  ok: boolean;
  /** The problems that should fail a build. */
  findings: CheckFinding[];
  /** The problems that should not fail a build. */
  warnings: CheckWarning[];
  /** How much was checked, and found. */
  counts: CheckCounts;
  /** Session start, a prompt and a write. None with `staged`. */
  surfaces: CheckedSurface[];
}

/** The findings and warnings from one part of `bee check`. */
export type Remarks = Partial<Pick<Check, "findings" | "warnings">>;
