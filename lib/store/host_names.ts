// Some hosts spell one repository differently over SSH and over HTTPS.

/** These take a first folder named `scm` for an owner, not for Bitbucket Server's prefix. */
const PUBLIC_HOSTS = ["gitlab.com", "bitbucket.org", "codeberg.org"];
const GITHUB_HOSTS = ["github.com", "ssh.github.com"];

/**
 * Every name of the repository that a normalised remote stands for. The first is the project's; an
 * older bee may have stored under any of the others.
 */
export function hostNames(name: string): string[] {
  const [host, ...path] = name.split("/");
  const known = github(host, path) ?? azure(name) ?? bitbucketServer(host, path) ?? [];
  return [...new Set([...known, name])];
}

function github(host: string, path: string[]): string[] | undefined {
  if (!GITHUB_HOSTS.includes(host) || path.length === 0) return undefined;
  return GITHUB_HOSTS.map((host) => `${host}/${path.join("/")}`);
}

function azure(name: string): string[] | undefined {
  // Spares the hook compiling the patterns.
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

/** It runs on any host, so only the path tells: `/scm/p/r` over HTTPS is `/p/r` over SSH. */
function bitbucketServer(host: string, path: string[]): string[] | undefined {
  const isLocal = host === "" || host.includes(":");
  if (isLocal || PUBLIC_HOSTS.includes(host) || path.length < 2) return undefined;
  const end = path.slice(-2).join("/");
  const names = ["", "scm/", "bitbucket/scm/"].map((prefix) => `${host}/${prefix}${end}`);
  return names.includes(`${host}/${path.join("/")}`) ? names : undefined;
}
