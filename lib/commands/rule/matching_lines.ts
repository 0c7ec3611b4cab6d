// How much of the repository a content rule would object to, if it were written today.
import { splitLines } from "../../match/edits/change.ts";
import { globPath } from "../../match/glob/match.ts";
import { compilePattern, type LineTest } from "../../match/regex/pattern.ts";
import { mayMatch } from "../../match/regex/pretest.ts";
import type { Rule } from "../../model/item.ts";
import { repositoryFiles } from "../../project/git.ts";
import type { Workspace } from "../../project/workspace.ts";
import { appliesTo, isAllowed, judge } from "../../rules/judge.ts";
import { holdsRules } from "../../rules/triggers.ts";
import { stat, tryReadText } from "../../util/files.ts";
import { runSync } from "../../util/loading.ts";
import { opening } from "../common/phrases.ts";

/** The lines of the work tree that a content rule matches. */
export interface MatchingLines {
  /** How many there are. */
  lines: number;
  /** How many files hold them. */
  files: number;
  /** The first of them. */
  first?: { path: string; line: number };
  /** The first few, one from each file. */
  examples: { path: string; line: number; text: string }[];
  /** False if there was too much to search: the counts are then lower bounds. */
  complete: boolean;
}

const MOST_EXAMPLES = 3;
const MIB = 1024 * 1024;
const MAX_FILES = 20_000;
const MAX_READ = 64 * MIB;
/** The engine is far slower than the search for a pattern's plain parts, so it gets less. */
const MAX_TESTED = 2 * MIB;

/** Searches the text files that git does not ignore. Undefined for other rules, and outside git. */
export async function matchingLines(
  workspace: Workspace,
  rule: Rule,
): Promise<MatchingLines | undefined> {
  const all = rule.content.length > 0 && repositoryFiles(workspace, "not ignored");
  if (!all) return undefined;
  const paths = all.filter((path) =>
    !holdsRules(path, []) && appliesTo(rule, { path: globPath(path) })
  );
  const compiled = new Map<string, LineTest>();
  for (const pattern of [...rule.content, ...rule.unless]) {
    compiled.set(pattern, await compilePattern(pattern));
  }
  const isCandidate = (text: string): boolean => rule.content.some((one) => mayMatch(one, text));
  const found: MatchingLines = {
    lines: 0,
    files: 0,
    examples: [],
    complete: paths.length <= MAX_FILES,
  };
  let [read, tested] = [0, 0];
  for (const path of paths.slice(0, MAX_FILES)) {
    const absolute = `${workspace.project.root}/${path}`;
    const info = stat(absolute, false);
    if (!info?.isFile) continue;
    if (read + info.size > MAX_READ) {
      found.complete = false;
      continue;
    }
    read += info.size;
    const text = tryReadText(absolute) ?? "";
    if (text.includes("\0") || !isCandidate(text)) continue;
    const lines = splitLines(text).map((line) =>
      isCandidate(line) && (tested += line.length + 1) <= MAX_TESTED ? line : undefined
    );
    const numbers = [...lines.keys()].filter((index) => lines[index] !== undefined);
    const file = {
      relative: path,
      path: globPath(path),
      added: () => numbers.map((at) => lines[at]!),
    };
    const matches = runSync(judge([rule], [file], { compiled })).filter((one) => !isAllowed(one));
    if (matches.length > 0) {
      const { text, index } = matches[0].line!;
      const line = numbers[index] + 1;
      found.lines += matches.length;
      found.first ??= { path, line };
      if (found.files++ < MOST_EXAMPLES) {
        found.examples.push({ path, line, text: opening(text.trim(), 200) });
      }
    }
    if (tested > MAX_TESTED) return { ...found, complete: false };
  }
  return found;
}
