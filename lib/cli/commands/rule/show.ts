import { safeLines } from "../../../base/text.ts";
import { type ShownRule, showRule } from "../../../operations/rules.ts";
import { type Command, defineCommand } from "../../command.ts";
import { moment } from "../../phrases.ts";
import { stateOf, timing } from "./words.ts";

/** `bee rule show` */
export const show: Command = defineCommand({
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
      : { priority, author, added: moment(createdAt), ...source && { source } },
    ...isKnown && { state: stateOf(rule, Object.keys(arrival), arrival) },
  };
}
