// `bee rule add`, `edit`, `rm`, `enable` and `disable`.
import {
  type Args,
  type Command,
  defineCommand,
  LAYER_FLAGS,
  NEW_LAYER_FLAG,
  NEW_TEXT_FLAG,
  type Result,
} from "../../cli/command.ts";
import { chosenEditor, withEditedText } from "../../cli/editor.ts";
import type { Screen } from "../../cli/screen.ts";
import { isOftenBehindRunner } from "../../match/shell/pattern.ts";
import type { Rule } from "../../model/item.ts";
import type { Workspace } from "../../project/workspace.ts";
import { openRuleSet } from "../../rules/direct_loader.ts";
import { counted, shellQuote } from "../../util/text.ts";
import { audience, showEach, showIfShared, showShared } from "../common/phrases.ts";
import { addRule } from "./add.ts";
import { editRule, editRules, findEditable } from "./edit.ts";
import { setRulesEnabled } from "./enable.ts";
import type { RuleFields } from "../common/rule_fields.ts";
import { FIELD_FLAGS, fieldsOf, REMOVING_FLAGS } from "../common/rule_flags.ts";
import type { MatchingLines } from "./matching_lines.ts";
import { removeRules } from "./remove.ts";
import type { RuleChoice } from "./source.ts";
import { timing } from "./words.ts";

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
        screen.say(`${done}, ${timing(rule)}.`);
        if (matches) screen.say(matchesToday(matches));
        for (const { path, line, text } of matches?.examples ?? []) {
          screen.line(`  ${path}:${line}: ${text}`);
        }
        for (const pattern of rule.commands.filter(isOftenBehindRunner).slice(0, 1)) {
          screen.say(
            `Behind a runner, such as npx or uv run, it passes. To catch that too: --command ${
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

function matchesToday({ lines, files, first, complete }: MatchingLines): string {
  const count = `${complete ? "" : "At least "}${counted(lines, "line")} of the repository ` +
    `${lines === 1 ? "matches" : "match"} today`;
  const where = first ? `, in ${counted(files, "file")}, first at ${first.path}:${first.line}` : "";
  const partly = complete ? "" : " It is too large to search whole.";
  return `${count}${where}.${partly}${first ? " Only added lines are caught." : ""}`;
}

/** `bee rule edit` */
export const ruleEditCommand: Command = defineCommand({
  name: "rule edit",
  summary: "Change or move rules; with no flag, open one in $EDITOR",
  operands: ["<id>...", 1, Infinity],
  flags: { text: NEW_TEXT_FLAG, ...FIELD_FLAGS, ...REMOVING_FLAGS, layer: NEW_LAYER_FLAG },
  example: "bee rule edit 7a83 bb29 --priority 10 --layer shared",
  async run(args, workspace) {
    const { operands: ids, flags: { text, layer } } = args;
    const changes: Partial<RuleFields> = { ...fieldsOf(args), text, layer };
    if (Object.values(changes).every((value) => value === undefined)) {
      const editor = ids.length === 1 && chosenEditor();
      if (editor) return await editInEditor(workspace, ids[0], editor);
      throw args.wrong(
        "Say what to change, for example with --text or --priority. " +
          "On a terminal, one id alone opens $VISUAL or $EDITOR, if you set one.",
      );
    }
    const { rules, warnings } = await editRules(workspace, ids, changes);
    return {
      data: ids.length === 1 ? { rule: rules[0], warnings } : { rules, warnings },
      show(screen) {
        for (const rule of rules) showChanged(screen, rule);
        if (layer) screen.say(audience(layer, workspace), "dim");
        else showIfShared(screen, rules);
      },
    };
  },
});

function editInEditor(workspace: Workspace, id: string, editor: string): Promise<Result> {
  const rule = findEditable(openRuleSet(workspace), id);
  return withEditedText(editor, rule.text, async (text): Promise<Result> => {
    if (text === rule.text.trim()) {
      const data = { rule, warnings: [] };
      return { data, show: (screen) => screen.say(`Rule ${rule.id} is unchanged.`) };
    }
    const data = await editRule(workspace, id, { text });
    return {
      data,
      show(screen) {
        showChanged(screen, data.rule);
        showIfShared(screen, [data.rule]);
      },
    };
  });
}

function showChanged(screen: Screen, rule: Rule): void {
  screen.say(`Changed rule ${rule.id}, ${timing(rule)}.`);
}

function choiceOf<V extends { source?: string }>(args: Args<V>): RuleChoice {
  const { flags: { source }, operands, command } = args;
  if (source === "" || (source === undefined) === (operands.length === 0)) {
    throw args.wrong(`${command.name} needs either <id>... or --source FILE.`);
  }
  return source === undefined ? operands : { source };
}

/** `bee rule rm` */
export const ruleRmCommand: Command = defineCommand({
  name: "rule rm",
  summary: "Remove rules by id, or undo an import",
  operands: ["<id>...", 0, Infinity],
  flags: {
    source: { value: "FILE", help: "every rule that was imported from this file or folder" },
  },
  example: "bee rule rm --source CLAUDE.md",
  async run(args, workspace) {
    const data = await removeRules(workspace, choiceOf(args));
    return {
      data,
      show(screen) {
        showEach(screen, "Removed rule", data.rules);
        showIfShared(screen, data.rules);
      },
    };
  },
});

function toggle(enabled: boolean): Command {
  const [name, done] = enabled ? ["rule enable", "Enabled"] : ["rule disable", "Disabled"];
  return defineCommand({
    name,
    summary: enabled ? "Deliver rules again" : "Stop delivering rules, but keep them",
    operands: ["<id>...", 0, Infinity],
    flags: {
      source: { value: "FILE", help: "every rule that comes from this file or folder" },
      shared: { help: "of followed rules: for the team, in the repository's .bee folder" },
    },
    example: `bee ${name} 7a83 bb29`,
    async run(args, workspace) {
      const { source, shared } = args.flags;
      const data = await setRulesEnabled(workspace, choiceOf(args), enabled, { shared });
      return {
        data,
        show(screen) {
          if (source) screen.say(`${done} ${counted(data.rules.length, "rule")} from ${source}`);
          else showEach(screen, `${done} rule`, data.rules);
          if (shared) showShared(screen);
          else showIfShared(screen, data.rules);
        },
      };
    },
  });
}

/** `bee rule enable` */
export const ruleEnableCommand: Command = toggle(true);
/** `bee rule disable` */
export const ruleDisableCommand: Command = toggle(false);
