// `bee rule list`, `search` and `show`.
import { agentNamed } from "../../agents/table.ts";
import {
  type Args,
  type Command,
  defineCommand,
  LAYER_FLAGS,
  type Result,
} from "../../cli/command.ts";
import type { Flags, Values } from "../../cli/flags.ts";
import { errorText, type Screen } from "../../cli/screen.ts";
import { listAgents } from "../../forecast/shortfalls.ts";
import { writeAll } from "../../util/files.ts";
import { host } from "../../util/host.ts";
import { counted, safeLines } from "../../util/text.ts";
import { formatTime } from "../common/phrases.ts";
import {
  type ListOptions,
  listRules,
  type RuleList,
  searchRules,
  type ShownRule,
  showRule,
} from "./list.ts";
import { type Row, showRows } from "./rows.ts";
import { stateOf, timing } from "./words.ts";

const FILTER_FLAGS = {
  ...LAYER_FLAGS,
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
  summary: "List the rules, in their order under a cap",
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
  summary: "Find rules by the words of their text and patterns, best first",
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
        state: stateOf(rule, data.agents, data.arrivals[rule.id], over.get(rule.id)),
      }));
      if (rows.length > 0) showRows(screen, rows, fromFiles);
      else if (!data.error && !isFolded) screen.say(none);
      if (isFolded) {
        const files = counted(new Set(followed.map(({ source }) => source)).size, "rule file");
        screen.say(`${counted(followed.length, "rule")} are followed in ${files}: see bee files.`);
        screen.say("For those of a file or folder: bee rule list --source FILE", "dim");
      }
      pointToWhy(screen, data, over);
      if (data.error) showError(screen, data.error.message);
    },
  };
}

/** By id, the names of the agents that a cap keeps a rule from. */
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

function pointToWhy(screen: Screen, { agents }: RuleList, over: Map<string, string[]>): void {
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
  // Whether a stored rule gets a slot is for `list` and `why` to say.
  const isKnown = arrival && (layer === "file" || Object.values(arrival).includes("left"));
  return {
    id,
    scope: `${scope}, ${timing(rule)}`,
    layer,
    enabled: enabled ? "yes" : "no",
    ...rule.layer === "file"
      ? { source: `${source}:${rule.line}` }
      : { priority, author, added: formatTime(createdAt), ...source && { source } },
    ...isKnown && { state: stateOf(rule, Object.keys(arrival), arrival) },
  };
}
