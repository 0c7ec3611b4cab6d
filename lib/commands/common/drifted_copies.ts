// Finds a rule file that was copied into another tool's rules folder, and then edited in one place.
// bee recognises only identical sections as copies, so an agent would get both versions.
import { basename } from "@std/path/posix/basename";
import { FORMAT_SPECS } from "../../model/formats.ts";
import type { FileWarning, RuleFile } from "../../model/rule_file.ts";
import type { FileRules } from "../../rules/followed.ts";
import { shellQuote } from "../../util/text.ts";

/** The share of their word pairs that two files must have in common, with the same name or without. */
const MIN_SIMILARITY = { sameName: 0.4, otherName: 0.7 };

interface Candidate {
  file: RuleFile;
  /** Its name without folder and extensions. */
  stem: string;
  keys: Set<string>;
  wordPairs: Set<string>;
}

/** A warning for each enabled rule file that is nearly a copy of one in another format. */
export function driftedCopies({ followed }: FileRules): FileWarning[] {
  // Of the main files in a folder, an agent gets only one.
  const files = new Set(
    followed.filter(({ rule, file }) => rule.enabled && !FORMAT_SPECS[file.format].main)
      .map(({ file }) => file),
  );
  const warnings: FileWarning[] = [];
  for (const inFolder of Map.groupBy(files, ({ folder }) => folder).values()) {
    const formats = [...Map.groupBy(inFolder, ({ format }) => format).values()];
    if (formats.length < 2) continue;
    const earlier: Candidate[] = [];
    for (const candidates of formats.map((files) => files.map(toCandidate))) {
      for (const copy of candidates) {
        const original = earlier.find((other) => hasDrifted(other, copy));
        if (original) warnings.push(describeDrift(original, copy));
      }
      earlier.push(...candidates);
    }
  }
  return warnings;
}

function toCandidate(file: RuleFile): Candidate {
  const words = file.sections.flatMap(({ text }) =>
    text.toLowerCase().match(/[\p{sc=Hani}\p{sc=Hira}\p{sc=Kana}]|[\p{L}\p{N}]+/gu) ?? []
  );
  return {
    file,
    stem: basename(file.source.replace(/\/RULE\.md$/, "")).split(".")[0].toLowerCase(),
    keys: new Set(file.sections.map(({ key }) => key)),
    wordPairs: new Set(words.slice(1).map((word, at) => `${words[at]} ${word}`)),
  };
}

function hasDrifted(a: Candidate, b: Candidate): boolean {
  const least = a.stem === b.stem ? MIN_SIMILARITY.sameName : MIN_SIMILARITY.otherName;
  const larger = Math.max(a.wordPairs.size, b.wordPairs.size);
  if (larger === 0 || Math.min(a.wordPairs.size, b.wordPairs.size) < least * larger) return false;
  // If one file only has more sections than the other, no text is sent twice.
  if (countShared(a.keys, b.keys) === Math.min(a.keys.size, b.keys.size)) return false;
  return countShared(a.wordPairs, b.wordPairs) >= least * larger;
}

function countShared(a: ReadonlySet<string>, b: ReadonlySet<string>): number {
  let count = 0;
  for (const value of a) if (b.has(value)) count++;
  return count;
}

function describeDrift(original: Candidate, copy: Candidate): FileWarning {
  // Disabling a file disables its checks, so the one with more checks is kept.
  const [kept, { file: { source, sections } }] =
    copy.file.checks.length > original.file.checks.length ? [copy, original] : [original, copy];
  const { line } = sections.find(({ key, included }) => !included && !kept.keys.has(key)) ??
    { line: 1 };
  const message = `${source}:${line}: This is nearly a copy of ${kept.file.source}, but the two ` +
    "differ, so following them sends both versions. Make them equal, or switch one off: " +
    `bee rule disable --source ${shellQuote(source)} --shared`;
  return { code: "drifted_copy", source, line, message };
}
