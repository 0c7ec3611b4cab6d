import { counted, shellQuote } from "../../base/text.ts";
import { check } from "../../reports/check.ts";
import { type Command, defineCommand } from "../command.ts";

/** `bee check` */
export const checkCommand: Command = defineCommand({
  name: "check",
  summary: "For CI: fail on starving rules, dead globs and damaged files",
  flags: {
    shared: { help: "ignore personal rules, notes and settings, as CI does" },
    "max-tokens": { value: "N", least: 0, help: "also fail on a block over this estimate" },
  },
  example: "bee check --shared --max-tokens 1500",
  run(args, workspace) {
    const data = check(workspace, {
      shared: args.flags.shared,
      maxTokens: args.flags["max-tokens"],
    });
    const { ok, findings, counts, surfaces } = data;
    return {
      data,
      failed: !ok,
      show(screen) {
        screen.table({
          head: ["surface", "estimated tokens", "withheld"],
          rows: surfaces.map(({ surface, tokens, withheld }) => [surface, tokens, withheld.length]),
        });
        for (const { code, message } of findings) screen.say(`${code}: ${message}`, "red");
        const starved = findings.find(({ code }) => code === "rule_starves");
        if (starved) {
          const path = starved.path ? ` --path ${shellQuote(starved.path)}` : "";
          screen.say(
            `For a rule's text and its cure, from the root: bee why ${starved.id}${path}`,
            "cyan",
          );
        }
        screen.say(
          `Checked ${counted(counts.rules, "rule")} and ${counted(counts.notes, "note")} against ` +
            `${counted(counts.files, "tracked file")}: ${counted(findings.length, "finding")}.`,
          ok ? "green" : undefined,
        );
      },
    };
  },
});
