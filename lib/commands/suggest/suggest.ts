// Proposes checks for the sentences of the rule files, and writes them there.
import { dirname } from "@std/path/posix/dirname";
import { type FileCheck, type RuleFile, sameSettings } from "../../model/rule_file.ts";
import { git, isIgnored, repositoryFiles } from "../../project/git.ts";
import type { Workspace } from "../../project/workspace.ts";
import { openRuleSet } from "../../rules/direct_loader.ts";
import { MAX_CHECKS, readCheckComments } from "../../rules/markdown/checks.ts";
import { type CheckComment, extractComments } from "../../rules/markdown/comments.ts";
import { readFrontMatter } from "../../rules/markdown/front_matter.ts";
import { readBytes } from "../../rules/markdown/inputs.ts";
import { sourceText } from "../../rules/markdown/read_source.ts";
import { belongsToOthers, describesProject } from "../../rules/ownership.ts";
import type { RuleSet } from "../../rules/rule_set.ts";
import { replaceFiles } from "../../store/atomic.ts";
import { cached } from "../../util/cached.ts";
import { BeeError } from "../../util/errors.ts";
import { stat } from "../../util/files.ts";
import { idStartingWith } from "../common/find_by_id.ts";
import { type GitHook, hookCommands } from "./git_hooks.ts";
import { insertLines, type NewLine } from "./insert.ts";
import { readProse } from "./paragraphs.ts";
import { FolderFiles } from "./path_globs.ts";
import { type Proposal, proposalsFor, type Surroundings } from "./proposals.ts";

/** A check that a sentence calls for. */
export interface Suggestion {
  /** The id that the check has once it is written. */
  id: string;
  /** The file that holds the sentence, relative to the root. */
  source: string;
  /** The sentence's first line in `source`, before any comment is inserted. */
  line: number;
  /** The sentence. */
  text: string;
  /** The line of the code block under the sentence that the check comes from, if it does. */
  codeLine?: string;
  /** The `<!-- bee: … -->` comment. */
  comment: string;
}

/** The result of `suggest`. */
export interface Suggestions {
  /** In the order of the files and their lines. With `write`, only those that were written. */
  suggestions: Suggestion[];
  /** The rule files that could not be read or must not be written, as sentences. */
  warnings: string[];
}

/** What to propose, and whether to write it. */
export interface SuggestOptions {
  /** Only the suggestions whose ids start with one of these prefixes. */
  ids?: readonly string[];
  /** Put the comments into their files. */
  write?: boolean;
}

/** A suggestion, with the data needed to replay it and to write it. */
export interface Candidate {
  suggestion: Suggestion;
  check: FileCheck;
  newLine: NewLine;
  /** The rule file's content when it was read. */
  bytes: Uint8Array;
  /** Why the rule file must not be written, as a sentence. */
  skipReason?: string;
}

/** Proposes checks for the sentences that clearly imply one. It uses no language model. */
export function suggest(workspace: Workspace, { ids, write }: SuggestOptions = {}): Suggestions {
  const { candidates, warnings } = findCandidates(workspace, ids);
  const listed = write ? writeCandidates(workspace, candidates) : candidates;
  return { suggestions: listed.map(({ suggestion }) => suggestion), warnings };
}

/** The new checks without duplicates, or only the checks with the given ids. */
export function findCandidates(
  workspace: Workspace,
  ids: readonly string[] = [],
): { candidates: Candidate[]; warnings: string[] } {
  const ruleSet = openRuleSet(workspace).following;
  const candidates = withIds([...candidatesOf(ruleSet)], ids);
  return {
    candidates,
    warnings: [
      ...ruleSet.all.files.flatMap(({ error }) => error ?? []),
      ...new Set(candidates.flatMap(({ skipReason }) => skipReason ?? [])),
    ],
  };
}

/** How many files `hasSuggestions` reads. A hint is not worth reading a whole monorepo. */
const FILES_FOR_HINT = 50;

/** Whether `suggest` has anything to propose for the first files. It stops at the first proposal. */
export function hasSuggestions({ following }: RuleSet): boolean {
  return !candidatesOf(following, FILES_FOR_HINT).next().done;
}

function* candidatesOf(ruleSet: RuleSet, mostFiles = Infinity): Generator<Candidate> {
  const { workspace, all } = ruleSet;
  const known = new Set(all.files.flatMap(({ checks }) => checks.map(({ id }) => id)));
  const stored = ruleSet.stored();
  const switchedOff = Map.groupBy(
    all.rules().filter(({ enabled }) => !enabled),
    ({ source }) => source,
  );
  let paths: string[] | undefined;
  const folders = new Map<string, FolderFiles>();
  const filesIn = (folder: string): FolderFiles =>
    cached(folders, folder, () => {
      paths ??= repositoryFiles(workspace, "not ignored") ?? [];
      const prefix = folder && `${folder}/`;
      const inside = paths.filter((path) => path.startsWith(prefix));
      return new FolderFiles(inside.map((path) => path.slice(prefix.length)));
    });
  const hooks = new Map<GitHook, string[][]>();
  const commandsOf = (hook: GitHook): string[][] =>
    cached(hooks, hook, () => hookCommands(workspace.project.root, hook));
  let log: string[] | undefined;
  const subjects = (): string[] =>
    log ??=
      git(workspace.project.root, ["log", "-200", "--no-show-signature", "--format=%s"])?.split(
        "\n",
      ) ?? [];

  const unwritable: Candidate[] = [];
  for (
    const [source, file] of ruleFilesBySource(
      all.files.filter(describesProject).slice(0, mostFiles),
    )
  ) {
    // The project's own file may include one of a dependency's.
    const folder = dirname(`${workspace.project.root}/${source}`);
    if (belongsToOthers(workspace, folder, [], false)) continue;
    const around = { files: () => filesIn(file.folder), hookCommands: commandsOf, subjects };
    for (const candidate of candidatesIn(workspace, source, file, around)) {
      const { check: { id, settings }, suggestion: { line } } = candidate;
      const isOff = switchedOff.get(source)?.some((rule) =>
        rule.line <= line && line <= rule.endLine
      );
      if (isOff || known.has(id) || stored.some((rule) => sameSettings(rule, settings))) continue;
      if (candidate.skipReason) unwritable.push(candidate);
      else {
        known.add(id);
        yield candidate;
      }
    }
  }
  // Unwritable candidates come last, so that a generated copy of a sentence does not hide the
  // original.
  for (const candidate of unwritable) {
    if (!known.has(candidate.check.id)) yield candidate;
    known.add(candidate.check.id);
  }
}

/** Writes the comments that may be written, and returns them. If a file has changed, it writes none. */
export function writeCandidates({ project }: Workspace, all: readonly Candidate[]): Candidate[] {
  const candidates = all.filter(({ skipReason }) => !skipReason);
  const contents = new Map<string, Uint8Array>();
  for (const [source, own] of Map.groupBy(candidates, ({ suggestion }) => suggestion.source)) {
    const [path, { bytes }] = [`${project.root}/${source}`, own[0]];
    const now = readBytes(path, source, 1);
    if (now.length !== bytes.length || now.some((byte, at) => byte !== bytes[at])) {
      throw new BeeError("bad_input", `${source} has changed, so nothing was written. Try again.`);
    }
    contents.set(path, insertLines(bytes, own.map(({ newLine }) => newLine)));
  }
  replaceFiles(undefined, contents);
  return candidates;
}

/**
 * Markers that a tool generated the rule file. A sentence about other generated files does not
 * match.
 */
const GENERATED_MARKS = [
  /<!--(?!\s*bee:)[^>]*\b(auto-?generated|generated|do not edit)\b/i,
  // In a list item that starts with a file's name, "this file" means that one.
  /^(?![ \t]*[-*+|] \W*[\w/-]+\.\w).*\bthis (file|document) (is|was|has been) (auto(matically)?[- ]?)?generated\b/im,
  /^[#>*_ ]*(@generated|(auto(matically)?[- ]?)?generated (by|from|with|file\b.*do not edit))\b/im,
];
const HEADER_LINES = 10;

/** Why a check written to this file would be lost, or would change more than the user expects. */
function whyNotWritable(workspace: Workspace, source: string, text: string): string | undefined {
  const { root } = workspace.project;
  const { mode, nlink } = stat(`${root}/${source}`) ?? {};
  const header = text.trimStart().split("\n", HEADER_LINES).join("\n");
  const attribute = git(root, ["check-attr", "linguist-generated", "--", source]) ?? "";
  if (GENERATED_MARKS.some((mark) => mark.test(header)) || /: (set|true)\n$/.test(attribute)) {
    return "it is generated. Add the comment to the file that it is generated from";
  }
  if (isIgnored(workspace, source)) return "git ignores it, so the check would not be committed";
  if (mode && (mode & 0o200) === 0) return "it is read-only";
  if ((nlink ?? 1) > 1) return "it has another hard link, which rewriting it would break";
  return undefined;
}

/** Each real file once, with the first rule file that leads to it. */
function ruleFilesBySource(files: readonly RuleFile[]): Map<string, RuleFile> {
  const found = new Map<string, RuleFile>();
  for (const file of files) {
    for (const { source } of file.sections) if (!found.has(source)) found.set(source, file);
  }
  return found;
}

function withIds(candidates: Candidate[], prefixes: readonly string[]): Candidate[] {
  if (prefixes.length === 0) return candidates;
  const ids = candidates.map(({ check }) => check.id);
  const chosen = prefixes.map((prefix) => {
    const id = /^[0-9a-f]{1,8}$/i.test(prefix) && idStartingWith(prefix, ids);
    if (id) return id;
    throw new BeeError("not_found", `No suggestion has the id '${prefix}'. See: bee suggest`);
  });
  return candidates.filter(({ check }) => chosen.includes(check.id));
}

/** The proposals for one file that parse as intended once they are inserted. */
function candidatesIn(
  workspace: Workspace,
  source: string,
  { folder, globs, applicability: { paths } }: RuleFile,
  around: Pick<Surroundings, "files" | "hookCommands" | "subjects">,
): Candidate[] {
  const bytes = readBytes(`${workspace.project.root}/${source}`, source, 1);
  const bodyOf = (content: Uint8Array): string => readFrontMatter(sourceText(content, source)).body;
  const commentsOf = (body: string): CheckComment[] => extractComments(source, body).comments;
  const body = bodyOf(bytes);
  const hasGlobs = paths.length > 0 && globs.some((glob) => /\w/.test(glob));
  const surroundings = { ...around, hasGlobs, isNested: folder !== "" };
  const proposals = proposalsFor(readProse(source, body), surroundings, MAX_CHECKS)
    .slice(0, MAX_CHECKS);
  if (proposals.length === 0) return [];

  const reason = whyNotWritable(workspace, source, sourceText(bytes, source));
  const skipReason = reason && `--write skips ${source}: ${reason}.`;
  const existing = commentsOf(body);
  const checked = new Set(existing.map(({ sentence }) => sentence));
  const written = commentsOf(bodyOf(insertLines(bytes, proposals.map(newLineOf))));
  const byLine = new Map(written.map((comment) => [comment.line, comment]));
  return proposals.flatMap((proposal, earlier) => {
    const { paragraph: { text, line, endLine }, comment, codeLine } = proposal;
    const read = byLine.get(endLine + earlier + 1);
    if (!read?.sentence.includes(text) || checked.has(read.sentence)) return [];
    return readCheckComments([read], { source, folder, paths }).checks.map((check) => ({
      suggestion: {
        id: check.id,
        source,
        line,
        text: check.text,
        ...codeLine && { codeLine },
        comment,
      },
      ...{ check, bytes, newLine: newLineOf(proposal), skipReason },
    }));
  }).slice(0, Math.max(0, MAX_CHECKS - existing.length));
}

function newLineOf({ paragraph, comment }: Proposal): NewLine {
  return { after: paragraph.endLine, text: paragraph.margin + comment };
}
