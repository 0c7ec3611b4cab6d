// Finds the files that were edited after they were imported, by the hashes that their rules store.
import { dirname } from "@std/path/posix/dirname";
import type { Rule } from "../../model/item.ts";
import { LAYER } from "../../model/layers.ts";
import type { Workspace } from "../../project/workspace.ts";
import { realPath, stat } from "../../util/files.ts";
import { hash } from "../../util/hash.ts";
import { isAbsolute, pathInside, resolvePath } from "../../util/paths.ts";
import { checkAsPart } from "../imports.ts";
import { formatAt } from "./front_matter.ts";
import { locate } from "./inputs.ts";
import { readIncluded, readSource } from "./read_source.ts";
import { type IncludePolicy, parseRuleFile, readRules } from "./reader.ts";

/** The sources of imported rules that still exist, and were edited since their import. */
export function changedSources({ project: { root } }: Workspace, rules: readonly Rule[]): string[] {
  const imported = rules.filter(({ source, imported }) => source && imported);
  const stored = new Set([
    ...imported.map((rule) => rule.imported!.text),
    ...rules.map(({ text }) => hash(text)),
  ]);
  const bySource = Map.groupBy(
    imported.filter((rule) => hasSourceFile(root, rule)),
    (r) => r.source!,
  );
  return [...bySource].filter(([source, own]) => {
    try {
      return hasChanged(root, resolvePath(root, source), own, stored);
    } catch {
      // It was readable when it was imported, so it has changed.
      return true;
    }
  }).map(([source]) => source).sort();
}

function hasSourceFile(root: string, { source = "", layer }: Rule): boolean {
  // In the global layer, a relative name may be that of any project's file.
  if (LAYER[layer].everyProject && !isAbsolute(source)) return false;
  const file = resolvePath(root, source);
  // A committed rule must not make bee read a file outside the repository.
  if (LAYER[layer].committed && !pathInside(root, realPath(file))) return false;
  return stat(file)?.isFile ?? false;
}

function hasChanged(root: string, file: string, own: Rule[], stored: Set<string>): boolean {
  const hashes = own.map((rule) => rule.imported!).filter(({ check }) => !check);
  const direct = hashes.filter(({ via }) => !via);
  const bounds = pathInside(root, file) ? root : dirname(file);
  const text = (direct.length > 0 ? readSource : readIncluded)(file, file);
  // An included file is the source of its own rules, so it is compared separately.
  const policy: IncludePolicy = {
    nameOf: (file) => file,
    locate: (reference, from) => locate(reference, from, bounds),
    refusal: () => undefined,
    read: () => undefined,
  };
  const ruleFile = parseRuleFile(policy, file, text, formatAt(root, file));
  const [{ passages, checks }] = readRules(policy, ruleFile);
  const { applicability } = ruleFile.applies;

  const checkHashes = checks
    .map((check) => hash(JSON.stringify(checkAsPart(check, applicability.enabled).applicability)));
  if (
    own.some(({ imported }) =>
      imported!.check && !imported!.via && !checkHashes.includes(imported!.settings)
    )
  ) return true;

  const texts = new Set(passages.map(({ text }) => hash(text)));
  if (hashes.some((one) => !texts.has(one.text))) return true;
  if (direct.some(({ settings }) => settings !== hash(JSON.stringify(applicability)))) return true;

  // A section without a rule is new, unless the file is older than its rules: then the user removed
  // that rule.
  const modified = stat(file)?.mtime?.toISOString() ?? "";
  if (own.some(({ createdAt }) => createdAt > modified)) return false;
  return [...texts].some((text) => !stored.has(text));
}
