// Finds the rule files to import, and parses them into rules that are not stored yet.
import { dirname } from "@std/path/posix/dirname";
import { isHidden, isMarkdown, placementOf, RULES_FOLDERS } from "../../model/formats.ts";
import { MAX_ITEMS } from "../../model/item.ts";
import { LAYER, type Layer } from "../../model/layers.ts";
import type { Applicability, Skipped } from "../../model/rule_file.ts";
import { repositoryFiles } from "../../project/git.ts";
import type { Workspace } from "../../project/workspace.ts";
import { formatAt } from "../../rules/markdown/front_matter.ts";
import { locate } from "../../rules/markdown/inputs.ts";
import {
  type DiskEntry,
  filesBelow,
  foldersOf,
  listCandidates,
} from "../../rules/markdown/listing.ts";
import { readIncluded, readSource } from "../../rules/markdown/read_source.ts";
import { type IncludePolicy, parseRuleFile, readRules } from "../../rules/markdown/reader.ts";
import { belongsToOthers, hasLocalName, isPrivateFile } from "../../rules/ownership.ts";
import { checkAsPart, type FilePart, sourceName } from "../../rules/imports.ts";
import { BeeError } from "../../util/errors.ts";
import { realPath, stat } from "../../util/files.ts";
import { ancestors, pathInside, resolvePath } from "../../util/paths.ts";
import { counted } from "../../util/text.ts";

/**
 * The absolute paths of the files that were named, and of those found in a named folder or, with no
 * name, in the project. A file that was only found is skipped if it is unreadable, private or a dependency's.
 */
export function chooseFiles(
  git: GitListing,
  names: readonly string[],
): { paths: string[]; skipped: Skipped[] } {
  const { cwd, project: { root } } = git.workspace;
  const skipped: Skipped[] = [];
  const choose = (entries: DiskEntry[], launchFolder: string): string[] =>
    entries.flatMap((entry) => {
      const path = resolvePath(root, entry.source);
      const source = pathInside(root, path) ?? path;
      if (!entry.isFolder && !placementOf(source) && !/\.mdc?$/.test(source)) return [];
      const reason = whyUnreadable(entry, source) ??
        whyPrivate(git, [path, entry.real]) ??
        (pathInside(root, path) &&
            belongsToOthers({ ...git.workspace, launchFolder }, ancestors(path)[1], [], false)
          ? "It is in a vendored folder. To import it, name it."
          : undefined);
      if (reason) skipped.push({ source, line: null, reason });
      return reason ? [] : [path];
    });

  if (names.length === 0) {
    const found = foldersOf(root, git.files).flatMap((folder) =>
      listCandidates(root, folder).filter(({ source }) =>
        (placementOf(source)?.folder ?? folder) === folder
      )
    );
    return { paths: choose(found, cwd), skipped };
  }
  const paths = names.map((name) => resolvePath(cwd, name)).flatMap((source) => {
    if (!stat(source)?.isDirectory) return [source];
    const real = realPath(source);
    const bounds = pathInside(root, real) ? root : real;
    return choose(filesBelow(bounds, { source, real, isFolder: true }), real);
  });
  return { paths, skipped };
}

function whyUnreadable({ real, refusal }: DiskEntry, source: string): string | undefined {
  if (refusal) return `It ${refusal}.`;
  if (!placementOf(source) && RULES_FOLDERS.some((name) => `/${source}`.includes(`/${name}/`))) {
    return "Its agent does not load such a file as a rule. To import it, name it.";
  }
  return stat(real)?.isFile ? undefined : "It is not a plain file.";
}

/**
 * Why a file is too private to import by default, if it is. A stored rule goes to every agent, and
 * in the shared layer to every teammate.
 */
function whyPrivate(git: GitListing, paths: string[]): string | undefined {
  const why = paths.some(hasLocalName)
    ? "It is a personal file"
    : paths.some((path) => git.ignores(path)) && "git ignores it";
  return why ? `${why}, and every agent would get its rules. To import it, name it.` : undefined;
}

/** The files that git does not ignore. One git process, on first use, answers for any number. */
export class GitListing {
  #listing?: { files?: string[]; names: Set<string> };

  constructor(readonly workspace: Workspace) {}

  /** Relative to the root; undefined without git or a repository. */
  get files(): string[] | undefined {
    return this.#list().files;
  }

  /** Whether git ignores a file that exists. */
  ignores(file: string): boolean {
    const path = pathInside(this.workspace.project.root, file)?.normalize();
    if (path === undefined || !this.files) return false;
    // A submodule or a linked folder is listed in place of the files in it.
    return !ancestors(path).some((name) => this.#list().names.has(name));
  }

  #list(): { files?: string[]; names: Set<string> } {
    if (this.#listing) return this.#listing;
    const files = repositoryFiles(this.workspace, "not ignored");
    const names = new Set(files?.map((file) => file.replace(/\/$/, "").normalize()));
    return this.#listing = { files, names };
  }
}

/** A rule as its file gives it. */
export interface ParsedRule extends FilePart {
  line: number;
  applicability: Applicability;
  /** The requested file, if this rule's source was reached from it through `@file`. */
  via?: string;
}

/** What some rule files hold. */
export interface ParsedRules {
  rules: ParsedRule[];
  skipped: Skipped[];
  /** The files that were asked for, each with its path and the tool that defined its format. */
  sources: { source: string; file: string; tool?: string }[];
}

/** Reads rule files, given as absolute paths. Throws if one of them cannot be imported. */
export function parseRules(
  workspace: Workspace,
  files: readonly string[],
  layer: Layer,
  isIgnored: (file: string) => boolean,
): ParsedRules {
  const { root } = workspace.project;
  const result: ParsedRules = { rules: [], skipped: [], sources: [] };
  const nameOf = (file: string): string => sourceName(workspace, file, layer);
  /** The files that were asked for, and apply by themselves. */
  const asked = new Set<string>();
  const seen = new Set<string>();
  const checkIds = new Set<string>();
  /** A file's rules are imported once for each distinct applicability. */
  const isNew = (file: string, applicability: Applicability): boolean => {
    const key = file + JSON.stringify(applicability);
    return !seen.has(key) && !!seen.add(key);
  };
  /** Whether a file may contain private text that must not be sent to the model or committed. */
  const isPrivate = (file: string): boolean => {
    const [source, ignored] = [pathInside(root, file) ?? file, isIgnored(file)];
    return isHidden(file) || isPrivateFile(source, new Set(ignored ? [source] : [])) ||
      (ignored && (LAYER[layer].committed || !isMarkdown(file)));
  };
  const policyFor = (top: string): Omit<IncludePolicy, "read"> => ({
    nameOf,
    locate: (reference, from) =>
      locate(reference, from, pathInside(root, top) ? root : dirname(top)),
    refusal: (file) =>
      isPrivate(file) ? "is hidden, personal or ignored by git, so it was not followed" : undefined,
    onError(error, { alone }): void {
      if (alone || !(error instanceof BeeError)) throw error;
    },
  });

  // Parse the requested files first, so that none of them is treated as another's include.
  const tops = files.flatMap((file) => {
    const real = realPath(file);
    const place = formatAt(root, file);
    const top = parseRuleFile(policyFor(real), real, readSource(real, nameOf(real)), place);
    result.sources.push({ source: top.parsed.name, file, tool: place.spec.tool });
    if (top.applies.applicability.enabled) asked.add(real);
    return isNew(real, top.applies.applicability) ? [top] : [];
  });
  const all = tops.flatMap((top) => {
    const { applicability } = top.applies;
    const read = (file: string): string | undefined =>
      !asked.has(file) && isNew(file, applicability) ? readIncluded(file, nameOf(file)) : undefined;
    return readRules({ ...policyFor(top.parsed.file), read }, top)
      .map((file) => ({ ...file, applicability }));
  }).sort((a, b) => a.chain.length - b.chain.length);

  for (const { name: source, applicability, ...file } of all) {
    const { chain, passages, checks, badChecks } = file;
    const skipped = [...file.skipped, ...file.notIncluded];
    const via = chain.length > 0 ? nameOf(chain[0]) : undefined;
    if (result.rules.length + passages.length > MAX_ITEMS.rules) {
      const most = counted(MAX_ITEMS.rules, "rule");
      throw new BeeError(
        "limit",
        `With ${source} the import is over a layer's limit of ${most}. Import fewer files.`,
      );
    }
    for (const passage of passages) result.rules.push({ ...passage, applicability, source, via });
    for (const check of checks.filter(({ id }) => !checkIds.has(id) && checkIds.add(id))) {
      result.rules.push({ ...checkAsPart(check, applicability.enabled), line: check.line, via });
    }
    for (const { line, cause } of badChecks) {
      skipped.push({ source, line, reason: `bad_check: ${cause}` });
    }
    for (const entry of skipped) result.skipped.push(entry);
  }
  return result;
}
