import { agentNamed } from "../../agents/table.ts";
import { safeLines } from "../../base/text.ts";
import { titles } from "../../forecast/shortfalls.ts";
import * as rules from "../../operations/rules.ts";
import {
  type Command,
  defineCommand,
  LAYER_FLAGS,
  NEW_LAYER_FLAG,
  NEW_TEXT_FLAG,
} from "../command.ts";
import { audience, moment, opening, showEach } from "../phrases.ts";
import type { Screen } from "../screen.ts";
import { add } from "./rule/add.ts";
import { FIELD_FLAGS, fieldsOf, REMOVING_FLAGS } from "./rule/flags.ts";
import { timing } from "./rule/words.ts";

const list = defineCommand({
  name: "rule list",
  summary: "List the rules, in their order under a cap",
  flags: LAYER_FLAGS,
  example: "bee rule list --global",
  run(args, workspace) {
    const data = rules.listRules(workspace, args.layer());
    return { data, show: (screen) => showList(screen, data) };
  },
});

function showList(screen: Screen, listing: ReturnType<typeof rules.listRules>): void {
  const { rules: all, overCap, agents } = listing;
  if (all.length === 0) return screen.say('No rules yet. Add one: bee rule add "<text>"');
  const over = Map.groupBy(overCap, ({ id }) => id);
  const missing = (id: string): string[] =>
    agents.filter((name) => over.get(id)!.some((one) => one.agents.includes(name)));
  const overCapFor = (id: string): string =>
    missing(id).length < agents.length ? `over cap (${missing(id)})` : "over cap";
  screen.table({
    head: ["id", "when", "layer", "pri", "state", "author", "text"],
    optional: [...all.some(({ author }) => author) ? [] : ["author"], "pri", "layer"],
    rows: all.map(({ id, scope, paths, layer, priority, enabled, gate, author, text }) => [
      id,
      scope === "file" ? paths.join(",") : scope,
      layer,
      priority,
      !enabled ? "disabled" : over.has(id) ? overCapFor(id) : gate ? "gate" : "on",
      author,
      screen.columns ? opening(text, screen.columns) : text,
    ]),
  });
  const first = all.find(({ id }) => over.has(id));
  if (!first || (!screen.columns && agents.join() === agentNamed().name)) return;
  const whose = titles(missing(first.id).map(agentNamed));
  screen.say(`To see why ${first.id} is withheld from ${whose}: bee why ${first.id}`, "yellow");
}

const show = defineCommand({
  name: "rule show",
  summary: "Show one rule in full",
  operands: ["<id>", 1, 1],
  example: "bee rule show 7a83",
  run(args, workspace) {
    const data = rules.showRule(workspace, args.operands[0]);
    const { id, text, scope, layer, enabled, priority, author, createdAt, source } = data.rule;
    const facts = {
      id,
      scope: `${scope}, ${timing(data.rule)}`,
      layer,
      enabled: enabled ? "yes" : "no",
      priority,
      author,
      added: moment(createdAt),
      ...source && { source },
    };
    return {
      data,
      show(screen) {
        for (const [name, value] of Object.entries(facts)) screen.line(`${name.padEnd(9)}${value}`);
        screen.gap();
        for (const line of safeLines(text)) screen.line(line);
      },
    };
  },
});

const edit = defineCommand({
  name: "rule edit",
  summary: "Change a rule, or move it to another layer",
  operands: ["<id>", 1, 1],
  flags: {
    text: NEW_TEXT_FLAG,
    ...FIELD_FLAGS,
    ...REMOVING_FLAGS,
    layer: NEW_LAYER_FLAG,
  },
  example: "bee rule edit 7a83 --priority 10 --layer shared",
  async run(args, workspace) {
    const changes = {
      ...fieldsOf(args),
      text: args.flags.text,
      layer: args.flags.layer,
    };
    if (Object.values(changes).every((value) => value === undefined)) {
      throw args.wrong("Say what to change, for example with --text or --priority.");
    }
    const data = await rules.editRule(workspace, args.operands[0], changes);
    return {
      data,
      show(screen) {
        screen.say(`Changed rule ${data.rule.id}, ${timing(data.rule)}.`);
        if (changes.layer) screen.say(audience(data.rule.layer, workspace), "dim");
      },
    };
  },
});

const rm = defineCommand({
  name: "rule rm",
  summary: "Remove rules by id, or undo an import",
  operands: ["<id>...", 0, Infinity],
  flags: {
    source: { value: "FILE", help: "every rule that was imported from this file or folder" },
  },
  example: "bee rule rm --source CLAUDE.md",
  async run(args, workspace) {
    const source = args.flags.source;
    if (source === "" || (source === undefined) === (args.operands.length === 0)) {
      throw args.wrong("rule rm needs either <id>... or --source FILE.");
    }
    const data = await rules.removeRules(
      workspace,
      source === undefined ? args.operands : { source },
    );
    return { data, show: (screen) => showEach(screen, "Removed rule", data.rules) };
  },
});

function toggle(enabled: boolean): Command {
  const name = `rule ${enabled ? "enable" : "disable"}`;
  return defineCommand({
    name,
    summary: enabled ? "Deliver rules again" : "Stop delivering rules, but keep them",
    operands: ["<id>...", 1, Infinity],
    example: `bee ${name} 7a83 bb29`,
    async run(args, workspace) {
      const data = await rules.setRulesEnabled(workspace, args.operands, enabled);
      const done = enabled ? "Enabled rule" : "Disabled rule";
      return { data, show: (screen) => showEach(screen, done, data.rules) };
    },
  });
}

/** `bee rule …` */
export const ruleCommands: Command[] = [add, list, show, edit, rm, toggle(true), toggle(false)];
