import { ensureDirSync } from "@std/fs/ensure-dir";
import { BeeError, causeOf } from "./errors.ts";
import { host } from "./host.ts";
import { ancestors, pathInside, resolvePath } from "./paths.ts";

/** Whether an error means that nothing is at the path. */
export function isMissing(error: unknown): boolean {
  const { code } = error as { code?: string };
  return error instanceof Deno.errors.NotFound || code === "ENOTDIR";
}

/** A path's file info, or undefined on any error. */
export function stat(path: string, followLink = true): Deno.FileInfo | undefined {
  try {
    return followLink ? Deno.statSync(path) : Deno.lstatSync(path);
  } catch {
    return undefined;
  }
}

/** A file's bytes. Throws for a pipe or a device, which might never end. */
export function readFile(path: string): Uint8Array<ArrayBuffer> {
  const { isFile, isDirectory } = Deno.statSync(path);
  if (!isFile && !isDirectory) throw new Error("it is not a plain file");
  return Deno.readFileSync(path);
}

/** A file's text, or undefined if it cannot be read or is not a plain file. */
export function tryReadText(path: string): string | undefined {
  try {
    return Deno.statSync(path).isFile ? Deno.readTextFileSync(path) : undefined;
  } catch {
    return undefined;
  }
}

/** The entries of a folder by name; none if it is missing. */
export function listFolder(path: string): Deno.DirEntry[] {
  try {
    return [...Deno.readDirSync(path)].sort((a, b) => a.name < b.name ? -1 : 1);
  } catch (error) {
    if (isMissing(error)) return [];
    throw error;
  }
}

/** The entries of a folder, unsorted; none if it cannot be listed. */
export function tryListFolder(folder: string, failed?: () => void): Deno.DirEntry[] {
  try {
    return [...Deno.readDirSync(folder)];
  } catch {
    failed?.();
    return [];
  }
}

/** Removes a file, if it is there. */
export function removeFile(path: string): void {
  try {
    Deno.removeSync(path);
  } catch (error) {
    if (!isMissing(error)) throw error;
  }
}

/** An absolute path with its symlinks resolved. Its last parts need not exist. */
export function realPath(path: string): string {
  for (const existing of ancestors(path)) {
    try {
      return resolvePath(resolvePath(Deno.realPathSync(existing)), pathInside(existing, path));
    } catch {
      // Try the folder above.
    }
  }
  return path;
}

/**
 * Like `tryReadText`, but also undefined if a symlink takes `path` out of `folder`, a real path.
 */
export function tryReadUnlessLinkedOut(folder: string, path: string): string | undefined {
  const linksOut = pathInside(folder, path) && !pathInside(folder, realPath(path));
  return linksOut ? undefined : tryReadText(path);
}

/** Writes every byte: one `writeSync` may take only a part, or none while a pipe is full. */
export function writeAll(target: { writeSync(data: Uint8Array): number }, data: Uint8Array): void {
  for (let at = 0; at < data.length;) at += whenReady(() => target.writeSync(data.subarray(at)));
}

/** Reads until the buffer is full or the source ends. Returns the number of bytes read. */
export function readInto(
  source: { readSync(buffer: Uint8Array): number | null },
  buffer: Uint8Array,
): number {
  let at = 0;
  while (at < buffer.length) {
    const read = whenReady(() => source.readSync(buffer.subarray(at)));
    if (!read) break;
    at += read;
  }
  return at;
}

/** Retries until a non-blocking pipe is ready. */
function whenReady<T>(attempt: () => T): T {
  while (true) {
    try {
      return attempt();
    } catch (error) {
      const { name, code } = error as { name?: string; code?: string };
      if (name !== "WouldBlock" && code !== "EAGAIN") throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
    }
  }
}

/** Creates a folder and its parents inside the bee folder. A new bee folder gets mode 700. */
export function ensureFolder(home: string, folder: string): void {
  if (!stat(home)) {
    ensureDirSync(ancestors(home)[1]);
    Deno.mkdirSync(home, { recursive: true, mode: 0o700 });
  }
  ensureDirSync(folder);
  for (const made of ancestors(folder)) if (pathInside(home, made)) shareLikeHome(home, made, true);
}

/** If several people may write the bee folder, gives a new file or folder the same permissions. */
export function shareLikeHome(home: string, path: string, isFolder = false): void {
  const mode = stat(home)?.mode ?? 0;
  if ((mode & 0o022) === 0) return;
  try {
    // Leave out the sticky bit, which would stop one user from replacing another's file.
    Deno.chmodSync(path, mode & (isFolder ? 0o2777 : 0o666));
  } catch {
    // Someone else created it, and set its permissions then.
  }
}

/** Opens a file in the bee folder for appending, and creates its folder if needed. */
export function openToAppend(home: string, folder: string, name: string): Deno.FsFile {
  const open = (): Deno.FsFile =>
    Deno.openSync(`${folder}/${name}`, { read: true, append: true, create: true });
  try {
    return open();
  } catch (error) {
    if (!isMissing(error)) throw error;
    ensureFolder(home, folder);
    return open();
  }
}

/** Makes a temporary file or folder. If that fails, the error says where, and what to do. */
export function makeTemp(make: () => string): string {
  try {
    return make();
  } catch (error) {
    const variable = Deno.build.os === "windows" ? "TMP" : "TMPDIR";
    const folder = host().env.get(variable);
    const place = folder ? `${folder}, which ${variable} names` : "the system's temporary folder";
    throw new BeeError(
      "io",
      `Cannot write in ${place}: ${causeOf(error)}.\n` +
        `Set ${variable} to a folder that exists, and that you may write to.`,
    );
  }
}

/** Runs `work` with an empty folder, which is deleted afterwards. */
export function withTempFolder<T>(work: (folder: string) => T): T {
  const folder = makeTemp(() => Deno.makeTempDirSync({ prefix: "bee-" }));
  try {
    return work(realPath(folder));
  } finally {
    Deno.removeSync(folder, { recursive: true });
  }
}
