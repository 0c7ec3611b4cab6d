// Tells whether the files of a collection have changed, without reading them.
import type { Collection } from "../model/item.ts";
import { LAYER, type Layer } from "../model/layers.ts";
import type { Workspace } from "../project/workspace.ts";
import { isMissing } from "../util/files.ts";
import { personalFiles, sharedPath } from "./layout.ts";
import { listNames } from "./migrate.ts";
import { isEntryName } from "./read_layer.ts";

/** What the file system says of some files. */
export interface Stamps {
  /** It differs after any edit that is made from `settledAt` on. */
  text: string;
  /** Until this time, another edit could get the same timestamps and go unnoticed. */
  settledAt: number;
  files: number;
  bytes: number;
}

/** In ms, just over the resolution of `ctime`: 1 s in Deno, and 2 s on some file systems. */
const TICK = { usual: 1100, coarse: 3100 } as const;

/** The stamps of every file that a collection is read from. Undefined if they cannot be trusted. */
export function stampsOf(
  workspace: Workspace,
  layers: readonly Layer[],
  collection: Collection,
): Stamps | undefined {
  const stamps: Stamps = { text: "", settledAt: 0, files: 0, bytes: 0 };
  try {
    for (const layer of layers) {
      for (const list of listNames(collection)) {
        if (!LAYER[layer].committed) {
          for (const path of personalFiles(workspace, layer, list)) addIfThere(stamps, path);
          continue;
        }
        const { path, exists } = sharedPath(workspace, list);
        stamps.text += `${path}\0`;
        for (const { name } of exists ? Deno.readDirSync(path) : []) {
          if (isEntryName(name)) addStamp(stamps, name, Deno.lstatSync(`${path}/${name}`));
        }
      }
    }
  } catch {
    return undefined;
  }
  return stamps.settledAt < Infinity ? stamps : undefined;
}

function addIfThere(stamps: Stamps, path: string): void {
  try {
    addStamp(stamps, path, Deno.statSync(path));
  } catch (error) {
    if (!isMissing(error)) throw error;
  }
}

/** An editor can put a file's `mtime` back, but not its `ctime`. Deno 1 does not give that. */
export function addStamp(stamps: Stamps, name: string, info: Deno.FileInfo): void {
  const changed = info.ctime?.getTime() || Infinity;
  const modified = info.mtime?.getTime() ?? 0;
  const tick = modified % 1000 === 0 ? TICK.coarse : TICK.usual;
  stamps.text += `${name}/${info.ino} ${info.size} ${modified} ${changed}/`;
  stamps.settledAt = Math.max(stamps.settledAt, changed + tick);
  stamps.files++;
  stamps.bytes += info.size;
}
