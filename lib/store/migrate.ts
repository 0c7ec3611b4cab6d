// The only module that knows how earlier releases stored rules.
//
// They kept rules with a check apart, in `triggers` and `checks` lists and folders, all at version 1.
// Those are read beside `rules` and converted in memory. A personal layer is rewritten by the next
// command that changes it, and a shared rule moves when it is edited. The hook never writes either.
import { hasEllipsis } from "../match/shell/pattern.ts";
import { ELLIPSIS_VERSION } from "../model/checks.ts";
import type { Layer } from "../model/layers.ts";
import type { Workspace } from "../project/workspace.ts";
import { stat } from "../util/files.ts";
import { isObject, isStringList, type JsonObject } from "../util/json.ts";
import type { ReadError } from "./document.ts";
import { type EntryFile, type EntryKind, personalFolders } from "./layout.ts";
import type { Rewrite } from "./rewrite.ts";

const OLD_RULE_LISTS = ["triggers", "checks"];
const RULE_LISTS = ["rules", ...OLD_RULE_LISTS];

/** The names of the lists and folders that may hold entries of one kind, the current one first. */
export function listNames(kind: EntryKind): readonly string[] {
  return kind === "rules" ? RULE_LISTS : [kind];
}

/**
 * A stored entry as it would be written today. Before version 3, `...` in a command pattern was a
 * plain word, which is now spelled `\...`.
 *
 * @param list The name of the list or folder that it is in.
 * @param version That of its file.
 */
export function upgradeEntry<T>(fields: T, list: string, version: unknown = 1): T {
  if (!isObject(fields) || !isStringList(fields.commands)) return fields;
  if (Number(version) >= ELLIPSIS_VERSION || !fields.commands.some(hasEllipsis)) return fields;
  if (list === "checks" || (list === "rules" && wasWrittenAsCheck(fields))) return fields;
  const commands = fields.commands.map((pattern) =>
    hasEllipsis(pattern) ? pattern.replace(/(?<=^|[\s{,])\.\.\.(?=$|[\s},])/g, "\\...") : pattern
  );
  return { ...fields, commands };
}

/**
 * Whether bee wrote an entry for `checks`, where it spelled out every key. Once a branch has moved the
 * last file out of `.bee/checks/`, git moves the files that another branch adds there to `.bee/rules/`.
 */
function wasWrittenAsCheck(fields: JsonObject): boolean {
  return ["unless", "needsRun", "needsChange", "needsFile", "before"].every((key) => key in fields);
}

/** What a migration needs of a transaction. */
export interface Migration {
  workspace: Workspace;
  rewrite: Rewrite;
  readErrors: readonly ReadError[];
  /**
   * The files that hold each rule, starting with the one that takes effect. It is updated for the
   * rules that move.
   */
  holders: Map<string, EntryFile[]>;
}

/**
 * Adds to a rewrite the move of a personal layer's old lists into `rules.json`, and returns warnings.
 * A damaged list stays where it is, and is still read.
 */
export function migrateLayer(migration: Migration, layer: Layer): string[] {
  const { workspace, readErrors } = migration;
  const isDamaged = ({ path }: EntryFile): boolean => readErrors.some(({ file }) => file === path);
  const warnings: string[] = [];
  for (const folder of personalFolders(workspace, layer)) {
    const [current, ...oldFiles] = RULE_LISTS
      .map((list): EntryFile => ({ path: `${folder}/${list}.json`, layer, kind: "rules", list }));
    if (isDamaged(current)) continue;
    for (const old of oldFiles.filter((file) => stat(file.path) && !isDamaged(file))) {
      moveList(migration, old, current);
      if (stat(old.path, false)?.isSymlink) {
        warnings.push(
          `${old.path} was a link. Its rules are now in ${current.path}, and bee no longer reads the link's target.`,
        );
      }
    }
  }
  return warnings;
}

function moveList({ rewrite, holders }: Migration, old: EntryFile, current: EntryFile): void {
  for (const [id, fields] of rewrite.entries(old)) {
    const files = holders.get(id)!;
    // An interrupted migration leaves a rule in both files, and the copy in `rules.json` counts.
    const counts = files.find(({ layer }) => layer === old.layer)?.path === old.path;
    if (counts) rewrite.set(current, id, fields);
    holders.set(
      id,
      files.flatMap((file) => file.path !== old.path ? [file] : counts ? [current] : []),
    );
  }
  rewrite.mergeInto(old, current);
}
