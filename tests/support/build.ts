// Keeps tests from running a dist/bee.js that is older than its sources.
import { walkSync } from "@std/fs/walk";

/** Throws if `root`/dist/bee.js is missing, or older than a source file. */
export function requireFreshBuild(root: string) {
  const modified = (path: string) => Deno.statSync(path).mtime.getTime();
  let built: number;
  try {
    built = modified(`${root}/dist/bee.js`);
  } catch {
    throw new Error("dist/bee.js is missing. Run: npm run build");
  }
  const inFolders = ["lib", "tools"]
    .flatMap((folder) => [...walkSync(`${root}/${folder}`, { includeDirs: false, skip: [] })]);
  const newer = [`${root}/cli.ts`, `${root}/hook.ts`, ...inFolders.map(({ path }) => path)]
    .find((path) => modified(path) > built);
  if (newer) throw new Error(`dist/bee.js is stale: ${newer} is newer. Run: npm run build`);
}
