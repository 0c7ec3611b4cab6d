// Proposes checks for the sentences of the rule files, and writes them there.
import { dirname } from "@std/path/posix/dirname";
import { type FileCheck, type RuleFile, sameSettings } from "../../model/rule_file.ts";
import { repositoryFiles } from "../../project/git.ts";
import type { Workspace } from "../../project/workspace.ts";
import { openRuleSet } from "../../rules/direct_loader.ts";
import { MAX_CHECKS, readCheckComments } from "../../rules/markdown/checks.ts";
import { type CheckComment, takeComments } from "../../rules/markdown/comments.ts";
import { readFrontMatter } from "../../rules/markdown/front_matter.ts";
import { readBytes } from "../../rules/markdown/inputs.ts";
import { sourceText } from "../../rules/markdown/read_source.ts";
import { belongsToOthers } from "../../rules/ownership.ts";
import type { RuleSet } from "../../rules/rule_set.ts";
import { replaceFiles } from "../../store/atomic.ts";
import { cached } from "../../util/cached.ts";
import { BeeError } from "../../util/errors.ts";
import { idStartingWith } from "../common/find_by_id.ts";
import { insertLines, type NewLine } from "./insert.ts";
import { readProse } from "./paragraphs.ts";
import { FolderFiles } from "./path_globs.ts";
import { type Proposal, proposalsFor } from "./proposals.ts";

/** A check that a sentence calls for. */
export interface Suggestion {
  /** The id that the check has once it is written. */
  id: string;
  /** The file that holds the sentence, from the root. */
  source: string;
  /** The sentence's first line there, before anything is written. */
  line: number;
  /** The sentence. */
  text: string;
  /** The `<!-- bee: … -->` comment. */
  comment: string;
}

/** The result of `suggest`. */
export interface Suggestions {
  /** In the order of the files and their lines. */
  suggestions: Suggestion[];
  /** The rule files that could not be read, as sentences. */
  warnings: string[];
}

/** What to propose, and whether to write it. */
export interface SuggestOptions {
  /** Only the suggestions whose ids start like these. */
  ids?: readonly string[];
  /** Put the comments into their files. */
  write?: boolean;
}

/** A suggestion, with what it takes to replay it and to write it. */
export interface Candidate {
  suggestion: Suggestion;
  check: FileCheck;
  newLine: NewLine;
  /** Its file as it was read. */
  bytes: Uint8Array;
}

/** Finds the sentences whose check is plain from their own words. It uses no model. */
export function suggest(workspace: Workspace, { ids, write }: SuggestOptions = {}): Suggestions {
  const { candidates, warnings } = findCandidates(workspace, ids);
  if (write) writeCandidates(workspace, candidates);
  return { suggestions: candidates.map(({ suggestion }) => suggestion), warnings };
}

/** Each new check once, or only those with some ids. */
export function findCandidates(
  workspace: Workspace,
  ids: readonly string[] = [],
): { candidates: Candidate[]; warnings: string[] } {
  const ruleSet = openRuleSet(workspace).following;
  return {
    candidates: withIds([...candidatesOf(ruleSet)], ids),
    warnings: ruleSet.all.files.flatMap(({ error }) => error ?? []),
  };
}

/** A hint is not worth reading every sentence of a monorepo. */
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

  // The files of `ruleFolders` serve other repositories too, and are edited in their own.
  const own = all.files.filter(({ format }) => format !== "ruleFolders");
  for (const [source, file] of holders(own.slice(0, mostFiles))) {
    // The project's own file may include one of a dependency's.
    const folder = dirname(`${workspace.project.root}/${source}`);
    if (belongsToOthers(workspace, folder, [], false)) continue;
    for (const candidate of candidatesIn(workspace, source, file, () => filesIn(file.folder))) {
      const { check: { id, settings }, suggestion: { line } } = candidate;
      const isOff = switchedOff.get(source)?.some((rule) =>
        rule.line <= line && line <= rule.endLine
      );
      if (isOff || known.has(id) || stored.some((rule) => sameSettings(rule, settings))) continue;
      known.add(id);
      yield candidate;
    }
  }
}

/** Writes the comments. If a file has changed since it was read, it writes none. */
export function writeCandidates({ project }: Workspace, candidates: readonly Candidate[]): void {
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
}

/** Each real file once, with the first rule file that leads to it. */
function holders(files: readonly RuleFile[]): Map<string, RuleFile> {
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

/** The proposals that the reader of checks takes as they are meant, once they are in the file. */
function candidatesIn(
  { project }: Workspace,
  source: string,
  { folder, globs, applicability: { paths } }: RuleFile,
  files: () => FolderFiles,
): Candidate[] {
  const bytes = readBytes(`${project.root}/${source}`, source, 1);
  const bodyOf = (content: Uint8Array): string => readFrontMatter(sourceText(content, source)).body;
  const commentsOf = (body: string): CheckComment[] => takeComments(source, body).comments;
  const body = bodyOf(bytes);
  const hasGlobs = paths.length > 0 && globs.some((glob) => /\w/.test(glob));
  const proposals = proposalsFor(readProse(source, body), { files, hasGlobs }, MAX_CHECKS)
    .slice(0, MAX_CHECKS);
  if (proposals.length === 0) return [];

  const existing = commentsOf(body);
  const checked = new Set(existing.map(({ sentence }) => sentence));
  const written = commentsOf(bodyOf(insertLines(bytes, proposals.map(newLineOf))));
  const byLine = new Map(written.map((comment) => [comment.line, comment]));
  return proposals.flatMap((proposal, earlier) => {
    const { paragraph: { text, line, endLine }, comment } = proposal;
    const read = byLine.get(endLine + earlier + 1);
    if (!read?.sentence.includes(text) || checked.has(read.sentence)) return [];
    return readCheckComments([read], { source, folder, paths }).checks.map((check) => ({
      suggestion: { id: check.id, source, line, text: check.text, comment },
      ...{ check, bytes, newLine: newLineOf(proposal) },
    }));
  }).slice(0, Math.max(0, MAX_CHECKS - existing.length));
}

function newLineOf({ paragraph, comment }: Proposal): NewLine {
  return { after: paragraph.endLine, text: paragraph.margin + comment };
}
