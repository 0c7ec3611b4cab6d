// `bee rule list`, `search` and `show`
import { agentNamed } from "../../agents/table.ts";
import {
  type Args,
  type Command,
  defineCommand,
  LAYER_FILTER_FLAGS,
  type Result,
} from "../../cli/command.ts";
import type { Flags, Values } from "../../cli/flags.ts";
import { errorText, type Screen } from "../../cli/screen.ts";
import { type Arrival, type Arrivals, arrivalsOf } from "../../forecast/outcomes.ts";
import { listAgents, type Shortfall, shortfalls, withheldRules } from "../../forecast/forecast.ts";
import { globPath, matchPatterns } from "../../match/glob/match.ts";
import { CHECK_KEYS } from "../../model/checks.ts";
import { byRank } from "../../model/item.ts";
import { type Layer, validateLayer } from "../../model/layers.ts";
import type { AnyRule } from "../../model/rule_file.ts";
import { searchItems } from "../../notes/rank.ts";
import type { Workspace } from "../../project/workspace.ts";
import { openRuleSet } from "../../rules/direct_loader.ts";
import { refusedGlobs } from "../../rules/import_sources.ts";
import type { RuleSet } from "../../rules/rule_set.ts";
import { Catalog } from "../../store/catalog.ts";
import { requireReadable, toBeeError } from "../../store/read_error.ts";
import type { Warned } from "../../store/transaction.ts";
import { BeeError, type ErrorCode } from "../../util/errors.ts";
import { realPath, writeAll } from "../../util/files.ts";
import { host } from "../../util/host.ts";
import { pathInside, resolvePath } from "../../util/paths.ts";
import { counted, safeLines } from "../../util/text.ts";
import { findRule } from "../common/find_by_id.ts";
import { agentsInUse, defaultForecast } from "../common/in_use.ts";
import { findItemsUnderOldRemote } from "../common/left_behind.ts";
import { formatTime } from "../common/phrases.ts";
import { typoWarnings } from "../common/typos.ts";
import { readFailures } from "../common/rule_file_warnings.ts";
import { readErrorWarnings } from "../common/warnings.ts";
import { type Row, showRows } from "./rows.ts";
import { fromSource } from "./source.ts";
import { describeEffect, stateOf } from "./words.ts";

/** Which rules to list. */
export interface ListOptions {
  /** Only the rules stored in this layer. */
  layer?: Layer;
  /** Only the rules that come from this file or folder. */
  source?: string;
  /** Only the rules that apply to a write to this file. */
  path?: string;
  /** If a file is damaged, return the readable rules and `error` instead of throwing. */
  despiteDamage?: boolean;
}

/** Some rules, and whether each agent gets them. */
export interface RuleList extends Warned {
  /**
   * The stored rules in priority order, then the followed rules. For a search, the best match
   * first.
   */
  rules: AnyRule[];
  /** The stored rules that a cap withholds. */
  overCap: Shortfall[];
  /** The names of the agents in use. */
  agents: string[];
  /** For each rule whose text is in a rule file, how it reaches each agent. */
  arrivals: Arrivals;
  /** The first damaged file, whose rules are missing here. */
  error?: { code: ErrorCode; message: string };
}

/** The stored and followed rules, or some of them. A string is a layer. */
export function listRules(workspace: Workspace, which: Layer | ListOptions = {}): RuleList {
  const options = typeof which === "string" ? { layer: which } : which;
  return ruleList(workspace, options, (rules) => rules);
}

/** The rules that share a word with the query, in their text or patterns, best first. */
export function searchRules(
  workspace: Workspace,
  query: string,
  options: ListOptions = {},
): RuleList {
  return ruleList(workspace, options, (rules) => {
    const entries = rules.map((rule) => ({
      ...rule,
      layer: "project" as const,
      text: [rule.text, ...rule.paths, ...CHECK_KEYS.flatMap((key) => rule[key])].join(" "),
      rule,
    }));
    return searchItems(entries, query).map(({ rule }) => rule);
  });
}

function ruleList(
  workspace: Workspace,
  options: ListOptions,
  pick: (rules: AnyRule[]) => AnyRule[],
): RuleList {
  const catalog = new Catalog(workspace);
  const asked = options.layer ? new Catalog(workspace, [validateLayer(options.layer)]) : catalog;
  // Only damage to the listed layers' rules makes the list incomplete. Other damage is a warning.
  asked.items("rules");
  const readErrors = asked.readErrors.slice(0, 1);
  if (!options.despiteDamage) requireReadable(readErrors);
  const ruleSet = openRuleSet(catalog);
  const rules = pick(rulesToList(ruleSet, options));
  const forecast = defaultForecast(ruleSet);
  const ids = new Set(rules.map(({ id }) => id));
  const [error] = readErrors.map(toBeeError).map(({ code, message }) => ({ code, message }));
  return {
    rules,
    overCap: shortfalls(withheldRules(forecast)).filter(({ id }) => ids.has(id)),
    agents: forecast.agents.map(({ name }) => name),
    arrivals: arrivalsOf(ruleSet, forecast.agents, rules),
    warnings: [
      ...readErrorWarnings(asked).slice(readErrors.length),
      ...options.layer ? [] : readFailures(ruleSet.filesInUse()),
      ...typoWarnings(asked).map(({ message }) => message),
      ...(options.layer ?? "project") === "project"
        ? findItemsUnderOldRemote(catalog).map(({ message, cure }) =>
          `${message} To import them: ${cure}`
        )
        : [],
    ],
    error,
  };
}

function rulesToList(ruleSet: RuleSet, { layer, source, path }: ListOptions): AnyRule[] {
  let rules: AnyRule[] = [
    ...ruleSet.stored().sort(byRank),
    ...ruleSet.all.rules(),
  ];
  if (layer) rules = rules.filter((rule) => rule.layer === layer);
  if (source !== undefined) {
    const { imported, followed } = fromSource(ruleSet, source);
    const ids = new Set([...imported, ...followed.map(({ rule }) => rule)].map(({ id }) => id));
    rules = rules.filter(({ id }) => ids.has(id));
  }
  if (path === undefined) return rules;
  const file = globPath(relativeToRoot(ruleSet.workspace, path));
  return rules.filter(({ paths, content }) =>
    paths.length > 0 ? matchPatterns(paths, file) !== undefined : content.length > 0
  );
}

function relativeToRoot({ cwd, project: { root } }: Workspace, given: string): string {
  const path = resolvePath(cwd, given);
  const inside = pathInside(root, path) ?? pathInside(root, realPath(path));
  if (inside !== undefined) return inside;
  throw new BeeError("usage", `${given} is not a file of this project: give one under ${root}.`);
}

/** One rule in full. */
export interface ShownRule extends Warned {
  /** The rule, stored or followed. */
  rule: AnyRule;
  /** If the rule's text is in a rule file: how it reaches each agent in use. */
  arrival?: Record<string, Arrival>;
}

/** The rule whose id starts with `id`. */
export function showRule(workspace: Workspace, id: string): ShownRule {
  const ruleSet = openRuleSet(workspace);
  const rule = findRule(ruleSet, id);
  const refused = refusedGlobs(ruleSet, rule);
  return {
    rule,
    arrival: arrivalsOf(ruleSet, agentsInUse(ruleSet.catalog), [rule])[rule.id],
    warnings: refused ? [refused] : [],
  };
}

const FILTER_FLAGS = {
  ...LAYER_FILTER_FLAGS,
  source: { value: "FILE", help: "only the rules that come from this file or folder" },
  path: { value: "FILE", help: "only the rules for a write to this file" },
} as const satisfies Flags;

/** On a terminal, more followed rules than this would scroll the stored ones out of sight. */
const MOST_FOLLOWED = 40;

function optionsOf(args: Args<Values<typeof FILTER_FLAGS>>): ListOptions {
  const { source, path } = args.flags;
  return { layer: args.layer(), source, path, despiteDamage: true };
}

/** `bee rule list` */
export const ruleListCommand: Command = defineCommand({
  name: "rule list",
  summary: "List the rules and checks",
  flags: FILTER_FLAGS,
  example: "bee rule list --path src/app.ts",
  run(args, workspace) {
    const options = optionsOf(args);
    const isFiltered = (options.source ?? options.path) !== undefined;
    const data = listRules(workspace, options);
    const none = isFiltered || data.warnings.length > 0
      ? "No rules found."
      : 'No rules yet. Add one: bee rule add "<text>"';
    return result(data, none, "apart", isFiltered ? Infinity : MOST_FOLLOWED);
  },
});

/** `bee rule search` */
export const ruleSearchCommand: Command = defineCommand({
  name: "rule search",
  summary: "Search the rules, best match first",
  operands: ["<words>...", 1, Infinity],
  flags: FILTER_FLAGS,
  example: "bee rule search database migration",
  run(args, workspace) {
    const data = searchRules(workspace, args.operands.join(" "), optionsOf(args));
    return result(data, "No rule matches.", "in order");
  },
});

function result(
  data: RuleList,
  none: string,
  fromFiles: "apart" | "in order",
  mostFollowed = Infinity,
): Result {
  return {
    data,
    failed: data.error !== undefined,
    show(screen) {
      const over = agentsOverCap(data);
      const followed = data.rules.filter(({ layer }) => layer === "file");
      const isFolded = screen.columns !== undefined && followed.length > mostFollowed;
      const rows = data.rules.filter(({ layer }) => !isFolded || layer !== "file").map((
        rule,
      ): Row => ({
        rule,
        state: stateOf(
          rule,
          data.agents,
          data.arrivals[rule.id],
          over.get(rule.id),
          !screen.columns,
        ),
      }));
      if (rows.length > 0) showRows(screen, rows, fromFiles);
      else if (!data.error && !isFolded) screen.say(none);
      if (isFolded) {
        const files = counted(new Set(followed.map(({ source }) => source)).size, "rule file");
        screen.say(
          `${counted(followed.length, "rule")} come from ${files}. To list the files: bee files`,
        );
        screen.say("To list the rules of one: bee rule list --source FILE", "dim");
      }
      showWhyHint(screen, data, over);
      if (data.error) showError(screen, data.error.message);
    },
  };
}

/** For each rule id, the agents from which a cap withholds it. */
function agentsOverCap({ rules, overCap, arrivals, agents }: RuleList): Map<string, string[]> {
  const shortfalls = Map.groupBy(overCap, ({ id }) => id);
  return new Map(rules.flatMap(({ id }) => {
    const missing = agents.filter((name) =>
      shortfalls.get(id)?.some((one) => one.agents.includes(name)) ||
      arrivals[id]?.[name].endsWith("-cap")
    );
    return missing.length > 0 ? [[id, missing]] : [];
  }));
}

function showWhyHint(screen: Screen, { agents }: RuleList, over: Map<string, string[]>): void {
  if (over.size === 0 || (!screen.columns && agents.join() === agentNamed().name)) return;
  const [[id, names]] = over;
  const whose = listAgents(names.map(agentNamed));
  screen.say(`To see why ${id} is withheld from ${whose}:`, "yellow");
  screen.line(`  bee why ${id}`, "cyan");
}

/** On a terminal, stderr would come before the rows and scroll out of sight. */
function showError(screen: Screen, message: string): void {
  const text = errorText(message);
  if (screen.columns) text.split("\n").forEach((line) => screen.say(line, "red"));
  else writeAll(host().stderr, new TextEncoder().encode(`${text}\n`));
}

/** `bee rule show` */
export const ruleShowCommand: Command = defineCommand({
  name: "rule show",
  summary: "Show one rule in full",
  operands: ["<id>", 1, 1],
  example: "bee rule show 7a83",
  run(args, workspace) {
    const data = showRule(workspace, args.operands[0]);
    return {
      data,
      show(screen) {
        for (const [name, value] of Object.entries(factsOf(data))) {
          screen.line(`${name.padEnd(9)}${value}`);
        }
        screen.gap();
        for (const line of safeLines(data.rule.text)) screen.line(line);
        if (data.warnings.length > 0) screen.gap();
      },
    };
  },
});

function factsOf({ rule, arrival }: ShownRule): Record<string, string | number> {
  const { id, scope, layer, enabled, priority, author, createdAt, source } = rule;
  // Show no state for a stored rule that competes under a cap. `list` and `why` report that.
  const isKnown = arrival && (layer === "file" || Object.values(arrival).includes("left"));
  return {
    id,
    scope,
    effect: describeEffect(rule),
    layer,
    enabled: enabled ? "yes" : "no",
    ...rule.layer === "file"
      ? { source: `${source}:${rule.line}` }
      : { priority, author, added: formatTime(createdAt), ...source && { source } },
    ...isKnown && { state: stateOf(rule, Object.keys(arrival), arrival) },
  };
}
