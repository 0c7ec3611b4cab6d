// Imports bee's own JSON: an export, or a file of a store.
import { type ConfigKey, readSettings } from "../model/config.ts";
import { messageOf } from "../base/errors.ts";
import {
  type Collection,
  COLLECTIONS,
  identity,
  type Item,
  type Items,
  type Layer,
  LAYERS,
  readItem,
} from "../model/item.ts";
import { dig, isObject, type JsonObject } from "../base/json.ts";
import { checkFormat, Damage, parseLoosely } from "../store/document.ts";
import type { Transaction } from "../store/transaction.ts";
import type { Workspace } from "../store/workspace.ts";
import type { Skipped } from "./drafts.ts";
import type { Changes } from "./merge.ts";
import { readSource } from "../rule_files/read_source.ts";
import { sourceFields } from "./source_name.ts";

/** Enough for three full layers. */
const MAX_MIB = 512;

/** Reads one of bee's JSON files. Throws `Damage`. */
export function readExport(file: string): JsonObject {
  const text = readSource(file, file, MAX_MIB);
  let parsed: unknown;
  try {
    parsed = parseLoosely(text);
  } catch {
    throw new Damage(file, "It is not valid JSON.");
  }
  const data = checkFormat(file, parsed);
  const lists = COLLECTIONS.filter((name) => name in data);
  if (lists.length > 0 && lists.every((name) => Array.isArray(data[name]))) return data;
  throw new Damage(file, 'It is not from bee export: it needs a list of "rules" or "notes".', []);
}

/** Stores the items and settings of an export. It overwrites nothing that is stored already. */
export function restore(
  transaction: Transaction,
  exports: ReadonlyMap<string, JsonObject>,
  { layer, changes, skipped }: { layer?: Layer; changes: Changes; skipped: Skipped[] },
): { [C in Collection]: Items[C][] } {
  const { catalog } = transaction;
  const stored = COLLECTIONS.flatMap((name): Item[] => catalog.items(name));
  const byId = new Map(stored.map((item) => [item.id, item]));
  const identities = new Set(stored.map(identity));
  const restored: Record<Collection, Item[]> = { rules: [], notes: [] };
  for (const [source, data] of exports) {
    const skip = (reason: string): void => void skipped.push({ source, line: null, reason });
    for (const name of COLLECTIONS) {
      (data[name] as unknown[] | undefined)?.forEach((fields, index) => {
        const item = guarded(
          source,
          [name, index],
          () => readItem(name, inLayer(catalog.workspace, fields, layer), layer ?? layerOf(fields)),
        );
        const old = byId.get(item.id);
        if (old && JSON.stringify({ ...old, layer: item.layer }) !== JSON.stringify(item)) {
          return skip(`${item.id} is stored with other content, which was kept.`);
        }
        if (!old && identities.has(identity(item))) {
          return skip(`${item.id} is stored under another id.`);
        }
        if (!old) transaction.put(name, item, fields as JsonObject);
        changes[old ? "unchanged" : "added"]++;
        byId.set(item.id, old ?? item);
        restored[name].push(old ?? item);
      });
    }
    for (const from of LAYERS) {
      const fields = dig(data, "config", from);
      const settings = guarded(
        source,
        ["config", from],
        () => readSettings(isObject(fields) ? fields : {}),
      );
      for (const [key, value] of Object.entries(settings)) {
        const old = catalog.settings(layer ?? from)[key as ConfigKey];
        if (old === undefined) transaction.set(layer ?? from, key as ConfigKey, value);
        else if (String(old) !== String(value)) {
          skip(`${key} is set to ${old} here, which was kept.`);
        }
      }
    }
  }
  return restored as { [C in Collection]: Items[C][] };
}

/** An item's fields, with its source named as the layer that it moves to would name it. */
function inLayer(workspace: Workspace, fields: unknown, layer?: Layer): unknown {
  if (!layer || !isObject(fields) || fields.layer === layer) return fields;
  return { ...fields, ...sourceFields(workspace, fields, layer) };
}

function layerOf(fields: unknown): Layer {
  const layer = dig(fields, "layer") ?? "project";
  if (LAYERS.includes(layer as Layer)) return layer as Layer;
  throw new Error('"layer" must be project, shared or global.');
}

function guarded<T>(file: string, at: (string | number)[], read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw new Damage(file, messageOf(error), at);
  }
}
