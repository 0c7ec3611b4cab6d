// The one place that picks a cure: each is tried in a forecast before it is offered.
import type { Agent } from "../agents/agent.ts";
import { type Config, MAX_FILE_CHARS, SURFACES } from "../model/config.ts";
import { COLLECTIONS, isRule, type Item } from "../model/item.ts";
import { LAYER, type Layer } from "../model/layers.ts";
import type { RuleSet } from "../rules/rule_set.ts";
import { Forecast, type Withheld } from "./forecast.ts";
import { isTooLong, titles } from "./shortfalls.ts";

/** A shell command, and the items that it gets delivered without any other rule being lost. */
export interface Remedy {
  command: string;
  /** The `key` of each item's outcomes. For a stored item, that is its id. */
  keys: string[];
}

/** Something that a user could change: some settings, or the priority of one rule. */
interface Adjustment {
  settings?: Partial<Config>;
  edit?: { item: Item; priority: number };
}

/** How cures are looked for. */
export interface CureOptions {
  /** Whether to go on to changes that are made for one item. */
  ofSingleItems?: boolean;
  /** The layer whose settings a cure changes. The forecast must read no stronger one. */
  layer?: Layer;
}

/** The line that switches to adaptive delivery. */
export const GO_ADAPTIVE = "bee config set delivery adaptive";
/** Limits the cures tried on single items: all their forecasts may handle about this many items. */
const WORK_BUDGET = 100_000;

/**
 * What would cure some of what a forecast withholds, the simplest first. A change counts as the cure of
 * an item only if the item then arrives wherever it was wanted, and no agent or subagent loses a rule
 * that it gets now.
 */
export function findCures(
  forecast: Forecast,
  wanted: readonly Withheld[],
  { ofSingleItems = true, layer = "project" }: CureOptions = {},
): Remedy[] {
  const { ruleSet, agents, samples } = forecast;
  const { config } = ruleSet;
  const { followed = [], stored = [] } = Object.groupBy(
    wanted,
    ({ file }) => file ? "followed" : "stored",
  );
  const byKey = Map.groupBy(wanted, ({ key }) => key);
  const withheldNow = new Set(forecast.withheld.map(whereOf));
  const tried = new Set([""]);
  const cured = new Set<string>();
  const remedies: Remedy[] = [];
  const attempt = (change: Adjustment): void => {
    const command = commandOf(change, layer);
    if (tried.has(command)) return;
    tried.add(command);
    const then = new Forecast(applied(ruleSet, change), agents, samples);
    const { withheld } = then;
    // A higher cap makes more followed rules due, which may crowd out one that is sent today.
    if (followed.length > 0 && forecast.sendsMoreThan(then)) return;
    if (withheld.some((one) => one.collection === "rules" && !withheldNow.has(whereOf(one)))) {
      return;
    }
    const left = new Set(withheld.map(whereOf));
    const keys = [...byKey].filter(([key, own]) =>
      (change.edit?.item.id ?? key) === key && !own.some((one) => left.has(whereOf(one)))
    ).map(([key]) => key);
    const isSwitch = command === GO_ADAPTIVE + LAYER[layer].flag;
    if (keys.some((key) => !cured.has(key) || isSwitch)) {
      remedies.push({ command, keys });
    }
    for (const key of keys) cured.add(key);
  };

  for (const chars of higherFileCaps(ruleSet, followed)) {
    if (followed.some(({ key }) => !cured.has(key))) {
      attempt({ settings: { "caps.files.chars": chars } });
    }
  }
  if (stored.length === 0) return remedies;
  const adaptive: Partial<Config> = config.delivery === "fixed" ? { delivery: "adaptive" } : {};
  attempt({ settings: higherCaps(config, stored) });
  attempt({ settings: adaptive });
  if (!ofSingleItems) return remedies;

  const rules = ruleSet.catalog.items("rules");
  const top = rules.reduce((most, { priority }) => Math.max(most, priority), 0);
  const affordable = 8 + WORK_BUDGET / (agents.length * (rules.length + 100));
  for (const [key, own] of Map.groupBy(stored, ({ key }) => key)) {
    const item = own[0].item as Item;
    if (cured.has(key) || tooLongFor(own).length > 0) continue;
    const caps = higherCaps(config, own);
    const together = higherCaps(config, stored.filter((one) => !cured.has(one.key)));
    const changes: Adjustment[] = [
      { settings: caps },
      { settings: { ...adaptive, ...together } },
      { settings: { ...adaptive, ...caps } },
      ...isRule(item) ? [{ edit: { item, priority: top + 1 } }] : [],
    ];
    for (const change of changes) {
      if (!cured.has(key) && tried.size < affordable) attempt(change);
    }
    if (tried.size >= affordable) break;
  }
  return remedies;
}

/** What would cure the followed rules that a forecast withholds as `file-cap`. */
export function fileCapCures(forecast: Forecast, layer?: Layer): Remedy[] {
  const capped = forecast.withheld.filter(({ reason }) => reason === "file-cap");
  return findCures(forecast, capped, { layer });
}

/** Of the cures that were found for an item, the one that helps the most items, then the simplest. */
export function cureOf(remedies: readonly Remedy[], key: string): string | undefined {
  return remedies.filter(({ keys }) => keys.includes(key))
    .sort((a, b) => b.keys.length - a.keys.length)[0]?.command;
}

/** What to do about one item's withholdings that no command cures. Only its author can reword a text. */
export function adviceFor(own: readonly Withheld[]): string {
  const agents = tooLongFor(own);
  if (agents.length > 0) return `The text is too long for ${titles(agents)}: shorten or split it.`;
  return "bee found no setting that makes room without costing another rule: " +
    "shorten some rules, remove some, or limit some to their paths.";
}

/** The agents whose size limit an item's text is over all by itself. */
function tooLongFor(own: readonly Withheld[]): Agent[] {
  const over = own.filter(({ item, agent, surface }) => isTooLong(item as Item, agent, surface));
  return [...new Set(over.map(({ agent }) => agent))];
}

/** Identifies one case of withholding. For a followed rule, only the agent matters. */
function whereOf({ agent, subagent, key, surface, path, file }: Withheld): string {
  return file ? `${agent.name} ${key}` : `${agent.name} ${subagent} ${key} ${surface} ${path}`;
}

/** The caps under which each of the stored items would have a slot. */
function higherCaps(config: Config, withheld: readonly Withheld[]): Partial<Config> {
  const caps: Partial<Config> = {};
  for (const surface of SURFACES) {
    for (const collection of COLLECTIONS) {
      const key = `caps.${surface}.${collection}` as const;
      const needed = withheld
        .filter((one) =>
          one.surface === surface && one.collection === collection && one.reason !== "size-cap"
        )
        .reduce((most, { place }) => Math.max(most, place!), 0);
      if (needed > config[key]) caps[key] = needed;
    }
  }
  return caps;
}

/** The values of `caps.files.chars` to try: room for what is withheld, then for every followed rule. */
function higherFileCaps(ruleSet: RuleSet, withheld: readonly Withheld[]): number[] {
  if (withheld.length === 0) return [];
  const sizes = new Map(ruleSet.all.followed.map(({ section }) => [section.key, section.size]));
  const sizeOf = (keys: string[]): number =>
    keys.reduce((sum, key) => sum + (sizes.get(key) ?? 0), 0);
  const byAgent = [...Map.groupBy(withheld, ({ agent }) => agent).values()];
  const lacking = Math.max(...byAgent.map((own) => sizeOf(own.map(({ key }) => key))));
  const cap = ruleSet.config["caps.files.chars"];
  // `withheld` omits rules that some other call sends, so the first value may be too low.
  return [cap + lacking, Infinity]
    .map((chars) => Math.min(chars, sizeOf([...sizes.keys()])))
    .map((chars) => Math.min(Math.ceil(chars / 1000) * 1000, MAX_FILE_CHARS))
    .filter((chars) => chars > cap);
}

function commandOf({ settings = {}, edit }: Adjustment, layer: Layer): string {
  if (edit) return `bee rule edit ${edit.item.id} --priority ${edit.priority}`;
  return Object.entries(settings)
    .map(([key, value]) => `bee config set ${key} ${value}${LAYER[layer].flag}`).join(" && ");
}

function applied(ruleSet: RuleSet, { settings: config, edit }: Adjustment): RuleSet {
  if (!edit) return ruleSet.with({ config });
  const rules = ruleSet.catalog.items("rules").map((rule) =>
    rule.id === edit.item.id ? { ...rule, priority: edit.priority } : rule
  );
  return ruleSet.with({ rules });
}
