import { resolvePath } from "../util/paths.ts";

/** Matches the two common forms of a remote URL, so the hook rarely compiles the other patterns. */
const COMMON_REMOTE = /^(?:git@([\w.-]+):|https:\/\/([\w.-]+)\/)([\w-]+(?:\/[\w-]+)*)(?:\.git)?$/;

/**
 * One spelling for every way to write a git remote: `host/owner/name`, with no scheme, credentials,
 * port or `.git`. A remote on the local disk becomes its absolute path, counted from `base`.
 */
export function normalizeRemote(remote: string, base: string): string {
  const usual = COMMON_REMOTE.exec(remote);
  if (usual) return `${usual[1] ?? usual[2]}/${usual[3]}`.toLowerCase();
  // `helper::` names a transport, and `[host:port]:path` is how the scp-like form takes a port.
  const url = remote.trim().replace(/^\w+::(?=\w+:\/\/)|^\[([^\]:]+):\d+\](?=:)/, "$1");
  const scheme = /^([a-z][a-z0-9+.-]*):\/\//i.exec(url);
  if (scheme?.[1].toLowerCase() === "file") return stripGitSuffix(resolvePath(base, url.slice(7)));
  if (!scheme && (!/^[^/]+:/.test(url) || /^[a-z]:[\\/]/i.test(url))) {
    return stripGitSuffix(resolvePath(base, url));
  }
  const address = withoutCredentials(
    url.slice(scheme?.[0].length),
    /^https?$/i.test(scheme?.[1] ?? ""),
  );
  const [host] = /^(?:\[[^\]]*\]|[^:/]*)/.exec(address)!;
  const path = address.slice(host.length)
    .replace(scheme ? /^:\d*/ : /^:/, "")
    .replace(/[?#].*/s, "");
  return stripGitSuffix(`${host}/${path}`.replace(/\/+/g, "/").toLowerCase());
}

/** An `@` in the path stays, unless it ends a secret that holds an unescaped `/`. */
function withoutCredentials(address: string, mayHoldSecret: boolean): string {
  const [authority] = address.split("/");
  const host = authority.slice(authority.lastIndexOf("@") + 1);
  const plain = address.slice(authority.length - host.length);
  if (!mayHoldSecret) return plain;
  const isHost = /^(?:\[.*\]|[\w-]+(?:\.[\w-]+)+)(?::\d*)?$/.test(host);
  if (isHost && !/:.*@/.test(authority)) return plain;
  // An apparent host name may be the end of a password, if `@` and another host follow it.
  const later = isHost
    ? /^.*[^/]@(?=[\w-]+\.[\w.-]+(?::\d*)?\/)/
    : /^.*[^/]@(?=[\w.-]+(?::\d*)?\/)/;
  return later.test(address) ? address.replace(later, "") : plain;
}

function stripGitSuffix(path: string): string {
  return path.replace(/\/?(?:\.git)?\/?$/i, "");
}

/** On these hosts, a leading `scm` folder is an owner's name, not Bitbucket Server's prefix. */
const PUBLIC_HOSTS = ["gitlab.com", "bitbucket.org", "codeberg.org"];
const GITHUB_HOSTS = ["github.com", "ssh.github.com"];

/**
 * All the equivalent names of a normalised remote, since some hosts spell a repository differently
 * over SSH and HTTPS. The first is the project's name. Older versions of bee may have stored files
 * under any of the others.
 */
export function equivalentRemotes(name: string): string[] {
  const [host, ...path] = name.split("/");
  const known = github(host, path) ?? azure(name) ?? bitbucketServer(host, path) ?? [];
  return [...new Set([...known, name])];
}

function github(host: string, path: string[]): string[] | undefined {
  if (!GITHUB_HOSTS.includes(host) || path.length === 0) return undefined;
  return GITHUB_HOSTS.map((host) => `${host}/${path.join("/")}`);
}

function azure(name: string): string[] | undefined {
  // Saves the hook from compiling the patterns.
  if (!name.includes("azure") && !name.includes("visualstudio")) return undefined;
  const match =
    /^(?:ssh\.dev\.azure|vs-ssh\.visualstudio)\.com\/v3\/([^/]+)\/([^/]+)\/([^/]+)$/.exec(name) ??
      /^dev\.azure\.com\/([^/]+)\/(?:([^/]+)\/)?_git\/([^/]+)$/.exec(name) ??
      /^([^./]+)\.visualstudio\.com\/(?:defaultcollection\/)?(?:([^/]+)\/)?_git\/([^/]+)$/.exec(
        name,
      );
  if (!match) return undefined;
  // A project that is named like its repository may be left out.
  const [, owner, project = match[3], repository] = match;
  const paths = [
    `${project}/_git/${repository}`,
    ...project === repository ? [`_git/${repository}`] : [],
  ];
  const legacy = `${owner}.visualstudio.com`;
  return [
    ...[`dev.azure.com/${owner}`, legacy, `${legacy}/defaultcollection`]
      .flatMap((start) => paths.map((path) => `${start}/${path}`)),
    ...["ssh.dev.azure.com", "vs-ssh.visualstudio.com"]
      .map((host) => `${host}/v3/${owner}/${project}/${repository}`),
  ];
}

/**
 * Bitbucket Server can be on any host, so go by the path: `/scm/p/r` over HTTPS is `/p/r` over SSH.
 */
function bitbucketServer(host: string, path: string[]): string[] | undefined {
  const isLocal = host === "" || host.includes(":");
  if (isLocal || PUBLIC_HOSTS.includes(host) || path.length < 2) return undefined;
  const end = path.slice(-2).join("/");
  const names = ["", "scm/", "bitbucket/scm/"].map((prefix) => `${host}/${prefix}${end}`);
  return names.includes(`${host}/${path.join("/")}`) ? names : undefined;
}
