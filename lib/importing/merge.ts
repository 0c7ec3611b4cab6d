// Brings the stored rules of some files in line with what those files say now.
import { BeeError } from "../core/errors.ts";
import { hash } from "../core/hash.ts";
import { identity, type Imported, type Layer, readItem, type Rule } from "../core/item.ts";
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
  const stored = transaction.catalog.items("rules");
  const asked = new Set(sources.map(({ source }) => source));
  const marks = new Map(drafts.map((draft) => [draft, fingerprint(draft)]));
  const read = new Set(drafts.map((draft) => `${draft.source} ${marks.get(draft)!.settings}`));
  const unclaimed = new Set(stored.filter(({ source, imported }) =>
    source !== undefined &&
    (asked.has(source) || asked.has(imported?.via ?? "") ||
      read.has(`${source} ${imported?.settings}`))
  ));
  const taken = new Set(stored.filter((rule) => !unclaimed.has(rule)).map(identity));
  const layerOf = new Map([...unclaimed].map((rule) => [rule.source, rule.layer]));

  // A draft takes the stored rule with its text; failing that, the next one under its heading.
  const earlier = new Map<Draft, Rule>();
  for (const part of ["text", "section"] as const) {
    const waiting = Object.groupBy(unclaimed, (rule) => `${rule.source} ${rule.imported?.[part]}`);
    for (const [draft, mark] of marks) {
      const rule = earlier.has(draft)
        ? undefined
        : waiting[`${draft.source} ${mark[part]}`]?.shift();
      if (!rule) continue;
      earlier.set(draft, rule);
      unclaimed.delete(rule);
    }
  }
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

function checked({ source, line }: Draft, layer: Layer, fields: object): Rule {
  try {
    return readItem("rules", fields, layer);
  } catch (error) {
    if (!(error instanceof BeeError)) throw error;
    throw new BeeError("bad_input", `${source}:${line}: ${error.message} Nothing was imported.`);
  }
}
