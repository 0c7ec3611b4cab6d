import { ensureDirSync } from "@std/fs/ensure-dir";
import { basename } from "@std/path/posix/basename";
import { dirname } from "@std/path/posix/dirname";
import {
  ensureFolder,
  realPath,
  removeFile,
  shareLikeHome,
  stat,
  writeAll,
} from "../util/files.ts";
import { ancestors, pathInside, resolvePath } from "../util/paths.ts";

/**
 * Replaces files in order; undefined removes one. All temporary files are written before the first
 * rename, so a full disk changes nothing and a kill leaves no half-written file.
 * A symlinked file stays a link, and a file keeps its mode and owner. The caller holds the lock.
 */
export function replaceFiles(
  home: string | undefined,
  texts: ReadonlyMap<string, string | Uint8Array | undefined>,
): void {
  const staged = new Map<string, [temporary: string, target: string]>();
  try {
    for (const [file, text] of texts) {
      if (text === undefined) continue;
      const target = linkTarget(file);
      const temporary = `${dirname(target)}/.${basename(target)}.tmp`;
      const inHome = home !== undefined && pathInside(home, file) !== undefined;
      if (inHome) ensureFolder(home, dirname(file));
      else ensureDirSync(realPath(dirname(target)));
      staged.set(file, [temporary, target]);
      const old = stat(target);
      writeDurably(temporary, text, old);
      if (!old && inHome) shareLikeHome(home, temporary);
    }
    for (const file of texts.keys()) {
      const move = staged.get(file);
      if (move) Deno.renameSync(...move);
      else removeFile(file);
      staged.delete(file);
    }
  } finally {
    for (const [temporary] of staged.values()) removeFile(temporary);
  }
}

/** Whether a name is that of a temporary file of `replaceFiles`. */
export function isTemporary(name: string): boolean {
  return /^\..+\.json(?:\.\d+\.bak)?\.tmp$/.test(name);
}

/** Where a write to `file` lands, even if it is a link whose target does not exist yet. */
function linkTarget(file: string): string {
  if (!stat(file, false)?.isSymlink || stat(file)) return realPath(file);
  return resolvePath(realPath(ancestors(file)[1]), Deno.readLinkSync(file));
}

function writeDurably(
  file: string,
  text: string | Uint8Array,
  like: Deno.FileInfo | undefined,
): void {
  // A leftover may be a link, which `createNew` would refuse and `create` would follow.
  removeFile(file);
  const mode = like?.mode && Deno.build.os !== "windows" ? like.mode & 0o7777 : undefined;
  const handle = Deno.openSync(file, { write: true, createNew: true, mode });
  try {
    writeAll(handle, typeof text === "string" ? new TextEncoder().encode(text) : text);
    handle.syncSync();
  } finally {
    handle.close();
  }
  if (mode === undefined) return;
  try {
    Deno.chownSync(file, like!.uid, like!.gid);
  } catch {
    // Only root may give a file to its former owner; anyone else keeps it.
  }
  Deno.chmodSync(file, mode);
}
