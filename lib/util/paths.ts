// Inside bee every path has forward slashes, on Windows too (`C:/repo/a.ts`, `//server/share`).
// Only the posix half of @std/path is used: the rest touches `process`, which slows the hook.
import { normalize } from "@std/path/posix/normalize";

/** No file has a longer path, so a longer one in a payload is ignored. */
export const MAX_PATH = 4096;

function hasDrive(path: string): boolean {
  return path[1] === ":" && /^[a-z]:(?:[\\/]|$)/i.test(path);
}

/** Whether a path starts at a root or a drive. */
export function isAbsolute(path: string): boolean {
  return path[0] === "/" || path.startsWith("\\\\") || hasDrive(path);
}

/** `path` made absolute against `base`, with `.`, `..` and Windows spellings resolved. */
export function resolvePath(base: string, path = ""): string {
  const joined = isAbsolute(path) ? path : path ? `${base}/${path}` : base;
  if (isNormal(joined)) return joined;
  let full = (isAbsolute(path) ? path : `${base}/${path}`).replace(/^\\\\\?\\(?=[a-z]:)/i, "");
  const share = full.startsWith("\\\\") || (full.startsWith("//") && base.startsWith("//"));
  const drive = hasDrive(full);
  if (share || drive) full = full.replaceAll("\\", "/");
  const prefix = drive ? full.slice(0, 2).toUpperCase() : share ? "/" : "";
  const rest = normalize(drive ? `/${full.slice(2)}` : full);
  return prefix + (rest.length > 1 && rest.endsWith("/") ? rest.slice(0, -1) : rest);
}

/** Whether a path needs no normalising. Most do not, and `normalize` is slow on its first run. */
function isNormal(path: string): boolean {
  return path[0] === "/" && !/\/\.{0,2}(?:\/|$)/.test(path);
}

/** Like `resolvePath`, for a path from a person or a tool, in which a backslash is a separator. */
export function resolveGiven(base: string, path: string): string {
  return resolvePath(base, path.replaceAll("\\", "/"));
}

/** The path from `root` to `path`, or undefined if it does not lie under it. */
export function pathInside(root: string, path: string): string | undefined {
  const prefix = root.endsWith("/") ? root : `${root}/`;
  const start = path.slice(0, prefix.length);
  const same = hasDrive(root) ? start.toLowerCase() === prefix.toLowerCase() : start === prefix;
  return same && path.length > prefix.length ? path.slice(prefix.length) : undefined;
}

/** Whether a path is the folder itself or inside it. */
export function isWithin(folder: string, path: string): boolean {
  return path === folder || pathInside(folder, path) !== undefined;
}

/** An absolute path and each folder above it, nearest first. */
export function ancestors(path: string): string[] {
  const found = [path];
  for (let end = path.lastIndexOf("/"); end > 0; end = path.lastIndexOf("/", end - 1)) {
    found.push(path.slice(0, end));
  }
  if (path[0] === "/" && path !== "/") found.push("/");
  return found;
}
