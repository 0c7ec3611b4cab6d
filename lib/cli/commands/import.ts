import { counted, grouped, listed } from "../../base/text.ts";
import { type Import, importFiles } from "../../importing/import.ts";
import type { Outlook } from "../../reports/outlook.ts";
import { type Command, defineCommand, LAYER_FLAGS } from "../command.ts";
import { opening } from "../phrases.ts";
import type { Screen } from "../screen.ts";

/** `bee import` */
export const importCommand: Command = defineCommand({
  name: "import",
  summary: "Bring in CLAUDE.md, Cursor rules and the like, or an export",
  operands: ["[FILE]...", 0, Infinity],
  flags: { ...LAYER_FLAGS, "dry-run": { help: "show the rules, and store nothing" } },
  example: "bee import --dry-run",
  async run(args, workspace) {
    const options = { files: args.operands, layer: args.layer(), dryRun: args.flags["dry-run"] };
    const data = await importFiles(workspace, options);
    return { data, show: (screen) => show(screen, data) };
  },
});

function show(screen: Screen, result: Import): void {
  const { rules, notes, removed, skipped, changes, sources, dryRun } = result;
  if (sources.length + rules.length + notes.length + skipped.length === 0) {
    return screen.say("Found nothing to import. Name a file: bee import FILE");
  }
  if (rules.length > 0) {
    screen.table({
      head: ["id", "when", "layer", "source", "text"],
      optional: ["source", "layer"],
      rows: rules.map(({ id, enabled, scope, paths, layer, source = "", text }) => [
        id,
        !enabled ? "disabled" : scope === "file" ? paths.join(",") : scope,
        layer,
        source,
        opening(text, 120),
      ]),
    });
  }
  const tally = Object.entries(changes).map(([name, count]) => `${grouped(count)} ${name}`);
  const what = counted(rules.length, "rule") +
    (notes.length > 0 ? ` and ${counted(notes.length, "note")}` : "");
  screen.say(
    `${what}: ${tally.join(", ")}.${dryRun ? " This was a dry run: nothing was stored." : ""}`,
  );
  for (const { id, text } of removed) screen.say(`Removed ${id}: ${opening(text)}`, "yellow");
  for (const { source, line, reason } of skipped) {
    screen.say(`Skipped ${source}${line ? `:${line}` : ""}: ${reason}`, "yellow");
  }
  showOutlook(screen, result.outlook);
  const disabled = rules.filter(({ enabled }) => !enabled).length;
  if (disabled > 0) {
    screen.say(`Disabled: ${counted(disabled, "rule")}. See: bee rule enable --help`, "yellow");
  }
  const loaded = sources.filter(({ loadedBy }) => loadedBy.length > 0);
  for (
    const [agents, own] of Object.entries(Object.groupBy(loaded, (s) => s.loadedBy.join(", ")))
  ) {
    const files = listed([...new Set(own!.map(({ source }) => source))], 3);
    screen.say(`Still loaded by ${agents}: ${files}`);
  }
  if (loaded.length === 0) return;
  screen.say(
    "An agent that also has bee's hook gets that text twice, until you remove the original.",
    "dim",
  );
}

function showOutlook(screen: Screen, { withheld, tokens, turns, delivery, offers }: Outlook): void {
  screen.gap();
  screen.say(
    `A session of ${turns} prompts costs an estimated ${
      grouped(tokens[delivery])
    } tokens, before writes.`,
  );
  if (withheld.length === 0) return screen.say("No rule would be withheld for good.");
  const ids = listed(withheld.map(({ id }) => id), 5);
  screen.say(`${counted(withheld.length, "rule")} would be withheld: ${ids}`, "yellow");
  for (const { command, cures } of offers) screen.line(`  To cure ${cures}: ${command}`, "cyan");
}
