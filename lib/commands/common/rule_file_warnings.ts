// What `check`, `doctor` and `files` report about rule files: likely mistakes, and files that are not read.
import { FORMAT_SPECS, FORMATS, isMarkdown, placementOf } from "../../model/formats.ts";
import type { FileWarning } from "../../model/rule_file.ts";
import { userHome } from "../../project/workspace.ts";
import { sourcesOf } from "../../rules/followed.ts";
import { linesLikeChecks } from "../../rules/markdown/comments.ts";
import { listCandidates, listRuleFolder } from "../../rules/markdown/listing.ts";
import type { RuleSet } from "../../rules/rule_set.ts";
import { namesIn, stat, tryReadUnlessLinkedOut } from "../../util/files.ts";
import { ancestors, resolvePath } from "../../util/paths.ts";

/** A file that may be meant as rules, but is not read. */
export interface NotRead {
  /** From the root of the work tree. For an `@file`, the file and line that name it. */
  source: string;
  /** Why, as a sentence. */
  reason: string;
}

const ONLY_RULES =
  "In ruleFolders, only .md files count, and no README, licence, changelog or hidden file.";
/** The rule files that agents load for every project, from the user's home. */
const USER_FILES = [".claude/CLAUDE.md", ".codex/AGENTS.md", ".gemini/GEMINI.md", ".qwen/QWEN.md"];

/** The warnings of all rule files, each once, and one for each file that has checks but is not read. */
export function ruleFileWarnings(ruleSet: RuleSet): FileWarning[] {
  const { project: { root }, sees = () => true } = ruleSet.workspace;
  const all = [
    ...ruleSet.all.files.flatMap(({ warnings }) => warnings),
    ...checksNotRead(root, ignoredFiles(ruleSet).filter(({ source }) => sees(source))),
  ];
  return [...new Map(all.map((warning) => [warning.message, warning])).values()];
}

/** A warning for each rule file with checks that an agent loads from outside the repository. */
export function checksOutsideRepository({ workspace, all }: RuleSet): FileWarning[] {
  const { root } = workspace.project;
  const home = userHome();
  // A work tree may lie inside its main checkout, whose files it has itself.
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
  return checksNotRead(root, unread.map((source) => ({ source, reason })));
}

function checksNotRead(root: string, files: readonly NotRead[]): FileWarning[] {
  return files.flatMap(({ source, reason }): FileWarning[] => {
    const [line] = linesLikeChecks(tryReadUnlessLinkedOut(root, resolvePath(root, source)) ?? "");
    const message = `${source}:${line}: This file is not read, so its checks do not run. ${reason}`;
    return line ? [{ code: "unread_check", source, line, message }] : [];
  });
}

/** The files that are not read because of their name, and each `@file` that is left out. */
export function filesNotRead(ruleSet: RuleSet): NotRead[] {
  const references = ruleSet.all.files.flatMap(({ skipped }) => skipped)
    .map(({ source, line, reason }) => ({ source: `${source}:${line}`, reason }));
  const once = new Map(references.map((one) => [one.source + one.reason, one]));
  return [...ignoredFiles(ruleSet), ...once.values()];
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
  return namesIn(root).map(({ name }) => name).sort().flatMap((source) => {
    const meant = known.get(plain(source));
    const reason = `Rule files are found by their exact name: rename it to ${meant}.`;
    return meant && meant !== source ? { source, reason } : [];
  });
}
