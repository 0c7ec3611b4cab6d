// `bee import`
import { AGENTS } from "../../agents/table.ts";
import { type Command, defineCommand, LAYER_FLAGS } from "../../cli/command.ts";
import type { Screen } from "../../cli/screen.ts";
import { type SessionCost, sessionCost } from "../../forecast/cost.ts";
import { findFixes, SWITCH_TO_ADAPTIVE } from "../../forecast/fixes.ts";
import { isLoadedByAgent, ruleFileForecast, withOnlyRuleFiles } from "../../forecast/outcomes.ts";
import { findStarved, lastShortfalls, type Shortfall } from "../../forecast/forecast.ts";
import type { Delivery } from "../../model/config.ts";
import type { Note, Rule } from "../../model/item.ts";
import type { Layer } from "../../model/layers.ts";
import type { Skipped } from "../../model/rule_file.ts";
import { authorOf } from "../../project/git.ts";
import type { Workspace } from "../../project/workspace.ts";
import { openRuleSet } from "../../rules/direct_loader.ts";
import { sourceName } from "../../rules/imports.ts";
import { Catalog } from "../../store/catalog.ts";
import { requireReadable } from "../../store/read_error.ts";
import { transact, type Transaction, type Warned } from "../../store/transaction.ts";
import { BeeError } from "../../util/errors.ts";
import { realPath } from "../../util/files.ts";
import { host } from "../../util/host.ts";
import { resolvePath } from "../../util/paths.ts";
import { counted, escapeControls, grouped, listed } from "../../util/text.ts";
import { defaultForecast } from "../common/in_use.ts";
import { calls, opening } from "../common/phrases.ts";
import { type Changes, type Loss, mergeRules } from "./merge.ts";
import { isExport, readExport, restore } from "./restore.ts";
import { chooseFiles, GitListing, type ParsedRules, parseRules } from "./rule_files.ts";

/** The options of `import`. */
export interface ImportOptions {
  /** Files or folders, relative to the workspace's folder. Defaults to the project's rule files. */
  files?: string[];
  /** By default `project`, or where the file's rules already are. */
  layer?: Layer;
  /** Report what would change, without storing anything. */
  dryRun?: boolean;
  /**
   * Called before most of a file's stored rules are removed. If it returns false, the import fails.
   */
  confirm?: (losses: Loss[]) => boolean | Promise<boolean>;
}

/** The result of `import`. */
export interface Import extends Warned {
  /** The files' current rules, changed or not. */
  rules: Rule[];
  /** The notes that an export restored. */
  notes: Note[];
  /** The rules of earlier imports that their files no longer hold. */
  removed: Rule[];
  /** What was not imported, and why. */
  skipped: Skipped[];
  /** How many items changed. */
  changes: Changes;
  /** The files that were read, and the agents that load each by themselves. */
  sources: { source: string; loadedBy: string[] }[];
  /** The delivery forecast after the import. */
  outlook: Outlook;
  /** Nothing was stored. */
  dryRun: boolean;
}

type Merged = Omit<Import, "warnings" | "sources" | "outlook" | "dryRun"> & {
  losses: Loss[];
  after: Catalog;
};

/** Imports other tools' rule files and bee's own JSON: all of them, or none. Changes no source. */
export async function importFiles(
  workspace: Workspace,
  { files = [], layer, dryRun = false, confirm }: ImportOptions = {},
): Promise<Import> {
  const git = new GitListing(workspace);
  const { paths, skipped: notChosen } = chooseFiles(git, files);
  const { exports = [], texts = [] } = Object.groupBy(
    new Set(paths),
    (p) =>
      isExport(p, sourceName(workspace, realPath(p), layer ?? "project")) ? "exports" : "texts",
  );
  const parsed = parseRules(workspace, texts, layer ?? "project", (file) => git.ignores(file));
  const author = authorOf(workspace);

  const change = (transaction: Transaction): Merged => {
    // A damaged file may hide the rules of an earlier import, which would then be doubled.
    requireReadable(transaction.catalog.readErrors);
    const changes = { added: 0, updated: 0, removed: 0, unchanged: 0 };
    const skipped = [...parsed.skipped, ...notChosen];
    const state = { layer, author, changes, skipped };
    const merged = mergeRules(transaction, parsed, state);
    const restored = restore(transaction, new Map(exports.map((f) => [f, readExport(f)])), state);
    const [rules, notes] = [[...merged.rules, ...restored.rules], restored.notes];
    return { ...merged, rules, notes, changes, skipped, after: transaction.outcome() };
  };
  if (confirm && !dryRun) {
    // A dry run first, so that the lock is not held while the user decides.
    const { losses } = await transact(workspace, change, true);
    if (losses.length > 0 && !await confirm(losses)) {
      throw new BeeError(
        "bad_input",
        "Nothing was imported. To see what would be removed, add --dry-run.",
      );
    }
  }
  const { after, losses: _, ...result } = await transact(workspace, change, dryRun);
  return {
    ...result,
    sources: withLoaders(after, parsed.sources),
    outlook: outlook(after),
    dryRun,
  };
}

/** Who loads each file, as `files` shows it. For a file that no supported agent loads, its own tool. */
function withLoaders(catalog: Catalog, sources: ParsedRules["sources"]): Import["sources"] {
  if (sources.length === 0) return [];
  const ruleSet = withOnlyRuleFiles(openRuleSet(catalog));
  const forecast = ruleFileForecast(ruleSet, AGENTS);
  const { root } = catalog.workspace.project;
  const byPath = new Map(ruleSet.all.files.map((file) => [resolvePath(root, file.source), file]));
  return sources.map(({ source, file, tool }) => {
    const found = byPath.get(file) ?? byPath.get(realPath(file));
    const titles = AGENTS.filter((agent) => found && isLoadedByAgent(forecast, agent, found))
      .map(({ title }) => title);
    return { source, loadedBy: titles.length === 0 && tool ? [tool] : titles };
  });
}

/** The forecast of delivery after an import. */
export interface Outlook extends SessionCost {
  /** The rules that the agent would not get. A path rule counts if it is withheld for any one file. */
  withheld: Shortfall[];
  /** The configured delivery mode. */
  delivery: Delivery;
  /** Commands that would help, and how many of the withheld rules each one fixes. */
  offers: { command: string; cures: number }[];
}

/** The forecast for some stored state, with its cost and fixes. */
function outlook(catalog: Catalog): Outlook {
  const forecast = defaultForecast(openRuleSet(catalog));
  const starved = findStarved(forecast);
  return {
    withheld: lastShortfalls(starved),
    ...sessionCost(forecast),
    delivery: catalog.config().delivery,
    offers: findFixes(forecast, starved)
      .map(({ command, keys }) => ({ command, cures: keys.length }))
      .sort((a, b) => +(b.command === SWITCH_TO_ADAPTIVE) - +(a.command === SWITCH_TO_ADAPTIVE)),
  };
}

/** `bee import` */
export const importCommand: Command = defineCommand({
  name: "import",
  summary: "Copy rule files into stored rules, or restore an export",
  operands: ["[FILE]...", 0, Infinity],
  flags: { ...LAYER_FLAGS, "dry-run": { help: "only show what would change" } },
  example: "bee import --dry-run",
  async run(args, workspace) {
    const options = { files: args.operands, layer: args.layer(), dryRun: args.flags["dry-run"] };
    const canAsk = host().stdin.isTerminal() && host().stdout.isTerminal();
    const data = await importFiles(workspace, { ...options, confirm: canAsk ? ask : undefined });
    const follows = new Catalog(workspace).config().ruleFiles === "follow";
    return { data, show: (screen) => show(screen, data, follows) };
  },
});

function ask(losses: Loss[]): boolean {
  const files = losses.map(({ source, removed, of }) => `${removed} of ${of} from ${source}`);
  return confirm(escapeControls(`This removes stored rules: ${listed(files, 5)}. Continue?`));
}

function show(screen: Screen, result: Import, follows: boolean): void {
  const { rules, notes, removed, skipped, changes, sources, dryRun } = result;
  if (sources.length + rules.length + notes.length + skipped.length === 0) {
    return screen.say("Found nothing to import. Name a file: bee import FILE");
  }
  if (rules.length > 0) showFiles(screen, rules);
  const tally = Object.entries(changes).map(([name, count]) => `${grouped(count)} ${name}`);
  const what = counted(rules.length, "rule") +
    (notes.length > 0 ? ` and ${counted(notes.length, "note")}` : "");
  screen.say(
    `${what}: ${tally.join(", ")}.${dryRun ? " This was a dry run: nothing was stored." : ""}`,
  );
  for (const { id, text } of removed) screen.say(`Removed ${id}: ${opening(text)}`, "yellow");
  for (const [reason, like] of Map.groupBy(skipped, ({ reason }) => reason)) {
    const places = like.map(({ source, line }) => line ? `${source}:${line}` : source);
    screen.say(`Skipped ${places.join(", ")}: ${reason}`, "yellow");
  }
  showOutlook(screen, result.outlook);
  const disabled = rules.filter(({ enabled }) => !enabled).length;
  if (disabled > 0) {
    screen.say(`Disabled: ${counted(disabled, "rule")}. See: bee rule enable --help`, "yellow");
  }
  if (sources.some(({ loadedBy }) => loadedBy.length > 0)) {
    screen.say(
      follows
        ? "bee already sends these files, so it uses a stored copy only after you edit that copy."
        : "These rules are copies. To have bee read the files themselves instead: bee init",
      "dim",
    );
  }
}

function showFiles(screen: Screen, rules: readonly Rule[]): void {
  const when = ({ enabled, scope, paths }: Rule): string =>
    !enabled ? "disabled" : scope === "file" ? paths.join(",") : scope;
  const distinct = (values: string[]): string => listed([...new Set(values)], 3);
  screen.table({
    head: ["rules", "when", "layer", "source"],
    optional: ["layer"],
    rows: [...Map.groupBy(rules, ({ source }) => source ?? "(export)")].map(([source, own]) => [
      own.length,
      distinct(own.map(when)),
      distinct(own.map(({ layer }) => layer)),
      source,
    ]),
  });
}

function showOutlook(screen: Screen, outlook: Outlook): void {
  const { withheld, tokens, delivery, offers } = outlook;
  screen.gap();
  screen.say(
    `A session of ${calls(outlook)} costs an estimated ${grouped(tokens[delivery])} tokens.`,
  );
  if (withheld.length === 0) return screen.say("No rule would be starved.");
  const ids = listed(withheld.map(({ id }) => id), 5);
  screen.say(`${counted(withheld.length, "rule")} would be starved: ${ids}`, "yellow");
  for (const { command, cures } of offers) {
    screen.line(`  To fix ${cures} of them: ${command}`, "cyan");
  }
}
