// Some hosts spell one repository differently over SSH and over HTTPS.

/** These take a first folder named `scm` for an owner, not for Bitbucket Server's prefix. */
const PUBLIC_HOST = /^(?:gitlab\.com|bitbucket\.org|codeberg\.org)\//;

/**
 * Every name of the repository that a normalised remote stands for. The first is the project's; an
 * older bee may have stored under any of the others.
 */
export function hostNames(name: string): string[] {
  const known = github(name) ?? azure(name) ?? bitbucketServer(name) ?? [];
  return [...new Set([...known, name])];
}

function github(name: string): string[] | undefined {
  const path = /^(?:ssh\.)?github\.com\/(.+)/.exec(name)?.[1];
  return path === undefined ? undefined : [`github.com/${path}`, `ssh.github.com/${path}`];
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
function bitbucketServer(name: string): string[] | undefined {
  const match = /^([^/:]+)\/(?:(?:bitbucket\/)?scm\/)?([^/]+\/[^/]+)$/.exec(name);
  if (!match || PUBLIC_HOST.test(name)) return undefined;
  return ["", "scm/", "bitbucket/scm/"].map((prefix) => `${match[1]}/${prefix}${match[2]}`);
}
