import { resolvePath } from "./paths.ts";

/**
 * One spelling for every way to write a git remote: `host/owner/name`, with no scheme, credentials,
 * port or `.git`. A remote on the local disk becomes its absolute path, counted from `base`.
 */
export function normalizeRemote(remote: string, base: string): string {
  const url = remote.trim();
  const scheme = /^([a-z][a-z0-9+.-]*):\/\//i.exec(url);
  if (scheme?.[1].toLowerCase() === "file") return trimEnd(resolvePath(base, url.slice(7)));
  if (!scheme && (!/^[^/]+:/.test(url) || /^[a-z]:[\\/]/i.test(url))) {
    return trimEnd(resolvePath(base, url));
  }
  // Everything up to the last `@` goes, since a password may hold `@` and `/` unescaped.
  const address = url.slice(Math.max(scheme?.[0].length ?? 0, url.lastIndexOf("@") + 1));
  const [host] = /^(?:\[[^\]]*\]|[^:/]*)/.exec(address)!;
  const path = address.slice(host.length)
    .replace(scheme ? /^:\d*/ : /^:/, "")
    .replace(/[?#].*/s, "");
  return trimEnd(`${host}/${path}`.replace(/\/+/g, "/").toLowerCase());
}

function trimEnd(path: string): string {
  return path.replace(/\/?(?:\.git)?\/?$/i, "");
}
