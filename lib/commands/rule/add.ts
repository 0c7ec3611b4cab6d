// `bee rule add`
import { type Command, defineCommand, LAYER_FLAGS } from "../../cli/command.ts";
import { isOftenBehindRunner } from "../../match/shell/pattern.ts";
import type { Rule } from "../../model/item.ts";
import type { Workspace } from "../../project/workspace.ts";
import type { Warned } from "../../store/transaction.ts";
import { counted, shellQuote } from "../../util/text.ts";
import { addItem, storedPaths } from "../common/items.ts";
import { type MatchingLines, matchingLines } from "../common/matching_lines.ts";
import { audience } from "../common/phrases.ts";
import { FIELD_FLAGS, fieldsOf, type RuleFields, validatePatterns } from "../common/rule_fields.ts";
import { ruleWarnings } from "../common/warnings.ts";
import { describeEffect } from "./words.ts";

/** The result of adding a rule. */
export interface AddedRule extends Warned {
  /** The new rule, or the identical one that was already stored. */
  rule: Rule;
  /** Whether the rule is new. */
  created: boolean;
  /** For a content rule in a git repository, the lines that match it today. */
  matches?: MatchingLines;
}

/** Adds a rule. If its layer has the same text, scope, paths and checks already, returns that rule. */
export async function addRule(
  workspace: Workspace,
  { layer = "project", ...fields }: RuleFields,
): Promise<AddedRule> {
  await validatePatterns(fields);
  const { item: rule, created, warnings } = await addItem(workspace, "rules", layer, {
    ...fields,
    text: fields.text.trim(),
    paths: storedPaths(fields.paths ?? []),
  });
  if (!rule.enabled) warnings.push(`It is disabled. To enable it: bee rule enable ${rule.id}`);
  const kept = (["priority", "gate", "deny"] as const)
    .filter((key) => (fields[key] ?? rule[key]) !== rule[key]);
  if (kept.length > 0) {
    warnings.push(
      "--priority, --gate and --deny were not applied to it. See: bee rule edit --help",
    );
  }
  warnings.push(...ruleWarnings(workspace, [rule]));
  return { rule, created, matches: matchingLines(workspace, [rule]).get(rule), warnings };
}

/** `bee rule add` */
export const ruleAddCommand: Command = defineCommand({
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
        screen.say(`${done}. ${describeEffect(rule)}`);
        if (matches) screen.say(describeMatches(matches));
        for (const { path, line, text } of matches?.examples ?? []) {
          screen.line(`  ${path}:${line}: ${text}`);
        }
        for (const pattern of rule.commands.filter(isOftenBehindRunner).slice(0, 1)) {
          screen.say(
            `It does not match when run through npx, uv run or the like. To match that too: --command ${
              shellQuote(`... ${pattern}`)
            }`,
            "cyan",
          );
        }
        screen.say(audience(rule.layer, workspace), "dim");
      },
    };
  },
});

function describeMatches({ lines, files, first, complete }: MatchingLines): string {
  const count = `${complete ? "" : "At least "}${counted(lines, "line")} of the repository ` +
    `${lines === 1 ? "matches" : "match"} today`;
  const where = first ? `, in ${counted(files, "file")}, first at ${first.path}:${first.line}` : "";
  const partly = complete ? "" : " The repository is too large to search completely.";
  return `${count}${where}.${partly}${
    first ? " The check looks only at lines that are added." : ""
  }`;
}
