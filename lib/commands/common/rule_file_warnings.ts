// What `check`, `doctor` and `files` report about rule files: likely mistakes, copies that have
// drifted apart, stale imports, and files that are not read.
import { basename } from "@std/path/posix/basename";
import { FORMAT_SPECS, FORMATS, isMarkdown, placementOf } from "../../model/formats.ts";
import type { FileWarning, RuleFile } from "../../model/rule_file.ts";
import { git } from "../../project/git.ts";
import { userHome } from "../../project/workspace.ts";
import { type FileRules, sourcesOf } from "../../rules/followed.ts";
import { changedSources } from "../../rules/import_sources.ts";
import { linesLikeChecks } from "../../rules/markdown/comments.ts";
import { isOverLimit } from "../../rules/markdown/inputs.ts";
import { listCandidates, listRuleFolder } from "../../rules/markdown/listing.ts";
import type { RuleSet } from "../../rules/rule_set.ts";
import { stat, tryListFolder, tryReadUnlessLinkedOut } from "../../util/files.ts";
import { ancestors, pathInside, resolvePath } from "../../util/paths.ts";
import { counted, shellQuote } from "../../util/text.ts";

/** A file that may be meant as rules, but is not read. */
export interface NotRead {
  /** Relative to the root of the work tree. For an `@file`, the file and line that name it. */
  source: string;
  /** Why the file is not read, as a sentence. */
  reason: string;
}

const ONLY_RULES =
  "In ruleFolders, only .md files count, and no README, licence, changelog or hidden file.";
/** The rule files that agents load for every project, from the user's home. */
const USER_FILES = [
  ".claude/CLAUDE.md",
  ".codex/AGENTS.md",
  ".gemini/GEMINI.md",
  ".qwen/QWEN.md",
  ".pi/agent/AGENTS.md",
];

/** The warnings of all rule files, each once, and one for each file that has checks but is not read. */
export function ruleFileWarnings(ruleSet: RuleSet): FileWarning[] {
  const { project: { root }, sees = () => true } = ruleSet.workspace;
  const all = [
    ...ruleSet.all.files.flatMap(({ warnings }) => warnings),
    ...checksNotRead(root, ignoredFiles(ruleSet).filter(({ source }) => sees(source))),
  ];
  return [...new Map(all.map((warning) => [warning.message, warning])).values()];
}

/**
 * A warning for each file that has checks but is outside the repository, in a dependency, or not a
 * rule file. Such checks may be meant for someone else, so only `doctor` mentions them.
 */
export function checksElsewhere(ruleSet: RuleSet): FileWarning[] {
  const { workspace, all } = ruleSet;
  const { root } = workspace.project;
  const home = userHome();
  // Skip enclosing checkouts: a worktree inside its main checkout has its own copies of their
  // files.
  const above = ancestors(root).slice(1).filter((folder) => !stat(`${folder}/.git`));
  const paths = new Set([
    ...above.flatMap((folder) =>
      FORMATS.filter((name) => FORMAT_SPECS[name].main).map((name) => resolvePath(folder, name))
    ),
    ...home ? USER_FILES.map((name) => resolvePath(home, name)) : [],
  ]);
  const read = new Set([...sourcesOf(all.files)].map((source) => resolvePath(root, source)));
  const reason = "It is outside the repository: add its checks with bee rule add --global.";
  const unread = [...paths].filter((path) => !read.has(path));
  return checksNotRead(root, [
    ...unread.map((source) => ({ source, reason })),
    ...filesOfDependencies(all),
    ...otherDocuments(ruleSet),
  ]);
}

/** The tracked documents that may have a check, such as a skill, and that nothing else reports. */
function otherDocuments(ruleSet: RuleSet): NotRead[] {
  const { workspace: { project: { root } }, all } = ruleSet;
  const known = sourcesOf([...all.files, ...all.others]);
  for (const { source } of ignoredFiles(ruleSet)) known.add(source);
  const found = git(root, ["grep", "-lzIiE", "<!-- *bee:", "--", "*.md", "*.mdc", "*.txt"]) ?? "";
  const reason = "If they are not examples, move them to a rule file such as AGENTS.md.";
  return found.split("\0").filter((source) => source !== "" && !known.has(source))
    .map((source) => ({ source, reason }));
}

function checksNotRead(root: string, files: readonly NotRead[]): FileWarning[] {
  return files.flatMap(({ source, reason }): FileWarning[] => {
    const [line] = linesLikeChecks(tryReadUnlessLinkedOut(root, resolvePath(root, source)) ?? "");
    const message = `${source}:${line}: This file is not read, so its checks do not run. ${reason}`;
    return line ? [{ code: "unread_check", source, line, message }] : [];
  });
}

/** The files that are not read because of their name or folder, and each `@file` that is left out. */
export function filesNotRead(ruleSet: RuleSet): NotRead[] {
  const references = ruleSet.all.files.flatMap(({ skipped }) => skipped)
    .map(({ source, line, reason }) => ({ source: `${source}:${line}`, reason }));
  const once = new Map(references.map((one) => [one.source + one.reason, one]));
  return [...ignoredFiles(ruleSet), ...once.values(), ...filesOfDependencies(ruleSet.all)];
}

function filesOfDependencies({ others }: FileRules): NotRead[] {
  const reason = "bee skips rule files in vendored or git-ignored folders. " +
    "To use them, name the folder in ruleFolders.";
  return others.map(({ source }) => ({ source, reason }));
}

function ignoredFiles({ workspace, folders, ruleFolders, all }: RuleSet): NotRead[] {
  const { root } = workspace.project;
  const read = sourcesOf(all.files);
  const ofAgents = folders.flatMap((folder) => listCandidates(root, folder))
    .filter(({ source }) => !placementOf(source) && !/\/\.[^/]*$/.test(source))
    .map(({ source, format }) => ({
      source,
      reason: `${FORMAT_SPECS[format].tool} does not load a file with such a name.`,
    }));
  // Such a folder is often a whole repository or package, so only its Markdown is of interest.
  const ofSetting = ruleFolders.flatMap((folder) => listRuleFolder(root, folder))
    .filter(({ source }) => isMarkdown(source))
    .map(({ source }) => ({ source, reason: ONLY_RULES }));
  return [...misnamedFiles(root), ...ofAgents, ...ofSetting]
    .filter(({ source }) => !read.has(source));
}

/** Only at the root: elsewhere, a file such as `docs/agents.md` is usually ordinary documentation. */
function misnamedFiles(root: string): NotRead[] {
  const plain = (name: string): string => name.toLowerCase().replace(/^agent\.md$/, "agents.md");
  const known = new Map(FORMATS.map((format) => [plain(format), format]));
  return tryListFolder(root).map(({ name }) => name).sort().flatMap((source) => {
    const meant = known.get(plain(source));
    const reason = `Rule files are found by their exact name: rename it to ${meant}.`;
    return meant && meant !== source ? { source, reason } : [];
  });
}

/**
 * The fraction of word pairs that two files must share to count as copies, depending on whether
 * their names match.
 */
const MIN_SIMILARITY = { sameName: 0.4, otherName: 0.7 };

interface Candidate {
  file: RuleFile;
  /** The file's name without folder and extensions. */
  stem: string;
  keys: Set<string>;
  wordPairs: Set<string>;
}

/**
 * A warning for each enabled rule file that is nearly a copy of one in another format. bee recognises
 * only identical sections as copies, so an agent would get both versions.
 */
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
    "differ, so agents get both versions. Make them identical, or switch one off: " +
    `bee rule disable --source ${shellQuote(source)} --shared`;
  return { code: "drifted_copy", source, line, message };
}

/**
 * The imported files that have been edited since the import, except those that bee also reads
 * directly under `ruleFiles follow`. `name` is the name stored in the rules, and `source` is the
 * root-relative path, if the file is in the project.
 */
export function staleImports(ruleSet: RuleSet): { name: string; source?: string }[] {
  const { catalog, workspace } = ruleSet;
  const { root } = workspace.project;
  const followed = sourcesOf(ruleSet.followedFiles());
  return changedSources(workspace, catalog.items("rules"))
    .map((name) => ({ name, source: pathInside(root, resolvePath(root, name)) }))
    .filter(({ source }) => !source || !followed.has(source));
}

type File = Pick<RuleFile, "source" | "error">;

/** One finding for all the files that come after the limit on reading; none if all were read. */
export function tooManyRuleFiles(
  files: readonly File[],
): { code: "rule_files_too_large"; message: string; cure: string }[] {
  const unread = files.filter(isOverLimit);
  if (unread.length === 0) return [];
  const which = `${counted(unread.length, "file")}, starting with ${unread[0].source}`;
  return [{
    code: "rule_files_too_large",
    message:
      `The rule files are too many or too large, so bee ignores the rules and checks of ${which}.`,
    cure: "Remove or shorten some, or name smaller folders in ruleFolders.",
  }];
}

/** Why files could not be read, with one sentence for all those after the limit. */
export function readFailures(files: readonly File[]): string[] {
  return [
    ...files.flatMap((file) => !isOverLimit(file) && file.error || []),
    ...tooManyRuleFiles(files).map(({ message, cure }) => `${message} ${cure}`),
  ];
}
