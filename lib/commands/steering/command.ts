import { type Command, defineCommand } from "../../cli/command.ts";
import { page } from "./page/page.ts";
import { steering } from "./steering.ts";
import { jobSummary } from "./text/markdown.ts";
import { showSteering } from "./text/terminal.ts";

const FORMATS = { md: jobSummary, html: page };

/** `bee steering` */
export const steeringCommand: Command = defineCommand({
  name: "steering",
  summary: "Show what checks caught, and which rules were withheld",
  operands: ["", 0, Infinity],
  flags: {
    since: { value: "WHEN", help: "30m, 12h, 7d (default), 2w, or an ISO date" },
    all: { help: "report on every project" },
    log: { value: "FILE", repeats: true, help: "read these logs instead, such as a team's" },
    format: {
      value: "FORMAT",
      choices: ["md", "html"],
      help: "md, for a CI job summary; or html, a dashboard in one file",
    },
  },
  example: "bee steering --since 2w",
  async run(args, workspace) {
    const { since, all, log, format } = args.flags;
    // `--log logs/*.jsonl` arrives as one flag and more words.
    if (args.operands.length > 0 && log.length === 0) {
      throw args.usageError(`Unexpected argument '${args.operands[0]}'.`);
    }
    args.exclude("json", "format");
    const logs = [...log, ...args.operands];
    const data = await steering(workspace, { since, all, logs, shareable: !!format });
    if (!format) return { data, show: (screen) => showSteering(screen, data) };
    // The document includes the warnings, so none may be printed after it.
    const lines = FORMATS[format](data);
    return { data: {}, show: (screen) => lines.forEach((line) => screen.line(line)) };
  },
});
