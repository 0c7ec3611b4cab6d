// A rule file that an agent or an editor reads, as bee understands it.
import { type CheckFields, mapChecks } from "./checks.ts";
import type { Format } from "./formats.ts";
import type { Note, Rule } from "./item.ts";

/** When the rules of a file apply. */
export type Applicability = Pick<Rule, "scope" | "paths" | "enabled">;

/** Something in a file that did not become a rule, and why. */
export interface Skipped {
  /** The file. */
  source: string;
  /** The line number, or null if there is none, as for an item of a JSON export. */
  line: number | null;
  /** A sentence. */
  reason: string;
}

/** One rule file, with the files that it includes. */
export interface RuleFile {
  /**
   * The path at which the file was found, relative to the work tree's root, with links not
   * resolved. The path is absolute for a file in a `ruleFolders` folder outside the work tree.
   */
  source: string;
  format: Format;
  /** The folder that the file applies to, "" for the root. */
  folder: string;
  /** Its size, without included files. */
  bytes: number;
  /** The globs as written in the front matter, before `folder` is prefixed. */
  globs: string[];
  applicability: Applicability;
  /** If the front matter disables the file, a sentence that says why. */
  offReason?: string;
  /** Its front matter reserves it for code review, so no coding agent loads it. */
  forReview?: boolean;
  /** For a main file of one short paragraph, the other main file that it sends the reader to. */
  pointsTo?: Format;
  /** The file's sections in reading order, including the sections of files included by `@file`. */
  sections: Section[];
  /** The file's checks, including the checks of included files. */
  checks: FileCheck[];
  badChecks: BadCheck[];
  /** Each `@file` that was left out. */
  skipped: Skipped[];
  /** A sentence for each glob that could not be used. */
  refusedGlobs: string[];
  /** Likely mistakes in the file, and in the files that it includes. */
  warnings: FileWarning[];
  /** Why the file could not be read, as a sentence with file and line. Then it has no sections. */
  error?: string;
  /** The line that `error` names, if any. */
  errorLine?: number;
  /** This is not a real file, but a `ruleFolders` entry that has no rule file. `error` says why. */
  isMissingFolder?: boolean;
}

/** Something on a line of a rule file that is likely a mistake. */
export interface FileWarning {
  /** Its kind, as in the warnings of `check`. */
  code: "front_matter" | "unread_check" | "mixed_triggers" | "bad_encoding" | "drifted_copy";
  /** The file with the mistake, relative to the root. */
  source: string;
  /** The line. */
  line: number;
  /** A sentence that starts with the file and the line. */
  message: string;
}

/** A part of a rule file that is sent as one rule. Ids and keys are unique within a file. */
export interface Section {
  /**
   * Eight hex digits, hashed from `source`, the heading and the section's position under that
   * heading.
   */
  id: string;
  /** A short hash that is equal for the same guidance in two files. */
  key: string;
  /**
   * `key`, computed with the file's title included. It matches a copy that has the title as an
   * ordinary heading.
   */
  titledKey?: string;
  /** Exactly the text that an import would store. */
  text: string;
  /** The headings, as an import hashes them into `imported.section`. */
  title: string;
  /**
   * The headings that `id` is hashed from. Sections with the same headings are told apart by
   * position.
   */
  heading: string;
  /** The file that contains the section, relative to the root, with links resolved. */
  source: string;
  /** The section comes from a file that was included by `@file`. */
  included: boolean;
  /** Its first and last line. */
  line: number;
  endLine: number;
  /**
   * The byte offset at which the section ends in its file. Codex truncates files at a byte count.
   */
  endByte: number;
  /** The section's length in characters, without the repeated headings and lead-ins. */
  size: number;
}

/** An agent's own ways to touch a file: its read, write and list tools, or `cat` and `grep`. */
export type NativeTool = "read" | "write" | "list" | "print";

/** A rule that is read directly from a rule file, rather than stored by bee. */
export interface FollowedRule extends Omit<Rule, "layer"> {
  /** A followed rule is not stored in any layer. */
  layer: "file";
  /** The file that contains the rule, relative to the root. */
  source: string;
  /** The rule's first line in that file. */
  line: number;
  /** The rule's last line in that file. */
  endLine: number;
  /** The heading directly above the rule, unless that is the file's title. */
  heading?: string;
  /** The id that the rule had when it was imported earlier. */
  formerId?: string;
}

/** A stored rule, or a followed one. */
export type AnyRule = Rule | FollowedRule;

/** The sections of the given files. A section that several files include appears once. */
export function sectionsIn(files: readonly RuleFile[]): Section[] {
  return [
    ...new Map(files.flatMap(({ sections }) => sections.map((one) => [one.id, one]))).values(),
  ];
}

/** A note, a stored rule, or a followed one. */
export type AnyItem = Note | AnyRule;

/** What a `<!-- bee: … -->` comment asks for, with its paths relative to the root. */
export type CheckSettings = CheckFields & Pick<Rule, "paths" | "gate" | "deny">;

/** A check that is written as a comment in a rule file. */
export interface FileCheck {
  /** Eight hex digits, hashed from the check's folder and values. */
  id: string;
  /** The sentence that the comment is attached to. */
  text: string;
  settings: CheckSettings;
  /** The real file that contains the comment, relative to the root, and the comment's lines. */
  source: string;
  line: number;
  endLine: number;
}

/** A `<!-- bee: … -->` comment that cannot be read. */
export interface BadCheck {
  /** The real file that contains the comment, relative to the root. */
  source: string;
  /** The comment's first line in that file. */
  line: number;
  /** What is wrong, and the fix. */
  cause: string;
}

/** What a rule checks, and how. */
export function checkSettings(rule: CheckSettings): CheckSettings {
  return { paths: rule.paths, gate: rule.gate, deny: rule.deny, ...mapChecks((key) => rule[key]) };
}

/** Whether two rules have the same paths, mode and check fields. */
export function sameSettings(a: CheckSettings, b: CheckSettings): boolean {
  return JSON.stringify(checkSettings(a)) === JSON.stringify(checkSettings(b));
}
