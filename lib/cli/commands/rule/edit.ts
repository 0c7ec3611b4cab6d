import { editRule, editRules, type RuleFields } from "../../../operations/rules.ts";
import { findEditable } from "../../../operations/rules/edit.ts";
import type { Rule } from "../../../model/item.ts";
import { Survey } from "../../../reports/survey.ts";
import { Catalog } from "../../../store/catalog.ts";
import type { Workspace } from "../../../store/workspace.ts";
import {
  type Command,
  defineCommand,
  NEW_LAYER_FLAG,
  NEW_TEXT_FLAG,
  type Result,
} from "../../command.ts";
import { chosenEditor, withEditedText } from "../../editor.ts";
import { audience } from "../../phrases.ts";
import type { Screen } from "../../screen.ts";
import { FIELD_FLAGS, fieldsOf, REMOVING_FLAGS } from "./flags.ts";
import { timing } from "./words.ts";

/** `bee rule edit` */
export const edit: Command = defineCommand({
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
      },
    };
  },
});

function editInEditor(workspace: Workspace, id: string, editor: string): Promise<Result> {
  const rule = findEditable(new Survey(new Catalog(workspace)), id);
  return withEditedText(editor, rule.text, async (text): Promise<Result> => {
    if (text === rule.text.trim()) {
      const data = { rule, warnings: [] };
      return { data, show: (screen) => screen.say(`Rule ${rule.id} is unchanged.`) };
    }
    const data = await editRule(workspace, id, { text });
    return { data, show: (screen) => showChanged(screen, data.rule) };
  });
}

function showChanged(screen: Screen, rule: Rule): void {
  screen.say(`Changed rule ${rule.id}, ${timing(rule)}.`);
}
