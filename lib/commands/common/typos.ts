// Warns of likely typos in hand-edited files, and of files that bee skips.
import { CHECK_FIELDS, CHECK_KEYS, ELLIPSIS_VERSION, mapChecks } from "../../model/checks.ts";
import { CONFIG_KEYS, type ConfigKey } from "../../model/config.ts";
import { LAYER, type Layer } from "../../model/layers.ts";
import type { Workspace } from "../../project/workspace.ts";
import {
  type Catalog,
  isEntryName,
  readConfig,
  readEntries,
  type ReadTarget,
} from "../../store/catalog.ts";
import { ENTRY_KINDS, type EntryKind, personalFolders } from "../../store/layout.ts";
import { sharedFolders } from "../../store/atomic.ts";
import { listNames } from "../../store/migrate.ts";
import { listFolder, realPath } from "../../util/files.ts";
import { isObject, type JsonObject } from "../../util/json.ts";
import { nearest } from "../../util/nearest.ts";

/** Something in the stored files that is valid, but probably not what was meant. */
export interface TypoWarning {
  code: "unknown_key" | "skipped_file";
  id: string | null;
  message: string;
}

const NOTE_KEYS = ["id", "text", "paths", "author", "createdAt"];
const RULE_KEYS = [
  ...NOTE_KEYS,
  ..."scope enabled priority gate deny source imported".split(" "),
  ...CHECK_KEYS,
];
const KEYS: Record<EntryKind, string[]> = {
  rules: RULE_KEYS,
  notes: NOTE_KEYS,
  overrides: ["id", "source", "enabled", "textHash", "siblingsHash"],
};

/** Other names for each key, as used by other tools and by bee's own flags. */
const OTHER_NAMES: Record<string, string> = {
  paths: "glob globs file files applyto filematchpattern include",
  enabled: "disabled disable active",
  scope: "alwaysapply when",
  ...mapChecks((key) => CHECK_FIELDS[key].otherNames.join(" ")),
  deny: "block denied",
  delivery: "mode",
};

/**
 * Warns of keys that look like typos, patterns whose meaning depends on the file's version, and
 * files that bee skips.
 */
export function typoWarnings({ workspace, layers }: Catalog): TypoWarning[] {
  // Read errors are dropped here, because the catalog reports them.
  const target: ReadTarget = { workspace, readErrors: [] };
  return layers.flatMap((layer) => [
    ...entryWarnings(target, layer),
    ...settingWarnings(target, layer),
    ...skippedFiles(workspace, layer).map((message): TypoWarning => ({
      code: "skipped_file",
      id: null,
      message,
    })),
  ]);
}

function entryWarnings(target: ReadTarget, layer: Layer): TypoWarning[] {
  const warnings: TypoWarning[] = [];
  for (const kind of ENTRY_KINDS) {
    readEntries(target, layer, kind, (fields, file, written) => {
      if (!isObject(fields)) return;
      const id = typeof fields.id === "string" ? fields.id : null;
      for (const key of Object.keys(fields)) {
        const meant = !KEYS[kind].includes(key) && meantKey(key, KEYS[kind]);
        if (meant) warnings.push(typo(file.path, id, key, meant));
      }
      if (file.list === kind && fields !== written) {
        const message = `${file.path}: the ... in the commands of ${id} is read as a plain word. ` +
          `For a wildcard, set "version" to ${ELLIPSIS_VERSION}; for a plain word, write \\\\... instead.`;
        warnings.push({ code: "unknown_key", id, message });
      }
    });
  }
  return warnings;
}

function settingWarnings(target: ReadTarget, layer: Layer): TypoWarning[] {
  const warnings: TypoWarning[] = [];
  readConfig(target, layer, (data, path) => {
    for (const key of unknownSettings(data)) {
      const meant = meantKey(key, CONFIG_KEYS) ??
        CONFIG_KEYS.find((known) => known.endsWith(`.${key}`));
      // A key that resembles no known one may come from a newer bee, so warn only under `caps`.
      if (meant || key.startsWith("caps.")) warnings.push(typo(path, null, key, meant));
    }
  });
  return warnings;
}

/** The dotted keys that are not settings. A setting is at most three keys deep. */
function unknownSettings(data: JsonObject, above: string[] = []): string[] {
  return Object.entries(data).flatMap(([name, value]) => {
    const keys = [...above, name];
    if (CONFIG_KEYS.includes(keys.join(".") as ConfigKey)) return [];
    return isObject(value) && keys.length < 3 ? unknownSettings(value, keys) : [keys.join(".")];
  });
}

function meantKey(key: string, known: readonly string[]): string | undefined {
  const bare = key.toLowerCase().replace(/[-_\s]/g, "");
  // Teams add these keys on purpose, though they resemble bee's.
  if (/^(?:comments?|context|date|createdby)$/.test(bare)) return undefined;
  return known.find((name) => OTHER_NAMES[name]?.split(" ").includes(bare)) ?? nearest(bare, known);
}

function typo(path: string, id: string | null, key: string, meant?: string): TypoWarning {
  const ignored = `bee ignores the key "${key.slice(0, 100)}"${id ? ` of ${id}` : ""}`;
  const hint = meant ? `Did you mean "${meant}"?` : "To list the settings: bee config";
  return { code: "unknown_key", id, message: `${path}: ${ignored}. ${hint}` };
}

const STEMS = [...ENTRY_KINDS, "config"];
/** Hidden files, a folder's README, and the copies that a rewrite keeps. */
const UNRELATED_FILE = /^\.|^readme(?:\.|$)|\.bak$/i;

/** A sentence for each file or folder of a layer that seems meant for bee, but that it never opens. */
function skippedFiles(workspace: Workspace, layer: Layer): string[] {
  return LAYER[layer].committed
    ? skippedShared(workspace)
    : personalFolders(workspace, layer).flatMap(skippedPersonal);
}

function skippedShared(workspace: Workspace): string[] {
  const home = workspace.home && realPath(workspace.home);
  // In a repository at the user's home, `.bee` is the bee folder too.
  return sharedFolders(workspace).filter(({ path }) => path !== home).flatMap(
    ({ path, kind, entries }) =>
      entries.filter(({ name }) => !UNRELATED_FILE.test(name)).flatMap(({ name }) => {
        if (kind ? isEntryName(name) : isSharedName(name)) return [];
        const meant = kind ?? meantStem(name) ?? "rules";
        const read = meant === "config" ? "config.json" : `${meant}/*.json, one entry per file`;
        return [`bee skips ${path}/${name}: it reads .bee/${read}.`];
      }),
  );
}

function isSharedName(name: string): boolean {
  return name === "config.json" || ENTRY_KINDS.flatMap(listNames).includes(name);
}

/**
 * bee keeps other files in this folder too, so warn only about a name that is close to a real one.
 */
function skippedPersonal(folder: string): string[] {
  try {
    return listFolder(folder).flatMap(({ name }) => {
      const meant = !UNRELATED_FILE.test(name) && meantStem(name);
      if (!meant || name === `${meant}.json`) return [];
      return [`bee skips ${folder}/${name}: it reads ${meant}.json.`];
    });
  } catch {
    // The catalog already reports a folder that cannot be read.
    return [];
  }
}

function meantStem(name: string): string | undefined {
  return nearest(name.split(/[. ]/)[0], STEMS);
}
