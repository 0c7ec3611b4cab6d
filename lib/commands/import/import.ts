import { AGENTS } from "../../agents/table.ts";
import { type SessionCost, sessionCost } from "../../forecast/cost.ts";
import { findFixes, SWITCH_TO_ADAPTIVE } from "../../forecast/fixes.ts";
import { findStarved, lastShortfalls, type Shortfall } from "../../forecast/shortfalls.ts";
import type { Delivery } from "../../model/config.ts";
import type { Note, Rule } from "../../model/item.ts";
import type { Layer } from "../../model/layers.ts";
import type { Skipped } from "../../model/rule_file.ts";
import { authorOf } from "../../project/git.ts";
import type { Workspace } from "../../project/workspace.ts";
import { openRuleSet } from "../../rules/direct_loader.ts";
import type { Catalog } from "../../store/catalog.ts";
import { requireReadable } from "../../store/read_error.ts";
import { transact, type Transaction, type Warned } from "../../store/transaction.ts";
import { BeeError } from "../../util/errors.ts";
import { realPath, stat } from "../../util/files.ts";
import { resolvePath } from "../../util/paths.ts";
import { filesAlone, loadsItself, ruleFileForecast } from "../../forecast/outcomes.ts";
import { usualForecast } from "../common/in_use.ts";
import { chooseFiles, GitListing } from "./choose_files.ts";
import { type Changes, type Loss, mergeRules } from "./merge.ts";
import { type ParsedRules, parseRules } from "./parse.ts";
import { readExport, restore } from "./restore.ts";

/** What `import` is asked. */
export interface ImportOptions {
  /** Files or folders, from the workspace's folder. By default, the project's rule files. */
  files?: string[];
  /** By default `project`, or where the file's rules already are. */
  layer?: Layer;
  /** Says what would change, and stores nothing. */
  dryRun?: boolean;
  /** Asked before most of a file's rules are removed. If it says no, the import fails. */
  confirm?: (losses: Loss[]) => boolean | Promise<boolean>;
}

/** The result of `import`. */
export interface Import extends Warned {
  /** The rules that the files stand for now, changed or not. */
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
  /** What delivery is like afterwards. */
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
  const { paths, passedOver } = chooseFiles(git, files, layer ?? "project");
  const isExport = (path: string): boolean => /\.jsonc?$/i.test(path) || startsLikeExport(path);
  const { exports = [], texts = [] } = Object.groupBy(
    new Set(paths),
    (p) => isExport(p) ? "exports" : "texts",
  );
  const parsed = parseRules(workspace, texts, layer ?? "project", (file) => git.ignores(file));
  const author = authorOf(workspace);

  const change = (transaction: Transaction): Merged => {
    // A damaged file may hide the rules of an earlier import, which would then be doubled.
    requireReadable(transaction.catalog.readErrors);
    const changes = { added: 0, updated: 0, removed: 0, unchanged: 0 };
    const skipped = [...parsed.skipped, ...passedOver];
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
      throw new BeeError("bad_input", "Nothing was imported. To see what would go, add --dry-run.");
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

/** An export is known by its first bytes too, whatever name it was saved under. */
function startsLikeExport(path: string): boolean {
  if (!stat(path)?.isFile) return false;
  const file = Deno.openSync(path);
  try {
    const start = new Uint8Array(128);
    file.readSync(start);
    return /^\{"(schema|version)":\d/.test(String.fromCharCode(...start).replace(/[^!-~]/g, ""));
  } finally {
    file.close();
  }
}

/** Who loads each file, as `files` shows it. For a file that no supported agent loads, its own tool. */
function withLoaders(catalog: Catalog, sources: ParsedRules["sources"]): Import["sources"] {
  if (sources.length === 0) return [];
  const ruleSet = filesAlone(openRuleSet(catalog));
  const forecast = ruleFileForecast(ruleSet, AGENTS);
  const { root } = catalog.workspace.project;
  const byPath = new Map(ruleSet.all.files.map((file) => [resolvePath(root, file.source), file]));
  return sources.map(({ source, file, tool }) => {
    const found = byPath.get(file) ?? byPath.get(realPath(file));
    const titles = AGENTS.filter((agent) => found && loadsItself(forecast, agent, found))
      .map(({ title }) => title);
    return { source, loadedBy: titles.length === 0 && tool ? [tool] : titles };
  });
}

/** What `import` says of delivery afterwards. */
export interface Outlook extends SessionCost {
  /** The rules that would never arrive; for a path rule, on some file. */
  withheld: Shortfall[];
  /** The mode in force. */
  delivery: Delivery;
  /** Commands that would help, and how many of the withheld rules each lets through. */
  offers: { command: string; cures: number }[];
}

/** The forecast for some stored state, with its cost and its cures. */
function outlook(catalog: Catalog): Outlook {
  const forecast = usualForecast(openRuleSet(catalog));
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
