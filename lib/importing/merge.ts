// Brings the stored rules of some files in line with what those files say now.
import { BeeError } from "../core/errors.ts";
import { hash } from "../core/hash.ts";
import { identity, type Imported, type Layer, readItem, type Rule } from "../core/item.ts";
import { resolvePath } from "../core/paths.ts";
import type { Catalog } from "../store/catalog.ts";
import { stat } from "../store/files.ts";
import type { Transaction } from "../store/transaction.ts";
import type { Draft, Drafts, Skipped } from "./drafts.ts";

/** How many items an import changed. */
export interface Changes {
  added: number;
  updated: number;
  removed: number;
  unchanged: number;
}

function fingerprint({ text, reach, title, via }: Draft): Imported {
  return { text: hash(text), settings: hash(JSON.stringify(reach)), section: hash(title), via };
}

/**
 * Adds, updates and removes the files' rules. What the user changed in a rule stays, unless the file
 * has changed the same thing. New rules go to `layer`; without one, to where the file's others are.
 */
export function mergeDrafts(
  transaction: Transaction,
  { drafts, sources }: Drafts,
  options: { layer?: Layer; author: string; changes: Changes; skipped: Skipped[] },
): Rule[] {
  const { layer, author, changes, skipped } = options;
  const marks = new Map(drafts.map((draft) => [draft, fingerprint(draft)]));
  const { earlier, unclaimed, others } = pairUp(transaction.catalog, marks, sources);
  const taken = new Set(others.map(identity));
  const layerOf = new Map(
    [...unclaimed, ...earlier.values()].map((rule) => [rule.source, rule.layer]),
  );
  for (const rule of unclaimed) transaction.remove("rules", rule);
  changes.removed += unclaimed.size;

  const rules: Rule[] = [];
  for (const [draft, imported] of marks) {
    const { source, line } = draft;
    const old = earlier.get(draft);
    const rule = checked(draft, layer ?? old?.layer ?? layerOf.get(source) ?? "project", {
      ...old ?? { ...transaction.stamp(), author },
      ...old?.imported?.text !== imported.text && { text: draft.text },
      ...old?.imported?.settings !== imported.settings && {
        ...draft.reach,
        gate: (old?.gate ?? false) && draft.reach.scope === "file",
      },
      source,
      imported: { ...imported, via: old ? old.imported?.via : imported.via },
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
  return rules;
}

/**
 * Finds each draft's stored rule. `unclaimed` are the files' rules that no draft stands for any more,
 * and `others` the rules of other origins.
 */
function pairUp(
  catalog: Catalog,
  marks: ReadonlyMap<Draft, Imported>,
  sources: Drafts["sources"],
): { earlier: Map<Draft, Rule>; unclaimed: Set<Rule>; others: Rule[] } {
  const asked = new Set<string | undefined>(sources.map(({ source }) => source));
  const read = new Set([...marks].map(([{ source }, { settings }]) => `${source} ${settings}`));
  // Of two copies of a rule the first is kept, and that must be the team's.
  const stored = catalog.items("rules").toSorted((a, b) =>
    +(b.layer === "shared") - +(a.layer === "shared")
  );
  const { own = [], others = [] } = Object.groupBy(
    stored,
    ({ source, imported }) =>
      asked.has(source) || asked.has(imported?.via) || read.has(`${source} ${imported?.settings}`)
        ? "own"
        : "others",
  );
  const unclaimed = new Set(own);
  const earlier = new Map<Draft, Rule>();
  const claim = (
    rules: Iterable<Rule>,
    key: (source?: string, mark?: Imported) => string,
  ): void => {
    const waiting = Map.groupBy(rules, ({ source, imported }) => key(source, imported));
    for (const [draft, mark] of marks) {
      const rule = earlier.has(draft) ? undefined : waiting.get(key(draft.source, mark))?.shift();
      if (!rule) continue;
      earlier.set(draft, rule);
      unclaimed.delete(rule);
    }
  };
  claim(unclaimed, (source, mark) => `${source} ${mark?.text}`);
  claim(unclaimed, (source, mark) => `${source} ${mark?.section}`);
  // A file that was renamed takes its rules along. One that was only deleted leaves them be.
  const orphans = others.filter(({ source, layer }) =>
    source && layer !== "global" && !stat(resolvePath(catalog.workspace.project.root, source))
  );
  claim(orphans, (_source, mark) => `${mark?.text} ${mark?.settings}`);
  return { earlier, unclaimed, others };
}

function checked({ source, line }: Draft, layer: Layer, fields: object): Rule {
  try {
    return readItem("rules", fields, layer);
  } catch (error) {
    if (!(error instanceof BeeError)) throw error;
    throw new BeeError("bad_input", `${source}:${line}: ${error.message} Nothing was imported.`);
  }
}
