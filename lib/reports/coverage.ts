// Which rules do not get through: the one answer behind `check`, `list` and the warnings of `add`.
import type { Agent } from "../agents/agent.ts";
import { AGENTS } from "../agents/table.ts";
import { heading, itemText } from "../delivery/block.ts";
import type { Config, Surface } from "../model/config.ts";
import { Context } from "../model/context.ts";
import { globPath, matchPatterns, samplePaths } from "../glob/match.ts";
import type { Note, Rule } from "../model/item.ts";
import type { Reason } from "../model/log_record.ts";
import type { SizeLimit } from "../agents/size_limit.ts";
import { counted } from "../base/text.ts";
import { type Candidates, matchTargets, pathItems, sessionCandidates } from "../hook/candidates.ts";
import { type Plan, plan } from "../delivery/plan.ts";
import type { Catalog } from "../store/catalog.ts";

/** A rule that a surface withholds, and in adaptive mode never makes up for. */
export interface Shortfall {
  id: string;
  surface: Surface;
  reason: Reason;
  /** On a write, a file for which it is withheld. */
  path?: string;
}

/** The outcome of planning session start, a prompt, and a write to each of some files. */
export interface Coverage {
  shortfalls: Shortfall[];
  /** The first block of each surface; for writes, one for each set of matching items. */
  blocks: { plan: Plan; path?: string }[];
}

/** Plans every surface for a new context. `files` count from the project's root. */
export function coverage(
  catalog: Catalog,
  files: readonly string[],
  config: Config = catalog.config(),
  limit: SizeLimit = AGENTS[0].limit("write"),
): Coverage {
  const shortfalls = new Map<string, Shortfall>();
  const blocks: Coverage["blocks"] = [];
  const converse = (steps: [Surface, Candidates][], path?: string): void => {
    const context = new Context();
    const sent = new Set<string>();
    const take = ([occasion, candidates]: [Surface, Candidates]): Plan => {
      const block = plan({ occasion, candidates, config, limit, context });
      if (block.delivery === "adaptive") { for (const { id } of block.sent.rules) sent.add(id); }
      return block;
    };
    const plans = steps.map(take);
    blocks.push(...plans.map((plan) => ({ plan, path })));
    // Adaptive delivery sends the never sent first, so it is done when a turn adds nothing.
    for (let before = 0; sent.size > before && plans.at(-1)!.withheld.rules.length > 0;) {
      before = sent.size;
      plans[plans.length - 1] = take(steps.at(-1)!);
    }
    for (const { surface, withheld } of plans) {
      for (const { id, reason } of withheld.rules) {
        const key = `${id} ${surface}`;
        if (!sent.has(id) && !shortfalls.has(key)) {
          shortfalls.set(key, { id, surface, reason, path });
        }
      }
    }
  };
  const start = sessionCandidates(catalog);
  converse([["session", start], ["prompt", { ...start, notes: [] }]]);
  const items = pathItems(catalog);
  for (const file of representatives([...items.rules, ...items.notes], files)) {
    const matches = matchTargets([{ file, path: globPath(file), ...items }]);
    converse([["write", { ...matches, damaged: start.damaged }]], file);
  }
  return { shortfalls: [...shortfalls.values()], blocks };
}

/** Files that match the same items get the same block: of those, the one with the longest name. */
function representatives(items: readonly Note[], files: readonly string[]): string[] {
  const globs = [...new Map(items.map(({ paths }) => [paths.join("\n"), paths])).values()];
  const bySignature = new Map<string, string>();
  for (const file of globs.length > 0 ? files : []) {
    const path = globPath(file);
    let signature = "";
    for (let index = 0; index < globs.length; index++) {
      const literals = matchPatterns(globs[index], path);
      if (literals !== undefined) signature += `${index}:${literals} `;
    }
    if (signature && file.length > (bySignature.get(signature)?.length ?? 0)) {
      bySignature.set(signature, file);
    }
  }
  return [...bySignature.values()];
}

/** How many glob tests a command that is not `check` may spend on real files. */
const MATCH_BUDGET = 500_000;

/** Files to try the caps on: the repository's, within reason, and one that each glob would match. */
export function filesToTry(
  catalog: Catalog,
  rules: readonly Rule[],
  real: string[] = [],
): string[] {
  const count = pathItems(catalog).rules.length;
  const samples = rules.flatMap(({ paths }) => paths.flatMap(samplePaths));
  return [...new Set([...samples, ...real])].slice(0, MATCH_BUDGET / Math.max(1, count));
}

/** The enabled rules that no surface lets through; for a path rule, on some file. */
export function starving(rules: readonly Rule[], shortfalls: readonly Shortfall[]): Shortfall[] {
  const byId = Object.groupBy(shortfalls, ({ id }) => id);
  return rules.flatMap(({ id, scope }) => {
    const own = byId[id] ?? [];
    return own.length >= (scope === "always" ? 2 : 1) ? own.slice(-1) : [];
  });
}

/** Those of the rules that would starve with some settings changed. */
export function starvingWith(
  catalog: Catalog,
  rules: readonly Rule[],
  changes: Partial<Config>,
): Shortfall[] {
  const config = { ...catalog.config(), ...changes };
  return starving(rules, coverage(catalog, filesToTry(catalog, rules), config).shortfalls);
}

/** The first of the agents for which an item's text is over the size limit all by itself. */
export function tooLongFor(item: Note, agents: readonly Agent[]): Agent | undefined {
  const text = `${heading("rules", "session", []).text}\n${itemText(item.text)}`;
  return agents.find((agent) => agent.limit("session").measure(text) > agent.limit("session").max);
}

/** A shortfall in words, as in "over the prompt cap of 12 rules". */
export function describeShortfall({ surface, reason, path }: Shortfall, config: Config): string {
  const limit = reason === "size-cap"
    ? `size limit of the ${surface} block`
    : `${surface} cap of ${counted(config[`caps.${surface}.rules`], "rule")}`;
  return `over the ${limit}${path ? `, for example on ${path}` : ""}`;
}
