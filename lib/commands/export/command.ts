import { type Command, defineCommand } from "../../cli/command.ts";
import { safeJson } from "../../util/text.ts";
import { exportAll, toMarkdown } from "./export.ts";

/** `bee export` */
export const exportCommand: Command = defineCommand({
  name: "export",
  summary: "Print every rule, note and setting that applies here",
  flags: {
    format: {
      value: "FORMAT",
      choices: ["json", "md"],
      help: "json (default), which import restores; or md, for an agent",
    },
    shared: {
      help: "only what is committed in .bee: leave out personal rules, notes and settings",
    },
  },
  raw: true,
  example: "bee export > backup.json",
  run(args, workspace) {
    const data = exportAll(workspace, { shared: args.flags.shared });
    const text = args.flags.format === "md" ? toMarkdown(data) : safeJson(data, 2);
    return {
      data,
      show: (screen) => text.trimEnd().split("\n").forEach((line) => screen.line(line)),
    };
  },
});
