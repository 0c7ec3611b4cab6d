// Imports bee's own JSON: an export, or a file of a store.
import { NEWEST_VERSION } from "../../model/checks.ts";
import { type ConfigKey, readSettings } from "../../model/config.ts";
import {
  type Collection,
  COLLECTIONS,
  identity,
  type Item,
  type Items,
  readItem,
} from "../../model/item.ts";
import { type Layer, LAYERS, layersBy } from "../../model/layers.ts";
import { type Override, readOverride, targetKey } from "../../model/override.ts";
import type { Skipped } from "../../model/rule_file.ts";
import type { Workspace } from "../../project/workspace.ts";
import { readSource } from "../../rules/markdown/read_source.ts";
import { sourceFields } from "../../rules/imports.ts";
import { asReadError, parseDocument, ReadError } from "../../store/document.ts";
import { ENTRY_KINDS } from "../../store/layout.ts";
import { listNames, upgradeEntry } from "../../store/migrate.ts";
import type { Transaction } from "../../store/transaction.ts";
import { FieldError } from "../../util/errors.ts";
import { dig, isObject, type JsonObject } from "../../util/json.ts";
import type { Changes } from "./merge.ts";

/** Enough for three full layers. */
const MAX_MIB = 512;

const LISTS = COLLECTIONS.flatMap((name) => listNames(name).map((list) => [name, list] as const));

/** Whether a file holds JSON. An export that was saved as `backup` must not be imported as Markdown. */
export function isExport(file: string, name: string): boolean {
  return /\.jsonc?$/i.test(file) || /^\s*\{\s*"/.test(readSource(file, name, MAX_MIB));
}

/** Reads one of bee's JSON files. Throws `ReadError`. */
export function readExport(file: string): JsonObject {
  const data = parseDocument(file, readSource(file, file, MAX_MIB), NEWEST_VERSION);
  const lists = ENTRY_KINDS.flatMap(listNames).filter((name) => name in data);
  if (lists.length > 0 && lists.every((name) => Array.isArray(data[name]))) return data;
  throw new ReadError(
    file,
    'It is not from bee export: it needs a list of "rules" or "notes".',
    [],
  );
}

/** Stores the items, overrides and settings of an export. It overwrites nothing that is stored. */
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
    for (const [name, list] of LISTS) {
      (data[list] as unknown[] | undefined)?.forEach((written, index) => {
        const fields = upgradeEntry(written, list, data.version);
        const item = readAt(
          source,
          [list, index],
          () => readItem(name, inLayer(catalog.workspace, fields, layer), layer ?? layerOf(fields)),
        );
        const old = byId.get(item.id);
        if (old && JSON.stringify({ ...old, layer: item.layer }) !== JSON.stringify(item)) {
          return skip(`${item.id} is already stored with different content, which bee kept.`);
        }
        if (!old && identities.has(identity(item))) {
          return skip(`${item.id} is already stored under another id.`);
        }
        if (!old) transaction.put(name, item, fields as JsonObject);
        changes[old ? "unchanged" : "added"]++;
        byId.set(item.id, old ?? item);
        restored[name].push(old ?? item);
      });
    }
    restoreOverrides(transaction, { source, data, layer, skip });
    restoreSettings(transaction, { source, data, layer, skip });
  }
  return restored as { [C in Collection]: Items[C][] };
}

/** One file that is being restored. */
interface RestoreContext {
  source: string;
  data: JsonObject;
  /** The layer that the user asked for, which overrides the layers named in the file. */
  layer?: Layer;
  skip(reason: string): void;
}

function restoreOverrides(
  transaction: Transaction,
  { source, data, layer, skip }: RestoreContext,
): void {
  const keyOf = (override: Override): string => `${override.layer} ${targetKey(override)}`;
  const stored = new Map(transaction.catalog.overrides().map((old) => [keyOf(old), old]));
  (data.overrides as unknown[] | undefined)?.forEach((fields, index) => {
    const at = ["overrides", index];
    const to = layer ?? readAt(source, at, () => layerOf(fields));
    if (to === "global") return skip("An override belongs to one project, so it cannot be global.");
    const override = readAt(source, at, () => readOverride(fields, to));
    const old = stored.get(keyOf(override));
    if (!old) {
      transaction.override(to, override, override.enabled);
      stored.set(keyOf(override), override);
    } else if (old.enabled !== override.enabled) {
      skip(
        `${old.id ?? old.source} is ${
          old.enabled ? "enabled" : "disabled"
        } here, and bee kept that.`,
      );
    }
  });
}

function restoreSettings(
  transaction: Transaction,
  { source, data, layer, skip }: RestoreContext,
): void {
  for (const from of layersBy("capOrder")) {
    const fields = dig(data, "config", from);
    const settings = readAt(
      source,
      ["config", from],
      () => readSettings(isObject(fields) ? fields : {}),
    );
    for (const [key, value] of Object.entries(settings)) {
      const old = transaction.catalog.settings(layer ?? from)[key as ConfigKey];
      if (old === undefined) transaction.set(layer ?? from, key as ConfigKey, value);
      else if (String(old) !== String(value)) {
        skip(`${key} is set to ${old} here, and bee kept that.`);
      }
    }
  }
}

/** An item's fields, with its source named as the layer that it moves to would name it. */
function inLayer(workspace: Workspace, fields: unknown, layer?: Layer): unknown {
  if (!layer || !isObject(fields) || fields.layer === layer) return fields;
  return { ...fields, ...sourceFields(workspace, fields, layer) };
}

function layerOf(fields: unknown): Layer {
  const layer = dig(fields, "layer") ?? "project";
  if (LAYERS.includes(layer as Layer)) return layer as Layer;
  throw new FieldError(["layer"], '"layer" must be project, shared or global.');
}

function readAt<T>(file: string, at: (string | number)[], read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw asReadError(file, at, error);
  }
}
