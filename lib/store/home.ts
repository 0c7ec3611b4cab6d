// Keeps the bee folder private: it holds personal rules and notes, and the paths of every project.
import { env, expandHome } from "../project/workspace.ts";
import { stat } from "../util/files.ts";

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
