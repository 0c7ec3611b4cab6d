// What a hand may have meant in the stored files, and bee reads otherwise or not at all.
import { isObject, type JsonObject } from "../base/json.ts";
import { nearest } from "../base/nearest.ts";
import { CONFIG_KEYS, type ConfigKey } from "../model/config.ts";
import { type Layer, readItem } from "../model/item.ts";
import type { Catalog } from "../store/catalog.ts";
import { type Shelf, type ShelfFile, shelfFor, SHELVES } from "../store/layout.ts";
import { readConfig, type Reading, readShelf } from "../store/read_layer.ts";
import { skippedFiles } from "./skipped_files.ts";

/** Something in the stored files that is no damage, but is probably not what was meant. */
export interface StoreWarning {
  code: "unknown_key" | "skipped_file" | "misplaced_rule";
  id: string | null;
  message: string;
}

const NOTE_KEYS = ["id", "text", "paths", "author", "createdAt"];
const RULE_KEYS = [
  ...NOTE_KEYS,
  ..."scope enabled priority gate commands content deny source imported".split(" "),
];
const KEYS: Record<Shelf, string[]> = {
  rules: RULE_KEYS,
  triggers: RULE_KEYS,
  notes: NOTE_KEYS,
  overrides: ["id", "source", "enabled"],
};

/** What other tools, and bee's own flags, call a key. */
const OTHER_NAMES: Record<string, string> = {
  paths: "glob globs file files applyto filematchpattern include",
  enabled: "disabled disable active",
  scope: "alwaysapply when",
  commands: "cmd",
  content: "regex regexp pattern patterns",
  deny: "block denied",
  delivery: "mode",
};

/** Keys that look like a slip, rules that an older bee would misread, and files that bee skips. */
export function storeWarnings({ workspace, layers }: Catalog): StoreWarning[] {
  // What is damaged is the catalog's to report.
  const reading: Reading = { workspace, damage: [] };
  return layers.flatMap((layer) => [
    ...entryWarnings(reading, layer),
    ...settingWarnings(reading, layer),
    ...skippedFiles(workspace, layer).map((message): StoreWarning => ({
      code: "skipped_file",
      id: null,
      message,
    })),
  ]);
}

function entryWarnings(reading: Reading, layer: Layer): StoreWarning[] {
  const warnings: StoreWarning[] = [];
  for (const shelf of SHELVES) {
    readShelf(reading, layer, shelf, (fields, file) => {
      if (!isObject(fields)) return;
      const id = typeof fields.id === "string" ? fields.id : null;
      for (const key of Object.keys(fields)) {
        const meant = !KEYS[shelf].includes(key) && meantKey(key, KEYS[shelf]);
        if (meant) warnings.push(slip(file.path, id, key, meant));
      }
      if (isMisplaced(fields, file)) {
        const message = `${file.path}: an older bee misreads the trigger or "deny" of ${id} in ` +
          `this file. Any edit by bee moves it: bee rule ${
            fields.enabled === false ? "disable" : "enable"
          } ${id}`;
        warnings.push({ code: "misplaced_rule", id, message });
      }
    });
  }
  return warnings;
}

function isMisplaced(fields: JsonObject, { layer, shelf }: ShelfFile): boolean {
  return shelf === "rules" && ["commands", "content", "deny"].some((key) => key in fields) &&
    shelfFor("rules", readItem("rules", fields, layer)) !== shelf;
}

function settingWarnings(reading: Reading, layer: Layer): StoreWarning[] {
  const warnings: StoreWarning[] = [];
  readConfig(reading, layer, (data, path) => {
    for (const key of unknownSettings(data)) {
      const meant = meantKey(key, CONFIG_KEYS) ??
        CONFIG_KEYS.find((known) => known.endsWith(`.${key}`));
      // A key that is like none may be a newer bee's, unless it stands among the caps.
      if (meant || key.startsWith("caps.")) warnings.push(slip(path, null, key, meant));
    }
  });
  return warnings;
}

/** The dotted keys of the values that are no setting. No setting lies deeper than three keys. */
function unknownSettings(data: JsonObject, above: string[] = []): string[] {
  return Object.entries(data).flatMap(([name, value]) => {
    const keys = [...above, name];
    if (CONFIG_KEYS.includes(keys.join(".") as ConfigKey)) return [];
    return isObject(value) && keys.length < 3 ? unknownSettings(value, keys) : [keys.join(".")];
  });
}

function meantKey(key: string, known: readonly string[]): string | undefined {
  const bare = key.toLowerCase().replace(/[-_\s]/g, "");
  // These are a team's own words, however near they are to a key.
  if (/^(?:comments?|context|date|createdby)$/.test(bare)) return undefined;
  return known.find((name) => OTHER_NAMES[name]?.split(" ").includes(bare)) ?? nearest(bare, known);
}

function slip(path: string, id: string | null, key: string, meant?: string): StoreWarning {
  const ignored = `bee ignores the key "${key.slice(0, 100)}"${id ? ` of ${id}` : ""}`;
  const hint = meant ? `Did you mean "${meant}"?` : "To list the settings: bee config";
  return { code: "unknown_key", id, message: `${path}: ${ignored}. ${hint}` };
}
