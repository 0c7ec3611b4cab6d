// Walks the files of one layer. What cannot be read, or what the callback throws for, goes to `readErrors`.
import { LAYER, type Layer } from "../model/layers.ts";
import type { Workspace } from "../project/workspace.ts";
import { FieldError } from "../util/errors.ts";
import { listFolder } from "../util/files.ts";
import type { JsonObject } from "../util/json.ts";
import { asReadError, readDocument, type ReadError } from "./document.ts";
import {
  type EntryFile,
  type EntryKind,
  newestVersion,
  notPlain,
  personalFiles,
  sharedPath,
} from "./layout.ts";
import { listNames, upgradeEntry } from "./migrate.ts";

/** The workspace to read, and the list that collects errors. A `Catalog` is one. */
export interface ReadTarget {
  workspace: Workspace;
  readErrors: ReadError[];
}

/** Receives an entry in today's format, its file, and the entry as it stands there. */
type EntryCallback = (fields: unknown, file: EntryFile, written: unknown) => void;

/** Whether a name in a folder under `.bee` is one that bee reads. */
export function isEntryName(name: string): boolean {
  return name.endsWith(".json") && name[0] !== ".";
}

/** Calls `take` with each entry of one kind, not yet validated. */
export function readEntries(
  target: ReadTarget,
  layer: Layer,
  kind: EntryKind,
  take: EntryCallback,
): void {
  for (const list of listNames(kind)) {
    if (LAYER[layer].committed) {
      readShared(target, list, (path) => readFolder(target, { path, layer, kind, list }, take));
      continue;
    }
    for (const path of personalFiles(target.workspace, layer, list)) {
      catchReadError(target, path, () => readList(target, { path, layer, kind, list }, take));
    }
  }
}

/** Calls `take` with each config file of a layer, the strongest last. */
export function readConfig(
  target: ReadTarget,
  layer: Layer,
  take: (data: JsonObject, path: string) => void,
): void {
  const read = (path: string): void =>
    catchReadError(
      target,
      path,
      () => take(readDocument(path, LAYER[layer].committed) ?? {}, path),
    );
  if (LAYER[layer].committed) readShared(target, "config.json", read);
  else personalFiles(target.workspace, layer, "config").forEach(read);
}

function readList(target: ReadTarget, file: EntryFile, take: EntryCallback): void {
  const { path, kind, list } = file;
  const data = readDocument(path, false, newestVersion(kind));
  if (!data) return;
  const entries = data[list];
  if (!Array.isArray(entries)) throw new FieldError([list], `"${list}" must be a list.`);
  for (let index = 0; index < entries.length; index++) {
    try {
      take(upgradeEntry(entries[index], list, data.version), file, entries[index]);
    } catch (error) {
      report(target, asReadError(path, [list, index], error));
    }
  }
}

function readFolder(target: ReadTarget, folder: EntryFile, take: EntryCallback): void {
  for (const { name, isFile } of listFolder(folder.path)) {
    if (!isEntryName(name)) continue;
    const path = `${folder.path}/${name}`;
    catchReadError(target, path, () => {
      if (!isFile) throw notPlain(path, "file");
      const data = readDocument(path, true, newestVersion(folder.kind));
      if (data) take(upgradeEntry(data, folder.list, data.version), { ...folder, path }, data);
    });
  }
}

function readShared(
  target: ReadTarget,
  name: string,
  read: (path: string) => void,
): void {
  catchReadError(target, `${target.workspace.project.root}/.bee/${name}`, () => {
    const { path, exists } = sharedPath(target.workspace, name);
    if (exists) read(path);
  });
}

function catchReadError(target: ReadTarget, path: string, read: () => void): void {
  try {
    read();
  } catch (error) {
    report(target, asReadError(path, [], error));
  }
}

/** Keeps the first error of each file. */
function report({ readErrors }: ReadTarget, found: ReadError): void {
  if (!readErrors.some(({ file }) => file === found.file)) readErrors.push(found);
}
