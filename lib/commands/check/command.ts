import { type Command, defineCommand } from "../../cli/command.ts";
import { check } from "./check.ts";
import { showAnnotations, showMarkdown, showText } from "./formats.ts";

const FORMATS = { text: showText, md: showMarkdown, github: showAnnotations };

/** `bee check` */
export const checkCommand: Command = defineCommand({
  name: "check",
  summary: "Lint the rules, and run their checks on a branch or commit",
  flags: {
    shared: { help: "ignore personal rules, notes and settings, as CI does" },
    base: { value: "REF", help: "also run the checks on what changed since REF" },
    staged: { help: "run the checks on what is staged, for a git pre-commit hook" },
    strict: { help: "exit 1 on a warning too" },
    "max-tokens": {
      value: "N",
      least: 0,
      help: "also fail if one hook call would send more tokens than this",
    },
    format: {
      value: "FORMAT",
      choices: ["md", "github"],
      help: "md, for a job summary; or github, for annotations",
    },
  },
  example: "bee check --shared --base origin/main",
  run(args, workspace) {
    args.exclude("json", "format");
    args.exclude("staged", "max-tokens");
    const { shared, base, staged, strict, "max-tokens": maxTokens, format, json } = args.flags;
    const options = { shared, base, staged, strict, maxTokens };
    const data = check(workspace, options);
    return {
      // Each format shows the warnings in its own way, so they must not be shown again after it.
      data: json ? data : {},
      failed: !data.ok,
      show: (screen) => FORMATS[format ?? "text"](screen, data, options),
    };
  },
});
