// Words the comments that the clauses of one file call for.
import { matchesCommand } from "../../match/shell/pattern.ts";
import { BeeError } from "../../util/errors.ts";
import { type Clause, clausesOf } from "./clauses.ts";
import { forbiddenPattern, neededPatterns } from "./command_patterns.ts";
import type { Paragraph, Prose } from "./paragraphs.ts";
import type { FolderFiles } from "./path_globs.ts";
import { MOMENTS } from "./phrases.ts";

/** A comment, and the paragraph under which it belongs. */
export interface Proposal {
  paragraph: Paragraph;
  comment: string;
}

/** What the rule file is for. */
export interface Surroundings {
  /** Listed on first use: most rule files need none. */
  files(): FolderFiles;
  /** It has globs of its own, which an obligation without a `path` takes. */
  hasGlobs: boolean;
}

/** The keys of one comment, in order. No value holds a quote. */
type Keys = Record<string, readonly string[]>;

/** The proposals for one file, from no more than `most` clauses. */
export function proposalsFor(prose: Prose, around: Surroundings, most: number): Proposal[] {
  const found = prose.paragraphs
    .flatMap((paragraph) => clausesOf(paragraph).map((clause) => ({ paragraph, clause })))
    .slice(0, most);
  const forbidden = new Set(
    found.flatMap(({ clause }) => clause.demand === "require" ? [] : clause.commands),
  );
  const shown = [...new Set(prose.code.map((code) => code.replace(/\s#.*/, "").trim()))]
    .filter((code) => !forbidden.has(code)).map((code) => code.split(/\s+/));
  return found.flatMap(({ paragraph, clause }) => {
    const checks = clause.demand === "require"
      ? obligations(clause, around)
      : clause.demand === "protect"
      ? protections(clause, around.files())
      : prohibitions(clause, shown);
    return checks.map((keys) => ({ paragraph, comment: commentOf(keys) }));
  });
}

/** @param shown The other commands in the file. One that the file itself uses must not be refused. */
function prohibitions({ commands, demand, directly }: Clause, shown: string[][]): Keys[] {
  const patterns = commands
    .flatMap((code) => forbiddenPattern(code, demand === "forbid" && !directly) ?? [])
    .filter((pattern) => !mayMatchAny(pattern, shown));
  // These only read the stash.
  const unless = patterns.includes("git stash") ? ["stash (list|show)"] : [];
  return patterns.length > 0 ? [{ command: [...new Set(patterns)], unless }] : [];
}

function mayMatchAny(pattern: string, commands: string[][]): boolean {
  try {
    return commands.some((words) => matchesCommand(pattern, { words, text: "" }));
  } catch (error) {
    if (error instanceof BeeError) return true;
    throw error;
  }
}

function protections({ paths }: Clause, files: FolderFiles): Keys[] {
  const path = paths.flatMap((code) => files.globOf(code) ?? []);
  return path.length > 0 ? [{ path }] : [];
}

function obligations(clause: Clause, { files, hasGlobs }: Surroundings): Keys[] {
  const moments = (clause.before?.split(/ or | and |\//i) ?? [])
    .map((words) => MOMENTS.find(([known]) => known.test(words))?.[1]);
  const named = clause.language
    ? [files().globOfLanguage(clause.language)]
    : clause.paths.map((code) => files().globOf(code));
  if (moments.includes(undefined) || named.includes(undefined)) return [];
  const steps = clause.commands.flatMap((code) => code.split(" && ")).map(neededPatterns);
  if (clause.isChoice && (steps.includes(undefined) || steps.length > clause.commands.length)) {
    return [];
  }
  const known = steps.filter((patterns) => patterns !== undefined);
  return (clause.isChoice ? [known.flat()] : known).map((patterns) => ({
    path: named.length > 0 || hasGlobs
      ? named as string[]
      : [files().mainSources(patterns[0].split(" ")[0])],
    "needs-run": patterns,
    before: [...new Set(moments.flat() as string[])],
  }));
}

function commentOf(keys: Keys): string {
  const pairs = Object.entries(keys).flatMap(([key, values]) =>
    values.map((value) => `${key}="${value}"`)
  );
  return `<!-- bee: ${pairs.join(" ")} -->`;
}
