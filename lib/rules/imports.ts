// Links an imported rule to its origin: how it names its file, and which part of that file it came from.
import { basename } from "@std/path/posix/basename";
import { CHECK_FIELDS, CHECK_KEYS, hasCheck } from "../model/checks.ts";
import type { Rule } from "../model/item.ts";
import { LAYER, type Layer } from "../model/layers.ts";
import {
  type Applicability,
  type CheckSettings,
  checkSettings,
  type FileCheck,
} from "../model/rule_file.ts";
import type { Workspace } from "../project/workspace.ts";
import { cached } from "../util/cached.ts";
import { realPath, stat } from "../util/files.ts";
import { hash } from "../util/hash.ts";
import { pathInside, resolvePath } from "../util/paths.ts";

/** A section or a check of a rule file, with its current text. */
export interface FilePart {
  source: string;
  text: string;
  title: string;
  /**
   * The id of the check, if this part is one. A check pairs only with a rule that was imported from
   * it.
   */
  check?: string;
  /** If given, a rule whose file is gone pairs with this part only if scope, paths and state match. */
  applicability?: Applicability;
}

/** The stored rules that may have been imported from the parts. */
export interface ImportedRules {
  /** The rules that were imported from the parts' files. */
  own: readonly Rule[];
  /** The rules whose source file no longer exists, perhaps because it was renamed. */
  orphans: readonly Rule[];
  /** The file of a rule, or of a part, spelled so that the two can be compared. */
  fileOf(rule: Rule): string | undefined;
  fileOfPart?(part: FilePart): string | undefined;
}

/** Pairs each part with at most one rule, and each rule with at most one part. */
export function pairRules<Part extends FilePart>(
  parts: readonly Part[],
  { own, orphans, fileOf, fileOfPart = ({ source }) => source }: ImportedRules,
): Map<Part, Rule> {
  const pairs = new Map<Part, Rule>();
  const paired = new Set<Rule>();
  const pairBy = (
    rules: readonly Rule[],
    ruleKey: (rule: Rule) => string,
    partKey: (part: Part) => string,
  ): void => {
    // If a rule has two copies, the first is kept, so sort the team's copy first.
    const free = rules.filter((rule) => !paired.has(rule))
      .sort((a, b) => +LAYER[b.layer].committed - +LAYER[a.layer].committed);
    if (free.length === 0) return;
    const waiting = Map.groupBy(free, (rule) => `${rule.imported?.check} ${ruleKey(rule)}`);
    for (const part of parts.filter((part) => !pairs.has(part))) {
      const rule = waiting.get(`${part.check} ${partKey(part)}`)?.shift();
      if (!rule) continue;
      pairs.set(part, rule);
      paired.add(rule);
    }
  };
  for (const [ofRule, ofPart] of PAIRING_KEYS) {
    pairBy(
      own,
      (rule) => `${fileOf(rule)} ${ofRule(rule)}`,
      (part) => `${fileOfPart(part)} ${ofPart(part)}`,
    );
  }
  // The rules of a renamed file move with it. The rules of a deleted file stay unpaired.
  const isStrict = parts[0]?.applicability !== undefined;
  for (const [ofRule, ofPart] of PAIRING_KEYS.slice(0, 2)) {
    pairBy(
      orphans,
      (rule) => `${isStrict && rule.imported?.settings} ${ofRule(rule)}`,
      (part) => `${isStrict && hash(JSON.stringify(part.applicability))} ${ofPart(part)}`,
    );
  }
  return pairs;
}

/** The keys by which a rule is paired with a part, the most reliable first. */
const PAIRING_KEYS: [(rule: Rule) => string | undefined, (part: FilePart) => string][] = [
  // The same text.
  [({ text }) => text, ({ text }) => text],
  // The text as it was imported: someone has edited the stored rule.
  [({ imported }) => imported?.text, ({ text }) => hash(text)],
  // The same heading: someone has edited the file.
  [({ imported }) => imported?.section, ({ title }) => hash(title)],
  // The same text under a renamed heading.
  [({ text }) => withoutTitle(text), ({ text }) => withoutTitle(text)],
];

/** A rule's text without its first line, which holds its headings. */
export function withoutTitle(text: string): string {
  return text.slice(text.indexOf("\n") + 1);
}

/** The imported rules whose file no longer exists. */
export function orphanedRules(root: string, rules: readonly Rule[]): Rule[] {
  const isGone = new Map<string, boolean>();
  return rules.filter(({ source }) =>
    source && cached(isGone, source, () => !stat(resolvePath(root, source)))
  );
}

/** Converts a check to a `FilePart`, with the fields that an import would give its rule. */
export function checkAsPart(
  { id, source, text, settings }: FileCheck,
  enabled: boolean,
): FilePart & { applicability: Applicability } {
  return {
    source,
    text,
    title: "",
    check: id,
    applicability: importedFields({ ...settings, enabled }),
  };
}

/**
 * The keys added after file format version 3. Stored import hashes cover every earlier key, even if
 * it is unused.
 */
const LATER_KEYS = CHECK_KEYS.filter((key) => CHECK_FIELDS[key].version > 3);

/**
 * The fields that an import sets. A stored rule with only paths has the scope `file`.
 *
 * The JSON of these fields is hashed into `imported.settings`. An unused key in `LATER_KEYS` is
 * left undefined, so that adding a key changes no stored hash.
 */
export function importedFields(
  rule: CheckSettings & { enabled: boolean },
): Applicability & CheckSettings {
  const unused = LATER_KEYS.filter((key) => rule[key].length === 0);
  return {
    scope: hasCheck(rule) ? "match" : "file",
    enabled: rule.enabled,
    ...checkSettings(rule),
    ...Object.fromEntries(unused.map((key) => [key, undefined])),
  };
}

/**
 * The name that a rule stores for its source file, relative to the project's root where possible. A
 * global rule needs the absolute path. A shared rule must not contain a path of this machine.
 *
 * @param file An absolute path, or the file's name in another layer.
 */
export function sourceName({ project }: Workspace, file: string, layer: Layer): string {
  if (isOutsidePlaceholder(file)) return file;
  const real = realPath(resolvePath(project.root, file));
  if (LAYER[layer].everyProject) return real;
  const outside = LAYER[layer].committed
    ? `outside-${hash(real).slice(8)}/${basename(real)}`
    : real;
  return pathInside(project.root, real) ?? outside;
}

/** Whether a name is the shared layer's placeholder for a file outside the repository. */
export function isOutsidePlaceholder(source: string): boolean {
  return /^outside-[0-9a-f]{8}\//.test(source);
}

/** A rule's `source` and `imported`, with the file names converted for `layer`. */
export function sourceFields(
  workspace: Workspace,
  { source, imported }: Pick<Rule, "source" | "imported">,
  layer: Layer,
): Pick<Rule, "source" | "imported"> {
  const name = (file: unknown): string | undefined =>
    typeof file === "string" ? sourceName(workspace, file, layer) : undefined;
  return { source: name(source), imported: imported && { ...imported, via: name(imported.via) } };
}

/**
 * Converts a file name stored in an imported rule to a path relative to the root. The global layer
 * stores absolute paths.
 */
export function sourceInTree(root: string, name: string, { layer }: Rule): string | undefined {
  return LAYER[layer].everyProject ? pathInside(root, name) : name;
}
