// What would let a starved rule through, judged by today's rules and settings rather than the log's.
import type { Agent } from "../agents/agent.ts";
import { SURFACES } from "../model/config.ts";
import type { Note, Rule } from "../model/item.ts";
import { shellQuote } from "../base/text.ts";
import type { Catalog } from "../store/catalog.ts";
import { starvingWith, tooLongFor } from "./coverage.ts";
import type { Withholding } from "./tally.ts";

/** An enabled rule that is not arriving, and the shell command that would let it. */
export interface Cure {
  id: string;
  project: string;
  /** null for a rule in a collected log that is not stored here. */
  text: string | null;
  cure: string;
}

/** One project's starved rules. */
export interface Starved {
  catalog: Catalog;
  rows: readonly Withholding[];
  /** Finds a rule that is stored here, in this project or, as a submodule's, in another. */
  find(id: string): Rule | undefined;
  /** The agents that the log names. */
  agents: readonly Agent[];
}

/** The cure of each rule, to be run in its project. */
export function cures({ catalog, rows, find, agents }: Starved): Cure[] {
  const byId = Map.groupBy(rows, ({ id }) => id);
  const config = catalog.config();
  const higher = { ...config };
  for (const { surface, reason, slotsNeeded } of rows) {
    const key = `caps.${surface}.rules` as const;
    if (reason === "rule-cap") higher[key] = Math.max(higher[key], slotsNeeded);
  }
  const rules = catalog.items("rules").filter(({ id }) => byId.has(id));
  const ids = (found: { id: string }[]): Set<string> => new Set(found.map(({ id }) => id));
  const crowdedOut = ids(starvingWith(catalog, rules, higher));
  const canAdapt = config.delivery === "fixed" && agents.some(({ adaptive }) => adaptive);
  let inTurns: Set<string> | undefined;
  const top = catalog.items("rules").reduce((most, { priority }) => Math.max(most, priority), 0);

  const cureOf = (id: string, own: Withholding[]): string => {
    const rule = find(id);
    if (rule && tooLongFor(rule, agents)) return shorten(rule);
    // A higher priority only makes room at another rule's cost, so it comes last.
    if (crowdedOut.has(id) || own.some(({ reason }) => reason === "size-cap")) {
      inTurns ??= ids(canAdapt ? curedByAdaptive(catalog, rules, agents) : []);
      return inTurns.has(id)
        ? "bee config set delivery adaptive"
        : `bee rule edit ${id} --priority ${top + 1}`;
    }
    const raise = SURFACES.filter((surface) => own.some((row) => row.surface === surface))
      .map((surface) => `caps.${surface}.rules` as const)
      .filter((key) => higher[key] > config[key])
      .map((key) => `bee config set ${key} ${higher[key]}`);
    // With nothing to raise, the cap has been raised since.
    return raise.join(" && ") || `bee why ${id}`;
  };
  return [...byId].map(([id, own]) => ({
    id,
    project: own[0].project,
    text: find(id)?.text ?? null,
    cure: cureOf(id, own),
  }));
}

/** A cure that is to be run in another project, whose folder may be unknown. */
export function elsewhere(found: Cure, root: string | undefined): Cure {
  const { cure, project } = found;
  return {
    ...found,
    cure: root ? `cd ${shellQuote(root)} && ${cure}` : `${cure} # in the project ${project}`,
  };
}

/** Those of a catalog's rules that adaptive delivery would get to these agents. */
export function curedByAdaptive(
  catalog: Catalog,
  rules: readonly Rule[],
  agents: readonly Agent[] = [],
): Rule[] {
  const left = new Set(starvingWith(catalog, rules, { delivery: "adaptive" }).map(({ id }) => id));
  return rules.filter((rule) => !left.has(rule.id) && !tooLongFor(rule, agents));
}

/** The cure of an item that fits no block. */
export function shorten(item: Note): string {
  return `bee ${"scope" in item ? "rule" : "memory"} edit ${item.id} --text 'something shorter'`;
}
