import { resolvePath } from "../base/paths.ts";

/** How nearly every remote is written. It spares the hook compiling the other patterns. */
const USUAL = /^(?:git@([\w.-]+):|https:\/\/([\w.-]+)\/)([\w-]+(?:\/[\w-]+)*)(?:\.git)?$/;

/**
 * One spelling for every way to write a git remote: `host/owner/name`, with no scheme, credentials,
 * port or `.git`. A remote on the local disk becomes its absolute path, counted from `base`.
 */
export function normalizeRemote(remote: string, base: string): string {
  const usual = USUAL.exec(remote);
  if (usual) return `${usual[1] ?? usual[2]}/${usual[3]}`.toLowerCase();
  // `helper::` names a transport, and `[host:port]:path` is how the scp-like form takes a port.
  const url = remote.trim().replace(/^\w+::(?=\w+:\/\/)|^\[([^\]:]+):\d+\](?=:)/, "$1");
  const scheme = /^([a-z][a-z0-9+.-]*):\/\//i.exec(url);
  if (scheme?.[1].toLowerCase() === "file") return trimEnd(resolvePath(base, url.slice(7)));
  if (!scheme && (!/^[^/]+:/.test(url) || /^[a-z]:[\\/]/i.test(url))) {
    return trimEnd(resolvePath(base, url));
  }
  const address = withoutCredentials(
    url.slice(scheme?.[0].length),
    /^https?$/i.test(scheme?.[1] ?? ""),
  );
  const [host] = /^(?:\[[^\]]*\]|[^:/]*)/.exec(address)!;
  const path = address.slice(host.length)
    .replace(scheme ? /^:\d*/ : /^:/, "")
    .replace(/[?#].*/s, "");
  return trimEnd(`${host}/${path}`.replace(/\/+/g, "/").toLowerCase());
}

/** An `@` in the path stays, unless it ends a secret that holds an unescaped `/`. */
function withoutCredentials(address: string, mayHoldSecret: boolean): string {
  const [authority] = address.split("/");
  const host = authority.slice(authority.lastIndexOf("@") + 1);
  const plain = address.slice(authority.length - host.length);
  if (!mayHoldSecret) return plain;
  const isHost = /^(?:\[.*\]|[\w-]+(?:\.[\w-]+)+)(?::\d*)?$/.test(host);
  if (isHost && !/:.*@/.test(authority)) return plain;
  // What looks like a host may be the end of a password, if another follows.
  const later = isHost
    ? /^.*[^/]@(?=[\w-]+\.[\w.-]+(?::\d*)?\/)/
    : /^.*[^/]@(?=[\w.-]+(?::\d*)?\/)/;
  return later.test(address) ? address.replace(later, "") : plain;
}

function trimEnd(path: string): string {
  return path.replace(/\/?(?:\.git)?\/?$/i, "");
}
