// Updates the rules that were imported from some files to match those files.
import { modeFields, modeOf } from "../../model/checks.ts";
import { identity, type Imported, readItem, type Rule } from "../../model/item.ts";
import { LAYER, type Layer } from "../../model/layers.ts";
import type { Skipped } from "../../model/rule_file.ts";
import {
  isOutsidePlaceholder,
  orphanedRules,
  pairRules,
  sourceFields,
  sourceName,
} from "../../rules/imports.ts";
import { hasLocalName } from "../../rules/ownership.ts";
import type { Catalog } from "../../store/catalog.ts";
import type { Transaction } from "../../store/transaction.ts";
import { cached } from "../../util/cached.ts";
import { BeeError } from "../../util/errors.ts";
import { hash } from "../../util/hash.ts";
import { isAbsolute } from "../../util/paths.ts";
import type { ParsedRule, ParsedRules } from "./rule_files.ts";

/** How many items an import changed. */
export interface Changes {
  /** Items that are new. */
  added: number;
  /** Items that changed. */
  updated: number;
  /** Rules that are no longer in their source file. */
  removed: number;
  /** Items that stay as they were. */
  unchanged: number;
}

/** A file that would lose most of its stored rules. */
export interface Loss {
  /** The file. */
  source: string;
  /** How many of the file's stored rules would be removed. */
  removed: number;
  /** How many stored rules came from the file, before any is removed. */
  of: number;
}

function fingerprint({ text, applicability, title, via, check }: ParsedRule): Imported {
  return {
    text: hash(text),
    settings: hash(JSON.stringify(applicability)),
    section: hash(title),
    via,
    check,
  };
}

/**
 * Adds, updates and removes the rules imported from some files. A user's edit to a rule is kept,
 * unless the file changed the same thing. New rules go to `layer`, or by default to the layer of
 * the file's other rules.
 */
export function mergeRules(
  transaction: Transaction,
  { rules: parsedRules, sources }: ParsedRules,
  options: { layer?: Layer; author: string; changes: Changes; skipped: Skipped[] },
): { rules: Rule[]; removed: Rule[]; losses: Loss[] } {
  const { layer, author, changes, skipped } = options;
  const marks = new Map(parsedRules.map((parsed) => [parsed, fingerprint(parsed)]));
  const { earlier, unclaimed, others, fileOf } = earlierImports(
    transaction.catalog,
    marks,
    sources,
  );
  const taken = new Set(others.map(identity));
  const byFile = Map.groupBy([...earlier.values(), ...unclaimed], ({ source }) => fileOf(source));
  const layerOf = new Map([...byFile].map(([file, own]) => [file, usualLayer(own)]));
  for (const rule of unclaimed) transaction.remove("rules", rule);
  changes.removed += unclaimed.size;

  const rules: Rule[] = [];
  for (const [parsed, imported] of marks) {
    const { source, line } = parsed;
    const old = earlier.get(parsed);
    const usual = old?.layer ?? layerOf.get(fileOf(source)) ?? "project";
    const leaks = LAYER[usual].committed && hasLocalName(source) && old?.source !== source;
    const target = layer ?? (leaks ? "project" : usual);
    const via = old ? old.imported?.via : imported.via;
    const rule = validateRule(parsed, target, {
      ...old ?? { ...transaction.stamp(), author },
      ...old?.imported?.text !== imported.text && { text: parsed.text },
      ...old?.imported?.settings !== imported.settings && {
        // Blocking once applies to writes, so a rule that loses its paths only reminds.
        ...old && modeOf(old) === "gate" && parsed.applicability.scope !== "file" &&
          modeFields("remind"),
        ...parsed.applicability,
      },
      ...sourceFields(transaction.workspace, { source, imported: { ...imported, via } }, target),
    });
    if (!old && taken.has(identity(rule))) {
      skipped.push({ source, line, reason: "The same rule is stored already." });
      continue;
    }
    taken.add(identity(rule));
    const same = JSON.stringify(rule) === JSON.stringify(old);
    if (!same) transaction.put("rules", rule);
    changes[same ? "unchanged" : old ? "updated" : "added"]++;
    rules.push(rule);
  }
  const losses = [...byFile.values()].map((own) => ({
    source: own[0].source!,
    removed: own.filter((rule) => unclaimed.has(rule)).length,
    of: own.length,
  })).filter(({ removed, of }) => removed > of / 2);
  return { rules, removed: [...unclaimed], losses };
}

/** The stored rules, as an import sees them. */
interface EarlierImports {
  earlier: Map<ParsedRule, Rule>;
  /** The stored rules of these files that match no section any more. */
  unclaimed: Set<Rule>;
  /** The rules that come from elsewhere. */
  others: Rule[];
  /** Normalises a file's name, which each layer spells in its own way. */
  fileOf(source: unknown): string | undefined;
}

function earlierImports(
  catalog: Catalog,
  marks: ReadonlyMap<ParsedRule, Imported>,
  sources: ParsedRules["sources"],
): EarlierImports {
  const { workspace } = catalog;
  const names = new Map<string, string>();
  const fileOf = (source: unknown): string | undefined =>
    typeof source === "string"
      ? cached(names, source, () => sourceName(workspace, source, "shared"))
      : undefined;
  const asked = new Set(sources.map(({ source }) => fileOf(source)));
  const read = new Set(
    [...marks].map(([{ source }, mark]) => `${fileOf(source)} ${mark.settings}`),
  );
  const isOwn = ({ source = "", imported, layer }: Rule): boolean =>
    // In the global layer, a relative name may be that of any project's file.
    source !== "" && (!LAYER[layer].everyProject || isAbsolute(source)) &&
    (asked.has(fileOf(source)) || asked.has(fileOf(imported?.via)) ||
      read.has(`${fileOf(source)} ${imported?.settings}`));
  const { own = [], others = [] } = Object.groupBy(
    catalog.items("rules"),
    (rule) => isOwn(rule) ? "own" : "others",
  );
  const inProject = others.filter(({ source = "", layer }) =>
    !LAYER[layer].everyProject && !isOutsidePlaceholder(source)
  );
  const earlier = pairRules([...marks.keys()], {
    own,
    orphans: orphanedRules(workspace.project.root, inProject),
    fileOf: ({ source }) => fileOf(source),
    fileOfPart: ({ source }) => fileOf(source),
  });
  const claimed = new Set(earlier.values());
  return { earlier, unclaimed: new Set(own.filter((rule) => !claimed.has(rule))), others, fileOf };
}

/** The layer that most of some rules are in. */
function usualLayer(rules: readonly Rule[]): Layer {
  const byLayer = [...Map.groupBy(rules, ({ layer }) => layer)];
  return byLayer.sort(([, a], [, b]) => b.length - a.length)[0][0];
}

function validateRule({ source, line }: ParsedRule, layer: Layer, fields: object): Rule {
  try {
    return readItem("rules", fields, layer);
  } catch (error) {
    if (!(error instanceof BeeError)) throw error;
    throw new BeeError("bad_input", `${source}:${line}: ${error.message} Nothing was imported.`);
  }
}
