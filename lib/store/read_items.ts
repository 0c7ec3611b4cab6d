// Reads one collection from several layers, and settles which of two items with one id counts.
import { type Collection, isCopy, type Item, type Items, readItem } from "../model/item.ts";
import { LAYER, type Layer } from "../model/layers.ts";
import { FieldError } from "../util/errors.ts";
import { ReadError } from "./document.ts";
import type { EntryFile } from "./layout.ts";
import { readEntries, type ReadTarget } from "./read_layer.ts";

/** The items of a collection, and where they are. */
export interface StoredItems<T extends Item> {
  items: T[];
  /** The file of each item, at the same index. */
  files: EntryFile[];
  /** The files with a copy that does not count. */
  copies: [id: string, file: EntryFile][];
}

/** Reads the layers in order. Of two items with one id the first counts. */
export function readItems<C extends Collection>(
  target: ReadTarget,
  layers: readonly Layer[],
  collection: C,
): StoredItems<Items[C]> {
  const { items, files, copies }: StoredItems<Items[C]> = { items: [], files: [], copies: [] };
  const indexOf = new Map<string, number>();
  const take = (fields: unknown, file: EntryFile): void => {
    const item = readItem(collection, fields, file.layer);
    const { id } = item;
    const index = indexOf.get(id);
    if (index === undefined) {
      indexOf.set(id, items.length);
      items.push(item);
      files.push(file);
      return;
    }
    const first = files[index];
    const together = isSamePlace(first, file);
    if (!together && isCopy(items[index], item)) return void copies.push([id, file]);
    if (together && file.path.endsWith(`/${id}.json`)) {
      // The file that is named after the id is the original, wherever its duplicate sorts.
      [items[index], files[index]] = [item, file];
      throw new ReadError(first.path, usedTwice(id, file), ["id"]);
    }
    throw new FieldError(["id"], usedTwice(id, first));
  };
  for (const layer of layers) readEntries(target, layer, collection, take);
  return { items, files, copies };
}

/** Whether two entries are in one list or one shared folder. A repeated id there is an error. */
function isSamePlace(a: EntryFile, b: EntryFile): boolean {
  return a === b || (LAYER[a.layer].committed && LAYER[b.layer].committed && a.list === b.list);
}

function usedTwice(id: string, winner: EntryFile): string {
  return `The id ${id} is used twice; the one that counts is in ${winner.path}.`;
}
