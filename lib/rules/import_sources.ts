// Reads the source files of imported rules again: to see whether they were edited since the import,
// and why a rule was imported as disabled.
import { dirname } from "@std/path/posix/dirname";
import type { Rule } from "../model/item.ts";
import { LAYER } from "../model/layers.ts";
import type { AnyRule, RuleFile } from "../model/rule_file.ts";
import type { Workspace } from "../project/workspace.ts";
import { BeeError } from "../util/errors.ts";
import { realPath, stat } from "../util/files.ts";
import { hash } from "../util/hash.ts";
import { isAbsolute, pathInside, resolvePath } from "../util/paths.ts";
import { hasOnlyInvalidGlobs } from "./followed.ts";
import { checkAsPart } from "./imports.ts";
import type { RuleSet } from "./rule_set.ts";
import { applicabilityOf, formatAt, readFrontMatter } from "./markdown/front_matter.ts";
import { locate } from "./markdown/inputs.ts";
import { readIncluded, readSource } from "./markdown/read_source.ts";
import { type IncludePolicy, parseRuleFile, readRules } from "./markdown/reader.ts";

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
      // The file was readable when it was imported, so it must have changed.
      return true;
    }
  }).map(([source]) => source).sort();
}

function hasSourceFile(root: string, { source = "", layer }: Rule): boolean {
  // In the global layer, a relative name may be that of any project's file.
  if (LAYER[layer].everyProject && !isAbsolute(source)) return false;
  const file = resolvePath(root, source);
  return mayRead(root, file, layer) && !!stat(file)?.isFile;
}

/** A committed rule must not make bee read a file outside the repository. */
function mayRead(root: string, file: string, layer: AnyRule["layer"]): boolean {
  return layer === "file" || !LAYER[layer].committed || !!pathInside(root, realPath(file));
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

/**
 * If a disabled rule cannot be enabled because all of its file's globs are invalid, a message with
 * the cause and the fix. Such a rule would apply to every task. Undefined for any other rule.
 */
export function refusedGlobs(ruleSet: RuleSet, rule: AnyRule): string | undefined {
  if (rule.enabled) return undefined;
  const file = ruleSet.all.find(rule.id)?.file ?? readImportedFile(ruleSet, rule);
  if (!file || !hasOnlyInvalidGlobs(file)) return undefined;
  // If the user has set a scope or paths, those replace the file's globs.
  if (
    rule.scope !== file.applicability.scope || `${rule.paths}` !== `${file.applicability.paths}`
  ) {
    return undefined;
  }
  const fix = rule.layer === "file"
    ? "Fix the glob there."
    : "Fix it there and import again, or give the rule a --path with bee rule edit.";
  return `${file.source} has no glob that bee can use. ${file.refusedGlobs.join(" ")} ${fix}`;
}

/** Reads the front matter of an imported rule's source file, which need not be followed. */
function readImportedFile({ catalog }: RuleSet, rule: AnyRule): RuleFile | undefined {
  const source = rule.imported && (rule.imported.via ?? rule.source);
  if (typeof source !== "string") return undefined;
  const { root } = catalog.workspace.project;
  const path = resolvePath(root, source);
  if (!mayRead(root, path, rule.layer)) return undefined;
  const { spec, folder } = formatAt(root, path);
  try {
    const frontMatter = readFrontMatter(readSource(path, source));
    return { source, ...applicabilityOf(source, frontMatter, spec, folder, () => {}) } as RuleFile;
  } catch (error) {
    // The file is gone or unreadable, and the stored rule is all there is.
    if (error instanceof BeeError) return undefined;
    throw error;
  }
}
