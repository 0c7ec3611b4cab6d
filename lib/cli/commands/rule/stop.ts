// The commands that stop rules, or start them again: by id, or all those of a file.
import { counted } from "../../../base/text.ts";
import { removeRules, type RuleChoice, setRulesEnabled } from "../../../operations/rules.ts";
import type { Args } from "../../args.ts";
import { type Command, defineCommand } from "../../command.ts";
import { showEach } from "../../phrases.ts";

function choiceOf<V extends { source?: string }>(args: Args<V>): RuleChoice {
  const { flags: { source }, operands, command } = args;
  if (source === "" || (source === undefined) === (operands.length === 0)) {
    throw args.wrong(`${command.name} needs either <id>... or --source FILE.`);
  }
  return source === undefined ? operands : { source };
}

/** `bee rule rm` */
export const rm: Command = defineCommand({
  name: "rule rm",
  summary: "Remove rules by id, or undo an import",
  operands: ["<id>...", 0, Infinity],
  flags: {
    source: { value: "FILE", help: "every rule that was imported from this file or folder" },
  },
  example: "bee rule rm --source CLAUDE.md",
  async run(args, workspace) {
    const data = await removeRules(workspace, choiceOf(args));
    return { data, show: (screen) => showEach(screen, "Removed rule", data.rules) };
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
          if (shared) screen.say("It holds for the team once you commit the .bee folder.", "dim");
        },
      };
    },
  });
}

/** `bee rule enable` */
export const enable: Command = toggle(true);
/** `bee rule disable` */
export const disable: Command = toggle(false);
