import { counted } from "../../../base/text.ts";
import { addRule } from "../../../operations/rules.ts";
import type { MatchingLines } from "../../../reports/matching_lines.ts";
import { type Command, defineCommand, LAYER_FLAGS } from "../../command.ts";
import { audience } from "../../phrases.ts";
import { FIELD_FLAGS, fieldsOf } from "./flags.ts";
import { timing } from "./words.ts";

/** `bee rule add` */
export const add: Command = defineCommand({
  name: "rule add",
  summary: "Add a rule",
  operands: ["<text>", 1, 1],
  flags: { ...FIELD_FLAGS, ...LAYER_FLAGS },
  example: `bee rule add "Use the logger, never console.log." --path 'src/**/*.ts'`,
  async run(args, workspace) {
    const text = args.operands[0];
    const data = await addRule(workspace, { ...fieldsOf(args), text, layer: args.layer() });
    const { rule, created, matches } = data;
    return {
      data,
      show(screen) {
        const done = created ? `Added rule ${rule.id}` : `Rule ${rule.id} already exists`;
        screen.say(`${done}, ${timing(rule)}.`);
        if (matches) screen.say(matchesToday(matches));
        screen.say(audience(rule.layer, workspace), "dim");
      },
    };
  },
});

function matchesToday({ lines, files, first, complete }: MatchingLines): string {
  const count = `${complete ? "" : "At least "}${counted(lines, "line")} of the repository ` +
    `${lines === 1 ? "matches" : "match"} today`;
  const where = first ? `, in ${counted(files, "file")}, first at ${first.path}:${first.line}` : "";
  const partly = complete ? "" : " It is too large to search whole.";
  return `${count}${where}.${partly}${first ? " Only added lines are caught." : ""}`;
}
