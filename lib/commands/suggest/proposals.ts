// Turns the rules in one file's paragraphs into check comments.
import { plainWord } from "../../match/shell/syntax.ts";
import { matchTask } from "../../match/shell/tasks.ts";
import { type Ban, bansIn } from "./bans.ts";
import { type Keys, readParagraph } from "./clauses.ts";
import { neededPattern } from "./command_patterns.ts";
import { mayMatch, withoutContradictions } from "./contradictions.ts";
import type { GitHook } from "./git_hooks.ts";
import { type Obligation, obligationsIn, shortcutsIn } from "./obligations.ts";
import type { Paragraph, Prose } from "./paragraphs.ts";
import type { FolderFiles } from "./path_globs.ts";
import { conventionsIn } from "./topics.ts";

/** A comment, and the paragraph under which it belongs. */
export interface Proposal {
  paragraph: Paragraph;
  comment: string;
  /** The line of the code block under the paragraph that has the required command. */
  codeLine?: string;
}

/**
 * The rule file's context in the repository. The functions are slow, and most rule files need none
 * of them.
 */
export interface Surroundings {
  files(): FolderFiles;
  /** The words of each command that a git hook of the repository runs. */
  hookCommands(hook: GitHook): string[][];
  /** The subjects of the latest commits. */
  subjects(): readonly string[];
  /** The rule file has its own globs, which an obligation without a `path` inherits. */
  hasGlobs: boolean;
  /** The rule file is in a subfolder, so its command checks apply only there. */
  isNested: boolean;
}

/** Other tools' equivalents of each checkpoint command. */
const CHECKPOINT_EQUIVALENTS: Readonly<Record<string, RegExp>> = {
  "git commit": /^(jj (commit|describe)|gt (create|modify)|(sl|but) commit|\S*\bcommitter)\b/,
  "git push": /^(jj git push|gt submit)\b/,
  "gh pr create": /^(gt submit|glab mr create)\b/,
};
/** The hooks that have run by the time that a checkpoint completes. */
const HOOKS: Readonly<Record<string, GitHook[]>> = {
  "git commit": ["pre-commit"],
  "git push": ["pre-commit", "pre-push"],
  "gh pr create": ["pre-commit", "pre-push"],
};
/** Rules about git are meant for the whole repository, which a nested file's check does not cover. */
const ABOUT_GIT =
  /command="(git|gh) |message=|use="[\w-]*(commit|push|-git|hooks|signed|attribution)/;
const MAX_SHOWN = 2000;
const MAX_SHORTCUTS = 3;

/** The proposals for one file, from no more than `most` paragraphs. */
export function proposalsFor(prose: Prose, around: Surroundings, most: number): Proposal[] {
  const shown = [...new Set(prose.code.map((code) => code.replace(/\s#.*/, "").trim()))]
    .slice(0, MAX_SHOWN);
  const found: { paragraph: Paragraph; bans: Ban[]; obligations: Obligation[] }[] = [];
  const shortcuts: string[][] = [];
  for (const [at, paragraph] of prose.paragraphs.entries()) {
    const reading = readParagraph(paragraph, prose.paragraphs[at + 1]?.text);
    if (!reading) continue;
    let bans = bansIn(reading, { files: around.files, shown });
    const obligations: Obligation[] = [];
    if (reading.isOccasional) bans = bans.filter(({ isLasting }) => isLasting);
    else {
      bans.push(...conventionsIn(reading, around.files).map((keys) => ({ keys })));
      obligations.push(...obligationsIn(reading, shown));
      (shortcuts[paragraph.section] ??= []).push(...shortcutsIn(reading));
    }
    if (bans.length + obligations.length > 0) found.push({ paragraph, bans, obligations });
    if (found.length === most) break;
  }
  const stated = found.flatMap(({ bans }) => bans).filter(({ quoted }) => quoted);
  const banned = stated.flatMap(({ keys }) => keys.command ?? []);
  const quoted = new Set(stated.flatMap(({ quoted }) => quoted));
  const used = shown.filter((code) => !quoted.has(code));
  // `unless` is not part of a check's id, so a ban on pushes would hide a later one on commits.
  const bannedWhole = new Set(stated.flatMap(({ keys }) => keys.unless ? [] : keys.use ?? []));
  const seen = new Set<string>();
  const codeLines = new Map<Keys, string | undefined>();
  return found.flatMap(({ paragraph, bans, obligations }) =>
    [
      ...bans.flatMap(({ keys, isSometimesAllowed }) => {
        if (around.isNested && ABOUT_GIT.test(commentOf(keys))) return [];
        if (keys.unless && bannedWhole.has(keys.use?.[0])) return [];
        return isSometimesAllowed
          ? [keys]
          : withoutContradictions(keys, used, prose.paragraphs, around.subjects);
      }),
      ...obligations.flatMap((one) => {
        // If the steps that a shortcut replaces are required, do not require the shortcut too.
        const offered = shortcuts[paragraph.section].slice(0, MAX_SHORTCUTS);
        const isStep = ({ commands }: Obligation): boolean => !offered.includes(commands[0]);
        const hasSteps = found.some((other) =>
          other.paragraph.section === paragraph.section && other.obligations.some(isStep)
        );
        if (hasSteps && !isStep(one)) return [];
        const checks = obligationChecks(one, offered, shown, banned, around);
        for (const keys of checks) codeLines.set(keys, codeLineOf(paragraph, one));
        return checks;
      }),
    ].filter((keys) => {
      // A file often repeats an obligation in other words, and one check is enough.
      const need = keys["needs-run"] ?? keys["needs-pass"];
      const key = need ? `${keys.path} ${need}`.replace(" run ", " ") : commentOf(keys);
      return !seen.has(key) && seen.add(key);
    }).map((keys) => ({ paragraph, comment: commentOf(keys), codeLine: codeLines.get(keys) }))
  );
}

/** The line of a paragraph's code block that an obligation was read from, if it was. */
function codeLineOf(
  { text, code }: Paragraph,
  { commands: [command] }: Obligation,
): string | undefined {
  if (text.includes(`\`${command}\``)) return undefined;
  return code?.split("\n").map((line) => line.trim().replace(/\s+/g, " "))
    .find((line) => line.replace(/^\$ | #.*/g, "") === command);
}

/** The checks for an obligation: one for each step of `a && b`. */
function obligationChecks(
  { commands, before, paths, language, mustPass, part }: Obligation,
  shortcuts: readonly string[],
  shown: readonly string[],
  banned: readonly string[],
  { files, hasGlobs, isNested, hookCommands }: Surroundings,
): Keys[] {
  const named = language
    ? [files().sourcesFor([language])]
    : paths.map((one) => files().globOf(one));
  const checkpoints = before.flatMap((usual) => {
    const others = shown.flatMap((code) =>
      CHECKPOINT_EQUIVALENTS[usual]?.exec(code)?.[0].replace(/^\S*\//, "") ?? []
    );
    return others.length > 0 && banned.includes(usual) ? others : [usual, ...others];
  });
  const steps = commands.length > 1 || commands[0].startsWith("cd ")
    ? [commands]
    : commands[0].split(" && ").map((code) => [code]);
  return steps.flatMap((alternatives) => {
    if (!alternatives.some(neededPattern)) return [];
    const either = [...alternatives, ...shortcuts.filter((code) => !code.includes("&&"))];
    const patterns = [...new Set(either.flatMap((code) => neededPattern(code) ?? []))];
    const isRunBy = (hook: GitHook): boolean =>
      hookCommands(hook).some((line) => {
        const run = { words: line.map((word) => plainWord(word)), folder: undefined };
        return patterns.some((pattern) => matchTask(pattern, run));
      });
    if (before.length > 0 && checkpoints.every((one) => HOOKS[one]?.some(isRunBy))) return [];
    if (alternatives.some((code) => banned.some((pattern) => mayMatch(pattern, code)))) return [];
    // A command for one part of the project is not for all of its sources.
    const sources = files().sourcesFor(alternatives.map((code) => `${part ?? ""} ${code}`)) ??
      (part && !isNested ? undefined : files().mainSources());
    const path = named.length > 0 || hasGlobs ? named : [sources];
    return path.includes(undefined) ? [] : [{
      path: path as string[],
      [mustPass ? "needs-pass" : "needs-run"]: patterns,
      before: [...new Set(checkpoints)],
    }];
  });
}

function commentOf(keys: Keys): string {
  const pairs = Object.keys(keys).flatMap((key) => keys[key].map((one) => `${key}="${one}"`));
  return `<!-- bee: ${pairs.join(" ")} -->`;
}
