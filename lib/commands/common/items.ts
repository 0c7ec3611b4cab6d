// What rules and notes have in common: listing, adding, changing and removing them.
import { splitPatterns } from "../../match/glob/syntax.ts";
import { type Collection, identity, type Items, readItem } from "../../model/item.ts";
import { type Layer, validateLayer } from "../../model/layers.ts";
import { authorOf } from "../../project/git.ts";
import type { Workspace } from "../../project/workspace.ts";
import { Catalog } from "../../store/catalog.ts";
import { requireReadable } from "../../store/read_error.ts";
import { transact, type Warned } from "../../store/transaction.ts";
import { BeeError } from "../../util/errors.ts";
import type { JsonObject } from "../../util/json.ts";
import { findItem } from "./find_by_id.ts";

/** Every item of some layers. It throws if a file is damaged, rather than leave its items out. */
export function listItems<C extends Collection>(
  workspace: Workspace,
  collection: C,
  layer?: Layer,
): Items[C][] {
  const catalog = new Catalog(workspace, layer && [validateLayer(layer)]);
  const items = catalog.items(collection);
  requireReadable(catalog.readErrors);
  return [...items];
}

/**
 * Converts globs as typed, each possibly a comma-separated list, to the flat list that is stored.
 */
export function storedPaths(globs: readonly string[]): string[] {
  return globs.flatMap((list) => {
    const patterns = splitPatterns(list);
    if (patterns.length === 0) throw new BeeError("bad_glob", "A glob must not be empty.");
    return patterns;
  });
}

/** Stores a new item, unless its layer has one with the same text, scope and paths. */
export function addItem<C extends Collection>(
  workspace: Workspace,
  collection: C,
  layer: Layer,
  fields: JsonObject,
): Promise<{ item: Items[C]; created: boolean } & Warned> {
  const wanted = readItem(collection, { ...fields, id: "00000000" }, validateLayer(layer));
  wanted.author = authorOf(workspace);
  return transact(workspace, (transaction) => {
    const key = identity(wanted);
    const existing = transaction.catalog.items(collection)
      .find((item) => item.text === wanted.text && identity(item) === key);
    if (existing) return { item: existing, created: false };
    const item = { ...wanted, ...transaction.stamp() };
    transaction.put(collection, item);
    return { item, created: true };
  });
}

/** Changes items by id: all of them, or none if any id or change is wrong. */
export function changeItems<C extends Collection>(
  workspace: Workspace,
  collection: C,
  ids: readonly string[],
  change: (item: Items[C]) => Partial<Items[C]>,
): Promise<{ items: Items[C][] } & Warned> {
  return transact(workspace, (transaction) => ({
    items: findAll(transaction.catalog, collection, ids).map((old) => {
      const changes = Object.entries(change(old)).filter(([, value]) => value !== undefined);
      const fields = { ...old, ...Object.fromEntries(changes) };
      const item = readItem(collection, fields, validateLayer(fields.layer));
      transaction.put(collection, item);
      return item;
    }),
  }));
}

/** Removes the items that `choose` picks. */
export function removeItems<C extends Collection>(
  workspace: Workspace,
  collection: C,
  choose: (catalog: Catalog) => Items[C][],
): Promise<{ items: Items[C][] } & Warned> {
  return transact(workspace, (transaction) => {
    const items = choose(transaction.catalog);
    for (const item of items) transaction.remove(collection, item);
    return { items };
  });
}

/** The items with these ids, each once. */
export function findAll<C extends Collection>(
  catalog: Catalog,
  collection: C,
  ids: readonly string[],
): Items[C][] {
  return [...new Set(ids.map((id) => findItem(catalog, [collection], id)))];
}
