// What every hook call does to the bee folder: it keeps the folder private, and records when the
// agent last called, as the modification time of an empty file.
import { env, expandHome, userHome } from "../project/workspace.ts";
import { isMissing, openToAppend, stat, tryListFolder } from "../util/files.ts";
import { hash } from "../util/hash.ts";

/**
 * Gives an existing bee folder mode 700, with one `stat` if it has it already. A folder that `BEE_HOME`
 * names and that others may write to is shared on purpose, and stays as it is.
 */
export function restrictHome(home: string): void {
  const { mode, isDirectory } = stat(home) ?? {};
  if (!isDirectory || !mode || (mode & 0o077) === 0 || Deno.build.os === "windows") return;
  const isNamed = env("BEE_HOME") !== undefined || home !== expandHome("~/.bee");
  if (isNamed && (mode & 0o022) !== 0) return;
  try {
    Deno.chmodSync(home, mode & 0o700);
  } catch {
    // The folder is someone else's, or its disk is read-only.
  }
}

/**
 * The name of the file that records an agent's last call. It differs by user, as a bee folder may
 * be shared.
 */
function callFileName(agent: string, project?: string): string {
  return `${agent}-${hash(userHome() ?? "")}${project ? `-${project}` : ""}`;
}

/**
 * Records that the agent has called now. It is the one write of every call, so it also keeps the bee
 * folder private. It never throws: `doctor` tests the bee folder.
 */
export function recordCall(home: string, agent: string, project: string | undefined): void {
  restrictHome(home);
  const [now, name] = [Date.now() / 1000, callFileName(agent, project)];
  const touch = (): void => Deno.utimeSync(`${home}/calls/${name}`, now, now);
  try {
    try {
      touch();
    } catch (error) {
      if (!isMissing(error)) return;
      openToAppend(home, `${home}/calls`, name).close();
      touch();
    }
  } catch {
    // The call goes unrecorded.
  }
}

/** When the agent last called, in a project or in any, as an ISO time; null if no call is recorded. */
export function lastCall(home: string | undefined, agent: string, project?: string): string | null {
  const wanted = callFileName(agent, project);
  return (home ? tryListFolder(`${home}/calls`) : []).filter(({ name }) => name.startsWith(wanted))
    .flatMap(({ name }) => stat(`${home}/calls/${name}`)?.mtime?.toISOString() ?? [])
    .sort().at(-1) ?? null;
}
