import type { Layer, Note, Rule } from "../model/item.ts";
import { type Outlook, outlook } from "../reports/outlook.ts";
import { requireWhole } from "../store/damage.ts";
import { stat } from "../store/files.ts";
import { authorOf } from "../store/git.ts";
import { transact, type Warned } from "../store/transaction.ts";
import type { Workspace } from "../store/workspace.ts";
import { type Drafts, readDrafts, type Skipped } from "./drafts.ts";
import { chooseFiles } from "./choose_files.ts";
import { GitListing } from "./git_listing.ts";
import { type Changes, mergeDrafts } from "./merge.ts";
import { readExport, restore } from "./restore.ts";

/** What `import` is asked. */
export interface ImportOptions {
  /** Files or folders, from the workspace's folder. By default, the project's rule files. */
  files?: string[];
  /** By default `project`, or where the file's rules already are. */
  layer?: Layer;
  dryRun?: boolean;
}

/** The result of `import`. */
export interface Import extends Warned {
  /** The rules that the files stand for now, changed or not. */
  rules: Rule[];
  notes: Note[];
  /** The rules of earlier imports that their files no longer hold. */
  removed: Rule[];
  skipped: Skipped[];
  changes: Changes;
  sources: Drafts["sources"];
  /** What delivery is like afterwards. */
  outlook: Outlook;
  dryRun: boolean;
}

/** Imports other tools' rule files and bee's own JSON: all of them, or none. Changes no source. */
export async function importFiles(
  workspace: Workspace,
  { files = [], layer, dryRun = false }: ImportOptions = {},
): Promise<Import> {
  const git = new GitListing(workspace);
  const { paths, passedOver } = chooseFiles(git, files, layer ?? "project");
  const isExport = (path: string): boolean => /\.jsonc?$/i.test(path) || startsLikeExport(path);
  const { exports = [], texts = [] } = Object.groupBy(
    new Set(paths),
    (p) => isExport(p) ? "exports" : "texts",
  );
  const drafts = readDrafts(workspace, texts, layer ?? "project", (file) => git.ignores(file));
  drafts.skipped.push(...passedOver);
  const author = authorOf(workspace);

  const { after, ...result } = await transact(workspace, (transaction) => {
    // A damaged file may hide the rules of an earlier import, which would then be doubled.
    requireWhole(transaction.catalog.damage);
    const changes = { added: 0, updated: 0, removed: 0, unchanged: 0 };
    const state = { layer, author, changes, skipped: drafts.skipped };
    const merged = mergeDrafts(transaction, drafts, state);
    const { rules, notes } = restore(
      transaction,
      new Map(exports.map((f) => [f, readExport(f)])),
      state,
    );
    return {
      rules: [...merged.rules, ...rules],
      notes,
      removed: merged.removed,
      changes,
      after: transaction.outcome(),
    };
  }, dryRun);
  const { skipped, sources } = drafts;
  return { ...result, skipped, sources, outlook: await outlook(after), dryRun };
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
