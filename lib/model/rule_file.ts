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
  /** null for what has no line, such as an item of a JSON export. */
  line: number | null;
  /** A sentence. */
  reason: string;
}

/** One rule file, with the files that it includes. */
export interface RuleFile {
  /**
   * Relative to the work tree's root, under the name by which it was found: a link keeps its own. In a folder
   * of `ruleFolders` outside the work tree, it is absolute.
   */
  source: string;
  format: Format;
  /** Its package, "" for the root. */
  folder: string;
  /** Its size, without included files. */
  bytes: number;
  /** As written under the key that its own format reads, before any package prefix. */
  globs: string[];
  applicability: Applicability;
  /** Why its front matter switches it off, as a sentence. */
  offReason?: string;
  /** Its front matter reserves it for code review, so no coding agent loads it. */
  forReview?: boolean;
  /** For a main file of one short paragraph, the other main file that it sends the reader to. */
  pointsTo?: Format;
  /** In reading order, with those of the files that it includes by `@file`. */
  sections: Section[];
  /** Its checks, with those of the files that it includes. */
  checks: FileCheck[];
  badChecks: BadCheck[];
  /** Each `@file` that was left out. */
  skipped: Skipped[];
  /** A sentence for each glob that could not be used. */
  refusedGlobs: string[];
  /** Likely mistakes in it, and in the files that it includes. */
  warnings: FileWarning[];
  /** Why the file could not be read, as a sentence with file and line. Then it has no sections. */
  error?: string;
  /** The line that `error` names, if any. */
  errorLine?: number;
  /** It represents an entry of `ruleFolders` that has no rule file, and `error` says why. */
  isMissingFolder?: boolean;
}

/** Something on a line of a rule file that is likely a mistake. */
export interface FileWarning {
  /** Its kind, as in the warnings of `check`. */
  code: "front_matter" | "unread_check" | "mixed_triggers" | "bad_encoding" | "drifted_copy";
  /** The file that has it, relative to the root. */
  source: string;
  /** The line. */
  line: number;
  /** A sentence that starts with the file and the line. */
  message: string;
}

/** A part of a rule file that is sent as one rule. No two of one file share an id or a key. */
export interface Section {
  /** Eight hex digits from `source`, the heading and the place under it. */
  id: string;
  /** A short hash that is equal for the same guidance in two files. */
  key: string;
  /** Its key with the file's title included, which matches a copy under an ordinary heading. */
  titledKey?: string;
  /** Exactly the text that an import would store. */
  text: string;
  /** The headings, as an import hashes them into `imported.section`. */
  title: string;
  /** The headings that its id comes from. Sections of one file that share them differ by place. */
  heading: string;
  /** The real file that holds it, relative to the root, with links resolved. */
  source: string;
  /** It came through an `@file`. */
  included: boolean;
  /** Its first and last line. */
  line: number;
  endLine: number;
  /** Where it ends in its file's bytes on disk. Codex cuts files at a byte count. */
  endByte: number;
  /** Its characters without the repeated headings and lead-ins. */
  size: number;
}

/** An agent's own ways to touch a file: its read, write and list tools, or `cat` and `grep`. */
export type NativeTool = "read" | "write" | "list" | "print";

/** A rule that is read from a rule file where it is. */
export interface FollowedRule extends Omit<Rule, "layer"> {
  /** It is stored in no layer. */
  layer: "file";
  /** The file that holds it, relative to the root. */
  source: string;
  /** Its first line there. */
  line: number;
  /** Its last line there. */
  endLine: number;
  /** The heading directly above it, unless that is the file's title. */
  heading?: string;
  /** The id under which it was once imported. */
  formerId?: string;
}

/** A stored rule, or a followed one. */
export type AnyRule = Rule | FollowedRule;

/** The sections of some rule files, each once however many of the files lead to it. */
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
  /** Eight hex digits from its folder and its values. */
  id: string;
  /** The sentence. */
  text: string;
  settings: CheckSettings;
  /** The real file that holds it, relative to the root, and the lines of the comment. */
  source: string;
  line: number;
  endLine: number;
}

/** A `<!-- bee: … -->` comment that cannot be read. */
export interface BadCheck {
  /** The real file that holds it, relative to the root. */
  source: string;
  /** Its first line there. */
  line: number;
  /** What is wrong, and the fix. */
  cause: string;
}

/** What a rule checks, and how. */
export function checkSettings(rule: CheckSettings): CheckSettings {
  return { paths: rule.paths, gate: rule.gate, deny: rule.deny, ...mapChecks((key) => rule[key]) };
}

/** Whether two rules check the same, in the same way. */
export function sameSettings(a: CheckSettings, b: CheckSettings): boolean {
  return JSON.stringify(checkSettings(a)) === JSON.stringify(checkSettings(b));
}
