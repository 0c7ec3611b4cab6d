// What would let a starved rule through, judged by today's rules and settings rather than the log's.
import type { Catalog } from "../store/catalog.ts";
import { starvingWith } from "./coverage.ts";
import type { Withholding } from "./tally.ts";

/** An enabled rule that is not arriving, and the command to run in its project. */
export interface Cure {
  id: string;
  project: string;
  text: string;
  cure: string;
}

/** The cure of each rule that is starved in one project's rows, and is still stored and enabled. */
export function cures(catalog: Catalog, rows: readonly Withholding[]): Cure[] {
  const stored = new Map(
    catalog.items("rules").filter(({ enabled }) => enabled).map((rule) => [rule.id, rule]),
  );
  const byRule = Map.groupBy(
    rows.filter(({ id, starved }) => starved && stored.has(id)),
    ({ id }) => stored.get(id)!,
  );
  if (byRule.size === 0) return [];
  const config = catalog.config();
  const higher = { ...config };
  for (const { surface, reason, slotsNeeded } of [...byRule.values()].flat()) {
    const key = `caps.${surface}.rules` as const;
    if (reason === "rule-cap") higher[key] = Math.max(higher[key], slotsNeeded);
  }
  const tooLarge = new Set(starvingWith(catalog, [...byRule.keys()], higher).map(({ id }) => id));
  const first = [...stored.values()].reduce((most, { priority }) => Math.max(most, priority), 0) +
    1;

  return [...byRule].map(([{ id, text }, own]) => {
    const { project, surface } = own[0];
    const key = `caps.${surface}.rules` as const;
    const cure = tooLarge.has(id) || own.some(({ reason }) => reason === "size-cap")
      ? `bee rule edit ${id} --priority ${first}`
      : higher[key] > config[key]
      ? `bee config set ${key} ${higher[key]}`
      // The cap has been raised since.
      : `bee why ${id}`;
    return { id, project, text, cure };
  });
}
