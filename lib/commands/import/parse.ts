// Turns rule files, and the files that they pull in with `@file`, into rules that are not stored yet.
import { dirname } from "@std/path/posix/dirname";
import { isHidden, isMarkdown } from "../../model/formats.ts";
import { MAX_ITEMS } from "../../model/item.ts";
import { LAYER, type Layer } from "../../model/layers.ts";
import type { Applicability, Skipped } from "../../model/rule_file.ts";
import type { Workspace } from "../../project/workspace.ts";
import { formatAt } from "../../rules/markdown/applicability.ts";
import { locate } from "../../rules/markdown/inputs.ts";
import { readIncluded, readSource } from "../../rules/markdown/read_source.ts";
import { type IncludePolicy, parseRuleFile, readRules } from "../../rules/markdown/reader.ts";
import { checkAsPart, type FilePart } from "../../rules/pairing.ts";
import { isPrivateFile } from "../../rules/ownership.ts";
import { sourceName } from "../../rules/source_name.ts";
import { BeeError } from "../../util/errors.ts";
import { realPath } from "../../util/files.ts";
import { pathInside } from "../../util/paths.ts";
import { counted } from "../../util/text.ts";

/** A rule as its file gives it. */
export interface ParsedRule extends FilePart {
  line: number;
  applicability: Applicability;
  /** The file that was asked for, if `@file` led from it to the source. */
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
  /** A file gives its rules once for each way in which they apply. */
  const isNew = (file: string, applicability: Applicability): boolean => {
    const key = file + JSON.stringify(applicability);
    return !seen.has(key) && !!seen.add(key);
  };
  /** Whether a file may hold what a rule must not carry to the model, or into git. */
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

  // The files asked for come first, so that one of them is never taken for another's include.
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
